package screen

import (
	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/kernel"
)

// A Batch evaluates a network at many points, one a row, in plain floating point.
type Batch struct {
	net     *graph.Graph
	x       kernel.Mat
	z, h, d []kernel.Mat
}

// NewBatch returns a workspace for one goroutine.
func NewBatch(net *graph.Graph) *Batch {
	n := len(net.Layers)
	return &Batch{net: net, z: make([]kernel.Mat, n), h: make([]kernel.Mat, n), d: make([]kernel.Mat, n)}
}

// Forward returns the scores of each row of x, valid until the next call.
func (b *Batch) Forward(x kernel.Mat) kernel.Mat {
	b.x = x
	for l := range b.net.Layers {
		layer, z := &b.net.Layers[l], &b.z[l]
		z.Resize(x.Rows, layer.Width())
		for i := range x.Rows {
			copy(z.Row(i), layer.Bias)
		}
		for _, t := range layer.Terms {
			t.W.AddMulRows(*z, b.source(t.From))
		}
		if l < len(b.net.Hidden()) {
			b.activate(l)
		}
	}
	return b.scores()
}

func (b *Batch) activate(l int) {
	layer, z := &b.net.Layers[l], b.z[l]
	b.h[l].Resize(z.Rows, layer.Outputs())
	b.d[l].Resize(z.Rows, z.Cols)
	if n := z.Rows * z.Cols; layer.Op == nil {
		layer.Eval(b.h[l].Data[:n], b.d[l].Data[:n], z.Data[:n])
		return
	}
	for i := range z.Rows {
		layer.Eval(b.h[l].Row(i), b.d[l].Row(i), z.Row(i))
	}
}

func (b *Batch) scores() kernel.Mat { return b.z[len(b.z)-1] }

func (b *Batch) source(from int) kernel.Mat {
	if from == graph.Input {
		return b.x
	}
	return b.h[from]
}

// A margin is the lead of one row's class over one rival.
type margin struct{ row, class, rival int }

// adjoints holds, with a row for each margin, its derivatives.
type adjoints struct {
	x    kernel.Mat
	z, h []kernel.Mat
}

func zeroed(m *kernel.Mat, rows, cols int) {
	m.Resize(rows, cols)
	clear(m.Data[:rows*cols])
}

func (a *adjoints) backward(b *Batch, margins []margin) {
	layers := b.net.Layers
	if a.z == nil {
		a.z, a.h = make([]kernel.Mat, len(layers)), make([]kernel.Mat, len(layers))
	}
	zeroed(&a.x, len(margins), b.net.Inputs)
	for l := range layers {
		zeroed(&a.h[l], len(margins), layers[l].Outputs())
		zeroed(&a.z[l], len(margins), layers[l].Width())
	}
	for l := len(layers) - 1; l >= 0; l-- {
		for p, m := range margins {
			z := a.z[l].Row(p)
			if l == len(layers)-1 {
				z[m.class], z[m.rival] = 1, -1
				continue
			}
			copy(z, a.h[l].Row(p))
			layers[l].Repeat(z)
			for k, d := range b.d[l].Row(m.row) {
				z[k] *= d
			}
		}
		for _, t := range layers[l].Terms {
			if t.From == graph.Input {
				t.W.AddMulRowsT(a.x, a.z[l])
			} else {
				t.W.AddMulRowsT(a.h[t.From], a.z[l])
			}
		}
	}
}
