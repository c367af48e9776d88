package dataset

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/tubular/tubular/internal/testnet"
)

func TestScaleFromTheData(t *testing.T) {
	train := &Data{Rows: [][]float64{{1e9 + 2, 0.1}, {1e9 + 4, 0.1}, {1e9 + 4, 0.1}, {1e9 + 10, 0.1}}}
	for by, want := range map[string]float64{"std": 3, "range": 8} {
		m := Metric{ScaleBy: by, ScaleFrom: train, Freeze: []string{"-1"}}
		if err := ResolveMetric(&m, 2, &Data{Rows: [][]float64{{0, 0}, {1, 1}}}); err != nil || math.Abs(m.Scale[0]-want) > 1e-6 || m.Scale[1] != 0 {
			t.Errorf("%s: scale %v, error %v", by, m.Scale, err)
		}
		if m.Freeze = nil; ResolveMetric(&m, 2, nil) == nil {
			t.Errorf("%s: a constant column was given a unit", by)
		}
	}
}

func TestLengthEnclosesTheExactNorm(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	exact := func(x float64) *big.Rat { return new(big.Rat).SetFloat64(x) }
	square := func(x *big.Rat) *big.Rat { return x.Mul(x, x) }
	for range 300 {
		size := math.Ldexp(1, rng.IntN(1800)-900)
		x, from, scale := testnet.Normal(rng, 5, size), testnet.Normal(rng, 5, size), []float64{0.1, 3, 0, 1, 7}
		sum := new(big.Rat)
		for j, s := range scale {
			if s != 0 {
				d := new(big.Rat).Sub(exact(x[j]), exact(from[j]))
				sum.Add(sum, square(d.Quo(d, exact(s))))
			}
		}
		got := Length(x, from, scale, NormEuclidean)
		if square(exact(got.Lo)).Cmp(sum) > 0 || square(exact(got.Hi)).Cmp(sum) < 0 || got.Hi > got.Lo*(1+1e-13) {
			t.Fatalf("length(%v, %v) = %v", x, from, got)
		}
	}
}
