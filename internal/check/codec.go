package check

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
)

// A codec writes a step's data or reads them, so that one description serves both.
// After an error it reads only the least values that are allowed.
type codec struct {
	data    []byte
	reading bool
	err     error
}

var errShort = errors.New("a step is cut short")

func (c *codec) fail(err error) {
	if c.err == nil {
		c.err = err
	}
	c.data = nil
}

// require refuses, on reading, a step that does not fit the question.
func (c *codec) require(ok bool, what string) {
	if c.reading && !ok {
		c.fail(errors.New(what))
	}
}

// number codes a whole number from lo up to end.
func number[T ~int](c *codec, x *T, lo, end T) {
	if !c.reading {
		c.data = binary.AppendVarint(c.data, int64(*x))
		return
	}
	v, n := binary.Varint(c.data)
	switch *x = lo; {
	case n <= 0:
		c.fail(errShort)
	case v < int64(lo) || v >= int64(end):
		c.fail(fmt.Errorf("a step has the number %d, where only %d to %d fit", v, lo, end-1))
	default:
		*x, c.data = T(v), c.data[n:]
	}
}

func (c *codec) flag(b *bool) {
	n := 0
	if *b {
		n = 1
	}
	number(c, &n, 0, 2)
	*b = n == 1
}

func (c *codec) float(x *float64) {
	switch {
	case !c.reading:
		c.data = binary.LittleEndian.AppendUint64(c.data, math.Float64bits(*x))
	case len(c.data) < 8:
		c.fail(errShort)
	default:
		*x, c.data = math.Float64frombits(binary.LittleEndian.Uint64(c.data)), c.data[8:]
	}
}

// radius codes a number that is finite and not negative.
func (c *codec) radius(x *float64) {
	c.float(x)
	c.require(validRadius(*x), "a step has a radius that is negative or not finite")
}

func validRadius(x float64) bool { return x >= 0 && x <= math.MaxFloat64 }

// floats codes exactly n numbers.
func (c *codec) floats(x *[]float64, n int) {
	if c.reading {
		if len(c.data)/8 < n {
			c.fail(errShort)
			return
		}
		*x = make([]float64, n)
	}
	for i := range n {
		c.float(&(*x)[i])
	}
}

// list codes a count, and then that many items of at least size bytes each.
func list[T any](c *codec, items *[]T, size int, item func(*T)) {
	upTo(c, items, len(c.data)/size, item)
}

// upTo codes a count of at most so many items, and then those.
func upTo[T any](c *codec, items *[]T, most int, item func(*T)) {
	n := len(*items)
	if number(c, &n, 0, most+1); c.reading {
		*items = make([]T, n)
	}
	for i := range *items {
		item(&(*items)[i])
	}
}
