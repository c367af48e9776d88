package relax

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/numeric/kernel"
	"github.com/tubular/tubular/internal/question"
	"github.com/tubular/tubular/internal/testnet"
)

func TestBendHoldsAndIsTight(t *testing.T) {
	rng := rand.New(rand.NewPCG(10, 10))
	for _, act := range testnet.Activations() {
		tables := newConcavity(act)
		for i := range 300 {
			side, way := i%2, i/2%2*2-1
			z, reach := math.Round(rng.NormFloat64()*128)/64, 0.05+rng.Float64()*rng.Float64()*2.9
			kappa, want := bend(tables[side], z, reach, way), 0.0
			for step := 1; step <= 50; step++ {
				delta := float64(way*step) * reach / 50
				p := spanOf(act, z, z+delta)
				want = max(want, float64(2*side-1)*(p.HHi-p.HLo-p.DLo*delta)/(delta*delta))
			}
			if !(want <= kappa*(1+1e-9)+1e-8) || act == activation.Tanh && kappa > 1.6*want+0.05 {
				t.Fatalf("%s, side %d, from %v by %v: bend %v, sampled %v", act.Name(), side, z, float64(way)*reach, kappa, want)
			}
		}
	}
}

func TestPooledBoundsHoldOnConvolutions(t *testing.T) {
	rng := rand.New(rand.NewPCG(11, 11))
	for i, act := range []activation.Func{activation.Tanh, activation.GELU, activation.Softplus, activation.Gaussian} {
		n := testnet.Convolutional(rng, act, 8, 5, 2, 3, 3)
		q := testnet.Ask(n, testnet.Normal(rng, n.Inputs, 1), question.Region{Radius: 0.3 + rng.Float64()})
		r, advisor := newRelaxer(q.Net), chords
		if i%2 == 0 {
			// Guesses that are too low must be refused.
			advisor.Eigenvalue = func(m kernel.Mat) float64 { return graph.Norm(m.Data[:m.Rows*m.Cols]) * rng.Float64() }
		}
		if r.Ranges(q.Net, q.Region, nil, advisor, nil); !r.state[0].pool.open || !r.state[2].pool.open {
			t.Fatal("the convolutions are not pooled")
		}
		checkPass(t, rng, r, q)
	}
}
