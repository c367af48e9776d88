package interval

import (
	"math"

	"github.com/tubular/tubular/internal/numeric/kernel"
)

// spread turns computed values of an increasing function at the two ends of an
// interval, each within tol·|true| + kernel.Tiny of the truth, into an enclosure.
// The factor 17/16 pays for measuring from the computed value, and for rounding.
func spread(lo, hi, tol float64) I {
	tol *= 17.0 / 16
	return I{
		Down(lo - (tol*math.Abs(lo) + 2*kernel.Tiny)),
		Up(hi + (tol*math.Abs(hi) + 2*kernel.Tiny)),
	}
}

// pin sharpens the enclosure y of an increasing function over x, knowing that
// its value at 0 is c.
func pin(y, x I, c float64) I {
	if x.Lo >= 0 && y.Lo < c {
		y.Lo = c
	}
	if x.Hi <= 0 && y.Hi > c {
		y.Hi = c
	}
	return y
}

// Exp contains eˣ.
func Exp(x I) I {
	// Beyond 709.78 the value nears overflow, and Down(Inf) would claim too much.
	v := [2]float64{min(x.Lo, 709.78), x.Hi}
	kernel.Exp(v[:], v[:])
	return pin(spread(v[0], v[1], kernel.ExpTol), x, 1).Meet(I{0, math.Inf(1)})
}

// Tanh contains tanh x.
func Tanh(x I) I {
	v := [2]float64{x.Lo, x.Hi}
	kernel.Tanh(v[:], v[:])
	return pin(spread(v[0], v[1], kernel.TanhTol), x, 0).Meet(I{-1, 1})
}

// Sigmoid contains 1/(1+e⁻ˣ).
func Sigmoid(x I) I {
	v := [2]float64{x.Lo, x.Hi}
	kernel.Sigmoid(v[:], v[:])
	return pin(spread(v[0], v[1], kernel.SigmoidTol), x, 0.5).Meet(I{0, 1})
}

// Sqrt contains √x. It is the whole line if x has negative members.
func Sqrt(x I) I {
	switch {
	case x.Empty() || x.Lo < 0:
		return Whole()
	case x.Hi == 0:
		return I{}
	}
	return I{max(Down(math.Sqrt(x.Lo)), 0), Up(math.Sqrt(x.Hi))}
}
