package structure

import (
	"cmp"
	"math"
	"slices"

	"github.com/tubular/tubular/bound"
	"github.com/tubular/tubular/internal/numeric/magnitude"
	"github.com/tubular/tubular/internal/theorem"
)

type number = magnitude.Number

var minimum = magnitude.Min

// apply labels a value with its statement, checked against s if that is not nil.
func apply(id string, value number, s *Summary) bound.Applied {
	statement, err := bound.Lookup(id)
	if err != nil {
		panic(err)
	}
	a := bound.Applied{ID: id, Kind: statement.Kind, Source: statement.Source, Assumes: []string{}, Hypotheses: s.hypotheses(statement.Hypotheses)}
	a.Value.Number, a.Log10 = value.Written(true)
	a.Vacuous = a.Kind == bound.Probability && !value.Less(magnitude.One)
	for _, h := range a.Hypotheses {
		if h.Status == bound.Assumed {
			a.Assumes = append(a.Assumes, h.Name)
		}
	}
	return a
}

// A list gathers the bounds on one quantity.
type list struct {
	summary *Summary
	factor  int // boundaries in the union bound
	bounds  []bound.Applied
}

// collect returns what fill adds, best first. Nothing applies to a subject that
// is not analytic, has no free coordinate, or is 0 everywhere.
func (s *Summary) collect(factor int, fill func(l *list)) []bound.Applied {
	l := list{s, factor, []bound.Applied{}}
	if s.Format != nil && s.N > 0 && !s.probe.isZero {
		fill(&l)
	}
	slices.SortStableFunc(l.bounds, func(a, b bound.Applied) int { return cmp.Compare(logOf(a), logOf(b)) })
	return l.bounds
}

func logOf(a bound.Applied) float64 {
	if a.Log10 == nil {
		return math.Inf(-1)
	}
	return *a.Log10
}

// add lists a bound unless one of its hypotheses is refuted.
func (l *list) add(id string, value number) {
	a := apply(id, value.Scale(l.factor, 1), l.summary)
	if !refuted(a.Hypotheses) {
		l.bounds = append(l.bounds, a)
	}
}

// addPaperTube lists Theorem 3.6 or one of its tails. By X3 their values hold
// even where the paper's hypotheses fail, if f is not 0 everywhere.
func (l *list) addPaperTube(id string, u number) {
	s := l.summary
	a := apply(id, theorem.Tube(s.N, *s.Format, u).Scale(l.factor, 1), s)
	for i, h := range a.Hypotheses {
		if h.Status == bound.Refuted {
			a.Hypotheses[i].Reason += "; by X3 the value holds all the same"
		}
	}
	l.bounds = append(l.bounds, a)
}

// addSections lists a formula of X2 for the section bounds from the format,
// and again for those from the lattice. One that costs too much is left out.
func (l *list) addSections(freeID, latticeID string, formula func(theorem.Sections) (number, error)) {
	if l.summary.Lattice != nil {
		if value, err := formula(l.summary.latticeSections()); err == nil {
			l.add(latticeID, value)
		}
	}
	if value, err := formula(l.summary.formatSections()); err == nil {
		l.add(freeID, value)
	}
}

func (s *Summary) inBall(u number) func(theorem.Sections) (number, error) {
	return func(d theorem.Sections) (number, error) { return d.Ball(s.N, u), nil }
}

// wholeLattice reports whether the lattice lives in the subject's own space,
// as the paper's statements on one layer require.
func (s *Summary) wholeLattice() bool { return s.Lattice != nil && !s.frozen && s.Lattice.N == s.N }

func (s *Summary) bestSections() theorem.Sections {
	if s.Lattice != nil {
		return s.latticeSections()
	}
	return s.formatSections()
}

func (s *Summary) pairs() int { return theorem.Pairs(s.Classes) }

func ratio(a, b float64) number { return magnitude.Float(a).Div(magnitude.Float(b)) }

// Ball lists the bounds on P{Δ(X) <= eps} for X uniform in a ball of radius
// rho. Here and below every argument is finite, and all but eps are positive.
func (s *Summary) Ball(eps, rho float64) []bound.Applied {
	u := ratio(eps, rho)
	return s.collect(s.pairs(), func(l *list) {
		l.addSections("tube-free", "tube-lattice", s.inBall(u))
		l.addPaperTube("tube", u)
		if s.wholeLattice() {
			l.add("shallow-tube-sharp", s.Lattice.TubeSharp(u))
			l.add("shallow-tube", s.Lattice.Tube(u))
		}
	})
}

// Gaussian lists the bounds on P{Δ(X) <= eps} for X normal with deviation sigma.
func (s *Summary) Gaussian(eps, sigma float64) []bound.Applied {
	return s.collect(s.pairs(), func(l *list) {
		l.addSections("tube-free-gaussian", "tube-lattice-gaussian", func(d theorem.Sections) (number, error) {
			return d.Gaussian(ratio(eps, sigma))
		})
	})
}

// Box lists the bounds on P{Δ(X) <= eps} for X uniform in a box with N sides.
func (s *Summary) Box(eps float64, sides []float64) []bound.Applied {
	if len(sides) != s.N || slices.ContainsFunc(sides, func(a float64) bool { return !(a > 0 && a <= math.MaxFloat64) }) {
		return []bound.Applied{}
	}
	lengths := make([]number, len(sides))
	for i, a := range sides {
		lengths[i] = magnitude.Float(a)
	}
	return s.collect(s.pairs(), func(l *list) {
		l.addSections("tube-free-box", "tube-lattice-box", func(d theorem.Sections) (number, error) {
			return d.Box(lengths, magnitude.Float(eps))
		})
	})
}

// Tail lists the bounds on P{C_p(X) > t}, for X uniform in a ball or Gaussian about p.
func (s *Summary) Tail(t float64, gaussian bool) []bound.Applied {
	u := ratio(1, t)
	return s.collect(s.pairs(), func(l *list) {
		l.addSections("tail-free", "tail-lattice", s.inBall(u))
		switch {
		case s.net != nil:
			l.addPaperTube("tail-network", u)
		case gaussian:
			l.addPaperTube("tail-gaussian", u)
		default:
			l.addPaperTube("tail-uniform", u)
		}
		if s.wholeLattice() && !gaussian {
			l.add("tail-shallow-sharp", s.Lattice.TubeSharp(u))
			l.add("tail-shallow", s.Lattice.Tube(u))
		}
	})
}

// WeakTail lists the bounds on P{C_δ(X) > t}, for either distribution of [Summary.Tail].
func (s *Summary) WeakTail(t, delta float64) []bound.Applied {
	return s.collect(s.pairs(), func(l *list) {
		l.add("tail-weak", theorem.WeakTail(s.N, s.bestSections().At(1), magnitude.Float(delta), magnitude.Float(t)))
	})
}

// Degree lists the bounds on the regular points of one boundary whose normal is
// parallel to a given direction.
func (s *Summary) Degree() []bound.Applied {
	return s.collect(1, func(l *list) {
		l.add("degree-format", theorem.DegreeFormat(s.N, *s.Format))
		l.add("gauss-degree", theorem.GaussDegree(s.N, s.Format.Alpha, []int{s.Format.Beta}, s.Format.S))
		if !s.wholeLattice() {
			return
		}
		if value, err := s.Lattice.Zonotope(); err == nil {
			l.add("bkk-zonotope", value)
		}
		l.add("bkk", s.Lattice.BKK())
		l.add("degree-lattice", theorem.DegreeLattice(s.N, s.Lattice.A, s.N))
	})
}

// Components lists the bounds on the connected components of one boundary in
// the whole space. A box may cut one component into many pieces.
func (s *Summary) Components() []bound.Applied {
	return s.collect(1, func(l *list) { l.add("components", theorem.Components(s.N, *s.Format, s.N)) })
}

// LineZeros lists the bounds on the simple zeros of one boundary's function on a line.
func (s *Summary) LineZeros() []bound.Applied {
	return s.collect(1, func(l *list) {
		if s.Lattice != nil {
			l.add("line-zeros-sharp", s.Lattice.LineZerosSharp())
			l.add("line-zeros", s.Lattice.LineZeros())
		}
		l.add("khovanskii", theorem.Khovanskii(s.Format.Alpha, []int{s.Format.Beta}, s.Format.S, 1))
	})
}
