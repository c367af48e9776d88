package report

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"html/template"
	"image"
	"image/color"
	"image/png"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular"
	"github.com/tubular/tubular/internal/chart"
)

type picture struct {
	Caption string
	URL     template.URL
}

// A gallery draws rows as images, on one scale of brightness.
type gallery struct {
	tubular.ImageShape
	black, white float64
}

// newGallery returns nil unless rows are images.
func newGallery(f *tubular.Figures) *gallery {
	if f.Image == nil {
		return nil
	}
	g := &gallery{*f.Image, math.Inf(1), math.Inf(-1)}
	for _, fig := range f.Rows {
		g.black, g.white = min(g.black, slices.Min(fig.Input)), max(g.white, slices.Max(fig.Input))
	}
	return g
}

// The colours of a rise and a fall, as in the style sheet. They suit either theme.
var rise, fall = color.NRGBA{R: 0xe0, G: 0x62, B: 0x0d}, color.NRGBA{R: 0x1f, G: 0x83, B: 0xd1}

func (g *gallery) compare(input, witness []float64) []picture {
	step := floats.SubTo(make([]float64, len(input)), witness, input)
	largest := floats.Norm(step, math.Inf(1))
	difference := g.draw(step, func(channels [3]float64) color.NRGBA {
		c, by := rise, slices.Max(channels[:])
		if least := slices.Min(channels[:]); -least > by {
			c, by = fall, -least
		}
		c.A = level(by / largest)
		return c
	})
	return []picture{
		{"Input", g.draw(input, g.plain)}, {"Witness", g.draw(witness, g.plain)},
		{fmt.Sprintf("Change, to ±%.2g", largest), difference},
	}
}

func (g *gallery) plain(channels [3]float64) color.NRGBA {
	bright := func(k int) uint8 { return level((channels[k] - g.black) / (g.white - g.black)) }
	return color.NRGBA{R: bright(0), G: bright(1), B: bright(2), A: math.MaxUint8}
}

func level(share float64) uint8 {
	if !(share > 0) {
		return 0
	}
	return uint8(math.Round(math.MaxUint8 * min(share, 1)))
}

// draw returns a PNG. A single channel stands for all three.
func (g *gallery) draw(row []float64, paint func([3]float64) color.NRGBA) template.URL {
	pixels := g.Width * g.Height
	pixelStride, channelStride := 1, pixels
	if g.ChannelsLast {
		pixelStride, channelStride = g.Channels, 1
	}
	img := image.NewNRGBA(image.Rect(0, 0, g.Width, g.Height))
	for i := range pixels {
		var channels [3]float64
		for k := range channels {
			channels[k] = row[i*pixelStride+k%g.Channels*channelStride]
		}
		img.SetNRGBA(i%g.Width, i/g.Width, paint(channels))
	}
	var file bytes.Buffer
	_ = png.Encode(&file, img) // the image has pixels, and a buffer cannot fail
	return template.URL("data:image/png;base64," + base64.StdEncoding.EncodeToString(file.Bytes()))
}

// runs covers the given pixels of a picture, whose rows go down a box, with rectangles.
func runs(rows []string, pixels string, box tubular.Box) (rings [][]chart.Point) {
	for i, row := range rows {
		x := func(j int) float64 { return box[0].Lo + (box[0].Hi-box[0].Lo)*float64(j)/float64(len(row)) }
		y := func(i int) float64 { return box[1].Hi - (box[1].Hi-box[1].Lo)*float64(i)/float64(len(rows)) }
		for j := 0; j < len(row); j++ {
			if end := len(row) - len(strings.TrimLeft(row[j:], pixels)); end > j {
				rings, j = append(rings, chart.Rectangle(x(j), y(i+1), x(end), y(i))), end
			}
		}
	}
	return rings
}
