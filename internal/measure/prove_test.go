package measure

import (
	"math"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/ALTree/bigfloat"
	"gonum.org/v1/gonum/mathext"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/testnet"
)

var proving = Plan{Samples: 2000, Shards: 1, Threads: 1, Prove: true}

func TestProvedTubes(t *testing.T) {
	for _, c := range []struct {
		formula   string
		space     Space
		eps, want float64
	}{
		{"(x-0.3)^2+(y+1/3)^2", cube(2, 1), 0.2, math.Pi * 0.01},
		{"x^2-2*x+1", gauss(2, 1), 0.3, slab(gauss(2, 1), 0.7, 1.3)},
		{"(x^2+y^2-1)^2", gauss(2, 1), 0.1, shell(gauss(2, 1), 0.9, 1.1)},
		{"x^2+y^2", gauss(3, 1), 0.5, shell(gauss(2, 1), 0, 0.5)},
		{"x+y-10", gauss(2, 1), 0.1, slab(gauss(2, 1), math.Sqrt(50)-0.1, math.Sqrt(50)+0.1)},
		{"3*x+4*y-1", ball(30, 1), 0.05, slab(ball(30, 1), 0.15, 0.25)},
		{"x^2+y^2-100", ball(2, 1), 9.5, 0.75},
		{"x^2+y^2-1", cube(2, 1), 50, 1},
		{"exp(x)", ball(1, 1), 1, 0},
	} {
		t.Run(c.formula, func(t *testing.T) {
			p := formulaProblem(t, c.formula, c.space, c.eps)
			f := p.Solve(t.Context(), proving).Levels[0]
			if holds(t, f, c.want); f.Proved.Width() > 0.01*f.Proved.Hi+1e-20 || f.Tally.Undecided > 10 {
				t.Errorf("proved %v, sampled %+v: too wide", *f.Proved, f.Tally)
			}
		})
	}
}

func TestProvedTails(t *testing.T) {
	// A plane through the centre is within |X|/t where the cosine is below 1/t.
	plane := func(n int, t float64) float64 { return mathext.RegIncBeta(0.5, float64(n-1)/2, 1/(t*t)) }
	for _, c := range []struct {
		formula string
		space   Space
		origin  []float64
		t, want float64
	}{
		{"x+y", gauss(2, 1), nil, 5, plane(2, 5)},
		{"x", gauss(2, 3), nil, 5, plane(2, 5)},
		{"x", gauss(100, 1), nil, 20, plane(100, 20)},
		{"x", ball(7, 2), nil, 5, plane(7, 5)},
		{"x^2+y^2-0.25", ball(2, 1), nil, 3, 0.75*0.75 - 0.375*0.375},
		{"x", ball(1, 1), []float64{2}, 5, (0.5 + 1.0/3) / 2},
	} {
		p := formulaProblem(t, c.formula, c.space, c.t)
		p.Tail, p.Origin = true, c.origin
		f := p.Solve(t.Context(), proving).Levels[0]
		if holds(t, f, c.want); f.Proved.Width() > 0.01*f.Proved.Hi || f.Tally.Undecided > 10 {
			t.Errorf("%s: proved %v, sampled %+v: too wide", c.formula, *f.Proved, f.Tally)
		}
	}
}

// bruteForce finds the boundary of a network of two inputs on a fine grid, and
// returns the shares of the square [−1, 1]² that are within eps of it, and flipped.
func bruteForce(net *graph.Graph, eps float64) (tube, flip float64) {
	const half, step = 180, 1.0 / 150
	pass := graph.NewPass(net)
	classAt := func(x, y float64) int { return graph.Best(pass.Forward(net, []float64{x * step, y * step})) }
	var classes [2 * half][2 * half]int
	var near [2 * half][2 * half]bool
	mark := func(x, y float64) {
		r := eps / step
		for i := max(0, int(x-r)); i < min(2*half, int(x+r)+2); i++ {
			for j := max(0, int(y-r)); j < min(2*half, int(y+r)+2); j++ {
				near[i][j] = near[i][j] || (float64(i)-x)*(float64(i)-x)+(float64(j)-y)*(float64(j)-y) <= r*r
			}
		}
	}
	for i := range classes {
		for j := range classes {
			classes[i][j] = classAt(float64(i-half)+0.5, float64(j-half)+0.5)
			if i > 0 && classes[i][j] != classes[i-1][j] {
				mark(float64(i)-0.5, float64(j))
			}
			if j > 0 && classes[i][j] != classes[i][j-1] {
				mark(float64(i), float64(j)-0.5)
			}
		}
	}
	centre := classAt(0, 0)
	for i := 30; i < 330; i++ {
		for j := 30; j < 330; j++ {
			if near[i][j] {
				tube++
			}
			if classes[i][j] != centre {
				flip++
			}
		}
	}
	return tube / 90000, flip / 90000
}

func TestNetworksAgainstAGrid(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	for i, act := range []activation.Func{activation.Tanh, activation.ReLU, activation.GELU, activation.HardSwish} {
		net := testnet.Random(rng, act, 3, 2, 6, 6, 2+i)
		if act == activation.GELU {
			net.Layers[0].Dev = 1e-7
		}
		p := networkProblem(net, []float64{0, 0}, cube(2, 1), 0.15)
		a := p.Solve(t.Context(), proving)
		tube, flip := bruteForce(net, 0.15)
		for _, c := range []struct {
			Finding
			grid float64
		}{{a.Levels[0], tube}, {*a.Flip, flip}} {
			lo, hi := c.Tally.Interval(1e-5)
			// The grid misplaces the boundary by up to half a step.
			if slack := 0.03 * c.grid; c.grid < max(lo, c.Proved.Lo)-slack || c.grid > min(hi, c.Proved.Hi)+slack {
				t.Errorf("%s: the grid gives %g, proved %v, sampled [%g, %g]", act.Name(), c.grid, *c.Proved, lo, hi)
			}
			if c.Proved.Width() > 0.01*c.Proved.Hi+1e-20 || c.Tally.Undecided > 4 {
				t.Errorf("%s: proved %v, sampled %+v: too wide", act.Name(), *c.Proved, c.Tally)
			}
		}
	}
}

// With a Dev of 0.05 the boundary of h − 0 may be anywhere within 0.05 of the plane.
func TestDevWidensTheBracket(t *testing.T) {
	net := &graph.Graph{Inputs: 1, Layers: []graph.Layer{
		testnet.Layer(graph.Input, activation.ReLU, [][]float64{{1}}, 5),
		testnet.Layer(0, nil, [][]float64{{0}, {1}}, 0, -6.1),
	}}
	net.Layers[0].Dev = 0.05
	p := networkProblem(net, []float64{0}, cube(1, 1), 0.3)
	p.Effort = 0.01
	f := p.Solve(t.Context(), proving).Levels[0]
	holds(t, f, 0.075)
	holds(t, f, 0.125)
}

func TestMassesAddUpToOne(t *testing.T) {
	for _, space := range []Space{gauss(2, 0.3), ball(2, 5), ball(3, 1), ball(784, 2), cube(2, 3)} {
		space.K = 2
		p := &Problem{Space: space}
		w := newDensity(&p.Space, false)
		var total func(c cell, depth int) (lo, hi float64)
		total = func(c cell, depth int) (lo, hi float64) {
			if m := w.weigh(&c).mass; depth == 0 {
				return m.Lo, m.Hi
			}
			halves, _ := c.split()
			a, b := total(halves[0], depth-1)
			x, y := total(halves[1], depth-1)
			return a + x, b + y
		}
		for _, depth := range []int{0, 3, 8, 16} {
			if lo, hi := total(p.support(), depth); lo > 1 || hi < 1 || depth == 16 && hi-lo > 0.03 {
				t.Errorf("%+v at depth %d: [%g, %g]", space, depth, lo, hi)
			}
		}
	}
}

// A tiny cell's weight is all rounding, so an allowance that was too small would miss.
func TestWeightsHoldTheirRounding(t *testing.T) {
	rng := rand.New(rand.NewPCG(11, 11))
	for range 300 {
		space, x := gauss(1, math.Exp(9*rng.NormFloat64())), 11*rng.Float64()
		space.K = 1
		c := cell{lo: point{x * space.Size}, hi: point{(x + 1e-9) * space.Size}}
		// The midpoint rule errs by under 1e-17 of the whole, and 200 bits add nothing.
		exact := func(x float64) *big.Float { return big.NewFloat(x).SetPrec(200) }
		width, middle := exact(c.hi[0]), exact(c.hi[0])
		width.Quo(width.Sub(width, exact(c.lo[0])), exact(space.Size))
		middle.Quo(middle.Add(middle, exact(c.lo[0])), exact(2*space.Size))
		height := bigfloat.Exp(middle.Quo(middle.Mul(middle, middle), exact(-2)))
		const peak = 1 / (math.Sqrt2 * math.SqrtPi)
		want, _ := height.Mul(height.Mul(height, width), exact(peak)).Float64()
		if got := newDensity(&space, false).weigh(&c).mass; !got.Contains(want) || got.Width() > 1e-12*want {
			t.Fatalf("at %g deviations of %g: %v, want %v", x, space.Size, got, want)
		}
	}
}

func TestPictureShowsTheTube(t *testing.T) {
	picture := formulaProblem(t, "y-0.5+0*x+(x-x)*y+x/1000", cube(2, 1), 0.25).Solve(t.Context(), proving).Picture
	var column strings.Builder
	for _, row := range picture.Rows {
		column.WriteByte(row[100])
	}
	got := strings.Replace(column.String(), "**", "#*", 1)
	if want := strings.Repeat(".", 16) + strings.Repeat("#", 16) + "*" + strings.Repeat("#", 15) + strings.Repeat(".", 80); got != want {
		t.Errorf("a column reads\n%s, want\n%s", got, want)
	}
}

func TestShareBelowAgainstCounting(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 4))
	for trial := range 60 {
		var normal point
		for i := range trial%3 + 1 {
			normal[i] = rng.NormFloat64() * math.Pow(10, -float64(rng.IntN(3)*trial%5))
		}
		const side = 24
		half, level := point{1, 0.5, 2}, 1.5*rng.NormFloat64()*norm(normal[:])
		// Each small box is wholly below the plane, wholly above it, or cut.
		room := (math.Abs(normal[0])*half[0] + math.Abs(normal[1])*half[1] + math.Abs(normal[2])*half[2]) / side
		var counted interval.I
		for i := range side * side * side {
			sum := 0.0
			for axis, index := range []int{i % side, i / side % side, i / side / side} {
				sum += normal[axis] * half[axis] * (float64(2*index+1)/side - 1)
			}
			if sum+room <= level {
				counted.Lo += 1.0 / (side * side * side)
			}
			if sum-room <= level {
				counted.Hi += 1.0 / (side * side * side)
			}
		}
		got := shareBelow(&normal, &half, interval.Point(level))
		if got.Hi < counted.Lo-1e-9 || got.Lo > counted.Hi+1e-9 || got.Width() > 0.003 {
			t.Errorf("%v below %g: %v, counted %v", normal, level, got, counted)
		}
	}
}
