package onnx

import (
	"encoding/binary"
	"iter"
	"math"
	"slices"
	"strconv"
)

// scalar is one element of a tensor: exactly the number x if s is nil, and
// otherwise what s says.
type scalar struct {
	x float64
	s symbol
}

// symbol is what is known of an element that is not a plain number.
type symbol interface{ varies() bool }

// text is a string, or the digits of an integer too large for a float64.
type text string

func (text) varies() bool { return false }

func number(x float64) scalar { return scalar{x: x} }

func truth(b bool) scalar {
	if b {
		return number(1)
	}
	return number(0)
}

// varies reports whether the element depends on the model's input.
func (a scalar) varies() bool { return a.s != nil && a.s.varies() }

// exact returns a number that must be known when the model is read.
func (a scalar) exact() float64 {
	if a.s != nil {
		refuse("a shape, index or setting is not a stored number")
	}
	return a.x
}

// index returns the element as a size, axis or index. Huge values, which
// stand for "to the end", are clamped.
func (a scalar) index() int {
	if _, huge := a.s.(text); huge && a.x != 0 {
		a.s = nil
	}
	if a.exact() != math.Trunc(a.x) {
		refuse("%v is used as a size or index", a.x)
	}
	return int(min(max(a.x, -math.MaxInt32), math.MaxInt32))
}

// label returns the element as the name of a class.
func (a scalar) label() string {
	if s, ok := a.s.(text); ok {
		return string(s)
	}
	return strconv.FormatFloat(a.x, 'f', -1, 64)
}

// tensor is an array in row-major order. It is never changed once built, so
// tensors may share their data.
type tensor struct {
	typ    Type
	shape  []int
	data   []scalar
	labels []scalar // the keys that ZipMap gave the last axis

	// A large stored tensor keeps its bytes, and has no data until an operator needs them.
	raw     []byte
	filters map[filterKey]*filter
}

// size returns the number of elements of a shape, refusing absurd ones. An
// empty axis does not excuse the others, for loops run over them.
func size(shape []int) int {
	if len(shape) > maxRank {
		refuse("a tensor has more than %d axes", maxRank)
	}
	n := 1
	for _, d := range shape {
		if d < 0 {
			refuse("the shape %v has a negative size", shape)
		}
		if d > maxElements/n {
			refuse("%w: a tensor of shape %v has more than %d elements", errTooLarge, shape, maxElements)
		}
		n *= max(d, 1)
	}
	if slices.Contains(shape, 0) {
		return 0
	}
	return n
}

// element returns element i, also of a tensor that has no data yet.
func (t *tensor) element(i int) scalar {
	switch {
	case t.data != nil:
		return t.data[i]
	case t.typ == Float32:
		return number(float64(math.Float32frombits(binary.LittleEndian.Uint32(t.raw[4*i:]))))
	case t.typ == Float64:
		return number(math.Float64frombits(binary.LittleEndian.Uint64(t.raw[8*i:])))
	}
	return number(t.typ.fromBits(uint64(binary.LittleEndian.Uint16(t.raw[2*i:]))))
}

// unpacked gives t its data, and returns it.
func (t *tensor) unpacked(b *budget) *tensor {
	if t != nil && t.data == nil && t.raw != nil {
		b.computed.spend(size(t.shape))
		data := make([]scalar, size(t.shape))
		for i := range data {
			data[i] = t.element(i)
		}
		t.data = data
	}
	return t
}

func (t *tensor) rank() int { return len(t.shape) }

func (t *tensor) ints() []int { return mapped(t.data, scalar.index) }

// single returns the element of a tensor that must have just one.
func (t *tensor) single() scalar {
	if len(t.data) != 1 {
		refuse("a tensor of shape %v stands where one value is expected", t.shape)
	}
	return t.data[0]
}

func (t *tensor) reshaped(shape ...int) *tensor {
	if size(shape) != len(t.data) {
		refuse("shape %v cannot be changed to %v", t.shape, shape)
	}
	return &tensor{typ: t.typ, shape: shape, data: t.data}
}

// at returns the element at a position.
func (t *tensor) at(pos []int) scalar { return t.data[offset(t.shape, pos)] }

// spread returns the element at a position of a shape that t is broadcast to.
func (t *tensor) spread(pos []int) scalar { return t.data[spreadOffset(t.shape, pos)] }

func offset(shape, pos []int) int {
	flat := 0
	for i, d := range shape {
		flat = flat*d + pos[i]
	}
	return flat
}

func spreadOffset(shape, pos []int) int {
	flat := 0
	for i, p := range pos[len(pos)-len(shape):] {
		if shape[i] > 1 {
			flat = flat*shape[i] + p
		}
	}
	return flat
}

// positions yields each flat index of a shape with its position. The slice is
// reused, and must not be changed.
func positions(shape []int) iter.Seq2[int, []int] {
	return func(yield func(int, []int) bool) {
		pos := make([]int, len(shape))
		for flat := range size(shape) {
			if !yield(flat, pos) {
				return
			}
			for i := len(pos) - 1; i >= 0; i-- {
				if pos[i]++; pos[i] < shape[i] {
					break
				}
				pos[i] = 0
			}
		}
	}
}

// broadcast returns the shape that two shapes stretch to, by NumPy's rule.
func broadcast(a, b []int) []int {
	if len(a) < len(b) {
		a, b = b, a
	}
	out := slices.Clone(a)
	for i, d := range b {
		switch j := len(a) - len(b) + i; {
		case out[j] == 1:
			out[j] = d
		case d != 1 && d != out[j]:
			refuse("shapes %v and %v do not fit together", a, b)
		}
	}
	return out
}

// mustSpread refuses unless t stretches to shape without stretching it.
func (t *tensor) mustSpread(shape []int) {
	if !slices.Equal(broadcast(shape, t.shape), shape) {
		refuse("shape %v does not fit shape %v", t.shape, shape)
	}
}

// wrap resolves an axis or index that may count from the end.
func wrap(i, n int) int {
	if i < -n || i >= n {
		refuse("axis or index %d is out of range for size %d", i, n)
	}
	return (i + n) % n
}

// axisSet marks the listed axes of a tensor of the given rank.
func axisSet(axes []int, rank int) []bool {
	set := make([]bool, rank)
	for _, a := range axes {
		if set[wrap(a, rank)] {
			refuse("axis %d is listed twice", a)
		}
		set[wrap(a, rank)] = true
	}
	return set
}

// upTo returns 0, 1, …, n−1.
func upTo(n int) []int {
	out := make([]int, n)
	for i := range out {
		out[i] = i
	}
	return out
}
