// Package dual searches for quadratic certificates, and offers them to the ledger.
// The method is described in docs/proofs/quadratic.md.
package dual

import (
	"math"

	"github.com/tubular/tubular/internal/check"
	"github.com/tubular/tubular/internal/check/quadratic"
	"github.com/tubular/tubular/internal/check/relax"
	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/question"
	"github.com/tubular/tubular/internal/search/slopes"
)

// Cost estimates the multiplications in one check of a certificate. It is
// infinite if the frame has no quadratic form.
func Cost(f *graph.Frame) float64 {
	hidden := f.Step.Hidden()
	if !quadratic.Serves(f) {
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
	frame  *graph.Frame
	slopes *slopes.Proposer
	form   *quadratic.Form
	units  int
	cost   float64
	// work counts a task's multiplications, roughly, and relaxed is the ledger's
	// count when the task began.
	work    float64
	relaxed int64

	ledger *check.Ledger
	net    *graph.Graph
	goal   question.Goal
	// Certificates are checked on the subdomain, whose radius and ranges the scope repeats.
	subdomain check.Subdomain
	ranges    relax.Ranges
	scope     quadratic.Scope
	cert      *quadratic.Certificate

	anchor   anchor
	grid     grid
	shape    shape
	spectrum spectrum
	dual     *dual // made on first use
}

// New returns a search for a frame of finite Cost. The proposer stays usable between calls.
func New(f *graph.Frame, p *slopes.Proposer) *Search {
	units := f.Step.Units()
	s := &Search{frame: f, slopes: p, form: quadratic.NewForm(f), units: units, cost: Cost(f), ranges: relax.NewRanges(f.Step)}
	s.cert, s.scope.Z = quadratic.NewCertificate(units), s.ranges.Flat()
	s.anchor.init(f)
	s.grid.init(units, gridNodes)
	s.shape.init(units, len(f.Step.Layers))
	s.spectrum.init(units, f.B.Rows)
	return s
}

// margin returns the one that certificates for a clause are about.
func (s *Search) margin(clause int) graph.Margin { return s.goal[clause][0] }

// enter takes up a subdomain, as it is now.
func (s *Search) enter(id check.Subdomain) {
	s.subdomain, s.scope.Radius = id, s.ledger.Extent(id, s.ranges).Radius
	s.tabulate(&s.grid)
}

// flat joins the hidden layers of a slice from Graph.PerUnit.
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
