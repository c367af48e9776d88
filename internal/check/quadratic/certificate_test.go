package quadratic

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/tubular/tubular/internal/check/relax"
	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/precise"
	"github.com/tubular/tubular/internal/question"
	"github.com/tubular/tubular/internal/testnet"
)

var scanActivations = []activation.Func{
	activation.Tanh, activation.Sigmoid, activation.Softplus, activation.GELU, activation.SiLU, activation.Mish,
	activation.Gaussian, activation.Arctan, activation.ReLU, activation.HardSwish, activation.Softsign, activation.ELU(1.5),
}

// sampledPhi returns the least φ and the largest |S| on a fine grid.
func sampledPhi(act activation.Func, u unit) (least, rest float64) {
	z, h := make([]float64, 4001), make([]float64, 4001)
	for i := range z {
		z[i] = min(u.hi, u.lo+(u.hi-u.lo)*float64(i)/4000)
	}
	act.Eval(h, nil, z)
	least = math.Inf(1)
	for i := range z {
		delta, eta := z[i]-u.centre, h[i]-u.anchor
		s := eta - u.m*delta
		least, rest = min(least, u.q*eta-u.p*delta+(u.a*delta*delta-u.tau*s*s)/2), max(rest, math.Abs(s))
	}
	return least, rest
}

// A huge tolerance stops the scan at its first cells, where only the bound on the
// fourth derivative keeps it sound.
func TestScanBoundsEachUnitAtAnyTolerance(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	var s scanner
	for i := range 1200 {
		act, v := scanActivations[i%len(scanActivations)], testnet.Normal(rng, 8, 1)
		half := math.Exp(rng.Float64()*4 - 2)
		u := unit{lo: v[0] - half, hi: v[0] + half, centre: v[1], anchor: v[2], p: v[3] / 4, q: v[4], a: v[5] / 20, m: v[6] / 2}
		u.tau = float64(i/12%2) * math.Abs(v[7])
		least, rest := sampledPhi(act, u)
		for _, tol := range []float64{1e9, 1e-2, 1e-6} {
			units := []unit{u}
			if !s.minimise(act, units, tol) || units[0].least > least || units[0].rest < rest {
				t.Fatalf("%s, tolerance %g: %+v, but φ reaches %v and S %v", act.Name(), tol, units[0], least, rest)
			}
			if units[0].least < least-tol-0.01 {
				t.Fatalf("%s, tolerance %g: %v is far below %v", act.Name(), tol, units[0].least, least)
			}
		}
	}
}

// Where φ is monotone the scan's bound is one computed value, less its rounding.
func TestScanPaysForRounding(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	var s scanner
	for range 100 {
		lo := rng.Float64()
		units := []unit{{lo: lo, hi: lo + 1e-3, centre: lo, q: 1}}
		if !s.minimise(activation.Tanh, units, 1) || precise.F(units[0].least).Cmp(precise.Tanh(precise.F(lo))) > 0 {
			t.Fatalf("%v exceeds tanh(%v)", units[0].least, lo)
		}
	}
}

// explicitTop builds J one column at a time, and returns the top eigenvalue of Jᵀ·a·J.
func explicitTop(net *graph.Graph, cert *Certificate) float64 {
	units := net.Units()
	j := mat.NewDense(units, net.Inputs+units, nil)
	for col := range net.Inputs + units {
		w, passed, k := make([]float64, net.Inputs+units), net.PerUnit(), 0
		w[col] = 1
		for l, layer := range net.Hidden() {
			for _, t := range layer.Terms {
				t.W.AddMul(passed[l], t.Source(w[:net.Inputs], passed))
			}
			for i, delta := range passed[l] {
				j.Set(k, col, delta)
				passed[l][i] = cert.Slope[k]*delta + w[net.Inputs+k]/math.Sqrt(cert.Penalty[k])
				k++
			}
		}
	}
	var form mat.Dense
	form.Product(j.T(), mat.NewDiagDense(units, cert.Curvature), j)
	var eigen mat.EigenSym
	eigen.Factorize(mat.NewSymDense(net.Inputs+units, form.RawMatrix().Data), false)
	return eigen.Values(nil)[net.Inputs+units-1]
}

// wildCertificate returns a random network, and random multipliers whose form has
// the given top eigenvalue.
func wildCertificate(rng *rand.Rand, top float64) (*graph.Graph, *Certificate) {
	for {
		sizes := []int{1 + rng.IntN(6)}
		for range 1 + rng.IntN(3) {
			sizes = append(sizes, 1+rng.IntN(4))
		}
		net := testnet.Random(rng, scanActivations[rng.IntN(len(scanActivations))], 1.5, append(sizes, 2)...)
		testnet.AddSkips(rng, net, 1)
		n := net.Units()
		cert := &Certificate{
			Mu: rng.Float64(), Multiplier: testnet.Normal(rng, n, 0.1), Anchor: testnet.Normal(rng, n, 0.3),
			Curvature: testnet.Normal(rng, n, 1), Slope: testnet.Normal(rng, n, 0.5), Slack: 1e-6,
		}
		for range n {
			cert.Penalty = append(cert.Penalty, 0.01+rng.Float64()/4)
		}
		if now := explicitTop(net, cert); now > 0.1 {
			for k := range cert.Curvature {
				cert.Curvature[k] *= top / now
			}
			return net, cert
		}
	}
}

func TestFormIsProvedJustWhenPositive(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	for i := range 400 {
		top := []float64{1 - 1e-5, 1 + 1e-12}[i%2]
		net, cert := wildCertificate(rng, top)
		if got := NewForm(graph.NewFrame(net, nil)).Factor(cert.Curvature, cert.Slope, cert.Penalty); got != (top < 1) {
			t.Fatalf("case %d: top eigenvalue %v, but proved is %v", i, top, got)
		}
	}
}

// These forms are negative by less than their rounding.
func TestFormIsNotProvedByRounding(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 4))
	for range 300 {
		row, square := testnet.Normal(rng, 1, 1), precise.F(0)
		rows := make([][]float64, 40)
		for i := range rows {
			rows[i] = []float64{row[0] * (1 + rng.Float64())}
			square = precise.Add(square, precise.Mul(precise.F(rows[i][0]), precise.F(rows[i][0])))
		}
		// The negative units cancel all but a thousandth of the positive ones.
		a, _ := precise.Quo(precise.F(1), square).Float64()
		curve := make([]float64, 80)
		for i := range rows {
			curve[i], curve[40+i] = 1001*a*(1+1e-15), -1000*a
		}
		net := &graph.Graph{Inputs: 1, Layers: []graph.Layer{
			testnet.Layer(graph.Input, activation.Tanh, append(rows, rows...), make([]float64, 80)...),
			testnet.Layer(0, nil, [][]float64{curve, curve}, 0, 0),
		}}
		if NewForm(graph.NewFrame(net, nil)).Factor(curve, make([]float64, 80), make([]float64, 80)) {
			t.Fatal("a negative form was proved")
		}
	}
}

// lead is that of class 0 over class 1.
var lead = graph.Margin{Plus: 0, Minus: 1}

// tangents proposes the mean of the slopes at a span's ends.
func tangents(dst []float64, _ int, over []relax.Span) {
	for k, p := range over {
		dst[k], dst[len(over)+k] = (p.DLo+p.DHi)/2, -(p.DLo+p.DHi)/2
	}
}

func scopeOf(f *graph.Frame, net *graph.Graph, radius float64) Scope {
	z, _ := relax.NewPlan(f).NewRelaxer().Ranges(net, question.Region{Radius: radius}, nil, relax.Advisor{Slopes: tangents}, nil)
	return Scope{Radius: radius, Z: z.Flat()}
}

func TestCheckAndConfineHoldWhateverIsProposed(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 5))
	ties, narrowed := 0, 0
	for i := range 300 {
		net, cert := wildCertificate(rng, 0.2+0.79*rng.Float64())
		f, pass := graph.NewFrame(net, nil), graph.NewPass(net)
		whole, scope, c := scopeOf(f, net, 1), scopeOf(f, net, 1), NewChecker(f)
		bound := c.Check(net, lead, cert, scope)
		left := c.Confine(scope)
		if math.IsInf(bound, 0) {
			t.Fatalf("case %d: nothing was proved", i)
		}
		for k := range scope.Z {
			if scope.Z[k].Lo > whole.Z[k].Lo {
				narrowed++
			}
		}
		for range 500 {
			v := testnet.Normal(rng, net.Inputs, 0.4)
			length, scores := graph.Norm(v), pass.Forward(net, v)
			if length > 1 {
				continue
			}
			if value := length*length/2 + cert.Mu*(scores[0]-scores[1]); value < bound {
				t.Fatalf("case %d: %v is below the bound %v", i, value, bound)
			}
			if scores[0] > scores[1] {
				continue
			}
			ties++
			for k, z := range pass.Z[0][:net.Units()] {
				if !left || z < scope.Z[k].Lo || z > scope.Z[k].Hi {
					t.Fatalf("case %d: a tie with unit %d at %v was cut off", i, k, z)
				}
			}
		}
	}
	if ties < 1000 || narrowed < 5 {
		t.Errorf("only %d ties and %d narrowed ranges were tried", ties, narrowed)
	}
}

// The margin 3 − relu(v + 2) has its zero at 1, and this certificate is exact for it.
func TestCheckPaysForRadiiAndDeviation(t *testing.T) {
	for _, c := range []struct {
		name string
		edit func(*graph.Graph)
		want float64
	}{
		{"exact", func(*graph.Graph) {}, 1},
		{"bias", func(n *graph.Graph) { n.Layers[0].BiasRad = []float64{1e-4} }, 1 - 1e-4},
		{"input weight", func(n *graph.Graph) { testnet.Loosen(&n.Layers[0].Terms[0], 1e-4) }, 1 / (1 + 1e-4)},
		{"output weight", func(n *graph.Graph) { testnet.Loosen(&n.Layers[1].Terms[0], 0, 1e-4) }, 3/(1+1e-4) - 2},
		{"deviation", func(n *graph.Graph) { n.Layers[0].Dev = 1e-4 }, 1 - 1e-4},
	} {
		net := &graph.Graph{Inputs: 1, Layers: []graph.Layer{
			testnet.Layer(graph.Input, activation.ReLU, [][]float64{{1}}, 2),
			testnet.Layer(0, nil, [][]float64{{0}, {1}}, 3, 0),
		}}
		c.edit(net)
		cert := NewCertificate(1)
		cert.Mu, cert.Multiplier[0], cert.Anchor[0] = 1, -1, 3
		f := graph.NewFrame(net, nil)
		scope := scopeOf(f, net, 1.5)
		if got := Distance(NewChecker(f).Check(net, lead, cert, scope)); got >= c.want || got < 1-100*(1-c.want)-1e-10 {
			t.Errorf("%s: proved %v, and the distance can be %v", c.name, got, c.want)
		}
	}
}

func TestCheckRefusesNonsense(t *testing.T) {
	rng := rand.New(rand.NewPCG(6, 6))
	for name, spoil := range map[string]func(*Certificate, Scope){
		"NaN multiplier":   func(c *Certificate, _ Scope) { c.Multiplier[0] = math.NaN() },
		"NaN curvature":    func(c *Certificate, _ Scope) { c.Curvature[0] = math.NaN() },
		"huge anchor":      func(c *Certificate, _ Scope) { c.Anchor[0] = 1e200 },
		"negative mu":      func(c *Certificate, _ Scope) { c.Mu = -1 },
		"negative penalty": func(c *Certificate, _ Scope) { c.Penalty[len(c.Penalty)-1] = -1 },
		"infinite range":   func(_ *Certificate, s Scope) { s.Z[0].Hi = math.Inf(1) },
		"NaN range":        func(_ *Certificate, s Scope) { s.Z[0].Lo = math.NaN() },
	} {
		net, cert := wildCertificate(rng, 0.5)
		f := graph.NewFrame(net, nil)
		scope := scopeOf(f, net, 1)
		spoil(cert, scope)
		if bound := NewChecker(f).Check(net, lead, cert, scope); !math.IsInf(bound, -1) || Distance(bound) != 0 {
			t.Errorf("%s gave the bound %v", name, bound)
		}
	}
}
