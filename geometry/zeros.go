package geometry

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tubular/tubular/bound"
	"github.com/tubular/tubular/internal/message"
	"github.com/tubular/tubular/internal/model"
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
	// A model of two classes needs none.
	Classes []string `json:"classes,omitempty"`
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
}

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

// ZerosResult lists the proved roots of a system, each simple.
type ZerosResult struct {
	result.Header
	// Subject has the formulas of a system joined by "; ".
	Subject model.SubjectInfo `json:"subject"`
	Options GeometryOptions   `json:"options"`
	Count   int               `json:"count"`
	Coverage
	Points []Point `json:"points"`
	// Bounds limit the simple roots in all of space, best first.
	Bounds  []bound.Applied  `json:"bounds"`
	Figures *GeometryFigures `json:"figures,omitempty"`
}

// Zeros solves n equations in n unknowns, up to four, within a box. The equations
// are formulas, or one model of one input. If ctx ends, the result is partial.
func Zeros(ctx context.Context, equations []model.Subject, o GeometryOptions) (*ZerosResult, error) {
	start := time.Now()
	if len(equations) == 0 {
		return nil, errors.New("there is no equation")
	}
	s, err := joined(equations)
	if err != nil {
		return nil, err
	}
	z, err := newSystem(s, &o, subdivide.MaxDim, true)
	if err != nil {
		return nil, err
	}
	if n, count := len(o.Box), max(len(z.equations), 1); count != n {
		return nil, fmt.Errorf("zeros needs as many equations as unknowns, not %d for %d; for fewer equations, use degree or components", count, n)
	}
	r := &ZerosResult{Header: request.NewHeader("geometry zeros", model.Files(s)...), Subject: model.Info(s), Options: o, Points: []Point{}}
	field := z.field()
	r.Bounds = z.summary.Zeros()
	if len(z.equations) > 1 {
		equations = nil
		for _, e := range z.equations {
			f, _ := model.ParseFormula(e.String(), z.inputs)
			equations = append(equations, f)
		}
	}
	roots := zeroset.Zeros(ctx, field, o.cell(), o.limits())
	for _, root := range roots.Points {
		r.Points = append(r.Points, newPoint(publicBox(root.Box), z.lead(root.Lead)))
	}
	r.Count, r.Coverage, r.Partial = len(r.Points), newCoverage(roots.Leftover), roots.Interrupted
	r.Figures = o.figures(ctx, equations...)
	request.Finish(r, start)
	return r, nil
}

// SmoothResult says whether a zero set is proved smooth within a box.
type SmoothResult struct {
	result.Header
	Subject model.SubjectInfo `json:"subject"`
	Options GeometryOptions   `json:"options"`
	// Smooth is true only if proved.
	Smooth bool `json:"smooth"`
	Coverage
	Figures *GeometryFigures `json:"figures,omitempty"`
}

// Smooth tries to prove that the gradient exists and is not zero anywhere on the
// zero set within a box, in up to four variables. If ctx ends, the result is partial.
func Smooth(ctx context.Context, s model.Subject, o GeometryOptions) (*SmoothResult, error) {
	start := time.Now()
	z, err := newZeroSet(s, &o, subdivide.MaxDim)
	if err != nil {
		return nil, err
	}
	left := zeroset.Smooth(ctx, z.field(), o.cell(), o.limits())
	r := &SmoothResult{request.NewHeader("geometry smooth", model.Files(s)...), model.Info(s), o, left.Complete(), newCoverage(left), o.figures(ctx, s)}
	r.Partial = left.Interrupted
	request.Finish(r, start)
	return r, nil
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
