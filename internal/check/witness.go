package check

import (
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

func (s *witness) code(c *codec, l *Ledger) { c.floats(&s.point, len(l.around.Centre)) }

func (s *witness) apply(l *Ledger) (kept bool) {
	s.margin, kept = l.admit(s.point, l.encloser.Scores(l.Frame.Net, s.point))
	// What holds in a relaxed question tells its parent nothing.
	return kept && l.parent == nil
}

func (l *Ledger) admit(point []float64, scores []interval.I) (margin float64, kept bool) {
	clause, margin := l.question.Goal.Nearest(scores)
	if !(margin <= 0) || !l.around.Holds(point) {
		return margin, false
	}
	distance := l.around.Distance(point)
	l.mu.Lock()
	defer l.mu.Unlock()
	if kept = distance < l.witness.Distance; kept {
		l.witness = Witness{slices.Clone(point), clause, distance}
	}
	return margin, kept
}
