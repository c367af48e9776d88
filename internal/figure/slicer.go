package figure

import (
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/outline"
	"github.com/tubular/tubular/internal/question"
	"github.com/tubular/tubular/internal/request"
	"github.com/tubular/tubular/result"
)

// A Space says where a row may move, and how its steps are measured.
type Space struct {
	Scale  []float64 // the unit of each feature, 0 if it is frozen; nil for all ones
	Lo, Hi []float64 // the domain, or nil
	Norm   question.Norm
}

// A Slicer traces a model's classes on planes, on one goroutine.
type Slicer struct {
	net   *graph.Graph
	pass  *graph.Pass
	space Space
	units []float64
}

// NewSlicer returns a slicer for the classes that net decides.
func NewSlicer(net *graph.Graph, space Space) *Slicer {
	s := &Slicer{net, graph.NewPass(net), space, space.Scale}
	if s.units == nil {
		s.units = slices.Repeat([]float64{1}, net.Inputs)
	}
	return s
}

// A Bracket is what is known of a row: its class, that of its witness, and its proved radius.
type Bracket struct {
	Class, Nearest int
	Lower          float64
}

// Plane slices through a row's input x and its witness.
func (s *Slicer) Plane(r Bracket, x, witness []float64) *Plane {
	along := make([]float64, len(x))
	for j, unit := range s.units {
		if unit != 0 {
			along[j] = (witness[j] - x[j]) / unit
		}
	}
	reach := floats.Norm(along, 2)
	if !(reach > request.LeastSize && reach < request.MostSize) {
		return nil
	}
	floats.Scale(1/reach, along)
	across := s.across(r, x, along)
	if across == nil {
		return nil
	}
	p := &Plane{Reach: reach, Box: result.Box{{Lo: -1.5 * reach, Hi: 2.5 * reach}, {Lo: -1.5 * reach, Hi: 1.5 * reach}}}
	point := make([]float64, len(x))
	p.Regions = s.regions(p.Box, 12, 9, [][2]float64{{0, 0}, {reach, 0}}, func(a, b float64) []float64 {
		for j, unit := range s.units {
			point[j] = x[j] + unit*(a*along[j]+b*across[j])
		}
		// Clamping brings no point further from x, so the proved disc stays whole.
		for j, lo := range s.space.Lo {
			point[j] = min(max(point[j], lo), s.space.Hi[j])
		}
		return point
	})
	if s.space.Norm != question.L2 {
		p.Proved = ballSection(s.space.Norm, along, across, r.Lower)
	}
	return p
}

// across returns a unit step at right angles to along, or nil if there is none.
// It leans towards a third class, or else the way the boundary bends.
func (s *Slicer) across(r Bracket, x, along []float64) []float64 {
	const leastSine = 1e-6
	net, v := s.net, make([]float64, len(x))
	upright := func() bool {
		size := floats.Norm(v, 2)
		floats.AddScaled(v, -floats.Dot(v, along), along)
		left := floats.Norm(v, 2)
		floats.Scale(1/left, v)
		return left > leastSine*size && left > request.LeastSize
	}
	others := slices.Clone(s.pass.Forward(net, x))
	others[r.Class], others[r.Nearest] = math.Inf(-1), math.Inf(-1)
	for _, rival := range []int{graph.Best(others), r.Nearest} {
		if rival != r.Class {
			s.pass.Backward(net, graph.Margin{Plus: rival, Minus: r.Class}, v)
			if floats.Mul(v, s.units); upright() {
				return v
			}
		}
	}
	for j, unit := range s.units {
		clear(v)
		if v[j] = 1; unit != 0 && upright() {
			return v
		}
	}
	return nil
}

// ballSection returns points of the plane whose norm is radius. The
// section is convex, so the polygon through them lies within it.
func ballSection(norm question.Norm, along, across []float64, radius float64) [][2]float64 {
	polygon, step := make([][2]float64, 120), make([]float64, len(along))
	for k := range polygon {
		sin, cos := math.Sincos(2 * math.Pi * float64(k) / float64(len(polygon)))
		for j := range along {
			step[j] = cos*along[j] + sin*across[j]
		}
		size := norm.Length(step)
		polygon[k] = [2]float64{radius * cos / size, radius * sin / size}
	}
	return polygon
}

// Boundary maps a model of two inputs around some points. It leaves Inputs empty.
func (s *Slicer) Boundary(all [][2]float64) *BoundaryFigure {
	b := &BoundaryFigure{Box: s.surround(all), Inputs: [][2]float64{}}
	if b.Box == nil {
		return nil
	}
	b.Regions = s.regions(b.Box, 48, 36, all, func(x, y float64) []float64 { return []float64{x, y} })
	return b
}

// surround returns a box around points, within the domain, or nil if it has no
// area. Unless the features differ greatly in spread, discs are round in it at 4:3.
func (s *Slicer) surround(points [][2]float64) result.Box {
	const margin, aspect, mostStretch = 1.4, 4.0 / 3, 4
	var centre, half [2]float64
	for j := range centre {
		lo, hi := math.Inf(1), math.Inf(-1)
		for _, p := range points {
			lo, hi = min(lo, p[j]), max(hi, p[j])
		}
		if centre[j], half[j] = (lo+hi)/2, margin*(hi-lo)/2; lo == hi {
			half[j] = max(1, math.Abs(lo))
		}
	}
	if stretch := aspect * half[1] * s.units[0] / (half[0] * s.units[1]); stretch >= 1 && stretch < mostStretch {
		half[0] *= stretch
	} else if stretch < 1 && stretch > 1.0/mostStretch {
		half[1] /= stretch
	}
	box := result.Box{{Lo: centre[0] - half[0], Hi: centre[0] + half[0]}, {Lo: centre[1] - half[1], Hi: centre[1] + half[1]}}
	for j, lo := range s.space.Lo {
		box[j] = result.Range{Lo: max(box[j].Lo, lo), Hi: min(box[j].Hi, s.space.Hi[j])}
	}
	if slices.ContainsFunc(box, func(r result.Range) bool { return !(r.Hi-r.Lo > request.LeastSize && r.Hi-r.Lo < request.MostSize) }) {
		return nil
	}
	return box
}

// regions traces the classes over a box, whose points place turns into inputs.
func (s *Slicer) regions(box result.Box, across, up int, seeds [][2]float64, place func(a, b float64) []float64) []Region {
	at := func(axis int, t float64) float64 { return (1-t)*box[axis].Lo + t*box[axis].Hi }
	unit := make([]outline.Point, len(seeds))
	for k, p := range seeds {
		for axis, r := range box {
			unit[k][axis] = (p[axis] - r.Lo) / (r.Hi - r.Lo)
		}
	}
	rings := outline.Trace(func(p outline.Point) []float64 {
		return s.pass.Forward(s.net, place(at(0, p[0]), at(1, p[1])))
	}, across, up, unit)
	var regions []Region
	for _, class := range slices.Sorted(maps.Keys(rings)) {
		for _, ring := range rings[class] {
			for k, p := range ring {
				ring[k] = [2]float64{at(0, p[0]), at(1, p[1])}
			}
		}
		regions = append(regions, Region{class, rings[class]})
	}
	return regions
}
