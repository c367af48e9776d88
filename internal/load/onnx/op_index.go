package onnx

import "slices"

// The operators of this file read and write elements at stored indices.

// scatter returns a copy of t, and a function that writes one of its elements.
func (c *call) scatter(t *tensor) (*tensor, func(at int, a scalar)) {
	reduction := c.string("reduction", "none")
	op, reduces := map[string]operation{"add": opAdd, "mul": opMul, "max": opMax, "min": opMin}[reduction]
	if !reduces && reduction != "none" || c.in(2).typ != t.typ {
		refuse("updates of type %v with the reduction %q do not fit %v", c.in(2).typ, reduction, t.typ)
	}
	out, written := c.alloc(t.typ, t.shape), make([]bool, len(t.data))
	copy(out.data, t.data)
	return out, func(at int, a scalar) {
		if reduces {
			a = c.typed(t.typ, op, out.data[at], a)
		} else if written[at] {
			refuse("it writes one element twice, and runtimes differ on which value stays")
		}
		out.data[at], written[at] = a, true
	}
}

// scatterND is how PyTorch writes x[:, 0] = y.
func scatterND(c *call) *tensor {
	t, indices, updates := c.in(0), c.in(1), c.in(2)
	last := indices.rank() - 1
	if last < 0 || indices.shape[last] < 1 || indices.shape[last] > t.rank() ||
		!slices.Equal(updates.shape, slices.Concat(indices.shape[:last], t.shape[indices.shape[last]:])) {
		refuse("indices of shape %v and updates of shape %v do not fit shape %v", indices.shape, updates.shape, t.shape)
	}
	depth, all := indices.shape[last], indices.ints()
	run := size(t.shape[depth:])
	out, write := c.scatter(t)
	for i, a := range updates.data {
		first := 0
		for axis, p := range all[i/run*depth:][:depth] {
			first = first*t.shape[axis] + wrap(p, t.shape[axis])
		}
		write(first*run+i%run, a)
	}
	return out
}

// indexed returns the element of t that each position of the indices names.
func (c *call) indexed(t, indices *tensor) func(pos []int) int {
	axis := wrap(c.int("axis", 0), t.rank())
	for i, d := range indices.shape {
		if indices.rank() != t.rank() || i != axis && d > t.shape[i] {
			refuse("indices of shape %v do not fit shape %v", indices.shape, t.shape)
		}
	}
	mustCount("the indices' shape", indices.shape, t.rank())
	return func(pos []int) int {
		return offset(t.shape, resized(pos, axis, wrap(indices.at(pos).index(), t.shape[axis])))
	}
}

func scatterElements(c *call) *tensor {
	t, indices, updates := c.in(0), c.in(1), c.in(2)
	if !slices.Equal(indices.shape, updates.shape) {
		refuse("indices of shape %v do not fit updates of shape %v", indices.shape, updates.shape)
	}
	at := c.indexed(t, indices)
	out, write := c.scatter(t)
	for i, pos := range positions(indices.shape) {
		write(at(pos), updates.data[i])
	}
	return out
}

func gatherElements(c *call) *tensor {
	t, at := c.in(0), c.indexed(c.in(0), c.in(1))
	return c.build(t.typ, c.in(1).shape, func(pos []int) scalar { return t.data[at(pos)] })
}
