package geometry

import (
	"context"
	"time"

	"github.com/tubular/tubular/bound"
	"github.com/tubular/tubular/internal/model"
	"github.com/tubular/tubular/internal/request"
	"github.com/tubular/tubular/internal/zeroset"
	"github.com/tubular/tubular/result"
)

// ComponentsResult describes the connected components of a zero set within a box.
type ComponentsResult struct {
	result.Header
	Subject model.SubjectInfo `json:"subject"`
	Options GeometryOptions   `json:"options"`
	// Count takes pieces that touch one undecided cluster as one. Closed counts the
	// components proved to be closed. Unless Complete, both are minima.
	Count  int `json:"count"`
	Closed int `json:"closed"`
	Coverage
	// Points has one point of each of the Components.
	Points     []Point     `json:"points"`
	Components []Component `json:"components"`
	// Curves draws the zeros of one equation in two variables, and Surface those in
	// three. They have its topology outside the undecided cells, and away from where
	// a condition or another class ends it. The JSON leaves Surface out.
	Curves  []Curve  `json:"curves,omitempty"`
	Surface *Surface `json:"-"`
	// Bounds limit the components in all of space. Only Closed compares with them,
	// since one component may cross a box many times.
	Bounds  []bound.Applied  `json:"bounds"`
	Figures *GeometryFigures `json:"figures,omitempty"`
}

// A Component is one connected part of a zero set within the box.
type Component struct {
	// Closed is set if it is proved to be a whole, bounded component in all of
	// space, and LeavesBox if it is proved to meet a face of the box.
	Closed    bool `json:"closed"`
	LeavesBox bool `json:"leaves_box"`
	// Cut is set if it may end at a condition, and so is not proved closed.
	Cut bool `json:"cut,omitempty"`
	// TouchesUndecided is set if it may be several, or go on in undecided cells.
	TouchesUndecided bool `json:"touches_undecided"`
	// Box holds its decided part.
	Box result.Box `json:"box"`
	// Genus is the number of handles, for a closed surface of one equation in three variables, without conditions.
	Genus *int `json:"genus,omitempty"`
	// Leading and Trailing are set if on some part the pair is proved to be ahead
	// of all other classes, or behind one, and LeadUnknown if on some part neither
	// is proved. Without other classes none is set.
	Leading     bool `json:"leading,omitempty"`
	Trailing    bool `json:"trailing,omitempty"`
	LeadUnknown bool `json:"lead_unknown,omitempty"`
}

// A Curve is a polyline along one component. A loop ends with its first point.
type Curve struct {
	Component int          `json:"component"`
	Leads     Lead         `json:"leads,omitempty"`
	Points    [][2]float64 `json:"points"`
}

// A Surface is a mesh without cracks.
type Surface struct {
	Vertices [][3]float64
	Polygons []Polygon
}

// A Polygon lists its vertices anticlockwise as seen from the positive side.
type Polygon struct {
	Component int
	Leads     Lead
	Vertices  []int
}

// Components finds the connected components within a box of a set of up to two
// dimensions: the common zeros of some formulas, the tie of two classes or a whole
// decision boundary, as far as the conditions hold. A formula that is 0 everywhere
// leaves the conditions alone. If ctx ends, the result is partial.
func Components(ctx context.Context, s model.Subject, o GeometryOptions) (*ComponentsResult, error) {
	start := time.Now()
	z, err := newZeroSet(ctx, s, &o, scope{dimension: 2, allClasses: true})
	if err != nil {
		return nil, err
	}
	t := z.topology(ctx, o.cell(), o.limits())
	r := &ComponentsResult{
		Header: request.NewHeader("geometry components", model.Files(s)...), Subject: z.info, Options: o,
		Count: len(t.Components), Coverage: newCoverage(t.Leftover),
		Points: []Point{}, Components: []Component{}, Bounds: z.summary.Components(),
	}
	if z.all && o.Where == nil {
		r.Bounds = z.summary.Boundary()
	} else if z.all {
		r.Bounds = []bound.Applied{}
	}
	for _, c := range t.Components {
		if c.Closed() {
			r.Closed++
		}
		r.Components, r.Points = append(r.Components, z.component(c)), append(r.Points, newPoint(publicBox(c.Point), ""))
	}
	if z.inputs == 2 {
		r.Curves = z.curves(&t)
	} else if z.inputs == 3 && z.codimension() == 1 {
		if r.Surface = z.surface(&t); o.Figures {
			r.Figures = r.Surface.contours()
		}
	}
	r.Partial = t.Interrupted
	request.Finish(r, start)
	return r, nil
}

func (z *zeroSet) component(c zeroset.Component) Component {
	out := Component{Closed: c.Closed(), LeavesBox: c.Leaves, Cut: c.Cut, TouchesUndecided: c.Unsure, Box: publicBox(c.Hull)}
	if z.lead(zeroset.Leads) != "" {
		out.Leading, out.Trailing, out.LeadUnknown = c.Leading, c.Trailing, c.LeadUnknown || c.Unsure
	}
	if out.Closed && z.inputs == 3 && z.hypersurface() {
		out.Genus = &c.Genus
	}
	return out
}

func (z *zeroSet) curves(t *zeroset.Topology) (curves []Curve) {
	for _, line := range t.Polylines() {
		c := Curve{Component: line.Component, Leads: z.lead(line.Lead)}
		for _, p := range line.Points {
			c.Points = append(c.Points, [2]float64(p[:2]))
		}
		curves = append(curves, c)
	}
	return curves
}

func (z *zeroSet) surface(t *zeroset.Topology) *Surface {
	s := &Surface{}
	for _, p := range t.Vertices {
		s.Vertices = append(s.Vertices, [3]float64(p[:3]))
	}
	for _, face := range t.Faces {
		s.Polygons = append(s.Polygons, Polygon{face.Component, z.lead(face.Lead), face.Vertices})
	}
	return s
}
