package report

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/tubular/tubular"
	"github.com/tubular/tubular/internal/view/chart"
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
	case len(s.box) == 2 && k.components == nil:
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
	lines, behind := map[chart.Ink][][]chart.Point{}, false
	stroke := func(ink chart.Ink, curve tubular.Curve) {
		if curve.Leads == tubular.LeadNo {
			ink, behind = ink+" thin dotted", true
		}
		lines[ink] = append(lines[ink], curve.Points)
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
	for _, curve := range k.curves {
		ink, _ := series(curve.Component)
		stroke(ink, curve)
	}
	for _, ink := range slices.Sorted(maps.Keys(lines)) {
		c.Lines(ink, lines[ink]...)
	}
	if behind {
		c.Key("ink thin dotted", chart.Stroke, "behind another class")
	}
	if len(k.components) <= mostLabels {
		k.numberComponents(c)
	}
}

// numberComponents labels each where it is furthest from the frame and the earlier labels.
func (k *sketch) numberComponents(c *chart.Chart) {
	var taken []chart.Point
	width, height := c.X.Max-c.X.Min, c.Y.Max-c.Y.Min
	room := func(p chart.Point) float64 {
		least := min((p[0]-c.X.Min)/width, (c.X.Max-p[0])/width, (p[1]-c.Y.Min)/height, (c.Y.Max-p[1])/height)
		for _, q := range taken {
			least = min(least, math.Hypot((p[0]-q[0])/width, (p[1]-q[1])/height))
		}
		return least
	}
	for i := range k.components {
		var points []chart.Point
		for _, curve := range k.curves {
			if curve.Component == i {
				points = append(points, curve.Points...)
			}
		}
		if points != nil {
			p := slices.MaxFunc(points, func(p, q chart.Point) int { return cmp.Compare(room(p), room(q)) })
			c.Text("label haloed", p, 7, 9, strconv.Itoa(i))
			taken = append(taken, p)
		}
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
		at, dx, dy := flat(p.X), -2.0, 13.0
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
