package precise

import (
	"math"
	"math/big"

	"github.com/ALTree/bigfloat"
)

// Activation returns the activation with this name and these parameters, or nil
// if it is not known here. The activation returns nil where it is undefined.
func Activation(name string, p []float64) func(z *big.Float) *big.Float {
	return map[string]func(z *big.Float) *big.Float{
		"sigmoid":    Sigmoid,
		"tanh":       Tanh,
		"exp":        Exp,
		"erf":        Erf,
		"arctan":     Atan,
		"softplus":   softplus,
		"gaussian":   func(z *big.Float) *big.Float { return Exp(Neg(Mul(z, z))) },
		"silu":       func(z *big.Float) *big.Float { return Mul(z, Sigmoid(z)) },
		"mish":       func(z *big.Float) *big.Float { return Mul(z, Tanh(softplus(z))) },
		"softsign":   func(z *big.Float) *big.Float { return Quo(z, Add(F(1), Abs(z))) },
		"identity":   func(z *big.Float) *big.Float { return z },
		"relu":       relu,
		"sin":        Sin,
		"cos":        Cos,
		"floor":      floor,
		"ceil":       func(z *big.Float) *big.Float { return Neg(floor(Neg(z))) },
		"round":      round,
		"sign":       func(z *big.Float) *big.Float { return F(float64(z.Sign())) },
		"square":     func(z *big.Float) *big.Float { return Mul(z, z) },
		"reciprocal": func(z *big.Float) *big.Float { return power(z, -1) },
		"sqrt":       func(z *big.Float) *big.Float { return power(z, 0.5) },
		"rsqrt":      func(z *big.Float) *big.Float { return power(z, -0.5) },
		"power":      func(z *big.Float) *big.Float { return power(z, p[0]) },
		"log": func(z *big.Float) *big.Float {
			if z.Sign() <= 0 {
				return nil
			}
			return Log(z)
		},
		"clip": func(z *big.Float) *big.Float { return clip(z, p[0], p[1]) },
		"gelu": func(z *big.Float) *big.Float {
			return Mul(Mul(F(0.5), z), Add(F(1), Erf(Quo(z, Sqrt(F(2))))))
		},
		"gelu-tanh": func(z *big.Float) *big.Float {
			u := Mul(F(p[0]), Add(z, Mul(F(p[1]), Mul(z, Mul(z, z)))))
			return Mul(Mul(F(0.5), z), Add(F(1), Tanh(u)))
		},
		"hardswish": func(z *big.Float) *big.Float {
			return Mul(z, clip(Add(Quo(z, F(6)), F(0.5)), 0, 1))
		},
		"leaky-relu": func(z *big.Float) *big.Float { return Sub(relu(z), Mul(F(p[0]), relu(Neg(z)))) },
		"elu": func(z *big.Float) *big.Float {
			if z.Sign() > 0 {
				return z
			}
			return Mul(F(p[0]), Sub(Exp(z), F(1)))
		},
	}[name]
}

func relu(z *big.Float) *big.Float { return Mul(F(0.5), Add(z, Abs(z))) }

func softplus(z *big.Float) *big.Float { return Add(relu(z), Log(Add(F(1), Exp(Neg(Abs(z)))))) }

func clip(z *big.Float, lo, hi float64) *big.Float {
	switch {
	case z.Cmp(F(hi)) > 0:
		return F(hi)
	case z.Cmp(F(lo)) < 0:
		return F(lo)
	}
	return z
}

func floor(z *big.Float) *big.Float {
	n, accuracy := z.Int(nil)
	if accuracy == big.Above {
		n.Sub(n, big.NewInt(1))
	}
	return F(0).SetInt(n)
}

// round takes a half to the even neighbour.
func round(z *big.Float) *big.Float {
	below := floor(z)
	side := z.Cmp(Add(below, F(0.5)))
	if side < 0 || (side == 0 && Mul(below, F(0.5)).IsInt()) {
		return below
	}
	return Add(below, F(1))
}

func power(z *big.Float, p float64) *big.Float {
	switch {
	case p == 0:
		return F(1)
	case (z.Sign() == 0 && p < 0) || (z.Sign() < 0 && p != math.Trunc(p)):
		return nil
	case z.Sign() == 0:
		return F(0)
	case p < 0:
		return Quo(F(1), power(z, -p))
	case p == 0.5:
		return Sqrt(z)
	case p == 1:
		return z
	case math.Mod(p, 2) == 1:
		return Mul(z, power(z, p-1))
	case math.Mod(p, 2) == 0:
		return power(Mul(z, z), p/2)
	}
	return bigfloat.Pow(F(0).Set(z), F(p))
}
