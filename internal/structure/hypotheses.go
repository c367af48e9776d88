package structure

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/tubular/tubular/bound"
	"github.com/tubular/tubular/internal/expr"
	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/interval"
)

// A probe encloses a subject's scores at a point. A formula f has scores 0 and f.
type probe struct {
	start  func() func(x []float64) []interval.I
	isZero bool
}

func networkProbe(net *graph.Graph) probe {
	return probe{start: func() func([]float64) []interval.I {
		encloser := graph.NewEncloser(net)
		return func(x []float64) []interval.I { return encloser.Scores(net, x) }
	}}
}

func formulaProbe(e *expr.Expr) probe {
	return probe{isZero: e.IsZero(), start: func() func([]float64) []interval.I {
		ev := e.NewEvaluator()
		return func(x []float64) []interval.I {
			if sign, ok := ev.Sign(x); ok {
				return []interval.I{interval.Point(0), interval.Point(float64(sign))}
			}
			return []interval.I{interval.Point(0), interval.Whole()}
		}
	}}
}

// A sighting is what a few evaluations prove.
type sighting struct {
	distinct bool // every two scores differ somewhere
	crossing bool // some two scores change order, so their zero set is not empty
}

func (s *Summary) look() sighting {
	scoresAt, rng := s.probe.start(), rand.New(rand.NewPCG(1, 2))
	var samples [][]interval.I
	for _, spread := range []float64{0, 1e-3, 0.1, 1, 1, 1, 3, 10, 100, 1e4} {
		samples = append(samples, slices.Clone(scoresAt(s.point(rng, spread))))
	}
	seen := sighting{distinct: true}
	for i := range s.Classes {
		for j := range i {
			above := slices.ContainsFunc(samples, func(v []interval.I) bool { return v[i].Lo > v[j].Hi })
			below := slices.ContainsFunc(samples, func(v []interval.I) bool { return v[i].Hi < v[j].Lo })
			seen.distinct, seen.crossing = seen.distinct && (above || below), seen.crossing || above && below
		}
	}
	return seen
}

// point draws a point that keeps the frozen coordinates.
func (s *Summary) point(rng *rand.Rand, spread float64) []float64 {
	x := make([]float64, max(s.N, len(s.scale)))
	copy(x, s.center)
	for i := range x {
		unit := 1.0
		if s.scale != nil {
			unit = s.scale[i]
		}
		x[i] += unit * spread * rng.NormFloat64()
	}
	if s.entire() {
		return x
	}
	inside := s.domain.Point(x)
	for i, unit := range s.scale {
		if unit == 0 {
			inside[i] = x[i]
		}
	}
	return inside
}

// check returns what is known of a hypothesis, and why.
func (s *Summary) check(name string) (bound.Status, string) {
	switch name {
	case "shallow":
		if s.sigmoids == 0 {
			return bound.Refuted, "the network is not a single sigmoid or tanh layer"
		}
		return bound.Checked, "it is, and floats are rational"
	case "nonzero":
		if s.probe.isZero {
			return bound.Refuted, "the formula is 0 everywhere"
		}
		if s.seen().distinct {
			return bound.Checked, "proved by evaluation with error bounds"
		}
		return bound.Assumed, "no point tried proves it"
	case "smooth", "independent":
		if s.probe.isZero || len(s.hypersurfaces()) < len(s.parts) {
			return bound.Refuted, "the formula is 0 everywhere"
		}
		if s.Rank < len(s.parts) {
			return bound.Refuted, "the equations outnumber the variables on which they depend"
		}
	case "bounded", "inside":
		if s.N < 2 || s.Rank == s.N {
			break
		}
		reason := fmt.Sprintf("with rank at most %d in %d dimensions, V is made of whole lines", s.Rank, s.N)
		if s.seen().crossing {
			return bound.Refuted, reason
		}
		return bound.Refuted, reason + ", unless it is empty"
	}
	return bound.Assumed, ""
}

func refuted(hypotheses []bound.Hypothesis) bool {
	return slices.ContainsFunc(hypotheses, func(h bound.Hypothesis) bool { return h.Status == bound.Refuted })
}

// hypotheses checks those of a statement, and adds one if the file's
// activations are not exactly those analysed.
func (s *Summary) hypotheses(stated []bound.Hypothesis) []bound.Hypothesis {
	out := append([]bound.Hypothesis{}, stated...)
	if s == nil {
		return out
	}
	for i := range out {
		out[i].Status, out[i].Reason = s.check(out[i].Name)
	}
	if !s.entire() {
		out = append(out, bound.Hypothesis{
			Name: "domain", Text: "the chain is analytic on a box or a ball that holds every point in question", Status: bound.Checked,
			Reason: "proved by enclosures; the bound is for that domain alone (X11)",
		})
	}
	if s.deviation > 0 {
		out = append(out, bound.Hypothesis{
			Name: "activation", Text: "the file's activations may be replaced by the analytic ones", Status: bound.Assumed,
			Reason: fmt.Sprintf("they differ by up to about %.1e", s.deviation),
		})
	}
	return out
}
