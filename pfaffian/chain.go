package pfaffian

import "math/big"

// Chain presents a function of one variable z as a polynomial in z and a
// Pfaffian chain q_1..q_s on the whole real line.
type Chain struct {
	Links []Link // q_1..q_s
	Value Poly   // the function itself
}

// Link is one function q_i of a [Chain].
type Link struct {
	// Formula defines q_i as a function of z in the language of
	// docs/formulas.md, such as "sigmoid(z)" or "1/(1+z^2)".
	Formula string
	// Derivative is dq_i/dz, a polynomial in z and q_1..q_i.
	Derivative Poly
}

// Poly is a polynomial in z and the functions of a chain: the sum of its terms.
type Poly []Term

// Term is Coeff · z^Powers[0] · q_1^Powers[1] · q_2^Powers[2] ···, where
// missing powers are 0. An irrational factor belongs in a link's Formula.
type Term struct {
	Coeff  *big.Rat
	Powers []int
}

// degree returns the degree of p when z stands for a polynomial of degree b.
func (p Poly) degree(b int) int {
	top := 0
	for _, t := range p {
		d := 0
		for i, k := range t.Powers {
			if i == 0 {
				k *= b
			}
			d += k
		}
		top = max(top, d)
	}
	return top
}

// Degrees returns the top degree of the derivative polynomials, and the degree
// of the value, when z stands for a polynomial of degree b.
func (c Chain) Degrees(b int) (derivative, value int) {
	for _, l := range c.Links {
		derivative = max(derivative, l.Derivative.degree(b))
	}
	return derivative, c.Value.degree(b)
}

// Format returns the format of the function.
func (c Chain) Format() Format {
	alpha, beta := c.Degrees(1)
	return Format{max(alpha, 1), beta, len(c.Links)}
}

// Autonomous reports whether z appears in none of the chain's polynomials,
// that of the value included.
func (c Chain) Autonomous() bool {
	for _, l := range c.Links {
		if l.Derivative.usesZ() {
			return false
		}
	}
	return !c.Value.usesZ()
}

func (p Poly) usesZ() bool {
	for _, t := range p {
		if len(t.Powers) > 0 && t.Powers[0] > 0 {
			return true
		}
	}
	return false
}
