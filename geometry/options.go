package geometry

import (
	"fmt"
	"slices"

	"github.com/tubular/tubular/internal/message"
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/request"
	"github.com/tubular/tubular/internal/subdivide"
	"github.com/tubular/tubular/internal/zeroset"
	"github.com/tubular/tubular/result"
)

// GeometryOptions say where to study a boundary, and for how long.
type GeometryOptions struct {
	request.Run `json:"-"`
	// Box is the region searched. It is required.
	Box result.Box `json:"box"`
	// Classes names, or numbers, the two classes of a model whose tie is studied.
	// A model of two classes needs none. [Components] also takes [AllClasses].
	Classes []string `json:"classes,omitempty"`
	// Where keeps the points at which all these conditions hold, such as "x*y > 1"
	// or "0 < x <= 1 or y > 2". The inputs of a model are x, y, z or x1..xn.
	Where []string `json:"where,omitempty"`
	// MaxCells is the most cells that one search examines. Zero means 1048576.
	MaxCells int `json:"max_cells"`
	// Figures asks [Zeros], [Degree] and [Smooth] for the curves in two variables,
	// and [Components] for the contours in three.
	Figures bool `json:"figures,omitempty"`
}

// Coverage says how much of the box a search decided.
type Coverage struct {
	// Complete is true if it decided all. Otherwise a count is a proved minimum.
	Complete bool `json:"complete"`
	// Undecided holds a box around each cluster of undecided cells.
	Undecided []result.Box `json:"undecided"`
	// Cells is the number of cells examined.
	Cells int `json:"cells"`
	// OutOfCells is set if a larger MaxCells might decide more.
	OutOfCells bool `json:"out_of_cells"`
	// Causes lists the likely reasons for the undecided boxes. It proves nothing.
	Causes []Cause `json:"causes,omitempty"`
}

// A Cause is a reason why a search leaves a box undecided.
type Cause string

// The values of a [Cause].
const (
	CauseStopped    Cause = "stopped"      // the context ended
	CauseOutOfCells Cause = "out_of_cells" // MaxCells was reached
	CauseUnbounded  Cause = "unbounded"    // a value or a slope is not finite there
	CauseKink       Cause = "kink"         // a model has a corner there
	CauseRounding   Cause = "rounding"     // terms cancel, and rounding hides what is left
	CauseSingular   Cause = "singular"     // the gradients are zero or dependent, or nearly so
	CauseFace       Cause = "face"         // the set touches a face of the box
	CauseCondition  Cause = "condition"    // the set touches the edge of a condition
	CauseDegenerate Cause = "degenerate"   // a fibre is not regular, or two pieces nearly touch
)

// A Lead says whether two tied classes are ahead of all the others, so that their
// tie is part of the decision boundary. It is empty unless there are others.
type Lead string

// The values of a [Lead]. The first two are proved.
const (
	LeadYes     Lead = "yes"
	LeadNo      Lead = "no"
	LeadUnknown Lead = "unknown"
)

// A Point is a point of a zero set.
type Point struct {
	// X is the centre of Box, which is proved to hold the point.
	X   []float64  `json:"x"`
	Box result.Box `json:"box"`
	// Normal is the unit normal of a fibre's point, towards the positive side of a
	// formula or the side of the first class.
	Normal []float64 `json:"normal,omitempty"`
	Leads  Lead      `json:"leads,omitempty"`
}

// Limits on the options, beyond which memory or floats would run out.
const (
	maxGeometryCells = 1 << 26
	maxGeometryEnd   = 1e100
)

// resolve checks the options for n variables, and fills in the defaults.
func (o *GeometryOptions) resolve(n int) (err error) {
	if len(o.Box) == 0 {
		return message.BadOption("give the box to search, such as `Box` -2:2")
	}
	if o.Box, err = request.FitBox(o.Box, n); err != nil {
		return err
	}
	if slices.ContainsFunc(o.Box, func(r result.Range) bool { return max(-r.Lo, r.Hi) > maxGeometryEnd }) {
		return fmt.Errorf("the box reaches beyond the limit of ±%g", maxGeometryEnd)
	}
	o.MaxCells, err = resolveCells(o.MaxCells)
	return err
}

func resolveCells(cells int) (int, error) {
	switch {
	case cells == 0:
		return subdivide.DefaultCells, nil
	case cells < 0 || cells > maxGeometryCells:
		return 0, message.BadOption("`MaxCells` %d: the number of cells must be from 1 to %d", cells, maxGeometryCells)
	}
	return cells, nil
}

func (o *GeometryOptions) limits() subdivide.Limits {
	return subdivide.Limits{Cells: o.MaxCells, Threads: request.Threads(o.Run)}
}

func (o *GeometryOptions) cell() subdivide.Box { return cellOf(o.Box) }

func cellOf(box result.Box) subdivide.Box {
	b := subdivide.Box{N: len(box)}
	for j, r := range box {
		b.X[j] = interval.I(r)
	}
	return b
}

func publicBox(b subdivide.Box) (out result.Box) {
	for _, x := range b.X[:b.N] {
		out = append(out, result.Range(x))
	}
	return out
}

func newPoint(b result.Box, lead Lead) Point {
	p := Point{Box: b, Leads: lead}
	for _, r := range b {
		p.X = append(p.X, interval.I(r).Mid())
	}
	return p
}

func newCoverage(l zeroset.Leftover) Coverage {
	c := Coverage{Complete: l.Complete(), Undecided: []result.Box{}, Cells: l.Cells, OutOfCells: l.OutOfCells}
	for _, b := range l.Undecided {
		c.Undecided = append(c.Undecided, publicBox(b))
	}
	for _, cause := range l.Causes {
		c.Causes = append(c.Causes, causes[cause])
	}
	return c
}

// mergeUndecided replaces the undecided boxes that touch by their hull.
func (c *Coverage) mergeUndecided() {
	cells := make([]subdivide.Box, len(c.Undecided))
	for i, b := range c.Undecided {
		cells[i] = cellOf(b)
	}
	hulls, _ := subdivide.NewIndex(cells).Clusters()
	c.Undecided = c.Undecided[:len(hulls)]
	for i, b := range hulls {
		c.Undecided[i] = publicBox(b)
	}
}

func sides(box result.Box) (all []interval.I) {
	for _, r := range box {
		all = append(all, interval.I(r))
	}
	return all
}

var causes = [...]Cause{
	zeroset.Stopped: CauseStopped, zeroset.OutOfCells: CauseOutOfCells, zeroset.Unbounded: CauseUnbounded, zeroset.Kink: CauseKink,
	zeroset.Rounding: CauseRounding, zeroset.Singular: CauseSingular, zeroset.OnFace: CauseFace, zeroset.OnEdge: CauseCondition,
	zeroset.Degenerate: CauseDegenerate,
}
