package relax

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/numeric/interval"
)

// activations lists every kind, with slopes that make kinks of both signs.
func activations() []activation.Func {
	list := []activation.Func{
		activation.LeakyReLU(0.1), activation.LeakyReLU(-0.5), activation.LeakyReLU(3),
		activation.ELU(1), activation.ELU(1.7), activation.ELU(0.3), activation.Clip(-0.5, 2),
		activation.GELUTanh(0.7978845608, 0.044715),
	}
	for _, name := range activation.Names() {
		f, _ := activation.ByName(name)
		list = append(list, f)
	}
	return list
}

func spanOf(act activation.Func, lo, hi float64) span {
	var h, d [2]float64
	act.Eval(h[:], d[:], []float64{lo, hi})
	return span{lo, hi, h[0], h[1], d[0], d[1]}
}

func randomSpan(rng *rand.Rand, act activation.Func) span {
	lo := rng.NormFloat64() * 3
	width := math.Exp(rng.Float64()*8 - 5)
	switch kinks := act.Kinks(); {
	case rng.IntN(20) == 0:
		width = 0
	case len(kinks) > 0 && rng.IntN(4) == 0:
		lo = kinks[rng.IntN(len(kinks))] - width*float64(rng.IntN(2))
	}
	return spanOf(act, lo, lo+width)
}

// sampledFloor returns an upper bound on the least of f(z) − s·z over p, taken
// on a grid and at the kinks.
func sampledFloor(c *curve, p span, s float64) float64 {
	const n = 400
	z := make([]float64, n+1)
	for i := range z {
		z[i] = clamp(p.lo+(p.hi-p.lo)*float64(i)/n, p.lo, p.hi)
	}
	for _, kink := range c.act.Kinks() {
		z = append(z, clamp(kink, p.lo, p.hi))
	}
	h := make([]float64, len(z))
	c.act.Eval(h, nil, z)
	best := 0
	for i := range z {
		if c.sign*h[i]-s*z[i] < c.sign*h[best]-s*z[best] {
			best = i
		}
	}
	at := interval.Point(z[best])
	return c.act.Enclose(0, at).Scale(c.sign).Sub(at.Scale(s)).Hi
}

func floorOf(c *curve, p span, s float64) float64 {
	var floor [1]float64
	c.floors(floor[:], []float64{s}, []span{p}, new(tangents))
	return floor[0]
}

func TestFloorsHoldForAnySlope(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, act := range activations() {
		for _, sign := range []float64{1, -1} {
			c := newCurve(act, sign)
			for range 400 {
				p := randomSpan(rng, act)
				s := sign * (rng.Float64()*(p.dHi-p.dLo) + p.dLo)
				if rng.IntN(3) == 0 {
					s = rng.NormFloat64()
				}
				got, want := floorOf(c, p, s), sampledFloor(c, p, s)
				if !(got <= want) || got < want-0.01*(p.hi-p.lo)*(1+math.Abs(s))-1e-11*(1+math.Abs(want)) {
					t.Fatalf("%v·%s on [%v, %v], slope %v: floor %v, sampled %v", sign, act.Name(), p.lo, p.hi, s, got, want)
				}
			}
		}
	}
}

func TestNoOtherSlopeIsMuchBetterAtTheMidpoint(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for _, act := range activations() {
		for _, sign := range []float64{1, -1} {
			c := newCurve(act, sign)
			for range 400 {
				p := randomSpan(rng, act)
				m := p.lo/2 + p.hi/2
				at := spanOf(act, m, m)
				s := c.slope(&p, m, at.hLo, at.dLo)
				got := floorOf(c, p, s) + s*m
				other := s + rng.NormFloat64()*math.Abs(p.dHi-p.dLo)/4
				rival := floorOf(c, p, other) + other*m
				if !(rival-got <= 0.05*(sign*at.hLo-got)+2e-3*(p.hi-p.lo)*(1+math.Abs(s))+1e-11*(1+math.Abs(got))) {
					t.Fatalf("%v·%s on [%v, %v]: slope %v gives %v, and %v gives %v", sign, act.Name(), p.lo, p.hi, s, got, other, rival)
				}
			}
		}
	}
}
