package onnx

import "slices"

// reducer turns the elements along some axes into one.
type reducer func(c *call, as []scalar) scalar

func folding(op operation) reducer {
	return func(c *call, as []scalar) scalar {
		return c.fold(as, func(a, b scalar) scalar { return c.typed(c.in(0).typ, op, a, b) })
	}
}

func (c *call) total(as []scalar) scalar {
	if !c.in(0).typ.IsFloat() {
		return folding(opAdd)(c, as)
	}
	return c.sum(as)
}

func (c *call) mean(as []scalar) scalar {
	return c.typed(c.real(0).typ, opDiv, c.sum(as), number(float64(len(as))))
}

func (c *call) sumOfSquares(as []scalar) scalar {
	c.real(0)
	return c.dot(as, as)
}

// length is the Euclidean norm.
func (c *call) length(as []scalar) scalar { return c.unary(function{name: "Sqrt"}, c.sumOfSquares(as)) }

func (c *call) taxicab(as []scalar) scalar {
	return c.total(mapped(as, func(a scalar) scalar { return c.abs(c.in(0).typ, a) }))
}

func (c *call) logSumExp(as []scalar) scalar {
	c.real(0)
	powers := mapped(as, func(a scalar) scalar { return c.unary(function{name: "Exp"}, a) })
	return c.unary(function{name: "Log"}, c.sum(powers))
}

// reduce applies f over the marked axes of t.
func (c *call) reduce(typ Type, t *tensor, over []bool, keep bool, f reducer) *tensor {
	outer, inner := slices.Clone(t.shape), slices.Clone(t.shape)
	var dropped []int
	for i, d := range t.shape {
		if over[i] {
			outer[i] = 1
		} else {
			inner[i] = 1
			dropped = append(dropped, d)
		}
	}
	group := c.alloc(t.typ, inner).data
	out := c.build(typ, outer, func(pos []int) scalar {
		first := offset(t.shape, pos)
		for i, within := range positions(inner) {
			group[i] = t.data[first+offset(t.shape, within)]
		}
		return f(c, group)
	})
	if keep {
		return out
	}
	return out.reshaped(dropped...)
}

// reduction is a Reduce operator whose axes became an input in the given version.
func reduction(since int, f reducer) func(*call) *tensor {
	return func(c *call) *tensor {
		t, axes, keep := c.in(0), c.list("axes", 1, since), c.int("keepdims", 1) != 0
		if noop := c.flag("noop_with_empty_axes"); len(axes) == 0 && !noop {
			axes = upTo(t.rank())
		}
		return c.reduce(t.typ, t, axisSet(axes, t.rank()), keep, f)
	}
}

func globalPool(f reducer) func(*call) *tensor {
	return func(c *call) *tensor {
		t := c.real(0)
		over := mapped(upTo(t.rank()), func(axis int) bool { return axis >= 2 })
		return c.reduce(t.typ, t, over, true, f)
	}
}

// argExtreme is ArgMax or ArgMin.
func argExtreme(op operation) func(*call) *tensor {
	return func(c *call) *tensor {
		c.ignore("select_last_index") // a tie lies on the boundary, whichever class takes it
		t := c.real(0)
		return c.reduce(typeInt64, t, axisSet([]int{c.int("axis", 0)}, t.rank()), c.int("keepdims", 1) != 0, choosing(op))
	}
}

// choosing finds the index of the largest element, or for opMin the smallest.
func choosing(op operation) reducer {
	return func(c *call, as []scalar) scalar {
		if len(as) == 0 {
			refuse("it chooses among no elements")
		}
		if op == opMin {
			as = mapped(as, func(a scalar) scalar { return c.binary(opSub, number(0), a) })
		}
		return c.argmax(as)
	}
}

// topOne is TopK for k = 1.
func topOne(c *call) []*tensor {
	c.ignore("sorted")
	t, op := c.real(0), opMax
	if !slices.Equal(c.list("k", 1, 10), []int{1}) {
		refuse("only k = 1 is supported; export the scores themselves")
	}
	if c.int("largest", 1) == 0 {
		op = opMin
	}
	over := axisSet([]int{c.int("axis", -1)}, t.rank())
	var values *tensor
	if c.node.outputs[0] != "" {
		values = c.reduce(t.typ, t, over, true, folding(op))
	}
	return []*tensor{values, c.reduce(typeInt64, t, over, true, choosing(op))}
}

func softmax(c *call) *tensor {
	t := c.real(0)
	if c.node.opset >= 13 {
		return c.normalise(t, wrap(c.int("axis", -1), t.rank()), norm(c.node.op))
	}
	// Older versions treat all axes from the given one on as a single axis.
	axis := wrap(c.int("axis", 1), t.rank())
	rows := t.reshaped(size(t.shape[:axis]), size(t.shape[axis:]))
	return c.normalise(rows, 1, norm(c.node.op)).reshaped(t.shape...)
}

// normalise turns each line of t along an axis into shares.
func (c *call) normalise(t *tensor, axis int, by norm) *tensor {
	out := c.alloc(t.typ, t.shape)
	if len(t.data) == 0 {
		return out
	}
	step := size(t.shape[axis+1:])
	for _, pos := range positions(resized(t.shape, axis, 1)) {
		first := offset(t.shape, pos)
		for i, share := range c.shares(by, strided(make([]scalar, t.shape[axis]), t.data, first, step)) {
			out.data[first+i*step] = share
		}
	}
	return out
}
