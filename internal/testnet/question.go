package testnet

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/question"
)

// Ask returns the question, in steps from x, of a change to any other class or to
// one of those listed. The class at x must be certain.
func Ask(n *graph.Graph, x []float64, region question.Region, to ...int) question.Question {
	net := graph.NewPlainFrame(n, nil).At(x)
	goal, sure := question.ClassChange{To: to}.At(graph.NewEncloser(net).Scores(net, nil))
	if !sure {
		panic("testnet: the class is not certain")
	}
	return question.Question{Net: net, Region: region, Goal: goal}
}

// Space returns the space in which the steps from 0 are those of the region, at any radius.
func Space(r question.Region) question.Space { return question.Space{Norm: r.Norm, Lo: r.Lo, Hi: r.Hi} }

// FirstLoses is the goal that class 1 ties with class 0 or leads it.
func FirstLoses() question.Goal { return question.Goal{{{Plus: 0, Minus: 1}}} }

// Activations lists every kind, with slopes that make kinks of both signs.
func Activations() []activation.Func {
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

// RandomQuestion asks for a change of class of a random network, at a random centre.
func RandomQuestion(rng *rand.Rand, act activation.Func) question.Question {
	sizes := []int{1 + rng.IntN(24)}
	for range rng.IntN(4) {
		sizes = append(sizes, 1+rng.IntN(9))
	}
	gain := math.Exp(rng.Float64()*3 - 1.5)
	if act == activation.Exp {
		gain = 0.3
	}
	n := Random(rng, act, gain, append(sizes, 2+rng.IntN(3))...)
	if rng.IntN(2) == 0 {
		AddSkips(rng, n, gain)
	}
	if rng.IntN(2) == 0 {
		for _, layer := range n.Layers {
			for i := range layer.Terms {
				layer.Terms[i].W = thin(rng, layer.Terms[i].W)
			}
		}
	}
	region := question.Region{Norm: Norm(rng.IntN(2) == 0), Radius: math.Exp(rng.Float64()*5 - 4)}
	if rng.IntN(2) == 0 {
		for range n.Inputs {
			rooms := []float64{0, rng.Float64() * region.Radius, math.Inf(1)}
			region.Lo, region.Hi = append(region.Lo, -rooms[rng.IntN(3)]), append(region.Hi, rooms[rng.IntN(3)])
		}
	}
	return Ask(n, Normal(rng, n.Inputs, 1), region)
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

// Steps returns random steps of the question's region, and steps that lower each margin.
func Steps(rng *rand.Rand, q question.Question) [][]float64 {
	var steps [][]float64
	for range 20 {
		steps = append(steps, extreme(q.Region.Within(q.Region.Radius*min(1, 2*rng.Float64())), Normal(rng, q.Net.Inputs, 1)))
	}
	pass := graph.NewPass(q.Net)
	for _, m := range slices.Concat(q.Goal...) {
		v, grad := make([]float64, q.Net.Inputs), make([]float64, q.Net.Inputs)
		for range 4 {
			pass.Forward(q.Net, v)
			pass.Backward(q.Net, graph.Margin{Plus: m.Minus, Minus: m.Plus}, grad)
			v = extreme(q.Region, grad)
			steps = append(steps, v)
		}
	}
	return steps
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
		v[j] = min(max(d*scale*(1-1e-12), lo), hi)
	}
	return v
}

// Margin builds the scores (g, 0) for g = out·act(w·x + b) + offset.
func Margin(act activation.Func, w [][]float64, b, out []float64, offset float64) *graph.Graph {
	return &graph.Graph{Inputs: len(w[0]), Layers: []graph.Layer{
		Layer(graph.Input, act, w, b...),
		Layer(0, nil, [][]float64{out, make([]float64, len(out))}, offset, 0),
	}}
}

// Range returns a random range of pre-activations, which often ends at a kink.
func Range(rng *rand.Rand, act activation.Func) (lo, hi float64) {
	lo = rng.NormFloat64() * 3
	width := math.Exp(rng.Float64()*8 - 5)
	switch kinks := act.Kinks(); {
	case rng.IntN(20) == 0:
		width = 0
	case len(kinks) > 0 && rng.IntN(4) == 0:
		lo = kinks[rng.IntN(len(kinks))] - width*float64(rng.IntN(2))
	}
	return lo, lo + width
}
