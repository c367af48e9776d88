package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/tubular/tubular"
	"github.com/tubular/tubular/internal/outline"
	"github.com/tubular/tubular/internal/view/chart"
	"github.com/tubular/tubular/internal/view/phrase"
)

// draw shows the event of the first level in two variables.
func (l *chances) draw() {
	pic := l.Picture
	if pic == nil || len(pic.Box) != 2 || len(pic.Rows) == 0 || pic.Rows[0] == "" {
		return
	}
	r, d := raster{pic.Rows, slices.Clone(pic.Box)}, l.Options.Distribution
	var names [2]string
	var centre, units chart.Point
	for i, j := range pic.Axes {
		names[i], centre[i], units[i] = coordinate(l.Subject, j), entry(d.Center, j, 0), entry(l.Options.Scale, j, 1)
		if l.page.Redact && d.Center != nil {
			r.box[i] = tubular.Range{Lo: r.box[i].Lo - centre[i], Hi: r.box[i].Hi - centre[i]}
			names[i], centre[i] = names[i]+", from the centre", 0
		}
	}
	c := newMap(names[0], names[1], r.box, units[0]/units[1])
	// Where the event is thinner than a pixel its outline breaks up, so a band runs along the boundary.
	boundary := r.thread('*')
	c.Lines("event band", boundary...)
	c.Area("event", r.region("#*")...)
	c.Key("event", chart.Patch, l.eventName)
	if rings := r.region("?"); rings != nil {
		c.Area("undecided tint", rings...)
		c.Key("undecided tint", chart.Patch, "undecided")
	}
	c.Lines("boundary", boundary...)
	c.Key("boundary", chart.Stroke, "boundary")
	if radius, name := d.Ball+d.Gauss, "the ball"; radius > 0 {
		if d.Gauss > 0 {
			name = "one σ"
		}
		c.Ellipses("guide ring dashed", chart.Ellipse{Centre: centre, Radii: chart.Point{radius * units[0], radius * units[1]}})
		c.Key("guide dashed", chart.Stroke, name)
	}
	c.Markers("ink", chart.Dot, 2.5, centre)
	c.Key("ink", chart.Dot, "centre")
	l.page.chart("The event at "+l.at(l.Levels[0]), c, l.pictureCaption(), drawn)
}

func (l *chances) pictureCaption() string {
	rows := l.Picture.Rows
	caption := fmt.Sprintf("Where "+l.event+". Smoothed from %d × %d pixels.", phrase.Radius(l.Levels[0].At), len(rows[0]), len(rows))
	if pixels := strings.Join(rows, ""); strings.Count(pixels, "#") < strings.Count(pixels, "*") {
		caption += " It is thinner than a pixel in places, and there it is drawn wider than it is."
	}
	return caption
}

// entry returns values[j], if there is one.
func entry(values []float64, j int, otherwise float64) float64 {
	if j < 0 || j >= len(values) {
		return otherwise
	}
	return values[j]
}

// A raster has a character for each pixel of a box, from the top down.
type raster struct {
	rows []string
	box  tubular.Box
}

// at repeats the outermost pixels beyond the box.
func (r raster) at(i, j int) byte {
	row := r.rows[min(max(i, 0), len(r.rows)-1)]
	if row == "" {
		return 0
	}
	return row[min(max(j, 0), len(row)-1)]
}

// place turns shares of the way across and down into a point.
func (r raster) place(across, down float64) chart.Point {
	return chart.Point{r.box[0].Lo + across*(r.box[0].Hi-r.box[0].Lo), r.box[1].Hi - down*(r.box[1].Hi-r.box[1].Lo)}
}

// around visits the pixels near a position, given in pixels, with Gaussian weights.
func around(row, column, spread float64, visit func(i, j int, weight float64)) {
	const reach = 3
	for i := int(row) - reach; i <= int(row)+reach; i++ {
		for j := int(column) - reach; j <= int(column)+reach; j++ {
			down, across := (float64(i)+0.5-row)/spread, (float64(j)+0.5-column)/spread
			visit(i, j, math.Exp(-(down*down+across*across)/2))
		}
	}
}

// region outlines the pixels that are one of some characters, without their steps.
func (r raster) region(characters string) [][]chart.Point {
	const blocks, spread = 64, 0.9
	height, width := float64(len(r.rows)), float64(len(r.rows[0]))
	inside := func(i, j int) bool { return strings.IndexByte(characters, r.at(i, j)) >= 0 }
	var votes [2]float64
	rings := outline.Trace(func(p outline.Point) []float64 {
		clear(votes[:])
		around(p[1]*height, p[0]*width, spread, func(i, j int, weight float64) {
			if inside(i, j) {
				votes[1] += weight
			} else {
				votes[0] += weight
			}
		})
		return votes[:]
	}, blocks, blocks, nil)[1]
	for _, ring := range rings {
		for k, p := range ring {
			ring[k] = r.place(p[0], p[1])
		}
	}
	return rings
}

// thread returns a line through the middle of the pixels that are one character:
// each is moved to the mean of those near it, and joined to its neighbours.
func (r raster) thread(character byte) (lines [][]chart.Point) {
	const spread = 1.3
	middle := func(i, j int) chart.Point {
		var row, column, total float64
		around(float64(i)+0.5, float64(j)+0.5, spread, func(i, j int, weight float64) {
			if r.at(i, j) == character {
				row, column, total = row+weight*(float64(i)+0.5), column+weight*(float64(j)+0.5), total+weight
			}
		})
		return r.place(column/total/float64(len(r.rows[0])), row/total/float64(len(r.rows)))
	}
	for i, row := range r.rows {
		for j := range len(row) {
			for _, next := range [][2]int{{i, j + 1}, {i + 1, j - 1}, {i + 1, j}, {i + 1, j + 1}} {
				if row[j] == character && r.at(next[0], next[1]) == character {
					lines = append(lines, []chart.Point{middle(i, j), middle(next[0], next[1])})
				}
			}
		}
	}
	return lines
}
