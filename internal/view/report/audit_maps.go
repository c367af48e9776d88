package report

import (
	"math"
	"slices"
	"strconv"

	"github.com/tubular/tubular"
	"github.com/tubular/tubular/internal/view/chart"
)

// newMap returns a chart of a box. Its units are equal unless that makes it a sliver.
func newMap(across, up string, box tubular.Box, unitRatio float64) *chart.Chart {
	c := chart.New(chart.Linear(chart.Shorten(across, 40), box[0].Lo, box[0].Hi), chart.Linear(chart.Shorten(up, 30), box[1].Lo, box[1].Hi))
	c.Map, c.Aspect = true, unitRatio*(box[1].Hi-box[1].Lo)/(box[0].Hi-box[0].Lo)
	if !(c.Aspect > 0.3 && c.Aspect < 1.3) {
		c.Aspect = 0.75
	}
	return c
}

// drawBoundary strokes the regions' rings. Along the box the frame hides them.
func drawBoundary(c *chart.Chart, regions []tubular.Region) {
	const near = 1e-9
	onFrame := func(a *chart.Axis, p, q float64) bool {
		room := near * (a.Max - a.Min)
		return max(p, q) < a.Min+room || min(p, q) > a.Max-room
	}
	var lines [][]chart.Point
	for _, region := range regions[:max(0, len(regions)-1)] { // the last has no edge of its own
		for _, ring := range region.Rings {
			joined := false
			for k, p := range ring {
				q := ring[(k+1)%len(ring)]
				switch {
				case onFrame(&c.X, p[0], q[0]) || onFrame(&c.Y, p[1], q[1]):
					joined = false
				case joined:
					lines[len(lines)-1] = append(lines[len(lines)-1], q)
				default:
					lines, joined = append(lines, []chart.Point{p, q}), true
				}
			}
		}
	}
	c.Lines("boundary", lines...)
}

// boundary maps a model of two inputs, with every row and what is proved around it.
func (a *audit) boundary(b *tubular.BoundaryFigure) {
	ratio := 1.0
	if a.unit(0) != 0 && a.unit(1) != 0 {
		ratio = a.unit(0) / a.unit(1)
	}
	c := newMap(a.column(0), a.column(1), b.Box, ratio)
	byClass, misses := make([][]int, len(a.Subject.ClassNames)), []chart.Point(nil)
	var undefined []chart.Point
	for i, r := range a.Rows {
		if r.Status == tubular.StatusUndefined {
			undefined = append(undefined, b.Inputs[i])
		} else if byClass[r.Class] = append(byClass[r.Class], i); wrong(&r) {
			misses = append(misses, b.Inputs[i])
		}
	}
	for _, region := range b.Regions {
		ink, _ := series(region.Class)
		c.Area(ink+" faint", region.Rings...)
	}
	for class, rows := range byClass {
		a.drawProved(c, b, class, rows)
	}
	size := min(max(40/math.Sqrt(float64(len(a.Rows))), 0.9), 2.6)
	for class, rows := range byClass {
		ink, shape := series(class)
		var points []chart.Point
		for _, i := range rows {
			points = append(points, b.Inputs[i])
		}
		if c.Markers(ink, shape, size, points...); points != nil && class < mostClasses {
			c.Key(ink, shape, a.keyName(class))
		}
	}
	drawBoundary(c, b.Regions)
	if c.Key("boundary", chart.Stroke, "boundary"); misses != nil {
		c.Markers("ring", chart.Dot, size+2.5, misses...)
		c.Key("ring", chart.Dot, "misclassified")
	}
	if undefined != nil {
		c.Markers("ring", chart.Dot, size, undefined...)
		c.Key("ring", chart.Dot, "undefined")
	}
	claim := "its class is proved"
	if a.Options.To != nil {
		claim = "the classes sought are proved not to win"
	}
	a.page.chart("The boundary and every row", c,
		"Within the shaded ball around a row, "+claim+". The boundary is traced on a grid.", proved, drawn).RowMap = true
}

// keyName keeps a class that is only a number from looking like a value.
func (a *audit) keyName(class int) string {
	name := chart.Shorten(a.Subject.ClassNames[class], 16)
	if _, err := strconv.ParseFloat(name, 64); err == nil {
		return "class " + name
	}
	return name
}

// drawProved adds the balls around some rows of one class.
func (a *audit) drawProved(c *chart.Chart, b *tubular.BoundaryFigure, class int, rows []int) {
	// A ball of this radius covers the map, and a frozen feature leaves a hairline.
	cover, hair := 0.0, chart.Point{}
	for j, r := range b.Box {
		if hair[j] = (r.Hi - r.Lo) / 1000; a.unit(j) != 0 {
			cover += (r.Hi - r.Lo) / a.unit(j)
		}
	}
	var discs []chart.Ellipse
	var squares [][]chart.Point
	for _, i := range rows {
		x, radius := b.Inputs[i], min(a.Rows[i].Lower, cover)
		r := chart.Point{radius * a.unit(0), radius * a.unit(1)}
		switch {
		case radius <= 0:
		case a.Options.Norm == tubular.NormMax || r[0] == 0 || r[1] == 0:
			r = chart.Point{max(r[0], hair[0]), max(r[1], hair[1])}
			squares = append(squares, chart.Rectangle(x[0]-r[0], x[1]-r[1], x[0]+r[0], x[1]+r[1]))
		case a.Options.Norm == tubular.NormSum:
			squares = append(squares, []chart.Point{{x[0] + r[0], x[1]}, {x[0], x[1] + r[1]}, {x[0] - r[0], x[1]}, {x[0], x[1] - r[1]}})
		default:
			discs = append(discs, chart.Ellipse{Centre: x, Radii: r})
		}
	}
	ink, _ := series(class)
	if ink += " ball"; len(a.Rows) > 1000 {
		ink += " crowded"
	}
	c.Ellipses(ink, discs...)
	c.Area(ink, squares...)
}

// plane draws the slice through a row and its witness.
func (a *audit) plane(r *tubular.Row, p *tubular.Plane) *chart.Chart {
	c := newMap("Towards the witness", "", p.Box, 1)
	ink := func(class int) chart.Ink {
		if class == *r.NearestClass {
			return "attacked wash"
		}
		return "guide wash"
	}
	for _, region := range p.Regions {
		if region.Class != r.Class {
			c.Area(ink(region.Class), region.Rings...)
		}
	}
	if p.Proved != nil {
		c.Area("proved wash edged", p.Proved)
	} else {
		c.Ellipses("proved wash edged", chart.Ellipse{Radii: chart.Point{r.Lower, r.Lower}})
	}
	drawBoundary(c, p.Regions)
	input, witness := chart.Point{}, chart.Point{p.Reach, 0}
	c.Lines("ink thin dashed", []chart.Point{input, witness})
	c.Markers("ink", chart.Dot, 3.5, input)
	c.Markers("attacked", chart.Diamond, 3.8, witness)
	c.Text("label", input, -8, 0, "input")
	c.Text("label", witness, 10, 0, "witness")
	c.Key("proved wash edged", chart.Patch, "proved")
	c.Key(ink(*r.NearestClass), chart.Patch, a.keyName(*r.NearestClass))
	if slices.ContainsFunc(p.Regions, func(g tubular.Region) bool { return g.Class != r.Class && g.Class != *r.NearestClass }) {
		c.Key(ink(-1), chart.Patch, map[bool]string{false: "other classes", true: "other changes"}[a.words.Regressor])
	}
	return c
}
