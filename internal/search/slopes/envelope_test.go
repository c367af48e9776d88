package slopes

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/tubular/tubular/internal/check"
	"github.com/tubular/tubular/internal/check/relax"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/question"
	"github.com/tubular/tubular/internal/testnet"
)

// floorAt returns the value at the span's midpoint of the highest line with that slope
// which stays under the curve on a grid.
func floorAt(act activation.Func, sign float64, p relax.Span, slope float64) float64 {
	z, h := make([]float64, 401), make([]float64, 401+len(act.Kinks()))
	for i := range z {
		z[i] = p.Lo + (p.Hi-p.Lo)*float64(i)/400
	}
	for _, kink := range act.Kinks() {
		z = append(z, min(max(kink, p.Lo), p.Hi))
	}
	act.Eval(h, nil, z)
	least := math.Inf(1)
	for i := range z {
		least = min(least, sign*h[i]-slope*(z[i]-p.Lo/2-p.Hi/2))
	}
	return least
}

func TestNoOtherSlopeIsMuchBetterAtTheMidpoint(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for _, act := range testnet.Activations() {
		s := New(check.NewProblem(testnet.Random(rng, act, 1, 1, 1, 2), question.Space{}))
		for i := range 800 {
			lo, hi := testnet.Range(rng, act)
			var h, d [3]float64
			act.Eval(h[:], d[:], []float64{lo, hi, lo/2 + hi/2})
			p, slopes, sign := relax.Span{Lo: lo, Hi: hi, HLo: h[0], HHi: h[1], DLo: d[0], DHi: d[1]}, make([]float64, 2), float64(1-i%2*2)
			s.Advisor().Slopes(slopes, 0, []relax.Span{p})
			slope := slopes[i%2]
			other := slope + rng.NormFloat64()*math.Abs(p.DHi-p.DLo)/4
			got, rival := floorAt(act, sign, p, slope), floorAt(act, sign, p, other)
			if !(rival-got <= 0.05*(sign*h[2]-got)+2e-3*(hi-lo)*(1+math.Abs(slope))+1e-11*(1+math.Abs(got))) {
				t.Fatalf("%v·%s on [%v, %v]: slope %v gives %v, and %v gives %v", sign, act.Name(), lo, hi, slope, got, other, rival)
			}
		}
	}
}
