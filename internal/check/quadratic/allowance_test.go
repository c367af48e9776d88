package quadratic

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/precise"
	"github.com/tubular/tubular/internal/testnet"
)

// In a whole check, a larger allowance hides the loss of each of these.

func checkOffset(net *graph.Graph, offset, mu float64) float64 {
	f, cert := graph.NewFrame(net, nil), NewCertificate(net.Units())
	cert.Mu = mu
	return NewChecker(f).Check(net, graph.Margin{Plus: 0, Minus: 1, Offset: interval.Point(offset)}, cert, scopeOf(f, net, 1))
}

// Each unit takes from the margin a little less than its offset can register.
func TestTheLastSumPaysForItsRounding(t *testing.T) {
	const units, share = 40, 0x1p-55
	net := testnet.Margin(activation.ReLU, slices.Repeat([][]float64{{0}}, units), slices.Repeat([]float64{1}, units), slices.Repeat([]float64{-share}, units), 0)
	if bound, least := checkOffset(net, 1, 1), 1-units*share; bound > least || bound < 0.99 {
		t.Errorf("proved %v, and the least value is %v", bound, least)
	}
}

// The product of the multiplier and the offset is lost. Any further such term would be too.
func TestUnderflowIsPaidFor(t *testing.T) {
	if bound := checkOffset(testnet.Margin(activation.ReLU, [][]float64{{0}}, []float64{0}, []float64{0}, 0), -0x1p-600, 0x1p-600); bound > -hugeValue*0x1p-1074 || math.IsInf(bound, -1) {
		t.Errorf("proved %v", bound)
	}
	net, cert := chain(1, 0), NewCertificate(1)
	net.Output().Terms[0].W, cert.Anchor[0] = graph.Dense(2, 1, []float64{0x1p-1060, 0}, nil), 0x1p-20
	if _, c, _ := checkWithin(net, cert, 1); c.centre[1] != 0 || !(c.noise[1] > 0) {
		t.Errorf("a score of 2⁻¹⁰⁸⁰ is taken to be %v ± %v", c.centre[1], c.noise[1])
	}
}

// A large slope makes the second layer's row of J, and its rounding, far larger than any value.
func TestDriftHoldsTheRoundingOfJ(t *testing.T) {
	net, cert := chain(2, 1), NewCertificate(2)
	cert.Penalty[0] = 1e-30
	if _, c, _ := checkWithin(net, cert, 1); !(c.spread[1] >= c.form.rowErr[1] && c.form.rowErr[1] > 0.1) {
		t.Errorf("the drift is %v, and a row of J errs by %v", c.spread[1], c.form.rowErr[1])
	}
}

// The bias may be off by far more than the remainder, so nothing bounds the length of w.
func TestTooMuchDriftProvesNothing(t *testing.T) {
	net, cert := chain(2, 1), NewCertificate(2)
	net.Layers[0].BiasRad, cert.Slope[0], cert.Penalty[0] = []float64{1}, 1, 100
	if bound, _, _ := checkWithin(net, cert, 1); !math.IsInf(bound, -1) {
		t.Errorf("proved %v", bound)
	}
}

func TestRootsOnlyRaiseTheCurvatures(t *testing.T) {
	curvatures := testnet.Normal(rand.New(rand.NewPCG(13, 13)), 100, 1)
	f := NewForm(graph.NewFrame(testnet.Random(rand.New(rand.NewPCG(1, 1)), activation.Tanh, 1, 1, 100, 2), nil))
	f.choose(curvatures)
	for i, k := range f.active {
		root := precise.F(f.root[i])
		if used := precise.Mul(root, precise.F(math.Copysign(f.root[i], curvatures[k]))); used.Cmp(precise.F(curvatures[k])) < 0 {
			t.Fatalf("the curvature %v is taken as %v", curvatures[k], used)
		}
	}
}

// The curvature 1/V must be finite, and its row of the factor short enough for the shift to cover.
func TestVariancesAreNeverTiny(t *testing.T) {
	for _, weight := range []float64{0, 1} {
		f := NewForm(graph.NewFrame(chain(1, weight), nil))
		if !f.Factor([]float64{-1e4}, []float64{0}, []float64{0}) || !(f.variances()[0] > weight/64) {
			t.Errorf("with the weight %v, the variance is %v", weight, f.variances())
		}
	}
}

func TestVariancesLeaveRoomForTheShift(t *testing.T) {
	f, zero := NewForm(graph.NewFrame(chain(1, 1), nil)), []float64{0}
	if !f.Factor(zero, zero, zero) || !f.Factor([]float64{1 / f.variances()[0]}, zero, zero) {
		t.Error("the form is not proved with the further curvature")
	}
}

func TestScanRoundsItsSupremaUp(t *testing.T) {
	rng := rand.New(rand.NewPCG(14, 14))
	for range 100 {
		units := []unit{{lo: 1, hi: 1, centre: rng.Float64() / 1024}}
		if new(scanner).minimise(activation.Tanh, units, 1); precise.F(units[0].far).Cmp(precise.Sub(precise.F(1), precise.F(units[0].centre))) < 0 {
			t.Fatalf("%+v, but δ is larger", units[0])
		}
		// S starts at s, and may climb at the rate steep for half of the cell.
		s, steep := rng.Float64(), rng.Float64()/1024
		_, rest, _ := new(unit).over(&node{z: 0, s: s}, &node{z: 2, s: s}, [5]float64{1: steep}, true)
		if precise.F(rest).Cmp(precise.Add(precise.F(s), precise.F(steep))) < 0 {
			t.Fatalf("%v is less than %v + %v", rest, s, steep)
		}
	}
	// On a single point, S′ is one computed slope.
	units := []unit{{m: 1}}
	if new(scanner).minimise(testnet.Sloppy{Func: activation.Identity, Side: 1}, units, 1); !(units[0].steep > 2*activation.Tol) {
		t.Errorf("%+v leaves no room for the error of a slope", units[0])
	}
}
