package geometry

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tubular/tubular/internal/expr"
	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/message"
	"github.com/tubular/tubular/internal/model"
	"github.com/tubular/tubular/internal/structure"
	"github.com/tubular/tubular/internal/subdivide"
	"github.com/tubular/tubular/internal/zeroset"
)

// A zeroSet is where a formula is 0, or where two classes of a model tie.
type zeroSet struct {
	inputs  int
	summary *structure.Summary
	// formula is nil for a model.
	formula   *expr.Expr
	equations []*expr.Expr
	// pair has the two classes. The outputs of margins are the first one's score
	// less the second's, and then less each other class's.
	pair         [2]int
	net, margins *graph.Graph
}

// newZeroSet checks a subject of at most maxDim inputs, and resolves the options.
func newZeroSet(s model.Subject, o *GeometryOptions, maxDim int) (*zeroSet, error) {
	return newSystem(s, o, maxDim, false)
}

func newSystem(s model.Subject, o *GeometryOptions, maxDim int, system bool) (*zeroSet, error) {
	z := &zeroSet{inputs: s.Inputs()}
	if z.inputs > maxDim {
		advice := ""
		if _, isModel := s.(*model.Model); isModel {
			advice = "; geometry degree `Section` studies slices of larger models"
		}
		return nil, fmt.Errorf("there are %d variables, and the limit is %d%s", z.inputs, maxDim, advice)
	}
	if err := o.resolve(z.inputs); err != nil {
		return nil, err
	}
	switch s := s.(type) {
	case *model.Formula:
		if len(o.Classes) > 0 {
			return nil, message.BadOption("`Classes` is for models, not formulas")
		}
		cell := o.cell()
		set, err := model.FormulaOn(s, expr.Domain{Box: cell.X[:cell.N]})
		if err != nil {
			return nil, err
		}
		if len(set.Equations) > 1 && !system {
			return nil, errors.New("give one formula")
		}
		z.formula, z.equations, z.summary = set.Equations[0], set.Equations, structure.OfSet(set)
	case *model.Model:
		if err := model.NeedClasses(s); err != nil {
			return nil, err
		}
		if err := z.setModel(s, o.Classes); err != nil {
			return nil, err
		}
		o.Classes = []string{model.ClassName(s, z.pair[0]), model.ClassName(s, z.pair[1])}
	}
	return z, nil
}

func (z *zeroSet) setModel(m *model.Model, classes []string) (err error) {
	switch {
	case len(classes) == 0 && len(m.ClassNames()) == 2:
		z.pair = [2]int{1, 0}
	case len(classes) != 2:
		return message.BadOption("choose two of the model's classes (%s) with `Classes` I,J", message.Abridged(m.ClassNames()))
	}
	for i, name := range classes {
		if z.pair[i], err = model.Class(m, name); err != nil {
			return message.BadOption("`Classes`: %w", err)
		}
	}
	if z.pair[0] == z.pair[1] {
		return message.BadOption("`Classes`: the two classes must differ")
	}
	for l, layer := range model.Graph(m).Layers {
		if layer.Dev != 0 {
			return fmt.Errorf("%s: layer %d is only within %.1e of a known activation and may jump, so nothing can be proved of its zeros",
				model.Files(m)[0].Name, l+1, layer.Dev)
		}
	}
	pairs := [][2]int{z.pair}
	for other := range m.ClassNames() {
		if other != z.pair[0] && other != z.pair[1] {
			pairs = append(pairs, [2]int{z.pair[0], other})
		}
	}
	z.net, z.margins, z.summary = model.Graph(m), subdivide.Margins(model.Graph(m), pairs), structure.OfNetwork(model.Graph(m), model.Source(m).Lattice)
	return nil
}

func (z *zeroSet) field() subdivide.Field {
	if z.formula != nil {
		return subdivide.Formulas(z.inputs, z.equations...)
	}
	return subdivide.Network(z.margins)
}

func (z *zeroSet) fieldOn(s *zeroset.Section) subdivide.Field {
	if z.formula != nil {
		return subdivide.FormulaSection(z.formula, s.Origin, s.Axes)
	}
	return subdivide.Network(subdivide.Section(z.margins, s.Origin, s.Axes))
}

func (z *zeroSet) probe() zeroset.Probe {
	if z.formula != nil {
		return z.formula.NewEvaluator().Gradient
	}
	pass := graph.NewPass(z.net)
	return func(grad, x []float64) float64 {
		scores := pass.Forward(z.net, x)
		pass.Backward(z.net, graph.Margin{Plus: z.pair[0], Minus: z.pair[1]}, grad)
		return scores[z.pair[0]] - scores[z.pair[1]]
	}
}

// lead names a lead, if there are other classes to be ahead of.
func (z *zeroSet) lead(l zeroset.Lead) Lead {
	if z.net == nil || z.net.Classes() == 2 {
		return ""
	}
	return [...]Lead{zeroset.Leads: LeadYes, zeroset.Trails: LeadNo, zeroset.LeadUnknown: LeadUnknown}[l]
}

// joined returns the one subject where all the equations hold.
func joined(equations []model.Subject) (model.Subject, error) {
	if len(equations) == 1 {
		return equations[0], nil
	}
	var texts []string
	var o model.FormulaOptions
	for _, s := range equations {
		f, ok := s.(*model.Formula)
		if !ok {
			return nil, errors.New("each of several equations must be a formula")
		}
		system := model.System(f)
		if system.Variables != nil && o.Variables != nil && !slices.Equal(system.Variables, o.Variables) {
			return nil, message.BadOption("the equations were read with different `Variables`")
		}
		if system.Variables != nil {
			o.Variables = system.Variables
		}
		texts, o.Dim = append(texts, system.Equations...), max(o.Dim, system.Dim)
	}
	return model.ParseFormulas(texts, o)
}
