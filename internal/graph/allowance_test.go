package graph

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/numeric/interval"
)

// In a whole enclosure, a larger allowance hides the loss of each of these.

func exactly(x float64) *big.Rat { return new(big.Rat).SetFloat64(x) }

// outputRadius returns what an encloser makes of a unit whose pre-activation is z ± rad.
func outputRadius(act activation.Func, dev, z, rad float64) float64 {
	n := &Graph{Inputs: 1, Layers: []Layer{{Bias: []float64{0}, Act: act, Dev: dev}, {Bias: []float64{0}}}}
	e := NewEncloser(n)
	e.Z[0][0], e.ZRad[0][0] = z, rad
	e.activate(n, 0)
	return e.hRad[0][0]
}

func TestEnclosureOfAnOutputPaysForItsOwnRounding(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 100 {
		rad, dev := 1e6*rng.Float64(), 1e9*rng.Float64()
		if got := outputRadius(activation.Identity, dev, 0, rad); exactly(got).Cmp(new(big.Rat).Add(exactly(rad), exactly(dev))) < 0 {
			t.Fatalf("%v is less than %v + %v", got, rad, dev)
		}
		x, end := rng.Float64(), 1e3*rng.Float64()+2
		if got := farthest(x, interval.I{Hi: end}); exactly(got).Cmp(new(big.Rat).Sub(exactly(end), exactly(x))) < 0 {
			t.Fatalf("%v is less than %v − %v", got, end, x)
		}
	}
}

func TestEnclosureAtAJumpHoldsBothSidesAndTheDeviation(t *testing.T) {
	if got := outputRadius(activation.Floor, 0.25, 3, 0.1); !(got >= 1.25 && got < 1.26) {
		t.Errorf("the radius is %v, and the error can be 1.25", got)
	}
}

func TestEnclosurePaysForUnderflow(t *testing.T) {
	for _, c := range []struct{ weight, x float64 }{
		{0x1p-600, 0x1p-600},               // the product is lost
		{0x1p900 + 0x1p848, 0x1p-1074 * 3}, // the product is rounded, and the input's share of that is lost
	} {
		n := &Graph{Inputs: 1, Layers: []Layer{{Terms: []Term{{From: Input, W: Dense(1, 1, []float64{c.weight}, nil)}}, Bias: []float64{0}}}}
		e := NewEncloser(n)
		e.Scores(n, []float64{c.x})
		miss := new(big.Rat).Mul(exactly(c.weight), exactly(c.x))
		if miss.Abs(miss.Sub(miss, exactly(e.Z[0][0]))); miss.Sign() == 0 || exactly(e.ZRad[0][0]).Cmp(miss) < 0 {
			t.Errorf("%v·%v is taken to be %v ± %v", c.weight, c.x, e.Z[0][0], e.ZRad[0][0])
		}
	}
}

// Even a layer without terms has a few operations of bookkeeping.
func TestEnclosureOfABiasAlonePaysForItsBookkeeping(t *testing.T) {
	if gamma := new(Layer).Gamma(); !(gamma >= 4*math.Ldexp(1, -53)) {
		t.Errorf("γ is %v", gamma)
	}
}
