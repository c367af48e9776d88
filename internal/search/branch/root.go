package branch

import (
	"github.com/tubular/tubular/internal/check"
	"github.com/tubular/tubular/internal/check/relax"
	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/question"
	"github.com/tubular/tubular/internal/search/slopes"
)

// A root describes the whole region of a cover. A unit that is linear there is linear in
// every subdomain, so only the unstable ones have multipliers. It is immutable.
type root struct {
	question.Question
	// byInputs says that inputs are split, and byGram that steps are kept in the row space.
	byInputs, byGram bool

	// units lists the unstable units, of which layer l has first[l] up to first[l+1].
	units []rootUnit
	first []int
	// plain holds their least-area lines.
	plain []multiplier
	// A stable unit's output is slope·z + offset. An unstable one has 1 and 0.
	slope, offset [][]float64
	kinks         [][]float64
}

type rootUnit struct {
	layer, unit int32
	z           interval.I
	outlines    [2]slopes.Outline
	// narrowness is 1 over the half-width of the range.
	narrowness float64
}

// A multiplier holds the tunable part of a [relax.Multiplier].
type multiplier struct {
	slope [2]float64
	push  float64
}

// newRoot reads the ledger's Root.
func (w *worker) newRoot() *root {
	r := &root{Question: w.ledger.Question(), first: []int{0}}
	r.Region = w.ledger.Extent(check.Root, w.z)
	r.byGram = relax.InRowSpace(w.Frame, r.Region)
	r.slope, r.offset = r.Net.PerUnit(), r.Net.PerUnit()
	for l, layer := range r.Net.Hidden() {
		middle, h := w.pass.Z[l], w.pass.H[l]
		for k, z := range w.z[l] {
			middle[k] = z.Mid()
		}
		layer.Eval(h, nil, middle)
		for k, z := range w.z[l] {
			if slope, linear := w.Plan.Linear(l, k, w.z[l]); linear && layer.Op == nil {
				r.slope[l][k], r.offset[l][k] = slope, h[k]-slope*middle[k]
				continue
			}
			r.slope[l][k] = 1
			r.units = append(r.units, rootUnit{layer: int32(l), unit: int32(k), z: z, narrowness: 2 / (z.Hi - z.Lo + leastWidth*z.Mag())})
		}
		r.first, r.kinks = append(r.first, len(r.units)), append(r.kinks, nil)
		if layer.Act != nil {
			r.kinks[l] = layer.Act.Kinks()
		}
	}
	r.byInputs = r.suitsInputs(w.tree.partial)
	r.plain = make([]multiplier, len(r.units))
	for i := range r.units {
		u := &r.units[i]
		for side := 0; side < 2 && r.Net.Layers[u.layer].Op == nil; side++ {
			w.slopes.Outline(&u.outlines[side], int(u.layer), side, u.z)
			r.plain[i].slope[side] = slopeAt(&u.outlines[side], u.z.Mid())
		}
	}
	w.work += linearWork * int64(r.Net.Units())
	return r
}

// suitsInputs reports whether splitting inputs should do better than splitting units. For an
// exact distance, that takes several units for each input.
func (r *root) suitsInputs(exact bool) bool {
	inputs := r.Net.Inputs
	for _, s := range r.Region.Switches() {
		inputs -= 1 + len(s.Others)
	}
	return inputs <= fewInputs && (r.Region.Lattice != nil || r.Region.Norm == question.LInf && (!exact || len(r.units) > fewUnits*inputs))
}

func (r *root) layer(i int) *graph.Layer { return &r.Net.Layers[r.units[i].layer] }

// hidden is the number of hidden layers, and so that of the scores' layer.
func (r *root) hidden() int { return len(r.first) - 1 }
