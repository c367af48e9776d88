package quadratic

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/numeric/kernel"
	"github.com/tubular/tubular/internal/precise"
	"github.com/tubular/tubular/internal/testnet"
)

// rangesOn encloses every hidden pre-activation over a box, by intervals.
func rangesOn(net *graph.Graph, lo, hi []float64) [][]interval.I {
	values := [][]interval.I{nil}
	for j := range lo {
		values[0] = append(values[0], interval.I{Lo: lo[j], Hi: hi[j]})
	}
	var ranges [][]interval.I
	for _, layer := range net.Hidden() {
		z, h := make([]interval.I, layer.Width()), make([]interval.I, layer.Width())
		for k := range z {
			z[k] = layer.TrueBias(k)
			for _, t := range layer.Terms {
				row := t.W.Row(k)
				for p, j := range row.Cols {
					z[k] = z[k].Add(row.Weight(p).Mul(values[t.From+1][j]))
				}
			}
			h[k] = layer.Enclose(k, z)
		}
		ranges, values = append(ranges, z), append(values, h)
	}
	return ranges
}

// A folded graph must hold the precise margin, even where huge weights cancel.
func TestFoldedGraphEnclosesTheMargin(t *testing.T) {
	rng, folds := rand.New(rand.NewPCG(1, 2)), 0
	for range 300 {
		act := []activation.Func{activation.ReLU, activation.LeakyReLU(0.3), activation.Clip(-0.5, 2)}[rng.IntN(3)]
		gain := math.Pow(10, float64(rng.IntN(3)))
		net := testnet.Random(rng, act, gain, 1+rng.IntN(6), 2+rng.IntN(8), 2+rng.IntN(8), 2+rng.IntN(8), 2)
		if rng.IntN(2) == 0 {
			testnet.AddSkips(rng, net, gain)
		}
		lo, hi, axes := testnet.Normal(rng, net.Inputs, 1), make([]float64, net.Inputs), make([]float64, net.Inputs)
		for j := range lo {
			hi[j], axes[j] = lo[j]+0.3*rng.Float64(), math.Ldexp(1, rng.IntN(9)-4)
		}
		e, g := Around(lo, hi, axes), graph.Margin{Plus: 0, Minus: 1}
		folded := newFolder(net, rangesOn(net, lo, hi), e).fold(g)
		if 0 < folded.Units() && folded.Units() < net.Units() {
			folds++
		}
		for range 5 {
			u, v := make([]float64, len(lo)), make([]float64, len(lo))
			for j := range v {
				v[j] = []float64{lo[j], hi[j], (lo[j] + 3*hi[j]) / 4}[rng.IntN(3)]
				u[j] = (v[j] - e.Centre[j]) / axes[j]
			}
			if length := math.Sqrt(kernel.Dot(u, u)); length > e.Radius {
				t.Fatalf("a point of the box is at %v, outside the radius %v", length, e.Radius)
			}
			precise := testnet.PreciseScores(net, v)
			want, _ := precise[0].Sub(precise[0], precise[1]).Float64()
			got := graph.NewEncloser(folded).Scores(folded, u)[0]
			if !got.Contains(want) || got.Hi-got.Lo > 1e-9*gain*gain*gain*gain {
				t.Fatalf("the folded margin is %v, and the true one %v", got, want)
			}
		}
	}
	if folds < 100 {
		t.Errorf("only %d graphs were partly folded", folds)
	}
}

// A path is a graph with one unit in each layer, and its ranges. All its units are straight.
type path struct {
	*graph.Graph
	z [][]interval.I
}

// then adds the unit act(w·h + b) with the range from lo to hi. Without an activation, it is the score.
func (p path) then(act activation.Func, w, b, lo, hi float64) path {
	net := &graph.Graph{Inputs: 1}
	if p.Graph != nil {
		net.Layers = slices.Clone(p.Layers)
	}
	net.Layers = append(net.Layers, testnet.Layer(len(net.Layers)-1, act, [][]float64{{w}}, b))
	return path{net, append(slices.Clip(p.z), []interval.I{{Lo: lo, Hi: hi}})}
}

func (p path) score(w, b float64) path { return p.then(nil, w, b, 0, 0) }

// A vague activation encloses its values far less sharply than it could.
type vague struct{ activation.Func }

func (v vague) Enclose(order int, z interval.I) interval.I {
	if order > 0 {
		return v.Func.Enclose(order, z)
	}
	return v.Func.Enclose(0, z).Add(interval.Within(0.25))
}

// Each case needs an allowance that the others do not. The input runs from 0 to hi, and the folded
// equation is evaluated exactly there, so that no enclosure's own rounding can hide a loss.
func TestFoldPaysForEveryError(t *testing.T) {
	const odd = 1 + 0x1p-52
	var start path
	line, zero := activation.Identity, activation.Clip(0, 0)
	loosely := func(p path, loosen func(l []graph.Layer)) path { loosen(p.Layers); return p }
	long := start
	for i := range 100 {
		long = long.then(line, min(float64(i), 1), 0x1p-54, 0, 0x1p-47)
	}
	for name, c := range map[string]struct {
		path
		hi float64
		// The true score exceeds that of the stored graph by the product of these.
		by [2]float64
	}{
		"a product of weights": {path: start.then(line, 0.1, 0, 0, 0.2).score(0.3, 0), hi: 1},
		"a sum of biases":      {path: start.then(line, 0, 0x1p-60, 0, 0x1p-60).score(1, 1), hi: 1},
		"a long sum":           {path: long.score(1, 1), hi: 1},
		"a wide enclosure":     {path: start.then(vague{line}, 1, 0, 0, 1).score(1, 0), hi: 1},
		"a lost coefficient":   {path: start.then(line, 0x1p-540, 0, 0, 0x1p-400).score(0x1p-540, 0), hi: 0x1p140},
		"a lost radius": {loosely(start.then(line, 0, 0, 0, 0x1p-1074).score(0x1p900, 0), func(l []graph.Layer) {
			testnet.Loosen(&l[0].Terms[0], 0x1p-1060)
		}), 0x1p-20, [2]float64{0x1p-180, 1}},
		"a loose weight": {loosely(start.then(line, 0, 0, 0, 1).score(2, 0), func(l []graph.Layer) {
			testnet.Loosen(&l[0].Terms[0], 0.25)
		}), 1, [2]float64{0.25, 2}},
		"a loose bias": {loosely(start.then(line, 0, 0, 0, 1).score(2, 0), func(l []graph.Layer) {
			l[0].BiasRad = []float64{0.25}
		}), 1, [2]float64{0.25, 2}},
		"a radius that rounds down": {loosely(start.then(activation.Clip(odd, odd), 0, 0, 0, 0).score(0, 0), func(l []graph.Layer) {
			testnet.Loosen(&l[1].Terms[0], odd)
		}), 1, [2]float64{odd, odd}},
		"a loose activation": {loosely(start.then(zero, 0, 1, 1, 1).score(2, 0), func(l []graph.Layer) {
			l[0].Dev = 0.25
		}), 1, [2]float64{0.25, 2}},
		"a loose weight on a loose activation": {loosely(start.then(zero, 0, 1, 1, 1).score(0, 0), func(l []graph.Layer) {
			l[0].Dev = 0.25
			testnet.Loosen(&l[1].Terms[0], 2)
		}), 1, [2]float64{0.25, 2}},
	} {
		e := Around([]float64{0}, []float64{c.hi}, []float64{c.hi / 2})
		out := newFolder(c.Graph, c.z, e).fold(graph.Margin{Plus: 0, Minus: graph.None})
		miss := precise.Sub(testnet.PreciseScores(c.Graph, []float64{c.hi})[0], testnet.PreciseScores(out, []float64{1})[0])
		miss = precise.Add(miss, precise.Mul(precise.F(c.by[0]), precise.F(c.by[1])))
		if rad := out.Output().BiasRad[0]; out.Units() > 0 || miss.Sign() == 0 || !precise.Within(miss, -rad, rad) {
			t.Errorf("%s: the folded score errs by %.3g, and its radius is %v", name, miss, rad)
		}
	}
}

func TestAUnitThatBendsStaysLoose(t *testing.T) {
	p := path{}.then(activation.ReLU, 1, 0, -1, 1).score(2, 0)
	p.Layers[0].Dev = 0.25
	out := newFolder(p.Graph, p.z, Ball(1, 1)).fold(graph.Margin{Plus: 0, Minus: graph.None})
	if score := graph.NewEncloser(out).Scores(out, []float64{1})[0]; !score.Contains(1.5) {
		t.Errorf("the score may be 1.5, but is enclosed in %v", score)
	}
}

// A value that is huge would magnify the underflow of its coefficient. The last unit bends.
func TestFoldRefusesHugeValues(t *testing.T) {
	var start path
	for _, size := range []float64{0x1p100, 0x1p200} {
		for name, c := range map[string]struct {
			path
			hi float64
		}{
			"input":          {start.then(activation.ReLU, 0, -1, -1, -1), size},
			"pre-activation": {start.then(activation.ReLU, 0, -size, -size, -size), 1},
			"output":         {start.then(activation.Clip(size, 2*size), 0, 0, 0, 0), 1},
		} {
			p, e := c.then(activation.Tanh, 0, 0, -1, 1).score(1, 0), Around([]float64{0}, []float64{c.hi}, []float64{c.hi})
			if bound := CheckFolded(p.Graph, graph.Margin{Plus: 0, Minus: graph.None}, p.z, e, NewCertificate(2), false); math.IsInf(bound, -1) != (size > hugeValue) {
				t.Errorf("an %s of %v gives the bound %v", name, size, bound)
			}
		}
	}
}

func TestEllipsoidHoldsABoxFarSmallerThanItsAxes(t *testing.T) {
	if e := Around([]float64{0}, []float64{0x1p-1000}, []float64{0x1p100}); !(e.Radius > 0) {
		t.Errorf("the radius is %v", e.Radius)
	}
}
