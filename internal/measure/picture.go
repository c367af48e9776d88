package measure

import (
	"context"
	"math"
)

// pixels is the side of a picture. It is a power of two.
const pixels = 128

// A Picture shows an event in two variables. Rows run from the top down, with a
// character for the middle of each pixel: '#' in the event, '.' outside it, '?'
// undecided, and '*' where the boundary may pass within half a pixel.
type Picture struct {
	Lo, Hi [2]float64
	Rows   []string
}

// draw pictures the event over the region that holds nearly all the distribution.
func (v *prover) draw(ctx context.Context) *Picture {
	frame := v.support()
	if v.Space.Shape == Gauss {
		frame = cell{}.grown(2, 3*v.Space.Size)
	}
	var raster [pixels][pixels]byte
	pixel := func(x, y, size float64) cell {
		w, h := (frame.hi[0]-frame.lo[0])/pixels, (frame.hi[1]-frame.lo[1])/pixels
		left, top := frame.lo[0]+x*w, frame.hi[1]-y*h
		return cell{point{left, top - size*h}, point{left + size*w, top}}
	}
	var paint func(x, y, size int, parent view)
	paint = func(x, y, size int, parent view) {
		height := len(v.patches)
		if size == 1 {
			whole, middle := pixel(float64(x), float64(y), 1), pixel(float64(x)+0.45, float64(y)+0.45, 0.1)
			raster[y][x] = v.shade(&middle, parent, whole.halfDiagonal()/math.Sqrt2)
		} else {
			c, one := pixel(float64(x), float64(y), float64(size)), pixel(0, 0, 1)
			_, own := v.narrow(&c, parent, max(v.horizon(&c, v.event.level), one.halfDiagonal()))
			for half, i := size/2, 0; i < 4 && ctx.Err() == nil; i++ {
				paint(x+i%2*half, y+i/2*half, half, own)
			}
		}
		v.patches = v.patches[:height]
	}
	v.patches = append(v.patches[:0], &v.tree.root)
	v.drawing, v.spent, v.work = true, false, 0.9*v.budget
	if paint(0, 0, pixels, rootView); ctx.Err() != nil {
		return nil
	}
	picture := &Picture{Lo: [2]float64(frame.lo[:2]), Hi: [2]float64(frame.hi[:2])}
	for _, row := range raster {
		picture.Rows = append(picture.Rows, string(row[:]))
	}
	return picture
}

func (v *prover) shade(c *cell, parent view, halfPixel float64) byte {
	m := c.centre()
	r := v.radius(v.event, v.length(m[:2], 0))
	lower, own := v.narrow(c, parent, 2*max(r, halfPixel))
	switch middle := (lower + own.upper) / 2; {
	case own.upper-lower > 2*halfPixel && lower <= r && own.upper > r:
		return '?'
	case lower < halfPixel && (middle < halfPixel || lower <= 0):
		return '*'
	case middle <= r:
		return '#'
	}
	return '.'
}
