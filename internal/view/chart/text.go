package chart

import (
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// fontSize is in pixels. Text is measured in Liberation Sans, which has the
// widths of Arial and Helvetica.
const fontSize = 12

func lettering(ink Ink, x text.XAlignment, y text.YAlignment) text.Style {
	return text.Style{
		Color: ink, Font: font.Font{Typeface: "Liberation", Variant: "Sans", Size: fontSize},
		XAlign: x, YAlign: y, Handler: anchored{text.Plain{Fonts: font.DefaultCache}},
	}
}

// anchored leaves alignment to the SVG, so that it holds in whichever font is shown.
type anchored struct{ text.Plain }

// A textInk takes a label's style to the SVG.
type textInk struct {
	Ink
	align    text.XAlignment
	rotation float64
	drop     vg.Length // from the anchor to the baseline
}

// Draw implements [text.Handler].
func (h anchored) Draw(c vg.Canvas, s string, style text.Style, at vg.Point) {
	const lift = 0.8 // gonum centres the ascent, and the eye the digits
	ink, _ := style.Color.(Ink)
	face := h.Fonts.Lookup(style.Font, fontSize)
	drop := face.Extents().Ascent - fontSize - lift - style.Height(s)*vg.Length(style.YAlign)
	c.SetColor(textInk{ink, style.XAlign, style.Rotation, drop})
	c.FillString(face, at, s)
}

type key struct {
	ink   Ink
	shape Shape
	label string
}

// Key adds an entry to the legend, which runs above the chart.
func (c *Chart) Key(ink Ink, shape Shape, label string) {
	c.keys = append(c.keys, key{ink, shape, Shorten(label, 36)})
}

// drawLegend draws above the page from left on, and returns the height it took.
func (c *Chart) drawLegend(page draw.Canvas, left vg.Length) vg.Length {
	const sample, space, gap, leading = 16, 6, 16, 19
	if c.keys == nil {
		return 0
	}
	style := lettering("label", draw.XLeft, draw.YCenter)
	places, at := make([]vg.Point, len(c.keys)), vg.Point{X: left}
	for i, k := range c.keys {
		width := sample + space + style.Width(k.label)
		if at.X > left && at.X+width > page.Max.X {
			at = vg.Point{X: left, Y: at.Y - leading}
		}
		places[i] = at
		at.X += width + gap
	}
	for i, k := range c.keys {
		p := places[i].Add(vg.Point{Y: page.Max.Y - at.Y + leading - 2})
		switch page.SetColor(k.ink); k.shape {
		case Stroke:
			page.Stroke(polyline([]vg.Point{p, p.Add(vg.Point{X: sample})}))
		case Bar:
			page.StrokeLines(pen(k.ink), bar(p.Add(vg.Point{X: sample / 2, Y: -5}), p.Add(vg.Point{X: sample / 2, Y: 5}))...)
		default:
			page.Fill(k.shape.path(p.Add(vg.Point{X: sample / 2}), 3.8))
		}
		page.FillText(style, p.Add(vg.Point{X: sample + space}), k.label)
	}
	return leading + 3 - at.Y
}
