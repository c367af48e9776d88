package slopes

import (
	"math"

	"github.com/tubular/tubular/internal/check/relax"
	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/kernel"
	"github.com/tubular/tubular/internal/question"
)

// A forecast guesses what a pass would prove of one margin, for a small part of the work. It draws
// the same lines, but substitutes back only for a few units of each layer, and takes the ranges of
// the others to be in proportion to what their weights gather.
type forecast struct {
	plan   *relax.Plan
	frame  *graph.Frame
	layers []layerForecast

	net     *graph.Graph
	region  question.Region
	margin  graph.Margin
	support relax.Support
	// direct is the weight in the margin of each output of the last hidden layer.
	direct []float64

	// The batch has these coefficients of the step, and falls this far through the lines.
	step       graph.Coefficients
	byFunction kernel.Mat
	bounds     []float64
	z, h, d    []float64
}

type layerForecast struct {
	// A unit's range is centre ± (sure + guessed), once guessed is scaled to fit the probes.
	centre, sure, guessed []float64
	// At the centre its lines lie at mid ± gap, and over the range its output moves by ± swing.
	mid, gap, swing []float64
	// lines are laid out as a pass's are, but give the output less mid from the unit less centre.
	lines        []kernel.Line
	coefficients graph.Coefficients
}

// forecastPays reports whether a forecast costs much less than a pass. In a narrow layer the
// probes are most of the units, and in a convolution a pass follows each over few weights.
func forecastPays(net *graph.Graph) bool {
	for _, layer := range net.Hidden() {
		for _, t := range layer.Terms {
			if !t.W.IsDense() || t.From != graph.Input && layer.Width() <= narrowLayer {
				return false
			}
		}
	}
	return net.Elementwise()
}

func newForecast(plan *relax.Plan, frame *graph.Frame) *forecast {
	f := &forecast{plan: plan, frame: frame, step: graph.NewCoefficients(frame.Step.Inputs)}
	for l := range frame.Step.Layers {
		n := frame.Step.Layers[l].Width()
		part := func() []float64 { return make([]float64, n) }
		f.layers = append(f.layers, layerForecast{part(), part(), part(), part(), part(), part(), make([]kernel.Line, 2*n), graph.NewCoefficients(n)})
	}
	return f
}

// root guesses the largest radius, up to a limit, that a pass proves for a margin whose value
// at the centre is lead. It also returns the power of the radius with which the bound falls there.
func (f *forecast) root(q question.Question, m graph.Margin, lead, limit float64) (root, power float64) {
	f.aim(q.Net, m)
	model := fall{margin: lead}
	proved, failed, radius := 0.0, math.Inf(1), shortStep
	if limit < farthest {
		radius = limit / float64(len(f.layers))
	}
	for range forecastSteps {
		cone := f.cone(q.Region.Within(radius))
		if root = min(model.root(radius, cone), limit); math.Abs(root-radius) <= forecastTolerance*radius {
			break
		}
		if root > radius {
			proved = radius
		} else {
			failed = radius
		}
		if radius = root; root <= proved || root >= failed {
			radius = math.Sqrt(proved) * math.Sqrt(failed)
		}
	}
	return root, model.power
}

func (f *forecast) aim(net *graph.Graph, m graph.Margin) {
	f.net, f.margin = net, m
	for _, t := range net.Output().Terms {
		if t.From != graph.Input && t.From == len(f.layers)-2 {
			f.z, f.direct = resize(f.z, t.W.Rows), resize(f.direct, t.W.Cols)
			clear(f.z)
			clear(f.direct)
			m.Each(func(k int, sign float64) { f.z[k] += sign })
			t.W.AddMulT(f.direct, f.z)
		}
	}
}

// cone guesses the margin's bound over a region.
func (f *forecast) cone(region question.Region) relax.Cone {
	f.region = region
	f.support.Set(region, f.net.Inputs)
	last := len(f.layers) - 1
	for l := range last {
		f.place(l)
		f.measure(l)
		f.draw(l)
	}
	f.place(last)
	f.begin(1)
	f.margin.Each(func(k int, sign float64) { f.layers[last].coefficients.Of(int32(k))[0] += sign })
	f.substitute(last)
	boxed, slope := f.support.Split(f.step.Values.Data, f.step.Units)
	return relax.Cone{Const: f.margin.At(f.layers[last].centre) + f.bounds[0] - boxed, Slope: slope}
}

// place sets the centres of layer l.
func (f *forecast) place(l int) {
	centre := f.layers[l].centre
	copy(centre, f.net.Layers[l].Bias)
	for _, t := range f.net.Layers[l].Terms {
		if t.From != graph.Input {
			t.W.AddMul(centre, f.layers[t.From].mid)
		}
	}
}

// measure sets the ranges of layer l. The gaps of the layers that it reads are sure to add up.
func (f *forecast) measure(l int) {
	at, known := &f.layers[l], f.region.Norm == question.L2 && f.region.Lo == nil
	clear(at.sure)
	clear(at.guessed)
	for _, t := range f.net.Layers[l].Terms {
		if t.From == graph.Input {
			kernel.Axpy(f.region.Radius, f.frame.Block(f.frame.Norms, l), at.guessed)
			continue
		}
		t.W.AddAbs(at.sure, f.layers[t.From].gap)
		t.W.AddAbs(at.guessed, f.layers[t.From].swing)
		known = false
	}
	if known {
		return
	}
	f.begin(probes)
	var found, guessed float64
	for i := range probes {
		k := int(math.Mod(float64(i+1)*math.Phi, 1) * float64(len(at.sure)))
		at.coefficients.Of(int32(k))[i] = float64(1 - i%2*2)
		found, guessed = found-at.sure[k], guessed+at.guessed[k]
	}
	f.substitute(l)
	f.byFunction.Resize(probes, len(f.step.Units))
	kernel.Transpose(f.byFunction, f.step.Values)
	for i, bound := range f.bounds {
		boxed, slope := f.support.Split(f.byFunction.Row(i), f.step.Units)
		found += boxed + slope*f.region.Radius - bound
	}
	scale := max(found, 0) / (guessed + kernel.Tiny)
	for k := range at.guessed {
		at.guessed[k] *= scale
	}
}

// draw sets the lines of layer l. The last hidden layer needs only those that the margin meets.
func (f *forecast) draw(l int) {
	at, layer := &f.layers[l], &f.net.Layers[l]
	n := len(at.centre)
	f.z, f.h, f.d = resize(f.z, 3*n), resize(f.h, 3*n), resize(f.d, 3*n)
	z, h, d := f.z, f.h, f.d
	for k, centre := range at.centre {
		reach := at.sure[k] + at.guessed[k]
		z[k], z[n+k], z[2*n+k] = centre, centre-reach, centre+reach
	}
	for i := 0; i < 3*n; i += n {
		layer.Eval(h[i:i+n], d[i:i+n], z[i:i+n])
	}
	if layer.Op != nil {
		f.drawJoin(l)
		return
	}
	curves, oneSide := [2]*relax.Curve{f.plan.Curve(l, 0), f.plan.Curve(l, 1)}, l == len(f.layers)-2 && len(f.direct) == n
	for k := range n {
		p := relax.Span{Lo: z[n+k], Hi: z[2*n+k], HLo: h[n+k], HHi: h[2*n+k], DLo: d[n+k], DHi: d[2*n+k]}
		if oneSide {
			c := curves[math.Float64bits(f.direct[k])>>63]
			slope, value := envelope(c, &p, z[k], h[k], d[k])
			line := kernel.Line{Slope: c.Sign * slope}
			at.mid[k], at.lines[2*k], at.lines[2*k+1] = c.Sign*value, line, line
			continue
		}
		under, low := envelope(curves[0], &p, z[k], h[k], d[k])
		over, high := envelope(curves[1], &p, z[k], h[k], d[k])
		gap := -(high + low) / 2
		at.mid[k], at.gap[k], at.swing[k] = low+gap, gap, math.Abs(under-over)*(p.Hi-p.Lo)
		at.lines[2*k], at.lines[2*k+1] = kernel.Line{Slope: under, Shift: -gap}, kernel.Line{Slope: -over, Shift: gap}
	}
}

// drawJoin gives products and maxima their tangents, as far apart as the middle of a chord lies from them.
func (f *forecast) drawJoin(l int) {
	at := &f.layers[l]
	n, h := len(at.centre), f.h
	for k, slope := range f.d[:n] {
		at.lines[2*k], at.lines[2*k+1] = kernel.Line{Slope: slope}, kernel.Line{Slope: slope}
	}
	for k := range f.net.Layers[l].Outputs() {
		bend := (h[n+k]/2 + h[2*n+k]/2 - h[k]) / 2
		at.mid[k], at.gap[k], at.swing[k] = h[k]+bend, math.Abs(bend), math.Abs(h[2*n+k]-h[n+k])
		at.lines[2*k].Shift, at.lines[2*k+1].Shift = -at.gap[k], at.gap[k]
	}
}

// begin starts a batch of n functions, all zero.
func (f *forecast) begin(n int) {
	for l := range f.layers {
		f.layers[l].coefficients.Reset(n)
	}
	f.step.Reset(n)
	f.bounds = resize(f.bounds, n)
	clear(f.bounds)
}

// substitute takes a batch that is seeded in layer top back to the step.
func (f *forecast) substitute(top int) {
	for l := top; l >= 0; l-- {
		at, layer := &f.layers[l], &f.net.Layers[l]
		if l < top {
			at.coefficients.Repeat(layer, nil)
			kernel.BySign(at.coefficients.Values, at.coefficients.Units, at.lines, f.bounds)
		}
		for _, t := range layer.Terms {
			if t.From == graph.Input {
				f.step.AddProduct(&at.coefficients, f.plan.InputTerm(l, f.region), nil)
			} else {
				f.layers[t.From].coefficients.AddProduct(&at.coefficients, t.W, nil)
			}
		}
	}
}
