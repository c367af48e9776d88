package onnx

import (
	"errors"
	"math"
	"math/rand/v2"

	"github.com/tubular/tubular/internal/graph"
)

// checkScales are the sizes of the points at which a network is compared with
// its graph: small ones keep units unsaturated, and large ones reach far kinks.
var checkScales = []float64{0.05, 1, 30}

// check refuses unless the network, put through the head that was read,
// gives what a plain evaluation of the graph gives. This guards against faults
// in the lowering; it is not what makes the lowering sound.
func (b *batch) check(net *graph.Graph, r reading) {
	rng := rand.New(rand.NewPCG(1, 2))
	compared := 0
	for _, scale := range checkScales {
		points := make([][]float64, b.rows)
		for row := range points {
			points[row] = make([]float64, b.features)
			for i := range points[row] {
				points[row][i] = scale * rng.NormFloat64()
			}
		}
		outputs := b.run(&machine{arithmetic: plain{}, budget: b.source.budget()}, func(row, i int) scalar { return number(points[row][i]) })
		for row, x := range points {
			err := catch(func() { compared += r.compare(net, x, r.row(outputs, row, b.rows)) })
			if err != nil && row > 0 { // only the first row was lowered
				err = errMixed
			}
			if err != nil {
				panic(refusal{err})
			}
		}
	}
	if compared == 0 {
		refuse("the graph gives NaN or infinity at every point tried, so its reading cannot be checked")
	}
}

// compare refuses unless the network explains the graph's output at x, and
// returns the number of values that could be compared.
func (r reading) compare(net *graph.Graph, x []float64, output []scalar) int {
	scores, slack := make([]scalar, net.Classes()), 0.0
	for i, s := range graph.NewEncloser(net).Scores(net, x) {
		// The enclosure's width stands in for the rounding of the plain evaluation.
		scores[i], slack = number(s.Mid()), max(slack, 1e-7*(1+s.Mag())+100*s.Width())
	}
	if !(slack < math.MaxFloat64) {
		return 0
	}
	if r.restore == nil {
		return r.compareLabel(scores, slack, output[0])
	}
	compared := 0
	for i, want := range r.restore(scores) {
		got, allowed := output[i].x, 4*slack
		if math.IsNaN(got-got) || math.IsNaN(want.x-want.x) || r.head == Softmax && want.x < -700 {
			continue // an exponential has overflowed or underflowed
		}
		if probability := r.head != Raw && r.head != Logits && r.head != SingleLogit && r.head != LabelOnly && want.x >= 0; probability {
			allowed = allowed*max(got, want.x) + 1e-12
		}
		if compared++; !(math.Abs(got-want.x) <= allowed) {
			mismatch(output[i], want)
		}
	}
	return compared
}

// compareLabel skips scores that are close, or that a saturated head would tie.
func (r reading) compareLabel(scores []scalar, slack float64, got scalar) int {
	best := int(plain{}.argmax(scores).x)
	for i, s := range scores {
		if i != best && (scores[best].x-s.x <= 4*slack || s.x > 15 || scores[best].x < -700) {
			return 1
		}
	}
	if want := r.labels[best]; want.label() != got.label() {
		mismatch(got, want)
	}
	return 1
}

var errMismatch = errors.New("nothing proved of it could be trusted")

func mismatch(got, want scalar) {
	refuse("the lowered network gives %q where a plain evaluation of the graph gives %q, so %w; "+
		"unless the graph is numerically unstable, this is a fault in tubular: please report it", want.label(), got.label(), errMismatch)
}
