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
		write(sliceAt(t.shape, all[i/run*depth:][:depth])*run+i%run, a)
	}
	return out
}

// sliceAt numbers the slice that indices along the first axes of a shape pick.
func sliceAt(shape, indices []int) (n int) {
	for axis, p := range indices {
		n = n*shape[axis] + wrap(p, shape[axis])
	}
	return n
}

// gatherND is how PyTorch writes indexing by tensors, and so uneven adaptive pooling.
func gatherND(c *call) *tensor {
	t, indices, shared := c.in(0), c.in(1), c.int("batch_dims", 0)
	last := indices.rank() - 1
	if shared < 0 || last < shared || indices.shape[last] < 1 || shared+indices.shape[last] > t.rank() ||
		!slices.Equal(indices.shape[:shared], t.shape[:shared]) {
		refuse("indices of shape %v do not fit shape %v with %d batch axes", indices.shape, t.shape, shared)
	}
	depth, all := indices.shape[last], indices.ints()
	rest := t.shape[shared+depth:]
	return c.build(t.typ, slices.Concat(indices.shape[:last], rest), func(pos []int) scalar {
		picked := slices.Concat(pos[:shared], all[offset(indices.shape[:last], pos)*depth:][:depth])
		return t.data[sliceAt(t.shape, picked)*size(rest)+offset(rest, pos[last:])]
	})
}

// trilu keeps a triangle of each matrix, as in the mask of causal attention.
func trilu(c *call) *tensor {
	t, upper, diagonal := c.in(0), c.int("upper", 1) != 0, 0
	if k := c.optional(1); k != nil {
		diagonal = k.single().index()
	}
	if t.rank() < 2 || t.typ == typeString {
		refuse("it needs matrices of numbers, not %v of shape %v", t.typ, t.shape)
	}
	return c.build(t.typ, t.shape, func(pos []int) scalar {
		if above := pos[len(pos)-1] - pos[len(pos)-2]; upper && above < diagonal || !upper && above > diagonal {
			return number(0)
		}
		return t.at(pos)
	})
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
