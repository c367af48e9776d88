package subdivide

import (
	"math"
	"math/big"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/numeric/kernel"
)

// batchValues caps the size of a layer's table, so that a batch stays in cache.
const batchValues = 1 << 12

// Network returns the field of the scores of n, which has 1 to MaxDim inputs.
// Differences of scores are enclosed far better through WithMargins than by
// subtracting jets.
func Network(n *graph.Graph) Field {
	f := &netField{net: n, rows: 2*(1+n.Inputs) + n.Inputs*(n.Inputs+1)/2}
	for l := range n.Layers {
		layer := &n.Layers[l]
		terms := make([]errorWeights, len(layer.Terms))
		for i, t := range layer.Terms {
			terms[i] = newErrorWeights(t.W)
		}
		f.errors = append(f.errors, terms)
		f.gamma = max(f.gamma, 2*layer.Gamma())
		f.widest = max(f.widest, layer.Width())
	}
	return f
}

type netField struct {
	net    *graph.Graph
	errors [][]errorWeights
	// gamma is padding enough for the rounding of any layer's sum.
	gamma  float64
	widest int
	// rows is the number of balls in a unit's jet.
	rows int
}

// errorWeights holds the magnitudes of a term's weights, and their radii if any.
type errorWeights struct{ abs, rad *graph.Matrix }

func newErrorWeights(w *graph.Matrix) errorWeights { return errorWeights{w.Abs(), w.Radii()} }

func (f *netField) Dim() int     { return f.net.Inputs }
func (f *netField) Outputs() int { return f.net.Classes() }

func (f *netField) ExactSign(int, []*big.Rat) (int, bool) { return 0, false }

func (f *netField) NewEncloser() Encloser {
	return &netEncloser{
		netField: f,
		points:   graph.NewEncloser(f.net),
		tables:   make([]table, 1+len(f.net.Layers)),
		units:    make([]unitJet, f.widest),
		samples:  [3][]float64{make([]float64, 3*f.widest), make([]float64, 3*f.widest), make([]float64, 3*f.widest)},
	}
}

// A table holds a layer's jets: a column for each unit, and a run of rows for
// each box.
type table struct{ mid, rad kernel.Mat }

func (t *table) resize(rows, cols int) {
	t.mid.Resize(rows, cols)
	t.rad.Resize(rows, cols)
}

type netEncloser struct {
	*netField
	points *graph.Encloser
	// tables holds the input, then each layer.
	tables []table
	joined table // takes the outputs of an operation, which are fewer than its units
	sizes  kernel.Mat
	// kinked marks the boxes of the batch that may hold a kink.
	kinked  []bool
	units   []unitJet
	samples [3][]float64
}

func (e *netEncloser) Values(p Point) []interval.I { return e.points.Scores(e.net, p[:e.net.Inputs]) }

func (e *netEncloser) Enclose(boxes []Box, jets []Jet) {
	batch := max(1, batchValues/(e.rows*e.widest))
	for i := 0; i < len(boxes); i += batch {
		e.encloseBatch(boxes[i:min(i+batch, len(boxes))], jets[i*e.Outputs():])
	}
}

func (e *netEncloser) encloseBatch(boxes []Box, jets []Jet) {
	e.kinked = append(e.kinked[:0], make([]bool, len(boxes))...)
	e.setInput(boxes)
	for l := range e.net.Layers {
		layer, t := &e.net.Layers[l], &e.tables[l+1]
		e.sum(l, len(boxes))
		out := t
		if layer.Op != nil {
			out = &e.joined
			out.resize(len(boxes)*e.rows, layer.Outputs())
		}
		for i := range boxes {
			units, reach := e.units[:layer.Width()], boxes[i].Reach()
			for k := range units {
				e.load(&units[k], t, i, k)
				units[k].tighten(e.Dim(), &reach, !e.kinked[i])
			}
			switch {
			case layer.Op != nil:
				e.kinked[i] = join(layer.Op, units, e.Dim()) || e.kinked[i]
			case layer.Act != nil:
				e.kinked[i] = e.activate(layer, units) || e.kinked[i]
			default:
				for k := range units {
					units[k].export(&jets[i*len(units)+k], e.Dim(), !e.kinked[i])
				}
				continue
			}
			for k := range layer.Outputs() {
				e.store(&units[k], out, i, k)
			}
		}
		*t, *out = *out, *t
	}
}

// setInput writes the jets of the coordinates themselves.
func (e *netEncloser) setInput(boxes []Box) {
	n, t := e.Dim(), &e.tables[0]
	t.resize(len(boxes)*e.rows, n)
	for i, b := range boxes {
		centre, reach := b.Centre(), b.Reach()
		for j := range n {
			var u unitJet
			at, slope, value, grad, _ := u.parts(n)
			*at, *value = ball{centre[j], 0}, ball{centre[j], reach[j]}
			slope[j].mid, grad[j].mid = 1, 1
			e.store(&u, t, i, j)
		}
	}
}

// sum applies the linear part of layer l to every row. The padding that store
// gave the sources covers the rounding.
func (e *netEncloser) sum(l, boxes int) {
	layer, t := &e.net.Layers[l], &e.tables[l+1]
	t.resize(boxes*e.rows, layer.Width())
	clear(t.mid.Data[:t.mid.Rows*t.mid.Cols])
	clear(t.rad.Data[:t.rad.Rows*t.rad.Cols])
	for k, b := range layer.Bias {
		bias := ball{mid: b}
		if layer.BiasRad != nil {
			bias.rad = layer.BiasRad[k]
		}
		bias = bias.pad(e.gamma)
		for i := range boxes {
			at := i*e.rows*t.mid.Stride + k
			value := at + (1+e.Dim())*t.mid.Stride
			t.mid.Data[at], t.rad.Data[at] = bias.mid, bias.rad
			t.mid.Data[value], t.rad.Data[value] = bias.mid, bias.rad
		}
	}
	for i, term := range layer.Terms {
		from, errs := &e.tables[term.From+1], e.errors[l][i]
		term.W.AddMulRows(t.mid, from.mid)
		errs.abs.AddMulRows(t.rad, from.rad)
		if errs.rad != nil {
			e.sizes.Resize(from.mid.Rows, from.mid.Cols)
			for p, m := range from.mid.Data[:from.mid.Rows*from.mid.Cols] {
				e.sizes.Data[p] = math.Abs(m) + from.rad.Data[p]
			}
			errs.rad.AddMulRows(t.rad, e.sizes)
		}
	}
}

// load reads the jet of unit k over box i, padded for the ball operations.
func (e *netEncloser) load(u *unitJet, t *table, i, k int) {
	p := i*e.rows*t.mid.Stride + k
	u.tied = false
	for r := range u.balls[:e.rows] {
		u.balls[r] = ball{t.mid.Data[p], t.rad.Data[p]}.pad(surplus)
		p += t.mid.Stride
	}
}

// store writes the jet of unit k over box i, padded for the next sum.
func (e *netEncloser) store(u *unitJet, t *table, i, k int) {
	p := i*e.rows*t.mid.Stride + k
	for _, b := range u.balls[:e.rows] {
		t.mid.Data[p], t.rad.Data[p] = b.mid, b.pad(e.gamma).rad
		p += t.mid.Stride
	}
}
