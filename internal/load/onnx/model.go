// Package onnx reads ONNX classifiers and lowers them to networks.
//
// The graph is run once on formulas instead of numbers. What comes out is
// proved to be the function that the file defines, or the file is refused:
// docs/proofs/lowering.md has the argument, and docs/files.md what is supported.
package onnx

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/message"
)

// Model is a lowered classifier.
type Model struct {
	// Net decides the class, under the options: its largest score wins.
	Net *graph.Graph
	// Own gives the model's logits or costs, whatever the threshold. It may be Net.
	Own *graph.Graph
	// Inputs are the graph's inputs. A row holds them flattened, side by side.
	Inputs []Input
	// Outputs are the graph's outputs, with [Options.Raw]. Net gives them flattened, side by side.
	Outputs []Output
	// Features describes each element of a row. It is nil if all are numbers that cannot be missing.
	Features []Feature
	// InputType is their element type, or the narrowest floating-point one.
	InputType Type
	// Precision is the narrowest type in which the graph computes with its input.
	Precision Type
	// Labels has the model's own name for each class, or its index.
	Labels []string
	Head   Head
	// Meaning is that of the output which is cut at a threshold, or empty if the largest wins.
	Meaning Meaning
	// Reading says in words how the output was read.
	Reading string
	// Squash, if not nil, says how many times more than a sigmoid at 0 the head
	// flattens a gap between scores of a given size.
	Squash func(score float64) float64
	// Layers describes each layer of Net.
	Layers   []LayerInfo
	Warnings []string
	// Files lists the model's file, then those of its external data.
	Files []File
	// Lattice holds the first layer's weights as stored, a row for each unit. The
	// true weights are these times one non-zero real factor for each column. It
	// is nil if there is no such matrix, or no hidden layer.
	Lattice [][]float64
}

// Encodes reports whether some features are categories, so that Net has other inputs than the graph.
func (m *Model) Encodes() bool {
	return slices.ContainsFunc(m.Features, func(f Feature) bool { return f.Categorical() })
}

// Options say how a model's outputs are read.
type Options struct {
	// Raw asks for no head: the network's outputs are then those of the graph,
	// flattened and side by side. There may be just one.
	Raw bool
	// Threshold is the probability above which class 1 of two wins; zero means ½.
	// For a Score it is in the output's own units.
	Threshold float64
	// SmallestWins is for outputs that are costs.
	SmallestWins bool
	// Output, if not nil, picks by their labels the one output to read as a binary model.
	Output func(labels []string) (int, error)
	// ReadAs says what an output is that is cut at a threshold. If it is empty, the graph must show it.
	ReadAs Meaning
}

// Load is [Options.Load] with the default options.
func Load(path string) (*Model, error) { return Options{}.Load(path) }

// Parse is [Options.Parse] with the default options.
func Parse(name string, data []byte) (*Model, error) { return Options{}.Parse(name, data) }

// Load reads the model in a file, which may be gzipped. An error names the file,
// the place and the cause.
func (o Options) Load(path string) (*Model, error) {
	s := &source{options: o, dir: filepath.Dir(path)}
	return s.load(path, func() []byte {
		f, err := os.Open(path)
		if err != nil {
			refuse("%w", cause(err))
		}
		data, err := s.readAll(f)
		if err != nil {
			refuse("%w", cause(err))
		}
		return data
	})
}

// Parse reads a model without external data. The name stands for its path.
func (o Options) Parse(name string, data []byte) (*Model, error) {
	return (&source{options: o}).load(name, func() []byte { return data })
}

func (s *source) load(path string, read func() []byte) (m *Model, err error) {
	err = catch(func() {
		g := s.decode(path, read())
		m = s.lower(g)
		m.Files = s.files
		if version := g.opsets[""]; version > newestOpset {
			m.Warnings = append(m.Warnings, fmt.Sprintf("the model uses operator set %d; its operators are read as set %d defines them", version, newestOpset))
		}
	})
	if err != nil {
		return nil, message.InFile(path, err)
	}
	return m, nil
}

// decode returns a graph that is ready to run.
func (s *source) decode(path string, data []byte) *protoGraph {
	s.external = map[string][]byte{}
	s.add(path, data)
	data = s.decompress(data)
	checkFormat(data)
	d := &decoder{budget: s.budget(), external: s.readExternal}
	g, functions := d.model(data)
	s.external, s.numbers = nil, d.packed+d.budget.stored.used
	g.inline(functions)
	g.schedule()
	g.dropEchoes()
	return g
}

// isLabel reports whether an output holds whole numbers or text.
func (p port) isLabel() bool { return p.typ != 0 && !p.typ.IsFloat() }

// lowerValues reads the outputs as they stand, but for any labels beside real values.
func (s *source) lowerValues(g *protoGraph) *Model {
	var warnings []string
	if values := slices.DeleteFunc(slices.Clone(g.outputs), port.isLabel); len(values) > 0 && len(values) < len(g.outputs) {
		for _, p := range g.outputs {
			if p.isLabel() {
				warnings = append(warnings, fmt.Sprintf("the output %q holds no real values, so the outputs are counted without it", p.name))
			}
		}
		g.outputs = values
		g.schedule()
	}
	m := lowerGraph(g, s)
	m.Warnings = append(m.Warnings, warnings...)
	return m
}

// lower reads all outputs or, failing that, just the label. Whatever else a
// model reports, such as its confidence, the label is its decision.
func (s *source) lower(g *protoGraph) (m *Model) {
	if s.options.Raw {
		return s.lowerValues(g)
	}
	err := catch(func() { m = lowerGraph(g, s) })
	if err == nil {
		return m
	}
	labels := slices.DeleteFunc(slices.Clone(g.outputs), func(p port) bool { return !p.isLabel() })
	if len(labels) == 1 && len(g.outputs) > 1 && !isFinal(err) {
		g.outputs = labels
		g.schedule()
		if catch(func() { m = lowerGraph(g, s) }) == nil && m.Head == LabelOnly {
			m.Warnings = append(m.Warnings, fmt.Sprintf("only the output %q is read; the others are not: %v", labels[0].name, err))
			return m
		}
	}
	panic(refusal{err})
}
