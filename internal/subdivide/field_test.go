package subdivide

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/tubular/tubular/internal/expr"
	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/testnet"
)

func randomBox(rng *rand.Rand, n int) Box {
	b, size := Box{N: n}, math.Pow(10, 1-5*rng.Float64())
	for j := range n {
		c, r := rng.NormFloat64(), size*rng.Float64()*float64(min(rng.IntN(8), 1))
		b.X[j] = interval.I{Lo: c - r, Hi: c + r}
	}
	return b
}

// randomPoint favours corners, where enclosures are tightest.
func randomPoint(rng *rand.Rand, b Box) (p Point) {
	for j, x := range b.X[:b.N] {
		p[j] = min(max(x.Lo+(3*rng.Float64()-1)*(x.Hi-x.Lo), x.Lo), x.Hi)
	}
	return p
}

func jetsOf(f Field, b Box) []Jet {
	jets := make([]Jet, f.Outputs())
	f.NewEncloser().Enclose([]Box{b}, jets)
	return jets
}

// An oracle gives a function's value and gradient in plain floating point.
type oracle func(p Point) (float64, Point)

func marginOracle(n *graph.Graph) oracle {
	pass := graph.NewPass(n)
	return func(p Point) (value float64, grad Point) {
		s := pass.Forward(n, p[:n.Inputs])
		pass.Backward(n, graph.Margin{Plus: 0, Minus: 1}, grad[:n.Inputs])
		return s[0] - s[1], grad
	}
}

func near(x interval.I, v float64) bool {
	slack := 1e-12 * (1 + math.Abs(v))
	return x.Lo-slack <= v && v <= x.Hi+slack
}

// checkJet holds every promise of a Jet against the oracle. The Hessian is
// checked through the change of the gradient between two points.
func checkJet(t *testing.T, rng *rand.Rand, j *Jet, b Box, f oracle, derivatives bool) {
	t.Helper()
	centre := b.Centre()
	at, slope := f(centre)
	if !near(j.At, at) {
		t.Fatalf("value %v at the centre of %v is not in %v", at, b, j.At)
	}
	linear, rest := j.Linear(b)
	for range 8 {
		p := randomPoint(rng, b)
		value, grad := f(p)
		model := rest
		for a := range b.N {
			model = model.Shift(linear[a] * (p[a] - centre[a]))
			drift := interval.Point(slope[a])
			for c := range b.N {
				drift = drift.Add(j.Hess[a][c].Scale(p[c] - centre[c]))
			}
			if derivatives && (!near(j.Grad[a], grad[a]) || !near(j.Slope[a], slope[a]) || j.Smooth && !near(drift, grad[a])) {
				t.Fatalf("gradient %v at %v in %v escapes %+v", grad, p, b, j)
			}
		}
		if !near(j.Value, value) || !near(model, value) {
			t.Fatalf("value %v at %v in %v is not in %v and %v", value, p, b, j.Value, model)
		}
	}
}

func TestNetworkJetsHoldTheTruth(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, name := range activation.Names() {
		act, _ := activation.ByName(name)
		for trial := range 120 {
			n, gain := 1+trial%MaxDim, []float64{0.5, 2, 6}[trial%3]
			if act == activation.Exp {
				gain = 0.1
			}
			net := testnet.Random(rng, act, gain, append([]int{n, 5, 3, 4}[:2+rng.IntN(3)], 3)...)
			testnet.AddSkips(rng, net, gain/2)
			f := Network(WithMargins(net, graph.Margin{Plus: 0, Minus: 1}))
			for range 6 {
				b := randomBox(rng, n)
				checkJet(t, rng, &jetsOf(f, b)[0], b, marginOracle(net), true)
			}
		}
	}
}

func TestJetsOfProductsMaximaAndPartialActivations(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 8))
	acts := []activation.Func{activation.Tanh, activation.Sin, activation.Square, activation.Identity, activation.Log, activation.Sqrt, activation.Reciprocal}
	sharp := 0
	for trial := range 700 {
		n, act := 1+trial%3, acts[trial%len(acts)]
		net := testnet.Random(rng, act, 1, n, 2, 2, 2)
		testnet.AddJoins(rng, net)
		f, truth := Network(WithMargins(net, graph.Margin{Plus: 0, Minus: 1})), marginOracle(net)
		b := randomBox(rng, n)
		j := &jetsOf(f, b)[0]
		if value, _ := truth(randomPoint(rng, b)); j.Grad[0].Mag() <= math.MaxFloat64 {
			sharp++
			checkJet(t, rng, j, b, truth, true)
		} else if !math.IsNaN(value) && !near(j.Value, value) {
			t.Fatalf("%s: value %v in %v is not in %v", act.Name(), value, b, j.Value)
		}
	}
	if sharp < 400 {
		t.Errorf("only %d jets are finite", sharp)
	}
}

func TestNoSlopeIsClaimedAcrossAJump(t *testing.T) {
	for _, at := range []float64{0, 1000} {
		net := &graph.Graph{Inputs: 1, Layers: []graph.Layer{
			testnet.Layer(graph.Input, activation.Floor, [][]float64{{1}}, 0), testnet.Layer(0, nil, [][]float64{{1}}, 0),
		}}
		if j := jetsOf(Network(net), square(1, at, 0.1))[0]; j.Grad[0] != interval.Whole() || !j.Value.Contains(at) {
			t.Errorf("at %v: %+v", at, j)
		}
	}
}

// On boxes so small that only rounding is left, no slack is allowed.
func TestJetsCoverTheirRounding(t *testing.T) {
	rng := rand.New(rand.NewPCG(11, 12))
	for trial := range 150 {
		act := []activation.Func{activation.Tanh, activation.Softplus, activation.ReLU}[trial%3]
		net := testnet.Random(rng, act, 3, append([]int{2, 4, 3}[:1+trial/3%3], 2)...)
		b := square(2, 100*rng.NormFloat64(), math.Pow(10, -6-10*rng.Float64()))
		for k := range net.Layers[0].Bias {
			// The first sum cancels, so that its rounding is large beside its value.
			w := net.Layers[0].Terms[0].W.Mat().Data[2*k:]
			net.Layers[0].Bias[k] -= (w[0] + w[1]) * b.X[0].Lo
		}
		j := jetsOf(Network(WithMargins(net, graph.Margin{Plus: 0, Minus: 1})), b)[0]
		for _, p := range []Point{b.Centre(), randomPoint(rng, b), randomPoint(rng, b)} {
			s := testnet.PreciseScores(net, p[:2])
			margin, holder := new(big.Float).Sub(s[0], s[1]), j.Value
			if p == b.Centre() {
				holder = j.At
			}
			if margin.Cmp(big.NewFloat(holder.Lo)) < 0 || margin.Cmp(big.NewFloat(holder.Hi)) > 0 {
				t.Fatalf("trial %d: %v is not in %v", trial, margin, holder)
			}
		}
	}
}

// The true network may be any within the radii, and its units may deviate by Dev.
func TestJetsHonourRadiiAndDev(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for trial := range 400 {
		const rad = 1e-3
		truth := testnet.Random(rng, activation.Tanh, 2, 2, 2, 2, 2)
		stored := &graph.Graph{Inputs: 2}
		for _, l := range truth.Layers {
			blur := func(exact []float64) (val, radii []float64) {
				for _, v := range exact {
					val, radii = append(val, v+0.999*rad*float64(2*rng.IntN(2)-1)), append(radii, rad)
				}
				return val, radii
			}
			val, radii := blur(l.Terms[0].W.Mat().Data)
			l.Terms = []graph.Term{{From: l.Terms[0].From, W: graph.Dense(2, 2, val, radii)}}
			l.Bias, l.BiasRad = blur(l.Bias)
			stored.Layers = append(stored.Layers, l)
		}
		jumps := trial%2 == 1
		if jumps {
			// |tanh − erf| < 0.085 everywhere.
			stored.Layers[0].Act, stored.Layers[0].Dev = activation.Erf, 0.085
		}
		f, b := Network(WithMargins(stored, graph.Margin{Plus: 0, Minus: 1})), randomBox(rng, 2)
		checkJet(t, rng, &jetsOf(f, b)[0], b, marginOracle(truth), !jumps)
	}
}

func TestSections(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	formula, err := expr.Parse("tanh(x1*x2-x4)+x3^3*sigmoid(x1)")
	if err != nil {
		t.Fatal(err)
	}
	for range 200 {
		net := testnet.Random(rng, activation.GELU, 2, 4, 5, 4, 2)
		testnet.AddSkips(rng, net, 1)
		origin, axes := testnet.Normal(rng, 4, 1), [][]float64{testnet.Normal(rng, 4, 1), testnet.Normal(rng, 4, 1)}
		restricted := func(f oracle) oracle {
			return func(p Point) (value float64, grad Point) {
				var x Point
				for i := range origin {
					x[i] = origin[i] + p[0]*axes[0][i] + p[1]*axes[1][i]
				}
				value, g := f(x)
				for i := range origin {
					grad[0], grad[1] = grad[0]+g[i]*axes[0][i], grad[1]+g[i]*axes[1][i]
				}
				return value, grad
			}
		}
		plain := func(p Point) (value float64, grad Point) {
			value = formula.NewEvaluator().Gradient(grad[:], p[:])
			return value, grad
		}
		b, whole := randomBox(rng, 2), randomBox(rng, 4)
		section := Network(Section(WithMargins(net, graph.Margin{Plus: 0, Minus: 1}), origin, axes))
		checkJet(t, rng, &jetsOf(section, b)[0], b, restricted(marginOracle(net)), true)
		checkJet(t, rng, &jetsOf(FormulaSection([]*expr.Expr{formula}, origin, axes), b)[0], b, restricted(plain), true)
		checkJet(t, rng, &jetsOf(Formulas(4, formula), whole)[0], whole, plain, true)
	}
}

func square(n int, centre, r float64) Box {
	b := Box{N: n}
	for j := range n {
		b.X[j] = interval.I{Lo: centre - r, Hi: centre + r}
	}
	return b
}

func TestNetworkJetsAreTight(t *testing.T) {
	net := testnet.Random(rand.New(rand.NewPCG(7, 8)), activation.Tanh, 2, 2, 32, 32, 2)
	const r = 1e-4
	j := jetsOf(Network(WithMargins(net, graph.Margin{Plus: 0, Minus: 1})), square(2, 0.3, r))[0]
	if linear := 2 * r * (j.Slope[0].Mag() + j.Slope[1].Mag()); j.Value.Width() > 1.001*linear {
		t.Errorf("the range has width %v, and the linear part %v", j.Value.Width(), linear)
	}
	if j.At.Width() > 1e-10 || j.Slope[0].Width() > 1e-9 || j.Hess[0][1].Width() > 0.5 {
		t.Errorf("a loose jet: %+v", j)
	}
}

func TestOverflowProvesNothing(t *testing.T) {
	net := &graph.Graph{Inputs: 1, Layers: []graph.Layer{
		testnet.Layer(graph.Input, activation.Exp, [][]float64{{1000}, {1000}}, 0, 0),
		testnet.Layer(0, nil, [][]float64{{1, -1}}, 0),
	}}
	for _, b := range []Box{square(1, 5, 1), square(1, 0, 2), square(1, 5, 0), square(1, 0, 1e308)} {
		if j := jetsOf(Network(net), b)[0]; !j.Value.Contains(0) || !j.At.Contains(0) || !j.Grad[0].Contains(0) || !j.Hess[0][0].Contains(0) {
			t.Errorf("the zero function over %v gave %+v", b, j)
		}
	}
}

func TestBatchDoesNotMatter(t *testing.T) {
	rng := rand.New(rand.NewPCG(9, 10))
	f := Network(testnet.Random(rng, activation.ELU(0.5), 2, 3, 17, 9, 2))
	boxes, jets := make([]Box, 70), make([]Jet, 140)
	for i := range boxes {
		boxes[i] = randomBox(rng, 3)
	}
	f.NewEncloser().Enclose(boxes, jets)
	for i, b := range boxes {
		if alone := jetsOf(f, b); alone[1] != jets[2*i+1] {
			t.Fatalf("box %d: %+v alone, %+v in a batch", i, alone[1], jets[2*i+1])
		}
	}
}

func BenchmarkEnclose(b *testing.B) {
	for _, r := range []float64{1, 0.01} {
		for _, sizes := range [][]int{{2, 32, 32, 2}, {4, 8, 2}} {
			b.Run(fmt.Sprint(sizes, r), func(b *testing.B) {
				net := testnet.Random(rand.New(rand.NewPCG(1, 1)), activation.Tanh, 2, sizes...)
				enc := Network(WithMargins(net, graph.Margin{Plus: 0, Minus: 1})).NewEncloser()
				boxes, jets := []Box{square(sizes[0], 0.3, r), square(sizes[0], -0.1, r)}, make([]Jet, 2)
				for b.Loop() {
					enc.Enclose(boxes, jets)
				}
			})
		}
	}
}
