package quadratic

import (
	"math"
	"slices"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/numeric/kernel"
)

// Comments in this file cite docs/proofs/fold.md.

// An Ellipsoid holds some steps v. Each is Centre + Axes∘u, for a u no longer than Radius.
type Ellipsoid struct {
	Centre, Axes []float64
	Radius       float64
	// reach bounds the magnitude of each coordinate of those steps, and of the centre.
	reach []float64
}

// Ball returns the Euclidean ball about 0.
func Ball(inputs int, radius float64) Ellipsoid {
	return Ellipsoid{make([]float64, inputs), slices.Repeat([]float64{1}, inputs), radius, slices.Repeat([]float64{radius}, inputs)}
}

// Around returns an ellipsoid with these axes that holds a box (step 1). Its radius is not
// finite if there is none.
func Around(lo, hi, axes []float64) Ellipsoid {
	e, corner := Ellipsoid{Axes: axes}, make([]float64, len(axes))
	for j, axis := range axes {
		side := interval.I{Lo: lo[j], Hi: hi[j]}
		corner[j] = interval.Up(side.Rad() / math.Abs(axis))
		e.Centre, e.reach = append(e.Centre, side.Mid()), append(e.reach, side.Mag())
	}
	e.Radius = graph.Norm(corner)
	return e
}

// Straight returns the slope of a hidden layer's activation, if it has just one on all of z.
func Straight(layer *graph.Layer, z interval.I) (slope float64, ok bool) {
	s := layer.Act.Enclose(1, z)
	return s.Lo, s.Lo == s.Hi
}

// Folds reports whether CheckFolded serves a graph in which that many units bend.
func Folds(net *graph.Graph, bending int) bool {
	return net.Elementwise() && net.Inputs > 0 && 0 < bending && bending <= maxUnits && (bending+1)*net.Inputs <= maxUnits*maxUnits
}

// CheckFolded returns a number that ½|u|² + Mu·g cannot fall below, at the ellipsoid's steps
// that keep each hidden unit in its range z, or −∞. It reads the certificate only for the
// units that are not straight there. With confine, it narrows their ranges to what they can
// be at those steps where g is not positive.
func CheckFolded(net *graph.Graph, g graph.Margin, z [][]interval.I, e Ellipsoid, cert *Certificate, confine bool) float64 {
	if !net.Elementwise() {
		return math.Inf(-1)
	}
	f := newFolder(net, z, e)
	own, scope, first := &Certificate{Mu: cert.Mu, Slack: cert.Slack}, Scope{Radius: e.Radius}, 0
	for l, kept := range f.kept {
		for _, k := range kept {
			own.Multiplier, own.Anchor = append(own.Multiplier, cert.Multiplier[first+k]), append(own.Anchor, cert.Anchor[first+k])
			own.Curvature, own.Slope = append(own.Curvature, cert.Curvature[first+k]), append(own.Slope, cert.Slope[first+k])
			own.Penalty, scope.Z = append(own.Penalty, cert.Penalty[first+k]), append(scope.Z, z[l][k])
		}
		first += net.Layers[l].Width()
	}
	if !Folds(net, len(scope.Z)) || !(f.largest < hugeValue) {
		return math.Inf(-1)
	}
	frame := graph.NewWideFrame(f.fold(g))
	if !Serves(frame) {
		return math.Inf(-1)
	}
	c := NewChecker(frame)
	bound := c.Check(frame.Step, graph.Margin{Plus: 0, Minus: graph.None, Offset: g.Offset}, own, scope)
	if confine && c.Confine(scope) {
		for l, kept := range f.kept {
			for _, k := range kept {
				z[l][k], scope.Z = scope.Z[0], scope.Z[1:]
			}
		}
	}
	return bound
}

// A folder restates a graph in u and the outputs of the units that bend.
type folder struct {
	net *graph.Graph
	Ellipsoid
	// kept lists each hidden layer's units that bend.
	kept [][]int
	// Another unit's output is within gap of slope·z + offset, and any unit's pre-activation
	// within noise of its stored sum. The noise also pays for all rounding in a substitution.
	slope, offset, gap, noise [][]float64
	// largest bounds every value that a coefficient multiplies.
	largest float64
}

// newFolder draws the lines, and measures the errors of step 2.
func newFolder(net *graph.Graph, z [][]interval.I, e Ellipsoid) *folder {
	f := &folder{
		net: net, Ellipsoid: e, largest: graph.MaxAbs(e.reach),
		kept: make([][]int, len(net.Hidden())), slope: net.PerUnit(), offset: net.PerUnit(), gap: net.PerUnit(), noise: net.PerUnit(),
	}
	size, gamma := net.PerUnit(), interval.Gamma(5*(net.Inputs+net.Units()+net.Classes())+3)
	for l := range net.Layers {
		layer, noise := &net.Layers[l], f.noise[l]
		for _, t := range layer.Terms {
			t.W.AddAbs(noise, t.Source(e.reach, size))
		}
		for k, b := range layer.Bias {
			noise[k] = gamma*(noise[k]+math.Abs(b)) + kernel.Tiny
		}
		for k, r := range layer.BiasRad {
			noise[k] += r
		}
		for _, t := range layer.Terms {
			t.W.AddRad(noise, t.Source(e.reach, size))
		}
		for k := 0; layer.Act != nil && k < layer.Width(); k++ {
			at := z[l][k]
			size[l][k] = layer.Enclose(k, z[l]).Mag()
			f.largest = max(f.largest, size[l][k], at.Mag())
			slope, ok := Straight(layer, at)
			if !ok {
				f.kept[l] = append(f.kept[l], k)
				continue
			}
			offset := layer.Act.Enclose(0, interval.Point(at.Lo)).Sub(interval.Point(at.Lo).Scale(slope))
			f.slope[l][k], f.offset[l][k], f.gap[l][k] = slope, offset.Lo, offset.Width()+layer.Dev
		}
	}
	return f
}

// fold returns the graph of the units that bend, whose one score is g without its offset.
func (f *folder) fold(g graph.Margin) *graph.Graph {
	folded := &graph.Graph{Inputs: f.net.Inputs}
	for l, kept := range f.kept {
		if len(kept) > 0 {
			var units []graph.Margin
			for _, k := range kept {
				units = append(units, graph.Margin{Plus: k, Minus: graph.None})
			}
			folded.Layers = append(folded.Layers, f.layer(l, units))
		}
	}
	folded.Layers = append(folded.Layers, f.layer(len(f.kept), []graph.Margin{g}))
	return folded
}

// layer returns a folded layer whose pre-activations are margins of those of layer top.
func (f *folder) layer(top int, margins []graph.Margin) graph.Layer {
	const batch = 64
	n := len(margins)
	out := graph.Layer{Bias: make([]float64, n), BiasRad: make([]float64, n), Act: f.net.Layers[top].Act, Dev: f.net.Layers[top].Dev}
	// Both have the input first, and then the layers.
	weights, coefficients := []kernel.Mat{kernel.NewMat(n, f.net.Inputs)}, make([]kernel.Mat, top+2)
	for _, kept := range f.kept[:top] {
		weights = append(weights, kernel.NewMat(n, len(kept)))
	}
	for first := 0; first < n; first += batch {
		f.substitute(&out, weights, coefficients, first, margins[first:min(first+batch, n)])
	}
	weights = slices.DeleteFunc(weights, func(w kernel.Mat) bool { return w.Cols == 0 })
	for i, w := range weights {
		// The last term stays, so that every layer but the last feeds another.
		if i == len(weights)-1 || graph.MaxAbs(w.Data) != 0 {
			out.Terms = append(out.Terms, graph.Term{From: graph.Input + i, W: graph.Dense(n, w.Cols, w.Data, nil)})
		}
	}
	return out
}

// substitute fills in the rows of a folded layer from first on (step 2).
func (f *folder) substitute(out *graph.Layer, weights, coefficients []kernel.Mat, first int, margins []graph.Margin) {
	top, bias, rad := len(weights)-1, out.Bias[first:], out.BiasRad[first:]
	for i := range coefficients {
		width := f.net.Inputs
		if i > 0 {
			width = f.net.Layers[i-1].Width()
		}
		coefficients[i].Resize(len(margins), width)
		clear(coefficients[i].Data)
	}
	for i, m := range margins {
		m.Each(func(k int, sign float64) { coefficients[top+1].Row(i)[k] += sign })
	}
	for l := top; l >= 0; l-- {
		layer, c := &f.net.Layers[l], coefficients[l+1]
		for i := range margins {
			row := c.Row(i)
			if l < top {
				for p, k := range f.kept[l] {
					weights[l+1].Row(first + i)[p] = row[k]
				}
				bias[i] += kernel.Dot(row, f.offset[l])
				for k, x := range row {
					rad[i], row[k] = rad[i]+math.Abs(x)*f.gap[l][k], x*f.slope[l][k]
				}
			}
			bias[i] += kernel.Dot(row, layer.Bias)
			for k, x := range row {
				rad[i] += math.Abs(x) * f.noise[l][k]
			}
		}
		for _, t := range layer.Terms {
			t.W.AddMulRowsT(coefficients[t.From+1], c)
		}
	}
	for i := range margins {
		row, to := coefficients[0].Row(i), weights[0].Row(first+i)
		bias[i] += kernel.Dot(row, f.Centre)
		for j, x := range row {
			to[j] = x * f.Axes[j]
		}
		rad[i] = 2*rad[i] + 0x1p-800
	}
}
