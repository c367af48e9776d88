package check

import (
	"math"

	"github.com/tubular/tubular/internal/check/quadratic"
	"github.com/tubular/tubular/internal/question"
)

// Quadratic checks a certificate against the first margin of a clause, in a subdomain. It
// returns a number that ½|v|² cannot fall below at the clause's bad steps there, or −∞.
// With confine, if the subdomain lists no other clause, it also narrows the ranges.
func (l *Ledger) Quadratic(id Subdomain, clause int, cert *quadratic.Certificate, confine bool) (bound float64) {
	s := &quadraticStep{id, clause, cert, confine, math.Inf(-1)}
	l.take(kindQuadratic, s)
	return s.bound
}

type quadraticStep struct {
	id      Subdomain
	clause  int
	cert    *quadratic.Certificate
	confine bool
	bound   float64
}

func (s *quadraticStep) code(c *codec, l *Ledger) {
	codeNames(c, l, &s.id, nil)
	number(c, &s.clause, 0, len(l.proved))
	if c.flag(&s.confine); c.reading {
		s.cert = new(quadratic.Certificate)
	}
	c.float(&s.cert.Mu)
	c.float(&s.cert.Slack)
	for _, part := range []*[]float64{&s.cert.Multiplier, &s.cert.Anchor, &s.cert.Curvature, &s.cert.Slope, &s.cert.Penalty} {
		c.floats(part, l.question.Net.Units())
	}
}

func (s *quadraticStep) apply(l *Ledger) bool {
	q := &l.question
	if q.Region.Norm != question.L2 || len(q.Region.Switches()) > 0 || len(q.Goal[s.clause]) == 0 || !quadratic.Serves(l.Frame) {
		return false
	}
	sub, _ := l.subdomain(s.id)
	at := sub.find(s.clause)
	if at < 0 {
		s.bound = math.Inf(1)
		return false
	}
	if l.quadratic == nil {
		l.quadratic = quadratic.NewChecker(l.Frame)
	}
	scope := quadratic.Scope{Radius: sub.region.Radius, Z: sub.copyRanges(l.z).Flat()}
	if s.bound = l.quadratic.Check(q.Net, q.Goal[s.clause][0], s.cert, scope); math.IsInf(s.bound, -1) {
		return false
	}
	sub = sub.raised(func(i int) float64 {
		if i != at {
			return 0
		}
		return quadratic.Distance(s.bound)
	})
	if s.confine && len(sub.clauses) == 1 && sub.clauses[0].clause == s.clause {
		if l.quadratic.Confine(scope) {
			sub.ranges, sub.cuts = l.share(l.z), nil
		} else {
			sub.clauses = nil
		}
	}
	l.put(s.id, sub)
	return true
}
