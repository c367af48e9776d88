package activation

import (
	"math"

	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/pfaffian"
)

// The step functions. Round takes a half to the even neighbour, and Sign(0) is 0.
// The first three list their jumps up to ±256, and are Mixed beyond.
var (
	Floor = staircase("floor", math.Floor, 0)
	Ceil  = staircase("ceil", math.Ceil, 0)
	Round = staircase("round", math.RoundToEven, 0.5)
	Sign  = Func(&step{name: "sign", value: sign, jumps: func(z interval.I) bool { return z.Contains(0) }, kinks: []float64{0}, tails: Linear})
)

// listedSteps covers the levels of 8-bit quantisation.
const listedSteps = 256

// step is a Func that never falls, and is constant between its jumps.
type step struct {
	name  string
	value func(float64) float64   // exact
	jumps func(z interval.I) bool // true if z holds a jump, listed or not
	kinks []float64
	tails Curvature // beyond the kinks
}

// staircase returns the step function that jumps at each whole number plus offset.
func staircase(name string, value func(float64) float64, offset float64) Func {
	s := &step{name: name, value: value, tails: Mixed}
	for at := offset - listedSteps; at <= listedSteps; at++ {
		s.kinks = append(s.kinks, at)
	}
	s.jumps = func(z interval.I) bool {
		next := math.Floor(z.Lo) + offset
		if next < z.Lo {
			next++
		}
		return next <= z.Hi
	}
	return s
}

func sign(x float64) float64 {
	if x > 0 || x < 0 {
		return math.Copysign(1, x)
	}
	return x
}

func (s *step) Name() string { return s.name }

func (s *step) Params() []float64 { return nil }

func (s *step) Kinks() []float64 { return s.kinks }

func (s *step) Chain() (pfaffian.Chain, bool) { return pfaffian.Chain{}, false }

func (s *step) Shape() []Piece {
	pieces := make([]Piece, 0, 2*len(s.kinks)+1)
	flat := Piece{Lo: math.Inf(-1), Kind: s.tails}
	for _, at := range s.kinks {
		flat.Hi = interval.Down(at)
		pieces = append(pieces, flat, Piece{flat.Hi, interval.Up(at), Mixed})
		flat = Piece{Lo: interval.Up(at), Kind: Linear}
	}
	return append(pieces, Piece{flat.Lo, math.Inf(1), s.tails})
}

func (s *step) Eval(h, d, z []float64) {
	for i, x := range z {
		h[i] = s.value(x)
	}
	if d != nil {
		clear(d[:len(z)])
	}
}

func (s *step) Enclose(order int, z interval.I) interval.I {
	switch {
	case z.Empty() || order > MaxOrder || (order > 0 && s.jumps(z)):
		return interval.Whole()
	case order == 0:
		return interval.I{Lo: s.value(z.Lo), Hi: s.value(z.Hi)}
	}
	return zero
}

func (s *step) Bounds(lo, hi float64) [5]float64 {
	if z := (interval.I{Lo: lo, Hi: hi}); z.Empty() || s.jumps(z) {
		return unbounded
	}
	return [5]float64{0: math.Inf(1)}
}
