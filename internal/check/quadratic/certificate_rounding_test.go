package quadratic

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/precise"
	"github.com/tubular/tubular/internal/testnet"
)

// Each case here leans on one term of an error bound, so that no other can cover for it.

var identity = activation.LeakyReLU(1)

// chain returns the network with the margin −w·v, through that many linear units.
func chain(depth int, w float64) *graph.Graph {
	net := &graph.Graph{Inputs: 1}
	for l := range depth {
		net.Layers = append(net.Layers, testnet.Layer(l-1, identity, [][]float64{{w}}, 0))
		w = 1
	}
	net.Layers = append(net.Layers, testnet.Layer(depth-1, nil, [][]float64{{0}, {1}}, 0, 0))
	return net
}

func checkWithin(net *graph.Graph, cert *Certificate, radius float64) (float64, *Checker, Scope) {
	f := graph.NewFrame(net, nil)
	c, scope := NewChecker(f), scopeOf(f, net, radius)
	return c.Check(net, lead, cert, scope), c, scope
}

// Adding one huge thing to both scores leaves the margin as it was, but not its rounding.
func TestCheckPaysForCancellation(t *testing.T) {
	const huge = 0x1p36
	rng := rand.New(rand.NewPCG(7, 7))
	for name, add := range map[string]func(*graph.Layer){
		"bias":   func(l *graph.Layer) { l.Bias = []float64{huge, huge} },
		"weight": func(l *graph.Layer) { l.Terms[0].W = graph.Dense(2, 1, []float64{huge, huge + 1}, nil) },
		"skip": func(l *graph.Layer) {
			l.Terms = append(l.Terms, graph.Term{From: graph.Input, W: graph.Dense(2, 1, []float64{huge, huge}, nil)})
		},
	} {
		for range 50 {
			w, mu := 0.5+rng.Float64(), 0.5+rng.Float64()
			net, cert := chain(1, w), NewCertificate(1)
			add(net.Output())
			cert.Mu, cert.Multiplier[0], cert.Anchor[0] = mu, -mu, rng.Float64()
			least := -mu * mu * w * w / 2
			if bound, _, _ := checkWithin(net, cert, 3); bound > least || bound < least-0.5 {
				t.Fatalf("%s: proved %v, and the least value is %v", name, bound, least)
			}
		}
	}
}

// These certificates put no multiplier on the uncertain unit, so only the drift of step 4
// pays for its radius. With the bias at its upper end, ½v² − v − rad has the least
// value −½ − rad.
func TestCheckPaysForDrift(t *testing.T) {
	const rad = 0.1
	for name, cert := range map[string]*Certificate{
		"curvature": {Curvature: []float64{0.99}, Slope: []float64{0}, Penalty: []float64{0}},
		"penalty":   {Curvature: []float64{0, 0.98}, Slope: []float64{1, 0}, Penalty: []float64{100, 0}},
	} {
		depth := len(cert.Curvature)
		cert.Mu, cert.Multiplier, cert.Anchor = 1, make([]float64, depth), make([]float64, depth)
		net := chain(depth, 1)
		net.Layers[0].BiasRad = []float64{rad}
		if bound, _, _ := checkWithin(net, cert, 2); bound > -0.5-rad || math.IsInf(bound, -1) {
			t.Errorf("%s: proved %v, and the least value can be %v", name, bound, -0.5-rad)
		}
	}
}

// A weight of 0 ± 1 on an output that can reach 1000 can take that from the margin,
// wherever the certificate puts the output's size.
func TestCheckMultipliesRadiusBySize(t *testing.T) {
	for name, c := range map[string]struct{ weight, bias, dev, anchor, slope float64 }{
		"deviation": {dev: 1000},
		"remainder": {bias: 1000},
		"anchor":    {bias: 1000, anchor: 1000},
		"slope":     {weight: 1000, slope: 1},
	} {
		net, cert := chain(1, c.weight), NewCertificate(1)
		net.Layers[0].Bias[0], net.Layers[0].Dev = c.bias, c.dev
		net.Output().Terms[0].W = graph.Dense(2, 1, []float64{0, 0}, []float64{0, 1})
		cert.Mu, cert.Anchor[0], cert.Slope[0] = 1, c.anchor, c.slope
		if bound, _, _ := checkWithin(net, cert, 1); bound > -999.5 || math.IsInf(bound, -1) {
			t.Errorf("%s: proved %v, and the value can be −999.5", name, bound)
		}
	}
}

// The form must stay nonnegative when any unit is given a further curvature of 1/V.
func TestVariancesLeaveTheFormPositive(t *testing.T) {
	rng := rand.New(rand.NewPCG(12, 12))
	for i := range 60 {
		net, cert := wildCertificate(rng, 0.5+0.49*rng.Float64())
		f := NewForm(graph.NewFrame(net, nil))
		if !f.Factor(cert.Curvature, cert.Slope, cert.Penalty) {
			t.Fatalf("case %d: a positive form was not proved", i)
		}
		for k, v := range f.variances() {
			curve := cert.Curvature[k]
			if cert.Curvature[k] += 1 / v; explicitTop(net, cert) > 1 {
				t.Fatalf("case %d: the variance %v of unit %d is too small", i, v, k)
			}
			cert.Curvature[k] = curve
		}
	}
}

// The empty certificate confines a unit to what the ball and its radius allow.
func TestConfineKeepsTheWholeReach(t *testing.T) {
	for _, rad := range []float64{0, 0.5} {
		net, cert := chain(1, 1), NewCertificate(1)
		net.Layers[0].BiasRad = []float64{rad}
		_, c, scope := checkWithin(net, cert, 1)
		if !c.Confine(scope) || scope.Z[0].Lo > -1-rad || scope.Z[0].Hi < 1+rad {
			t.Errorf("a unit that reaches ±%v was confined to %v", 1+rad, scope.Z)
		}
	}
}

func TestDistanceIsRoundedDown(t *testing.T) {
	rng := rand.New(rand.NewPCG(8, 8))
	for range 100 {
		bound := rng.Float64()
		if d := precise.F(Distance(bound)); precise.Mul(d, d).Cmp(precise.F(2*bound)) > 0 {
			t.Fatalf("%v exceeds the root of twice %v", d, bound)
		}
	}
}

// The second layer's row of J is (skip + w·m, w·t), and each product is rounded.
func TestFormBoundsTheRoundingOfJ(t *testing.T) {
	rng := rand.New(rand.NewPCG(9, 9))
	for i := range 300 {
		// One of the three parts dwarfs the others.
		parts := testnet.Normal(rng, 3, 1e-9)
		parts[i%3] *= 1e9
		skip, m, tau, w := parts[0], parts[1], 1/(parts[2]*parts[2]), rng.NormFloat64()
		if i%10 == 0 {
			skip, w = 0, w*0x1p-1040
		}
		net := chain(2, 1)
		net.Layers[1].Terms = []graph.Term{
			{From: 0, W: graph.Dense(1, 1, []float64{w}, nil)}, {From: graph.Input, W: graph.Dense(1, 1, []float64{skip}, nil)},
		}
		f := NewForm(graph.NewFrame(net, nil))
		f.linearise([]float64{m, 0}, []float64{tau, 0})
		row, noise := f.rows(1).Row(0), precise.F(f.noise[0])
		first := precise.Sub(precise.F(row[0]), precise.Add(precise.F(skip), precise.Mul(precise.F(w), precise.F(m))))
		second := precise.Sub(precise.F(row[1]), precise.Mul(precise.F(w), noise))
		if miss := precise.Add(precise.Abs(first), precise.Abs(second)); miss.Cmp(precise.F(f.rowErr[1])) > 0 {
			t.Fatalf("case %d: the row errs by %v, and the bound is %v", i, miss, f.rowErr[1])
		}
		if precise.Mul(precise.Mul(noise, noise), precise.F(tau)).Cmp(precise.F(1)) < 0 {
			t.Fatalf("case %d: t = %v is below 1/√%v", i, noise, tau)
		}
	}
}

// On a single point the scan's bound is one computed value, less its rounding.
func TestScanPaysForEachTerm(t *testing.T) {
	rng := rand.New(rand.NewPCG(10, 10))
	var s scanner
	for i := range 400 {
		z := rng.NormFloat64()
		u := unit{lo: z, hi: z, centre: rng.NormFloat64()}
		*[]*float64{&u.p, &u.q, &u.a, &u.tau}[i%4] = rng.Float64()
		act, units := testnet.Sloppy{Func: activation.Tanh, Side: float64(i/4%2*2 - 1)}, []unit{u}
		delta, eta := precise.Sub(precise.F(z), precise.F(u.centre)), precise.Tanh(precise.F(z))
		phi := precise.Add(
			precise.Mul(eta, precise.Sub(precise.F(u.q), precise.Mul(precise.F(u.tau/2), eta))),
			precise.Mul(delta, precise.Sub(precise.Mul(precise.F(u.a/2), delta), precise.F(u.p))))
		if !s.minimise(act, units, 1) || precise.F(units[0].least).Cmp(phi) > 0 || precise.F(units[0].rest).Cmp(precise.Abs(eta)) < 0 {
			t.Fatalf("%+v, but φ is %v and S is %v", units[0], phi, eta)
		}
	}
}

// A monomial is the activation zⁿ. Its bounds are attained, unlike a table's.
type monomial struct {
	activation.Func
	n int
}

func (m monomial) derivative(order int, z float64) float64 {
	factor := 1.0
	for k := range order {
		factor *= float64(m.n - k)
	}
	return factor * math.Pow(z, float64(max(m.n-order, 0)))
}

func (m monomial) Eval(h, d, z []float64) {
	for i := range z {
		if h[i] = m.derivative(0, z[i]); d != nil {
			d[i] = m.derivative(1, z[i])
		}
	}
}

func (m monomial) Bounds(lo, hi float64) (sup [5]float64) {
	for k := range sup {
		sup[k] = m.derivative(k, max(-lo, hi))
	}
	return sup
}

// The remainder matters most where φ starts level and bends down very slightly: the
// case of a curvature that is just too small. In each of these, one part of the
// fourth derivative's bound is all of it.
func TestScanSeesAShallowDipBesideTheCentre(t *testing.T) {
	for name, c := range map[string]struct {
		n int
		u unit
	}{
		"pull":      {4, unit{q: -1}},
		"remainder": {4, unit{tau: 1e-4, anchor: -1e4}},
		"slope":     {3, unit{tau: 1e-4, m: -1e4}},
		"bend":      {2, unit{tau: 1}},
	} {
		act, u := monomial{activation.Tanh, c.n}, c.u
		u.lo, u.centre, u.hi = -2, -2, -1
		rest, steep := act.derivative(0, u.centre)-u.anchor, act.derivative(1, u.centre)-u.m
		u.p = u.q*act.derivative(1, u.centre) - u.tau*rest*steep
		level := u.tau*steep*steep - (u.q-u.tau*rest)*act.derivative(2, u.centre)
		for bend := 0.01; bend < 10; bend *= 1.2 {
			u.a = level - bend
			units := []unit{u}
			if least, _ := sampledPhi(act, u); !new(scanner).minimise(act, units, 1e9) || units[0].least > least {
				t.Fatalf("%s: %+v, but φ reaches %v", name, units[0], least)
			}
		}
	}
}

func TestScanBoundsTheSlopeBetweenNodes(t *testing.T) {
	// S′ = 3z² − 3 vanishes at both ends.
	units := []unit{{lo: -1, hi: 1, centre: -1, m: 3}}
	if !new(scanner).minimise(monomial{activation.Tanh, 3}, units, 1e9) || units[0].steep < 3 {
		t.Errorf("%+v, but S′ reaches −3", units[0])
	}
}

// The scan keeps such cells tiny, but their bound must hold at any width.
func TestCellWithAKinkIsBounded(t *testing.T) {
	// With σ = |z| on [−1, 1], φ = η = S = |z| − 1 vanishes at both ends.
	u := unit{lo: -1, hi: 1, far: 1, q: 1, anchor: 1}
	if least, rest, _ := u.over(&node{z: -1}, &node{z: 1}, [5]float64{1: 1}, true); least > -1 || rest < 1 {
		t.Errorf("got %v and %v, but φ and S reach −1", least, rest)
	}
}
