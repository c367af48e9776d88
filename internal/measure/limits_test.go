package measure

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/tubular/tubular/internal/check"
	"github.com/tubular/tubular/internal/measure/screen"
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/numeric/kernel"
)

// With few hits in very many samples, the count is Poisson.
func TestIntervalsOfHugeRuns(t *testing.T) {
	poisson := func(from, to int64, mean float64) (sum float64) {
		for j := float64(from); j <= float64(to); j++ {
			sum += math.Exp(j*math.Log(mean) - mean - logGamma(j+1))
		}
		return sum
	}
	for _, n := range []int64{1e11, 1e13} {
		for _, k := range []int64{1, 2, 7, 100} {
			for _, risk := range []float64{0.5, 1e-3, 1e-9, 1e-27} {
				lo, hi := Tally{Samples: n, Inside: k}.Interval(risk)
				for _, tail := range []float64{poisson(k, k+300, lo*float64(n)), poisson(0, k, hi*float64(n))} {
					if !(tail <= risk/2 && tail > 0.99*risk/2) {
						t.Errorf("%d of %d: a tail of %g, want just under %g", k, n, tail, risk/2)
					}
				}
			}
		}
	}
}

func TestTheBoundOnALargeTailCostsAtMostOneCount(t *testing.T) {
	const k = 2 * mostSummed
	for _, n := range []float64{2 * k, 1e13} {
		for _, z := range []float64{-1, 0, 1, 3, 8} {
			hits := k - z*math.Sqrt(k)
			odds := hits / (n - hits)
			summed := func(k float64) float64 {
				above := relativeTail(k, n, odds)
				return above / (above + relativeTail(n-k, n, 1/odds) - 1)
			}
			if got := atLeast(k, n, odds); !(summed(k) <= got && got <= summed(k-1)) {
				t.Errorf("n %g, z %g: %g is not from %g to %g", n, z, got, summed(k), summed(k-1))
			}
		}
	}
}

// No enclosure of a large cell shows that these have no zero.
func TestHopelessPatchesAreLimited(t *testing.T) {
	for _, p := range []*Problem{
		formulaProblem(t, "x^2-2*x*y+y^2+z^2+0.01", ball(3, 1), 1e5),
		formulaProblem(t, "exp(x+y+z)-exp(x)*exp(y)*exp(z)+1e-9", gauss(3, 1), 0.25),
	} {
		s := sampler{Problem: p, decider: p.Subject.newDecider(), locator: newLocator(p), events: p.events(), effort: 1}
		if tallies, _ := s.block(t.Context(), forSamples, 0, 32); tallies[0].Inside > 0 {
			t.Errorf("%d samples are near a boundary that does not exist", tallies[0].Inside)
		}
		if patches := s.locator.tree.patches; patches > 2*coarsePatches {
			t.Errorf("one block took %d patches", patches)
		}
	}
}

// The proof about a point needs that point in the box, so its step must be no
// longer than the radius.
func TestNormalizeNeverOvershoots(t *testing.T) {
	for size := 1e-163; size < 1e-140; size *= 1.7 {
		if v := []float64{size, size}; normalize(v) && norm(v) > screen.Outer(1) {
			t.Errorf("from %g the length is %v", size, norm(v))
		}
	}
}

func TestTheRisksOfAllEndsAddUpToTheStatedOne(t *testing.T) {
	for _, planned := range []int64{blockSize + 1, 109000, 1e13} {
		if sum := Risk(0.95, planned, false) + float64(blocks(planned)-1)*Risk(0.95, planned, true); sum > 0.05+1e-16 {
			t.Errorf("%d samples take the risk %v", planned, sum)
		}
	}
}

// Unequal sides make the sum over corners cancel most.
func TestSharesAllowForTheirRounding(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	for range 20000 {
		// While the plane meets only the long edges, the share is linear in it.
		half := point{1, 1e-3 * (1 + rng.Float64()/10), 1e-3 * (1 + rng.Float64()/10)}
		at := 0.99 * (2*rng.Float64() - 1)
		share := shareBelow(&point{1, 1, 1}, &half, interval.Point(at))
		if want := (1 + at) / 2; want-share.Lo < 5e-8 || share.Hi-want < 5e-8 {
			t.Fatalf("rounding took half the allowance: %v for %v", share, want)
		}
	}
}

// A contradictory subject proves of every sample that it is both near and far.
type contradictory struct{ Subject }

func (c contradictory) newDecider() decider { return c }

func (contradictory) decide(_ context.Context, out []screen.Bracket, _, _ kernel.Mat, _ float64) error {
	for i := range out {
		out[i] = screen.Bracket{Lower: 2, Upper: 1}
	}
	return nil
}

func TestAContradictionStopsTheRun(t *testing.T) {
	p := formulaProblem(t, sumOf("x%d", 4), gauss(4, 1), 1.5)
	p.Subject = contradictory{p.Subject}
	if a := p.Solve(t.Context(), sampling(1e12)); !errors.Is(a.Err, check.ErrContradiction) {
		t.Errorf("the error is %v", a.Err)
	}
}
