package screen

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/numeric/kernel"
	"github.com/tubular/tubular/internal/testnet"
)

func screened(net *graph.Graph, points kernel.Mat, radii ...float64) []Bracket {
	out := make([]Bracket, points.Rows)
	New(net).Decide(out, points, kernel.Mat{Rows: points.Rows, Cols: len(radii), Stride: len(radii), Data: slices.Repeat(radii, points.Rows)})
	return out
}

func normalRows(rng *rand.Rand, rows, cols int) kernel.Mat {
	return kernel.Mat{Rows: rows, Cols: cols, Stride: cols, Data: testnet.Normal(rng, rows*cols, 1)}
}

// perturbWeights gives a network radii, and returns one whose weights are at their ends.
func perturbWeights(rng *rand.Rand, net *graph.Graph, rad float64) *graph.Graph {
	moved := func(values []float64) []float64 {
		out := slices.Clone(values)
		for i := range out {
			out[i] += rad * float64(2*rng.IntN(2)-1)
		}
		return out
	}
	truth := &graph.Graph{Inputs: net.Inputs}
	for l := range net.Layers {
		layer := &net.Layers[l]
		layer.BiasRad = slices.Repeat([]float64{rad}, layer.Width())
		own := graph.Layer{Act: layer.Act, Bias: moved(layer.Bias)}
		for i, t := range layer.Terms {
			own.Terms = append(own.Terms, graph.Term{From: t.From, W: graph.Dense(t.W.Rows, t.W.Cols, moved(t.W.Mat().Data), nil)})
			layer.Terms[i].W = graph.Dense(t.W.Rows, t.W.Cols, t.W.Mat().Data, slices.Repeat([]float64{rad}, len(t.W.Mat().Data)))
		}
		truth.Layers = append(truth.Layers, own)
	}
	return truth
}

// changesWithin searches rings about a point of the plane for another class.
func changesWithin(net *graph.Graph, x []float64, class int, r float64, rays int) bool {
	pass := graph.NewPass(net)
	for _, share := range []float64{1, 0.7, 0.3, 0} {
		for i := range rays {
			sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(rays))
			if graph.Best(pass.Forward(net, []float64{x[0] + share*r*cos, x[1] + share*r*sin})) != class {
				return true
			}
		}
	}
	return false
}

func TestScreenAgainstRings(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 5))
	acts := []activation.Func{
		activation.Tanh, activation.Softplus, activation.GELU, activation.Gaussian, activation.ReLU,
		activation.HardSwish, activation.Softsign, activation.LeakyReLU(-0.5), activation.ELU(2), activation.Clip(-0.2, 0.3),
	}
	radii := []float64{0.01, 0.03, 0.1, 0.2, 0.5}
	asked, settled, witnesses := 0, 0, 0
	for trial := range 120 {
		act := acts[trial%len(acts)]
		net := testnet.Random(rng, act, 2, [][]int{{2, 1, 2}, {2, 3, 2}, {2, 4, 3, 3}}[trial%3]...)
		if trial%4 == 0 {
			testnet.AddSkips(rng, net, 1)
		}
		if trial%5 == 1 && trial < 90 || trial%7 == 0 && trial < 90 {
			testnet.AddJoins(rng, net)
		}
		truth := net
		if trial >= 90 {
			truth = perturbWeights(rng, net, 0.003)
		}
		points := normalRows(rng, 50, 2)
		for i, b := range screened(net, points, radii...) {
			for _, r := range radii {
				if asked++; !b.Open(r) {
					settled++
				}
			}
			if b.Class >= 0 && changesWithin(truth, points.Row(i), b.Class, b.Lower, 24) {
				t.Fatalf("trial %d, %s: the class changes within %+v", trial, act.Name(), b)
			}
			if !math.IsInf(b.Upper, 1) {
				if witnesses++; !changesWithin(truth, points.Row(i), b.Class, b.Upper, 4000) {
					t.Fatalf("trial %d, %s: the class does not change within %+v", trial, act.Name(), b)
				}
			}
		}
	}
	if settled < asked*85/100 || witnesses < 300 {
		t.Errorf("%d of %d radii are settled, with %d witnesses", settled, asked, witnesses)
	}
}

// Many units that bend together are the worst case of the matrix bounds. The
// margin is 1 − Σ (cosh-like) terms, so the distance is known by bisection.
func TestScreenOnAlignedUnits(t *testing.T) {
	for _, act := range []activation.Func{activation.Exp, activation.ReLU, activation.Softplus} {
		const pairs = 10
		rows := slices.Repeat([][]float64{{0.6, 0.8}, {-0.6, -0.8}}, pairs)
		net := &graph.Graph{Inputs: 2, Layers: []graph.Layer{
			testnet.Layer(graph.Input, act, rows, slices.Repeat([]float64{-0.03}, 2*pairs)...),
			testnet.Layer(0, nil, [][]float64{make([]float64, 2*pairs), slices.Repeat([]float64{1}, 2*pairs)}, 0, 0),
		}}
		net.Layers[1].Bias[0] = graph.NewPass(net).Forward(net, []float64{0.06, 0.08})[1]
		b := screened(net, kernel.NewMat(1, 2), 0.03, 0.06, 0.1001)[0]
		if b.Lower > 0.1 || screened(net, kernel.NewMat(1, 2), 0.06)[0].Lower < 0.06 {
			t.Errorf("%s: %+v, and the distance is 0.1", act.Name(), b)
		}
	}
}

func TestScreenHonoursDevAndNaN(t *testing.T) {
	net := &graph.Graph{Inputs: 1, Layers: []graph.Layer{
		testnet.Layer(graph.Input, activation.ReLU, [][]float64{{1}}, 5),
		testnet.Layer(0, nil, [][]float64{{0}, {1}}, 0, -6),
	}}
	origin := kernel.NewMat(1, 1)
	if b := screened(net, origin, 0.95, 1.05)[0]; !b.Beyond(0.95) || !b.Within(1.05) {
		t.Errorf("without Dev: %+v", b)
	}
	net.Layers[0].Dev = 0.06
	if b := screened(net, origin, 0.5, 0.95, 1.05)[0]; !b.Open(0.95) || !b.Open(1.05) || !b.Beyond(0.5) {
		t.Errorf("with Dev: %+v", b)
	}
	net.Layers[0].Dev, net.Layers[0].Act = 0, activation.Exp
	for _, x := range []float64{800, math.NaN(), math.Inf(1)} {
		if b := screened(net, kernel.Mat{Rows: 1, Cols: 1, Stride: 1, Data: []float64{x}}, 0.1)[0]; b != NoBracket() {
			t.Errorf("at %g: %+v", x, b)
		}
	}
}

func TestSpectralBound(t *testing.T) {
	rng := rand.New(rand.NewPCG(6, 6))
	for _, shape := range [][2]int{{1, 1}, {3, 40}, {40, 3}, {64, 64}} {
		w := normalRows(rng, shape[0], shape[1])
		var svd mat.SVD
		svd.Factorize(mat.NewDense(w.Rows, w.Cols, w.Data), mat.SVDNone)
		got := newTermNorms(graph.Dense(w.Rows, w.Cols, w.Data, nil), 1e-13).spectral
		if want := svd.Values(nil)[0]; got < want || got > 1.1*want {
			t.Errorf("%v: %g, want just over %g", shape, got, want)
		}
	}
}

func TestRowSpaceKeepsInnerProducts(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 7))
	net := testnet.Random(rng, activation.Tanh, 1, 30, 5, 2)
	frame := graph.NewFrame(net, nil)
	space := NewRowSpace(frame)
	w := space.Of(frame.At(make([]float64, 30))).Layers[0].Terms[0].W
	got, want := graph.Gram(w.Mat()), graph.Gram(frame.B.Mat())
	for i, g := range got.Data {
		// Rows within the radii must be able to have the inner products of the true ones.
		if room := 2 * math.Sqrt(5) * w.Row(0).Rad[0] * graph.Norm(w.Mat().Data); math.Abs(g-want.Data[i]) > room || room > 1e-9 {
			t.Fatalf("entry %d is %g, want %g within %g", i, g, want.Data[i], room)
		}
	}
	first := net.Layers[0].Terms[0].W.Mat()
	copy(first.Row(1), first.Row(0))
	if NewRowSpace(graph.NewFrame(net, nil)) != nil {
		t.Error("dependent rows are reduced, though their factor is ill determined")
	}
}
