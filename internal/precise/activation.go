package precise

import "math/big"

// Activation returns the activation with this name and these parameters, or nil
// if it is not known here.
func Activation(name string, p []float64) func(z *big.Float) *big.Float {
	return map[string]func(z *big.Float) *big.Float{
		"sigmoid":  Sigmoid,
		"tanh":     Tanh,
		"exp":      Exp,
		"erf":      Erf,
		"arctan":   Atan,
		"softplus": softplus,
		"gaussian": func(z *big.Float) *big.Float { return Exp(Neg(Mul(z, z))) },
		"silu":     func(z *big.Float) *big.Float { return Mul(z, Sigmoid(z)) },
		"mish":     func(z *big.Float) *big.Float { return Mul(z, Tanh(softplus(z))) },
		"softsign": func(z *big.Float) *big.Float { return Quo(z, Add(F(1), Abs(z))) },
		"relu":     relu,
		"clip":     func(z *big.Float) *big.Float { return clip(z, p[0], p[1]) },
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
