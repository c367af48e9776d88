package schedule

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/question"
	"github.com/tubular/tubular/internal/testnet"
)

// A census has three numbers and two categories, in columns 3 to 5 and 6 to 9.
type census struct {
	net   *graph.Graph
	space question.Space
	x     []float64
}

var censusChoices = [][]int{{3, 4, 5}, {6, 7, 8, 9}}

func newCensus(rng *rand.Rand, continuous bool) census {
	act := []activation.Func{activation.ReLU, activation.Tanh}[rng.IntN(2)]
	c := census{net: testnet.Random(rng, act, 1.5, 10, 8, 5, 2+rng.IntN(2)), x: make([]float64, 10)}
	s := &c.space
	s.Norm, s.Scale = question.Norm(rng.IntN(3)), slices.Repeat([]float64{1}, 10)
	s.Lo, s.Hi = slices.Repeat([]float64{-3}, 10), slices.Repeat([]float64{3}, 10)
	for j := range 3 {
		c.x[j], s.Scale[j] = float64(rng.IntN(5)-2), 0.5+3*rng.Float64()
		if j > 0 || !continuous {
			s.Whole = append(s.Whole, j)
		}
		switch rng.IntN(7) {
		case 0:
			s.Increase = append(s.Increase, j)
		case 1:
			s.Decrease = append(s.Decrease, j)
		case 2:
			s.Scale[j] = 0
		case 3:
			s.Fill, c.x[j] = slices.Repeat([]float64{0.5}, 10), math.NaN()
		}
	}
	for _, columns := range censusChoices {
		c.x[columns[rng.IntN(len(columns))]] = 1
		if rng.IntN(4) > 0 {
			s.Choices = append(s.Choices, question.Choice{Columns: columns, Cost: []float64{0, 0.3, 1, 1, 2.5}[rng.IntN(5)]})
			continue
		}
		for _, j := range columns {
			s.Scale[j] = 0
		}
	}
	return c
}

// options lists, for each feature or category, the changes that are allowed and their sizes.
func (c *census) options(centre []float64) (all [][]func(x []float64) float64) {
	s := &c.space
	for j := range 3 {
		var list []func([]float64) float64
		stride := 1.0
		if !slices.Contains(s.Whole, j) {
			stride = 1.0 / 16
		}
		for to := -3.0; to <= 3; to += stride {
			by := to - centre[j]
			if s.Scale[j] != 0 && !math.IsNaN(c.x[j]) && (by > 0 && !slices.Contains(s.Decrease, j) || by < 0 && !slices.Contains(s.Increase, j)) {
				list = append(list, func(x []float64) float64 { x[j] = to; return math.Abs(by) / s.Scale[j] })
			}
		}
		all = append(all, list)
	}
	for _, choice := range s.Choices {
		var list []func([]float64) float64
		for _, j := range choice.Columns {
			if centre[j] == 0 {
				list = append(list, func(x []float64) float64 {
					clear(x[choice.Columns[0]:][:len(choice.Columns)])
					x[j] = 1
					return choice.Cost
				})
			}
		}
		all = append(all, list)
	}
	return all
}

// enumerate returns the least distance of a valid point of another class, on a grid if a
// feature is continuous.
func (c *census) enumerate() float64 {
	centre := slices.Clone(c.x)
	for j, v := range centre {
		if math.IsNaN(v) {
			centre[j] = 0.5
		}
	}
	pass, options, least := graph.NewPass(c.net), c.options(centre), math.Inf(1)
	class := graph.Best(pass.Forward(c.net, centre))
	var visit func(i int, x []float64, distance float64)
	visit = func(i int, x []float64, distance float64) {
		switch {
		case distance >= least:
		case i < len(options):
			visit(i+1, x, distance)
			for _, change := range options[i] {
				y := slices.Clone(x)
				size := change(y)
				visit(i+1, y, []float64{math.Hypot(distance, size), max(distance, size), distance + size}[c.space.Norm])
			}
		case graph.Best(pass.Forward(c.net, x)) != class:
			least = distance
		}
	}
	visit(0, centre, 0)
	return least
}

func TestDiscreteDistancesAgreeWithEnumeration(t *testing.T) {
	rng := rand.New(rand.NewPCG(15, *seed))
	n, closed := max(*cases, 90), 0
	for i := range n {
		continuous := i%5 == 0
		c := newCensus(rng, continuous)
		effort := []Effort{Fast, Normal, Normal}[i%3]
		got, err := New(c.net, Options{Space: c.space, Effort: effort}).NewSolver().Solve(t.Context(), c.x, nil)
		want := c.enumerate()
		if err != nil || got.Lower > want || !continuous && got.Upper < want*(1-1e-12) {
			t.Fatalf("case %d, %+v: %v to %v (%v), but enumeration gives %v", i, c.space, got.Lower, got.Upper, err, want)
		}
		if got.Point != nil && testnet.PreciseClass(c.net, got.Point) == got.Class {
			t.Fatalf("case %d: the witness %v has the row's own class", i, got.Point)
		}
		if effort == Normal && (got.Status == Exact || got.Status == NoBoundary) {
			closed++
		} else if effort == Normal {
			t.Logf("case %d (norm %d, continuous %v): %v to %v, of %v", i, c.space.Norm, continuous, got.Lower, got.Upper, want)
		}
	}
	if closed < n*6/10 {
		t.Errorf("only %d of %d brackets closed", closed, n*2/3)
	}
}

// In the sum norm, a plane is nearest along its largest weight, until the domain stops that.
func TestSumNormMovesFewFeatures(t *testing.T) {
	net := &graph.Graph{Inputs: 3, Layers: []graph.Layer{testnet.Layer(graph.Input, nil, [][]float64{{0, 0, 0}, {1, -4, 2}}, 0, -6)}}
	for want, space := range map[float64]question.Space{
		1.5: {Norm: question.L1},
		2:   {Norm: question.L1, Lo: []float64{-9, -1, -9}, Hi: []float64{9, 9, 9}},
		3:   {Norm: question.L1, Increase: []int{1}},
	} {
		got, err := New(net, Options{Space: space}).NewSolver().Solve(t.Context(), make([]float64, 3), nil)
		if err != nil || got.Status != Exact || got.Lower > want || got.Upper < want {
			t.Errorf("%+v: got %+v, want %v", space, got, want)
		}
	}
}

func TestNothingIsProvedAboutAnInvalidCentre(t *testing.T) {
	net := testnet.Random(rand.New(rand.NewPCG(1, 1)), activation.Tanh, 1, 3, 4, 2)
	for name, space := range map[string]question.Space{
		"a fraction":       {Whole: []int{0}},
		"no category":      {Choices: []question.Choice{{Columns: []int{0, 1}, Cost: 1}}},
		"an infinite cost": {Choices: []question.Choice{{Columns: []int{1, 2}, Cost: math.Inf(1)}}},
	} {
		if got, err := New(net, Options{Space: space}).NewSolver().Solve(t.Context(), []float64{0.5, 0, 1}, nil); err != nil || got.Lower != 0 {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}
