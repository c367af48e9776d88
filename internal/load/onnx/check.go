package onnx

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/tubular/tubular/internal/graph"
)

// checkScales are the sizes of the points at which a network is compared with
// its graph: small ones keep units unsaturated, and large ones reach far kinks.
var checkScales = []float64{1, 0.05, 30}

// checkedOnce is the number of weights from which one size must do: each takes a tenth of a second.
const checkedOnce = 1 << 23

// randomRows returns a batch of points of the given size.
func (b *batch) randomRows(rng *rand.Rand, scale float64) [][]float64 {
	return mapped(upTo(b.rows), func(int) []float64 {
		return b.chooseCategories(rng, mapped(upTo(b.columns), func(int) float64 { return scale * rng.NormFloat64() }))
	})
}

// evaluate runs the graph in plain arithmetic.
func (b *batch) evaluate(points [][]float64) []*tensor {
	return b.run(&machine{arithmetic: plain{}, budget: b.source.budget()}, func(row, i int) scalar { return b.given(points[row], i) })
}

// check refuses unless the networks explain what a plain evaluation of the graph
// gives. This guards against faults in the lowering; it is not what makes the lowering sound.
func (b *batch) check(m *Model, r reading) {
	rng := rand.New(rand.NewPCG(1, 2))
	compared := 0
	try := func(points [][]float64) {
		outputs := b.evaluate(points)
		for row, x := range points {
			output := r.row(outputs, row, b.rows)
			err := catch(func() { compared += r.compare(m, x, output, evaluated) })
			if err != nil { // rounding may explain it
				err = catch(func() { compared += r.compare(m, x, output, enclosed) })
			}
			if err != nil && row > 0 { // only the first row was lowered
				err = errMixed
			}
			if err != nil {
				panic(refusal{err})
			}
		}
	}
	for i, scale := range checkScales {
		if i == 0 || compared == 0 || m.Net.Weights() < checkedOnce {
			try(b.randomRows(rng, scale))
		}
	}
	// Logarithms and roots of features need positive ones.
	for i := 0; i < len(sampleScales) && compared == 0; i++ {
		try(mapped(b.randomRows(rng, sampleScales[i]), func(x []float64) []float64 { return mapped(x, math.Abs) }))
	}
	if compared == 0 {
		refuse("the graph gives NaN or infinity at every point tried, so its reading cannot be checked")
	}
}

// An estimator returns a network's scores at x, and how far a plain evaluation
// of the graph may be from them.
type estimator func(net *graph.Graph, x []float64) (scores []scalar, slack float64)

const agreement = 4e-7 // relative to the largest score

func evaluated(net *graph.Graph, x []float64) ([]scalar, float64) {
	scores := graph.NewPass(net).Forward(net, x)
	return mapped(scores, number), agreement * (1 + graph.MaxAbs(scores))
}

// enclosed lets the enclosure's width stand in for the rounding of both evaluations.
func enclosed(net *graph.Graph, x []float64) (scores []scalar, slack float64) {
	for _, s := range graph.NewEncloser(net).Scores(net, x) {
		scores, slack = append(scores, number(s.Mid())), max(slack, agreement*(1+s.Mag())+400*s.Width())
	}
	return scores, slack
}

func isNumber(a scalar) bool { return math.Abs(a.x) <= math.MaxFloat64 }

func allNumbers(as []scalar) bool {
	return !slices.ContainsFunc(as, func(a scalar) bool { return !isNumber(a) })
}

// compare refuses unless the networks explain the graph's output at x, and
// returns the number of values that could be compared.
func (r reading) compare(m *Model, x []float64, output []scalar, estimate estimator) (compared int) {
	scores, slack := estimate(m.Net, x)
	if slack < math.MaxFloat64 && r.head != Raw {
		compared = r.compareClass(scores, slack, output)
	}
	if m.Own != m.Net {
		scores, slack = estimate(m.Own, x)
	}
	if r.explain == nil || !(slack < math.MaxFloat64) {
		return compared
	}
	if r.pick >= 0 {
		output = output[r.pick:]
	}
	direct := r.head == Raw || r.head == Logits || r.head == SingleLogit
	for i, want := range r.explain(scores) {
		got, allowed := output[i], slack
		if !isNumber(got) || !isNumber(want) || !direct && want.x < -700 {
			continue // an exponential has overflowed or underflowed
		}
		if !direct && 0 <= want.x && want.x <= 1 {
			allowed = slack*max(got.x, want.x) + 1e-12
		} else if !direct {
			allowed *= max(1, math.Abs(want.x))
		}
		if compared++; !(math.Abs(got.x-want.x) <= allowed) {
			mismatch(got, want)
		}
	}
	return compared
}

// compareClass skips scores that are close, or that a saturated head would tie.
func (r reading) compareClass(scores []scalar, slack float64, output []scalar) int {
	best := int(plain{}.argmax(scores).x)
	for i, s := range scores {
		if i != best && scores[best].x-s.x <= slack {
			return 1
		}
	}
	if r.rank == nil {
		got := slices.IndexFunc(r.labels, func(a scalar) bool { return a.label() == output[0].label() })
		tied := r.squash != nil && r.squash(scores[best].x) > 1e6 || r.saturates && got < best || math.Abs(scores[best].x) > 700
		if got != best && !tied {
			mismatch(output[0], r.labels[best])
		}
		return 1
	}
	ranked := r.rank(output)
	if !allNumbers(ranked) {
		return 0
	}
	if got := (plain{}).argmax(ranked); ranked[int(got.x)].x-ranked[best].x > 1e-9*(1+math.Abs(ranked[best].x)) {
		mismatch(got, number(float64(best)))
	}
	return 1
}

var errMismatch = errors.New("nothing proved of it could be trusted")

func mismatch(got, want scalar) {
	refuse("the lowered network gives %q where a plain evaluation of the graph gives %q, so %w; "+
		"unless the graph is numerically unstable, this is a fault in tubular: please report it", want.label(), got.label(), errMismatch)
}
