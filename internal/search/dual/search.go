// Package dual searches for the certificates that check.Checker checks. It
// is fast and untrusted: a radius leaves it only as the checker's or the linear
// relaxation's result. The method is described in docs/proofs/quadratic.md.
package dual

import (
	"math"

	"github.com/tubular/tubular/internal/check"
	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/relax"
)

// Cost estimates the multiplications in one check of a certificate. It is
// infinite if the frame has no quadratic form.
func Cost(f *graph.Frame) float64 {
	hidden := f.Step.Hidden()
	if !f.HasRowSpace() || len(hidden) == 0 || f.Offset[0] != 0 {
		return math.Inf(1)
	}
	units := float64(f.Step.Units())
	cost, cols, before := units*units*units/6, float64(f.A.Cols), 0.0
	for l := range hidden {
		width := float64(hidden[l].Width())
		if l > 0 {
			cost += 2 * width * before * cols
		}
		cols, before = cols+width, before+width
	}
	return cost
}

// A Search proves Euclidean distances in one frame, on one goroutine.
type Search struct {
	frame   *graph.Frame
	relaxer *relax.Relaxer
	checker *check.Checker
	form    *check.Form
	units   int
	cost    float64
	// work counts a task's multiplications, roughly, and relaxed is the relaxer's
	// count when the task began.
	work    float64
	relaxed int64

	net   *graph.Graph
	class int
	scope check.Scope
	cert  *check.Certificate

	anchor   anchor
	grid     grid
	shape    shape
	spectrum spectrum
	// These are made on first use.
	dual  *dual
	known relax.Ranges
}

// New returns a search for a frame of finite Cost. The relaxer must be the
// frame's, and stays usable between calls.
func New(f *graph.Frame, relaxer *relax.Relaxer) *Search {
	units := f.Step.Units()
	s := &Search{frame: f, relaxer: relaxer, checker: check.NewChecker(f), units: units, cost: Cost(f)}
	s.form, s.cert, s.scope = s.checker.Form(), check.NewCertificate(units), newScope(units)
	s.anchor.init(f)
	s.grid.init(units, gridNodes)
	s.shape.init(units, len(f.Step.Layers))
	s.spectrum.init(units, f.B.Rows)
	return s
}

func newScope(units int) check.Scope {
	return check.Scope{Lo: make([]float64, units), Hi: make([]float64, units)}
}

// setScope takes in ranges that hold within the radius.
func (s *Search) setScope(radius float64, ranges relax.Ranges) {
	s.scope.Radius = radius
	k := 0
	for _, layer := range ranges {
		for _, z := range layer {
			s.scope.Lo[k], s.scope.Hi[k] = z.Lo, z.Hi
			k++
		}
	}
	s.tabulate(&s.grid)
}

// flat joins the hidden layers of a slice from Network.PerUnit.
func (s *Search) flat(v [][]float64) []float64 { return v[0][:s.units] }

func floats(n int, parts ...*[]float64) {
	for _, p := range parts {
		*p = make([]float64, n)
	}
}

func clamp(x, lo, hi float64) float64 {
	if !(x > lo) {
		return lo
	}
	return min(x, hi)
}
