package schedule

import (
	"context"
	"math"
	"slices"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/testnet"
)

// A bump is a sum of shifted activations that peaks near 0, and is flat far off.
type bump struct {
	act            activation.Func
	shifts, weight []float64
}

var bumps = []bump{
	{activation.Gaussian, []float64{0}, []float64{1}},
	{activation.Tanh, []float64{1, -1}, []float64{1, -1}},
	{activation.Sigmoid, []float64{1, -1}, []float64{1, -1}},
	{activation.Erf, []float64{1, -1}, []float64{1, -1}},
	{activation.ReLU, []float64{1, 0, -1}, []float64{1, -2, 1}},
	{activation.Softplus, []float64{1, 0, -1}, []float64{1, -2, 1}},
	{activation.GELU, []float64{1, 0, -1}, []float64{1, -2, 1}},
}

// plantPocket adds units that let a clause hold, often only just, in a small region
// nearer than the obvious boundary, to which no gradient points.
func (t *trap) plantPocket() {
	t.options.Effort = Fast
	obvious, _ := t.problem().NewSolver().Solve(context.Background(), t.row(t.x), nil)
	radius, aim := obvious.Upper, t.stepTo(obvious.Point)
	if obvious.Point == nil {
		radius = 1
	}
	aside := radius * t.decades(-1.5, 1) / t.length(testnet.Normal(t.rng, len(aim), 1))
	for i := range aim {
		aim[i] += aside * t.rng.NormFloat64()
	}
	radius *= pick(t.rng, 1-t.decades(-5, -1), 1-t.decades(-2, -0.5), t.decades(-1.5, 0))
	p := t.pointAt(aim, radius)
	offset := slices.Clone(p)
	for i, x := range t.x {
		offset[i] -= x
	}
	if width := graph.Norm(offset); width > 1e-100 && width < 1e100 {
		t.raise(p, t.pocket(p, offset))
	}
}

// pocket adds hidden layers, and returns the term of one row that peaks at p. It
// is narrow along the offset from x, and along up to three other directions.
func (t *trap) pocket(p, offset []float64) graph.Term {
	b, walls := pick(t.rng, bumps...), 1+t.rng.IntN(4)
	sharp := t.decades(0.3, pick(t.rng, 1.0, 1.5, 5)) / graph.Norm(offset)
	var rows [][]float64
	var bias, sum []float64
	for normal := offset; len(rows) < walls*len(b.shifts); normal = testnet.Normal(t.rng, len(p), 1) {
		row, centre, length := make([]float64, len(p)), 0.0, graph.Norm(normal)
		for i := range row {
			row[i] = sharp * normal[i] / length
			centre += row[i] * p[i]
		}
		for i, shift := range b.shifts {
			rows, bias, sum = append(rows, row), append(bias, shift-centre), append(sum, b.weight[i])
		}
	}
	at := len(t.net.Hidden())
	t.net.Layers = slices.Insert(t.net.Layers, at, testnet.Layer(graph.Input, b.act, rows, bias...))
	peak := graph.Term{From: at, W: graph.Dense(1, len(sum), sum, nil)}
	// A second layer fires only where all the bumps do, unless rounding has flattened them.
	gain := 4 * float64(walls) / t.value(peak, p)
	if walls == 1 || !(math.Abs(gain) < 1e300) {
		return peak
	}
	for i := range sum {
		sum[i] *= gain
	}
	gate := pick(t.rng, activation.ReLU, activation.Sigmoid, activation.Softplus)
	t.net.Layers = slices.Insert(t.net.Layers, at+1, testnet.Layer(at, gate, [][]float64{sum}, 1-4*float64(walls)))
	return graph.Term{From: at + 1, W: graph.Dense(1, 1, []float64{1}, nil)}
}

func (t *trap) value(row graph.Term, x []float64) float64 {
	pass, sum := graph.NewPass(t.net), []float64{0}
	pass.Forward(t.net, x)
	row.W.AddMul(sum, pass.H[row.From])
	return sum[0]
}

// raise adds enough of the peak to one score that a clause's worst margin holds at p.
func (t *trap) raise(p []float64, peak graph.Term) {
	scores := t.scores(p)
	worst, value := pick(t.rng, t.goal(graph.Best(t.scores(t.x)))...).Worst(scores)
	rival, height := worst.Minus, max(value, 0)*(1+t.decades(-9, 0.5))/t.value(peak, p)
	if rival == graph.None {
		rival, height = worst.Plus, -height
	}
	if !(math.Abs(height) < 1e300) {
		return
	}
	val := make([]float64, len(scores)*peak.W.Cols)
	for j, w := range peak.W.Mat().Data {
		val[rival*peak.W.Cols+j] = height * w
	}
	out := t.net.Output()
	out.Terms = append(out.Terms, graph.Term{From: peak.From, W: graph.Dense(len(scores), peak.W.Cols, val, nil)})
	t.planted = p
}
