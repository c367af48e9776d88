// Package slopes proposes the lines of the linear relaxation, and the radii at which
// to draw them. A bad proposal costs tightness, never truth.
package slopes

import (
	"math"
	"slices"

	"github.com/tubular/tubular/internal/check"
	"github.com/tubular/tubular/internal/check/relax"
	"github.com/tubular/tubular/internal/graph"
)

// A Proposer serves the ledgers of one problem, on one goroutine.
type Proposer struct {
	plan    *relax.Plan
	net     *graph.Graph
	advisor relax.Advisor
	work    int64
	// forecast is nil where passes find the radius sooner alone.
	forecast *forecast

	z, h, d, planes []float64
	spans           []relax.Span
	falls           []fall
	open            []int
}

// New returns a proposer.
func New(p *check.Problem) *Proposer {
	s := &Proposer{plan: p.Plan, net: p.Frame.Step}
	s.advisor.Slopes = s.leastArea
	if s.plan.Costly() || forecastPays(s.net) {
		s.forecast = newForecast(p.Plan, p.Frame)
	}
	return s
}

// Advisor proposes the lines that leave the least area, as CROWN does.
func (s *Proposer) Advisor() relax.Advisor { return s.advisor }

// Work returns the work that outlines have taken, in multiplications in Gemm.
func (s *Proposer) Work() int64 { return s.work }

func (s *Proposer) leastArea(dst []float64, l int, over []relax.Span) {
	n, layer := len(over), &s.net.Layers[l]
	s.z, s.h, s.d = resize(s.z, n), resize(s.h, n), resize(s.d, n)
	for k, p := range over {
		s.z[k] = p.Lo/2 + p.Hi/2
	}
	layer.Eval(s.h, s.d, s.z)
	switch layer.Op.(type) {
	case nil:
		if s.plan.Curve(l, 0).Ramp {
			rampSlopes(dst, over, s.d)
			return
		}
		for side := range 2 {
			c := s.plan.Curve(l, side)
			for k := range over {
				dst[side*n+k], _ = envelope(c, &over[k], s.z[k], s.h[k], s.d[k])
			}
		}
	case graph.Maximum:
		copy(dst, s.d)
		for k := range layer.Outputs() {
			overMaximum(dst[n:], over, k, layer.Outputs())
		}
	default:
		productSlopes(dst, over)
	}
}

// productSlopes sets the planes under x·y and under −x·y. All between McCormick's two leave the
// same volume. These give y the least slope, so that its own looseness counts for least.
func productSlopes(dst []float64, over []relax.Span) {
	n, m := len(over), len(over)/2
	for k, x := range over[:m] {
		y, nearest, tilt := over[m+k], min(max(x.Lo, 0), x.Hi), 0.0
		if x.Lo < x.Hi {
			tilt = ((x.Lo - nearest) + (x.Hi - nearest)) / (x.Hi - x.Lo) * (y.Hi/2 - y.Lo/2)
		}
		middle := y.Lo/2 + y.Hi/2
		dst[k], dst[m+k] = middle-tilt, nearest
		dst[n+k], dst[n+m+k] = -middle-tilt, -nearest
	}
}

// overMaximum sets the slopes of the plane under −max, for the operands from first on.
// The maximum is at most t + Σ relu(z − t) for any t, and each ramp lies under its
// chord. That is lowest in the middle if t is the third highest upper end.
func overMaximum(dst []float64, over []relax.Span, first, stride int) {
	t := math.Inf(-1)
	highest := [3]float64{t, t, t}
	for k := first; k < len(over); k += stride {
		if t = max(t, over[k].Lo); over[k].Hi > highest[0] {
			highest[0] = over[k].Hi
			slices.Sort(highest[:])
		}
	}
	t = max(t, highest[0])
	for k := first; k < len(over); k += stride {
		if dst[k] = 0; over[k].Hi > t {
			dst[k] = -(over[k].Hi - t) / (over[k].Hi - over[k].Lo)
		}
	}
}

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

func resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }
