package check

import (
	"math"
	"slices"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/interval"
)

// A Witness is a point where a tie or another class is proved, and so an upper
// bound on the distance to the boundary. See docs/proofs/witness.md.
type Witness struct {
	Point    []float64 // in the units of the network's input
	Class    int       // the best of the rivals there
	Distance float64   // rounded up
}

// WitnessRules say which points count as witnesses, and how they are measured.
type WitnessRules struct {
	MaxNorm bool
	// Lo and Hi are both nil, or the domain in the units of the network's input.
	Lo, Hi []float64
	// To, if not empty, lists the classes of which one must reach all the rest.
	To []int
}

// A Witnesser proves witnesses for one frame, on one goroutine.
type Witnesser struct {
	frame    *graph.Frame
	rules    WitnessRules
	encloser *graph.Encloser
	step     []float64
}

// NewWitnesser returns a workspace for the frame's network and scale.
func NewWitnesser(f *graph.Frame, rules WitnessRules) *Witnesser {
	return &Witnesser{f, rules, graph.NewEncloser(f.Net), make([]float64, len(f.Free))}
}

// A step is stretched by at least the first share, and by at most the second.
const firstPush, lastPush = 1e-8, 4

// Prove checks a proposed step from x0, whose class is given and which must lie
// in the domain. The step may end on the boundary: it is stretched until the
// crossing is clear of rounding. The witness's point is newly allocated.
func (w *Witnesser) Prove(x0 []float64, class int, step []float64) (Witness, bool) {
	x := make([]float64, len(x0))
	lastLead, last := math.NaN(), 0.0
	for push := firstPush; push <= lastPush; {
		w.Place(x, x0, step, 1+push)
		rival, lead := w.Lead(w.encloser.Scores(w.frame.Net, x), class)
		if lead >= 0 {
			distance := w.Distance(x, x0)
			return Witness{x, rival, distance}, distance <= math.MaxFloat64
		}
		next := 8 * push
		if secant := push - lead*(push-last)/(lead-lastLead); secant > push {
			next = min(max(1.25*secant, 2*push), 1000*push)
		}
		lastLead, last, push = lead, push, next
	}
	return Witness{}, false
}

// Place sets x to the point of the domain nearest to stretch·step from x0.
// Frozen features keep their values.
func (w *Witnesser) Place(x, x0, step []float64, stretch float64) {
	for i, v := range step {
		w.step[i] = stretch * v
	}
	w.frame.Point(x, x0, w.step)
	if w.rules.Lo != nil {
		for _, j := range w.frame.Free {
			x[j] = min(max(x[j], w.rules.Lo[j]), w.rules.Hi[j])
		}
	}
}

// Lead returns the best rival of class, and a lower bound on its lead over the
// classes that it must reach.
func (w *Witnesser) Lead(scores []interval.I, class int) (rival int, lead float64) {
	rival, best, home := -1, math.Inf(-1), math.Inf(-1)
	for c, s := range scores {
		switch {
		case c == class || (len(w.rules.To) > 0 && !slices.Contains(w.rules.To, c)):
			home = max(home, s.Hi)
		case s.Lo > best:
			rival, best = c, s.Lo
		}
	}
	return rival, interval.Down(best - home)
}

// Distance returns an upper bound on the scaled distance between two points
// over the free features.
func (w *Witnesser) Distance(x, x0 []float64) float64 {
	for i, j := range w.frame.Free {
		w.step[i] = 0
		if x[j] != x0[j] {
			w.step[i] = interval.Up(interval.Up(math.Abs(x[j]-x0[j])) / w.frame.Scale[i])
		}
	}
	return graph.Region{MaxNorm: w.rules.MaxNorm}.Length(w.step)
}
