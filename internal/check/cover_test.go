package check

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/tubular/tubular/internal/check/relax"
	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/question"
	"github.com/tubular/tubular/internal/testnet"
)

// A badStep is a step at which class 0 does not beat class 1.
type badStep struct {
	length float64
	z      [][]float64
}

func sampleBadSteps(rng *rand.Rand, net *graph.Graph, region question.Region) []badStep {
	var bad []badStep
	for range 200 {
		v := testnet.Normal(rng, net.Inputs, 1)
		scale := region.Radius * min(0.999999, 1.5*rng.Float64()) / region.Length(v)
		for j := range v {
			lo, hi := region.Side(j)
			v[j] = min(max(v[j]*scale, lo), hi)
		}
		pass := graph.NewPass(net)
		if scores := pass.Forward(net, v); scores[0] < scores[1] {
			bad = append(bad, badStep{region.Length(v), pass.Z})
		}
	}
	return bad
}

func (c *coverCell) holds(b badStep) bool {
	for l := range c.z {
		for k, z := range c.z[l] {
			if !z.Contains(b.z[l][k]) {
				return false
			}
		}
	}
	return c.open && b.length > c.radius
}

// wildMultipliers starts from slopes that are good enough to close cells, and
// spoils some of them.
func wildMultipliers(rng *rand.Rand, r *relax.Relaxer, z relax.Ranges) [][]relax.Multiplier {
	m := make([][]relax.Multiplier, len(z))
	var o relax.Outline
	for l := range z {
		m[l] = make([]relax.Multiplier, len(z[l]))
		for k := range m[l] {
			for side := range 2 {
				r.Outline(&o, l, side, z[l][k])
				m[l][k].Slope[side] = o.Lines[rng.IntN(o.N)].Slope
			}
			odd := []float64{math.NaN(), math.Inf(1), -1e300, 5, -5}[rng.IntN(5)]
			switch roll := rng.IntN(200); {
			case roll == 0:
				m[l][k].Push = odd
			case roll == 1:
				m[l][k].Slope[rng.IntN(2)] = odd
			case roll < 60:
				m[l][k].Push = 0.3 * rng.NormFloat64()
			}
		}
	}
	return m
}

// playAtRandom makes random moves on a started cover, and counts the cells closed.
func playAtRandom(rng *rand.Rand, c *Cover) (closed int) {
	z := relax.NewRanges(c.net)
	for range 6 {
		c.Whole(z)
		l := rng.IntN(len(z))
		c.Raise(l, rng.IntN(len(z[l])), rng.IntN(2) == 0, wildMultipliers(rng, c.relaxer, z))
	}
	c.Refresh()
	c.Add(1)
	for range 150 {
		id := Cell(rng.IntN(len(c.cells)))
		if !c.Open(id) {
			continue
		}
		c.Ranges(z, id)
		if rng.IntN(4) == 0 {
			l := rng.IntN(len(z))
			k := rng.IntN(len(z[l]))
			// A point chosen before the cell was narrowed may lie outside its range.
			c.Split(id, l, k, z[l][k].Mid()+[]float64{0, 0, 0, 0, 0, 1, -1, math.NaN()}[rng.IntN(8)])
		} else if c.Bound(id, wildMultipliers(rng, c.relaxer, z), 3*rng.Float64()-2); !c.Open(id) {
			closed++
		}
	}
	return closed
}

// storeSparsely makes smooth layers pool their curvature, as convolutions do.
func storeSparsely(n *graph.Graph) {
	for _, layer := range n.Layers {
		for i, t := range layer.Terms {
			layer.Terms[i].W = testnet.Sparsely(t.W)
		}
	}
}

func TestCoverKeepsEveryBadStepWhateverItIsTold(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 7))
	acts := []activation.Func{activation.ReLU, activation.Tanh, activation.GELU, activation.Gaussian, activation.ELU(1.7)}
	checked, closed := 0, 0
	for i := range 400 {
		sizes := append([]int{1 + rng.IntN(7), 4, 3}[:2+rng.IntN(2)], 2)
		n := testnet.Random(rng, acts[i%len(acts)], 1.5, sizes...)
		if rng.IntN(3) == 0 {
			testnet.AddSkips(rng, n, 1)
		}
		if rng.IntN(3) == 0 {
			storeSparsely(n)
		}
		region := question.Region{Norm: testnet.Norm(rng.IntN(2) == 0), Radius: 0.2 + rng.Float64()}
		if rng.IntN(3) == 0 {
			for range n.Inputs {
				region.Lo, region.Hi = append(region.Lo, -rng.Float64()), append(region.Hi, rng.Float64())
			}
		}
		f := graph.NewFrame(n, nil)
		net, c := f.At(make([]float64, n.Inputs)), NewCover(relax.New(f))
		c.Start(net, region, 0)
		if c.Radius(1) != 0 {
			t.Fatal("a rival that was never taken up counts as beaten")
		}
		closed += playAtRandom(rng, c)
	steps:
		for _, b := range sampleBadSteps(rng, net, region) {
			checked++
			for id := range c.cells {
				if c.cells[id].holds(b) && b.length > c.Radius(1) {
					continue steps
				}
			}
			t.Fatalf("case %d: a bad step of length %v is in no open cell; the radius is %v", i, b.length, c.Radius(1))
		}
	}
	if checked < 10000 || closed < 300 {
		t.Errorf("the test is too weak: %d bad steps, %d cells closed", checked, closed)
	}
}
