package relax

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/question"
	"github.com/tubular/tubular/internal/testnet"
)

// A trial is a random network, seen from a random centre.
type trial struct {
	frame  *graph.Frame
	net    *graph.Graph
	region question.Region
	class  int
	rivals []int
}

func newTrial(rng *rand.Rand, act activation.Func) trial {
	sizes := []int{1 + rng.IntN(24)}
	for range rng.IntN(4) {
		sizes = append(sizes, 1+rng.IntN(9))
	}
	gain := math.Exp(rng.Float64()*3 - 1.5)
	if act == activation.Exp {
		gain = 0.3
	}
	n := testnet.Random(rng, act, gain, append(sizes, 2+rng.IntN(3))...)
	if rng.IntN(2) == 0 {
		testnet.AddSkips(rng, n, gain)
	}
	if rng.IntN(2) == 0 {
		for _, layer := range n.Layers {
			for i := range layer.Terms {
				layer.Terms[i].W = thin(rng, layer.Terms[i].W)
			}
		}
	}
	f := graph.NewFrame(n, nil)
	c := trial{frame: f, net: f.At(testnet.Normal(rng, n.Inputs, 1))}
	c.region = question.Region{Norm: testnet.Norm(rng.IntN(2) == 0), Radius: math.Exp(rng.Float64()*5 - 4)}
	if rng.IntN(2) == 0 {
		for range n.Inputs {
			rooms := []float64{0, rng.Float64() * c.region.Radius, math.Inf(1)}
			c.region.Lo = append(c.region.Lo, -rooms[rng.IntN(3)])
			c.region.Hi = append(c.region.Hi, rooms[rng.IntN(3)])
		}
	}
	c.class = graph.Best(graph.NewPass(n).Forward(c.net, make([]float64, n.Inputs)))
	for j := range n.Classes() {
		if j != c.class {
			c.rivals = append(c.rivals, j)
		}
	}
	return c
}

// thin makes a dense matrix sparse, with a few patterns that its rows share.
func thin(rng *rand.Rand, w *graph.Matrix) *graph.Matrix {
	patterns := make([][]int, 3)
	for i := range patterns {
		patterns[i] = rng.Perm(w.Cols)[:rng.IntN(w.Cols+1)]
	}
	start, index, val := []int32{0}, []int32{}, []float64{}
	for i := range w.Rows {
		for _, j := range patterns[rng.IntN(3)] {
			index, val = append(index, int32(j)), append(val, w.Row(i).Val[j])
		}
		start = append(start, int32(len(val)))
	}
	return graph.Sparse(w.Rows, w.Cols, start, index, val, nil)
}

// extreme returns a step of the region that goes far along the direction.
func extreme(region question.Region, direction []float64) []float64 {
	v := make([]float64, len(direction))
	scale := region.Radius / (graph.Norm(direction) + 1e-300)
	for j, d := range direction {
		if region.Norm == question.LInf {
			d = math.Copysign(region.Radius/scale, d)
		}
		lo, hi := region.Side(j)
		v[j] = clamp(d*scale*(1-1e-12), lo, hi)
	}
	return v
}

// steps returns random steps of the region, and steps that lower each margin.
func (c trial) steps(rng *rand.Rand, region question.Region) [][]float64 {
	var steps [][]float64
	for range 20 {
		steps = append(steps, extreme(region.Within(region.Radius*min(1, 2*rng.Float64())), testnet.Normal(rng, c.net.Inputs, 1)))
	}
	pass := graph.NewPass(c.net)
	for _, rival := range c.rivals {
		v, grad := make([]float64, c.net.Inputs), make([]float64, c.net.Inputs)
		for range 4 {
			pass.Forward(c.net, v)
			pass.Backward(c.net, graph.Margin{Plus: rival, Minus: c.class}, grad)
			v = extreme(region, grad)
			steps = append(steps, v)
		}
	}
	return steps
}

func checkRanges(t *testing.T, z Ranges, pass *graph.Pass) {
	t.Helper()
	for l := range z {
		for k, want := range z[l] {
			if !want.Contains(pass.Z[l][k]) {
				t.Fatalf("unit %d of layer %d is %v, outside %v", k, l, pass.Z[l][k], want)
			}
		}
	}
}

func TestBoundsHoldOnRandomNetworks(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	for _, act := range activations() {
		for range 60 {
			c := newTrial(rng, act)
			r, pass := New(c.frame), graph.NewPass(c.net)
			z := r.Ranges(c.net, c.region, nil)
			cones := r.Margins(c.class, c.rivals)
			for _, v := range c.steps(rng, c.region) {
				scores := pass.Forward(c.net, v)
				checkRanges(t, z, pass)
				for i, rival := range c.rivals {
					bound := cones[i].At(c.region.Length(v))
					if margin := scores[c.class] - scores[rival]; !(bound <= margin) || !finite(bound) {
						t.Fatalf("%s: the margin %v has the bound %v", act.Name(), margin, bound)
					}
				}
			}
		}
	}
}

func TestRadiusIsSoundAndNearlyTheLargest(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 4))
	short, total := 0, 0
	for _, act := range activations() {
		for range 30 {
			c := newTrial(rng, act)
			r, pass := New(c.frame), graph.NewPass(c.net)
			proof := r.Radius(context.Background(), c.net, Query{Class: c.class, Rivals: c.rivals, Region: c.region.Within(100)})
			if !(proof.Radius > 0 && proof.Within >= proof.Radius) {
				t.Fatalf("%s: radius %v, ranges within %v", act.Name(), proof.Radius, proof.Within)
			}
			for _, v := range c.steps(rng, c.region.Within(min(proof.Radius, 1e6))) {
				if graph.Best(pass.Forward(c.net, v)) != c.class {
					t.Fatalf("%s: another class wins within the radius %v", act.Name(), proof.Radius)
				}
				checkRanges(t, proof.Ranges, pass)
			}
			if beyond := 1.03 * proof.Radius; beyond < 100 {
				total++
				r.Ranges(c.net, c.region.Within(beyond), nil)
				if !slices.ContainsFunc(r.Margins(c.class, c.rivals), func(m Cone) bool { return m.At(beyond) <= 0 }) {
					short++
				}
			}
		}
	}
	if short > total/100 {
		t.Errorf("%d of %d searches stopped more than 3%% short", short, total)
	}
}

// margin builds the scores (g, 0) for g = out·act(w·x + b) + offset.
func margin(act activation.Func, w [][]float64, b, out []float64, offset float64) *graph.Graph {
	return &graph.Graph{Inputs: len(w[0]), Layers: []graph.Layer{
		testnet.Layer(graph.Input, act, w, b...),
		testnet.Layer(0, nil, [][]float64{out, make([]float64, len(out))}, offset, 0),
	}}
}

func radiusAt(n *graph.Graph, region question.Region, x ...float64) float64 {
	f := graph.NewFrame(n, nil)
	return New(f).Radius(context.Background(), f.At(x), Query{Rivals: []int{1}, Region: region}).Radius
}

func TestKnownRadii(t *testing.T) {
	inf := math.Inf(1)
	plane := func() *graph.Graph {
		return margin(activation.ReLU, [][]float64{{3, 4}}, []float64{100}, []float64{1}, -88)
	}
	deviating, loose, looseInput, looseBias := plane(), plane(), plane(), plane()
	deviating.Layers[0].Dev = 2
	loose.Layers[1].Terms[0].W = graph.Dense(2, 1, []float64{1, 0}, []float64{1e-3, 0})
	looseInput.Layers[0].Terms[0].W = graph.Dense(1, 2, []float64{3, 4}, []float64{0, 1})
	looseBias.Layers[0].BiasRad, looseBias.Layers[1].BiasRad = []float64{1}, []float64{2, 4}
	for _, c := range []struct {
		name        string
		net         *graph.Graph
		region      question.Region
		least, most float64
	}{
		{"plane", plane(), question.Region{}, 2.39, 2.4},
		{"maximum norm", plane(), question.Region{Norm: question.LInf}, 1.7, 12.0 / 7},
		{"ball and box", plane(), question.Region{Lo: []float64{-inf, -0.75}, Hi: []float64{0, 0}}, 3.07, math.Hypot(3, 0.75)},
		{"cube and box", plane(), question.Region{Norm: question.LInf, Lo: []float64{-9, -0.75}, Hi: []float64{9, 9}}, 2.98, 3},
		{"whole box", plane(), question.Region{Lo: []float64{-1, -1}, Hi: []float64{9, 9}}, inf, inf},
		{"limit", plane(), question.Region{Radius: 1}, 1, 1},
		{"dev", deviating, question.Region{}, 1.99, 2},
		{"weight radius", loose, question.Region{}, 2.25, (100 - 88/0.999) / 5},
		{"input weight radius", looseInput, question.Region{Norm: question.LInf}, 1.49, 1.5},
		{"bias radii", looseBias, question.Region{}, 0.99, 1},
		{"narrow pocket", margin(activation.Tanh, [][]float64{{0.01, 0}, {-1000, 0}}, []float64{0, -880}, []float64{-100, -0.95}, 0.05), question.Region{}, 0.4, 0.882335},
		{"dip", margin(activation.GELU, [][]float64{{1, 0}}, []float64{-3}, []float64{1}, 0.125), question.Region{}, 1.65, 1.693337},
		{"constant unit", margin(activation.Tanh, [][]float64{{1, 0}, {0, 0}}, []float64{1, 0}, []float64{1, 1}, -0.25), question.Region{}, 0.73, 0.744588},
		{"saturated", margin(activation.Tanh, [][]float64{{1, 0}}, []float64{25}, []float64{800}, 0), question.Region{}, 24, 25},
		{"far softplus", margin(activation.Softplus, [][]float64{{1, 0}}, []float64{2000}, []float64{1}, -1000), question.Region{}, 995, 1000},
		{"tie", margin(activation.Tanh, [][]float64{{1, 0}}, []float64{0}, []float64{1}, 0), question.Region{}, 0, 0},
		{"overflow", margin(activation.Exp, [][]float64{{1, 0}}, []float64{800}, []float64{1}, 0), question.Region{}, 0, inf},
	} {
		if got := radiusAt(c.net, c.region, 0, 0); !(c.least <= got && got <= c.most) {
			t.Errorf("%s: radius %v, want %v to %v", c.name, got, c.least, c.most)
		}
	}
}

func TestKnownRangesAreUsed(t *testing.T) {
	f := graph.NewFrame(margin(activation.ReLU, [][]float64{{1}}, []float64{0}, []float64{-1}, 1), nil)
	r := New(f)
	z := r.Ranges(f.Step, question.Region{Radius: 2}, Ranges{{interval.I{Lo: -5, Hi: 0}}})
	if bound := r.Margins(0, []int{1})[0].At(2); z[0][0].Hi != 0 || z[0][0].Lo < -2.001 || math.Abs(bound-1) > 1e-9 {
		t.Errorf("range %v and bound %v, want [-2, 0] and 1", z[0][0], bound)
	}
}

func TestWinsEverywhere(t *testing.T) {
	box := question.Region{Lo: []float64{-1}, Hi: []float64{5}}
	for _, c := range []struct {
		act            activation.Func
		weight, offset float64
		region         question.Region
		want           bool
	}{
		{activation.Tanh, 0, 1, question.Region{}, true},
		{activation.Tanh, 1, 1.001, question.Region{}, true},
		{activation.Tanh, 1, 0.999, question.Region{}, false},
		{activation.Tanh, 1, 0.77, box, true},
		{activation.Tanh, 1, 0.76, box, false},
		{activation.ReLU, 1, 0.1, question.Region{}, true},
		{activation.ReLU, 0, 0.1, question.Region{}, true},
		{activation.ReLU, -1, 100, question.Region{}, false},
		{activation.GELU, 1, 0.125, question.Region{}, false},
	} {
		n := margin(c.act, [][]float64{{1}}, []float64{0}, []float64{c.weight}, c.offset)
		if got := WinsEverywhere(n, c.region, 0, []int{1}); got != c.want {
			t.Errorf("%v·%s + %v in %v: got %v", c.weight, c.act.Name(), c.offset, c.region, got)
		}
	}
}

func TestSteadyStateDoesNotAllocate(t *testing.T) {
	n := testnet.Random(rand.New(rand.NewPCG(6, 6)), activation.Tanh, 2, 100, 70, 20, 4)
	f := graph.NewFrame(n, nil)
	r, net := New(f).Clone(), f.At(make([]float64, 100))
	q := queryAt(n, make([]float64, 100), question.Region{})
	if allocs := testing.AllocsPerRun(5, func() { r.Radius(context.Background(), net, q) }); allocs > 0 {
		t.Errorf("%v allocations a search", allocs)
	}
}
