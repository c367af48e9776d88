package check

import (
	"context"
	"math"
	"slices"

	"github.com/tubular/tubular/internal/check/relax"
)

// A Verdict is the best linear bound on any margin of one clause, in a subdomain.
type Verdict struct {
	Clause, Margin int
	Cone           relax.Cone
	// Plane has no normal unless the subdomain has a box.
	Plane relax.Plane
}

// Start begins a new cover of the given clauses, within a finite radius. It proves
// ranges for the Root, and returns a verdict for each clause, as Tighten does.
func (l *Ledger) Start(ctx context.Context, radius float64, clauses []int, a relax.Advisor) []Verdict {
	if !validRadius(radius) {
		return nil
	}
	s := &start{radius: radius, clauses: clauses, pass: l.newPass(ctx, a)}
	l.take(kindStart, s)
	return s.verdicts
}

type start struct {
	radius  float64
	clauses []int
	pass
}

func (s *start) code(c *codec, l *Ledger) {
	c.radius(&s.radius)
	upTo(c, &s.clauses, len(l.proved), func(clause *int) { number(c, clause, 0, len(l.proved)) })
	s.pass.code(c)
}

func (s *start) apply(l *Ledger) bool {
	l.settle()
	old := &l.cover
	wider, widerRadius := old.wider, old.widerRadius
	if old.last != nil && old.radius >= s.radius {
		wider, widerRadius = old.last, old.radius
	}
	var known relax.Ranges
	if wider != nil && widerRadius >= s.radius {
		known = wider.z
	}
	root := subdomain{region: l.question.Region.Within(s.radius)}
	for _, clause := range s.clauses {
		root.clauses = append(root.clauses, openClause{clause: clause})
	}
	if root.region.Lattice != nil {
		root = root.boxed(root.region)
	}
	root, done := s.run(l, root, known, false)
	if !done {
		return false
	}
	l.cover = cover{
		radius: s.radius, clauses: slices.Clone(s.clauses), open: map[Subdomain]*subdomain{},
		last: root.ranges, wider: wider, widerRadius: widerRadius,
	}
	l.put(Root, root)
	return true
}

// Tighten proves the ranges of a subdomain afresh, and bounds every margin of its
// clauses. With clip, it then shrinks the box around the steps that are not ruled out.
// The verdicts stay valid until the checker's next step. There are none if ctx ends first.
func (l *Ledger) Tighten(ctx context.Context, id Subdomain, clip bool, a relax.Advisor) []Verdict {
	s := &tighten{id: id, clip: clip, pass: l.newPass(ctx, a)}
	l.take(kindTighten, s)
	return s.verdicts
}

type tighten struct {
	id   Subdomain
	clip bool
	pass
}

func (s *tighten) code(c *codec, l *Ledger) {
	codeNames(c, l, &s.id, nil)
	c.flag(&s.clip)
	s.pass.code(c)
}

func (s *tighten) apply(l *Ledger) (done bool) {
	sub, open := l.subdomain(s.id)
	if !open {
		return false
	}
	if s.clip {
		sub.region = sub.region.Boxed(l.question.Net.Inputs)
	}
	if sub, done = s.run(l, sub, sub.copyRanges(l.z), s.clip); done {
		l.put(s.id, sub)
	}
	return done
}

// A pass is one run of the linear relaxation.
type pass struct {
	*advice
	stop     <-chan struct{}
	verdicts []Verdict
}

func (l *Ledger) newPass(ctx context.Context, a relax.Advisor) pass {
	return pass{advice: l.advice.from(a, l.log != nil), stop: ctx.Done()}
}

func (p *pass) code(c *codec) { codeAdvice(c, &p.advice) }

// run returns the subdomain as the pass leaves it, unless the pass is stopped.
func (p *pass) run(l *Ledger, s subdomain, known relax.Ranges, clip bool) (_ subdomain, done bool) {
	q, r := &l.question, l.relaxer
	z, done := r.Ranges(q.Net, s.region, known, p.advisor(), p.stop)
	if !done {
		return s, false
	}
	s.ranges, s.cuts = l.share(z), nil
	if s.outer = s.ranges; z.Empty() {
		s.clauses = nil
		return s, true
	}
	l.margins = l.margins[:0]
	for _, c := range s.clauses {
		l.margins = append(l.margins, q.Goal[c.clause]...)
	}
	cones, planes := r.Margins(l.margins)
	var hull relax.Hull
	s = s.raised(func(i int) (radius float64) {
		best := Verdict{Clause: s.clauses[i].clause, Cone: relax.Cone{Const: math.Inf(-1)}}
		n := len(q.Goal[best.Clause])
		for m, cone := range cones[:n] {
			if m == 0 || cone.At(s.region.Radius) > best.Cone.At(s.region.Radius) {
				best.Margin, best.Cone, best.Plane = m, cone, planes[m]
			}
			radius = max(radius, ruledOut(cone, s.region.Radius))
		}
		if clip && !math.IsInf(radius, 1) && !hull.Add(s.region, planes[:n]...) {
			radius = math.Inf(1)
		}
		p.verdicts, cones, planes = append(p.verdicts, best), cones[n:], planes[n:]
		return radius
	})
	if clip && len(s.clauses) > 0 {
		s = s.boxed(hull.Region)
	}
	return s, true
}
