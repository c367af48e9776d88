package subdivide

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/precise"
	"github.com/tubular/tubular/internal/testnet"
)

// nudge is the step of the difference quotients. Their error, of the order of its
// square, is far below the rounding of a float.
const nudge = 0x1p-44

// preciseDerivatives returns the gradient and Hessian of the margin of a network
// of two inputs, at a point whose coordinates are multiples of nudge.
func preciseDerivatives(n *graph.Graph, p Point) (grad [2]*big.Float, hess [2][2]*big.Float) {
	f := func(dx, dy float64) *big.Float {
		s := testnet.PreciseScores(n, []float64{p[0] + dx*nudge, p[1] + dy*nudge})
		return precise.Sub(s[0], s[1])
	}
	twice := precise.Mul(f(0, 0), precise.F(2))
	bend := func(ahead, behind *big.Float) *big.Float {
		return precise.Quo(precise.Sub(precise.Add(ahead, behind), twice), precise.F(nudge*nudge))
	}
	for a, d := range [][2]float64{{1, 0}, {0, 1}} {
		ahead, behind := f(d[0], d[1]), f(-d[0], -d[1])
		grad[a], hess[a][a] = precise.Quo(precise.Sub(ahead, behind), precise.F(2*nudge)), bend(ahead, behind)
	}
	hess[0][1] = precise.Quo(precise.Sub(bend(f(1, 1), f(-1, -1)), precise.Add(hess[0][0], hess[1][1])), precise.F(2))
	hess[1][0] = hess[0][1]
	return grad, hess
}

// Derivatives too must hold without slack, at the corners of boxes from a point
// upward, and when the first sum cancels.
func TestDerivativesCoverTheirRounding(t *testing.T) {
	rng := rand.New(rand.NewPCG(13, 14))
	names := activation.Names()
	for trial := range 120 {
		act, _ := activation.ByName(names[trial%len(names)])
		net := testnet.Random(rng, act, 1.5, append([]int{2, 2, 2}[:2+rng.IntN(2)], 2)...)
		centre, reach := math.Round(20*rng.NormFloat64()/nudge)*nudge, math.Ldexp(float64(rng.IntN(3)), -rng.IntN(45))
		for k := range net.Layers[0].Bias {
			w := net.Layers[0].Terms[0].W.Mat().Data[2*k:]
			net.Layers[0].Bias[k] -= (w[0] + w[1]) * centre
		}
		b := square(2, centre, reach)
		j := jetsOf(Network(WithMargins(net, graph.Margin{Plus: 0, Minus: 1})), b)[0]
		check := func(what string, truth *big.Float, holder interval.I) {
			if !precise.Within(truth, holder.Lo, holder.Hi) {
				t.Errorf("%s, trial %d: the %s %.20g over %v is not in %v", act.Name(), trial, what, truth, b, holder)
			}
		}
		slope, _ := preciseDerivatives(net, b.Centre())
		grad, hess := preciseDerivatives(net, Point{centre + reach, centre + math.Copysign(reach, rng.NormFloat64())})
		for a := range 2 {
			check("slope", slope[a], j.Slope[a])
			check("gradient", grad[a], j.Grad[a])
			check("Hessian", hess[a][0], j.Hess[a][0])
			check("Hessian", hess[a][1], j.Hess[a][1])
		}
	}
}
