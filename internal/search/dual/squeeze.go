package dual

import (
	"context"
	"math"

	"github.com/tubular/tubular/internal/check"
	"github.com/tubular/tubular/internal/check/quadratic"
)

// A certificate that falls short of the scope's radius still confines every bad step to
// an ellipsoid. Narrower ranges then allow a better certificate, and so on. After
// this the subdomain speaks of one clause only, until the next widen.

// Squeeze tries to close a subdomain that lists only one clause. It returns the work that
// took, without the ledger's.
func (s *Search) Squeeze(ctx context.Context, l *check.Ledger, id check.Subdomain, clause int) float64 {
	j := s.begin(ctx, &Task{Ledger: l}, math.Inf(1))
	j.enter(id)
	j.closing = true
	j.squeeze(clause)
	return j.work
}

// squeeze narrows the scope with anchored certificates while that pays, and
// reports whether its whole radius is proved against clause i.
func (j *job) squeeze(i int) bool {
	target := j.scope.Radius
	j.shape.reset()
	atWitness, radius, stalls := j.restart(i, target), target, 0
	for round := 0; round < squeezeMost && stalls < maxStalls && radius > leastSqueezed*target; round++ {
		j.work += squeezeWork * float64(j.units)
		if !j.place(i, radius, atWitness && round == 0) {
			radius *= squeezeRetreat
			continue
		}
		value, aim := j.tunedEigenvalue(round > 0, 0), firm
		if radius == target && value < 1 {
			if j.attempt(i, target, value); j.reached(i, target) {
				return true
			}
		}
		if value < aimEigenvalue {
			before := j.width()
			j.propose()
			j.cert.Slack = squeezeSlack * target * target
			if j.narrow(i, j.cert) {
				return true
			}
			if shrunk := 1 - j.width()/before; shrunk > leastShrink {
				stalls, aim = 0, firm+shrunk/2
			} else {
				stalls, aim = stalls+1, loose
			}
		}
		radius = j.anchor.radius(j.anchor.mu*math.Pow(aim/value, muPower), target)
	}
	return false
}

// ease narrows the scope with a trial whose bound falls short by the share gap,
// and reports whether the scope's whole radius is proved against clause i. An
// optimal form is nearly singular and confines nothing, so it is scaled down first.
func (j *job) ease(i int, t *trial, gap float64) bool {
	if !(gap < easedGap) {
		return false
	}
	step := j.dual.newton.step
	for k := range j.units {
		*(*[coefs]float64)(step[coefs*k:]) = [coefs]float64{
			coefX: t.Multiplier[k] - t.pull[k]*t.Slope[k], coefXX: -t.Curvature[k], coefY: -t.pull[k], coefYY: t.Penalty[k],
		}
	}
	step[coefs*j.units] = -t.Mu
	if math.IsInf(j.evaluate(t, step, clamp(math.Sqrt(gap), leastEase, mostEase)), -1) {
		return false
	}
	j.dual.next.Slack = t.Slack
	return j.narrow(i, j.dual.next.Certificate)
}

// narrow confines the ranges by a certificate for clause i, and passes the gain on to
// the layers above. It reports whether nothing is left.
func (j *job) narrow(i int, cert *quadratic.Certificate) bool {
	j.work += math.Pow(float64(j.units), 3) / 2
	if j.subdomain == check.Root {
		j.subdomain = j.ledger.Detach(check.Root, i)
	}
	j.check(i, cert, true)
	j.ledger.Tighten(j.ctx, j.subdomain, false, j.slopes.Advisor())
	j.enter(j.subdomain)
	return !j.ledger.IsOpen(j.subdomain)
}

// width is the sum of the widths of the scope's ranges.
func (s *Search) width() (total float64) {
	for _, z := range s.scope.Z {
		total += z.Hi - z.Lo
	}
	return total
}
