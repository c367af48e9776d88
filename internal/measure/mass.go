package measure

import (
	"math"
	"slices"

	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/numeric/kernel"
)

const (
	// gaussReach is how many σ of a Gaussian are subdivided, each way.
	gaussReach = 12
	// gaussBeyond exceeds the probability left out by gaussReach: a length
	// exceeds the root of its dimension by t with a chance below exp(−t²/2).
	gaussBeyond = 1e-30
)

// support returns the cell that holds the distribution, but for gaussBeyond.
func (p *Problem) support() (c cell) {
	s := &p.Space
	switch s.Shape {
	case Ball:
		return c.grown(s.K, s.Size)
	case Gauss:
		return c.grown(s.K, gaussReach*s.Size)
	}
	copy(c.lo[:s.K], s.Lo)
	copy(c.hi[:s.K], s.Hi)
	return c
}

// lengths bounds the length of the seen part of a tail's norm over a cell.
func (p *Problem) lengths(c *cell) (lo, hi float64) {
	var zero point
	for i, x := range p.Origin {
		zero[i] = -x
	}
	near, far := c.squaredRange(&zero)
	slack := roundoff * (math.Abs(zero[0]) + math.Abs(zero[1]) + math.Abs(zero[2])) // Origin was rounded
	return max(0, rootDown(near)-slack), rootUp(far) + slack
}

// horizon returns a distance beyond which the boundary does not matter to any
// point of the cell, at one level.
func (p *Problem) horizon(c *cell, level float64) float64 {
	if !p.Tail {
		return level*(1+4*roundoff) + 0x1p-400
	}
	_, length := p.lengths(c)
	if s := &p.Space; s.Shape == Ball && p.Origin == nil && (s.N > s.K || length > s.Size) {
		length = s.Size
	} else if s.N > s.K {
		length = math.Hypot(length, s.Size*(math.Sqrt(float64(s.N-s.K))+gaussReach))
	}
	return length/level*(1+4*roundoff) + 0x1p-400
}

// newPatchTree returns a tree of all the boundary that matters to a cell.
func (p *Problem) newPatchTree(c cell, levels []float64) *patchTree {
	level := slices.Max(levels)
	if p.Tail {
		level = slices.Min(levels)
	}
	return newPatchTree(p.Subject.newPatcher(), c.grown(p.Space.K, p.horizon(&c, level)*(1+1e-6)))
}

// A density weighs cells, in interval arithmetic. Its bounds are derived in docs/proofs/sampling.md.
type density struct {
	*Space
	peak    interval.I // the largest density
	perSize interval.I // 1/Size²
	power   float64    // a ball's density is peak·(1 − |x|²/Size²)^power
	// survival encloses the chance that the unseen length of a Gaussian exceeds
	// first + i·step, in units of σ.
	survival    []interval.I
	first, step float64
}

func newDensity(s *Space, tail bool) *density {
	size := interval.Point(s.Size)
	w := &density{Space: s, power: float64(s.N-s.K) / 2, peak: size.Pow(s.K).Inv(), perSize: size.Sqr().Inv()}
	switch s.Shape {
	case Gauss:
		w.peak = w.peak.Div(interval.Sqrt(interval.Pi.Scale(2)).Pow(s.K))
		if tail && s.N > s.K {
			w.tabulate(s.N - s.K)
		}
	case Ball:
		// The unit ball of n dimensions has the volume of that of n−1 times
		// slice(n) = ∫(1−t²)^((n−1)/2) dt, and slice(n)·slice(n−1) = 2π/n.
		for n, slice := 1, interval.Point(2); n <= s.N; n, slice = n+1, interval.Pi.Scale(2).Div(slice.Scale(float64(n+1))) {
			if n > s.N-s.K {
				w.peak = w.peak.Div(slice)
			}
		}
	case Box:
		w.peak = interval.Point(1)
		for i := range s.K {
			w.peak = w.peak.Div(interval.Point(s.Hi[i]).Shift(-s.Lo[i]))
		}
	}
	return w
}

// A weight encloses the probability of a cell, and what that would be if the
// density were its least, or its greatest, throughout.
type weight struct{ mass, even interval.I }

// part encloses the probability of a subset with a given share of the volume.
func (w weight) part(share interval.I) interval.I {
	return share.Mul(w.even).Meet(w.mass.Sub(share.Neg().Shift(1).Mul(w.even)))
}

// weigh returns the weight of a cell of the support.
func (w *density) weigh(c *cell) weight {
	flat := w.peak
	for i := range w.K {
		flat = flat.Mul(interval.Point(c.hi[i]).Shift(-c.lo[i]))
	}
	if w.Shape == Box {
		return weight{flat, flat}
	}
	least, most := c.squaredRange(&point{})
	square := interval.I{Lo: w.inUnits(least).Lo, Hi: w.inUnits(most).Hi}
	switch {
	case w.Shape == Ball && square.Lo > 1:
		return weight{}
	case w.Shape == Ball && w.power == 0 && square.Hi < 1:
		return weight{flat, flat}
	case w.Shape == Ball && w.power == 0:
		return weight{flat.Mul(shareOfBall(c, &point{}, w.Size)), interval.I{Hi: flat.Hi}}
	}
	mean, whole := w.logRange(c, square)
	ends := [4]float64{max(mean.Lo, whole.Lo), min(mean.Hi, whole.Hi), whole.Lo, whole.Hi}
	kernel.Exp(ends[:], ends[:])
	return weight{flat.Mul(computedExp(ends[0], ends[1])), flat.Mul(computedExp(ends[2], ends[3]))}
}

// computedExp holds the true values behind two results of kernel.Exp.
func computedExp(lo, hi float64) interval.I {
	return interval.I{Lo: max(0, interval.Down(lo*(1-4*kernel.ExpTol)-2*kernel.Tiny)), Hi: interval.Up(hi*(1+4*kernel.ExpTol) + 2*kernel.Tiny)}
}

// squareError bounds the relative error of a sum of three squares of differences.
var squareError = interval.Gamma(8)

// inUnits encloses a squared length, computed in floats, over Size².
func (w *density) inUnits(square float64) interval.I {
	x := interval.Ball(square, square*squareError+kernel.Tiny)
	return interval.I{Lo: max(0, x.Lo), Hi: x.Hi}.Mul(w.perSize)
}

// logRange encloses the logarithms of the mean density over a cell and of the
// density throughout it, over the peak. The cell's squared lengths are in square.
func (w *density) logRange(c *cell, square interval.I) (mean, whole interval.I) {
	var centre, half float64
	var lean interval.I // Σ (centre·half)²
	for i := range w.K {
		m, h := (c.lo[i]+c.hi[i])/2, (c.hi[i]-c.lo[i])/2
		centre, half = centre+m*m, half+h*h
		lean = lean.Add(w.inUnits(m * m).Mul(w.inUnits(h * h)))
	}
	sixth := interval.Rounded(1.0 / 6)
	middle, fall, rise := w.inUnits(centre), w.inUnits(half).Mul(sixth), lean.Mul(sixth)
	log, whole := middle.Scale(-0.5), square.Scale(-0.5)
	if w.Shape == Ball {
		logDensity := func(square interval.I) interval.I { return interval.Log1p(square.Neg()).Scale(w.power) }
		if square.Hi >= 1 {
			return interval.Whole(), interval.I{Lo: math.Inf(-1), Hi: logDensity(interval.Point(min(square.Lo, interval.Down(1)))).Hi}
		}
		far := interval.Point(square.Hi)
		fall = fall.Mul(far.Shift(1).Scale(2 * w.power).Div(far.Neg().Shift(1).Sqr()))
		rise = rise.Mul(interval.Point(2 * w.power).Div(middle.Neg().Shift(1)).Sqr())
		log, whole = logDensity(middle), logDensity(square)
	}
	return interval.I{Lo: log.Sub(fall).Lo, Hi: log.Add(rise).Hi}, whole
}

// tabulate encloses the survival function of the length of a normal vector by
// Riemann sums. The density, r^(m−1)·exp(−r²/2), rises to its mode and then falls.
func (w *density) tabulate(m int) {
	const steps = 1 << 15
	degrees := float64(m - 1)
	mode := interval.Sqrt(interval.Point(degrees))
	// The ends are multiples of 2^-10, so every node is exact.
	w.first, w.step = max(0, math.Floor(mode.Lo)-gaussReach-2), 0x1p-10
	relative := func(r float64) interval.I { // to the density at the mode
		log := interval.Point(r).Sqr().Shift(-degrees).Scale(-0.5)
		if m > 1 && r == 0 {
			return interval.I{}
		} else if m > 1 {
			log = log.Add(interval.Log(interval.Point(r).Div(mode)).Scale(degrees))
		}
		return interval.Exp(log)
	}
	w.survival = make([]interval.I, steps+1)
	right := relative(w.first + steps*w.step)
	for i := steps - 1; i >= 0; i-- {
		r := w.first + float64(i)*w.step
		left := relative(r)
		height := left.Hull(right)
		if r <= mode.Hi && mode.Lo <= r+w.step {
			height.Hi = 1
		}
		w.survival[i], right = w.survival[i+1].Add(height), left
	}
	total := w.survival[0]
	for i, sum := range w.survival {
		share := sum.Div(total)
		w.survival[i] = interval.I{Lo: share.Lo * (1 - roundoff), Hi: min(1, share.Hi+gaussBeyond)}
	}
}

// longer encloses the chance that the whole step is longer than need, given that
// its seen part has the length seen. The chance rises with seen and falls with need.
func (w *density) longer(seen, need float64) interval.I {
	a, b := interval.Point(seen).Div(interval.Point(w.Size)).Sqr(), interval.Point(need).Div(interval.Point(w.Size)).Sqr()
	rest := b.Sub(a) // the squared length that the unseen part must exceed
	switch {
	case seen > need:
		return interval.Point(1)
	case w.Shape == Ball && b.Lo >= 1:
		return interval.I{}
	case w.Shape == Ball:
		// The unseen part is uniform in a ball of squared radius 1 − a.
		ratio := rest.Div(a.Neg().Shift(1)).Meet(interval.I{Lo: 0, Hi: 1})
		if ratio.Empty() {
			return interval.I{Lo: 0, Hi: 1}
		}
		return interval.Sqrt(ratio).Pow(w.N - w.K).Neg().Shift(1).Meet(interval.I{Lo: 0, Hi: 1})
	}
	nodes := interval.Sqrt(interval.I{Lo: max(rest.Lo, 0), Hi: max(rest.Hi, 0)}).Shift(-w.first).Scale(1 / w.step)
	last := float64(len(w.survival) - 1)
	out := interval.I{Lo: w.survival[int(min(max(math.Ceil(nodes.Hi), 0), last))].Lo, Hi: 1}
	if nodes.Lo >= 0 {
		out.Hi = w.survival[int(min(nodes.Lo, last))].Hi
	}
	return out
}
