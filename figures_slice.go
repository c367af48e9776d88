package tubular

import (
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/outline"
)

// A slicer traces a model's classes on planes, on one goroutine.
type slicer struct {
	*rowJob
	pass  *graph.Pass
	units []float64 // of each feature; 0 if it is frozen
}

func (j *rowJob) newSlicer() *slicer {
	s := &slicer{j, graph.NewPass(j.model.net), j.options.Scale}
	if s.units == nil {
		s.units = slices.Repeat([]float64{1}, j.model.Inputs())
	}
	return s
}

// plane slices through a row's input x and its witness.
func (s *slicer) plane(r *Row, x, witness []float64) *Plane {
	along := make([]float64, len(x))
	for j, unit := range s.units {
		if unit != 0 {
			along[j] = (witness[j] - x[j]) / unit
		}
	}
	reach := floats.Norm(along, 2)
	if !(reach > leastSize && reach < mostSize) {
		return nil
	}
	floats.Scale(1/reach, along)
	across := s.across(r, x, along)
	if across == nil {
		return nil
	}
	p := &Plane{Reach: reach, Box: Box{{-1.5 * reach, 2.5 * reach}, {-1.5 * reach, 1.5 * reach}}}
	point := make([]float64, len(x))
	p.Regions = s.regions(p.Box, 12, 9, [][2]float64{{0, 0}, {reach, 0}}, func(a, b float64) []float64 {
		for j, unit := range s.units {
			point[j] = x[j] + unit*(a*along[j]+b*across[j])
		}
		// Clamping brings no point further from x, so the proved disc stays whole.
		for j, lo := range s.search.Lo {
			point[j] = min(max(point[j], lo), s.search.Hi[j])
		}
		return point
	})
	if s.search.MaxNorm {
		p.Proved = cubeSection(along, across, r.Lower)
	}
	return p
}

// across returns a unit step at right angles to along, or nil if there is none.
// It leans towards a third class, or else the way the boundary bends.
func (s *slicer) across(r *Row, x, along []float64) []float64 {
	const leastSine = 1e-6
	net, v := s.model.net, make([]float64, len(x))
	upright := func() bool {
		size := floats.Norm(v, 2)
		floats.AddScaled(v, -floats.Dot(v, along), along)
		left := floats.Norm(v, 2)
		floats.Scale(1/left, v)
		return left > leastSine*size && left > leastSize
	}
	others := slices.Clone(s.pass.Forward(net, x))
	others[r.Class], others[*r.NearestClass] = math.Inf(-1), math.Inf(-1)
	for _, rival := range []int{graph.Best(others), *r.NearestClass} {
		if rival != r.Class {
			s.pass.Backward(net, rival, r.Class, v)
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

// cubeSection returns points of the plane whose maximum norm is radius. The
// section is convex, so the polygon through them lies within it.
func cubeSection(along, across []float64, radius float64) [][2]float64 {
	polygon := make([][2]float64, 120)
	for k := range polygon {
		sin, cos := math.Sincos(2 * math.Pi * float64(k) / float64(len(polygon)))
		size := 0.0
		for j := range along {
			size = max(size, math.Abs(cos*along[j]+sin*across[j]))
		}
		polygon[k] = [2]float64{radius * cos / size, radius * sin / size}
	}
	return polygon
}

// boundary maps a model of two inputs. The box and the seeds come from every
// chosen row, so that all shards trace alike.
func (s *slicer) boundary(rows []Row) *BoundaryFigure {
	var all [][2]float64
	for _, i := range s.options.Rows.pick(len(s.data.Rows), Shard{}) {
		if x := s.data.Rows[i]; x != nil {
			all = append(all, [2]float64(x))
		}
	}
	b := &BoundaryFigure{Box: s.surround(all), Inputs: [][2]float64{}}
	if b.Box == nil {
		return nil
	}
	for _, r := range rows {
		b.Inputs = append(b.Inputs, [2]float64(s.data.Rows[r.Row]))
	}
	b.Regions = s.regions(b.Box, 48, 36, all, func(x, y float64) []float64 { return []float64{x, y} })
	return b
}

// surround returns a box around points, within the domain, or nil if it has no
// area. Unless the features differ greatly in spread, discs are round in it at 4:3.
func (s *slicer) surround(points [][2]float64) Box {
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
	box := Box{{centre[0] - half[0], centre[0] + half[0]}, {centre[1] - half[1], centre[1] + half[1]}}
	for j, lo := range s.search.Lo {
		box[j] = Range{max(box[j].Lo, lo), min(box[j].Hi, s.search.Hi[j])}
	}
	if slices.ContainsFunc(box, func(r Range) bool { return !(r.Hi-r.Lo > leastSize && r.Hi-r.Lo < mostSize) }) {
		return nil
	}
	return box
}

// regions traces the classes over a box, whose points place turns into inputs.
func (s *slicer) regions(box Box, across, up int, seeds [][2]float64, place func(a, b float64) []float64) []Region {
	at := func(axis int, t float64) float64 { return (1-t)*box[axis].Lo + t*box[axis].Hi }
	unit := make([]outline.Point, len(seeds))
	for k, p := range seeds {
		for axis, r := range box {
			unit[k][axis] = (p[axis] - r.Lo) / (r.Hi - r.Lo)
		}
	}
	rings := outline.Trace(func(p outline.Point) []float64 {
		return s.pass.Forward(s.model.net, place(at(0, p[0]), at(1, p[1])))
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
