package cli

import (
	"bufio"
	"cmp"
	"fmt"
	"image/color"
	"io"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/plotutil"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/tubular/tubular"
	"github.com/tubular/tubular/internal/view/phrase"
)

// leadDashes tells apart the stretches of a curve where the pair does not lead.
var leadDashes = map[tubular.Lead][]vg.Length{tubular.LeadNo: {4, 4}, tubular.LeadUnknown: {1, 1}}

// writeSVG draws each component in a colour, and the undecided boxes in grey.
func writeSVG(w io.Writer, r *tubular.ComponentsResult) error {
	p := plot.New()
	p.Title.Text = fmt.Sprintf("%s %s, %s", phrase.ExactlyOrAtLeast(r.Complete), phrase.Counted(r.Count, "component"), phrase.ClosedCount(r))
	names := phrase.CoordinateNames(r.Subject)
	p.X.Label.Text, p.Y.Label.Text = names[0], names[1]
	if len(r.Subject.ClassNames) > 2 && !phrase.WholeBoundary(&r.Options) {
		p.Title.Text += "; dashed where another class leads"
	}
	if !r.Complete {
		p.Title.Text += "; grey is undecided"
	}
	for _, b := range r.Undecided {
		p.Add(undecidedMark(b))
	}
	for _, c := range r.Curves {
		line := &plotter.Line{LineStyle: draw.LineStyle{Color: plotutil.DarkColors[c.Component%len(plotutil.DarkColors)], Width: 1.5, Dashes: leadDashes[c.Leads]}}
		for _, at := range c.Points {
			line.XYs = append(line.XYs, plotter.XY{X: at[0], Y: at[1]})
		}
		p.Add(line)
	}
	box := r.Options.Box
	p.X.Min, p.X.Max, p.Y.Min, p.Y.Max = box[0].Lo, box[0].Hi, box[1].Lo, box[1].Hi
	canvas := vgsvg.New(7*vg.Inch, 7*vg.Inch)
	p.Draw(draw.New(canvas))
	_, err := canvas.WriteTo(w)
	return err
}

// An undecidedMark is a grey box, widened so that even a point shows.
type undecidedMark tubular.Box

func (b undecidedMark) Plot(c draw.Canvas, p *plot.Plot) {
	const margin = 3
	x, y := p.Transforms(&c)
	c.SetColor(color.Gray{Y: 200})
	c.Fill(vg.Rectangle{
		Min: vg.Point{X: x(b[0].Lo) - margin, Y: y(b[1].Lo) - margin},
		Max: vg.Point{X: x(b[0].Hi) + margin, Y: y(b[1].Hi) + margin},
	}.Path())
}

// writeOBJ writes a group for each component, and within it for each kind of lead.
func writeOBJ(w io.Writer, r *tubular.ComponentsResult) error {
	out := bufio.NewWriter(w)
	for _, v := range r.Surface.Vertices {
		fmt.Fprintln(out, "v", phrase.Joined(v[:], " ", phrase.Exactly))
	}
	polygons := slices.Clone(r.Surface.Polygons)
	slices.SortStableFunc(polygons, func(a, b tubular.Polygon) int {
		return cmp.Or(a.Component-b.Component, cmp.Compare(a.Leads, b.Leads))
	})
	last := ""
	for _, polygon := range polygons {
		group := fmt.Sprintf("component_%d", polygon.Component)
		if polygon.Leads != "" {
			group += "_leads_" + string(polygon.Leads)
		}
		if group != last {
			fmt.Fprintln(out, "g", group)
			last = group
		}
		fmt.Fprintln(out, "f", phrase.Joined(polygon.Vertices, " ", func(v int) string { return fmt.Sprint(v + 1) }))
	}
	return out.Flush()
}
