package onnx

import (
	"iter"

	"google.golang.org/protobuf/encoding/protowire"
)

// field is one field of a protocol buffer message.
type field struct {
	num  protowire.Number
	kind protowire.Type
	bits uint64 // a varint or a fixed-width value
	data []byte // a length-delimited value
}

func damaged() {
	refuse("not an ONNX model, or the file is truncated or damaged")
}

// fields yields the fields of a message in file order.
func fields(msg []byte) iter.Seq[field] {
	return func(yield func(field) bool) {
		for len(msg) > 0 {
			num, kind, n := protowire.ConsumeTag(msg)
			if n < 0 {
				damaged()
			}
			f := field{num: num, kind: kind}
			msg = f.consume(msg[n:])
			if !yield(f) {
				return
			}
		}
	}
}

// consume reads the value of f from the front of b and returns the rest.
func (f *field) consume(b []byte) []byte {
	n := -1
	switch f.kind {
	case protowire.VarintType:
		f.bits, n = protowire.ConsumeVarint(b)
	case protowire.Fixed64Type:
		f.bits, n = protowire.ConsumeFixed64(b)
	case protowire.Fixed32Type:
		var v uint32
		v, n = protowire.ConsumeFixed32(b)
		f.bits = uint64(v)
	case protowire.BytesType:
		f.data, n = protowire.ConsumeBytes(b)
	default: // ONNX has no groups
	}
	if n < 0 {
		damaged()
	}
	return b[n:]
}

func (f field) expect(kind protowire.Type) field {
	if f.kind != kind {
		damaged()
	}
	return f
}

func (f field) bytes() []byte { return f.expect(protowire.BytesType).data }
func (f field) int() int      { return int(int64(f.expect(protowire.VarintType).bits)) }

func (f field) text() string {
	if len(f.bytes()) > maxText {
		refuse("a name or label is longer than %d bytes", maxText)
	}
	return string(f.data)
}

// each yields the bits of a repeated number, which may or may not be packed.
func (f field) each(kind protowire.Type) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		if f.kind == kind {
			yield(f.bits)
			return
		}
		for b := f.bytes(); len(b) > 0; {
			item := field{kind: kind}
			if b = item.consume(b); !yield(item.bits) {
				return
			}
		}
	}
}
