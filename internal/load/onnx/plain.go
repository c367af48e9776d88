package onnx

import (
	"cmp"
	"math"

	"github.com/tubular/tubular/internal/numeric/kernel"
)

// plain is float64 arithmetic, with each function written as the operator
// specification states it. It shares no formula with the lowering it checks.
type plain struct{}

func (plain) enter(*node) {}

func (plain) each(a scalar, f func(scalar) scalar) scalar { return f(a) }

func (plain) sign(a scalar) int { return cmp.Compare(a.x, 0) }

func (plain) unary(f function, a scalar) scalar { return number(f.at(a.x)) }

func (f function) at(x float64) float64 {
	switch f.name {
	case "Atan":
		return math.Atan(x)
	case "Celu":
		return max(0, x) + min(0, f.alpha*math.Expm1(x/f.alpha))
	case "Clip":
		return min(max(x, f.alpha), f.beta)
	case "Cos":
		return math.Cos(x)
	case "Sin":
		return math.Sin(x)
	case "Power":
		return math.Pow(x, f.alpha)
	case "Elu":
		return max(0, x) + f.alpha*math.Expm1(min(0, x))
	case "Erf":
		return math.Erf(x)
	case "Exp":
		return math.Exp(x)
	case "Gelu":
		return x / 2 * math.Erfc(-x/math.Sqrt2)
	case "GeluTanh":
		return x / 2 * (1 + math.Tanh(f.alpha*(x+f.beta*x*x*x)))
	case "HardSigmoid":
		return min(max(f.alpha*x+f.beta, 0), 1)
	case "HardSwish":
		return x * min(max(x/6+0.5, 0), 1)
	case "LeakyRelu":
		return max(0, x) + f.alpha*min(0, x)
	case "Log":
		if 0 < x && x < 0x1p-1022 {
			return math.NaN() // underflow took the digits of x, so the sample shows nothing
		}
		return math.Log(x)
	case "Mish":
		return x * math.Tanh(softplus(x))
	case "Reciprocal":
		return 1 / x
	case "Relu":
		return max(0, x)
	case "Selu":
		return f.beta * (max(0, x) + f.alpha*math.Expm1(min(0, x)))
	case "Sigmoid":
		return sigmoid(x)
	case "Softplus":
		return softplus(x)
	case "Softsign":
		return x / (1 + math.Abs(x))
	case "Sqrt":
		return math.Sqrt(x)
	case "Swish":
		return x * sigmoid(f.alpha*x)
	case "Tanh":
		return math.Tanh(x)
	}
	panic("onnx: no formula for " + f.name)
}

func sigmoid(x float64) float64  { return 1 / (1 + math.Exp(-x)) }
func softplus(x float64) float64 { return max(x, 0) + math.Log1p(math.Exp(-math.Abs(x))) }

func (plain) binary(op operation, a, b scalar) scalar {
	switch op {
	case opAdd:
		return number(a.x + b.x)
	case opSub:
		return number(a.x - b.x)
	case opMul:
		return number(a.x * b.x)
	case opDiv:
		return number(a.x / b.x)
	case opPow:
		return number(math.Pow(a.x, b.x))
	case opMax:
		return number(max(a.x, b.x))
	default:
		return number(min(a.x, b.x))
	}
}

func (plain) dot(as, bs []scalar) scalar {
	sum := 0.0
	for i, a := range as {
		sum += a.x * bs[i].x
	}
	return number(sum)
}

func (plain) affine(out []scalar, f *filter, xs, bias []scalar) {
	sums := make([]float64, len(out))
	kernel.MulVec(sums, f.val, mapped(xs, func(a scalar) float64 { return a.x }))
	for i, b := range bias {
		sums[i] += b.x
	}
	for i, sum := range sums {
		out[i] = number(sum)
	}
}

func (plain) condense(xs []scalar, _, _ int) []scalar { return xs }

func (plain) largest(as []scalar) scalar {
	top := math.Inf(-1)
	for _, a := range as {
		top = max(top, a.x)
	}
	return number(top)
}

func (p plain) shares(by norm, parts []scalar) []scalar {
	top, total := parts[int(p.argmax(parts).x)].x, 0.0
	for _, a := range parts {
		if by == normL1 {
			total += math.Abs(a.x)
		} else {
			total += math.Exp(a.x - top)
		}
	}
	return mapped(parts, func(a scalar) scalar {
		switch by {
		case normSoftmax:
			return number(math.Exp(a.x-top) / total)
		case normLogSoftmax:
			return number(a.x - top - math.Log(total))
		default:
			return number(a.x / total)
		}
	})
}

func (plain) argmax(scores []scalar) scalar {
	best := 0
	for i, a := range scores {
		if a.x > scores[best].x {
			best = i
		}
	}
	return number(float64(best))
}
