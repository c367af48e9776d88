package chart

import (
	"fmt"
	"html"
	"math"
	"regexp"
	"strconv"
	"strings"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/recorder"
)

// An svg spells out what gonum drew. gonum's own SVG fixes every colour and
// font in place, which leaves a style sheet nothing to theme.
type svg struct {
	strings.Builder
	height vg.Length
}

func pixels(x vg.Length) string {
	if math.IsNaN(float64(x)) {
		return "0"
	}
	return strconv.FormatFloat(math.Round(10*float64(x))/10, 'f', -1, 64)
}

// point turns the y axis downwards.
func (s *svg) point(p vg.Point) string { return pixels(p.X) + " " + pixels(s.height-p.Y) }

func (s *svg) open(title string, width float64, area vg.Rectangle, c *Chart) {
	fmt.Fprintf(s, `<svg class="chart" role="img" aria-label="%s" viewBox="0 0 %g %s" data-frame="%s %s %s %s" data-range="%g %g %g %g">`,
		html.EscapeString(title), width, pixels(s.height),
		pixels(area.Min.X), pixels(area.Max.X), pixels(s.height-area.Min.Y), pixels(s.height-area.Max.Y),
		c.X.Min, c.X.Max, c.Y.Min, c.Y.Max)
}

// clip opens a viewport on the area. Unlike a clipping path, that needs no id.
func (s *svg) clip(area vg.Rectangle) {
	fmt.Fprintf(s, `<svg x="%[1]s" y="%[2]s" width="%[3]s" height="%[4]s" viewBox="%[1]s %[2]s %[3]s %[4]s">`,
		pixels(area.Min.X), pixels(s.height-area.Max.Y), pixels(area.Size().X), pixels(area.Size().Y))
}

// write empties the recording into the SVG.
func (s *svg) write(rec *recorder.Canvas) {
	var ink Ink
	var style textInk
	for _, action := range rec.Actions {
		switch a := action.(type) {
		case *recorder.SetColor:
			ink, _ = a.Color.(Ink)
			style, _ = a.Color.(textInk)
		case *recorder.Stroke:
			s.path("stroke", ink, a.Path)
		case *recorder.Fill:
			s.path("fill", ink, a.Path)
		case *recorder.FillString:
			s.text(style, a.Point, a.String)
		}
	}
	rec.Reset()
}

// path leaves out what has no ink. The only arcs are whole circles.
func (s *svg) path(paint string, ink Ink, path vg.Path) {
	if ink == "" || len(path) == 0 {
		return
	}
	fmt.Fprintf(s, `<path class="%s %s" d="`, paint, ink)
	last := ""
	for _, part := range path {
		switch at := s.point(part.Pos); {
		case part.Type == vg.MoveComp:
			s.WriteString("M" + at)
			last = at
		case part.Type == vg.LineComp && at != last:
			s.WriteString(" " + at)
			last = at
		case part.Type == vg.CloseComp:
			s.WriteString("Z")
		case part.Type == vg.ArcComp:
			// A radius too small to reach grows just enough: each arc is a half circle.
			fmt.Fprintf(s, "M%sa.1 .1 0 0 0 %[2]s 0a.1 .1 0 0 0-%[2]s 0", s.point(part.Pos.Sub(vg.Point{X: part.Radius})), pixels(2*max(part.Radius, 0)))
		}
	}
	s.WriteString(`"/>`)
}

var (
	anchors  = map[text.XAlignment]string{draw.XLeft: "start", draw.XCenter: "middle", draw.XRight: "end"}
	exponent = regexp.MustCompile("[" + raisedDigits + "]+$")
)

// text raises an exponent by hand, since few fonts have all the raised digits.
func (s *svg) text(style textInk, at vg.Point, words string) {
	words = exponent.ReplaceAllStringFunc(html.EscapeString(words), func(raised string) string {
		return `<tspan dy="-5" font-size="9">` + strings.Replace(translate(raised, raisedDigits, plainDigits), "-", "−", 1) + "</tspan>"
	})
	turn := ""
	if style.rotation != 0 {
		turn = fmt.Sprintf(` transform="rotate(%.0f %s)"`, -style.rotation*180/math.Pi, s.point(at))
	}
	fmt.Fprintf(s, `<text class="%s" x="%s" y="%s" text-anchor="%s"%s>%s</text>`,
		style.Ink, pixels(at.X), pixels(s.height-at.Y+style.drop), anchors[style.align], turn, words)
}
