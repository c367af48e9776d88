package expr

import (
	"math"
	"slices"
	"testing"

	"github.com/tubular/tubular/internal/numeric/interval"
)

func TestRadicalDropsRepeatedFactors(t *testing.T) {
	for text, want := range map[string]float64{
		"(x^2+y^2-1)^2*x^3": 24, "x*y*x": 6, "-(x*(y-1))^4": 4, "x^2+y^2": 13, "x*y": 6,
	} {
		e, err := Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		if got := e.Radical().NewEvaluator().Value([]float64{2, 3}); math.Abs(got) != want {
			t.Errorf("the radical of %s is %g at (2, 3), want ±%g", text, got, want)
		}
	}
}

func TestEigenvalues(t *testing.T) {
	for text, want := range map[string]interval.I{
		"x^2+y^2+z^2-1":           {Lo: 2, Hi: 2},
		"3*(x^2-(y^3+x*x^2))-z":   {Lo: -18, Hi: 0},
		"-(exp(x-1)+y^2)+2*(z+x)": {Lo: -2, Hi: 0},
		"(x^2+y^2)/2-(x^2+y^2)+z": {Lo: -1, Hi: 0},
		"x*y+z":                   {Lo: -1, Hi: 1},
	} {
		e, err := Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		got := e.NewBender().Eigenvalues(slices.Repeat([]interval.I{interval.Point(1)}, 3))
		if got.Lo > want.Lo || got.Hi < want.Hi || got.Width() > want.Width()+1e-9 {
			t.Errorf("%s: %v, want %v", text, got, want)
		}
	}
}
