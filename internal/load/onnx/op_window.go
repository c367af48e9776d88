package onnx

import (
	"encoding/binary"
	"slices"
)

// window is the geometry of a convolution or pooling over the spatial axes.
type window struct {
	in, out, kernel    []int
	strides, dilations []int
	before, after      []int // padding
	transposed         bool
}

// tap joins a flat position of the kernel to one of the input.
type tap struct{ kernel, input int }

// spatial returns a list attribute with n values, each at least least, which
// is also its default.
func (c *call) spatial(name string, n, least int) []int {
	list := c.ints(name)
	if len(list) == 0 {
		return slices.Repeat([]int{least}, n)
	}
	mustCount(name, list, n)
	if slices.Min(list) < least || slices.Max(list) > maxElements {
		refuse("%q is %v, which is out of range", name, list)
	}
	return list
}

// window reads the attributes that all sliding operators share.
func (c *call) window(t *tensor, kernel []int) *window {
	n := t.rank() - 2
	if n < 1 || len(kernel) != n || size(kernel) == 0 || len(t.data) == 0 {
		refuse("a kernel of shape %v does not fit an input of shape %v", kernel, t.shape)
	}
	pads := c.spatial("pads", 2*n, 0)
	return &window{
		in: t.shape[2:], out: make([]int, n), kernel: kernel,
		strides: c.spatial("strides", n, 1), dilations: c.spatial("dilations", n, 1),
		before: pads[:n], after: pads[n:],
	}
}

// span is the extent of the dilated kernel along an axis.
func (w *window) span(i int) int { return (w.kernel[i]-1)*w.dilations[i] + 1 }

// slide sets the output size, and the padding if it is automatic.
func (c *call) slide(w *window, ceil bool) {
	auto := c.string("auto_pad", "NOTSET")
	if auto != "NOTSET" && (ceil || slices.Max(w.before)+slices.Max(w.after) > 0) {
		refuse("auto_pad %q cannot be combined with pads or ceil_mode", auto)
	}
	for i, n := range w.in {
		stride := w.strides[i]
		switch auto {
		case "NOTSET", "VALID":
		case "SAME_UPPER", "SAME_LOWER":
			total := (n-1)/stride*stride + w.span(i) - n
			if total < -1 || w.dilations[i] > 1 {
				refuse("runtimes differ on auto_pad with dilations, or strides far beyond the kernel; export with explicit pads")
			}
			total = max(total, 0)
			w.before[i], w.after[i] = total/2, total-total/2
			if auto == "SAME_LOWER" {
				w.before[i], w.after[i] = w.after[i], w.before[i]
			}
		default:
			refuse("auto_pad %q is not supported", auto)
		}
		room := w.before[i] + n + w.after[i] - w.span(i)
		if room < 0 && ceil && room > -stride {
			room = 0 // one window overhangs
		} else if room < 0 {
			refuse("the kernel %v is larger than the padded input %v", w.kernel, w.in)
		}
		w.out[i] = room/stride + 1
		// A last, partial window counts unless it starts in the padding.
		if ceil && room%stride != 0 && w.out[i]*stride < w.before[i]+n {
			w.out[i]++
		}
	}
}

// taps lists where the kernel at an output position meets the input, and
// counts the places where it meets the input or its padding.
func (w *window) taps(pos []int, buf []tap) (taps []tap, padded int) {
	taps = buf[:0]
	for k, at := range positions(w.kernel) {
		flat, inside, inPadding := 0, true, true
		for i, n := range w.in {
			p := pos[i]*w.strides[i] + at[i]*w.dilations[i] - w.before[i]
			if w.transposed {
				p = pos[i] + w.before[i] - at[i]*w.dilations[i]
				inside = inside && p%w.strides[i] == 0
				p /= w.strides[i]
			}
			inside = inside && p >= 0 && p < n
			inPadding = inPadding && p < n+w.after[i]
			flat = flat*n + p
		}
		if inside {
			taps = append(taps, tap{k, flat})
		}
		if inPadding {
			padded++
		}
	}
	return taps, padded
}

// kernelOf returns the window of a convolution, and its number of groups.
func (c *call) kernelOf(t, weights *tensor) (*window, int) {
	if weights.rank() != t.rank() || t.rank() < 3 || size(weights.shape) == 0 {
		refuse("weights of shape %v do not fit an input of shape %v", weights.shape, t.shape)
	}
	if stated := c.ints("kernel_shape"); stated != nil && !slices.Equal(stated, weights.shape[2:]) {
		refuse("kernel_shape %v is not that of the weights, %v", stated, weights.shape)
	}
	groups := c.int("group", 1)
	if groups < 1 || weights.shape[0]%groups != 0 {
		refuse("weights of shape %v cannot form %d groups", weights.shape, groups)
	}
	return c.window(t, weights.shape[2:]), groups
}

func conv(c *call) *tensor {
	t, weights := c.real(0), c.packed(1)
	w, groups := c.kernelOf(t, weights)
	c.slide(w, false)
	ins := weights.shape[1]
	return c.convolve(w, groups, ins, weights.shape[0]/groups, func(_, out, in int) int { return out*ins + in })
}

// spread sets the output size of a transposed convolution, and the padding if it is automatic.
func (c *call) spread(w *window) {
	auto, wanted := c.string("auto_pad", "NOTSET"), c.ints("output_shape")
	if !slices.Contains([]string{"NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"}, auto) || auto != "NOTSET" && slices.Max(w.before)+slices.Max(w.after) > 0 {
		refuse("auto_pad %q is not supported, or cannot be combined with pads", auto)
	}
	stated := wanted != nil
	if len(wanted) == len(w.in)+2 {
		wanted = wanted[2:]
	} else if stated {
		mustCount("output_shape", wanted, len(w.in))
	} else if auto != "NOTSET" && auto != "VALID" {
		wanted = mapped(upTo(len(w.in)), func(i int) int { return w.in[i] * w.strides[i] })
	}
	w.transposed = true
	for i, extra := range c.spatial("output_padding", len(w.in), 0) {
		full := (w.in[i]-1)*w.strides[i] + w.span(i) + extra
		if wanted != nil {
			total := full - wanted[i]
			if total == -1 && stated && extra+1 < w.strides[i] && auto != "SAME_UPPER" { // as output_padding would
				w.before[i], w.after[i], w.out[i] = 0, 0, wanted[i]
				continue
			} else if total < 0 {
				refuse("runtimes differ on an output that is larger than its kernel reaches; export with explicit pads")
			}
			if w.before[i], w.after[i] = total-total/2, total/2; auto == "SAME_UPPER" {
				w.before[i], w.after[i] = w.after[i], w.before[i]
			}
		}
		w.out[i] = full - w.before[i] - w.after[i]
	}
}

func convTranspose(c *call) *tensor {
	t, weights := c.real(0), c.packed(1)
	w, groups := c.kernelOf(t, weights)
	c.spread(w)
	ins, outs := weights.shape[0]/groups, weights.shape[1]
	return c.convolve(w, groups, ins, outs, func(group, out, in int) int { return (group*ins+in)*outs + out%outs })
}

// convolve applies groups that each map ins channels to outs. kernelAt numbers
// the kernel that leads from a group's input channel to an output channel.
func (c *call) convolve(w *window, groups, ins, outs int, kernelAt func(group, out, in int) int) *tensor {
	t, weights, bias := c.in(0), c.packed(1), c.optional(2)
	if t.shape[1] != groups*ins {
		refuse("weights of shape %v in %d groups do not fit an input of shape %v", weights.shape, groups, t.shape)
	}
	if bias == nil {
		bias = c.alloc(t.typ, []int{groups * outs})
	}
	mustCount("B", bias.data, groups*outs)
	result := c.alloc(t.typ, slices.Concat([]int{t.shape[0], groups * outs}, w.out))
	area, kernel, plane := size(w.in), size(w.kernel), size(w.out)
	c.budget.work.spend(plane * kernel)
	work := len(result.data) * ins * kernel
	t, whole := c.condensed(t, len(result.data), work), c.filters(1, work)
	if whole && c.sized(result, work) {
		return result
	}
	var taps []tap
	patch, values := make([]scalar, ins*kernel), make([]scalar, outs)
	for p, pos := range positions(w.out) {
		taps, _ = w.taps(pos, taps)
		for image := range t.shape[0] * groups {
			group, xs := image%groups, patch[:len(taps)*ins]
			for i, tap := range taps {
				strided(xs[i*ins:][:ins], t.data, image*ins*area+tap.input, area)
			}
			index := func(out, j int) int { return kernelAt(group, group*outs+out, j%ins)*kernel + taps[j/ins].kernel }
			if shifts := bias.data[group*outs:][:outs]; whole && len(xs) > 0 {
				c.filtered(values, c.filterOf(weights, tapsKey(group, taps), outs, len(xs), index), xs, shifts)
			} else {
				c.bySums(values, weights, index, xs, shifts)
			}
			for out, a := range values {
				result.data[(image*outs+out)*plane+p] = a
			}
		}
	}
	return result
}

// tapsKey names the part of a kernel that the taps use.
func tapsKey(group int, taps []tap) string {
	key := binary.AppendUvarint(nil, uint64(group))
	for _, t := range taps {
		key = binary.AppendUvarint(key, uint64(t.kernel))
	}
	return string(key)
}

// bySums is filtered for weights that are few, or not constant.
func (c *call) bySums(out []scalar, weights *tensor, index func(i, j int) int, xs, bias []scalar) {
	c.budget.work.spend(len(out) * len(xs))
	values, row := append(slices.Clone(xs), scalar{}), slices.Repeat([]scalar{number(1)}, len(xs)+1)
	for i := range out {
		for j := range xs {
			row[j] = weights.element(index(i, j))
		}
		values[len(xs)] = bias[i]
		out[i] = c.dot(values, row)
	}
}

// pool applies f to the elements under each window.
func (c *call) pool(t *tensor, f func(as []scalar, padded int) scalar) *tensor {
	w := c.window(t, c.ints("kernel_shape"))
	c.slide(w, c.flag("ceil_mode"))
	shape := slices.Concat(t.shape[:2], w.out)
	c.budget.work.spend(size(shape) * size(w.kernel) * len(w.in))
	var buf []tap
	return c.build(t.typ, shape, func(pos []int) scalar {
		taps, padded := w.taps(pos[2:], buf)
		if buf = taps; len(taps) == 0 {
			refuse("a window lies wholly in the padding")
		}
		image := t.data[offset(t.shape[:2], pos)*size(w.in):]
		return f(mapped(taps, func(t tap) scalar { return image[t.input] }), padded)
	})
}

func averagePool(c *call) *tensor {
	countPadding, whole := c.flag("count_include_pad"), size(c.ints("kernel_shape"))
	t, pads := c.real(0), c.ints("pads")
	for i := 0; i < len(pads)/2 && countPadding && c.flag("ceil_mode"); i++ {
		if pads[2*i+1] != pads[len(pads)/2+i] { // ONNX Runtime takes the first for the second
			refuse("runtimes differ on count_include_pad with ceil_mode and the uneven pads %v; pad the input first", pads)
		}
	}
	return c.pool(c.condensed(t, len(t.data), len(t.data)), func(as []scalar, padded int) scalar {
		if countPadding && padded < whole && c.node.opset < 19 {
			refuse("runtimes differ on what a window that overhangs the padding is divided by; export with operator set 19 or later")
		}
		if countPadding {
			return c.binary(opDiv, c.sum(as), number(float64(padded)))
		}
		return c.mean(as)
	})
}

func maxPool(c *call) *tensor {
	c.ignore("storage_order") // of the indices, which are not supported
	return c.pool(c.real(0), func(as []scalar, _ int) scalar { return c.largest(as) })
}
