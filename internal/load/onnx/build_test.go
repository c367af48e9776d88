package onnx

import (
	"cmp"
	"math"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"
)

// draft is a float64 graph that a test writes node by node. Its input is "x".
type draft struct {
	encoder
	opset int
	extra encoded // further fields of the model
}

func newDraft(shape ...int) *draft {
	d := &draft{encoder: encoder{typ: Float64}}
	d.graph = d.graph.bytes(11, encodePort("x", Float64, shape...))
	return d
}

func (d *draft) ints(values ...float64) string { return d.tensor(typeInt64, values, len(values)) }

// dense multiplies by a matrix with the given number of columns.
func (d *draft) dense(x string, cols int, weights ...float64) string {
	return d.node("MatMul", x, d.tensor(d.typ, weights, len(weights)/cols, cols))
}

func (d *draft) ml(op string, inputs []string, attrs ...encoded) string {
	name := d.name()
	d.graph = d.graph.bytes(1, encodeNode(op, inputs, []string{name}, attrs...).texts(7, "ai.onnx.ml"))
	return name
}

func (d *draft) bytes(outputs ...string) []byte {
	graph := d.graph
	for _, name := range outputs {
		graph = graph.bytes(12, encodePort(name, d.typ))
	}
	return append(encodeModel(graph, cmp.Or(d.opset, 20)).bytes(8, encoded{}.texts(1, "ai.onnx.ml").int(2, 1)), d.extra...)
}

func (d *draft) load(t testing.TB, outputs ...string) *Model {
	t.Helper()
	m, err := Parse("draft.onnx", d.bytes(outputs...))
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// raw loads the graph with no head read.
func (d *draft) raw(t testing.TB, outputs ...string) *Model {
	t.Helper()
	m, err := Options{Raw: true}.Parse("draft.onnx", d.bytes(outputs...))
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func (d *draft) refused(t *testing.T, want string, outputs ...string) {
	t.Helper()
	_, err := Parse("draft.onnx", d.bytes(outputs...))
	wantRefusal(t, err, want)
	if err != nil && !strings.HasPrefix(err.Error(), "draft.onnx: ") {
		t.Errorf("the error %q does not name the file", err)
	}
}

func textAttr(name, v string) encoded { return encoded{}.texts(1, name).texts(4, v).int(20, 3) }

func intsAttr(name string, vs ...int) encoded {
	m := encoded{}.texts(1, name).int(20, 7)
	for _, v := range vs {
		m = m.int(8, v)
	}
	return m
}

func floatsAttr(name string, vs ...float32) encoded {
	var packed []byte
	for _, v := range vs {
		packed = protowire.AppendFixed32(packed, math.Float32bits(v))
	}
	return encoded{}.texts(1, name).int(20, 6).bytes(7, packed)
}
