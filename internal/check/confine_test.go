package check_test

import (
	"cmp"
	"encoding/binary"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tubular/tubular/internal/check"
	"github.com/tubular/tubular/internal/check/relax"
	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/question"
	"github.com/tubular/tubular/internal/search/branch"
	"github.com/tubular/tubular/internal/testnet"
)

// confines reports whether a step is of kind 14, and ends with the flag to confine.
func confines(step []byte) bool { return step[0] == 2*14 && step[len(step)-1] != 0 }

// A landing is a step of a region, with a margin's value and the pre-activations there.
type landing struct {
	v      []float64
	margin float64
	z      [][]float64
}

// descend returns the lowest step of each of some descents on a margin, the lowest first.
func descend(rng *rand.Rand, net *graph.Graph, region question.Region, m graph.Margin, descents int) (ends []landing) {
	const rounds = 100
	for range descents {
		pass, grad, best := graph.NewPass(net), make([]float64, net.Inputs), landing{margin: math.Inf(1)}
		v := testnet.Normal(rng, net.Inputs, region.Radius)
		for round := range rounds {
			shrink := 1.0
			if region.Norm != question.LInf {
				shrink = min(1, region.Radius/region.Length(v))
			}
			for j := range v {
				lo, hi := region.Side(j)
				v[j] = min(max(v[j]*shrink, lo), hi) * (1 - 1e-12)
			}
			if margin := m.At(pass.Forward(net, v)); margin < best.margin {
				best.v, best.margin = slices.Clone(v), margin
			}
			pass.Backward(net, m, grad)
			stride, length := region.Radius*math.Pow(0.01, float64(round)/rounds), graph.Norm(grad)+1e-300
			for j, d := range grad {
				if region.Norm == question.LInf {
					d = math.Copysign(length, d)
				}
				v[j] -= stride * d / length
			}
		}
		pass.Forward(net, best.v)
		best.z = pass.Z
		ends = append(ends, best)
	}
	slices.SortFunc(ends, func(a, b landing) int { return cmp.Compare(a.margin, b.margin) })
	return ends
}

// holds reports whether an open subdomain with those ranges holds a bad step of a clause.
func holds(l *check.Ledger, id check.Subdomain, z relax.Ranges, clause int, bad landing) bool {
	region := l.Extent(id, z)
	for i := range z {
		for k, within := range z[i] {
			if !within.Contains(bad.z[i][k]) {
				return false
			}
		}
	}
	for j, lo := range region.Lo {
		if bad.v[j] < lo || bad.v[j] > region.Hi[j] {
			return false
		}
	}
	return slices.Contains(l.Clauses(nil, id), clause) && l.Radius(id) <= region.Length(bad.v)
}

// followBadSteps moves each margin until it is just negative somewhere within the radius, and has
// branching try to prove that radius. It then replays the attempt, and fails as soon as a step of it
// loses a bad step. It returns how many folded certificates narrowed a range.
func followBadSteps(t *testing.T, rng *rand.Rand, p *check.Problem, margins []graph.Margin, radius, depth float64) (narrowed int) {
	t.Helper()
	centre := make([]float64, p.Frame.Net.Inputs)
	l, _ := p.NewChecker().Open(centre, question.ClassChange{}, nil)
	net, region := l.Question().Net, l.Question().Region.Within(radius)
	var goal question.Goal
	var bad [][]landing
	for _, m := range margins {
		ends := descend(rng, net, region, m, 8)
		level := ends[0].margin + depth*(m.At(graph.NewPass(net).Forward(net, centre))-ends[0].margin)
		m.Offset = interval.Point(-level)
		goal, bad = append(goal, question.Clause{m}), append(bad, slices.DeleteFunc(ends, func(end landing) bool { return end.margin > level-1e-10 }))
	}
	var steps [][]byte
	l, _ = p.NewChecker().Open(centre, goal, func(step []byte) { steps = append(steps, slices.Clone(step)) })
	branch.New(p).Decide(l, radius).Run(t.Context(), branch.Query{Budget: 4e8, Memory: 1 << 28, Upper: math.Inf(1)})

	l, _ = p.NewChecker().Open(centre, goal, nil)
	z, before := relax.NewRanges(net), relax.NewRanges(net)
	for i, step := range steps {
		id := check.Subdomain(-1)
		if confines(step) {
			name, _ := binary.Varint(step[2:])
			id = check.Subdomain(name)
			l.Extent(id, before)
		}
		if err := l.Replay(t.Context(), step); err != nil {
			t.Fatal(err)
		}
		if l.Extent(id, z); l.IsOpen(id) && !slices.Equal(z.Flat(), before.Flat()) {
			narrowed++
		}
		for clause := range goal {
			for _, b := range bad[clause] {
				held := false
				for id := check.Root; !held && int(id) <= len(steps); id++ {
					held = l.IsOpen(id) && holds(l, id, z, clause, b)
				}
				if !held {
					t.Fatalf("step %d, of kind %d, loses a bad step of clause %d", i, step[0]/2, clause)
				}
			}
		}
	}
	return narrowed
}

func TestConfiningLosesNoBadStep(t *testing.T) {
	rng, narrowed := rand.New(rand.NewPCG(7, 7)), map[question.Norm]int{}
	acts := []activation.Func{activation.ReLU, activation.Tanh, activation.LeakyReLU(-0.5), activation.GELU, activation.Clip(-0.5, 1)}
	for i := range 12 {
		net := testnet.Random(rng, acts[i%len(acts)], 1.5, append([]int{14, 12, 10, 10}[:2+rng.IntN(3)], 3)...)
		if rng.IntN(3) == 0 {
			testnet.AddSkips(rng, net, 1)
		}
		space, radius := question.Space{}, 0.5+rng.Float64()
		if i%2 == 0 {
			space.Norm, radius = question.LInf, radius/3
		}
		if i%3 == 0 {
			space.Lo, space.Hi = slices.Repeat([]float64{-radius / 2}, net.Inputs), slices.Repeat([]float64{9}, net.Inputs)
		}
		margins := []graph.Margin{{Plus: 0, Minus: 1}, {Plus: 0, Minus: 2}}
		narrowed[space.Norm] += followBadSteps(t, rng, check.NewProblem(net, space), margins, radius, math.Pow(10, -1-4*rng.Float64()))
	}
	if narrowed[question.L2] < 3 || narrowed[question.LInf] < 3 {
		t.Errorf("too few certificates narrowed a range: %v", narrowed)
	}
}
