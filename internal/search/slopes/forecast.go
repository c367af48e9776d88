package slopes

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/kernel"
	"github.com/tubular/tubular/internal/question"
)

const (
	// probedUnits of each layer have their gradients taken.
	probedUnits = 4
	// The forecast looks for a radius within so many octaves of 1, by so many bisections.
	forecastOctaves, forecastSteps = 64, 14
	// Over a step this short, a box holds back only the features that are already at its sides.
	shortStep = 0x1p-30
)

// A forecast guesses what a pass would prove, from a few gradients at the centre. It takes the
// ranges of a layer to be as wide as their units' weights, times one factor. The step and the gaps
// between the earlier layers' lines raise that factor, in proportion to those gradients.
type forecast struct {
	net     *graph.Graph
	pass    *graph.Pass
	descent Descent
	// layers has the sensitivity of each for a unit of size 1, and sizes that of every unit.
	layers []sensitivity
	sizes  [][]float64
	grad   []float64
	// gaps has the mean of each layer, at the last radius tried.
	gaps, z, h []float64
}

// A sensitivity says how far a function's bound falls for each unit of radius, and of each layer's mean gap.
type sensitivity struct {
	step float64
	gaps []float64
}

func (s *sensitivity) loss(radius float64, gaps []float64) float64 {
	// A function meets the line that lies off the curve at about half of the units.
	return s.step*radius + kernel.Dot(s.gaps, gaps[:len(s.gaps)])/2
}

// forecastFall guesses the largest radius that a pass proves for the clauses, and the power of
// the radius with which their bound falls there.
func forecastFall(q question.Question, clauses []int) (root, power float64) {
	net := q.Net
	f := forecast{net: net, pass: graph.NewPass(net), sizes: net.PerUnit(), grad: make([]float64, net.Inputs), gaps: make([]float64, len(net.Layers))}
	f.descent.Reset(q.Region.Within(shortStep), net.Inputs)
	scores := f.pass.Forward(net, f.grad)
	rng := rand.New(rand.NewPCG(1, 2))
	for l, layer := range net.Hidden() {
		for _, t := range layer.Terms {
			t.W.AddAbs(f.sizes[l], slices.Repeat([]float64{1}, t.W.Cols))
		}
		units, size := make([]graph.Margin, probedUnits), kernel.Tiny
		for i := range units {
			units[i] = graph.Margin{Plus: rng.IntN(layer.Width()), Minus: graph.None}
			size += f.sizes[l][units[i].Plus]
		}
		f.layers = append(f.layers, f.probe(l, 1/size, units...))
	}
	// The clause whose widest margin is narrowest is taken to give way first.
	weakest, lead := graph.Margin{Plus: graph.None, Minus: graph.None}, math.Inf(1)
	for _, c := range clauses {
		widest, most := weakest, math.Inf(-1)
		for _, m := range q.Goal[c] {
			if at := m.At(scores); at > most {
				widest, most = m, at
			}
		}
		if most < lead {
			weakest, lead = widest, most
		}
	}
	margin := f.probe(len(net.Layers)-1, 1, weakest)
	loss := func(radius float64) float64 {
		f.widen(radius)
		return margin.loss(radius, f.gaps)
	}
	root = math.Exp2(-forecastOctaves)
	for i := range forecastSteps {
		if next := root * math.Exp2(math.Ldexp(forecastOctaves, -i)); loss(next) < lead {
			root = next
		}
	}
	if power = math.Log(loss(forecastShare*root)/loss(root)) / math.Log(forecastShare); !(power > 1) {
		power = 1
	}
	return root, min(power, steepestPower)
}

// probe adds up a share of the sensitivities of some margins on the units of layer top.
func (f *forecast) probe(top int, share float64, margins ...graph.Margin) sensitivity {
	s := sensitivity{gaps: make([]float64, top)}
	for _, m := range margins {
		f.pass.Backward(&graph.Graph{Inputs: f.net.Inputs, Layers: f.net.Layers[:top+1]}, m, f.grad)
		s.step += share * f.descent.Drop(f.grad) / shortStep
		for l := range s.gaps {
			s.gaps[l] += share * kernel.AbsSum(f.pass.AdjH[l][:f.net.Layers[l].Outputs()])
		}
	}
	return s
}

// widen sets the gaps for a radius. A unit's is how far the middle of its chord lies from the curve.
func (f *forecast) widen(radius float64) {
	for l := range f.layers {
		layer, reach := &f.net.Layers[l], f.layers[l].loss(radius, f.gaps)
		n, outputs := layer.Width(), layer.Outputs()
		f.z, f.h = resize(f.z, 2*n), resize(f.h, 2*n)
		for k, z := range f.pass.Z[l] {
			f.z[k], f.z[n+k] = z-reach*f.sizes[l][k], z+reach*f.sizes[l][k]
		}
		layer.Eval(f.h[:n], nil, f.z[:n])
		layer.Eval(f.h[n:], nil, f.z[n:])
		f.gaps[l] = 0
		for k, h := range f.pass.H[l][:outputs] {
			f.gaps[l] += math.Abs(f.h[k]/2+f.h[n+k]/2-h) / float64(outputs)
		}
	}
}
