package interval

import (
	"math"
	"sync"
)

const (
	erfcDegree = 13
	erfcReach  = 1.0 / 16 // half the distance between nodes
	erfcEnd    = 6        // the last node
)

// erfcNodes holds erfc(j/8), correctly rounded; a test recomputes them.
var erfcNodes = [8*erfcEnd + 1]float64{
	1, 0.8596837951986662, 0.7236736098317631, 0.5958830905651777,
	0.4795001221869535, 0.376759117811582, 0.28884436634648486, 0.21592493894014034,
	0.15729920705028513, 0.11161176829829224, 0.07709987174354177, 0.051829927217909674,
	0.033894853524689274, 0.021556266760016336, 0.013328328780817557, 0.00800994232988003,
	0.004677734981047266, 0.0026540293594823415, 0.0014627165866811518, 0.0007829382178911192,
	0.0004069520174449589, 0.00020537573614121745, 0.00010062192211963683, 4.785483974377341e-05,
	2.209049699858544e-05, 9.89673462524562e-06, 4.302779463675122e-06, 1.8152814274403558e-06,
	7.430983723414128e-07, 2.951401925115699e-07, 1.1372725656979665e-07, 4.2513944082491124e-08,
	1.541725790028002e-08, 5.423400799565066e-09, 1.8505741373867425e-09, 6.12483295356936e-10,
	1.9661604415428876e-10, 6.121610513034226e-11, 1.8485047721485312e-11, 5.413406466297941e-12,
	1.537459794428035e-12, 4.234563376336224e-13, 1.1310313266887154e-13, 2.9294885544871546e-14,
	7.357847917974398e-15, 1.7920200056510066e-15, 4.232136617425738e-16, 9.691555645277176e-17,
	2.1519736712498913e-17,
}

// secant approximates (erfc(x+δ) − erfc x)/δ at a node x, for |δ| <= erfcReach:
// Horner's rule on coeff is within err of it.
type secant struct {
	coeff [erfcDegree]float64
	err   float64
}

var secants = sync.OnceValue(func() *[len(erfcNodes)]secant {
	var table [len(erfcNodes)]secant
	for j := range table {
		x := float64(j) / 8
		c := erfcTaylor(Point(x))
		err := erfcTaylor(Ball(x, erfcReach))[erfcDegree+1].Abs() // Lagrange's remainder
		for k := erfcDegree; k >= 1; k-- {
			table[j].coeff[k-1] = c[k].Mid()
			err = err.Scale(erfcReach).Shift(c[k].Rad()).Add(c[k].Abs().Scale(Gamma(2 * k)))
		}
		table[j].err = err.Hi
	}
	return &table
})

// erfcTaylor encloses erfc^(k)(x)/k! for k >= 1, by the recurrence that
// the equation y″ = −2x·y′ gives.
func erfcTaylor(x I) (c [erfcDegree + 2]I) {
	c[1] = Exp(x.Sqr().Neg()).Mul(Rounded(-2 / math.SqrtPi))
	for k := 2; k < len(c); k++ {
		n := float64(k)
		c[k] = x.Mul(c[k-1]).Scale(n - 1).Add(c[k-2].Scale(n - 2)).Div(Point(-n * (n - 1) / 2))
	}
	return c
}

// erfcStep returns the node j nearest to x in [0, erfcEnd], and encloses
// erfc x − erfc(j/8).
func erfcStep(x float64) (int, I) {
	j := (int(16*x) + 1) / 2
	delta := x - float64(j)/8 // exact
	s := &secants()[j]
	q := 0.0
	for k := erfcDegree - 1; k >= 0; k-- {
		q = q*delta + s.coeff[k]
	}
	return j, Ball(q, s.err).Scale(delta)
}

func erfc(x float64) I {
	switch {
	case x < 0:
		return erfc(-x).Neg().Shift(2)
	case x > erfcEnd:
		return erfcTail(x)
	}
	j, step := erfcStep(x)
	return Rounded(erfcNodes[j]).Add(step)
}

// erfcTail uses 1 − 1/(2x²) < √π·x·exp(x²)·erfc x < 1.
func erfcTail(x float64) I {
	if math.IsInf(x, 1) {
		return I{}
	}
	sqr := Point(x).Sqr()
	top := Exp(sqr.Neg()).Div(Rounded(math.SqrtPi).Scale(x))
	return top.Mul(I{sqr.Inv().Scale(-0.5).Shift(1).Lo, 1})
}

func erf(x float64) I {
	switch {
	case x < 0:
		return erf(-x).Neg()
	case x < erfcReach: // keeps relative accuracy near 0
		_, step := erfcStep(x)
		return step.Neg()
	}
	return erfc(x).Neg().Shift(1)
}

// Erf contains erf x.
func Erf(x I) I {
	if x.Empty() {
		return I{-1, 1}
	}
	y := erf(x.Lo)
	if x.Hi != x.Lo {
		y.Hi = erf(x.Hi).Hi
	}
	return y.Meet(I{-1, 1})
}

// Erfc contains 1 − erf x, and stays narrow beside its value for large x.
func Erfc(x I) I {
	if x.Empty() {
		return I{0, 2}
	}
	y := erfc(x.Lo)
	if x.Hi != x.Lo {
		y.Lo = erfc(x.Hi).Lo
	}
	return y.Meet(I{0, 2})
}
