package schedule

import (
	"context"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/question"
	"github.com/tubular/tubular/internal/testnet"
)

// The network is too large for branching to help, and the row lies on faces of
// the box, as an image does.
func TestDomainIsUsedByTheQuadraticCertificate(t *testing.T) {
	const inputs, rows = 500, 6
	rng := rand.New(rand.NewPCG(12, 12))
	net := testnet.Random(rng, activation.Tanh, 1, inputs, 48, 4)
	lo, hi := make([]float64, inputs), make([]float64, inputs)
	for j := range hi {
		hi[j] = 1
	}
	free, boxed := New(net, Options{}).NewSolver(), New(net, Options{Space: question.Space{Lo: lo, Hi: hi}}).NewSolver()
	exact := 0
	for range rows {
		x := make([]float64, inputs)
		for j := range x {
			x[j] = math.Min(1, math.Max(0, 2*rng.NormFloat64()))
		}
		without, _ := free.Solve(context.Background(), x, nil)
		within, _ := boxed.Solve(context.Background(), x, nil)
		if within.Lower > within.Upper || within.Lower < 1.1*without.Upper {
			t.Errorf("[%v, %v] in the domain, and at most %v without", within.Lower, within.Upper, without.Upper)
		}
		if within.Status == Exact {
			exact++
		}
	}
	if exact < rows/2 {
		t.Errorf("only %d of %d rows are exact", exact, rows)
	}
}
