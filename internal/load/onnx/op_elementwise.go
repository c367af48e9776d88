package onnx

import (
	"math"
	"slices"

	"github.com/tubular/tubular/internal/numeric/interval"
)

// elementwise is an operator that combines its inputs from left to right.
func elementwise(op operation) func(*call) *tensor {
	return func(c *call) *tensor {
		out := c.in(0)
		if operands := len(c.inputs); operands < 2 && op != opAdd && op != opMax && op != opMin {
			refuse("input 1 is missing")
		}
		for i := 1; i < len(c.inputs); i++ {
			typ := out.typ
			if op != opPow && c.in(i).typ != typ {
				refuse("its inputs are of types %v and %v", typ, c.in(i).typ)
			}
			out = c.combine(typ, out, c.aligned(out, c.in(i)), func(a, b scalar) scalar { return c.typed(typ, op, a, b) })
		}
		return out
	}
}

// aligned returns the second operand with its axes where the attribute "axis"
// puts them among the first's, as before operator set 7.
func (c *call) aligned(first, second *tensor) *tensor {
	if c.node.opset >= 7 || !c.flag("broadcast") {
		return second
	}
	after := first.rank() - second.rank() - c.int("axis", first.rank()-second.rank())
	if after < 0 || after > first.rank()-second.rank() {
		refuse("shape %v does not fit shape %v at that axis", second.shape, first.shape)
	}
	second = second.reshaped(slices.Concat(second.shape, slices.Repeat([]int{1}, after))...)
	second.mustSpread(first.shape)
	return second
}

// typed is a real operation for a floating-point type, and otherwise an
// integer one, which serves to compute shapes and labels.
func (c *call) typed(typ Type, op operation, a, b scalar) scalar {
	if typ.IsFloat() {
		return c.binary(op, a, b)
	}
	if a.varies() || b.varies() {
		refuse("it computes with the input in %v; %s", typ, adviceFloat)
	}
	return integer(typ, math.Trunc(plain{}.binary(op, number(a.exact()), number(b.exact())).x))
}

// integer refuses a result that would overflow its type, or that a float64
// may have rounded.
func integer(typ Type, x float64) scalar {
	if info := types[typ]; !(x >= info.lo && x <= info.hi && math.Abs(x) < 1<<52) {
		refuse("the result %v is out of range for %v", x, typ)
	}
	return number(float64(int64(x))) // never −0, which a label would print
}

func mean(c *call) *tensor {
	count := number(float64(len(c.inputs)))
	return c.apply(c.real(0).typ, elementwise(opAdd)(c), func(a scalar) scalar { return c.binary(opDiv, a, count) })
}

func mod(c *call) *tensor {
	typ, signOfDividend := c.in(0).typ, c.flag("fmod")
	if typ.IsFloat() {
		refuse("a remainder jumps; %s", adviceLayers)
	}
	return c.combine(typ, c.in(0), c.in(1), func(a, b scalar) scalar {
		r := math.Mod(a.exact(), b.exact())
		if r*b.x < 0 && !signOfDividend {
			r += b.x
		}
		return integer(typ, r)
	})
}

func neg(c *call) *tensor {
	t := c.in(0)
	return c.apply(t.typ, t, func(a scalar) scalar { return c.typed(t.typ, opSub, number(0), a) })
}

func abs(c *call) *tensor {
	t := c.in(0)
	return c.apply(t.typ, t, func(a scalar) scalar { return c.abs(t.typ, a) })
}

// abs is written as max(a, 0) − a + max(a, 0), to share a ReLU of a with other nodes.
func (c *call) abs(typ Type, a scalar) scalar {
	above := c.typed(typ, opMax, a, number(0))
	return c.typed(typ, opAdd, c.typed(typ, opSub, above, a), above)
}

// pointwise is any operator that applies one real function to each element.
func pointwise(c *call) *tensor {
	f := function{name: c.node.op}
	switch f.name {
	case "Celu", "Elu", "Swish":
		f.alpha = c.float("alpha", 1)
	case "LeakyRelu":
		f.alpha = c.float("alpha", 0.01)
	case "HardSigmoid":
		f.alpha, f.beta = c.float("alpha", 0.2), c.float("beta", 0.5)
	case "Selu":
		f.alpha, f.beta = c.float("alpha", 1.67326319217681884765625), c.float("gamma", 1.05070102214813232421875)
		if c.node.opset < 6 {
			f.alpha, f.beta = c.float("alpha", 1.6732), c.float("gamma", 1.0507)
		}
	case "Gelu":
		switch kind := c.string("approximate", "none"); kind {
		case "none":
		case "tanh":
			f = function{"GeluTanh", geluSlope, 0.044715}
		default:
			refuse("the approximation %q is not supported", kind)
		}
	}
	t := c.real(0)
	return c.apply(t.typ, t, func(a scalar) scalar { return c.unary(f, a) })
}

// geluSlope is √(2/π), as the float64 that defines the Gelu operator's tanh form.
const geluSlope = 0.7978845608028654

func clip(c *call) *tensor {
	t := c.in(0)
	bound := func(name string, i int, none float64) scalar {
		b := number(none)
		if c.node.opset < 11 {
			b = number(c.float(name, float32(none)))
		} else if in := c.optional(i); in != nil {
			b = in.single()
		}
		if b.s == nil && t.typ != Float64 && math.Abs(b.x) >= math.MaxFloat32 && (b.x < 0) == (none < 0) {
			return number(none) // no value of the type lies beyond it
		}
		return b
	}
	lo, hi := bound("min", 1, math.Inf(-1)), bound("max", 2, math.Inf(1))
	return c.apply(t.typ, t, func(a scalar) scalar {
		if t.typ.IsFloat() && lo.s == nil && hi.s == nil && lo.x < hi.x && !math.IsInf(hi.x-lo.x, 0) {
			return c.unary(function{"Clip", lo.x, hi.x}, a)
		}
		if !math.IsInf(lo.x, -1) {
			a = c.typed(t.typ, opMax, a, lo)
		}
		if !math.IsInf(hi.x, 1) {
			a = c.typed(t.typ, opMin, a, hi)
		}
		return a
	})
}

// prelu is a leaky ReLU if there is one slope. Otherwise it is written with
// two ReLUs, since a layer has a single activation.
func prelu(c *call) *tensor {
	t, slopes := c.real(0), c.real(1)
	if c.node.opset < 7 && len(slopes.data) != 1 {
		refuse("several slopes are supported from operator set 7 on")
	}
	slopes.mustSpread(t.shape)
	uniform := !slices.ContainsFunc(slopes.data, func(s scalar) bool { return s.s != nil || s != slopes.data[0] })
	return c.combine(t.typ, t, slopes, func(a, slope scalar) scalar {
		if uniform {
			return c.unary(function{name: "LeakyRelu", alpha: slope.x}, a)
		}
		below := c.binary(opMul, slope, c.binary(opMin, a, number(0)))
		return c.binary(opAdd, c.binary(opMax, a, number(0)), below)
	})
}

func (c *call) cast(to Type) *tensor {
	c.ignore("saturate", "round_mode") // for 8-bit floats only
	t := c.in(0)
	_, known := types[to]
	switch {
	case to == t.typ || to == Float64 && t.typ.IsFloat():
		return &tensor{typ: to, shape: t.shape, data: t.data}
	case slices.ContainsFunc(t.data, isTraced):
		return &tensor{typ: to, shape: t.shape, data: mapped(t.data, func(a scalar) scalar {
			if f, ok := a.feature(); ok {
				return f.cast(t.typ, to)
			}
			tracer{}.settle(a)
			return scalar{s: foreign{}}
		})}
	case to.IsFloat() && t.typ != typeString:
		return c.castFloat(to, t)
	case !known || to == typeString || t.typ == typeString:
		refuse("a cast from %v to %v is not supported", t.typ, to)
	}
	return c.apply(to, t, func(a scalar) scalar {
		if to == typeBool && a.varies() && c.sign(a) != 0 { // as when a sum of probabilities is tested for 0
			return number(1)
		} else if to == typeBool {
			return c.stepped(t.typ, a, signOf, math.Abs)
		}
		return c.stepped(t.typ, a, math.Trunc, func(x float64) float64 { return integer(to, x).x })
	})
}

// castFloat rounds constants as the file says. A value of the input keeps its
// real value, as it does in every other operator.
func (c *call) castFloat(to Type, t *tensor) *tensor {
	if _, numbers := c.arithmetic.(plain); numbers && c.node.live {
		return &tensor{typ: to, shape: t.shape, data: t.data}
	}
	return c.apply(to, t, func(a scalar) scalar {
		if a.varies() || a.s == nil && (to.Round(a.x) == a.x || c.node.live && math.IsNaN(a.x)) {
			return a
		}
		rounded := c.castConstant(to, t.typ, a)
		if c.node.live { // the plain evaluation cannot tell it from its neighbours, so cover both
			return ballOf(constantBall(rounded).interval().Hull(constantBall(a).interval())).scalar()
		}
		return rounded
	})
}

// castConstant rounds a constant, which a runtime may have rounded already in its own way.
func (c *call) castConstant(to, from Type, a scalar) scalar {
	_, estimated := a.s.(*inexact)
	switch {
	case !from.IsFloat() || !isNumber(a) || !estimated && from.Round(a.x) == a.x:
		return number(to.cast(a.x))
	case to.Unit() < from.Unit():
		return a
	}
	computed := c.asComputed(from, a)
	return ballOf(interval.I{Lo: to.cast(computed.Lo), Hi: to.cast(computed.Hi)}).scalar()
}

func signOf(x float64) float64 { return truth(x > 0).x - truth(x < 0).x }

func rounding(round func(float64) float64) func(*call) *tensor {
	return func(c *call) *tensor {
		t := c.real(0)
		return c.apply(t.typ, t, func(a scalar) scalar {
			if a.varies() {
				return c.unary(function{name: c.node.op}, a)
			}
			return c.stepped(t.typ, a, round, func(x float64) float64 { return x })
		})
	}
}

// stepped returns then(step(a)) for a monotone step function of a constant.
func (c *call) stepped(typ Type, a scalar, step, then func(float64) float64) scalar {
	if a.varies() {
		roundsInput()
	}
	span := c.asComputed(typ, a)
	if step(span.Lo) < step(span.Hi) {
		undecided(a)
	}
	return number(then(step(span.Lo)))
}

// asComputed covers a constant both as a real number and as a runtime would
// round it, for a step taken on one side only would change the model.
func (c *call) asComputed(typ Type, a scalar) interval.I {
	if _, numbers := c.arithmetic.(plain); numbers {
		return interval.I{Lo: a.x, Hi: a.x}
	}
	span := constantBall(a).interval()
	if typ.IsFloat() && (a.s != nil || typ.Round(a.x) != a.x) {
		span = span.Mul(interval.Ball(1, 8*typ.Unit()))
	}
	return span
}

func roundsInput() {
	unsupported("rounding a value that depends on the input makes the function jump; %s", adviceFloat)
}

func undecided(a scalar) {
	refuse("its result depends on how the constant %v is rounded; export with constants folded", a.x)
}

// comparison is the test "input i exceeds input j", or its opposite.
func comparison(i, j int, opposite bool) func(*call) *tensor {
	return func(c *call) *tensor {
		typ := c.in(0).typ
		operands := []*tensor{c.in(0), c.aligned(c.in(0), c.in(1))}
		return c.combine(typeBool, operands[i], operands[j], func(a, b scalar) scalar {
			if !a.varies() && !b.varies() {
				return truth((c.order(typ, a, b) > 0) != opposite)
			}
			return c.each(c.argmax([]scalar{b, a}), func(k scalar) scalar { return truth((k.x == 1) != opposite) })
		})
	}
}

// order returns the sign of a − b for two constants.
func (c *call) order(typ Type, a, b scalar) float64 {
	switch s, t := c.asComputed(typ, a), c.asComputed(typ, b); {
	case s.Lo > t.Hi:
		return 1
	case s.Hi < t.Lo:
		return -1
	case s.Lo < s.Hi || t.Lo < t.Hi:
		undecided(a)
	}
	return 0
}

func equal(c *call) *tensor {
	compared := func(t, keys *tensor) *tensor {
		if t.typ.IsFloat() || slices.ContainsFunc(keys.data, scalar.varies) {
			return mapTraced(t, tracer{}.settle)
		}
		return comparedWith(t, keys.data)
	}
	return c.combine(typeBool, compared(c.in(0), c.in(1)), compared(c.in(1), c.in(0)), func(a, b scalar) scalar {
		if a.varies() || b.varies() {
			refuse("a test for equality on the input makes the function jump; %s", adviceNumeric)
		} else if c.in(0).typ == typeString {
			return truth(a.label() == b.label())
		}
		return truth(c.order(c.in(0).typ, a, b) == 0)
	})
}

func not(c *call) *tensor {
	return c.apply(typeBool, c.in(0), func(a scalar) scalar { return truth(a.exact() == 0) })
}

// isNaN is false for a real function of the input.
func isNaN(c *call) *tensor {
	t := c.real(0)
	return c.build(typeBool, t.shape, func(pos []int) scalar {
		if f, ok := t.at(pos).feature(); ok {
			f.absent = true
			return scalar{s: f}
		}
		return c.each(t.at(pos), func(a scalar) scalar { return truth(math.IsNaN(a.x)) })
	})
}

func where(c *call) *tensor {
	test, yes, no := c.in(0), c.in(1), c.in(2)
	return c.build(yes.typ, broadcast(test.shape, broadcast(yes.shape, no.shape)), func(pos []int) scalar {
		if test.spread(pos).varies() && (isTraced(yes.spread(pos)) || isTraced(no.spread(pos))) {
			return selected(yes.typ, test.spread(pos), yes.spread(pos), no.spread(pos))
		}
		return c.each(test.spread(pos), func(holds scalar) scalar {
			if holds.exact() != 0 {
				return yes.spread(pos)
			}
			return no.spread(pos)
		})
	})
}

// quantisation returns the scale and zero point that apply at each position.
func (c *call) quantisation() func(pos []int) (scale, zero scalar) {
	t, scales, zeros, axis := c.in(0), c.real(1), c.optional(2), c.int("axis", 1)
	if slices.ContainsFunc(t.data, scalar.varies) {
		refuse("rounded activations make the function jump; %s", adviceFloat)
	}
	if c.int("block_size", 0) != 0 || scales.rank() > 1 {
		refuse("quantisation by blocks is not supported; %s", adviceFloat)
	}
	if zeros == nil {
		zeros = c.alloc(t.typ, scales.shape)
	}
	mustCount("zero_point", zeros.data, len(scales.data))
	if len(scales.data) == 1 {
		return func([]int) (scalar, scalar) { return scales.data[0], zeros.data[0] }
	}
	axis = wrap(axis, t.rank())
	mustCount("scale", scales.data, t.shape[axis])
	return func(pos []int) (scalar, scalar) { return scales.data[pos[axis]], zeros.data[pos[axis]] }
}

// quantize rounds stored weights, in float32 as a runtime does.
func quantize(c *call) *tensor {
	c.ignore("saturate") // for 8-bit floats only
	t, at, to := c.in(0), c.quantisation(), typeUint8
	if zeros := c.optional(2); zeros != nil {
		to = zeros.typ
	}
	if t.typ != Float32 || to.IsFloat() {
		refuse("only float32 weights can be quantised, to integers")
	}
	return c.build(to, t.shape, func(pos []int) scalar {
		scale, zero := at(pos)
		steps := float64(float32(t.at(pos).exact()) / float32(scale.exact()))
		return integer(to, to.Round(math.RoundToEven(steps)+zero.exact()))
	})
}

func dequantize(c *call) *tensor {
	t, at := c.in(0), c.quantisation()
	return c.build(c.in(1).typ, t.shape, func(pos []int) scalar {
		scale, zero := at(pos)
		return c.binary(opMul, c.binary(opSub, t.at(pos), zero), scale)
	})
}
