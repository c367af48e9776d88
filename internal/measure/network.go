package measure

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/internal/check"
	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/measure/screen"
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/numeric/kernel"
	"github.com/tubular/tubular/internal/search/schedule"
	"github.com/tubular/tubular/internal/subdivide"
)

// A Model is a network made ready for steps from any centre. It is immutable.
type Model struct {
	frame    *graph.Frame
	rowSpace *screen.RowSpace // or nil
}

// NewModel prepares a network for steps in units of scale, in which 0 freezes a
// feature. With reduce, steps keep only the directions that the network reads,
// which is exact for a distribution that looks the same in every direction.
func NewModel(net *graph.Graph, scale []float64, reduce bool) *Model {
	m := &Model{frame: graph.NewFrame(net, scale)}
	if reduce && len(m.frame.Free) > maxDirections {
		m.rowSpace = screen.NewRowSpace(m.frame)
	}
	return m
}

// At returns the subject about a centre, and how many coordinates it sees.
func (m *Model) At(centre []float64) (s Subject, k int) {
	net := m.frame.At(centre)
	if m.rowSpace != nil {
		net = m.rowSpace.Of(net)
	}
	return &netSubject{
		net:    net,
		screen: sync.OnceValue(func() *screen.Screen { return screen.New(net) }),
		exact:  sync.OnceValue(func() *schedule.Problem { return schedule.New(net, schedule.Options{}) }),
	}, net.Inputs
}

// WeakDistance estimates the δ-quantile, over uniform directions, of the distance
// from x to the first change of class. It is +Inf if too few directions are seen
// to change. The search starts at near, a lower bound on the plain distance.
func (m *Model) WeakDistance(ctx context.Context, x []float64, delta, near float64) (d, stdErr float64, err error) {
	s, k := m.At(x)
	return weakDistance(ctx, s, len(m.frame.Free), k, delta, near)
}

type netSubject struct {
	net    *graph.Graph
	screen func() *screen.Screen
	exact  func() *schedule.Problem
}

func (s *netSubject) cost() float64 {
	work := 100.0
	for _, layer := range s.net.Layers {
		work += 60 + 8*float64(layer.Width())
		for _, t := range layer.Terms {
			if t.W.IsDense() {
				work += 0.2 * float64(t.W.Entries())
			} else {
				work += float64(t.W.Entries())
			}
		}
	}
	return work
}

func (*netSubject) isEverywhere() bool { return false }

func (s *netSubject) newProjector() *projector {
	return newProjector(&netEvaluator{net: s.net, pass: graph.NewPass(s.net), batch: screen.NewBatch(s.net)}, s.cost(), s.net.Inputs)
}

type netEvaluator struct {
	net   *graph.Graph
	pass  *graph.Pass
	batch *screen.Batch
}

func (p *netEvaluator) scores(v []float64) []float64 { return p.pass.Forward(p.net, v) }

func (p *netEvaluator) gradient(grad []float64, a, b int) {
	p.pass.Backward(p.net, graph.Margin{Plus: a, Minus: b}, grad)
}

func (p *netEvaluator) scoreRows(points kernel.Mat) kernel.Mat { return p.batch.Forward(points) }

func (s *netSubject) newDecider() decider {
	return &netDecider{netSubject: s, cheap: s.screen().Clone()}
}

type netDecider struct {
	*netSubject
	cheap    *screen.Screen
	solver   *schedule.Solver
	encloser *graph.Encloser
}

func (d *netDecider) decide(ctx context.Context, out []screen.Bracket, points, radii kernel.Mat, effort float64) error {
	d.screenAll(ctx, out, points, radii)
	d.findClasses(ctx, out, points)
	if d.net.Inputs <= maxDirections {
		return nil // a tree does the rest
	}
	// The last bits of a sample make a fraction of a solve a chance of one.
	chance := float64(math.Float64bits(points.Row(0)[0])%256) / 256
	solves := int(effort*solveWork/d.solveCost() + chance)
	var open []float64
	for i := range out {
		b := &out[i]
		open = slices.DeleteFunc(append(open[:0], radii.Row(i)...), func(r float64) bool { return !b.Open(r) })
		if len(open) == 0 || b.Class < 0 || solves == 0 {
			continue
		}
		if solves--; d.solver == nil {
			d.solver = d.exact().NewSolver()
		}
		for j, r := range open {
			open[j] = screen.Outer(r)
		}
		result, err := d.solver.Decide(ctx, points.Row(i), open, nil)
		if errors.Is(err, check.ErrContradiction) {
			return err
		} else if err != nil {
			break
		}
		b.Lower, b.Upper = max(b.Lower, result.Lower), min(b.Upper, result.Upper)
	}
	return nil
}

// screenAll screens the points in parts, so that a large network stops soon after ctx ends.
func (d *netDecider) screenAll(ctx context.Context, out []screen.Bracket, points, radii kernel.Mat) {
	const partWork = 2e7
	for i := range out {
		out[i] = screen.NoBracket()
	}
	size := 1 + int(partWork/d.cost())
	for i := 0; i < len(out) && ctx.Err() == nil; i += size {
		n := min(size, len(out)-i)
		d.cheap.Decide(out[i:i+n], points.View(i, 0, n, points.Cols), radii.View(i, 0, n, radii.Cols))
	}
}

// findClasses proves the classes that the screen could not. Its bound on rounding
// grows with the product of the layers' norms, which is too much in a deep network.
func (d *netDecider) findClasses(ctx context.Context, out []screen.Bracket, points kernel.Mat) {
	for i := range out {
		if out[i].Class >= 0 || ctx.Err() != nil {
			continue
		}
		if d.encloser == nil {
			d.encloser = graph.NewEncloser(d.net)
		}
		if class, ok := graph.Leader(d.encloser.Scores(d.net, points.Row(i))); ok {
			out[i].Class = class
		}
	}
}

// solveCost is about the work of settling one sample with the solver.
func (s *netSubject) solveCost() float64 {
	return s.cost() * (100 + float64(min(s.net.Units(), s.net.Inputs)))
}

func (s *netSubject) newPatcher() patcher {
	// Jumps are taken out of the network and put back as an error in its values.
	steady := &graph.Graph{Inputs: s.net.Inputs, Layers: slices.Clone(s.net.Layers)}
	for l := range steady.Layers {
		steady.Layers[l].Dev = 0
	}
	// Scores are enclosed relative to the first, which cancels what they share.
	margins := make([]graph.Margin, s.net.Classes()-1)
	for j := range margins {
		margins[j] = graph.Margin{Plus: j + 1, Minus: 0}
	}
	e := &netEncloser{
		field: subdivide.Network(subdivide.WithMargins(steady, margins...)).NewEncloser(),
		jets:  make([]subdivide.Jet, s.net.Classes()),
		slack: interval.Ball(0, 2*deviation(s.net)),
	}
	e.jets[0].Smooth = true
	return hypersurface{e, s.net.Inputs}
}

// deviation bounds how far the layers' Dev can move any score, anywhere.
func deviation(net *graph.Graph) float64 {
	if !slices.ContainsFunc(net.Layers, hasDev) {
		return 0
	}
	moved := net.PerUnit()
	for l, layer := range net.Layers {
		for _, t := range layer.Terms {
			if t.From != graph.Input {
				t.W.AddAbs(moved[l], t.Source(nil, moved))
				t.W.AddRad(moved[l], t.Source(nil, moved))
			}
		}
		slope := largestSlope(&layer)
		for k := range layer.Outputs() {
			dz := floats.Sum(graph.Operands(nil, &layer, k, moved[l]))
			if dz != 0 {
				dz *= slope
			}
			// The floor covers underflow, but would be multiplied by the slope of a later product.
			if dz += layer.Dev; dz != 0 || slices.ContainsFunc(net.Layers[:l], hasDev) {
				moved[l][k] = dz*(1+2*layer.Gamma()+interval.Gamma(2*layer.Width())) + kernel.Tiny
			}
		}
	}
	return graph.MaxAbs(moved[len(moved)-1])
}

func hasDev(l graph.Layer) bool { return l.Dev != 0 }

// largestSlope bounds the slope of a layer's outputs in any one of its units, anywhere.
func largestSlope(l *graph.Layer) float64 {
	switch {
	case l.Op != nil:
		return l.Op.Slope(0, slices.Repeat([]interval.I{interval.Whole()}, l.Op.Arity())).Mag()
	case l.Act != nil:
		return l.Act.Bounds(math.Inf(-1), math.Inf(1))[1]
	}
	return 1
}

type netEncloser struct {
	field subdivide.Encloser
	jets  []subdivide.Jet // the first stays zero
	slack interval.I
}

func (e *netEncloser) margin(box subdivide.Box) (pair [2]int, jet subdivide.Jet) {
	e.field.Enclose([]subdivide.Box{box}, e.jets[1:])
	best := 0
	for j := range e.jets {
		if e.jets[j].At.Mid() > e.jets[best].At.Mid() {
			best = j
		}
	}
	pair = [2]int{best, best}
	for j := range e.jets {
		if j == best {
			continue
		}
		behind := e.jets[j].Less(1, &e.jets[best], box)
		behind.At = behind.At.Add(e.slack)
		if behind.Value.Add(e.slack).Hi < 0 {
			continue
		}
		if pair[1] != best {
			return [2]int{-1, -1}, jet
		}
		pair[1], jet = j, behind
	}
	return pair, jet
}

func (*netEncloser) zero(cell) (cell, bool) { return cell{}, false }
