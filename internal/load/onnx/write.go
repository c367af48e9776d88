package onnx

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
)

// Write saves a network as an ONNX model in Float64 or Float32, with dense
// weights rounded to that type and without their radii. The input is "x" and
// the output "scores". Scores [0, z] are written as the one logit z.
func Write(w io.Writer, net *graph.Graph, typ Type) error {
	if typ != Float32 && typ != Float64 {
		return fmt.Errorf("cannot write a model in %v", typ)
	}
	if !net.Elementwise() {
		return errors.New("cannot write a product or a maximum")
	}
	e := &encoder{typ: typ}
	values := map[int]string{graph.Input: "x"}
	width := 0
	for i := range net.Layers {
		layer, skip := &net.Layers[i], 0
		if layer.Act == nil && layer.Width() == 2 && startsWithZero(layer) {
			skip = 1
		}
		values[i], width = e.affine(layer, skip, values, net.Inputs), layer.Width()-skip
		if layer.Act != nil {
			if values[i] = e.activation(layer.Act, values[i]); values[i] == "" {
				return fmt.Errorf("cannot write the activation %s", layer.Act.Name())
			}
		}
	}
	graph := e.graph.bytes(1, encodeNode("Identity", []string{values[len(net.Layers)-1]}, []string{"scores"})).
		bytes(11, encodePort("x", typ, -1, net.Inputs)).bytes(12, encodePort("scores", typ, -1, width))
	_, err := w.Write(encodeModel(graph, 18))
	return err
}

func startsWithZero(layer *graph.Layer) bool {
	return layer.Bias[0] == 0 && !slices.ContainsFunc(layer.Terms, func(t graph.Term) bool {
		return graph.MaxAbs(t.W.Row(0).Val) != 0
	})
}

// encoder builds a graph whose values it names itself.
type encoder struct {
	typ    Type
	graph  encoded
	values int
}

func (e *encoder) name() string {
	e.values++
	return fmt.Sprint("v", e.values)
}

func (e *encoder) tensor(typ Type, values []float64, shape ...int) string {
	name := e.name()
	e.graph = e.graph.bytes(5, encodeTensor(name, typ, shape, values))
	return name
}

func (e *encoder) number(x float64) string { return e.tensor(e.typ, []float64{x}) }

func (e *encoder) nodeWith(op string, inputs []string, attrs ...encoded) string {
	name := e.name()
	e.graph = e.graph.bytes(1, encodeNode(op, inputs, []string{name}, attrs...))
	return name
}

func (e *encoder) node(op string, inputs ...string) string { return e.nodeWith(op, inputs) }

// affine writes a layer's pre-activation without its first skip units.
func (e *encoder) affine(layer *graph.Layer, skip int, values map[int]string, inputs int) string {
	terms, rows := layer.Terms, layer.Width()-skip
	if len(terms) == 0 { // the result still needs a row for each row of the batch
		zeros := graph.Dense(layer.Width(), inputs, make([]float64, layer.Width()*inputs), nil)
		terms = []graph.Term{{From: graph.Input, W: zeros}}
	}
	sum := e.tensor(e.typ, layer.Bias[skip:], rows)
	for _, t := range terms {
		weights := e.tensor(e.typ, t.W.Mat().Data[skip*t.W.Cols:], rows, t.W.Cols)
		sum = e.nodeWith("Gemm", []string{values[t.From], weights, sum}, intAttr("transB", 1))
	}
	return sum
}

// activation writes act(z), or returns "" if it cannot.
func (e *encoder) activation(act activation.Func, z string) string {
	for op, namesake := range namesakes {
		if act == namesake && op != "Gelu" { // that operator needs a newer set
			return e.node(op, z)
		}
	}
	half := func(gate string) string {
		return e.node("Mul", e.node("Mul", z, e.number(0.5)), e.node("Add", gate, e.number(1)))
	}
	switch p := act.Params(); act.Name() {
	case activation.ReLU.Name():
		return e.node("Relu", z)
	case activation.Softplus.Name():
		return e.node("Softplus", z)
	case activation.Exp.Name():
		return e.node("Exp", z)
	case activation.Log.Name():
		return e.node("Log", z)
	case activation.Sqrt.Name():
		return e.node("Sqrt", z)
	case activation.SiLU.Name():
		return e.node("Mul", z, e.node("Sigmoid", z))
	case activation.Gaussian.Name():
		return e.node("Exp", e.node("Neg", e.node("Mul", z, z)))
	case activation.GELU.Name():
		return half(e.node("Erf", e.node("Div", z, e.number(math.Sqrt2))))
	case activation.GELUTanh(1, 1).Name():
		cubic := e.node("Add", z, e.node("Mul", e.number(p[1]), e.node("Pow", z, e.number(3))))
		return half(e.node("Tanh", e.node("Mul", e.number(p[0]), cubic)))
	case activation.LeakyReLU(0.5).Name():
		return e.node("PRelu", z, e.number(p[0]))
	case activation.ELU(1).Name():
		return e.nodeWith("Elu", []string{z}, floatAttr("alpha", float32(p[0])))
	case activation.Clip(0, 1).Name():
		return e.node("Clip", z, e.number(p[0]), e.number(p[1]))
	}
	return ""
}
