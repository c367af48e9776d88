package onnx

import (
	"encoding/binary"
	"fmt"
	"math"
	"strconv"

	"google.golang.org/protobuf/encoding/protowire"
)

// storedName names a tensor in a refusal.
type storedName string

func (s storedName) String() string { return fmt.Sprintf("tensor %q", string(s)) }

// tensorHeader is a TensorProto without its typed data fields.
type tensorHeader struct {
	name     string
	typ      Type
	shape    []int
	raw      []byte
	external bool
	place    map[string]string // location, offset and length of external data
}

func readTensorHeader(msg []byte) tensorHeader {
	var h tensorHeader
	for f := range fields(msg) {
		switch f.num {
		case 1:
			for size := range f.each(protowire.VarintType) {
				h.shape = appendAxis(h.shape, int(int64(size)))
			}
		case 2:
			h.typ = Type(f.int())
		case 3:
			refuse("tensors stored in segments are not supported")
		case 8:
			h.name = f.text()
		case 9:
			h.raw = f.bytes()
		case 13:
			if key := string(child(f.bytes(), 1)); key == "location" || key == "offset" || key == "length" {
				if h.place == nil {
					h.place = map[string]string{}
				}
				h.place[key] = string(child(f.bytes(), 2))
			}
		case 14:
			h.external = f.int() == 1
		}
	}
	return h
}

// tensor decodes a TensorProto. Its data are allocated as they are read, never
// from the declared shape alone.
func (d *decoder) tensor(msg []byte) (string, *tensor) {
	d.count()
	h := readTensorHeader(msg)
	var t *tensor
	within(storedName(h.name), func() {
		if _, ok := types[h.typ]; !ok {
			refuse("%v is not supported; export the model in float32", h.typ)
		}
		n := size(h.shape)
		if h.external {
			h.raw = d.externalBytes(h.place, n*types[h.typ].size)
		}
		if h.raw == nil && (h.typ == Float32 || h.typ == Float64) {
			h.raw = packedFloats(msg, h.typ, n)
		}
		if h.raw != nil && h.typ != typeString {
			t = d.raw(h.raw, h.typ, n)
		} else {
			t = d.repeated(msg, dataField(h.typ), h.typ)
		}
		if t.raw == nil && len(t.data) != n {
			refuse("its shape %v needs %d values, but the file holds %d", h.shape, n, len(t.data))
		}
		t.shape = h.shape
	})
	return h.name, t
}

// packedFloats returns a tensor's data field if that is one run of n numbers,
// which is laid out as raw data are.
func packedFloats(msg []byte, typ Type, n int) (run []byte) {
	for f := range fields(msg) {
		if f.num != dataField(typ) {
			continue
		}
		if run != nil || f.kind != protowire.BytesType || len(f.data) != n*types[typ].size {
			return nil
		}
		run = f.data
	}
	return run
}

// dataField is the field of a TensorProto that holds values of the type.
func dataField(t Type) protowire.Number {
	switch t {
	case Float32:
		return 4
	case typeString:
		return 6
	case typeInt64:
		return 7
	case Float64:
		return 10
	case typeUint32, typeUint64:
		return 11
	}
	return 5
}

func (d *decoder) raw(data []byte, typ Type, n int) *tensor {
	width := types[typ].size
	if len(data) != n*width {
		refuse("%d values of %v need %d bytes, but the file holds %d", n, typ, n*width, len(data))
	}
	if typ.IsFloat() && n >= smallMatrix {
		d.packed += n
		return &tensor{typ: typ, raw: data}
	}
	d.budget.stored.spend(n)
	t := &tensor{typ: typ, data: make([]scalar, n)}
	var word [8]byte
	for i := range t.data {
		copy(word[:], data[i*width:(i+1)*width])
		t.data[i] = storedScalar(typ, binary.LittleEndian.Uint64(word[:]))
	}
	return t
}

// repeated collects field num of a message into a tensor of rank 1.
func (d *decoder) repeated(msg []byte, num protowire.Number, typ Type) *tensor {
	kind := protowire.VarintType
	switch typ {
	case Float32:
		kind = protowire.Fixed32Type
	case Float64:
		kind = protowire.Fixed64Type
	}
	t := &tensor{typ: typ}
	for f := range fields(msg) {
		switch {
		case f.num != num:
		case typ == typeString:
			d.count()
			t.data = append(t.data, scalar{s: text(f.text())})
		default:
			for bits := range f.each(kind) {
				d.budget.stored.spend(1)
				t.data = append(t.data, storedScalar(typ, bits))
			}
		}
	}
	t.shape = []int{len(t.data)}
	return t
}

// storedScalar decodes one number. An integer beyond 2^53 keeps its digits,
// for it may be a class label, and is otherwise good only as a huge index.
func storedScalar(typ Type, bits uint64) scalar {
	x := typ.fromBits(bits)
	switch {
	case typ.IsFloat() || math.Abs(x) < 1<<53:
		return scalar{x: x}
	case typ == typeUint64:
		return scalar{x, text(strconv.FormatUint(bits, 10))}
	}
	return scalar{x, text(strconv.FormatInt(int64(bits), 10))}
}

// externalBytes returns the part of an external file that a tensor names.
func (d *decoder) externalBytes(place map[string]string, need int) []byte {
	number := func(key string, otherwise int) int {
		s, ok := place[key]
		if !ok {
			return otherwise
		}
		n, err := strconv.Atoi(s)
		if err != nil || n < 0 {
			refuse("its external data have the %s %q, which is not a count of bytes", key, s)
		}
		return n
	}
	data := d.external(place["location"])
	offset, length := number("offset", 0), number("length", need)
	if offset > len(data) || length > len(data)-offset {
		refuse("external data file %q is truncated: it has %d bytes, and the tensor takes %d from byte %d on",
			place["location"], len(data), length, offset)
	}
	return data[offset : offset+length]
}
