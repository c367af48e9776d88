package onnx

import "slices"

// The operators of this file divide values by a statistic of those values.

// standardise divides each run of n elements by √(their mean square + epsilon),
// after subtracting their mean if centre is set.
func (c *call) standardise(t *tensor, n int, centre bool) *tensor {
	c.ignore("stash_type") // the precision of the statistics
	if len(t.data) == 0 {
		return t
	}
	epsilon, out := number(c.float("epsilon", 1e-5)), c.alloc(t.typ, t.shape)
	runs := slices.Collect(slices.Chunk(c.condense(t.data, len(t.data)/n, 1), n))
	means := make([]scalar, len(runs))
	if centre {
		means = c.condense(mapped(runs, c.mean), len(t.data), n)
	}
	for r, run := range runs {
		gaps := mapped(run, func(a scalar) scalar { return c.binary(opSub, a, means[r]) })
		variance := c.binary(opDiv, c.dot(gaps, gaps), number(float64(n)))
		inverse := c.unary(function{name: "Power", alpha: -0.5}, c.binary(opAdd, variance, epsilon))
		for i, gap := range gaps {
			out.data[r*n+i] = c.binary(opMul, gap, inverse)
		}
	}
	return out
}

// rescale multiplies t by a scale, and adds a bias unless that is nil.
func (c *call) rescale(t, scale, bias *tensor) *tensor {
	scale.mustSpread(t.shape)
	t = c.combine(t.typ, t, scale, func(a, b scalar) scalar { return c.binary(opMul, a, b) })
	if bias == nil {
		return t
	}
	bias.mustSpread(t.shape)
	return c.combine(t.typ, t, bias, func(a, b scalar) scalar { return c.binary(opAdd, a, b) })
}

// layerNorm is LayerNormalization, or RMSNormalization, which does not centre.
func layerNorm(c *call) *tensor {
	t := c.real(0)
	n := size(t.shape[wrap(c.int("axis", -1), t.rank()):])
	return c.rescale(c.standardise(t, n, c.node.op == "LayerNormalization"), c.real(1), c.optional(2))
}

// groupNorm is GroupNormalization, or InstanceNormalization, which has a group for each channel.
func groupNorm(c *call) *tensor {
	t := c.real(0)
	if t.rank() < 2 {
		refuse("shape %v has no channels", t.shape)
	}
	groups := t.shape[1]
	if c.node.op == "GroupNormalization" {
		groups = c.int("num_groups", 0)
	}
	if groups < 1 || t.shape[1]%groups != 0 {
		refuse("%d channels cannot form %d groups", t.shape[1], groups)
	}
	scaled := t.shape[1] // before operator set 21, a group has one scale
	if c.node.opset < 21 {
		scaled = groups
	}
	mustCount("scale", c.real(1).data, scaled)
	mustCount("bias", c.real(2).data, scaled)
	standard := c.standardise(t, size(t.shape[1:])/groups, true).reshaped(t.shape[0], scaled, size(t.shape[1:])/scaled)
	return c.rescale(standard, c.in(1).reshaped(scaled, 1), c.in(2).reshaped(scaled, 1)).reshaped(t.shape...)
}

// overNorm divides each line of t along an axis by its norm.
func (c *call) overNorm(t *tensor, axis int, norm reducer) *tensor {
	norms := c.reduce(t.typ, t, axisSet([]int{axis}, t.rank()), true, norm)
	return c.combine(t.typ, t, norms, func(a, b scalar) scalar { return c.binary(opDiv, a, b) })
}

func lpNormalization(c *call) *tensor {
	t, p := c.real(0), c.int("p", 2)
	axis := wrap(c.int("axis", -1), t.rank())
	if p == 1 {
		return c.normalise(t, axis, normL1)
	} else if p != 2 {
		refuse("p is %d, and must be 1 or 2", p)
	}
	return c.overNorm(t, axis, (*call).length)
}

func batchNorm(c *call) *tensor {
	c.ignore("momentum")
	if len(c.node.outputs) > 1 || c.flag("training_mode") || c.node.opset < 7 && !c.flag("is_test") {
		trainingMode()
	}
	t, epsilon := c.real(0), number(c.float("epsilon", 1e-5))
	if c.int("spatial", 1) != 1 || t.rank() < 2 {
		refuse("only normalisation by channel is supported")
	}
	for i := 1; i <= 4; i++ {
		values := c.real(i).data
		mustCount(c.node.inputs[i], values, t.shape[1])
	}
	scale, bias, mean, variance := c.in(1).data, c.in(2).data, c.in(3).data, c.in(4).data
	gain := mapped(upTo(t.shape[1]), func(k int) scalar {
		return c.binary(opDiv, scale[k], c.unary(function{name: "Sqrt"}, c.binary(opAdd, variance[k], epsilon)))
	})
	return c.build(t.typ, t.shape, func(pos []int) scalar {
		k := pos[1]
		return c.binary(opAdd, c.binary(opMul, c.binary(opSub, t.at(pos), mean[k]), gain[k]), bias[k])
	})
}
