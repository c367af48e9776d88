package relax

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/question"
	"github.com/tubular/tubular/internal/testnet"
)

func TestBendHoldsAndIsTight(t *testing.T) {
	rng := rand.New(rand.NewPCG(10, 10))
	for _, act := range activations() {
		tables := newSags(act)
		for i := range 300 {
			side, way := i%2, i/2%2*2-1
			z, reach := math.Round(rng.NormFloat64()*128)/64, 0.05+rng.Float64()*rng.Float64()*2.9
			kappa, want := bend(tables[side], z, reach, way), 0.0
			for step := 1; step <= 50; step++ {
				delta := float64(way*step) * reach / 50
				p := spanOf(act, z, z+delta)
				want = max(want, float64(2*side-1)*(p.hHi-p.hLo-p.dLo*delta)/(delta*delta))
			}
			if !(want <= kappa*(1+1e-9)+1e-8) || act == activation.Tanh && kappa > 1.6*want+0.05 {
				t.Fatalf("%s, side %d, from %v by %v: bend %v, sampled %v", act.Name(), side, z, float64(way)*reach, kappa, want)
			}
		}
	}
}

func diagonalLayer(from, n int, act activation.Func, weight, bias float64) graph.Layer {
	w := graph.Sparse(n, n, graph.Count(0, n+1), graph.Count(0, n), slices.Repeat([]float64{weight}, n), nil)
	return graph.Layer{Terms: []graph.Term{{From: from, W: w}}, Bias: slices.Repeat([]float64{bias}, n), Act: act}
}

// The margin is a sum of bumps, one for each input. A ball can push only one of
// them off its top, so the distance lies along an axis. Lines would prove a small
// part of it.
func TestPoolsComeNearTheDistanceOfIndependentBumps(t *testing.T) {
	const n = 100
	for _, c := range []struct {
		name     string
		layers   []graph.Layer
		others   float64
		thorough bool
		least    float64
	}{
		{"first layer", []graph.Layer{diagonalLayer(-1, n, activation.Gaussian, 1, 0)}, 0.03, false, 0.95},
		{"second layer", []graph.Layer{diagonalLayer(-1, n, activation.Tanh, 0.01, 0), diagonalLayer(0, n, activation.Gaussian, 100, 0)}, 0.03, false, 0.95},
		{"eigenvalue", []graph.Layer{diagonalLayer(-1, n, activation.Tanh, 0.01, 0), diagonalLayer(0, n, activation.Gaussian, 100, 0)}, 0.9, true, 0.9},
		{"stray", []graph.Layer{diagonalLayer(-1, n, activation.Exp, 5, 0), diagonalLayer(0, n, activation.Gaussian, 0.2, -0.2)}, 0.03, false, 0.7},
	} {
		out := slices.Repeat([]float64{c.others}, n)
		out[0] = 1
		net := &graph.Graph{Inputs: n, Layers: append(c.layers,
			testnet.Layer(len(c.layers)-1, nil, [][]float64{out, make([]float64, n)}, 0.01-1-(n-1)*c.others, 0))}
		pass, v := graph.NewPass(net), make([]float64, n)
		for graph.Best(pass.Forward(net, v)) == 0 {
			v[0] += 1e-4
		}
		q := Query{Rivals: []int{1}, Hint: 0.05, Thorough: c.thorough}
		if got := New(graph.NewFrame(net, nil)).Radius(context.Background(), net, q).Radius; got > v[0] || got < c.least*v[0] {
			t.Errorf("%s: proved %v of the distance %v", c.name, got, v[0])
		}
	}
}

func TestPooledBoundsHoldOnConvolutions(t *testing.T) {
	rng := rand.New(rand.NewPCG(11, 11))
	for i, act := range []activation.Func{activation.Tanh, activation.GELU, activation.Softplus, activation.Gaussian} {
		n := convNet(rng, act, 8, 5, 2, 3, 3)
		x, f := testnet.Normal(rng, n.Inputs, 1), graph.NewFrame(n, nil)
		q := queryAt(n, x, question.Region{Radius: 0.3 + rng.Float64()})
		c := trial{frame: f, net: f.At(x), region: q.Region, class: q.Class, rivals: q.Rivals}
		r, pass := New(f), graph.NewPass(n)
		r.thorough = i%2 == 0
		z := r.Ranges(c.net, c.region, nil)
		cones := r.Margins(c.class, c.rivals)
		if !r.state[0].pool.open || !r.state[2].pool.open {
			t.Fatal("the convolutions are not pooled")
		}
		for _, v := range c.steps(rng, c.region) {
			scores := pass.Forward(c.net, v)
			checkRanges(t, z, pass)
			for j, rival := range c.rivals {
				if bound, margin := cones[j].At(c.region.Radius), scores[c.class]-scores[rival]; bound > margin {
					t.Fatalf("%s: the margin %v has the bound %v", act.Name(), margin, bound)
				}
			}
		}
	}
}
