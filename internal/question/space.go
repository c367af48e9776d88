package question

import (
	"math"
	"slices"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/interval"
)

// A Space says which points count, and how a step between two is measured. It is
// in the units of the graph's input. Features are listed by their numbers.
type Space struct {
	Norm Norm
	// Scale has the unit of each feature: nil is all ones, and 0 freezes one.
	Scale []float64
	// Lo and Hi are both nil, or the domain. It is widened to hold the centre.
	Lo, Hi []float64
	// Increase and Decrease list the features that move one way only.
	Increase, Decrease []int
	// Whole lists the features that take whole numbers, as they must at every centre.
	Whole []int
	// Choices lists the categories that may change. Any other must be frozen.
	Choices []Choice
	// Fill, if not nil, has the value that each feature stands for where a centre has NaN.
	// It does not move there.
	Fill []float64
}

// A Choice is a set of features of which exactly one is 1, and the rest are 0. Their Scale
// must be 1, and no other choice may list them. A change counts in the norm as one
// coordinate of size Cost.
type Choice struct {
	Columns []int
	Cost    float64
}

// A Neighbourhood is a space, seen from one centre.
type Neighbourhood struct {
	*Space
	Centre []float64
	// Lo and Hi are both nil, or the box within which points count.
	Lo, Hi []float64
}

// Around returns the neighbourhood of x.
func (s *Space) Around(x []float64) Neighbourhood {
	n := Neighbourhood{Space: s, Centre: slices.Clone(x)}
	missing := s.Fill != nil && slices.ContainsFunc(x, math.IsNaN)
	if s.Lo == nil && !missing && len(s.Increase)+len(s.Decrease)+len(s.Whole)+len(s.Choices) == 0 {
		return n
	}
	n.Lo, n.Hi = slices.Repeat([]float64{math.Inf(-1)}, len(x)), slices.Repeat([]float64{math.Inf(1)}, len(x))
	for j := range s.Lo {
		n.Lo[j], n.Hi[j] = min(s.Lo[j], x[j]), max(s.Hi[j], x[j])
	}
	for _, j := range s.Increase {
		n.Lo[j] = x[j]
	}
	for _, j := range s.Decrease {
		n.Hi[j] = x[j]
	}
	for _, c := range s.Choices {
		for _, j := range c.Columns {
			n.Lo[j], n.Hi[j] = max(n.Lo[j], 0), min(n.Hi[j], 1)
		}
	}
	for j, v := range x {
		if missing && math.IsNaN(v) {
			n.Centre[j], n.Lo[j], n.Hi[j] = s.Fill[j], s.Fill[j], s.Fill[j]
		}
	}
	return n
}

// Holds reports whether a point is valid, and a step of the region leads to it.
func (n Neighbourhood) Holds(point []float64) bool {
	for j, x := range point {
		frozen := n.Scale != nil && n.Scale[j] == 0
		if frozen && x != n.Centre[j] || n.Lo != nil && !(n.Lo[j] <= x && x <= n.Hi[j]) {
			return false
		}
	}
	for _, j := range n.Whole {
		if x, x0 := point[j], n.Centre[j]; x != x0 && (x != math.Trunc(x) || x0 != math.Trunc(x0)) {
			return false
		}
	}
	return !slices.ContainsFunc(n.Choices, func(c Choice) bool { return c.taken(point) < 0 })
}

// taken returns the one column of the choice that is 1 at x, or −1 if x is not valid.
func (c Choice) taken(x []float64) int {
	column := -1
	for _, j := range c.Columns {
		if x[j] == 1 && column < 0 {
			column = j
		} else if x[j] != 0 {
			return -1
		}
	}
	return column
}

// Region states the neighbourhood in the steps of a frame made with its Scale. It reports
// false if the centre is not valid.
func (n Neighbourhood) Region(f *graph.Frame) (r Region, ok bool) {
	r = Region{Norm: n.Norm}
	if n.Lo != nil {
		r.Lo, r.Hi = f.Box(n.Centre, n.Lo, n.Hi)
	}
	if len(n.Whole)+len(n.Choices) == 0 {
		return r, true
	}
	lattice := &Lattice{Grid: make([]float64, len(f.Free)), switched: make([]bool, len(f.Free))}
	for _, j := range n.Whole {
		if i, free := slices.BinarySearch(f.Free, j); free {
			if x := n.Centre[j]; x != math.Trunc(x) && n.Lo[j] < n.Hi[j] {
				return r, false
			}
			lattice.Grid[i] = f.Scale[i]
		}
	}
	for _, c := range n.Choices {
		s, own := Switch{Cost: c.Cost}, c.taken(n.Centre)
		for _, j := range c.Columns {
			i, free := slices.BinarySearch(f.Free, j)
			if own < 0 || !free || f.Scale[i] != 1 || lattice.switched[i] || !(c.Cost >= 0 && c.Cost <= math.MaxFloat64) {
				return r, false
			}
			if lattice.Grid[i], lattice.switched[i] = 1, true; j == own {
				s.Own = i
			} else {
				s.Others = append(s.Others, i)
			}
		}
		lattice.Switches = append(lattice.Switches, s)
	}
	r.Lattice = lattice
	r, ok = r.Within(math.Inf(1)).Snapped(len(f.Free))
	return r.Within(0), ok
}

// Place sets x to the point nearest to a step, of which the parts that are not whole are
// stretched. Frozen features keep their values.
func (n Neighbourhood) Place(f *graph.Frame, x, step []float64, stretch float64) {
	copy(x, n.Centre)
	for i, j := range f.Free {
		x[j] += f.Scale[i] * (stretch * step[i])
	}
	whole := func(j int) {
		if i, free := slices.BinarySearch(f.Free, j); free {
			x[j] = n.Centre[j] + math.Round(f.Scale[i]*step[i])
		}
	}
	for _, j := range n.Whole {
		whole(j)
	}
	for _, c := range n.Choices {
		for _, j := range c.Columns {
			whole(j)
		}
	}
	for j := range n.Lo {
		x[j] = min(max(x[j], n.Lo[j]), n.Hi[j])
	}
}

// Distance returns an upper bound on the distance from the centre to a valid point.
func (n Neighbourhood) Distance(x []float64) float64 {
	step := make([]float64, len(x))
	for j, x0 := range n.Centre {
		switch {
		case x[j] == x0:
		case n.Scale == nil:
			step[j] = interval.Up(math.Abs(x[j] - x0))
		case n.Scale[j] != 0:
			step[j] = interval.Up(interval.Up(math.Abs(x[j]-x0)) / n.Scale[j])
		}
	}
	for _, c := range n.Choices {
		changed := false
		for _, j := range c.Columns {
			changed, step[j] = changed || step[j] != 0, 0
		}
		if changed {
			step[c.Columns[0]] = c.Cost
		}
	}
	return n.Norm.Length(step)
}
