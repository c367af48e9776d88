package report

import (
	"strconv"

	"github.com/tubular/tubular"
	"github.com/tubular/tubular/internal/chart"
)

// A sketch is what a search found, to be drawn in its box.
type sketch struct {
	figures    *tubular.GeometryFigures
	curves     []tubular.Curve // of the components
	components []tubular.Component
	points     []tubular.Point
	pointName  string
}

// mostLabels is the number of things that a map numbers.
const mostLabels = 24

// draw shows one variable as a line, and of more than two the first two.
func (s *search) draw(title string, k sketch) {
	if len(s.box) == 0 || len(s.box) != 2 && len(k.points)+len(k.components)+len(s.Undecided) == 0 {
		return
	}
	var c *chart.Chart
	caption, kinds := "", []kind{proved}
	if len(s.box) == 1 {
		c = chart.New(chart.Linear(coordinate(s.subject, 0), s.box[0].Lo, s.box[0].Hi), chart.Names("", nil))
		c.Aspect = 0.16
		c.Lines("axis", []chart.Point{{s.box[0].Lo, 0}, {s.box[0].Hi, 0}})
	} else {
		c = newMap(coordinate(s.subject, 0), coordinate(s.subject, 1), s.box, 1)
	}
	switch {
	case len(s.box) > 2:
		caption = "Seen along the other variables."
		k.drawHulls(c)
	case k.figures != nil || k.curves != nil:
		caption, kinds = "Curves are drawn through the cells of the search.", append(kinds, drawn)
		k.drawCurves(c)
	case len(s.box) == 2 && k.components == nil && s.page.Command != "geometry components":
		caption = "This result has no figures. To see the curve too, search with --html or --figures."
	}
	s.drawUndecided(c)
	k.drawPoints(c)
	s.page.chart(title, c, caption, kinds...)
}

// flat returns the first two of some coordinates, with 0 for any that is missing.
func flat(x []float64) (p chart.Point) {
	copy(p[:], x)
	return p
}

// corners returns the lowest and highest corner of a box as it is drawn.
func corners(box tubular.Box) (lo, hi chart.Point) {
	lo[1], hi[1] = -0.2, 0.2
	for j := range min(len(box), 2) {
		lo[j], hi[j] = box[j].Lo, box[j].Hi
	}
	return lo, hi
}

func (k *sketch) drawCurves(c *chart.Chart) {
	behind := false
	stroke := func(ink chart.Ink, curve tubular.Curve) {
		if curve.Leads == tubular.LeadNo {
			ink, behind = ink+" thin dotted", true
		}
		c.Lines(ink, curve.Points)
	}
	if k.figures != nil {
		for i, curves := range k.figures.Curves {
			ink, _ := series(2 * i)
			for _, curve := range curves {
				stroke(ink, curve)
			}
			if len(k.figures.Curves) > 1 {
				c.Key(ink, chart.Stroke, "equation "+strconv.Itoa(i+1))
			} else {
				c.Key(ink, chart.Stroke, "zero set")
			}
		}
	}
	// Each component is numbered beside the point of it that is nearest the middle.
	labels := make([]*chart.Point, len(k.components))
	offCentre := func(p chart.Point) float64 {
		x, y := (p[0]-c.X.Min)/(c.X.Max-c.X.Min)-0.5, (p[1]-c.Y.Min)/(c.Y.Max-c.Y.Min)-0.5
		return x*x + y*y
	}
	for _, curve := range k.curves {
		ink, _ := series(curve.Component)
		stroke(ink, curve)
		for _, p := range curve.Points {
			if i := curve.Component; i >= 0 && i < len(labels) && (labels[i] == nil || offCentre(p) < offCentre(*labels[i])) {
				labels[i] = &p
			}
		}
	}
	for i, p := range labels {
		if p != nil && len(labels) <= mostLabels {
			c.Markers("paper", chart.Dot, 8, *p)
			c.Text("label", *p, 0, 0, strconv.Itoa(i))
		}
	}
	if behind {
		c.Key("ink thin dotted", chart.Stroke, "behind another class")
	}
}

func (k *sketch) drawHulls(c *chart.Chart) {
	for i, component := range k.components {
		ink, _ := series(i)
		lo, hi := corners(component.Box)
		if c.Area(ink+" wash edged", chart.Rectangle(lo[0], lo[1], hi[0], hi[1])); len(k.components) <= mostLabels {
			c.Text("label", chart.Point{lo[0], hi[1]}, 6, -11, strconv.Itoa(i))
		}
	}
	if k.components != nil {
		c.Key("c0 wash edged", chart.Patch, "box that holds a component")
	}
}

// drawUndecided rings the boxes that are too small to see.
func (s *search) drawUndecided(c *chart.Chart) {
	const visible = 0.02
	var boxes [][]chart.Point
	var specks []chart.Point
	for _, box := range s.Undecided {
		lo, hi := corners(box)
		if hi[0]-lo[0] < visible*(c.X.Max-c.X.Min) && (len(box) == 1 || hi[1]-lo[1] < visible*(c.Y.Max-c.Y.Min)) {
			specks = append(specks, chart.Point{(lo[0] + hi[0]) / 2, (lo[1] + hi[1]) / 2})
		} else {
			boxes = append(boxes, chart.Rectangle(lo[0], lo[1], hi[0], hi[1]))
		}
	}
	if len(s.Undecided) > 0 {
		c.Area("undecided tint edged", boxes...)
		c.Markers("undecided tint edged", chart.Square, 6, specks...)
		c.Key("undecided tint edged", chart.Square, "undecided")
	}
}

func (k *sketch) drawPoints(c *chart.Chart) {
	var points []chart.Point
	normals, size := false, 3.5
	if len(k.points) > mostLabels {
		size = 2.2
	}
	for i, p := range k.points {
		at, dx, dy := flat(p.X), 0.0, 14.0
		if points = append(points, at); len(p.Normal) == 2 {
			c.Arrow("attacked thin", at, flat(p.Normal), 8*size)
			normals, dx, dy = true, -10*p.Normal[0], -13*p.Normal[1]
		}
		if len(k.points) <= mostLabels {
			c.Text("label haloed", at, dx, dy, strconv.Itoa(i))
		}
	}
	if points != nil {
		c.Markers("ink", chart.Dot, size, points...)
		c.Key("ink", chart.Dot, k.pointName)
	}
	if normals {
		c.Key("attacked thin", chart.Stroke, "normal")
	}
}
