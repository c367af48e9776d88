package lipschitz

import (
	"context"
	"math"
	"slices"

	"github.com/tubular/tubular/internal/numeric/kernel"
)

// The search is a barrier method. Its duality gap, as a share of the squared
// constant, falls from firstGap to lastGap. On the zoo's networks a smaller lastGap
// gains under 1%, and a faster fall takes more steps.
const (
	firstGap, lastGap, gapFall = 8, 0.1, 3
	// A point is centred when a Newton step would gain less than this share of the gap.
	centred = 0.05
	// maxSteps and maxHalvings end a search that has stalled.
	maxSteps, maxHalvings = 60, 12
)

// A Search lowers the Lipschitz constants of one class's margins, rival by rival.
type Search struct {
	// Constants has a proved constant, or +Inf, for the margin over each class.
	Constants []float64
	// Work counts floating-point operations.
	Work float64

	net   *Network
	class int
	start *certificate
}

// NewSearch proves first constants, or returns nil if it cannot.
func (n *Network) NewSearch(class int) *Search {
	s := &Search{net: n, class: class, Constants: slices.Repeat([]float64{math.Inf(1)}, n.scores.Cols)}
	// Multipliers that fall fast enough from layer to layer always serve, but for rounding.
	for ratio := 0.25; s.start == nil; ratio /= 4 {
		if ratio < 1e-6 {
			return nil
		}
		multipliers := make([]float64, len(n.depths))
		for k, depth := range n.depths {
			multipliers[k] = math.Pow(ratio, float64(depth))
		}
		s.start = s.check(multipliers)
	}
	s.record(s.start)
	return s
}

func (s *Search) check(multipliers []float64) *certificate {
	order := float64(s.net.order())
	s.Work += order * order * (order/3 + float64(len(multipliers)))
	return s.net.check(multipliers)
}

// record lowers every constant that a certificate improves.
func (s *Search) record(c *certificate) {
	for rival, known := range s.Constants {
		s.Constants[rival] = min(known, s.net.constant(c, s.class, rival))
	}
}

// Tighten looks for the multipliers that suit one rival. It stops early if the
// constant falls to enough, Work reaches budget or ctx ends.
func (s *Search) Tighten(ctx context.Context, rival int, enough, budget float64) {
	form, _ := s.net.margin(s.class, rival)
	c, gap := s.start, float64(firstGap)
	for step := 0; step < maxSteps && len(c.multipliers) > 0 && s.Work < budget && ctx.Err() == nil; step++ {
		b := barrier{form: form}
		square := b.square(c)
		if square <= enough*enough {
			break
		}
		b.weight = gap * square / float64(len(form))
		next, gain := s.newton(&b, c)
		if next == nil {
			break
		}
		if c = next; gain < centred*b.weight*float64(len(form)) {
			if gap <= lastGap {
				break
			} else if gap == firstGap {
				s.start = c // it hardly depends on the rival
			}
			gap = max(gap/gapFall, lastGap)
		}
	}
	s.record(c)
}

// A barrier is the function that the search lowers: the squared constant of a form,
// plus weight times (the sum of the multipliers − the log determinant).
type barrier struct {
	form   []float64
	weight float64
}

func (b *barrier) square(c *certificate) float64 {
	y := c.solve(b.form)
	return kernel.Dot(y, y)
}

func (b *barrier) at(c *certificate) float64 {
	penalty := kernel.AbsSum(c.multipliers)
	for i := range c.factor.Rows {
		penalty -= 2 * math.Log(c.factor.Row(i)[i])
	}
	return b.square(c) + b.weight*penalty
}

// newton takes one damped step, and returns what a full one promised. It returns nil if no step gains.
func (s *Search) newton(b *barrier, c *certificate) (next *certificate, gain float64) {
	gradient, hessian := s.derivatives(b, c)
	if !kernel.Cholesky(hessian) {
		return nil, 0
	}
	step := kernel.Mat{Rows: 1, Cols: len(gradient), Stride: len(gradient), Data: slices.Clone(gradient)}
	kernel.SolveLT(hessian, step)
	kernel.SolveL(hessian, step)
	gain, before := kernel.Dot(gradient, step.Data), b.at(c)
	for halving := range maxHalvings {
		share, multipliers := math.Ldexp(1, -halving), slices.Clone(c.multipliers)
		kernel.Axpy(-share, step.Data, multipliers)
		if next = s.check(multipliers); next != nil && b.at(next) < before-share*gain/4 {
			return next, gain
		}
	}
	return nil, 0
}

// derivatives returns the barrier's gradient and the lower triangle of its Hessian.
// Multiplier k adds e·eᵀ − f·fᵀ to the matrix, where e picks the unit's entry of u and f is its form.
func (s *Search) derivatives(b *barrier, c *certificate) (gradient []float64, hessian kernel.Mat) {
	units, order := len(c.multipliers), s.net.order()
	s.Work += 2 * float64(units*order) * float64(order+2*units)
	solved := kernel.NewMat(2*units, order) // factor⁻¹ times each e, then each f
	for k := range units {
		solved.Row(k)[s.net.inputs+k] = 1
		copy(solved.Row(units+k), s.net.forms.Row(k))
	}
	kernel.SolveLT(c.factor, solved)
	gram, along := kernel.NewMat(2*units, 2*units), make([]float64, 2*units)
	kernel.Syrk(1, solved, 0, gram)
	kernel.MulVec(along, solved, c.solve(b.form))
	e, f := along[:units], along[units:]
	gradient, hessian = make([]float64, units), kernel.NewMat(units, units)
	for k := range units {
		ee, fe, ff := gram.Row(k), gram.Row(units+k), gram.Row(units + k)[units:]
		gradient[k] = f[k]*f[k] - e[k]*e[k] + b.weight*(1+ff[k]-ee[k])
		for l := range k + 1 {
			ef := gram.Row(units + l)[k]
			hessian.Row(k)[l] = 2*(e[k]*(e[l]*ee[l]-f[l]*ef)+f[k]*(f[l]*ff[l]-e[l]*fe[l])) +
				b.weight*(ee[l]*ee[l]+ff[l]*ff[l]-ef*ef-fe[l]*fe[l])
		}
	}
	return gradient, hessian
}
