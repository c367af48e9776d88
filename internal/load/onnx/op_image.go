package onnx

import "slices"

// The operators of this file pad and rearrange images.

// padModes give the source of index p, which lies outside an axis of size n > 0.
var padModes = map[string]func(p, n int) int{
	"constant": func(int, int) int { return -1 },
	"edge":     func(p, n int) int { return min(max(p, 0), n-1) },
	"wrap":     func(p, n int) int { return (p%n + n) % n },
	"reflect": func(p, n int) int {
		if p <= -n || p > 2*(n-1) {
			refuse("it reflects more than a whole axis")
		}
		return max(-p, min(p, 2*(n-1)-p))
	},
}

func pad(c *call) *tensor {
	t, pads, mode, axes := c.in(0), c.list("pads", 1, 11), c.string("mode", "constant"), upTo(c.in(0).rank())
	fill := number(0)
	if c.node.opset < 11 {
		fill = number(c.float("value", 0))
	} else if v := c.optional(2); v != nil {
		fill = v.single()
	}
	if a := c.optional(3); a != nil {
		axes = a.ints()
	}
	axisSet(axes, t.rank())
	mustCount("pads", pads, 2*len(axes))
	outside := padModes[mode]
	if outside == nil || mode != "constant" && (len(t.data) == 0 || slices.ContainsFunc(pads, negative)) {
		refuse("the mode %q with pads %v is not supported", mode, pads)
	}
	shape, before := slices.Clone(t.shape), make([]int, t.rank())
	for i, a := range axes {
		a = wrap(a, t.rank())
		before[a] = pads[i]
		shape[a] += pads[i] + pads[len(axes)+i]
	}
	return c.remap(t, shape, fill, func(axis, p int) int {
		if p -= before[axis]; p < 0 || p >= t.shape[axis] {
			return outside(p, t.shape[axis])
		}
		return p
	})
}

func negative(i int) bool { return i < 0 }

func depthToSpace(c *call) *tensor {
	t, b, mode := c.in(0), c.int("blocksize", 0), c.string("mode", "DCR")
	if t.rank() != 4 || b < 1 || t.shape[1]%(b*b) != 0 || mode != "DCR" && mode != "CRD" {
		refuse("shape %v cannot be spread over blocks of %d in mode %q", t.shape, b, mode)
	}
	channels := t.shape[1] / (b * b)
	return c.build(t.typ, []int{t.shape[0], channels, t.shape[2] * b, t.shape[3] * b}, func(pos []int) scalar {
		inBlock := pos[2]%b*b + pos[3]%b
		channel := inBlock*channels + pos[1]
		if mode == "CRD" {
			channel = pos[1]*b*b + inBlock
		}
		return t.at([]int{pos[0], channel, pos[2] / b, pos[3] / b})
	})
}

func spaceToDepth(c *call) *tensor {
	t, b := c.in(0), c.int("blocksize", 0)
	if t.rank() != 4 || b < 1 || b > t.shape[2] || t.shape[2]%b != 0 || t.shape[3]%b != 0 {
		refuse("shape %v cannot be cut into blocks of %d", t.shape, b)
	}
	channels := t.shape[1]
	return c.build(t.typ, []int{t.shape[0], channels * b * b, t.shape[2] / b, t.shape[3] / b}, func(pos []int) scalar {
		inBlock := pos[1] / channels
		return t.at([]int{pos[0], pos[1] % channels, pos[2]*b + inBlock/b, pos[3]*b + inBlock%b})
	})
}
