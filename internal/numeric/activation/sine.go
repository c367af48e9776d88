package activation

import (
	"math"

	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/pfaffian"
)

// Sin and Cos are the sine and cosine. Their shape is Mixed beyond about ±100,
// and Eval gives NaN beyond ±2⁴⁵.
var (
	Sin Func = sinusoid(0)
	Cos Func = sinusoid(1)
)

// sinusoid is the Func sin(z + n·π/2), for n = 0 or 1.
type sinusoid int

const (
	listedArches = 32     // Shape lists this many half periods on each side of 0
	maxAngle     = 0x1p45 // up to here, a reduced angle is below 3.2
	twoPiHead    = 0x1.921fb54442d18p2
	twoPiTail    = 2*math.Pi - twoPiHead
)

// sineTables holds the sine and the cosine of reduced angles, so it needs no asymptotes.
var sineTables = [2]*taylor{
	{formula: sinusoid(0).derivative, density: 32, reach: 4},
	{formula: sinusoid(1).derivative, density: 32, reach: 4},
}

func (s sinusoid) derivative(order int, z interval.I) interval.I {
	quarters, wave := int(s)+order, interval.Sin
	if quarters&1 != 0 {
		wave = interval.Cos
	}
	if quarters&2 != 0 {
		return wave(z).Neg()
	}
	return wave(z)
}

func (s sinusoid) Name() string { return [...]string{"sin", "cos"}[s] }

func (sinusoid) Params() []float64 { return nil }

func (sinusoid) Kinks() []float64 { return nil }

// Chain finds none: a Pfaffian function on the line has finitely many zeros.
func (sinusoid) Chain() (pfaffian.Chain, bool) { return pfaffian.Chain{}, false }

// Eval is derived in docs/proofs/activations.md, "Sinusoids and steps".
func (s sinusoid) Eval(h, d, z []float64) {
	h = h[:len(z)]
	for i, x := range z {
		turns := math.RoundToEven(x * (0.5 / math.Pi))
		h[i] = math.FMA(-turns, twoPiHead, x) - turns*twoPiTail
		if math.Abs(x) > maxAngle {
			h[i] = math.NaN()
		}
	}
	if d != nil {
		d = d[:len(z)]
		sineTables[1-s].eval(d, nil, h)
		for i := range d {
			d[i] *= float64(1 - 2*s)
		}
	}
	sineTables[s].eval(h, nil, h)
}

func (s sinusoid) Enclose(order int, z interval.I) interval.I {
	if z.Empty() || order > MaxOrder {
		return interval.Whole()
	}
	return s.derivative(order, z)
}

func (s sinusoid) Bounds(lo, hi float64) [5]float64 {
	z := interval.I{Lo: lo, Hi: hi}
	if z.Empty() {
		return unbounded
	}
	even, odd := s.derivative(0, z).Abs().Hi, s.derivative(1, z).Abs().Hi
	return [5]float64{math.Inf(1), odd, even, odd, even}
}

// Shape follows from σ″ = −σ: the arch that ends at the zero (k − n/2)·π is
// above the axis, and so concave, if k is odd.
func (s sinusoid) Shape() []Piece {
	pieces := []Piece{{math.Inf(-1), interval.Pi.Scale(-listedArches - float64(s)/2).Hi, Mixed}}
	for k := 1 - listedArches; k <= listedArches; k++ {
		end := interval.Pi.Scale(float64(k) - float64(s)/2)
		pieces = append(pieces, Piece{pieces[len(pieces)-1].Hi, end.Lo, [...]Curvature{Convex, Concave}[k&1]})
		if end.Lo < end.Hi {
			pieces = append(pieces, Piece{end.Lo, end.Hi, Mixed})
		}
	}
	pieces[len(pieces)-1].Hi = math.Inf(1)
	return pieces
}
