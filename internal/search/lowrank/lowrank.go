// Package lowrank searches for quadratic certificates of large graphs, in any norm.
//
// The best certificate is the dual of a semidefinite program, whose primal gives the step
// and every unit a mean and covariances. As Burer and Monteiro do, the search keeps those
// as short vectors, so that an iteration is one batch through the graph and back. It
// proves nothing itself: see docs/proofs/fold.md.
package lowrank

import (
	"context"
	"math"

	"github.com/tubular/tubular/internal/check"
	"github.com/tubular/tubular/internal/check/relax"
	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/kernel"
	"github.com/tubular/tubular/internal/question"
	"github.com/tubular/tubular/internal/search/batch"
)

// A Search works on the ledgers of one frame, on one goroutine.
type Search struct {
	weights *batch.Weights[float32]
	batch.Workspace[float32]
	work, sweepWork, checkWork int64

	ledger *check.Ledger
	id     check.Subdomain
	net    *graph.Graph
	region question.Region
	z      relax.Ranges
	// ball says that the region is bounded as a Euclidean ball, and not by its box.
	ball   bool
	inputs []input
	sites  []site
	// A unit that is no site has the output slope·z + offset. A site has 1 and 0.
	slope, offset [][]float64

	margin graph.Margin
	radius float64
	// room is how far the form is kept from being singular, relatively.
	temperature, room float64
	step              kernel.Mat32
	values            []kernel.Mat32
	// value is the margin at the means. fall is how fast its least value drops with the
	// logarithm of the radius, and energy the sum of the sites'.
	value, fall, energy float64
}

// New returns a search for a frame with those weights.
func New(f *graph.Frame, w *batch.Weights[float32]) *Search {
	s := &Search{
		weights: w, z: relax.NewRanges(f.Step), slope: f.Step.PerUnit(), offset: f.Step.PerUnit(),
		inputs: make([]input, f.Step.Inputs), step: kernel.NewMatrix[float32](f.Step.Inputs, width),
	}
	for _, layer := range f.Step.Layers {
		s.values = append(s.values, kernel.NewMatrix[float32](layer.Width(), width))
	}
	return s
}

// Work counts the multiplications of all searches so far, with their checks.
func (s *Search) Work() int64 { return s.work }

// A Task asks for a clause to be ruled out, by one of its margins.
type Task struct {
	Clause, Margin int
	// The search aims for the radius Most, and gives up if not even Least seems in reach.
	Least, Most float64
	// Confine asks for narrower ranges from a certificate that falls just short of Least.
	Confine bool
}

// An Outcome says how far a search got.
type Outcome struct {
	// Radius is what it proved, or 0.
	Radius float64
	// Bound is about the least value of the margin within the last radius tried. It is NaN if
	// the search broke down.
	Bound float64
	// Fall is how fast that drops with the logarithm of the radius.
	Fall float64
	// Narrowed is the mean share of their ranges that the sites have lost.
	Narrowed float64
}

// Raise works on a task in the subdomain entered, which must be served.
func (s *Search) Raise(ctx context.Context, t Task) Outcome {
	s.margin = s.ledger.Question().Goal[t.Clause][t.Margin]
	s.resize(t.Most)
	s.start()
	s.temperature, s.room = firstTemperature, firstRoom
	bound, spare, refusals := math.Inf(-1), firstSpare, 0
	for round := 0; round < maxRounds && refusals < maxRefusals && ctx.Err() == nil; round++ {
		for range roundSweeps {
			s.sweep(true)
		}
		before := bound
		if bound = s.bound(); math.IsNaN(bound) {
			break
		}
		// The first round is too far from balance for its bound to mean much.
		surplus := bound / s.fall
		if surplus > spare && round > 0 && (s.radius == t.Most || round >= coolRounds) {
			if s.submit(t, min(surplus/3, mostStiffening)) {
				return Outcome{Radius: s.radius, Bound: bound, Fall: s.fall}
			}
			refusals, spare, s.room = refusals+1, spare*moreRoom, min(s.room*moreRoom, firstRoom)
		} else if hope := bound + 2*max(bound-before, 0) + (s.temperature+s.room)*s.fall; s.radius == t.Least && hope < 0 {
			break
		}
		if round < coolRounds {
			s.temperature, s.room = s.temperature*cooling, s.room*cooling
		}
		if stride := max(min(surplus-2*spare, longestStride), -longestStride); round > 0 && !math.IsNaN(stride) {
			s.resize(max(min(s.radius*math.Exp(stride), t.Most), t.Least))
		}
	}
	missed := Outcome{Bound: bound, Fall: s.fall}
	if t.Confine && refusals == 0 && bound > -confineWithin*s.fall && ctx.Err() == nil {
		missed.Narrowed = s.confine(t)
	}
	return missed
}

// confine puts a certificate to the ledger that has room to narrow the ranges, and returns
// the mean share of them that goes.
func (s *Search) confine(t Task) (share float64) {
	s.room = max(s.room, confineRoom)
	for range roundSweeps {
		s.sweep(true)
	}
	s.stiffen(confineStiffening)
	for range settleSweeps {
		s.sweep(false)
	}
	f := s.folding(t)
	f.Confine = true
	s.work += 2 * s.checkWork
	if s.ledger.Folded(s.id, f); !s.ledger.IsOpen(s.id) {
		return 0
	}
	s.ledger.Extent(s.id, s.z)
	for i := range s.sites {
		u := &s.sites[i]
		z := s.z[u.layer][u.unit]
		share += 1 - (z.Hi-z.Lo)/(2*u.half)
	}
	return share / float64(len(s.sites))
}

// submit stiffens the multipliers, lets the means settle, and reports whether the ledger
// takes the certificate for the present radius.
func (s *Search) submit(t Task, stiffening float64) bool {
	s.stiffen(stiffening)
	for range settleSweeps {
		s.sweep(false)
	}
	if !(s.bound() > 0) {
		return false
	}
	s.work += s.checkWork
	return s.ledger.Folded(s.id, s.folding(t)) >= s.radius
}
