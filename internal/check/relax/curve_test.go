package relax

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/testnet"
)

func spanOf(act activation.Func, lo, hi float64) Span {
	var h, d [2]float64
	act.Eval(h[:], d[:], []float64{lo, hi})
	return Span{lo, hi, h[0], h[1], d[0], d[1]}
}

func randomSpan(rng *rand.Rand, act activation.Func) Span {
	lo, hi := testnet.Range(rng, act)
	return spanOf(act, lo, hi)
}

// sampledFloor returns an upper bound on the least of f(z) − s·z over p, taken
// on a grid and at the kinks.
func sampledFloor(c *Curve, p Span, s float64) float64 {
	const n = 400
	z := make([]float64, n+1)
	for i := range z {
		z[i] = clamp(p.Lo+(p.Hi-p.Lo)*float64(i)/n, p.Lo, p.Hi)
	}
	for _, kink := range c.act.Kinks() {
		z = append(z, clamp(kink, p.Lo, p.Hi))
	}
	h := make([]float64, len(z))
	c.act.Eval(h, nil, z)
	best := 0
	for i := range z {
		if c.Sign*h[i]-s*z[i] < c.Sign*h[best]-s*z[best] {
			best = i
		}
	}
	at := interval.Point(z[best])
	return c.act.Enclose(0, at).Scale(c.Sign).Sub(at.Scale(s)).Hi
}

func floorOf(c *Curve, p Span, s float64) float64 {
	var floor [1]float64
	c.floors(floor[:], []float64{s}, []Span{p}, new(tangents))
	return floor[0]
}

func TestFloorsHoldForAnySlope(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, act := range testnet.Activations() {
		for _, sign := range []float64{1, -1} {
			c := newCurve(act, sign)
			for range 400 {
				p := randomSpan(rng, act)
				s := sign * (rng.Float64()*(p.DHi-p.DLo) + p.DLo)
				if rng.IntN(3) == 0 {
					s = rng.NormFloat64()
				}
				got, want := floorOf(c, p, s), sampledFloor(c, p, s)
				if !(got <= want) || got < want-0.01*(p.Hi-p.Lo)*(1+math.Abs(s))-1e-11*(1+math.Abs(want)) {
					t.Fatalf("%v·%s on [%v, %v], slope %v: floor %v, sampled %v", sign, act.Name(), p.Lo, p.Hi, s, got, want)
				}
			}
		}
	}
}
