package proof

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/tubular/tubular/internal/activation"
	"github.com/tubular/tubular/internal/network"
	"github.com/tubular/tubular/internal/precise"
	"github.com/tubular/tubular/internal/testnet"
)

// Each case here leans on one term of an error bound, so that no other can cover for it.

var identity = activation.LeakyReLU(1)

// chain returns the network with the margin −w·v, through that many linear units.
func chain(depth int, w float64) *network.Network {
	net := &network.Network{Inputs: 1}
	for l := range depth {
		net.Layers = append(net.Layers, testnet.Layer(l-1, identity, [][]float64{{w}}, 0))
		w = 1
	}
	net.Layers = append(net.Layers, testnet.Layer(depth-1, nil, [][]float64{{0}, {1}}, 0, 0))
	return net
}

func checkWithin(net *network.Network, cert *Certificate, radius float64) (float64, *Checker, Scope) {
	f := network.NewFrame(net, nil)
	c, scope := NewChecker(f), scopeOf(f, net, radius)
	return c.Check(net, cert, scope), c, scope
}

// Adding one huge thing to both scores leaves the margin as it was, but not its rounding.
func TestCheckPaysForCancellation(t *testing.T) {
	const huge = 0x1p36
	rng := rand.New(rand.NewPCG(7, 7))
	for name, add := range map[string]func(*network.Layer){
		"bias":   func(l *network.Layer) { l.Bias = []float64{huge, huge} },
		"weight": func(l *network.Layer) { l.Terms[0].W = network.Dense(2, 1, []float64{huge, huge + 1}, nil) },
		"skip": func(l *network.Layer) {
			l.Terms = append(l.Terms, network.Term{From: network.Input, W: network.Dense(2, 1, []float64{huge, huge}, nil)})
		},
	} {
		for range 50 {
			w, mu := 0.5+rng.Float64(), 0.5+rng.Float64()
			net, cert := chain(1, w), NewCertificate(1)
			add(net.Output())
			cert.Rival, cert.Mu, cert.Price[0], cert.Anchor[0] = 1, mu, -mu, rng.Float64()
			least := -mu * mu * w * w / 2
			if bound, _, _ := checkWithin(net, cert, 3); bound > least || bound < least-0.5 {
				t.Fatalf("%s: proved %v, and the least value is %v", name, bound, least)
			}
		}
	}
}

// These certificates put no price on the uncertain unit, so only the drift of step 4
// pays for its radius. With the bias at its upper end, ½v² − v − rad has the least
// value −½ − rad.
func TestCheckPaysForDrift(t *testing.T) {
	const rad = 0.1
	for name, cert := range map[string]*Certificate{
		"curvature": {Curve: []float64{0.99}, Slope: []float64{0}, Tension: []float64{0}},
		"tension":   {Curve: []float64{0, 0.98}, Slope: []float64{1, 0}, Tension: []float64{100, 0}},
	} {
		depth := len(cert.Curve)
		cert.Rival, cert.Mu, cert.Price, cert.Anchor = 1, 1, make([]float64, depth), make([]float64, depth)
		net := chain(depth, 1)
		net.Layers[0].BiasRad = []float64{rad}
		if bound, _, _ := checkWithin(net, cert, 2); bound > -0.5-rad || math.IsInf(bound, -1) {
			t.Errorf("%s: proved %v, and the least value can be %v", name, bound, -0.5-rad)
		}
	}
}

// A weight of 0 ± 1 on an output of 0 ± 100 can take 100 from the margin.
func TestCheckMultipliesRadiusByDeviation(t *testing.T) {
	net, cert := chain(1, 0), NewCertificate(1)
	net.Layers[0].Dev, net.Output().Terms[0].W = 100, network.Dense(2, 1, []float64{0, 0}, []float64{0, 1})
	cert.Rival, cert.Mu = 1, 1
	if bound, _, _ := checkWithin(net, cert, 1); bound > -100 || math.IsInf(bound, -1) {
		t.Errorf("proved %v, and the least value can be −100", bound)
	}
}

// The empty certificate confines a unit to what the ball and its radius allow.
func TestConfineKeepsTheWholeReach(t *testing.T) {
	for _, rad := range []float64{0, 0.5} {
		net, cert := chain(1, 1), NewCertificate(1)
		net.Layers[0].BiasRad, cert.Rival = []float64{rad}, 1
		_, c, scope := checkWithin(net, cert, 1)
		if !c.Confine(scope) || scope.Lo[0] > -1-rad || scope.Hi[0] < 1+rad {
			t.Errorf("a unit that reaches ±%v was confined to %v, %v", 1+rad, scope.Lo, scope.Hi)
		}
	}
}

func TestDistanceIsRoundedDown(t *testing.T) {
	rng := rand.New(rand.NewPCG(8, 8))
	for range 100 {
		bound := rng.Float64()
		if d := precise.F(Distance(bound, Scope{Radius: 2})); precise.Mul(d, d).Cmp(precise.F(2*bound)) > 0 {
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
		net := chain(2, 1)
		net.Layers[1].Terms = []network.Term{
			{From: 0, W: network.Dense(1, 1, []float64{w}, nil)}, {From: network.Input, W: network.Dense(1, 1, []float64{skip}, nil)},
		}
		f := NewForm(network.NewFrame(net, nil))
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

// On a short cell the remainder is nearly attained, once the quadratic part of φ is
// cancelled. Each part of the fourth derivative's bound is then needed in full.
func TestScanNeedsTheWholeFourthDerivative(t *testing.T) {
	rng := rand.New(rand.NewPCG(11, 11))
	var s scanner
	for i := range 1500 {
		act, z, half := scanActivations[i%8], 1.5*rng.NormFloat64(), 0.02+0.2*rng.Float64()
		h, d := make([]float64, 3), make([]float64, 3)
		act.Eval(h, d, []float64{z - half, z, z + half})
		u := unit{lo: z - half, hi: z + half, centre: z - half, m: d[1], tau: 1}
		switch i / 8 % 4 {
		case 0:
			u.tau, u.q = 0, rng.NormFloat64()
		case 1:
			u.m += 5 * rng.NormFloat64()
		case 2:
			u.anchor = 5 * rng.NormFloat64()
		}
		u.anchor += h[1] - u.m*half
		// Choose a and p so that φ has equal slopes, and equal values, at both ends.
		var phi, slope [3]float64
		for k := range phi {
			rest := h[k] - u.anchor - u.m*half*float64(k)
			phi[k], slope[k] = u.q*h[k]-u.tau*rest*rest/2, u.q*d[k]-u.tau*rest*(d[k]-u.m)
		}
		u.a = (slope[0] - slope[2]) / (2 * half)
		u.p = (phi[2]-phi[0])/(2*half) + u.a*half
		units := []unit{u}
		if least, _ := sampledPhi(act, u); !s.minimise(act, units, 1e9) || units[0].least > least {
			t.Fatalf("%s: %+v, but φ reaches %v", act.Name(), units[0], least)
		}
	}
}
