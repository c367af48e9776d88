package relax

import (
	"math"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/numeric/kernel"
	"github.com/tubular/tubular/internal/question"
)

// InRowSpace reports whether bounds over the region are stated in the frame's
// row space, with A in place of B. A box or the maximum norm rules that out.
func InRowSpace(f *graph.Frame, region question.Region) bool {
	return f.Reduced && region.Norm == question.L2 && region.Lo == nil
}

// A Support bounds linear functions of the step over one region.
type Support struct {
	// valid is the region as it was given, and region the same with its switches collapsed.
	valid, region question.Region
	every         []int32
	collapsed     []float64
	order         []int
	// room has, at 2j and 2j+1, how far the box lets step j go down and up.
	room []float64
	// shares has the same layout, for the maximum norm.
	shares []share
	rest   []float64
	// free is about what a Euclidean radius leaves, once the step has reached the box.
	free float64
	// ends is made by corners, on first use.
	ends   []line
	inputs int
	// work is the cost of one coefficient, in multiplications in Gemm.
	work int64
}

// A share says whether the box or the ball holds a coordinate: it can move by at
// most box + ball·|v|.
type share struct{ box, ball float64 }

// Set takes up a region of steps with that many coordinates.
func (e *Support) Set(region question.Region, inputs int) {
	e.valid, region = region, region.Collapsed()
	e.region, e.work, e.free = region, 2, region.Radius
	if nearest := region.Nearest(); nearest > 0 {
		e.free = math.Sqrt(max(region.Radius*region.Radius-nearest*nearest, 1e-12*nearest*nearest))
	}
	e.inputs, e.ends = inputs, e.ends[:0]
	if region.Norm == question.LInf {
		e.work = 8
	}
	if region.Lo == nil {
		return
	}
	e.room, e.shares = resize(e.room, 2*inputs), resize(e.shares, 2*inputs)
	for j := range inputs {
		e.room[2*j], e.room[2*j+1] = -region.Lo[j], region.Hi[j]
	}
	// A room is negative where the box leaves out 0, so a sum over rooms may cancel. Each
	// term pays for that sum's rounding in advance.
	spare := 4 * interval.Gamma(inputs+8)
	for j, room := range e.room {
		e.room[j] = room + spare*math.Abs(room)
	}
	for j, room := range e.room {
		e.shares[j] = share{ball: 1}
		if room < region.Radius {
			e.shares[j] = share{box: room}
		}
	}
	e.work = 64
	if region.Norm == question.LInf {
		e.work = 16
	}
}

// byIntervals reports whether interval arithmetic finds the range of a linear function.
func (e *Support) byIntervals() bool {
	return e.isBox() || e.region.Lo == nil && e.region.Norm == question.L2
}

// isBox reports whether each coordinate moves freely between two ends.
func (e *Support) isBox() bool { return e.region.Norm == question.LInf && len(e.valid.Switches()) == 0 }

// corners returns, for a box, shifts that take a·v to below its least: each
// coordinate's two ends, moved outward to pay for the rounding of the sum.
func (e *Support) corners() []line {
	spare := 4 * interval.Gamma(e.inputs+8)
	for j := len(e.ends) / 2; j < e.inputs; j++ {
		lo, hi := e.region.Side(j)
		e.ends = append(e.ends, line{Shift: lo - spare*math.Abs(lo)}, line{Shift: hi + spare*math.Abs(hi)})
	}
	return e.ends
}

// against returns 2j if a is positive, and 2j+1 if it is negative. Tables laid out
// so give what bounds a·x from below: x's lower line, or its room to go down.
func against(j int32, a float64) int { return 2*int(j) + int(math.Float64bits(a)>>63) }

// Split returns two sums such that a·v is at least −boxed − slope·|v| on the box, but
// for the slope's relative rounding. The
// coefficients a belong to the coordinates coords.
// See "The region" in docs/proofs/linear.md.
func (e *Support) Split(a []float64, coords []int32) (boxed, slope float64) {
	a, coords, free := e.Collapse(a, coords)
	// A sum that overflowed downward bounds nothing, and must not be rounded up to look finite.
	if boxed, slope = e.splitPlain(a, coords); free != 0 && finite(boxed) {
		boxed = interval.Up(boxed + free)
	}
	return boxed, slope
}

func (e *Support) splitPlain(a []float64, coords []int32) (boxed, slope float64) {
	switch {
	case e.region.Norm == question.L1:
		return e.splitSum(a, coords)
	case e.region.Lo == nil && e.region.Norm == question.LInf:
		return 0, kernel.AbsSum(a)
	case e.region.Lo == nil:
		return 0, graph.Norm(a)
	case e.region.Norm == question.LInf:
		for p, x := range a {
			s := &e.shares[against(coords[p], x)]
			boxed += math.Abs(x) * s.box
			slope += math.Abs(x) * s.ball
		}
		return boxed, slope
	}
	level := e.Level(a, coords)
	e.rest = resize(e.rest, len(a))
	for p, x := range a {
		size, room := math.Abs(x), e.room[against(coords[p], x)]
		e.rest[p] = size
		if held := level * room; held < size {
			e.rest[p] = held
			boxed += (size - held) * room
		} else if back := e.room[against(coords[p], x)^1]; -level*back > size {
			e.rest[p] = -level * back
			boxed += (e.rest[p] - size) * back
		}
	}
	return boxed, graph.Norm(e.rest)
}

// Level returns the μ ≥ 0 at which the step −a/μ, pulled back into the box, has
// about the region's radius. That step is where a·v is least.
func (e *Support) Level(a []float64, coords []int32) float64 {
	square := e.region.Radius * e.region.Radius
	level := graph.Norm(a) / e.free
	for range 8 {
		free, spent := 0.0, 0.0
		for p, x := range a {
			room := e.room[against(coords[p], x)]
			if math.Abs(x) > level*room {
				spent += room * room
			} else if back := e.room[against(coords[p], x)^1]; -level*back > math.Abs(x) {
				spent += back * back
			} else {
				free += x * x
			}
		}
		next := math.Sqrt(free / (square - spent))
		if !(next < level) {
			break
		}
		settled := next > 0.97*level
		if level = next; settled || level == 0 {
			break
		}
	}
	return level
}

// Room returns how far the box lets coordinate j move against a coefficient of that sign.
func (e *Support) Room(j int, a float64) float64 { return e.room[against(int32(j), a)] }
