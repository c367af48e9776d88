package check

import (
	"container/heap"
	"context"
	"math"
	"slices"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/subdivide"
)

// A CellQuery asks for the distance to the nearest step where one of the rivals
// reaches every class that is not a rival.
type CellQuery struct {
	// Net is the frame's network at the point.
	Net    *graph.Graph
	Rivals []int
	// Region limits the search. Its radius is the upper end held so far, or
	// wherever else to stop. It is finite.
	Region graph.Region
	// Lower is a radius already proved.
	Lower float64
	// Work is the budget, in units of about one multiplication.
	Work float64
}

// A CellResult is what subdivision proved and found.
type CellResult struct {
	// Lower is proved: no shorter step of the region's box reaches a rival.
	Lower float64
	// Step, if not nil, seems to reach Rival within the radius. It is not proved.
	Step  []float64
	Rival int
	// Work is what is left of the budget.
	Work float64
}

// cellGap is the relative width at which a bracket is left alone.
const cellGap = 4e-7

// Prove subdivides the region, nearest cell first, until no cell is left that
// could hold a nearer crossing than the best one met. See docs/proofs/cells.md.
func (c *Cells) Prove(ctx context.Context, q CellQuery) CellResult {
	s := &cellSearch{Cells: c, CellQuery: q, upper: q.Region.Radius}
	root, ok := s.prepare()
	if !ok {
		return CellResult{Lower: q.Lower, Work: q.Work}
	}
	// The least bound among the cells that have left the queue for good.
	settled := q.Region.Radius
	queue := cellQueue{{box: root}}
	for len(queue) > 0 && queue[0].bound < s.goal() && s.Work > 0 && ctx.Err() == nil {
		parent := queue[0]
		lo, hi, ok := parent.box.Cut(widestAxis(parent.box))
		if !ok || parent.blurred {
			break
		}
		heap.Pop(&queue)
		halves := []subdivide.Box{lo, hi}
		s.enc.Enclose(halves, s.jets)
		s.Work -= 2 * s.cellCost
		for i, half := range halves {
			jets := s.jets[i*len(s.jets)/2:][:len(s.jets)/2]
			bound := s.bound(half, jets, parent.bound)
			if bound < s.goal() {
				heap.Push(&queue, queuedCell{half, bound, blurred(jets)})
			} else {
				settled = min(settled, bound)
			}
		}
	}
	if len(queue) > 0 {
		settled = min(settled, queue[0].bound)
	}
	result := CellResult{Lower: q.Lower, Step: s.step, Rival: s.rival, Work: s.Work}
	if settled > q.Lower {
		result.Lower = settled
	}
	return result
}

// A cellSearch is the state of one call of Prove.
type cellSearch struct {
	*Cells
	CellQuery
	// homes is the number of classes that a rival must reach.
	homes    int
	enc      subdivide.Encloser
	jets     []subdivide.Jet
	cellCost float64
	// A cell's points are at least their norm over stretch away, in the maximum
	// norm if maxNorm.
	stretch float64
	maxNorm bool
	// w and v are room for two steps.
	w, v []float64

	upper float64
	step  []float64
	rival int
}

// maxCellMargins limits the pairs of classes that a cell encloses.
const maxCellMargins = 4096

// prepare sets up the field of margins, and returns a box that covers the region.
func (s *cellSearch) prepare() (root subdivide.Box, ok bool) {
	s.homes = s.Net.Classes() - len(s.Rivals)
	if len(s.Rivals) == 0 || s.homes*len(s.Rivals) > maxCellMargins {
		return root, false
	}
	var pairs [][2]int
	for _, rival := range s.Rivals {
		for home := range s.Net.Classes() {
			if !slices.Contains(s.Rivals, home) {
				pairs = append(pairs, [2]int{home, rival})
			}
		}
	}
	net := s.Net
	s.stretch, s.maxNorm = 1, s.Region.MaxNorm
	if s.basis == nil {
		root.N = net.Inputs
		for j := range root.N {
			root.X[j].Lo, root.X[j].Hi = s.Region.Side(j)
		}
	} else {
		net, root, s.stretch = s.reduce(net, s.Region)
		s.maxNorm, s.w, s.v = false, make([]float64, s.Net.Inputs), make([]float64, s.Net.Inputs)
	}
	for _, side := range root.X {
		if !(side.Mag() < 0x1p500) {
			return root, false
		}
	}
	net = subdivide.Margins(net, pairs)
	s.enc, s.jets = subdivide.Network(net).NewEncloser(), make([]subdivide.Jet, 2*len(pairs))
	s.cellCost = cellCost(net)
	return root, true
}

// cellCost is the work of enclosing one cell.
func cellCost(net *graph.Graph) float64 {
	const perUnit, perCell = 200, 4000
	cost := 0
	for _, l := range net.Layers {
		cost += perUnit * l.Width()
		for _, t := range l.Terms {
			cost += 2 * t.W.Entries()
		}
	}
	return float64(perCell + cost*(net.Inputs+1)*(net.Inputs+4)/2)
}

func (s *cellSearch) goal() float64 { return s.upper * (1 - cellGap) }

// bound returns a proved lower bound on the length of a step in the cell that
// reaches a rival, given one that is known, and records any such step that the
// jets reveal.
func (s *cellSearch) bound(cell subdivide.Box, jets []subdivide.Jet, known float64) float64 {
	least := math.Inf(1)
	for i := range s.Rivals {
		margins := jets[i*s.homes:][:s.homes]
		if slices.ContainsFunc(margins, func(j subdivide.Jet) bool { return j.Value.Lo > 0 }) {
			continue
		}
		cut, bound := deepestCut(cell, margins, s.maxNorm)
		if s.basis != nil {
			bound = s.unreduce(cell, cut, bound, known)
		}
		if bound < s.goal() {
			s.propose(cell, cut, margins, i)
		}
		least = min(least, max(bound, known))
	}
	return least
}

// propose looks in the cell for a step that reaches the i-th rival, by the upper
// linear model of each margin. The candidates are the nearest point beyond the cut, and the centre.
func (s *cellSearch) propose(cell subdivide.Box, cut halfspace, margins []subdivide.Jet, i int) {
	nearest, _ := cut.nearest(cell, cut.inner, s.maxNorm)
	for _, p := range []subdivide.Point{nearest, cell.Centre()} {
		if graph.MaxAbs(p[:]) >= s.upper*s.stretch {
			continue
		}
		reached := true
		for k := range margins {
			reached = reached && (newHalfspace(cell, &margins[k]).seemsToHold(p) || p == cell.Centre() && margins[k].At.Hi < 0)
		}
		if !reached {
			continue
		}
		step := p[:cell.N]
		if s.basis != nil {
			step = s.lift(p, cut, i)
		}
		if length := s.Region.Length(step); step != nil && length < s.upper {
			s.upper, s.step, s.rival = length, slices.Clone(step), s.Rivals[i]
		}
	}
}

// blurred reports whether every margin of unknown sign is lost in its rounding.
func blurred(margins []subdivide.Jet) (lost bool) {
	for i := range margins {
		if m := &margins[i]; subdivide.Sign(m.Value) == 0 {
			if lost = m.Blurred(); !lost {
				break
			}
		}
	}
	return lost
}

func widestAxis(b subdivide.Box) (axis int) {
	for j, x := range b.X[:b.N] {
		if x.Hi-x.Lo > b.X[axis].Hi-b.X[axis].Lo {
			axis = j
		}
	}
	return axis
}

type queuedCell struct {
	box   subdivide.Box
	bound float64
	// blurred is set if rounding hides what smaller cells would show.
	blurred bool
}

// A cellQueue is a heap with the least bound on top.
type cellQueue []queuedCell

func (q cellQueue) Len() int           { return len(q) }
func (q cellQueue) Less(i, j int) bool { return q[i].bound < q[j].bound }
func (q cellQueue) Swap(i, j int)      { q[i], q[j] = q[j], q[i] }
func (q *cellQueue) Push(x any)        { *q = append(*q, x.(queuedCell)) }

// Pop drops the last cell. Callers read the top of the heap beforehand.
func (q *cellQueue) Pop() any {
	*q = (*q)[:len(*q)-1]
	return nil
}
