package attack

import (
	"math"
	"slices"

	"github.com/tubular/tubular/internal/check"
	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/question"
)

// Arithmetic describes how the user's runtime evaluates a model.
type Arithmetic struct {
	// Round returns the nearest value of the model's input type.
	Round func(float64) float64
	// Unit is the unit roundoff of the model's own operations.
	Unit float64
	// Float is set if the input type is a floating-point one, no coarser than Unit.
	Float bool
	// Squash, if not nil, says how many times more than at probability ½ the
	// model's head flattens a gap between scores of this size.
	Squash func(score float64) float64
}

// A Runtime relates proved results to what a runtime of limited precision will
// do. It serves one frame, on one goroutine.
type Runtime struct {
	frame   *graph.Frame
	problem *check.Problem
	// around is the neighbourhood of the row that Strict has in hand.
	around   question.Neighbourhood
	to       []int
	arith    Arithmetic
	encloser *graph.Encloser
	pass     *graph.Pass

	size       [][]float64 // of the terms in each unit's sum
	x, step, h []float64
	ceilings   map[int]float64 // by the power of two above a row's features
}

// A Flip is a point with another class, in the units of the graph's input.
type Flip struct {
	Point    []float64
	Class    int
	Distance float64 // rounded up
}

// NewRuntime returns a workspace. Unless to is empty, only those classes count as a change.
func NewRuntime(p *check.Problem, to []int, arith Arithmetic) *Runtime {
	f := p.Frame
	return &Runtime{
		frame: f, problem: p, to: to, arith: arith,
		encloser: graph.NewEncloser(f.Net), pass: graph.NewPass(f.Net), size: f.Net.PerUnit(),
		x: make([]float64, f.Net.Inputs), step: make([]float64, len(f.Free)), ceilings: map[int]float64{},
	}
}

// Fragile reports whether the runtime might give x0 another class than class.
func (r *Runtime) Fragile(x0 []float64, class int) bool {
	for j, v := range r.problem.Space.Around(x0).Centre {
		r.x[j] = r.arith.Round(v)
	}
	return !(r.share(class) > 1)
}

// Strict moves a proved witness for x0 outward, until it is a value of the input
// type whose class is proved to win with room for the runtime's rounding. If no
// such point turns up it settles for less room, and fails if there is none at all.
// Frozen features are rounded to the input type too, as the runtime would.
func (r *Runtime) Strict(x0 []float64, class int, point []float64) (Flip, bool) {
	r.around = r.problem.Space.Around(x0)
	for i, j := range r.frame.Free {
		r.step[i] = (point[j] - r.around.Centre[j]) / r.frame.Scale[i]
	}
	var best Flip
	bestShare := 0.0
	try := func(push float64) float64 {
		winner, share := r.judge(class, push)
		if share > 1.1*bestShare || share >= 1 {
			bestShare = share
			best = Flip{Point: append(best.Point[:0], r.x...), Class: winner, Distance: r.around.Distance(r.x)}
		}
		return share
	}
	// The first push is far more than room asks for, if the other class reaches
	// that far. Some spellings, such as log(sigmoid(z)), lose digits that room cannot see.
	try(min(math.Sqrt(r.arith.Unit), 1e-3))
	for push := r.arith.Unit; push < 1e3 && bestShare < 1; {
		switch share := try(push); {
		case share > 0: // the lead grows about in proportion
			push *= min(max(1.2/share, 1.5), 100)
		case push < 1e-3:
			push *= 4
		default:
			push *= 1.5
		}
	}
	return best, bestShare > 0
}

// judge sets r.x to the step pushed out by that share and rounded. It returns
// the winner there and its share of room, which is 0 unless the class is proved
// to have changed.
func (r *Runtime) judge(class int, push float64) (winner int, share float64) {
	r.around.Place(r.frame, r.x, r.step, 1+push)
	r.round()
	winner, ok := graph.Leader(r.encloser.Scores(r.frame.Net, r.x))
	if !ok || winner == class || (len(r.to) > 0 && !slices.Contains(r.to, winner)) {
		return winner, 0
	}
	return winner, r.share(winner)
}

// round makes r.x a value of the input type inside the domain, if there is one.
// A value that overflows the type proves no class.
func (r *Runtime) round() {
	for j, v := range r.x {
		if s := &r.around; s.Lo != nil {
			r.x[j] = RoundWithin(r.arith.Round, v, s.Lo[j], s.Hi[j])
		} else {
			r.x[j] = r.arith.Round(v)
		}
	}
}

// RoundWithin rounds v, which lies from lo to hi, to a value that does too, if there is one.
func RoundWithin(round func(float64) float64, v, lo, hi float64) float64 {
	y := round(v)
	for inward := v - y; (y < lo && inward > 0 || y > hi && inward < 0) && !math.IsInf(inward, 0); inward *= 2 {
		y = round(v + inward)
	}
	if y < lo || y > hi {
		return round(v)
	}
	return y
}

// share returns the winner's lead at r.x as a share of the room that it needs.
func (r *Runtime) share(winner int) float64 {
	scores := r.pass.Forward(r.frame.Net, r.x)
	second := (winner + 1) % len(scores)
	for c, s := range scores {
		if c != winner && s > scores[second] {
			second = c
		}
	}
	head := 1.0 // the error of a softmax or sigmoid
	if r.arith.Squash != nil {
		head = min(r.arith.Squash(scores[winner]), r.arith.Squash(scores[second]))
	}
	r.measureSums(r.x)
	return (scores[winner] - scores[second]) / r.room(graph.Margin{Plus: winner, Minus: second}, head)
}

// measureSums adds up the sizes of each unit's terms at x, the point of the last Forward.
func (r *Runtime) measureSums(x []float64) {
	for l, layer := range r.frame.Net.Layers {
		for k, bias := range layer.Bias {
			r.size[l][k] = math.Abs(bias)
		}
		for _, t := range layer.Terms {
			r.h = r.h[:0]
			for _, v := range t.Source(x, r.pass.H) {
				r.h = append(r.h, math.Abs(v))
			}
			t.W.AddAbs(r.size[l], r.h)
		}
	}
}

// room generously estimates the runtime's error in a margin, at the point of the last
// measureSums, given that of the model's head in roundings. Roundings are taken as independent,
// each weighed by the margin's derivative: docs/proofs/witness.md, "Room for a runtime".
func (r *Runtime) room(m graph.Margin, head float64) float64 {
	net, p := r.frame.Net, r.pass
	p.Backward(net, m, nil)
	variance := head * head
	for l := range net.Layers {
		grown := growth(&net.Layers[l])
		for k, size := range r.size[l] {
			sum, act := p.AdjZ[l][k]*size*grown, 2*p.AdjH[l][k]*(1+math.Abs(p.H[l][k]))
			variance += sum*sum + act*act
		}
	}
	return 4 * r.arith.Unit * math.Sqrt(variance)
}
