package onnx

import (
	"encoding/binary"
	"math"

	"google.golang.org/protobuf/encoding/protowire"
)

// encoded is a protocol buffer message that fields are appended to.
type encoded []byte

func (m encoded) int(num protowire.Number, v int) encoded {
	return protowire.AppendVarint(protowire.AppendTag(m, num, protowire.VarintType), uint64(v))
}

func (m encoded) bytes(num protowire.Number, v []byte) encoded {
	return protowire.AppendBytes(protowire.AppendTag(m, num, protowire.BytesType), v)
}

func (m encoded) texts(num protowire.Number, vs ...string) encoded {
	for _, v := range vs {
		m = m.bytes(num, []byte(v))
	}
	return m
}

// encodeTensor encodes a TensorProto of type Float32, Float64 or int64.
func encodeTensor(name string, typ Type, shape []int, values []float64) encoded {
	var m encoded
	for _, d := range shape {
		m = m.int(1, d)
	}
	raw := make([]byte, 0, len(values)*types[typ].size)
	for _, x := range values {
		switch typ {
		case Float32:
			raw = binary.LittleEndian.AppendUint32(raw, math.Float32bits(float32(x)))
		case Float64:
			raw = binary.LittleEndian.AppendUint64(raw, math.Float64bits(x))
		default:
			raw = binary.LittleEndian.AppendUint64(raw, uint64(int64(x)))
		}
	}
	return m.int(2, int(typ)).texts(8, name).bytes(9, raw)
}

// encodePort encodes a ValueInfoProto. A negative size is the batch axis.
func encodePort(name string, typ Type, shape ...int) encoded {
	var dims encoded
	for _, d := range shape {
		if d < 0 {
			dims = dims.bytes(1, encoded{}.texts(2, "batch"))
		} else {
			dims = dims.bytes(1, encoded{}.int(1, d))
		}
	}
	tensorType := encoded{}.int(1, int(typ)).bytes(2, dims)
	return encoded{}.texts(1, name).bytes(2, encoded{}.bytes(1, tensorType))
}

func encodeNode(op string, inputs, outputs []string, attrs ...encoded) encoded {
	m := encoded{}.texts(1, inputs...).texts(2, outputs...).texts(4, op)
	for _, a := range attrs {
		m = m.bytes(5, a)
	}
	return m
}

func intAttr(name string, v int) encoded { return encoded{}.texts(1, name).int(3, v).int(20, 2) }

func floatAttr(name string, v float32) encoded {
	m := protowire.AppendTag(encoded{}.texts(1, name), 2, protowire.Fixed32Type)
	return encoded(protowire.AppendFixed32(m, math.Float32bits(v))).int(20, 1)
}

// encodeModel wraps a GraphProto that uses the given version of the default operators.
func encodeModel(graph encoded, opset int) encoded {
	return encoded{}.int(1, 8).texts(2, "tubular").bytes(7, graph.texts(2, "network")).bytes(8, encoded{}.texts(1, "").int(2, opset))
}
