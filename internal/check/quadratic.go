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
	c.flag(&s.confine)
	codeCertificate(c, l, &s.cert)
}

func codeCertificate(c *codec, l *Ledger, to **quadratic.Certificate) {
	if c.reading {
		*to = new(quadratic.Certificate)
	}
	cert := *to
	c.float(&cert.Mu)
	c.float(&cert.Slack)
	for _, part := range []*[]float64{&cert.Multiplier, &cert.Anchor, &cert.Curvature, &cert.Slope, &cert.Penalty} {
		c.floats(part, l.question.Net.Units())
	}
}

func (s *quadraticStep) apply(l *Ledger) bool {
	q := &l.question
	if !IsBall(q.Region) || len(q.Goal[s.clause]) == 0 || !quadratic.Serves(l.Frame) {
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
	sub = sub.raisedAt(at, quadratic.Distance(s.bound))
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

// raisedAt is raised, for the clause at one place in the list.
func (s subdomain) raisedAt(at int, radius float64) subdomain {
	return s.raised(func(i int) float64 {
		if i != at {
			return 0
		}
		return radius
	})
}

// A Folding proposes a quadratic certificate for the units that bend in a subdomain.
type Folding struct {
	Clause, Margin int
	*quadratic.Certificate
	// Axes is empty to bound the subdomain's Euclidean ball. Otherwise it gives the shape of
	// an ellipsoid about its steps that are no longer than Radius, in any norm.
	Axes   []float64
	Radius float64
	// Confine asks for the ranges to be narrowed, as [Ledger.Quadratic] does.
	Confine bool
}

// Folded checks a certificate on the graph as it is within a subdomain. It returns a radius
// that the clause's bad steps there cannot fall below, or 0. See docs/proofs/fold.md.
func (l *Ledger) Folded(id Subdomain, f Folding) (radius float64) {
	s := &folded{id: id, Folding: f}
	l.take(kindFolded, s)
	return s.proved
}

type folded struct {
	id Subdomain
	Folding
	proved float64
}

func (s *folded) code(c *codec, l *Ledger) {
	codeNames(c, l, &s.id, nil)
	if number(c, &s.Clause, 0, len(l.proved)); c.err != nil {
		return
	}
	number(c, &s.Margin, 0, len(l.question.Goal[s.Clause]))
	codeCertificate(c, l, &s.Certificate)
	list(c, &s.Axes, 8, c.float)
	c.radius(&s.Radius)
	c.flag(&s.Confine)
}

func (s *folded) apply(l *Ledger) bool {
	sub, _ := l.subdomain(s.id)
	q, at, ball := &l.question, sub.find(s.Clause), len(s.Axes) == 0
	if at < 0 || !validRadius(s.Radius) || ball && !IsBall(q.Region) || !ball && len(s.Axes) != q.Net.Inputs {
		return false
	}
	e := quadratic.Ball(q.Net.Inputs, sub.region.Radius)
	if !ball {
		box := sub.region.Within(s.Radius).Boxed(q.Net.Inputs)
		e = quadratic.Around(box.Lo, box.Hi, s.Axes)
	}
	whole := ball || s.Radius >= sub.region.Radius
	confine := s.Confine && whole && len(sub.clauses) == 1
	bound := quadratic.CheckFolded(q.Net, q.Goal[s.Clause][s.Margin], sub.copyRanges(l.z), e, s.Certificate, confine)
	switch distance := quadratic.Distance(bound); {
	case math.IsInf(bound, -1):
		return false
	case distance > e.Radius && whole:
		s.proved = math.Inf(1)
	case distance > e.Radius:
		s.proved = s.Radius
	case ball:
		s.proved = distance
	}
	if confine {
		sub.ranges, sub.cuts = l.share(l.z), nil
	}
	l.put(s.id, sub.raisedAt(at, s.proved))
	return true
}

// IsBall reports whether the length of every step of a region is its Euclidean norm.
func IsBall(r question.Region) bool { return r.Norm == question.L2 && len(r.Switches()) == 0 }
