package theorem

import "github.com/tubular/tubular/pfaffian"

// Degrees describes some values of a network as polynomials in its input and a
// chain. This is the network-format rule of docs/paper.md.
type Degrees struct {
	Chain int // degree of the chain functions that they involve; 0 if none
	Value int // their own degree
}

// Affine describes affine functions of the input.
var Affine = Degrees{Value: 1}

// Join describes affine combinations of values from d and e.
func (d Degrees) Join(e Degrees) Degrees {
	return Degrees{max(d.Chain, e.Chain), max(d.Value, e.Value)}
}

// Activate describes an activation's values at arguments described by d.
func (d Degrees) Activate(c pfaffian.Chain) Degrees {
	gradient := d.Chain + d.Value - 1 // Lemma 2.4
	derivative, value := c.Degrees(d.Value)
	if len(c.Links) == 0 { // a polynomial adds nothing to the chain
		return Degrees{d.Chain, value}
	}
	return Degrees{max(d.Chain, gradient+derivative, 1), value}
}

// Format returns the values' format, given the length of the whole chain.
func (d Degrees) Format(s int) pfaffian.Format {
	return pfaffian.Format{Alpha: max(d.Chain, 1), Beta: d.Value, S: s}
}
