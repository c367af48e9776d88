package relax

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/numeric/kernel"
	"github.com/tubular/tubular/internal/question"
	"github.com/tubular/tubular/internal/testnet"
)

// chords proposes the slope of the chord over each Span, or of the tangent where it is one point.
var chords = Advisor{Slopes: func(dst []float64, _ int, over []Span) {
	for k, p := range over {
		slope := (p.HHi - p.HLo) / (p.Hi - p.Lo)
		if p.DLo == p.DHi {
			slope = p.DLo
		}
		dst[k], dst[len(over)+k] = slope, -slope
	}
}}

var firstLoses = testnet.FirstLoses()[0]

func newRelaxer(n *graph.Graph) *Relaxer { return NewPlan(graph.NewFrame(n, nil)).NewRelaxer() }

// started returns a relaxer that has made a pass over n.
func started(n *graph.Graph, region question.Region) *Relaxer {
	r := newRelaxer(n)
	r.Ranges(n, region, nil, chords, nil)
	return r
}

// lead bounds the lead of class 0 over class 1, after a pass.
func (r *Relaxer) lead() float64 {
	cones, _ := r.Margins(firstLoses)
	return cones[0].At(r.region.Radius)
}

// tunedLead does the same with multipliers, over the region of the last pass.
func (r *Relaxer) tunedLead(z Ranges, m ...Multiplier) Cone {
	return r.Tuned(r.net, r.region, nil, z, Objective{Layer: len(z), Margins: firstLoses, Weights: []float64{1}}, m)
}

// checkPass holds the ranges, cones and planes of a pass against steps of its region.
func checkPass(t *testing.T, rng *rand.Rand, r *Relaxer, q question.Question) {
	t.Helper()
	margins, pass := slices.Concat(q.Goal...), graph.NewPass(q.Net)
	cones, planes := r.Margins(margins)
	for _, v := range testnet.Steps(rng, q) {
		scores := pass.Forward(q.Net, v)
		checkRanges(t, r.z, pass)
		for i, m := range margins {
			bound := cones[i].At(q.Region.Length(v))
			if p := planes[i]; p.Normal != nil {
				bound = max(bound, p.Offset+kernel.Dot(p.Normal, v))
			}
			if !(bound <= m.At(scores)) || !finite(bound) {
				t.Fatalf("the margin %v has the bound %v", m.At(scores), bound)
			}
		}
	}
}

func TestBoundsHoldOnRandomNetworks(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	for _, act := range testnet.Activations() {
		t.Run(act.Name(), func(t *testing.T) {
			for range 60 {
				q := testnet.RandomQuestion(rng, act)
				checkPass(t, rng, started(q.Net, q.Region), q)
			}
		})
	}
}

func TestOneEndAtATimeGivesTrueBounds(t *testing.T) {
	rng := rand.New(rand.NewPCG(17, 17))
	for i := range 60 {
		q := testnet.RandomQuestion(rng, []activation.Func{activation.ReLU, activation.LeakyReLU(0.1)}[i%2])
		r := newRelaxer(q.Net)
		r.costly = true
		r.Ranges(q.Net, q.Region, nil, chords, nil)
		checkPass(t, rng, r, q)
	}
}

func TestSteadyStateDoesNotAllocate(t *testing.T) {
	n := testnet.Random(rand.New(rand.NewPCG(6, 6)), activation.Tanh, 2, 100, 70, 20, 4)
	r := newRelaxer(n)
	pass := func() {
		r.Ranges(n, question.Region{Radius: 0.1}, nil, chords, nil)
		r.lead()
	}
	if allocs := testing.AllocsPerRun(5, pass); allocs > 0 {
		t.Errorf("%v allocations a pass", allocs)
	}
}

func checkRanges(t *testing.T, z Ranges, pass *graph.Pass) {
	t.Helper()
	for l := range z {
		for k, want := range z[l] {
			if !want.Contains(pass.Z[l][k]) {
				t.Fatalf("unit %d of layer %d is %v, outside %v", k, l, pass.Z[l][k], want)
			}
		}
	}
}

func TestKnownRangesAreUsed(t *testing.T) {
	f := graph.NewFrame(testnet.Margin(activation.ReLU, [][]float64{{1}}, []float64{0}, []float64{-1}, 1), nil)
	r := NewPlan(f).NewRelaxer()
	z, _ := r.Ranges(f.Step, question.Region{Radius: 2}, Ranges{{interval.I{Lo: -5, Hi: 0}}}, chords, nil)
	if bound := r.lead(); z[0][0].Hi != 0 || z[0][0].Lo < -2.001 || math.Abs(bound-1) > 1e-9 {
		t.Errorf("range %v and bound %v, want [-2, 0] and 1", z[0][0], bound)
	}
}

func TestFailsEverywhere(t *testing.T) {
	box := question.Region{Lo: []float64{-1}, Hi: []float64{5}}
	for _, c := range []struct {
		act            activation.Func
		weight, offset float64
		region         question.Region
		want           bool
	}{
		{activation.Tanh, 0, 1, question.Region{}, true},
		{activation.Tanh, 1, 1.001, question.Region{}, true},
		{activation.Tanh, 1, 0.999, question.Region{}, false},
		{activation.Tanh, 1, 0.77, box, true},
		{activation.Tanh, 1, 0.76, box, false},
		{activation.ReLU, 1, 0.1, question.Region{}, true},
		{activation.ReLU, 0, 0.1, question.Region{}, true},
		{activation.ReLU, -1, 100, question.Region{}, false},
		{activation.GELU, 1, 0.125, question.Region{}, false},
	} {
		n := testnet.Margin(c.act, [][]float64{{1}}, []float64{0}, []float64{c.weight}, c.offset)
		if got := FailsEverywhere(n, c.region, testnet.FirstLoses()); got != c.want {
			t.Errorf("%v·%s + %v in %v: got %v", c.weight, c.act.Name(), c.offset, c.region, got)
		}
	}
}
