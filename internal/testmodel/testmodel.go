// Package testmodel makes models and data for the tests of the public packages.
package testmodel

import (
	"bytes"
	"encoding/json"
	"testing"

	"github.com/tubular/tubular/internal/dataset"
	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/load/onnx"
	"github.com/tubular/tubular/internal/model"
	"github.com/tubular/tubular/internal/testenv"
	"github.com/tubular/tubular/internal/testnet"
	"github.com/tubular/tubular/result"
)

// Linear has the scores weights·x + bias.
func Linear(t *testing.T, o model.ModelOptions, weights [][]float64, bias ...float64) *model.Model {
	t.Helper()
	net := &graph.Graph{Inputs: len(weights[0]), Layers: []graph.Layer{testnet.Layer(graph.Input, nil, weights, bias...)}}
	var file bytes.Buffer
	if err := onnx.Write(&file, net, onnx.Float32); err != nil {
		t.Fatal(err)
	}
	m, err := model.ParseModel("linear.onnx", file.Bytes(), o)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// Plane is class 1 where 3x + 4y > 0.
func Plane(t *testing.T, o model.ModelOptions) *model.Model {
	return Linear(t, o, [][]float64{{0, 0}, {3, 4}}, 0, 0)
}

// Zoo loads a model of testdata/zoo, and a table for it.
func Zoo(t testing.TB, name, table string) (*model.Model, *dataset.Data) {
	t.Helper()
	m, err := model.Load(testenv.Data(t, "zoo/trained/"+name+".onnx"), model.ModelOptions{})
	if err != nil {
		t.Fatal(err)
	}
	data, err := dataset.LoadData(testenv.Data(t, "zoo/data/"+table+".csv"), m, dataset.DataOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return m, data
}

// Timeless returns a result's JSON without its timing.
func Timeless(t *testing.T, r result.Result) string {
	t.Helper()
	r.Head().Timing = result.Timing{}
	text, err := json.Marshal(r)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}
