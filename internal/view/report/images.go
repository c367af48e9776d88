package report

import (
	"bytes"
	"encoding/base64"
	"html/template"
	"image"
	"image/color"
	"image/png"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular"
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

// The colours of a rise and a fall, which suit either theme.
var rise, fall = color.NRGBA{R: 0xe0, G: 0x62, B: 0x0d}, color.NRGBA{R: 0x1f, G: 0x83, B: 0xd1}

// compare also returns the change that has the full colour.
func (g *gallery) compare(input, witness []float64) (pictures []picture, largest float64) {
	step := floats.SubTo(make([]float64, len(input)), witness, input)
	largest = floats.Norm(step, math.Inf(1))
	difference := g.draw(step, func(channels [3]float64) color.NRGBA {
		c, by := rise, slices.Max(channels[:])
		if least := slices.Min(channels[:]); -least > by {
			c, by = fall, -least
		}
		c.A = level(by / largest)
		return c
	})
	return []picture{{"Input", g.draw(input, g.plain)}, {"Witness", g.draw(witness, g.plain)}, {"Difference", difference}}, largest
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
