// Package chart draws charts with gonum/plot, in one style, as SVG for an HTML
// page. The SVG holds no colours: every mark has CSS classes, its [Ink].
package chart

import (
	"html/template"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/recorder"
)

// An Ink is a list of CSS classes. It is a colour so that gonum carries it to the SVG.
type Ink string

// RGBA implements [image/color.Color].
func (Ink) RGBA() (r, g, b, a uint32) { return 0, 0, 0, math.MaxUint16 }

// A Point is in the units of the axes. On a [Log] axis that is the logarithm.
type Point = [2]float64

// A Chart is two axes and the marks between them, drawn in the order they are added.
type Chart struct {
	X, Y Axis
	// Aspect is the height of the area between the axes, over its width.
	Aspect float64
	// Map draws a frame in place of the grid, and cuts off every mark at it.
	Map bool

	marks []func(frame)
	keys  []key
}

// New returns an empty chart of the usual shape.
func New(x, y Axis) *Chart { return &Chart{X: x, Y: y, Aspect: 0.56} }

// SVG draws the chart so many pixels wide. The root element's data-frame and
// data-range give the left, right, bottom and top of the area between the axes,
// in pixels and in the axes' units.
func (c *Chart) SVG(title string, width float64) template.HTML {
	const trial, margin = 1000, 4
	p := plot.New()
	p.BackgroundColor = nil
	c.X.apply(&p.X, width, false)
	c.Y.apply(&p.Y, width, true)
	var rec recorder.Canvas
	page := func(height vg.Length) draw.Canvas {
		return draw.Crop(draw.NewCanvas(&rec, vg.Length(width), height), margin, -margin, margin, -margin)
	}
	size := p.DataCanvas(page(trial)).Size()
	height := trial - size.Y + size.X*vg.Length(c.Aspect)
	area := p.DataCanvas(page(height))

	var out svg
	if !c.Map {
		p.Add(c.grid())
	}
	p.Draw(page(height))
	out.height = height + c.drawLegend(page(height), area.Min.X)
	out.open(title, width, area.Rectangle, c)
	out.write(&rec)
	if c.Map {
		out.clip(area.Rectangle)
	}
	for _, mark := range c.marks {
		mark(frame{area, p})
	}
	out.write(&rec)
	if c.Map {
		out.WriteString("</svg>")
		area.SetColor(Ink("axis"))
		area.Stroke(area.Path())
		out.write(&rec)
	}
	out.WriteString("</svg>")
	return template.HTML(out.String())
}

func (c *Chart) grid() *plotter.Grid {
	g := &plotter.Grid{}
	if !c.X.named {
		g.Vertical = pen("grid")
	}
	if !c.Y.named {
		g.Horizontal = pen("grid")
	}
	return g
}

// pen leaves the true width to the style sheet.
func pen(ink Ink) draw.LineStyle { return draw.LineStyle{Color: ink, Width: 1} }

// A frame is the area between the axes.
type frame struct {
	draw.Canvas
	plot *plot.Plot
}

// at keeps far and infinite points far, but finite.
func (f frame) at(p Point) vg.Point {
	const far = 1e4
	place := func(a *plot.Axis, x float64) float64 { return min(max(a.Norm(x), -far), far) }
	return vg.Point{X: f.X(place(&f.plot.X, p[0])), Y: f.Y(place(&f.plot.Y, p[1]))}
}

func (f frame) all(points []Point) []vg.Point {
	out := make([]vg.Point, len(points))
	for i, p := range points {
		out[i] = f.at(p)
	}
	return out
}
