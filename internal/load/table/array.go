package table

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// An array is a NumPy array, as numpy.lib.format lays it out. The header is read
// here because npyio panics on damaged ones and allocates what they declare.
type array struct {
	kind    byte // f, i, u, b, U or S
	size    int  // of an element, in bytes
	order   binary.ByteOrder
	fortran bool
	shape   []int
	data    []byte
}

const (
	maxHeaderBytes = 1 << 16
	maxAxes        = 64 // as in NumPy
)

var (
	descrKey = regexp.MustCompile(`['"]descr['"]:\s*['"]([<>|=]?)([A-Za-z])(\d{0,4})[^'"]*['"]`)
	orderKey = regexp.MustCompile(`['"]fortran_order['"]:\s*(True|False)`)
	shapeKey = regexp.MustCompile(`['"]shape['"]:\s*\(([\d\s,L]*)\)`)

	errHeader = errors.New("the NPY header is damaged or truncated")
)

// readHeader leaves r at the array's data.
func readHeader(r io.Reader) (*array, error) {
	var start [12]byte
	if _, err := io.ReadFull(r, start[:10]); err != nil || !strings.HasPrefix(string(start[:]), string(npyMagic)) {
		return nil, errHeader
	}
	if version := start[len(npyMagic)]; version > 1 {
		if _, err := io.ReadFull(r, start[10:]); err != nil || version > 3 {
			return nil, errHeader
		}
	}
	length := binary.LittleEndian.Uint32(start[8:])
	if length > maxHeaderBytes {
		return nil, errHeader
	}
	header := make([]byte, length)
	if _, err := io.ReadFull(r, header); err != nil {
		return nil, errHeader
	}
	return parseHeader(string(header))
}

func parseHeader(header string) (*array, error) {
	descr, order, shape := descrKey.FindStringSubmatch(header), orderKey.FindStringSubmatch(header), shapeKey.FindStringSubmatch(header)
	if order == nil || shape == nil {
		return nil, errHeader
	}
	if descr == nil {
		return nil, errors.New("the array has named fields; save a plain array of numbers, or a CSV file")
	}
	a := &array{kind: descr[2][0], order: binary.LittleEndian, fortran: order[1] == "True"}
	if descr[1] == ">" {
		a.order = binary.BigEndian
	}
	a.size, _ = strconv.Atoi(descr[3])
	switch name := descr[2] + descr[3]; {
	case a.kind == 'O':
		return nil, errors.New("the array holds pickled Python objects; convert it with astype(float) or astype(str)")
	case a.kind == 'U' && a.size > 0:
		a.size *= 4
	case a.kind == 'S' && a.size > 0:
	case !strings.Contains(" f2 f4 f8 i1 i2 i4 i8 u1 u2 u4 u8 b1 ", " "+name+" "):
		return nil, fmt.Errorf("the array's type %s is not supported; convert it with astype(float)", name)
	}
	values := 1.0
	for _, word := range strings.FieldsFunc(shape[1], func(r rune) bool { return r < '0' || r > '9' }) {
		n, err := strconv.Atoi(word)
		if values *= float64(max(n, 1)); err != nil || values > maxValues {
			return nil, fmt.Errorf("shape (%s): %w", shape[1], errTooLarge)
		}
		if a.shape = append(a.shape, n); len(a.shape) > maxAxes {
			return nil, errHeader
		}
	}
	return a, nil
}

// readData grows with the bytes that arrive, not with what the header declares.
func (a *array) readData(r io.Reader) error {
	want := int64(product(a.shape)) * int64(a.size)
	var err error
	a.data, err = io.ReadAll(io.LimitReader(&capped{r: r}, want+1))
	switch have := int64(len(a.data)); {
	case err != nil:
		return err
	case have < want:
		return fmt.Errorf("the file is truncated: shape %s needs %d bytes, and %d are there", tuple(a.shape), want, have)
	case have > want:
		return fmt.Errorf("more data follows the array of shape %s; save one array to a file", tuple(a.shape))
	}
	return nil
}

func (a *array) isText() bool { return a.kind == 'U' || a.kind == 'S' }

// element returns the bytes of the k-th element in row-major order.
func (a *array) element(k int) []byte {
	if a.fortran {
		at := 0
		for axis := len(a.shape) - 1; axis >= 0; axis-- {
			n := a.shape[axis]
			at, k = at*n+k%n, k/n
		}
		k = at
	}
	return a.data[k*a.size : (k+1)*a.size]
}

func (a *array) number(k int) float64 {
	b := a.element(k)
	var bits uint64
	switch a.size {
	case 1:
		bits = uint64(b[0])
	case 2:
		bits = uint64(a.order.Uint16(b))
	case 4:
		bits = uint64(a.order.Uint32(b))
	default:
		bits = a.order.Uint64(b)
	}
	switch spare := 64 - 8*a.size; {
	case a.kind == 'i':
		return float64(int64(bits<<spare) >> spare)
	case a.kind != 'f':
		return float64(bits)
	case a.size == 2:
		return half(uint16(bits))
	case a.size == 4:
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}

// half decodes an IEEE 754 binary16 number.
func half(bits uint16) float64 {
	sign := 1 - 2*float64(bits>>15)
	exponent, fraction := int(bits>>10&0x1f), float64(bits&0x3ff)
	switch {
	case exponent == 0:
		return sign * math.Ldexp(fraction, -24)
	case exponent < 0x1f:
		return sign * math.Ldexp(0x400+fraction, exponent-25)
	case fraction == 0:
		return math.Inf(int(sign))
	}
	return math.NaN()
}

// text returns the k-th element as a label or an ID.
func (a *array) text(k int) string {
	switch b := a.element(k); a.kind {
	case 'S':
		return strings.TrimRight(string(b), "\x00")
	case 'U':
		runes := make([]rune, len(b)/4)
		for i := range runes {
			runes[i] = rune(a.order.Uint32(b[4*i:]))
		}
		return strings.TrimRight(string(runes), "\x00")
	}
	return strconv.FormatFloat(a.number(k), 'f', -1, 64)
}

func product(shape []int) int {
	n := 1
	for _, size := range shape {
		n *= size
	}
	return n
}

func tuple(shape []int) string {
	return "(" + strings.ReplaceAll(strings.Trim(fmt.Sprint(shape), "[]"), " ", ", ") + ")"
}
