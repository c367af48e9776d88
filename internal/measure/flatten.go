package measure

import (
	"math"

	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/subdivide"
)

// A flattening derives a regular chart from the jet of the margin f over a box
// that holds the chart's cell. Below, m is the box's centre and y a boundary
// point in the cell. Each step is derived in docs/proofs/sampling.md.
type flattening struct {
	*chart
	jet    *subdivide.Jet
	box    subdivide.Box
	centre subdivide.Point
	corner point                     // bounds |y − m| in each coordinate
	step   [maxDirections]interval.I // foot − m
	length float64                   // |slope|², as computed
	atFoot interval.I                // f(foot), if the foot is in the box
}

// flatten makes the chart regular, if the gradient cannot vanish in the box.
func (c *chart) flatten(box subdivide.Box, jet *subdivide.Jet) bool {
	f := flattening{chart: c, jet: jet, box: box, centre: box.Centre()}
	least := 0.0
	for i := range box.N {
		c.slope[i] = jet.Slope[i].Mid()
		f.corner[i] = c.cell.side(i).Shift(-f.centre[i]).Mag()
		f.length += c.slope[i] * c.slope[i]
		least += jet.Grad[i].Mig() * jet.Grad[i].Mig()
	}
	least = rootDown(least)
	t := f.placeFoot()
	if !(least > 0x1p-400 && f.length < 0x1p800 && math.Abs(t) <= math.MaxFloat64) {
		return false
	}
	turn := f.linearise()
	f.boundSpread(t)
	if f.inBox(0) {
		f.sharpen()
		f.findWitness()
		if jet.Smooth {
			turn = min(turn, f.turnAtFoot())
		}
	}
	c.tilt = min(turn/least*(1+slop), rootUp(c.spread))
	c.regular = c.spread+c.tilt <= 0x1p1000
	return c.regular
}

// placeFoot puts the foot near the boundary, at about m + t·slope.
func (f *flattening) placeFoot() (t float64) {
	t = -f.jet.At.Mid() / f.length
	if f.jet.Smooth {
		bend := 0.0
		for i := range f.box.N {
			for j := range f.box.N {
				bend += f.slope[i] * f.jet.Hess[i][j].Mid() * f.slope[j]
			}
		}
		if change := t * bend / f.length / 2; math.Abs(change) < 0.2 {
			t -= t * change
		}
	}
	for i := range f.box.N {
		f.foot[i] = f.centre[i] + t*f.slope[i]
		f.step[i] = interval.Point(f.foot[i]).Shift(-f.centre[i])
	}
	return t
}

// linearise sets rest, and returns a bound on |∇f(y)·(y − foot)|.
func (f *flattening) linearise() (turn float64) {
	jet := f.jet
	f.rest, f.atFoot = jet.At, jet.At
	drift := 0.0
	for i := range f.box.N {
		f.rest = f.rest.Add(f.step[i].Scale(f.slope[i]))
		f.atFoot = f.atFoot.Add(f.step[i].Mul(jet.Grad[i]))
		drift += jet.Slope[i].Rad() * f.corner[i]
		if !jet.Smooth {
			turn += jet.Grad[i].Width() * f.corner[i]
			continue
		}
		for j := range f.box.N {
			turn += jet.Hess[i][j].Mag() * f.corner[i] * f.corner[j] / 2
		}
	}
	if jet.Smooth {
		drift += turn
	}
	f.rest = f.rest.Add(interval.Ball(0, drift*(1+slop)+0x1p-1000))
	return turn + f.atFoot.Mag() + 0x1p-1000
}

// boundSpread bounds |y − foot|² = |y − m|² − |step|² − 2·step·(y − foot), where
// the step is nearly t·slope and |slope·(y − foot)| ≤ |rest|.
func (f *flattening) boundSpread(t float64) {
	var corner, shift, skew float64
	for i := range f.box.N {
		off := f.step[i].Sub(interval.Point(t).Scale(f.slope[i])).Mag()
		corner, shift, skew = corner+f.corner[i]*f.corner[i], shift+f.step[i].Mig()*f.step[i].Mig(), skew+off*off
	}
	most := corner + 2*math.Abs(t)*f.rest.Mag() + 2*rootUp(skew)*(rootUp(corner)+rootUp(shift))
	f.spread = max(0, interval.Up(most*(1+slop)+0x1p-1000-shift*(1-slop)))
}

// inBox reports whether the box holds foot ± s·slope.
func (f *flattening) inBox(s float64) bool {
	for i := range f.box.N {
		ends := interval.Ball(f.foot[i], s*math.Abs(f.slope[i])*(1+slop)+0x1p-1000)
		if !(f.box.X[i].Lo <= ends.Lo && ends.Hi <= f.box.X[i].Hi) {
			return false
		}
	}
	return true
}

// sharpen narrows atFoot by Taylor's formula.
func (f *flattening) sharpen() {
	if !f.jet.Smooth {
		return
	}
	value := f.jet.At
	for i := range f.box.N {
		slope := f.jet.Slope[i].Add(f.jet.Hess[i][i].Mul(f.step[i]).Scale(0.5))
		for j := range i {
			slope = slope.Add(f.jet.Hess[i][j].Mul(f.step[j]))
		}
		value = value.Add(slope.Mul(f.step[i]))
	}
	f.atFoot = f.atFoot.Meet(value)
}

// findWitness sets the chart's reach, if f must change sign on a short segment
// through the foot.
func (f *flattening) findWitness() {
	var rise interval.I
	for i := range f.box.N {
		rise = rise.Add(f.jet.Grad[i].Scale(f.slope[i]))
	}
	if s := interval.Up(f.atFoot.Mag() / rise.Lo * (1 + slop)); rise.Lo > 0 && f.inBox(s) {
		f.reach = interval.Up(s * rootUp(f.length))
	}
}

// turnAtFoot bounds |∇f(y)·d| = |½·dᵀ·H·d + f(y) − f(foot)| for d = y − foot. Since d
// is nearly tangent, only the tangent part of the Hessian counts in full.
func (f *flattening) turnAtFoot() float64 {
	length := math.Sqrt(f.length)
	var whole, mixed, normal, rowSum, doubt float64 // ‖H‖², |H·n|², n·H·n; row sums of |H| and its radius
	for i := range f.box.N {
		var product, sum, rad float64
		for j, entry := range f.jet.Hess[i][:f.box.N] {
			h := entry.Mid()
			whole, product = whole+h*h, product+h*f.slope[j]/length
			sum, rad = sum+math.Abs(h), rad+entry.Rad()
		}
		mixed, normal = mixed+product*product, normal+product*f.slope[i]/length
		rowSum, doubt = max(rowSum, sum), max(doubt, rad)
	}
	tangent := min(rowSum, rootUp(whole*(1+8*slop)-2*mixed+normal*normal))
	across := f.rest.Mag() / length // bounds |n·d|
	bend := (tangent+doubt)*f.spread + rowSum*across*(2*rootUp(f.spread)+across)
	return (bend/2+f.atFoot.Mag())*(1+slop) + 0x1p-1000
}
