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
	// massSlop covers the rounding of a cell's probability and of the sums.
	massSlop = 1e-6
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
	blur := slop * (math.Abs(zero[0]) + math.Abs(zero[1]) + math.Abs(zero[2])) // Origin was rounded
	return max(0, rootDown(near)-blur), rootUp(far) + blur
}

// horizon returns a distance beyond which the boundary does not matter to any
// point of the cell, at one level.
func (p *Problem) horizon(c *cell, level float64) float64 {
	if !p.Tail {
		return level*(1+4*slop) + 0x1p-400
	}
	_, length := p.lengths(c)
	if s := &p.Space; s.Shape == Ball && p.Origin == nil && (s.N > s.K || length > s.Size) {
		length = s.Size
	} else if s.N > s.K {
		length = math.Hypot(length, s.Size*(math.Sqrt(float64(s.N-s.K))+gaussReach))
	}
	return length/level*(1+4*slop) + 0x1p-400
}

// newAtlas returns an atlas of all the boundary that matters to a cell.
func (p *Problem) newAtlas(c cell, levels []float64) *atlas {
	level := slices.Max(levels)
	if p.Tail {
		level = slices.Min(levels)
	}
	return newAtlas(p.Subject.newEncloser(), p.Space.K, c.grown(p.Space.K, p.horizon(&c, level)*(1+1e-6)))
}

// A scale weighs cells. Its bounds are derived in docs/proofs/sampling.md.
type scale struct {
	*Space
	peak  float64 // the largest density, in units of Size
	power float64 // a ball's density is peak·(1 − |x|²)^power
	// survival encloses the chance that the unseen length of a Gaussian exceeds
	// first + i·step, in units of σ.
	survival    []interval.I
	first, step float64
}

func newScale(s *Space, tail bool) *scale {
	w := &scale{Space: s, power: float64(s.N-s.K) / 2}
	switch s.Shape {
	case Gauss:
		w.peak = 1
		for range s.K {
			w.peak /= math.Sqrt2 * math.SqrtPi
		}
		if tail && s.N > s.K {
			w.tabulate(s.N - s.K)
		}
	case Ball:
		// The unit ball of n dimensions has the volume of that of n−1 times
		// slice(n) = ∫(1−t²)^((n−1)/2) dt, and slice(n)·slice(n−1) = 2π/n.
		w.peak = 1
		for n, slice := 1, 2.0; n <= s.N; n, slice = n+1, 2*math.Pi/float64(n+1)/slice {
			if n > s.N-s.K {
				w.peak /= slice
			}
		}
	}
	return w
}

// A weight encloses the probability of a cell, and what that would be if the
// density were its least, or its greatest, throughout.
type weight struct{ mass, even interval.I }

// part encloses the probability of a subset with a given share of the volume.
func (w weight) part(share interval.I) interval.I {
	return interval.I{
		Lo: max(share.Lo*w.even.Lo, w.mass.Lo-(1-share.Lo)*w.even.Hi*(1+slop)),
		Hi: min(share.Hi*w.even.Hi, w.mass.Hi-(1-share.Hi)*w.even.Lo*(1-slop)),
	}
}

// weigh returns the weight of a cell of the support.
func (w *scale) weigh(c *cell) weight {
	volume := 1.0
	if w.Shape == Box {
		for i := range w.K {
			volume *= (c.hi[i] - c.lo[i]) / (w.Hi[i] - w.Lo[i])
		}
		return weight{padded(volume, volume), padded(volume, volume)}
	}
	var middle, sides, lean float64 // |centre|², Σ half², Σ (centre·half)²
	var unit cell
	for i := range w.K {
		unit.lo[i], unit.hi[i] = c.lo[i]/w.Size, c.hi[i]/w.Size
		m, h := (unit.lo[i]+unit.hi[i])/2, (c.hi[i]-c.lo[i])/w.Size/2
		volume *= 2 * h
		middle, sides, lean = middle+m*m, sides+h*h, lean+m*m*h*h
	}
	flat := volume * w.peak
	near, far := unit.squaredRange(&point{})
	logDensity := func(square float64) float64 { return w.power * interval.Log1p(interval.Point(-square)).Hi }
	var logs [4]float64 // over peak: bounds on the mean density, then on the density
	switch {
	case w.Shape == Gauss:
		logs = [4]float64{-middle/2 - sides/6, lean/6 - middle/2, -far / 2, -near / 2}
	case near > 1+slop:
		return weight{}
	case w.power == 0 && far < 1-slop:
		return weight{padded(flat, flat), padded(flat, flat)}
	case w.power == 0:
		share := shareOfBall(c, &point{}, w.Size)
		return weight{padded(flat*share.Lo, flat*share.Hi), padded(0, flat)}
	case far > 1-1e-6:
		logs = [4]float64{math.Inf(-1), 0, math.Inf(-1), logDensity(min(near, 1) * (1 - slop))}
	default:
		log := logDensity(middle)
		slope, bend := 2*w.power/(1-middle), 2*w.power*(1+far)/((1-far)*(1-far))
		logs = [4]float64{log - bend*sides/6, log + slope*slope*lean/6, logDensity(far), logDensity(near)}
	}
	logs[0], logs[1] = max(logs[0], logs[2]), min(logs[1], logs[3])
	kernel.Exp(logs[:], logs[:])
	return weight{padded(flat*logs[0], flat*logs[1]), padded(flat*logs[2], flat*logs[3])}
}

// padded widens a computed range of probabilities for rounding and underflow.
func padded(lo, hi float64) interval.I {
	if !(lo > 1e-250) {
		lo = 0
	}
	return interval.I{Lo: lo * (1 - massSlop), Hi: hi*(1+massSlop) + 1e-250}
}

// tabulate encloses the survival function of the length of a normal vector by
// Riemann sums. The density, r^(m−1)·exp(−r²/2), rises to its mode and then falls.
func (w *scale) tabulate(m int) {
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
		w.survival[i] = interval.I{Lo: share.Lo * (1 - slop), Hi: min(1, share.Hi+gaussBeyond)}
	}
}

// longer encloses the chance that the whole step is longer than need, given that
// its seen part has the length seen. The chance rises with seen and falls with need.
func (w *scale) longer(seen, need float64) interval.I {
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
