package measure

import (
	"math"

	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/subdivide"
)

// A flattening derives a regular patch from the jet of the margin f over a box
// that holds the patch's cell. Below, m is the box's centre and y a boundary
// point in the cell. Each step is derived in docs/proofs/sampling.md.
type flattening struct {
	*patch
	jet    *subdivide.Jet
	box    subdivide.Box
	centre subdivide.Point
	corner point                     // bounds |y − m| in each coordinate
	step   [maxDirections]interval.I // base − m
	length float64                   // |slope|², as computed
	atBase interval.I                // f(base), if the base is in the box
}

// flatten makes the patch regular, if the gradient cannot vanish in the box.
func (c *patch) flatten(box subdivide.Box, jet *subdivide.Jet) bool {
	f := flattening{patch: c, jet: jet, box: box, centre: box.Centre()}
	least := 0.0
	for i := range box.N {
		c.slope[i] = jet.Slope[i].Mid()
		f.corner[i] = c.cell.side(i).Shift(-f.centre[i]).Mag()
		f.length += c.slope[i] * c.slope[i]
		least += jet.Grad[i].Mig() * jet.Grad[i].Mig()
	}
	least = rootDown(least)
	t := f.placeBase()
	if !(least > 0x1p-400 && f.length < 0x1p800 && math.Abs(t) <= math.MaxFloat64) {
		return false
	}
	turn := f.linearise()
	f.boundSpread(t)
	if f.inBox(0) {
		f.sharpen()
		f.findWitness()
		if jet.Smooth {
			turn = min(turn, f.normalPartAtBase())
		}
	}
	c.normalPart = min(turn/least*(1+roundoff), rootUp(c.spread))
	c.regular = c.spread+c.normalPart <= 0x1p1000
	return c.regular
}

// placeBase puts the base near the boundary, at about m + t·slope.
func (f *flattening) placeBase() (t float64) {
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
		f.base[i] = f.centre[i] + t*f.slope[i]
		f.step[i] = interval.Point(f.base[i]).Shift(-f.centre[i])
	}
	return t
}

// linearise sets rest, and returns a bound on |∇f(y)·(y − base)|.
func (f *flattening) linearise() (turn float64) {
	jet := f.jet
	f.rest, f.atBase = jet.At, jet.At
	drift := 0.0
	for i := range f.box.N {
		f.rest = f.rest.Add(f.step[i].Scale(f.slope[i]))
		f.atBase = f.atBase.Add(f.step[i].Mul(jet.Grad[i]))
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
	f.rest = f.rest.Add(interval.Ball(0, drift*(1+roundoff)+0x1p-1000))
	return turn + f.atBase.Mag() + 0x1p-1000
}

// boundSpread bounds |y − base|² = |y − m|² − |step|² − 2·step·(y − base), where
// the step is nearly t·slope and |slope·(y − base)| ≤ |rest|.
func (f *flattening) boundSpread(t float64) {
	var corner, shift, skew float64
	for i := range f.box.N {
		off := f.step[i].Sub(interval.Point(t).Scale(f.slope[i])).Mag()
		corner, shift, skew = corner+f.corner[i]*f.corner[i], shift+f.step[i].Mig()*f.step[i].Mig(), skew+off*off
	}
	most := corner + 2*math.Abs(t)*f.rest.Mag() + 2*rootUp(skew)*(rootUp(corner)+rootUp(shift))
	f.spread = max(0, interval.Up(most*(1+roundoff)+0x1p-1000-shift*(1-roundoff)))
}

// inBox reports whether the box holds base ± s·slope.
func (f *flattening) inBox(s float64) bool {
	for i := range f.box.N {
		ends := interval.Ball(f.base[i], s*math.Abs(f.slope[i])*(1+roundoff)+0x1p-1000)
		if !(f.box.X[i].Lo <= ends.Lo && ends.Hi <= f.box.X[i].Hi) {
			return false
		}
	}
	return true
}

// sharpen narrows atBase by Taylor's formula.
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
	f.atBase = f.atBase.Meet(value)
}

// findWitness sets the patch's reach, if f must change sign on a short segment
// through the base.
func (f *flattening) findWitness() {
	var rise interval.I
	for i := range f.box.N {
		rise = rise.Add(f.jet.Grad[i].Scale(f.slope[i]))
	}
	if s := interval.Up(f.atBase.Mag() / rise.Lo * (1 + roundoff)); rise.Lo > 0 && f.inBox(s) {
		f.reach = interval.Up(s * rootUp(f.length))
	}
}

// normalPartAtBase bounds |∇f(y)·d| = |½·dᵀ·H·d + f(y) − f(base)| for d = y − base. Since d
// is nearly tangent, only the tangent part of the Hessian counts in full.
func (f *flattening) normalPartAtBase() float64 {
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
	tangent := min(rowSum, rootUp(whole*(1+8*roundoff)-2*mixed+normal*normal))
	across := f.rest.Mag() / length // bounds |n·d|
	bend := (tangent+doubt)*f.spread + rowSum*across*(2*rootUp(f.spread)+across)
	return (bend/2+f.atBase.Mag())*(1+roundoff) + 0x1p-1000
}
