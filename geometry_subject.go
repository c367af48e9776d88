package tubular

import (
	"errors"
	"fmt"

	"github.com/tubular/tubular/internal/expr"
	"github.com/tubular/tubular/internal/geometry"
	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/subdivide"
	"github.com/tubular/tubular/internal/theory"
)

// A zeroSet is where a formula is 0, or where two classes of a model tie.
type zeroSet struct {
	inputs  int
	summary *theory.Summary
	// formula is nil for a model.
	formula *expr.Expr
	// pair has the two classes. The outputs of margins are the first one's score
	// less the second's, and then less each other class's.
	pair         [2]int
	net, margins *graph.Graph
}

// newZeroSet checks a subject of at most maxDim inputs, and resolves the options.
func newZeroSet(s Subject, o *GeometryOptions, maxDim int) (*zeroSet, error) {
	z := &zeroSet{inputs: s.Inputs()}
	if z.inputs > maxDim {
		advice := ""
		if _, isModel := s.(*Model); isModel {
			advice = "; geometry degree --section studies slices of larger models"
		}
		return nil, fmt.Errorf("there are %d variables, and the limit is %d%s", z.inputs, maxDim, advice)
	}
	if err := o.resolve(z.inputs); err != nil {
		return nil, err
	}
	switch s := s.(type) {
	case *Formula:
		if len(o.Classes) > 0 {
			return nil, errors.New("--classes is for models, not formulas")
		}
		z.formula, z.summary = s.expr, theory.OfFormula(s.expr, s.dim)
	case *Model:
		if err := z.setModel(s, o.Classes); err != nil {
			return nil, err
		}
		o.Classes = []string{s.names[z.pair[0]], s.names[z.pair[1]]}
	}
	return z, nil
}

func (z *zeroSet) setModel(m *Model, classes []string) (err error) {
	switch {
	case len(classes) == 0 && len(m.names) == 2:
		z.pair = [2]int{1, 0}
	case len(classes) != 2:
		return fmt.Errorf("choose two of the model's classes (%s) with --classes I,J", abridged(m.names))
	}
	for i, name := range classes {
		if z.pair[i], err = m.class(name); err != nil {
			return fmt.Errorf("--classes: %w", err)
		}
	}
	if z.pair[0] == z.pair[1] {
		return errors.New("--classes: the two classes must differ")
	}
	for l, layer := range m.net.Layers {
		if layer.Dev != 0 {
			return fmt.Errorf("%s: layer %d is only within %.1e of a known activation and may jump, so nothing can be proved of its zeros",
				m.files()[0].Name, l+1, layer.Dev)
		}
	}
	pairs := [][2]int{z.pair}
	for other := range m.names {
		if other != z.pair[0] && other != z.pair[1] {
			pairs = append(pairs, [2]int{z.pair[0], other})
		}
	}
	z.net, z.margins, z.summary = m.net, subdivide.Margins(m.net, pairs), theory.OfNetwork(m.net, m.source.Lattice)
	return nil
}

func (z *zeroSet) field() subdivide.Field {
	if z.formula != nil {
		return subdivide.Formulas(z.inputs, z.formula)
	}
	return subdivide.Network(z.margins)
}

func (z *zeroSet) fieldOn(s *geometry.Section) subdivide.Field {
	if z.formula != nil {
		return subdivide.FormulaSection(z.formula, s.Origin, s.Axes)
	}
	return subdivide.Network(subdivide.Section(z.margins, s.Origin, s.Axes))
}

func (z *zeroSet) probe() geometry.Probe {
	if z.formula != nil {
		return z.formula.NewEvaluator().Gradient
	}
	pass := graph.NewPass(z.net)
	return func(grad, x []float64) float64 {
		scores := pass.Forward(z.net, x)
		pass.Backward(z.net, z.pair[0], z.pair[1], grad)
		return scores[z.pair[0]] - scores[z.pair[1]]
	}
}

// lead names a lead, if there are other classes to be ahead of.
func (z *zeroSet) lead(l geometry.Lead) Lead {
	if z.net == nil || z.net.Classes() == 2 {
		return ""
	}
	return [...]Lead{geometry.Leads: LeadYes, geometry.Trails: LeadNo, geometry.LeadUnknown: LeadUnknown}[l]
}
