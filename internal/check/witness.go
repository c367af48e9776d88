package check

import (
	"math"
	"slices"

	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/question"
)

// A Witness is a point where a clause is proved to hold, and so an upper bound on
// the distance. See docs/proofs/witness.md.
type Witness struct {
	Point    []float64 // in the units of the graph's input
	Clause   int
	Distance float64 // rounded up
}

// Witness returns the nearest one. If there is none, it has no point and the distance +Inf.
func (e *entries) Witness() Witness {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.witness
}

// Met returns every clause that is proved to hold at the witness.
func (l *Ledger) Met() []question.Clause {
	point := l.Witness().Point
	if point == nil {
		return nil
	}
	scores := l.encloser.Scores(l.Frame.Net, point)
	return slices.DeleteFunc(slices.Clone(l.question.Goal), func(c question.Clause) bool { return !(c.Enclose(scores).Hi <= 0) })
}

// Try offers a point as a witness, and returns an upper bound on the margins of the
// clause that comes nearest to holding. The point is kept if that is at most 0, it
// lies in the space, and it is nearer than the last.
func (l *Ledger) Try(point []float64) (margin float64) {
	s := &witness{point: point}
	l.take(kindWitness, s)
	return s.margin
}

type witness struct {
	point  []float64
	margin float64
}

func (s *witness) code(c *codec, l *Ledger) { c.floats(&s.point, len(l.centre)) }

func (s *witness) apply(l *Ledger) (kept bool) {
	s.margin, kept = l.admit(s.point, l.encloser.Scores(l.Frame.Net, s.point))
	// What holds in a relaxed question tells its parent nothing.
	return kept && l.parent == nil
}

func (l *Ledger) admit(point []float64, scores []interval.I) (margin float64, kept bool) {
	clause, margin := l.question.Goal.Nearest(scores)
	if !(margin <= 0) || !l.reaches(point) {
		return margin, false
	}
	distance := l.Distance(point, l.centre)
	l.mu.Lock()
	defer l.mu.Unlock()
	if kept = distance < l.witness.Distance; kept {
		l.witness = Witness{slices.Clone(point), clause, distance}
	}
	return margin, kept
}

// reaches reports whether a step of the region leads to the point.
func (l *Ledger) reaches(point []float64) bool {
	s, boxed := &l.Space, l.question.Region.Lo != nil
	for j, x := range point {
		frozen := s.Scale != nil && s.Scale[j] == 0
		if frozen && x != l.centre[j] || boxed && !(s.Lo[j] <= x && x <= s.Hi[j]) {
			return false
		}
	}
	return true
}

// Distance returns an upper bound on the scaled distance between two points
// over the free features.
func (p *Problem) Distance(x, x0 []float64) float64 {
	step := make([]float64, len(p.Frame.Free))
	for i, j := range p.Frame.Free {
		if x[j] != x0[j] {
			step[i] = interval.Up(interval.Up(math.Abs(x[j]-x0[j])) / p.Frame.Scale[i])
		}
	}
	return p.Space.Norm.Length(step)
}
