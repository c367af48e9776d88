package slopes

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/tubular/tubular/internal/check/relax"
	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/question"
	"github.com/tubular/tubular/internal/testnet"
)

// Substitution alone takes 1 + eᵛ below 0, where no line suits its reciprocal.
func TestAShareOfASoftmaxStaysPositive(t *testing.T) {
	net := &graph.Graph{Inputs: 1, Layers: []graph.Layer{
		testnet.Layer(graph.Input, activation.Exp, [][]float64{{1}}, 0),
		testnet.Layer(0, activation.Reciprocal, [][]float64{{1}}, 1),
		testnet.Layer(1, nil, [][]float64{{1}, {0}}, 0, 0),
	}}
	l, s := open(question.Question{Net: net, Goal: testnet.FirstLoses()})
	if l.Start(t.Context(), 3, []int{0}, s.Advisor()); l.Lower() < 3 {
		t.Errorf("the share is proved positive up to %v, want 3", l.Lower())
	}
}

// In the middle of its box, no plane comes nearer to a product than the two half-widths multiplied.
func TestProductPlanesLeaveTheLeastVolume(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for i := range 100 {
		x, y := interval.Ball(rng.NormFloat64(), float64(i%4)*rng.Float64()), interval.Ball(rng.NormFloat64(), rng.Float64())
		var s [4]float64
		productSlopes(s[:], []relax.Span{{Lo: x.Lo, Hi: x.Hi}, {Lo: y.Lo, Hi: y.Hi}})
		for side, sign := range [2]float64{1, -1} {
			plane := graph.Product{}.Floor(sign, s[2*side:], []interval.I{x, y}) + s[2*side]*x.Mid() + s[2*side+1]*y.Mid()
			if gap := sign*x.Mid()*y.Mid() - plane; !(math.Abs(gap-x.Width()*y.Width()/4) < 1e-12) {
				t.Fatalf("over %v and %v, side %d leaves the gap %v", x, y, side, gap)
			}
		}
	}
}
