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
func (l *list) add(id string, value number) { l.addFor(l.summary, id, value) }

// addFor is add for a set that holds the subject's. Of two bounds with one id it
// keeps the one that assumes less, or else the smaller.
func (l *list) addFor(s *Summary, id string, value number) {
	a := apply(id, value.Scale(l.factor, 1), s)
	switch i := slices.IndexFunc(l.bounds, func(b bound.Applied) bool { return b.ID == id }); {
	case refuted(a.Hypotheses):
	case i < 0:
		l.bounds = append(l.bounds, a)
	case cmp.Or(len(a.Assumes)-len(l.bounds[i].Assumes), cmp.Compare(logOf(a), logOf(l.bounds[i]))) < 0:
		l.bounds[i] = a
	}
}

// addManifoldTube lists Theorem 3.2, with the degrees of equation 3.3.
func (l *list) addManifoldTube(u number) {
	s, c := l.summary, len(l.summary.parts)
	status, reason := s.check("independent")
	if c > s.N || status == bound.Refuted {
		return
	}
	degrees := make([]number, s.N-c+1)
	for i := range degrees {
		degrees[i] = s.sectionDegree(i)
	}
	a := apply("tube-degrees", theorem.TubeDegrees(s.N, c, degrees, u), s)
	independent := apply("section-degree", number{}, nil).Hypotheses[0]
	independent.Reason = reason
	if a.Hypotheses, a.Assumes = append(a.Hypotheses, independent), append(a.Assumes, independent.Name); !refuted(a.Hypotheses) {
		l.bounds = append(l.bounds, a)
	}
}

// addPaperTube lists Theorem 3.6 or one of its tails. By X3 their values hold
// even where the paper's hypotheses fail, if f is not 0 everywhere. They are
// about one function on the whole space.
func (l *list) addPaperTube(id string, u number) {
	s := l.summary
	if s.parts != nil && id != "tail-gaussian" {
		l.addManifoldTube(u)
	}
	if s.parts != nil || !s.entire() {
		return
	}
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
	for _, s := range l.summary.hypersurfaces() {
		if s.Lattice != nil {
			if value, err := formula(s.latticeSections()); err == nil {
				l.addFor(s, latticeID, value)
			}
		}
		if value, err := formula(s.formatSections()); err == nil {
			l.addFor(s, freeID, value)
		}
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
	if !s.entire() {
		return []bound.Applied{}
	}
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
	if gaussian && !s.entire() {
		return []bound.Applied{}
	}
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

// WeakTail lists the bounds on P{C_δ(X) > t}, for either distribution of [Summary.Tail]
// that the domain holds.
func (s *Summary) WeakTail(t, delta float64) []bound.Applied {
	return s.collect(s.pairs(), func(l *list) {
		for _, part := range s.hypersurfaces() {
			l.addFor(part, "tail-weak", theorem.WeakTail(s.N, part.bestSections().At(1), magnitude.Float(delta), magnitude.Float(t)))
		}
	})
}
