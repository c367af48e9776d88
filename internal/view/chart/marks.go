package chart

import (
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Lines adds polylines.
func (c *Chart) Lines(ink Ink, lines ...[]Point) {
	c.marks = append(c.marks, func(f frame) {
		var path vg.Path
		for _, line := range lines {
			for _, part := range f.ClipLinesXY(f.all(line)) {
				if visible(part) {
					path = append(path, polyline(part)...)
				}
			}
		}
		f.SetColor(ink)
		f.Stroke(path)
	})
}

// visible reports whether a line gets a tenth of a pixel away from its start.
func visible(line []vg.Point) bool {
	return slices.ContainsFunc(line, func(p vg.Point) bool { d := p.Sub(line[0]); return d.Dot(d) > 0.01 })
}

// Area fills rings. One that runs the other way round is a hole.
func (c *Chart) Area(ink Ink, rings ...[]Point) {
	c.marks = append(c.marks, func(f frame) {
		var path vg.Path
		for _, ring := range rings {
			path = append(path, polygon(f.ClipPolygonXY(f.all(ring)))...)
		}
		f.SetColor(ink)
		f.Fill(path)
	})
}

// Rectangle returns the ring of a rectangle.
func Rectangle(x0, y0, x1, y1 float64) []Point {
	return []Point{{x0, y0}, {x1, y0}, {x1, y1}, {x0, y1}}
}

// An Ellipse has its axes along those of the chart.
type Ellipse struct{ Centre, Radii Point }

// Ellipses fills ellipses, which only a map cuts off at its frame.
func (c *Chart) Ellipses(ink Ink, ellipses ...Ellipse) {
	c.marks = append(c.marks, func(f frame) {
		var path vg.Path
		for _, e := range ellipses {
			centre := f.at(e.Centre)
			r := f.at(Point{e.Centre[0] + e.Radii[0], e.Centre[1] + e.Radii[1]}).Sub(centre)
			if math.Abs(float64(r.X-r.Y)) < 0.1 {
				path = append(path, circle(centre, min(r.X, r.Y))...)
			} else {
				path = append(path, regular(centre, r, 8+4*int(math.Sqrt(min(float64(max(r.X, r.Y)), 400))), 0)...)
			}
		}
		f.SetColor(ink)
		f.Fill(path)
	})
}

// A Shape is the look of a marker, or of a sample in the legend.
type Shape int

// The shapes. Those before Stroke are markers.
const (
	Dot Shape = iota
	Square
	Triangle
	Diamond
	Stroke
	Bar
	Patch
)

// Markers adds a shape of that radius in pixels at each point within the frame.
func (c *Chart) Markers(ink Ink, shape Shape, radius float64, points ...Point) {
	c.marks = append(c.marks, func(f frame) {
		var path vg.Path
		for _, p := range f.all(points) {
			if f.Contains(p) {
				path = append(path, shape.path(p, vg.Length(radius))...)
			}
		}
		f.SetColor(ink)
		f.Fill(path)
	})
}

func (s Shape) path(at vg.Point, r vg.Length) vg.Path {
	size := vg.Point{X: r, Y: r}
	switch s {
	case Square:
		return regular(at, size.Scale(1.25), 4, math.Pi/4)
	case Triangle:
		return regular(at, size.Scale(1.4), 3, math.Pi/2)
	case Diamond:
		return regular(at, size.Scale(1.3), 4, 0)
	case Patch:
		return vg.Rectangle{Min: at.Sub(vg.Point{X: 2 * r, Y: 1.3 * r}), Max: at.Add(vg.Point{X: 2 * r, Y: 1.3 * r})}.Path()
	default:
		return circle(at, r)
	}
}

// Whisker adds an upright bar from lo to hi, moved right by shift pixels. An end
// beyond the frame has no cap.
func (c *Chart) Whisker(ink Ink, x, lo, hi, shift float64) {
	c.marks = append(c.marks, func(f frame) {
		aside := vg.Point{X: vg.Length(shift)}
		f.StrokeLines(pen(ink), f.ClipLinesXY(bar(f.at(Point{x, lo}).Add(aside), f.at(Point{x, hi}).Add(aside))...)...)
	})
}

// bar returns a line with a cap at each end.
func bar(a, b vg.Point) [][]vg.Point {
	arm := vg.Point{X: 3.5}
	return [][]vg.Point{{a, b}, {a.Sub(arm), a.Add(arm)}, {b.Sub(arm), b.Add(arm)}}
}

// Arrow adds an arrow of that length in pixels, along a direction in the axes' units.
func (c *Chart) Arrow(ink Ink, from, direction Point, length float64) {
	c.marks = append(c.marks, func(f frame) {
		size := f.Size()
		angle := math.Atan2(direction[1]*float64(size.Y)/(c.Y.Max-c.Y.Min), direction[0]*float64(size.X)/(c.X.Max-c.X.Min))
		towards := func(turn, length float64) vg.Point {
			sin, cos := math.Sincos(angle + turn)
			return vg.Point{X: vg.Length(length * cos), Y: vg.Length(length * sin)}
		}
		tip := f.at(from).Add(towards(0, length))
		f.StrokeLines(pen(ink), []vg.Point{f.at(from), tip}, []vg.Point{tip.Sub(towards(0.45, 7)), tip, tip.Sub(towards(-0.45, 7))})
	})
}

// Text adds a label dx pixels right of a point and dy above it. It starts there
// if dx is positive, ends there if dx is negative, and is centred otherwise.
func (c *Chart) Text(ink Ink, at Point, dx, dy float64, text string) {
	align := draw.XCenter
	if dx > 0 {
		align = draw.XLeft
	} else if dx < 0 {
		align = draw.XRight
	}
	c.marks = append(c.marks, func(f frame) {
		if p := f.at(at); f.Contains(p) {
			f.FillText(lettering(ink, align, draw.YCenter), p.Add(vg.Point{X: vg.Length(dx), Y: vg.Length(dy)}), text)
		}
	})
}

func polyline(points []vg.Point) (path vg.Path) {
	for i, p := range points {
		if i == 0 {
			path.Move(p)
		} else {
			path.Line(p)
		}
	}
	return path
}

func polygon(points []vg.Point) vg.Path {
	path := polyline(points)
	if path != nil {
		path.Close()
	}
	return path
}

func circle(centre vg.Point, radius vg.Length) (path vg.Path) {
	path.Arc(centre, radius, 0, 2*math.Pi)
	return path
}

// regular returns a polygon with its corners evenly around an ellipse.
func regular(centre, radii vg.Point, corners int, start float64) vg.Path {
	points := make([]vg.Point, corners)
	for k := range points {
		sin, cos := math.Sincos(start + 2*math.Pi*float64(k)/float64(corners))
		points[k] = centre.Add(vg.Point{X: radii.X * vg.Length(cos), Y: radii.Y * vg.Length(sin)})
	}
	return polygon(points)
}
