package onnx

import (
	"bytes"
	"compress/gzip"
	"math"
	"testing"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/testenv"
)

func forward(net *graph.Graph, x ...float64) []float64 { return graph.NewPass(net).Forward(net, x) }

func TestRawOutputsStandSideBySide(t *testing.T) {
	d := newDraft(-1, 2)
	regression := d.ml("LinearRegressor", []string{"x"}, floatsAttr("coefficients", 3, 4), floatsAttr("intercepts", 1))
	m, err := Options{Raw: true}.Parse("raw", d.bytes(d.node("Sigmoid", "x"), regression))
	if err != nil {
		t.Fatal(err)
	}
	if got := forward(m.Net, 0, math.Log(3)); m.Head != Raw || !near(got, []float64{0.5, 0.75, 1 + 4*math.Log(3)}, 1e-14) {
		t.Errorf("head %q, outputs %v", m.Head, got)
	}
	_, err = Options{Raw: true}.Parse("raw", d.bytes(d.nodeWith("ArgMax", []string{"x"}, intAttr("axis", 1))))
	wantRefusal(t, err, "it is a label")
}

func TestRawOutputsLeaveOutALabel(t *testing.T) {
	m, err := Options{Raw: true}.Load(testenv.Data(t, "zoo/trained/iris-tanh-8.onnx"))
	if err != nil {
		t.Fatal(err)
	}
	if y := forward(m.Net, 5, 3, 4, 1); len(y) != 3 || math.Abs(y[0]+y[1]+y[2]-1) > 1e-12 || len(m.Warnings) != 1 {
		t.Errorf("outputs %v, warnings %q", y, m.Warnings)
	}
}

func TestGzippedModel(t *testing.T) {
	d := newDraft(-1, 2)
	var file bytes.Buffer
	w := gzip.NewWriter(&file)
	if _, err := w.Write(d.bytes(d.dense("x", 2, 1, 2, 3, 4))); err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	m, err := Parse("m.onnx.gz", file.Bytes())
	if err != nil {
		t.Fatal(err)
	}
	if got := forward(m.Net, 1, 1); !near(got, []float64{4, 6}, 0) {
		t.Errorf("scores %v", got)
	}
	_, err = Parse("m.onnx.gz", file.Bytes()[:file.Len()-5])
	wantRefusal(t, err, "gzip, and is truncated")
}
