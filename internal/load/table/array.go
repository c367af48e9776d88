package table

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// An array is a NumPy array, as numpy.lib.format lays it out. The header is read
// here because npyio panics on damaged ones and allocates what they declare.
type array struct {
	element
	fortran bool
	shape   []int
	start   int64 // of the data in the file
}

// An element is the type of an array's values.
type element struct {
	kind  byte // f, i, u, b, U or S
	size  int  // in bytes
	order binary.ByteOrder
}

const (
	maxHeaderBytes = 1 << 16
	maxAxes        = 64 // as in NumPy
)

var (
	descrKey = regexp.MustCompile(`['"]descr['"]\s*:\s*['"]([<>|=]?)([^'"]+)['"]`)
	orderKey = regexp.MustCompile(`['"]fortran_order['"]\s*:\s*(True|False)`)
	shapeKey = regexp.MustCompile(`['"]shape['"]\s*:\s*\(([\d\s,L]*)\)`)

	// typeCodes are NumPy's one-letter names of types whose size is the same everywhere.
	typeCodes = map[string]string{
		"e": "f2", "f": "f4", "d": "f8", "b": "i1", "h": "i2", "i": "i4", "q": "i8", "B": "u1", "H": "u2", "I": "u4", "Q": "u8", "?": "b1",
	}
	typeNames = strings.NewReplacer("'float16'", "'f2'", "'float32'", "'f4'", "'float64'", "'f8'", "'bool'", "'b1'",
		"'int8'", "'i1'", "'int16'", "'i2'", "'int32'", "'i4'", "'int64'", "'i8'",
		"'uint8'", "'u1'", "'uint16'", "'u2'", "'uint32'", "'u4'", "'uint64'", "'u8'")

	errHeader = errors.New("the NPY header is damaged or truncated")
)

// readHeader leaves r at the array's data.
func readHeader(r io.Reader) (*array, error) {
	var start [12]byte
	consumed := 10
	if _, err := io.ReadFull(r, start[:10]); err != nil || !strings.HasPrefix(string(start[:]), npyMagic) {
		return nil, errHeader
	}
	if version := start[len(npyMagic)]; version > 1 {
		consumed = len(start)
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
	a, err := parseHeader(typeNames.Replace(string(header)))
	if err == nil {
		a.start = int64(consumed + len(header))
	}
	return a, err
}

func parseHeader(header string) (*array, error) {
	descr, order, shape := descrKey.FindStringSubmatch(header), orderKey.FindStringSubmatch(header), shapeKey.FindStringSubmatch(header)
	if order == nil || shape == nil {
		return nil, errHeader
	}
	if descr == nil {
		return nil, errors.New("the array has named fields; save a plain array of numbers, or a CSV file")
	}
	e, err := parseElement(descr[1], descr[2])
	if err != nil {
		return nil, err
	}
	a := &array{element: e, fortran: order[1] == "True"}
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

func parseElement(byteOrder, name string) (element, error) {
	const longestText = 1 << 14
	name = cmp.Or(typeCodes[name], name)
	e := element{kind: name[0], order: binary.LittleEndian}
	if byteOrder == ">" {
		e.order = binary.BigEndian
	}
	e.size, _ = strconv.Atoi(name[1:])
	switch {
	case e.kind == 'O':
		return e, errors.New("the array holds pickled Python objects; convert it with astype(float) or astype(str)")
	case e.isText() && e.size > 0 && e.size <= longestText:
		if e.kind == 'U' {
			e.size *= 4
		}
	case !slices.Contains(slices.Collect(maps.Values(typeCodes)), name):
		return e, fmt.Errorf("the array's type %s is not supported; convert it with astype(float)", quote(name))
	}
	return e, nil
}

// open takes the data that follow the header in the source, as so many rows of
// one shape. A copy grows with the bytes that arrive, not with what is declared.
func (a *array) open(in source, rows int, each []int) (*matrix, error) {
	want := int64(product(a.shape)) * int64(a.size)
	data, err := in.rest(a.start, want+1)
	switch {
	case err != nil:
		return nil, err
	case data.Size() < want:
		return nil, fmt.Errorf("the file is truncated: shape %s needs %d bytes, and %d are there", tuple(a.shape), want, data.Size())
	case data.Size() > want:
		return nil, fmt.Errorf("more data follows the array of shape %s; save one array to a file", tuple(a.shape))
	}
	m := &matrix{element: a.element, data: data, rows: rows, columns: product(each)}
	if a.fortran {
		m.places = columnMajor(each)
	}
	return m, nil
}

func (e *element) isText() bool { return e.kind == 'U' || e.kind == 'S' }

func (e *element) number(b []byte) float64 {
	bits := e.bits(b)
	switch {
	case e.kind == 'i':
		return float64(e.signed(bits))
	case e.kind != 'f':
		return float64(bits)
	case e.size == 2:
		return half(uint16(bits))
	case e.size == 4:
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}

func (e *element) signed(bits uint64) int64 {
	spare := 64 - 8*e.size
	return int64(bits<<spare) >> spare
}

func (e *element) bits(b []byte) uint64 {
	switch e.size {
	case 1:
		return uint64(b[0])
	case 2:
		return uint64(e.order.Uint16(b))
	case 4:
		return uint64(e.order.Uint32(b))
	}
	return e.order.Uint64(b)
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

// text returns an element as a label or an ID.
func (e *element) text(b []byte) string {
	switch e.kind {
	case 'i':
		return strconv.FormatInt(e.signed(e.bits(b)), 10)
	case 'u':
		return strconv.FormatUint(e.bits(b), 10)
	case 'S':
		return strings.TrimRight(string(b), "\x00")
	case 'U':
		runes := make([]rune, len(b)/4)
		for i := range runes {
			runes[i] = rune(e.order.Uint32(b[4*i:]))
		}
		return strings.TrimRight(string(runes), "\x00")
	}
	return strconv.FormatFloat(e.number(b), 'f', -1, 64)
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
