package attack

import (
	"context"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/question"
	"github.com/tubular/tubular/internal/search/slopes"
)

// A Descent lowers a clause's largest margin within a region of fixed radius, by
// Frank and Wolfe's method. It serves the graphs of one frame, on one goroutine.
type Descent struct {
	pass               *graph.Pass
	extreme            slopes.Descent
	at, gradient, move []float64
	rng                *rand.Rand
}

// NewDescent returns a workspace.
func NewDescent(f *graph.Frame) *Descent {
	n := f.Step.Inputs
	return &Descent{pass: graph.NewPass(f.Step), at: make([]float64, n), gradient: make([]float64, n), move: make([]float64, n), rng: rand.New(rand.NewPCG(1, 2))}
}

// Run takes that many steps from v, leaves the best one met in v, and returns its margin.
func (d *Descent) Run(net *graph.Graph, clause question.Clause, region question.Region, v []float64, steps int) (least float64) {
	// Each move goes a share of the way to the region's edge. The share shrinks from
	// firstShare, and faster after a move that did harm.
	const firstShare, decay, setback = 0.5, 0.93, 0.6
	copy(d.at, v)
	least, last, share := math.Inf(1), math.Inf(1), firstShare
	for step := 0; ; step++ {
		worst, value := clause.Worst(d.pass.Forward(net, d.at))
		if value < least {
			least = value
			copy(v, d.at)
		}
		if step == steps {
			return least
		}
		if step == 0 {
			d.extreme.Reset(region, len(v))
		}
		if share *= decay; value > last {
			share *= setback
		}
		last = value
		d.pass.Backward(net, worst, d.gradient)
		d.extreme.Step(d.move, d.gradient, 0)
		floats.Scale(1-share, d.at)
		floats.AddScaled(d.at, share, d.move)
	}
}

// Restart descends from random steps of a box in the maximum norm, for about that much work,
// and passes each step at which a clause seems to hold to found, until that reports true. Each
// run takes the best of some random starts, and the clause that is nearest there.
func (d *Descent) Restart(ctx context.Context, q question.Question, region question.Region, clauses []int, work int64, found func(step []float64, clause int) bool) {
	// A pass costs this much for each weight and each unit, in multiplications in Gemm.
	const weightWork, unitWork, steps = 4, 100, 30
	passWork := int64(weightWork*q.Net.Weights() + unitWork*(q.Net.Units()+q.Net.Inputs+len(clauses)+50))
	best, try := make([]float64, q.Net.Inputs), make([]float64, q.Net.Inputs)
	for run := 0; work > 0 && ctx.Err() == nil; run++ {
		// Sampling finds what gradients miss only in few dimensions.
		starts, least, clause := 1+256/(1+q.Net.Inputs)*(run%2), math.Inf(1), -1
		for range starts {
			d.sample(try, region, run)
			scores := d.pass.Forward(q.Net, try)
			for i, c := range clauses {
				// Every third run takes the clauses in turn instead.
				if _, value := q.Goal[c].Worst(scores); value < least && (run%3 < 2 || i == run/3%len(clauses)) {
					least, clause = value, c
					copy(best, try)
				}
			}
		}
		work -= passWork * int64(starts+2*steps)
		if clause >= 0 && d.Run(q.Net, q.Goal[clause], region, best, steps) <= 0 && found(best, clause) {
			return
		}
	}
}

// sample draws a step of the box: the middle for the first run, and later a point with some of
// its coordinates on the sides.
func (d *Descent) sample(v []float64, region question.Region, run int) {
	stretch := [...]float64{1, 1, 1.3, 3}[run%4]
	for j := range v {
		lo, hi := region.Side(j)
		if v[j] = lo/2 + hi/2; run > 0 {
			v[j] = min(max(v[j]+stretch*(d.rng.Float64()-0.5)*(hi-lo), lo), hi)
		}
	}
}
