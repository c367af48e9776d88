package branch

import (
	"math"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/kernel"
	"github.com/tubular/tubular/internal/search/batch"
)

// A sweeper takes lanes of one root and one top layer through the graph together.
type sweeper interface {
	// backward substitutes each lane's lines, and sets its centre and its probe's gradient.
	backward(lanes []*lane)
	// forward evaluates each lane's relaxed graph at its probe.
	forward(lanes []*lane)
}

// negligible is the size below which a coefficient is dropped, before it turns subnormal in float32.
const negligible = 1e-18

type sweep[T kernel.Float] struct {
	*batch.Weights[T]
	batch.Workspace[T]
	frame *graph.Frame
	// units holds the lanes' values for each layer, and step those for the step or, in the
	// row space, for the rows of B.
	units       []kernel.Matrix[T]
	step, image kernel.Matrix[T]
	vector, sum []T
}

func newSweep[T kernel.Float](f *graph.Frame, w *batch.Weights[T]) *sweep[T] {
	return &sweep[T]{Weights: w, frame: f, units: make([]kernel.Matrix[T], len(f.Step.Layers))}
}

func (b *sweep[T]) backward(lanes []*lane) {
	r, top, width := lanes[0].root, lanes[0].top, len(lanes)
	for l := range top + 1 {
		batch.Zero(&b.units[l], r.Net.Layers[l].Width(), width)
	}
	batch.Zero(&b.step, len(lanes[0].probe.gradient), width)
	for c, n := range lanes {
		n.centre = 0
		for i, m := range n.margins {
			m.Each(func(k int, sign float64) { b.units[top].Data[k*width+c] += T(sign * n.mix[i]) })
			n.centre += n.mix[i] * m.Offset.Lo
		}
	}
	for l := top; l >= 0; l-- {
		layer, z := &r.Net.Layers[l], b.units[l]
		if l < top {
			b.through(lanes, l)
		}
		b.addToCentres(lanes, z, layer.Bias)
		for i, t := range layer.Terms {
			switch {
			case t.From != graph.Input:
				b.AddMul(b.units[t.From], b.Backward[l][i], z)
			case r.byGram:
				copy(b.step.Data[b.frame.Offset[l]*width:], z.Data)
			default:
				b.AddMul(b.step, b.Backward[l][i], z)
			}
		}
	}
	if r.byGram {
		batch.Zero(&b.image, b.step.Rows, width)
		b.AddMul(b.image, b.Gram, b.step)
	}
	for c, n := range lanes {
		if readColumn(n.probe.gradient, b.step, c); r.byGram {
			readColumn(n.probe.image, b.image, c)
		}
	}
}

func readColumn[T kernel.Float](dst []float64, m kernel.Matrix[T], c int) {
	for j := range dst {
		dst[j] = float64(m.Data[j*m.Cols+c])
	}
}

// through turns the coefficients of layer l's outputs into those of its pre-activations.
func (b *sweep[T]) through(lanes []*lane, l int) {
	r, z := lanes[0].root, b.units[l]
	outputs := r.Net.Layers[l].Outputs() * z.Cols
	for at := outputs; at < len(z.Data); at += outputs {
		copy(z.Data[at:], z.Data[:outputs])
	}
	b.addToCentres(lanes, z, r.offset[l])
	batch.ScaleRows(z, r.slope[l])
	for c, n := range lanes {
		for i := r.first[l]; i < r.first[l+1]; i++ {
			x := &z.Data[int(r.units[i].unit)*z.Cols+c]
			coefficient := n.through(i, float64(*x))
			if *x = 0; !(math.Abs(coefficient) < negligible) {
				*x = T(coefficient)
			}
		}
	}
}

// addToCentres adds the product of each lane's column with v to its centre.
func (b *sweep[T]) addToCentres(lanes []*lane, m kernel.Matrix[T], v []float64) {
	b.vector, b.sum = b.vector[:0], append(b.sum[:0], m.Data[:m.Cols]...)
	for _, x := range v {
		b.vector = append(b.vector, T(x))
	}
	kernel.MulVecT(b.sum, m, b.vector)
	for c, n := range lanes {
		n.centre += float64(b.sum[c])
	}
}

func (b *sweep[T]) forward(lanes []*lane) {
	r, top, width := lanes[0].root, lanes[0].top, len(lanes)
	b.step.Resize(len(lanes[0].probe.gradient), width)
	for c, n := range lanes {
		for j, v := range n.probe.input() {
			b.step.Data[j*width+c] = T(v)
		}
	}
	for l := range top + 1 {
		layer, z := &r.Net.Layers[l], &b.units[l]
		if l == top && top < r.hidden() {
			return
		}
		z.Resize(layer.Width(), width)
		fillRows(*z, layer.Bias)
		for i, t := range layer.Terms {
			switch {
			case t.From != graph.Input:
				b.AddMul(*z, b.Forward[l][i], b.units[t.From])
			case r.byGram:
				kernel.Axpy(1, b.step.Data[b.frame.Offset[l]*width:][:len(z.Data)], z.Data)
			default:
				b.AddMul(*z, b.Forward[l][i], b.step)
			}
		}
		if l < top {
			b.relaxed(lanes, l)
		}
	}
	for c, n := range lanes {
		for i, m := range n.margins {
			n.values[i] = m.Offset.Lo
			m.Each(func(k int, sign float64) { n.values[i] += sign * float64(b.units[top].Data[k*width+c]) })
		}
	}
}

func fillRows[T kernel.Float](m kernel.Matrix[T], with []float64) {
	for k, x := range with {
		row, v := m.Data[k*m.Cols:][:m.Cols], T(x)
		for c := range row {
			row[c] = v
		}
	}
}

// relaxed turns the pre-activations of layer l into its outputs, with lines for activations.
func (b *sweep[T]) relaxed(lanes []*lane, l int) {
	r, z := lanes[0].root, b.units[l]
	batch.ScaleRows(z, r.slope[l])
	for k, offset := range r.offset[l] {
		for c := 0; offset != 0 && c < z.Cols; c++ {
			z.Data[k*z.Cols+c] += T(offset)
		}
	}
	for c, n := range lanes {
		for i := r.first[l]; i < r.first[l+1]; i++ {
			u, x := &n.state[i], &z.Data[int(r.units[i].unit)*z.Cols+c]
			side := u.side()
			u.at = float64(*x)
			*x = T(signs[side] * (u.slope[side]*u.at + u.floor))
		}
	}
	outputs := r.Net.Layers[l].Outputs() * z.Cols
	for at := outputs; at < len(z.Data); at += outputs {
		kernel.Axpy(1, z.Data[at:][:outputs], z.Data[:outputs])
	}
}
