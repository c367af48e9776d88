package geometry

import (
	"context"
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

// A zeroSet is where some formulas are 0, or where classes of a model tie, as far
// as the conditions hold.
type zeroSet struct {
	inputs  int
	info    model.SubjectInfo
	summary *structure.Summary
	// formulas has the conditions and, unless the subject is a model, the equations.
	formulas *expr.Set
	// net is nil for formulas. Its pair of classes is unset if all are meant.
	net  *graph.Graph
	pair graph.Margin
	all  bool
}

// A scope says what one search can take.
type scope struct {
	// dimension is the largest that the set may have. The work grows as its power.
	dimension int
	// allClasses admits a model's whole boundary, and sections a model of any size.
	allClasses, sections bool
}

// newZeroSet checks a subject, and resolves the options.
func newZeroSet(ctx context.Context, s model.Subject, o *GeometryOptions, can scope) (*zeroSet, error) {
	z, system := &zeroSet{info: model.Info(s)}, expr.System{Dim: s.Inputs()}
	m, isModel := s.(*model.Model)
	if f, ok := s.(*model.Formula); ok {
		system = model.System(f)
	}
	system.Where = o.Where
	names, err := variables(system, isModel)
	if err != nil {
		return nil, err
	}
	z.inputs, z.info.Inputs, z.info.Variables = len(names), len(names), model.UnusualNames(names)
	if isModel {
		z.inputs, z.info = s.Inputs(), model.Info(s)
	}
	if err := z.checkSize(max(len(system.Equations), 1), can, isModel); err != nil {
		return nil, err
	}
	if err := o.resolve(z.inputs); err != nil {
		return nil, err
	}
	if z.formulas = (&expr.Set{}); !isModel || system.Where != nil {
		if z.formulas, err = system.On(expr.Domain{Box: sides(o.Box)}); err != nil {
			return nil, err
		}
	}
	if isModel {
		return z, z.setModel(ctx, m, o, can)
	}
	if len(o.Classes) > 0 {
		return nil, message.BadOption("`Classes` is for models, not formulas")
	}
	z.summary = structure.OfSet(z.formulas)
	return z, nil
}

// variables returns the names of a system's coordinates. Those of a model are fixed.
func variables(system expr.System, ofModel bool) ([]string, error) {
	if !ofModel {
		return system.Check()
	}
	if system.Where == nil {
		return nil, nil
	}
	inputs := system.Dim
	system.Dim = 0
	names, err := system.Check()
	if err == nil && (len(names) > inputs || model.UnusualNames(names) != nil) {
		return nil, message.BadOption("`Where`: the model has %d inputs, which are called x, y, z or x1..xn, and not %s", inputs, message.Abridged(names))
	}
	return names, err
}

func (z *zeroSet) checkSize(equations int, can scope, isModel bool) error {
	switch limit := min(equations+can.dimension, subdivide.MaxDim); {
	case equations > z.inputs:
		return fmt.Errorf("there are %d equations in only %d variables; give at most one for each", equations, z.inputs)
	case z.inputs <= limit, isModel && can.sections:
		return nil
	case isModel:
		return message.BadOption("there are %d variables, and the limit is %d; geometry degree `Section` studies slices of larger models", z.inputs, limit)
	default:
		return fmt.Errorf("there are %d variables, and the limit is %d", z.inputs, limit)
	}
}

// codimension is the number of equations.
func (z *zeroSet) codimension() int { return max(len(z.formulas.Equations), 1) }

// set returns the whole set, but for all the classes of a model.
func (z *zeroSet) set() zeroset.Set {
	if z.net == nil {
		return z.formulaSet(z.formulas.Equations...)
	}
	margins := z.margins(z.pair.Plus, z.pair.Minus)
	return z.restricted(zeroset.Set{Field: subdivide.Network(margins), Equations: 1, Margins: margins.Classes() - 1})
}

func (z *zeroSet) formulaSet(equations ...*expr.Expr) zeroset.Set {
	return z.restricted(zeroset.Set{Field: subdivide.Formulas(z.inputs, equations...), Equations: len(equations)})
}

// restricted adds the conditions to a set that has none.
func (z *zeroSet) restricted(s zeroset.Set) zeroset.Set {
	if len(z.formulas.Conditions) == 0 {
		return s
	}
	for _, indices := range z.formulas.Cases {
		var conditions []zeroset.Condition
		for _, i := range indices {
			conditions = append(conditions, zeroset.Condition{Output: s.Outputs() + i, Strict: z.formulas.Conditions[i].Strict})
		}
		s.Cases = append(s.Cases, conditions)
	}
	s.Field = subdivide.Stack(s.Field, subdivide.Formulas(z.inputs, z.formulas.Formulas()[len(z.formulas.Equations):]...))
	return s
}

// setOn returns the set within a section, in the section's coordinates.
func (z *zeroSet) setOn(section *zeroset.Section) zeroset.Set {
	s := zeroset.Set{Equations: z.codimension()}
	if z.net == nil {
		s.Field = subdivide.FormulaSection(z.formulas.Equations, section.Origin, section.Axes)
	} else {
		s.Field = subdivide.Network(subdivide.Section(z.margins(z.pair.Plus, z.pair.Minus), section.Origin, section.Axes))
		s.Margins = s.Outputs() - 1
	}
	return s
}

// probe evaluates the first equation.
func (z *zeroSet) probe() zeroset.Probe {
	if z.net == nil {
		return z.formulas.Equations[0].NewEvaluator().Gradient
	}
	pass := graph.NewPass(z.net)
	return func(grad, x []float64) float64 {
		scores := pass.Forward(z.net, x)
		pass.Backward(z.net, z.pair, grad)
		return scores[z.pair.Plus] - scores[z.pair.Minus]
	}
}

// lead names a lead, if there are other classes to be ahead of.
func (z *zeroSet) lead(l zeroset.Lead) Lead {
	if z.net == nil || z.net.Classes() == 2 || z.all {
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
