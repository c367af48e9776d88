package attack

import (
	"math"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/kernel"
	"github.com/tubular/tubular/internal/question"
)

// A vec is a step, or a gradient, in the form that its space keeps.
type vec []float64

func (x vec) scale(c float64) {
	for i := range x {
		x[i] *= c
	}
}

// A space holds steps either as they are, or in the row space of the frame's B.
//
// In the row space a vec is p followed by G·p, for the step Bᵀp. Sums carry both
// halves along, so only a new gradient costs a product with G, and none costs
// one with B. B gains a last row there, the origin, so that a search can start
// from any given step.
type space struct {
	frame   *graph.Frame
	gram    bool
	thrifty bool // combine may leave out small terms
	size    int

	origin      []float64
	originReach []float64 // B·origin, then origin·origin
}

func newSpace(f *graph.Frame, region question.Region) space {
	rows, entries := f.B.Rows, f.B.Entries()
	if region.Norm == question.LInf || region.Lo != nil || !f.HasRowSpace() || entries < smallB || rows*rows > 2*entries {
		return space{frame: f, size: f.B.Cols, thrifty: entries >= smallB}
	}
	return space{frame: f, gram: true, thrifty: true, size: 2 * (rows + 1)}
}

// plainSpace takes no short cuts.
func plainSpace(f *graph.Frame) space { return space{frame: f, size: f.B.Cols} }

// cancels reports whether the step x of that length is the small difference of
// large terms. The row space squares such a loss of digits.
func (sp *space) cancels(x vec, length float64) bool {
	if !sp.gram {
		return false
	}
	for k, norm := range sp.frame.Norms {
		if math.Abs(x[k])*norm > maxCancellation*length {
			return true
		}
	}
	return false
}

func (sp *space) dot(x, y vec) float64 {
	if sp.gram {
		return kernel.Dot(x[:sp.size/2], y[sp.size/2:])
	}
	return kernel.Dot(x, y)
}

// reach returns B·x, in buf if it has to be computed.
func (sp *space) reach(buf []float64, x vec) []float64 {
	if sp.gram {
		return x[sp.size/2:][:len(buf)]
	}
	clear(buf)
	sp.frame.B.AddMul(buf, x)
	return buf
}

// combine sets x to Bᵀc, leaving out terms below the given share of the largest.
// In a saturated network that is most of them.
func (sp *space) combine(x vec, c []float64, negligible float64) {
	if sp.thrifty {
		thin(c, sp.frame.Norms, negligible)
	}
	if !sp.gram {
		clear(x)
		sp.frame.B.AddMulT(x, c)
		return
	}
	rows := len(c)
	copy(x, c)
	kernel.MulVecT(x[rows+1:][:rows], sp.frame.G, c)
	x[rows], x[2*rows+1] = 0, 0
	if sp.origin != nil {
		x[2*rows+1] = kernel.Dot(c, sp.originReach[:rows])
	}
}

// load sets x to the step v. It spoils every other vec that load has touched.
func (sp *space) load(x vec, v []float64) {
	if !sp.gram {
		copy(x, v)
		return
	}
	rows := sp.frame.B.Rows
	sp.origin = append(sp.origin[:0], v...)
	clear(x)
	x[rows], x[2*rows+1] = 1, kernel.Dot(v, v)
	sp.frame.B.AddMul(x[rows+1:][:rows], v)
	sp.originReach = append(sp.originReach[:0], x[rows+1:]...)
}

// store sets v to the step x.
func (sp *space) store(v []float64, x vec) {
	if !sp.gram {
		copy(v, x)
		return
	}
	rows := sp.frame.B.Rows
	clear(v)
	sp.frame.B.AddMulT(v, x[:rows])
	if x[rows] != 0 {
		kernel.Axpy(x[rows], sp.origin, v)
	}
}

// thin zeroes each c[k] whose product with norms[k] is a negligible share of the largest.
func thin(c, norms []float64, negligible float64) {
	// Magnitudes order as their bits do, and choosing between integers takes no branch.
	size := func(k int) uint64 { return math.Float64bits(c[k]*norms[k]) &^ (1 << 63) }
	top := uint64(0)
	for k := range c {
		top = max(top, size(k))
	}
	top = math.Float64bits(math.Float64frombits(top) * negligible)
	for k, a := range c {
		bits := math.Float64bits(a)
		if size(k) < top {
			bits = 0
		}
		c[k] = math.Float64frombits(bits)
	}
}
