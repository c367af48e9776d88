package onnx

import (
	"math"
	"math/big"
	"slices"
)

// axisMap says where an axis of a resized image lies in the original.
type axisMap struct {
	in, out int
	scale   *big.Rat
	mode    string // of the coordinates
}

// source returns the exact coordinate of index p.
func (m axisMap) source(p int) *big.Rat {
	half, x := big.NewRat(1, 2), big.NewRat(int64(p), 1)
	switch {
	case m.out == 1 && (m.mode == "align_corners" || m.mode == "pytorch_half_pixel"):
		return new(big.Rat)
	case m.mode == "align_corners":
		return x.Mul(x, big.NewRat(int64(m.in-1), int64(m.out-1)))
	case m.mode == "asymmetric":
		return x.Quo(x, m.scale)
	case m.mode != "half_pixel" && m.mode != "pytorch_half_pixel":
		unsupported("the coordinate_transformation_mode %q is not supported", m.mode)
	}
	return x.Sub(x.Quo(x.Add(x, half), m.scale), half)
}

var nearestModes = map[string]func(float64) float64{
	"floor": math.Floor, "ceil": math.Ceil,
	"round_prefer_floor": func(x float64) float64 { return math.Ceil(x - 0.5) },
	"round_prefer_ceil":  func(x float64) float64 { return math.Floor(x + 0.5) },
}

// nearest returns the index that p reads. Runtimes find it in float32, so a
// coordinate near a step is refused unless that arithmetic is exact.
func (m axisMap) nearest(p int, round func(float64) float64) int {
	x, _ := m.source(p).Float64()
	at := func(x float64) int { return min(max(int(round(x)), 0), m.in-1) }
	_, exact := m.scale.Float32()
	if slack := 4e-7 * (1 + math.Abs(x)); at(x-slack) != at(x+slack) && x != 0 &&
		!(exact && m.mode != "align_corners" && m.source(p).Denom().Cmp(big.NewInt(2)) <= 0) {
		refuse("runtimes differ on which element is nearest to %v; resize by whole factors, or linearly", x)
	}
	return at(x)
}

// interpolation returns the index before p's coordinate, and the weight of the next one.
func (c *call) interpolation(m axisMap, p int) (int, scalar) {
	x := m.source(p)
	before, rest := new(big.Int).DivMod(x.Num(), x.Denom(), new(big.Int))
	switch {
	case x.Sign() < 0:
		return 0, number(0)
	case before.Cmp(big.NewInt(int64(m.in-1))) >= 0:
		return m.in - 1, number(0)
	case x.Denom().BitLen() > 53:
		refuse("its scale is too small")
	}
	return int(before.Int64()), c.binary(opDiv, number(float64(rest.Int64())), number(float64(x.Denom().Int64())))
}

// resizeMaps reads the scales or sizes. It returns a map for each listed axis.
func (c *call) resizeMaps(t *tensor, axes []int) []axisMap {
	sizes, mode := c.optional(3), c.string("coordinate_transformation_mode", "half_pixel")
	if sizes == nil || len(sizes.data) == 0 {
		sizes = c.in(2)
	}
	mustCount("scales or sizes", sizes.data, len(axes))
	return mapped(upTo(len(axes)), func(i int) axisMap {
		m, given := axisMap{in: t.shape[wrap(axes[i], t.rank())], mode: mode}, sizes.data[i].exact()
		if !(given > 0 && given <= maxElements) {
			refuse("the scale or size %v is out of range", given)
		}
		m.out, m.scale = int(given), big.NewRat(int64(given), int64(m.in))
		if sizes.typ.IsFloat() {
			m.out, m.scale = int(given*float64(m.in)), new(big.Rat).SetFloat64(given)
			if m.out != int(float32(given)*float32(m.in)) {
				refuse("runtimes differ on the size that the scale %v gives; export with sizes", given)
			}
		}
		if m.out == m.in && m.scale.Cmp(big.NewRat(1, 1)) != 0 {
			refuse("runtimes differ on a scale of %v that leaves the size as it is; export with sizes", given)
		}
		return m
	})
}

// resize takes the nearest element, or interpolates linearly, along one axis after another.
func resize(c *call) *tensor {
	c.ignore("cubic_coeff_a", "extrapolation_value") // for other modes
	t, axes, mode := c.in(0), c.ints("axes"), c.string("mode", "nearest")
	round := nearestModes[c.string("nearest_mode", "round_prefer_floor")]
	if c.node.opset < 11 || mode != "nearest" && mode != "linear" || round == nil || c.flag("antialias") || c.flag("exclude_outside") ||
		c.string("keep_aspect_ratio_policy", "stretch") != "stretch" || len(t.data) == 0 {
		unsupported("only nearest and linear resizing without antialiasing are supported; resize the data beforehand and export the rest")
	}
	if axes == nil {
		axes = upTo(t.rank())
	}
	axisSet(axes, t.rank())
	for i, m := range c.resizeMaps(t, axes) {
		axis := wrap(axes[i], t.rank())
		if m.source(0); m.out == m.in {
			continue
		}
		c.budget.computed.spend(size(resized(t.shape, axis, m.out)))
		if mode == "linear" {
			t = c.interpolate(t, axis, m)
		} else {
			t = c.take(t, c.intList(mapped(upTo(m.out), func(p int) int { return m.nearest(p, round) })), axis)
		}
	}
	return t
}

func (c *call) interpolate(t *tensor, axis int, m axisMap) *tensor {
	c.real(0)
	before, weights := make([]int, m.out), make([][]scalar, m.out)
	for p := range m.out {
		var next scalar
		before[p], next = c.interpolation(m, p)
		weights[p] = []scalar{c.binary(opSub, number(1), next), next}
	}
	step := size(t.shape[axis+1:])
	return c.build(t.typ, resized(t.shape, axis, m.out), func(pos []int) scalar {
		p, from := pos[axis], slices.Clone(pos)
		from[axis] = before[p]
		first := offset(t.shape, from)
		if weights[p][1] == number(0) {
			return t.data[first]
		}
		return c.dot(weights[p], []scalar{t.data[first], t.data[first+step]})
	})
}
