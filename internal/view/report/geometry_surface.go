package report

import (
	"math"

	"github.com/tubular/tubular"
	"github.com/tubular/tubular/internal/view/chart"
)

// drawSurface shows a surface's level curves within the box, which is drawn as a cube.
func (s *search) drawSurface(contours []tubular.Contour) {
	const turn, tilt, room = 0.55, 0.5, 1.6 // radians, and half the chart's side
	view := func(x, y, z float64) chart.Point {
		var u [3]float64
		for j, v := range [3]float64{x, y, z} {
			u[j] = 2*(v-s.box[j].Lo)/(s.box[j].Hi-s.box[j].Lo) - 1
		}
		sin, cos := math.Sincos(turn)
		return chart.Point{cos*u[0] + sin*u[1], math.Cos(tilt)*u[2] + math.Sin(tilt)*(cos*u[1]-sin*u[0])}
	}
	bare := chart.Names("", nil)
	bare.Min, bare.Max = -room, room
	c := chart.New(bare, bare)
	c.Aspect = 1
	c.Lines("axis", edges(s.box, view)...)
	var lines [][]chart.Point
	for _, contour := range contours {
		for _, ends := range contour.Segments {
			lines = append(lines, []chart.Point{view(ends[0][0], ends[0][1], contour.Z), view(ends[1][0], ends[1][1], contour.Z)})
		}
	}
	c.Lines("c0 hairline", lines...)
	c.Key("c0 hairline", chart.Stroke, "level curves of the zero set")
	var open [][]chart.Point
	var specks []chart.Point
	for _, b := range s.Undecided {
		if len(b) == 3 {
			open, specks = append(open, edges(b, view)...), append(specks, view(b[0].Lo, b[1].Lo, b[2].Lo))
		}
	}
	if specks != nil {
		c.Lines("undecided thin", open...)
		c.Markers("undecided", chart.Square, 3, specks...)
		c.Key("undecided", chart.Square, "undecided")
	}
	x, y, z := s.box[0], s.box[1], s.box[2]
	c.Text("label", view((x.Lo+x.Hi)/2, y.Lo, z.Lo), -4, -12, coordinate(s.subject, 0))
	c.Text("label", view(x.Hi, (y.Lo+y.Hi)/2, z.Lo), 8, -8, coordinate(s.subject, 1))
	c.Text("label", view(x.Lo, y.Lo, (z.Lo+z.Hi)/2), -8, 0, coordinate(s.subject, 2))
	s.page.chart("The components", c, "The box is drawn as a cube.", drawn)
}

// edges returns the twelve edges of a box in three variables, as they are seen.
func edges(b tubular.Box, view func(x, y, z float64) chart.Point) (lines [][]chart.Point) {
	corner := func(bits int) chart.Point {
		end := func(j int) float64 { return [2]float64{b[j].Lo, b[j].Hi}[bits>>j&1] }
		return view(end(0), end(1), end(2))
	}
	for from := range 8 {
		for j := range 3 {
			if to := from | 1<<j; to != from {
				lines = append(lines, []chart.Point{corner(from), corner(to)})
			}
		}
	}
	return lines
}
