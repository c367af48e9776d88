package onnx

import (
	"math"
	"slices"
)

// The operators of this file move elements without computing with them.

func constant(c *call) *tensor {
	if len(c.node.attrs) == 1 {
		for _, name := range []string{"value", "value_float", "value_floats", "value_int", "value_ints", "value_string", "value_strings"} {
			if t := c.tensorAttr(name); t != nil {
				return t
			}
		}
	}
	refuse("it must have exactly one dense value")
	return nil
}

func constantOfShape(c *call) *tensor {
	typ, value := Float32, number(0)
	if t := c.tensorAttr("value"); t != nil {
		typ, value = t.typ, t.single()
	}
	return c.build(typ, c.in(0).ints(), func([]int) scalar { return value })
}

func dropout(c *call) *tensor {
	c.ignore("ratio", "seed")
	training := c.node.opset < 7 && !c.flag("is_test")
	if mode := c.optional(2); training || mode != nil && mode.single().exact() != 0 {
		trainingMode()
	}
	return c.in(0)
}

func trainingMode() { refuse("it is in training mode; export the model after calling eval()") }

func (c *call) intList(xs []int) *tensor {
	return c.build(typeInt64, []int{len(xs)}, func(pos []int) scalar { return number(float64(xs[pos[0]])) })
}

func shapeOp(c *call) *tensor {
	t := c.in(0)
	start, end := clampIndex(c.int("start", 0), t.rank(), 0, t.rank()), clampIndex(c.int("end", t.rank()), t.rank(), 0, t.rank())
	return c.intList(t.shape[start:max(start, end)])
}

// clampIndex resolves an index that may count from n, and keeps it in [lo, hi].
func clampIndex(i, n, lo, hi int) int {
	if i < 0 {
		i += n
	}
	return min(max(i, lo), hi)
}

func sizeOp(c *call) *tensor { return c.intList([]int{len(c.in(0).data)}).reshaped() }

func rangeOp(c *call) *tensor {
	start, limit, step := c.in(0).single().index(), c.in(1).single().index(), c.in(2).single().index()
	return c.build(c.in(0).typ, []int{steps(start, limit, step)}, func(pos []int) scalar {
		return number(float64(start + pos[0]*step))
	})
}

// steps counts start, start+step, … before limit.
func steps(start, limit, step int) int {
	switch {
	case step == 0:
		refuse("its step is 0")
	case step < 0:
		return steps(-start, -limit, -step)
	}
	return max(0, (limit-start+step-1)/step)
}

func reshape(c *call) *tensor {
	t, shape, allowZero := c.in(0), c.list("shape", 1, 5), c.flag("allowzero")
	for i, d := range shape {
		if d == 0 && !allowZero && i < t.rank() {
			shape[i] = t.shape[i]
		}
	}
	if free := slices.Index(shape, -1); free >= 0 {
		shape[free] = 1
		shape[free] = len(t.data) / max(size(shape), 1)
	}
	return t.reshaped(shape...)
}

func flatten(c *call) *tensor {
	t, axis := c.in(0), c.int("axis", 1)
	if axis != t.rank() {
		axis = wrap(axis, t.rank())
	}
	return t.reshaped(size(t.shape[:axis]), size(t.shape[axis:]))
}

func squeeze(c *call) *tensor {
	t, axes := c.in(0), c.list("axes", 1, 13)
	listed := axisSet(axes, t.rank())
	var shape []int
	for i, d := range t.shape {
		if listed[i] && d != 1 {
			refuse("axis %d of shape %v is not of size 1", i, t.shape)
		}
		if !listed[i] && (d != 1 || len(axes) > 0) {
			shape = append(shape, d)
		}
	}
	return t.reshaped(shape...)
}

func unsqueeze(c *call) *tensor {
	t, axes := c.in(0), c.list("axes", 1, 13)
	rest := t.shape
	return t.reshaped(mapped(axisSet(axes, t.rank()+len(axes)), func(added bool) int {
		if added {
			return 1
		}
		d := rest[0]
		rest = rest[1:]
		return d
	})...)
}

func transpose(c *call) *tensor {
	t, perm := c.in(0), c.ints("perm")
	if perm == nil {
		perm = upTo(t.rank())
		slices.Reverse(perm)
	}
	if slices.Contains(axisSet(perm, t.rank()), false) {
		refuse("%v is not a permutation of %d axes", perm, t.rank())
	}
	perm = mapped(perm, func(a int) int { return wrap(a, t.rank()) })
	from := make([]int, t.rank())
	return c.build(t.typ, mapped(perm, func(a int) int { return t.shape[a] }), func(pos []int) scalar {
		for i, a := range perm {
			from[a] = pos[i]
		}
		return t.at(from)
	})
}

// remap builds a tensor whose index p on each axis reads t's index source(axis,
// p). Where any source is negative the element is fill.
func (c *call) remap(t *tensor, shape []int, fill scalar, source func(axis, p int) int) *tensor {
	from := make([]int, t.rank())
	return c.build(t.typ, shape, func(pos []int) scalar {
		for axis, p := range pos {
			if from[axis] = source(axis, p); from[axis] < 0 {
				return fill
			}
		}
		return t.at(from)
	})
}

func expand(c *call) *tensor {
	t := c.in(0)
	return c.build(t.typ, broadcast(t.shape, c.in(1).ints()), t.spread)
}

func tile(c *call) *tensor {
	t, shape := c.in(0), c.in(1).ints()
	mustCount("repeats", shape, t.rank())
	for i := range shape {
		shape[i] *= t.shape[i]
	}
	return c.remap(t, shape, scalar{}, func(axis, p int) int { return p % t.shape[axis] })
}

func mustCount[T any](name string, list []T, n int) {
	if len(list) != n {
		refuse("%q has %d values, and %d are needed", name, len(list), n)
	}
}

func slice(c *call) *tensor {
	t := c.in(0)
	starts, ends, axes := c.list("starts", 1, 10), c.list("ends", 2, 10), c.list("axes", 3, 10)
	strides := slices.Repeat([]int{1}, len(starts))
	if s := c.optional(4); s != nil {
		strides = s.ints()
	}
	if axes == nil {
		axes = upTo(len(starts))
	}
	mustCount("ends", ends, len(starts))
	mustCount("axes", axes, len(starts))
	mustCount("steps", strides, len(starts))
	axisSet(axes, t.rank())
	shape, first, step := slices.Clone(t.shape), make([]int, t.rank()), slices.Repeat([]int{1}, t.rank())
	for i, a := range axes {
		a = wrap(a, t.rank())
		n := t.shape[a]
		start, end := clampIndex(starts[i], n, 0, n), clampIndex(ends[i], n, 0, n)
		if strides[i] < 0 && ends[i] == math.MaxInt32 {
			refuse("runtimes differ on a negative step towards the largest integer; end the slice at the smallest instead")
		} else if strides[i] < 0 {
			start, end = clampIndex(starts[i], n, 0, n-1), clampIndex(ends[i], n, -1, n-1)
		}
		shape[a], first[a], step[a] = steps(start, end, strides[i]), start, strides[i]
	}
	return c.remap(t, shape, scalar{}, func(axis, p int) int { return first[axis] + p*step[axis] })
}

func split(c *call) []*tensor {
	t, parts := c.in(0), len(c.node.outputs)
	axis, sizes := wrap(c.int("axis", 0), t.rank()), c.list("split", 1, 13)
	if c.int("num_outputs", parts) != parts {
		refuse("num_outputs is not the number of its outputs")
	}
	if len(sizes) == 0 {
		each := (t.shape[axis] + parts - 1) / parts
		sizes = slices.Repeat([]int{each}, parts)
		sizes[parts-1] = t.shape[axis] - each*(parts-1)
	}
	mustCount("split", sizes, parts)
	first := make([]int, t.rank())
	outputs := mapped(sizes, func(n int) *tensor {
		if first[axis]+n > t.shape[axis] {
			refuse("the parts %v exceed the size %d", sizes, t.shape[axis])
		}
		part := c.remap(t, resized(t.shape, axis, n), scalar{}, func(a, p int) int { return first[a] + p })
		first[axis] += n
		return part
	})
	if first[axis] != t.shape[axis] {
		refuse("the parts %v do not add up to the size %d", sizes, t.shape[axis])
	}
	return outputs
}

// resized returns shape with one size replaced.
func resized(shape []int, axis, n int) []int {
	shape = slices.Clone(shape)
	shape[axis] = n
	return shape
}

func concat(c *call) *tensor {
	first := c.in(0)
	axis, total := wrap(c.int("axis", 1), first.rank()), 0
	for i := range c.inputs {
		t := c.in(i)
		if t.typ != first.typ || t.rank() != first.rank() || !slices.Equal(resized(t.shape, axis, 0), resized(first.shape, axis, 0)) {
			refuse("%v %v and %v %v cannot be joined on axis %d", first.typ, first.shape, t.typ, t.shape, axis)
		}
		total += t.shape[axis]
	}
	out := c.alloc(first.typ, resized(first.shape, axis, total))
	row, start := size(out.shape[axis:]), 0
	for _, t := range c.inputs {
		run := size(t.shape[axis:])
		for i, a := range t.data {
			out.data[i/run*row+start+i%run] = a
		}
		start += run
	}
	return out
}

func gather(c *call) *tensor {
	t := c.in(0)
	return c.take(t, c.in(1), wrap(c.int("axis", 0), t.rank()))
}

// take picks the listed indices along an axis. An index may be a choice of class.
func (c *call) take(t, indices *tensor, axis int) *tensor {
	after, indices := axis+indices.rank(), c.indexing(indices, t.shape[axis])
	if slices.ContainsFunc(indices.data, scalar.varies) {
		t = c.settled(t)
	}
	inner := size(t.shape[axis+1:])
	return c.build(t.typ, slices.Concat(t.shape[:axis], indices.shape, t.shape[axis+1:]), func(pos []int) scalar {
		return c.each(indices.at(pos[axis:after]), func(i scalar) scalar {
			row := offset(t.shape[:axis], pos)*t.shape[axis] + wrap(i.index(), t.shape[axis])
			return t.data[row*inner+offset(t.shape[axis+1:], pos[after:])]
		})
	})
}
