package onnx

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

// Each of these is close to something that loads, and is not the same function.
func TestLookalikesAreRefused(t *testing.T) {
	const jump = "may jump"
	where := func(d *draft, cut float64, above, below string) string {
		return d.node("Where", d.node("Greater", "x", d.number(cut)), above, below)
	}
	tests := map[string]struct {
		build func(d *draft) string
		want  string
	}{
		"division by zero": {func(d *draft) string { return d.node("Div", "x", d.number(0)) }, "zero"},
		"ReLU with a step": {func(d *draft) string { return where(d, 1e-300, "x", d.number(0)) }, jump},
		"distant jump":     {func(d *draft) string { return where(d, 1e6, d.number(0), d.node("Tanh", "x")) }, jump},
		"early softplus":   {func(d *draft) string { return where(d, 14, "x", d.node("Softplus", "x")) }, jump},
		"softplus cut at −20": {func(d *draft) string {
			return where(d, -20, "x", d.node("Softplus", "x"))
		}, jump},
		"ELU without its −1": {func(d *draft) string { return where(d, 0, "x", d.node("Exp", "x")) }, jump},
		"shifted ELU": {func(d *draft) string {
			return where(d, 0.1, "x", d.node("Sub", d.node("Exp", "x"), d.number(1)))
		}, jump},
		"step": {func(d *draft) string { return d.dense(where(d, 0, d.number(1), d.number(0)), 2, 1, 2, 3, 4) }, "jumps"},
		"cast to integers": {func(d *draft) string {
			return d.nodeWith("Cast", []string{"x"}, intAttr("to", int(typeInt32)))
		}, "jump"},
		"floor that hangs on rounding": {func(d *draft) string {
			return d.node("Mul", "x", d.node("Floor", d.node("Mul", d.number(0.7), d.number(10))))
		}, "depends on how the constant"},
		"softmax over the batch": {func(d *draft) string { return d.nodeWith("Softmax", []string{"x"}, intAttr("axis", 0)) }, "other rows"},
		"centred by the batch":   {func(d *draft) string { return d.node("Sub", "x", d.node("ReduceMean", "x", d.ints(0))) }, "other rows"},
		"divided by the number of rows": {func(d *draft) string {
			rows := d.nodeWith("Cast", []string{d.nodeWith("Shape", []string{"x"}, intAttr("end", 1))}, intAttr("to", int(Float64)))
			return d.node("Add", d.node("Div", "x", rows), d.tensor(d.typ, []float64{0, 1}, 2))
		}, "their number"},
		"reads the row before, far from the origin": {func(d *draft) string {
			before := d.node("Pad", "x", d.ints(1, 0, -1, 0))
			return d.node("Add", "x", d.node("Relu", d.node("Sub", before, d.number(1000))))
		}, "other rows"},
		"overhanging average": {func(d *draft) string {
			d.opset = 17
			image := d.node("Tile", d.node("Unsqueeze", "x", d.ints(1)), d.ints(1, 1, 4))
			return d.nodeWith("AveragePool", []string{image},
				intsAttr("kernel_shape", 3), intsAttr("strides", 3), intAttr("ceil_mode", 1), intAttr("count_include_pad", 1))
		}, "runtimes differ"},
		"average over uneven pads": {func(d *draft) string {
			return d.nodeWith("AveragePool", []string{d.node("Unsqueeze", "x", d.ints(1, 2))},
				intsAttr("kernel_shape", 2, 2), intsAttr("pads", 0, 0, 1, 0), intAttr("ceil_mode", 1), intAttr("count_include_pad", 1))
		}, "uneven pads"},
		"softmax of one":   {func(d *draft) string { return d.node("Softmax", d.dense("x", 1, 1, 2)) }, "a single value"},
		"endless name":     {func(d *draft) string { return d.node(strings.Repeat("A", 5000), "x") }, "longer than"},
		"training dropout": {func(d *draft) string { return d.node("Dropout", "x", d.number(0.5), d.ints(1)) }, "training mode"},
		"unknown attribute": {func(d *draft) string {
			return d.nodeWith("Tanh", []string{"x"}, intAttr("steep", 2))
		}, `node 0 (Tanh): the attribute "steep" is not supported`},
		"attribute of another type": {func(d *draft) string { return d.nodeWith("Elu", []string{"x"}, intAttr("alpha", 2)) }, "not of type float32"},
		"attribute of an older set": {func(d *draft) string { return d.nodeWith("Clip", []string{"x"}, floatAttr("min", 0)) }, `"min" is not supported`},
		"unknown GELU": {func(d *draft) string {
			return d.nodeWith("Gelu", []string{"x"}, textAttr("approximate", "sigmoid"))
		}, "approximation"},
		"imputer of zeros": {func(d *draft) string { return d.ml("Imputer", []string{"x"}, floatsAttr("imputed_value_floats", 1)) }, "jump"},
		"one-hot encoder":  {func(d *draft) string { return d.ml("OneHotEncoder", []string{"x"}) }, "no categories"},
		"NaN weight":       {func(d *draft) string { return d.dense("x", 1, 1, math.NaN()) }, `element 1 of the weight "v1" is NaN`},
		"infinite weight":  {func(d *draft) string { return d.dense("x", 1, math.Inf(-1), 1) }, "is -Inf"},
		"NaN in a scaler": {func(d *draft) string {
			return d.ml("Scaler", []string{"x"}, floatsAttr("scale", 1, float32(math.NaN())))
		}, "NaN"},
		"overflow":       {func(d *draft) string { return d.dense(d.dense("x", 1, 1e200, 1), 1, 1e200) }, "weights overflow"},
		"never a number": {func(d *draft) string { return d.node("Log", d.with("Sub", d.column("x", 0), 1e30)) }, "undefined or infinite at every point"},
		"masked logarithm": {func(d *draft) string {
			return d.node("Softmax", d.beside(d.with("Add", d.node("Log", d.column("x", 0)), math.Inf(-1)), "x"))
		}, "a NaN survives"},
		"undefined value":  {func(d *draft) string { return d.node("Tanh", "y") }, `"y", which nothing defines`},
		"cycle":            {func(d *draft) string { return d.node("Add", "x", "v1") }, "cycle"},
		"constant output":  {func(d *draft) string { return d.number(1) }, "no output of the model depends"},
		"escape in a name": {func(d *draft) string { return d.node("\x1b[2J", "x") }, `(\x1b[2J)`},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			d := newDraft(-1, 2)
			d.refused(t, test.want, test.build(d))
		})
	}
}

func TestOddInputsAndOutputsAreRefused(t *testing.T) {
	newDraft(-1, -1).refused(t, "no fixed shape", "x")
	newDraft(-1, maxClasses+1).refused(t, "more than 10000 classes", "x")
	newDraft(-1, 3, 4).refused(t, "not one score for each class", "x")
	d := newDraft(-1, 2)
	d.refused(t, "different classifiers", d.node("Tanh", "x"), d.node("Neg", "x"))
	d.graph = d.graph.bytes(11, encodePort("flag", typeBool, -1, 1))
	d.refused(t, "export the numeric part", "x")
}

func TestEveryTruncationIsRefused(t *testing.T) {
	d := newDraft(-1, 2)
	whole := encodeModel(d.graph.bytes(1, encodeNode("Tanh", []string{"x"}, []string{"y"})).bytes(12, encodePort("y", Float64)), 13)
	for n := 1; n < len(whole); n++ {
		_, err := Parse("cut.onnx", whole[:n])
		wantRefusal(t, err, "truncated")
	}
	for content, want := range map[string]string{"": "is empty", "a,b\n1,2\n": "not an ONNX model", "PK\x03\x04": "export it to ONNX"} {
		_, err := Parse("bad.onnx", []byte(content))
		wantRefusal(t, err, want)
	}
}

func allocated(f func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestHugeSizesAreRefusedBeforeAllocating(t *testing.T) {
	tests := map[string]func(d *draft) string{
		"declared":         func(d *draft) string { return d.node("Add", "x", d.tensor(Float32, nil, 1e6, 1e6)) },
		"overflowing":      func(d *draft) string { return d.node("Add", "x", d.tensor(Float32, nil, 1<<32, 1<<32)) },
		"behind a zero":    func(d *draft) string { return d.node("Add", "x", d.tensor(Float32, nil, 0, 1e6, 1e6)) },
		"expanded":         func(d *draft) string { return d.node("Expand", "x", d.ints(1e6, 1e6, 1, 1)) },
		"filled":           func(d *draft) string { return d.node("ConstantOfShape", d.ints(3e7)) },
		"tiled":            func(d *draft) string { return d.node("Tile", "x", d.ints(1, 1e12)) },
		"padded":           func(d *draft) string { return d.node("Pad", "x", d.ints(0, 0, 0, 1e12)) },
		"a range":          func(d *draft) string { return d.node("Range", d.ints(0), d.ints(1e12), d.ints(1)) },
		"a declared input": func(d *draft) string { *d = *newDraft(-1, 1e6, 1e6); return "x" },
		"a declared batch": func(d *draft) string { *d = *newDraft(1e12, 2); return "x" },
		"an outer product": func(d *draft) string {
			return d.node("MatMul", d.node("Expand", d.number(1), d.ints(1e4, 1)), d.node("Expand", d.number(1), d.ints(1, 1e4)))
		},
	}
	for name, build := range tests {
		t.Run(name, func(t *testing.T) {
			d := newDraft(-1, 2)
			output := build(d)
			if bytes := allocated(func() { d.refused(t, "too large", output) }); bytes > 4<<20 {
				t.Errorf("allocated %d bytes", bytes)
			}
		})
	}
	d := newDraft(-1, 2)
	d.refused(t, "but the file holds 4", d.node("Add", "x", d.tensor(Float32, []float64{1}, 5e3, 5e3)))
}

// function defines a local function from a to b.
func (d *draft) function(name string, nodes ...encoded) {
	body := encoded{}.texts(1, name).texts(4, "a").texts(5, "b")
	for _, n := range nodes {
		body = body.bytes(7, n)
	}
	d.extra = d.extra.bytes(25, body)
}

func TestFunctionsAreBounded(t *testing.T) {
	d := newDraft(-1, 2)
	d.function("Self", encodeNode("Self", []string{"a"}, []string{"b"}))
	d.refused(t, "call themselves", d.node("Self", "x"))

	d = newDraft(-1, 2)
	d.function("F0", encodeNode("Neg", []string{"a"}, []string{"b"}))
	for i := range 30 {
		inner := fmt.Sprint("F", i)
		d.function(fmt.Sprint("F", i+1), encodeNode(inner, []string{"a"}, []string{"c"}), encodeNode(inner, []string{"c"}, []string{"b"}))
	}
	d.refused(t, "more than 100000 nodes", d.node("F30", "x"))
}

func TestFunctionAttributesAreBound(t *testing.T) {
	d := newDraft(-1, 2)
	d.function("Leak", encodeNode("LeakyRelu", []string{"a"}, []string{"b"}, encoded{}.texts(1, "alpha").int(20, 1).texts(21, "slope")))
	m := d.raw(t, d.node("Leak", d.nodeWith("Leak", []string{"x"}, floatAttr("slope", 0.5))))
	got := []float64{m.Net.Layers[0].Act.Params()[0], m.Net.Layers[1].Act.Params()[0]}
	if want := []float64{0.5, float64(float32(0.01))}; !slices.Equal(got, want) {
		t.Errorf("slopes %v, want %v", got, want)
	}
}

func TestExternalDataStayInTheFolder(t *testing.T) {
	outer := t.TempDir()
	folder := filepath.Join(outer, "model")
	weights := child(encodeTensor("", Float64, nil, []float64{9, 3, 4}), 9)
	for _, err := range []error{
		os.Mkdir(folder, 0o700),
		os.WriteFile(filepath.Join(outer, "outside.bin"), weights, 0o600),
		os.WriteFile(filepath.Join(folder, "inside.bin"), weights, 0o600),
		os.Symlink(filepath.Join("..", "outside.bin"), filepath.Join(folder, "link.bin")),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	load := func(location, offset string) (*Model, error) {
		d := newDraft(-1, 2)
		entry := func(key, value string) encoded { return encoded{}.texts(1, key).texts(2, value) }
		d.graph = d.graph.bytes(5, encoded{}.int(1, 2).int(2, int(Float64)).texts(8, "w").int(14, 1).
			bytes(13, entry("location", location)).bytes(13, entry("offset", offset)))
		path := filepath.Join(folder, "m.onnx")
		if err := os.WriteFile(path, d.bytes(d.node("Mul", "x", "w")), 0o600); err != nil {
			t.Fatal(err)
		}
		return Load(path)
	}
	m, err := load("./inside.bin", "8")
	if err != nil {
		t.Fatal(err)
	}
	if got := m.Net.Output().Terms[0].W.Mat().Data; !slices.Equal(got, []float64{3, 0, 0, 4}) || len(m.Files) != 2 {
		t.Errorf("weights %v from the files %v", got, m.Files)
	}
	for _, bad := range [][3]string{
		{"../outside.bin", "0", "outside the model's folder"},
		{filepath.Join(outer, "outside.bin"), "0", "outside the model's folder"},
		{"link.bin", "0", "must be in the model's folder"},
		{"missing.bin", "0", `"missing.bin", which must be`},
		{".", "0", "not a regular file"},
		{"inside.bin", "16", "truncated"},
		{"inside.bin", "-8", "not a count of bytes"},
	} {
		_, err := load(bad[0], bad[1])
		wantRefusal(t, err, bad[2])
	}
}
