package geometry

import (
	"context"
	"math"

	"github.com/tubular/tubular/internal/expr"
)

// GeometryFigures holds what a report draws of a zero set, beyond the result itself.
type GeometryFigures struct {
	// Curves holds the zero set of each equation in two variables, as [Components] traces it.
	Curves [][]Curve `json:"curves,omitempty"`
	// Contours cuts a surface in three variables at even heights.
	Contours []Contour `json:"contours,omitempty"`
}

// A Contour is the part of a surface at the height Z, as segments in x and y.
type Contour struct {
	Z        float64         `json:"z"`
	Segments [][2][2]float64 `json:"segments"`
}

// figures returns nil unless they were asked for, and can be drawn.
func (z *zeroSet) figures(ctx context.Context, o *GeometryOptions) *GeometryFigures {
	if !o.Figures || len(o.Box) != 2 {
		return nil
	}
	lim, f := o.limits(), &GeometryFigures{}
	lim.Cells = 100_000 // enough for a picture
	for k := range z.codimension() {
		one := *z
		if one.formulas = (&expr.Set{}); z.net == nil {
			one.formulas.Equations = z.formulas.Equations[k : k+1]
		}
		t := one.topology(ctx, o.cell(), lim)
		if t.Interrupted {
			return nil
		}
		f.Curves = append(f.Curves, append([]Curve{}, z.curves(&t)...))
	}
	return f
}

// contourLevels is the number of heights at which a surface is cut.
const contourLevels = 23

// contours cuts a surface at even heights, from its lowest point to its highest.
func (s *Surface) contours() *GeometryFigures {
	lo, hi := math.Inf(1), math.Inf(-1)
	for _, v := range s.Vertices {
		lo, hi = min(lo, v[2]), max(hi, v[2])
	}
	f := &GeometryFigures{}
	for k := range contourLevels {
		c := Contour{Z: lo + (hi-lo)*(float64(k)+0.5)/contourLevels}
		for _, polygon := range s.Polygons {
			for ends := s.cut(polygon, c.Z); len(ends) >= 2; ends = ends[2:] {
				c.Segments = append(c.Segments, [2][2]float64(ends))
			}
		}
		if c.Segments != nil {
			f.Contours = append(f.Contours, c)
		}
	}
	return f
}

// cut returns x and y where a polygon's edges pass the height z.
func (s *Surface) cut(polygon Polygon, z float64) (points [][2]float64) {
	for i, from := range polygon.Vertices {
		p, q := s.Vertices[from], s.Vertices[polygon.Vertices[(i+1)%len(polygon.Vertices)]]
		if p[2] < z != (q[2] < z) {
			t := (z - p[2]) / (q[2] - p[2])
			points = append(points, [2]float64{p[0] + t*(q[0]-p[0]), p[1] + t*(q[1]-p[1])})
		}
	}
	return points
}
