package dual

import (
	"math"

	"github.com/tubular/tubular/internal/check/quadratic"
	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/kernel"
)

// The free dual gives each unit any quadratic in x = δ and y = η − m·δ, with
// coefficients in this order. A unit that feeds only the scores has just the first
// two. The bound is concave in them and in mu.
const (
	coefX  = iota // x
	coefXX        // x²/2
	coefY         // y
	coefXY        // x·y
	coefYY        // y²/2
	coefs
)

// A trial is a certificate in the free dual, with what its anchor implies.
type trial struct {
	*quadratic.Certificate
	// centre is ẑ. pull is q less the unit's direct weight in the margin.
	centre, pull []float64
	// sharp is the bound with each unit's minimum taken on the grid.
	sharp float64
}

func newTrial(units int) *trial {
	t := &trial{Certificate: quadratic.NewCertificate(units)}
	floats(units, &t.centre, &t.pull)
	return t
}

func (t *trial) set(from *trial) {
	t.Mu, t.sharp = from.Mu, from.sharp
	copy(t.Multiplier, from.Multiplier)
	copy(t.Anchor, from.Anchor)
	copy(t.Curvature, from.Curvature)
	copy(t.Slope, from.Slope)
	copy(t.Penalty, from.Penalty)
	copy(t.centre, from.centre)
	copy(t.pull, from.pull)
}

// A dual evaluates the bound with its minima smoothed into free energies at the
// temperature temperature: each unit's over its grid, and the form's as a Gaussian's.
type dual struct {
	grid        grid
	temperature float64
	aimed       graph.Margin
	// direct is the weight of each unit's output in the margin.
	direct []float64
	// weights holds each unit's distribution over its grid, not normalised.
	weights []float64
	// margin is the part of the anchor's margin that passes through no hidden unit.
	margin float64

	tilt, lift, force []float64
	next              *trial
	newton            newton
}

func (s *Search) newDual() *dual {
	d := &dual{next: newTrial(s.units)}
	d.grid.init(s.units, dualNodes)
	floats(s.units, &d.direct, &d.tilt, &d.lift, &d.force)
	floats(s.units*dualNodes, &d.weights)
	d.newton.init(s.units)
	return d
}

// aim points the dual at a clause.
func (s *Search) aim(clause int) {
	clear(s.dual.direct)
	margin := make([]float64, s.net.Classes())
	s.dual.aimed = s.margin(clause)
	s.dual.aimed.Each(func(k int, sign float64) { margin[k] += sign })
	for _, t := range s.net.Output().Terms {
		if t.From != graph.Input {
			t.W.AddMulT(s.form.Layer(s.dual.direct, t.From), margin)
		}
	}
}

// adopt restates the anchored certificate as a trial.
func (s *Search) adopt() *trial {
	t, pass := newTrial(s.units), s.anchor.pass
	t.set(&trial{Certificate: s.cert, centre: s.flat(pass.Z)})
	for k, adjoint := range s.flat(pass.AdjH) {
		t.pull[k] = t.Mu * (adjoint - s.dual.direct[k])
	}
	return t
}

// evaluate sets dual.next to the trial that lies length times step from t, and
// returns its smoothed bound, or −∞ if its form is not positive.
func (s *Search) evaluate(t *trial, step []float64, length float64) float64 {
	d, next := s.dual, s.dual.next
	s.work += s.cost + nodeWork*float64(s.units*dualNodes)
	if !s.move(t, step, length) || !s.form.Factor(next.Curvature, next.Slope, next.Penalty) {
		return math.Inf(-1)
	}
	// The anchor is where the forces a·δ + tilt, which it depends on, put it.
	clear(d.force)
	s.respond(t)
	for k, a := range next.Curvature {
		d.force[k] = a*(next.centre[k]-t.centre[k]) + d.tilt[k]
	}
	s.form.Amplify(d.force)
	next.sharp = s.respond(t)

	smoothing := s.form.LogDet() / 2
	for k, tau := range next.Penalty {
		least, spread := d.site(k)
		next.sharp += least
		if tau > 0 {
			spread /= math.Sqrt(tau)
		}
		smoothing -= math.Log(spread)
	}
	if value := next.sharp + d.temperature*smoothing; value < math.MaxFloat64 {
		return value
	}
	return math.Inf(-1)
}

// move adds the step to each unit's quadratic, and completes the square to
// ½a·x² + tilt·x − ½τ·(y − shear·x − lift)².
func (s *Search) move(t *trial, step []float64, length float64) bool {
	d, next := s.dual, s.dual.next
	next.Mu = t.Mu + length*step[coefs*s.units]
	for k, tau := range t.Penalty {
		by := (*[coefs]float64)(step[coefs*k:])
		y, xy, shear := t.pull[k]+length*by[coefY], length*by[coefXY], 0.0
		d.lift[k] = 0
		if tau > 0 {
			tau = max(tau-length*by[coefYY], tau*leastPenaltyKept)
			shear, d.lift[k] = xy/tau, y/tau
		}
		next.Penalty[k], next.Slope[k] = tau, t.Slope[k]+shear
		next.Curvature[k] = t.Curvature[k] + length*by[coefXX] + xy*shear
		d.tilt[k] = t.pull[k]*t.Slope[k] - t.Multiplier[k] + length*by[coefX] + y*shear
	}
	return next.Mu > 0
}

// respond sets the next trial's anchor and multipliers to those that the forces on the
// pre-activations bring about. It returns ½|v|² + mu·margin there.
func (s *Search) respond(t *trial) float64 {
	d, e, next, hidden := s.dual, &s.spectrum, s.dual.next, s.net.Hidden()
	s.pullBack(d.force, next.Slope)
	scores := s.frame.Block(e.stacked, len(hidden))
	if scores != nil {
		d.aimed.Each(func(k int, sign float64) { scores[k] = -sign * next.Mu })
	}
	kernel.MulVec(e.reached, s.frame.G, e.stacked)
	for l := range hidden {
		from, to := s.form.Span(l)
		z := next.centre[from:to]
		copy(z, hidden[l].Bias)
		for _, term := range hidden[l].Terms {
			if term.From == graph.Input {
				kernel.Axpy(1, s.frame.Block(e.reached, l), z)
			} else {
				term.W.AddMul(z, s.form.Layer(next.Anchor, term.From))
			}
		}
		for k := from; k < to; k++ {
			next.Multiplier[k], next.pull[k] = -e.flow[k], -e.adjoint[k]
			next.Anchor[k] = t.Anchor[k] + next.Slope[k]*(next.centre[k]-t.centre[k])
			if s.form.Inner(l) {
				next.Anchor[k] += e.adjoint[k]/next.Penalty[k] + d.lift[k]
			}
		}
	}
	d.margin = d.aimed.At(s.net.Output().Bias)
	if scores != nil {
		d.margin += d.aimed.At(s.frame.Block(e.reached, len(hidden))) - d.aimed.Offset.Lo
	}
	return kernel.Dot(e.stacked, e.reached)/2 + next.Mu*(d.margin+kernel.Dot(d.direct, next.Anchor))
}

// site weighs unit k's grid by the next trial's φ. It returns the least φ, and the
// sum of the weights relative to that node's.
func (d *dual) site(k int) (least, spread float64) {
	t := d.next
	hs, weights := d.grid.h[k*dualNodes:][:dualNodes], d.weights[k*dualNodes:][:dualNodes]
	p, q, a, m, tau := t.Multiplier[k], t.pull[k]+t.Mu*d.direct[k], t.Curvature[k], t.Slope[k], t.Penalty[k]
	least = math.Inf(1)
	for j, z := range d.grid.z[k*dualNodes:][:dualNodes] {
		x, eta := z-t.centre[k], hs[j]-t.Anchor[k]
		y := eta - m*x
		phi := q*eta - p*x + (a*x*x-tau*y*y)/2
		weights[j] = phi
		if phi < least {
			least = phi
		}
	}
	cold := 1 / d.temperature
	for j, phi := range weights {
		weights[j] = (least - phi) * cold
		if weights[j] < leastLogWeight {
			weights[j] = leastLogWeight
		}
	}
	kernel.Exp(weights, weights)
	for _, w := range weights {
		spread += w
	}
	return least, spread
}
