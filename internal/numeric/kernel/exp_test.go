package kernel

import (
	"fmt"
	"math"
	"math/big"
	"testing"

	"github.com/ALTree/bigfloat"
)

const unit = 0x1p-53

// lastFinite is the largest float whose exponential is below math.MaxFloat64.
const lastFinite = 0x1.62e42fefa39efp9

func precise(x float64) *big.Float { return big.NewFloat(x).SetPrec(160) }

func trueExp(x float64) *big.Float { return bigfloat.Exp(precise(x)) }

func trueTanh(x float64) *big.Float {
	if math.Abs(x) < 0x1p-60 { // x³/3 is beyond the precision that matters
		return precise(x)
	}
	e := trueExp(2 * x)
	return e.Quo(new(big.Float).Sub(e, precise(1)), new(big.Float).Add(e, precise(1)))
}

func trueSigmoid(x float64) *big.Float {
	e := trueExp(-x)
	return e.Quo(precise(1), e.Add(e, precise(1)))
}

var elementary = []struct {
	name         string
	apply        func(dst, x []float64)
	truth        func(float64) *big.Float
	derived, tol float64 // the bound in docs/proofs/kernels.md, and the one exported
	low, high    float64 // limits at ∓∞
	atZero       float64
}{
	{"Exp", Exp, trueExp, 2.8 * unit, ExpTol, 0, math.Inf(1), 1},
	{"Tanh", Tanh, trueTanh, 11 * unit, TanhTol, -1, 1, 0},
	{"Sigmoid", Sigmoid, trueSigmoid, 5 * unit, SigmoidTol, 0, 1, 0.5},
}

// hardArguments gathers where the reduced argument is largest, the ends of the
// range, and random values of every size.
func hardArguments() []float64 {
	rng := newRand()
	x := []float64{lastFinite, -708.4, -745.1, -745.2, -750, 19, 20, 20.1, 5e-324, -1e-310, 1e-160}
	for _, k := range []float64{-1074, -1022, -1000, -54, -3, -2, -1, 0, 1, 2, 53, 54, 1000, 1023} {
		cut := (k + 0.5) * math.Ln2
		x = append(x, cut, math.Nextafter(cut, 0), math.Nextafter(cut, 2*cut), cut/2, math.Nextafter(cut/2, cut), k*math.Ln2)
	}
	rounds := 400
	if testing.Short() {
		rounds = 80
	}
	for range rounds {
		x = append(x, rng.NormFloat64()/2, 10*rng.NormFloat64(), 1450*rng.Float64()-745, math.Ldexp(rng.NormFloat64(), -rng.IntN(70)))
	}
	return x
}

func TestErrorBounds(t *testing.T) {
	x := hardArguments()
	for _, f := range elementary {
		t.Run(f.name, func(t *testing.T) {
			if f.derived > f.tol {
				t.Fatalf("the exported bound %g is below the derived %g", f.tol, f.derived)
			}
			want, got := make([]*big.Float, len(x)), make([]float64, len(x))
			for i, v := range x {
				want[i] = f.truth(v)
			}
			eachSet(t, func(t *testing.T) {
				f.apply(got, x)
				for i, v := range got {
					miss, allowed := new(big.Float).Sub(precise(v), want[i]), new(big.Float).Abs(want[i])
					allowed.Mul(allowed, precise(f.derived)).Add(allowed, precise(0x1p-1070))
					if miss.Abs(miss).Cmp(allowed) > 0 || v < f.low || v > f.high {
						t.Errorf("at %v: %v, want %.20g", x[i], v, want[i])
					}
				}
			})
		})
	}
}

func TestSpecialArguments(t *testing.T) {
	inf, nan := math.Inf(1), math.NaN()
	x := []float64{-inf, -math.MaxFloat64, -1e10, -746, 0, math.Nextafter(lastFinite, inf), 1e10, math.MaxFloat64, inf, nan, -nan, poison[float64]()}
	eachSet(t, func(t *testing.T) {
		for _, f := range elementary {
			want := []float64{f.low, f.low, f.low, f.low, f.atZero, f.high, f.high, f.high, f.high, nan, nan, nan}
			got := make([]float64, len(x))
			if f.apply(got, x); fmt.Sprint(got) != fmt.Sprint(want) {
				t.Errorf("%s(%v) = %v, want %v", f.name, x, got, want)
			}
		}
	})
}

func TestElementwiseInPlaceAtAnyLength(t *testing.T) {
	eachSet(t, func(t *testing.T) {
		rng := newRand()
		for _, f := range elementary {
			for n := range 40 {
				got := newFenced[float64](1, n, rng.NormFloat64)
				want := got.clone()
				for i := range n {
					f.apply(want.Row(0)[i:i+1], got.Row(0)[i:i+1])
				}
				f.apply(got.Row(0), got.Row(0))
				got.expect(t, want, fmt.Sprint(f.name, n))
			}
		}
	})
}
