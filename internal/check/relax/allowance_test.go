package relax

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/question"
	"github.com/tubular/tubular/internal/testnet"
)

// In a whole pass, one allowance for rounding hides the loss of another. Each of
// these tests isolates one.

// sumOfProducts returns x₀·x₁ + x₂·x₃ + …, exactly.
func sumOfProducts(x ...float64) *big.Rat {
	sum := new(big.Rat)
	for i := 0; i < len(x); i += 2 {
		sum.Add(sum, new(big.Rat).Mul(rat(x[i]), rat(x[i+1])))
	}
	return sum
}

// holding returns a relaxer whose batch is the one function constant + a·v.
func holding(region question.Region, constant float64, a []float64) *Relaxer {
	zeros := make([]float64, len(a))
	r := started(&graph.Graph{Inputs: len(a), Layers: []graph.Layer{
		testnet.Layer(graph.Input, nil, [][]float64{zeros, zeros}, 0, 0),
	}}, region)
	r.begin(1)
	r.step.Admit(r.all[:len(a)])
	copy(r.step.Values.Data, a)
	r.listFunctions()
	r.consts[0] = constant
	return r
}

// Two huge pushes cancel, and take the margin's own slope with them.
func TestInputTermsAllowForTheirRounding(t *testing.T) {
	for reader := range 3 {
		w, b, out := [][]float64{{1, 1}, {1, 1}, {1, 1}}, make([]float64, 3), make([]float64, 3)
		z, m := Ranges{make([]interval.I, 3)}, []Multiplier{{Unit: 0}, {Unit: 1}, {Unit: 2}}
		w[reader], b[reader], out[reader] = []float64{1, 0}, 2, 1
		z[0][reader], m[reader].Slope = interval.I{Lo: 1, Hi: 3}, [2]float64{1, -1}
		m[(reader+1)%3].Push, m[(reader+2)%3].Push = 0x1p60, -0x1p60
		r := started(testnet.Margin(activation.ReLU, w, b, out, 0), question.Region{Norm: question.LInf, Radius: 1})
		// The step (−1, 1) keeps every unit in its range, and has the margin 1.
		if bound := r.tunedLead(z, m...).At(1); bound > 1 {
			t.Errorf("the bound %v exceeds the margin 1", bound)
		}
	}
}

// Each layer takes from the margin a little less than its bias can register.
func TestBiasesAllowForTheSumOfConstants(t *testing.T) {
	const depth, share = 40, 0x1p-55
	n := &graph.Graph{Inputs: 1}
	out := graph.Layer{Bias: []float64{1.5, 0}}
	for l := range depth {
		n.Layers = append(n.Layers, testnet.Layer(graph.Input, activation.ReLU, [][]float64{{0}}, 1))
		out.Terms = append(out.Terms, graph.Term{From: l, W: graph.Dense(2, 1, []float64{-share, 0}, nil)})
	}
	n.Layers = append(n.Layers, out)
	bound := started(n, question.Region{Radius: 1}).lead()
	if rat(bound).Cmp(sumOfProducts(1, 1.5, -depth, share)) > 0 {
		t.Errorf("the bound %v exceeds the margin", bound)
	}
}

func TestShiftsLeaveRoomForTheirUse(t *testing.T) {
	rng := rand.New(rand.NewPCG(12, 12))
	for range 200 {
		x := testnet.Normal(rng, 4, 1)
		for i := range x {
			x[i] = math.Ldexp(x[i], rng.IntN(40))
		}
		w, bias, slope, floor := x[0], x[1], x[2], x[3]
		r := started(testnet.Margin(activation.Tanh, [][]float64{{w}}, []float64{bias}, []float64{1}, 0), question.Region{Radius: 1})
		shift, steep := r.newLine(0, 0, 1, slope, floor).Shift, math.Abs(slope)
		// The shift goes into a long sum, and the slope into one product.
		most := sumOfProducts(1, floor, slope, bias, -steep, r.state[0].slack[0], -r.gamma, math.Abs(shift), -0x1p-53*steep, math.Abs(w))
		if rat(shift).Cmp(most) > 0 {
			t.Fatalf("the shift %v exceeds %v", shift, most.FloatString(20))
		}
	}
}

func TestConesAllowForTheSumOfTheirSlope(t *testing.T) {
	a := make([]float64, 4000)
	for j := range a {
		a[j] = 0x1p-54
	}
	a[0] = 1
	slope := holding(question.Region{Norm: question.LInf, Radius: 1}, 0, a).cone(0).Slope
	if rat(slope).Cmp(sumOfProducts(1, 1, float64(len(a)-1), a[1])) < 0 {
		t.Errorf("the slope %v is too small", slope)
	}
}

func TestCornersAllowForTheirSum(t *testing.T) {
	a := slices.Repeat([]float64{0x1p-54}, 4000)
	a[0] = 1
	least := holding(question.Region{Norm: question.LInf, Radius: 1}, 0, a).minimise(0)[0]
	if rat(-least).Cmp(sumOfProducts(1, 1, float64(len(a)-1), a[1])) < 0 {
		t.Errorf("the least value %v is too large", least)
	}
}

// The box is one point, at which each small weight is lost when it is added to the first.
func TestRangesOverABoxAllowForItsMiddle(t *testing.T) {
	w, ones := slices.Repeat([]float64{0x1p-54}, 4000), slices.Repeat([]float64{1}, 4000)
	w[0] = 1
	n := testnet.Margin(activation.ReLU, [][]float64{w}, []float64{0}, []float64{1}, 0)
	z := started(n, question.Region{Norm: question.LInf, Radius: 1, Lo: ones, Hi: ones}).z[0][0]
	if !holds(z, exactly(n, ones)[0][0]) || z.Width() > 1e-10 {
		t.Errorf("the range is %v", z)
	}
}

// The unit is dead, but its output may be off by Dev.
func TestADeadUnitKeepsItsDeviation(t *testing.T) {
	n := testnet.Margin(activation.ReLU, [][]float64{{1}}, []float64{-5}, []float64{1}, 1)
	n.Layers[0].Dev = 0.5
	if bound := started(n, question.Region{Radius: 1}).lead(); bound > 0.5 {
		t.Errorf("the bound %v exceeds the margin 0.5", bound)
	}
}

// Where offset + v ≤ 0, the function constant − w·v is least at v = −offset, and
// there it nearly vanishes.
func TestCutsAllowForTheirRounding(t *testing.T) {
	rng := rand.New(rand.NewPCG(13, 13))
	for range 200 {
		w, offset := 1+rng.Float64(), rng.Float64()
		r := holding(question.Region{Radius: 1}, -w*offset, []float64{-w})
		least := sumOfProducts(1, r.consts[0], w, offset)
		r.cut = cut{normal: []float64{1}, offset: offset, length: 1, size: offset + 1}
		r.addCut(0)
		if bound := r.cone(0).At(1); rat(bound).Cmp(least) > 0 || bound < -1e-12 {
			t.Fatalf("the bound is %v, and the least value %v", bound, least.FloatString(30))
		}
	}
}

// The biases overflow upward before the two layers bring the margin below zero.
func TestAnOverflowedBoundCutsNothing(t *testing.T) {
	n := &graph.Graph{Inputs: 1}
	out := graph.Layer{Bias: []float64{1e308, -1e308}}
	for l := range 2 {
		n.Layers = append(n.Layers, testnet.Layer(graph.Input, activation.ReLU, [][]float64{{0}}, 1e10))
		out.Terms = append(out.Terms, graph.Term{From: l, W: graph.Dense(2, 1, []float64{-1.5e298, 0}, nil)})
	}
	n.Layers = append(n.Layers, out)
	r := started(n, question.Region{Radius: 1})
	z, slope := NewRanges(n), [2]float64{1, -1}
	z.Set(r.z)
	r.tunedLead(z, Multiplier{Slope: slope}, Multiplier{Layer: 1, Slope: slope})
	if r.Narrow(chords).Empty() || r.cut.active {
		t.Errorf("the cut %v + a·v ≤ 0 is used, though the margin is negative everywhere", r.cut.offset)
	}
}

// A table only proposes, so it may point at a kink or out of its piece.
func TestFloorsHoldWhateverTheTablesSay(t *testing.T) {
	rng := rand.New(rand.NewPCG(14, 14))
	for _, act := range testnet.Activations() {
		for _, sign := range []float64{1, -1} {
			c := newCurve(testnet.Sloppy{Func: act, Side: sign}, sign)
			for _, b := range c.bowls {
				for i := range b.table.knots {
					b.table.knots[i] = knot{z: []float64{b.lo, b.hi, math.NaN(), 3 * rng.NormFloat64()}[rng.IntN(4)]}
				}
			}
			for range 150 {
				p, s := randomSpan(rng, c.act), sign*1.5*rng.Float64()
				if got, want := floorOf(c, p, s), sampledFloor(c, p, s); got > want {
					t.Fatalf("%v·%s on [%v, %v], slope %v: floor %v, sampled %v", sign, act.Name(), p.Lo, p.Hi, s, got, want)
				}
			}
		}
	}
}

// A unit that is linear where it is used has no residual but for rounding.
func TestFitsAllowForTheirRounding(t *testing.T) {
	rng := rand.New(rand.NewPCG(15, 15))
	for range 200 {
		r := started(testnet.Margin(activation.Tanh, [][]float64{{1}}, []float64{0}, []float64{1}, 0), question.Region{Radius: 1})
		lo, a := 1+rng.Float64(), 1+rng.Float64()
		hi := interval.Up(lo)
		r.begin(2)
		r.step.Admit(r.all[:1])
		r.listFunctions()
		r.byFunction.Row(0)[0], r.byFunction.Row(1)[0], r.consts[0], r.consts[1] = a, -a, lo, -hi
		r.batch = append(r.batch[:0], 0)
		r.fitBatch(0)
		if p := &r.state[0].pool; max(p.centre[0]-lo, hi-p.centre[0]) > p.residual[0] {
			t.Fatalf("%v ± %v does not hold [%v, %v]", p.centre[0], p.residual[0], lo, hi)
		}
	}
}

// The box leaves out 0. Its first term overflows downward, and the others outweigh it.
func TestAnOverflowedBoxProvesNothing(t *testing.T) {
	region := question.Region{Norm: question.LInf, Radius: 10, Lo: []float64{2, -1.5, -1.5}, Hi: []float64{3, 0, 0}}
	if bound := holding(region, 0, []float64{1e308, 1e308, 1e308}).cone(0).At(10); bound > -1e308 {
		t.Errorf("the bound is %v, and the least value −1e308", bound)
	}
}
