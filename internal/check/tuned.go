package check

import (
	"math"

	"github.com/tubular/tubular/internal/check/relax"
	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/interval"
)

// codeMultipliers codes those of the units below a layer.
func codeMultipliers(c *codec, net *graph.Graph, top int, m *[]relax.Multiplier) {
	list(c, m, 26, func(m *relax.Multiplier) {
		layer, unit := int(m.Layer), int(m.Unit)
		codeUnit(c, net, 0, &layer, &unit)
		m.Layer, m.Unit = int32(layer), int32(unit)
		c.float(&m.Slope[0])
		c.float(&m.Slope[1])
		c.float(&m.Push)
	})
	c.require(relax.InOrder(*m, top), "a step lists its multipliers out of order")
}

// Raise tries to raise the lower end of one unit's range in a subdomain or, with
// upper set, to lower the upper end.
func (l *Ledger) Raise(id Subdomain, layer, unit int, upper bool, m []relax.Multiplier) {
	l.take(kindRaise, &raise{id, layer, unit, upper, m})
}

type raise struct {
	id          Subdomain
	layer, unit int
	upper       bool
	multipliers []relax.Multiplier
}

func (s *raise) code(c *codec, l *Ledger) {
	codeNames(c, l, &s.id, nil)
	codeUnit(c, l.question.Net, 0, &s.layer, &s.unit)
	c.flag(&s.upper)
	codeMultipliers(c, l.question.Net, s.layer, &s.multipliers)
}

func (s *raise) apply(l *Ledger) bool {
	sub, open := l.subdomain(s.id)
	if !open {
		return false
	}
	m, z := graph.Margin{Plus: s.unit, Minus: graph.None}, sub.copyRanges(l.z)
	if s.upper {
		m.Plus, m.Minus = m.Minus, m.Plus
	}
	objective := relax.Objective{Layer: s.layer, Margins: []graph.Margin{m}, Weights: []float64{1}}
	proved := interval.I{Lo: l.relaxer.Tuned(l.question.Net, sub.region, sub.outer.z, z, objective, s.multipliers).At(sub.region.Radius), Hi: math.Inf(1)}
	if s.upper {
		proved = proved.Neg()
	}
	switch old := z[s.layer][s.unit]; {
	case old.Meet(proved) == old:
		return false
	case old.Meet(proved).Empty():
		sub.clauses = nil
	}
	l.put(s.id, sub.narrowed(s.layer, s.unit, proved))
	return true
}

// A Bounding proposes a bound on the one clause of a subdomain.
type Bounding struct {
	// Weights mix the clause's margins: one for each.
	Weights     []float64
	Multipliers []relax.Multiplier
	// If the bound's depth exceeds NarrowFrom, the ranges are narrowed around the
	// steps that it does not rule out, with slopes from the advisor.
	NarrowFrom float64
	Advisor    relax.Advisor
	// Clip asks for the same of the box.
	Clip bool
}

// Bound bounds the clause of a subdomain that lists only one, and closes the subdomain if
// the bound is positive. The depth says how much of the region is ruled out: none at −1,
// half at 0 and all at 1.
func (l *Ledger) Bound(id Subdomain, b Bounding) (cone relax.Cone, depth float64) {
	s := &bound{id: id, Bounding: b, advice: l.advice.from(b.Advisor, l.log != nil), cone: relax.Cone{Const: math.Inf(-1)}, depth: -1}
	l.take(kindBound, s)
	return s.cone, s.depth
}

type bound struct {
	id Subdomain
	Bounding
	*advice
	cone  relax.Cone
	depth float64
}

func (s *bound) code(c *codec, l *Ledger) {
	codeNames(c, l, &s.id, nil)
	list(c, &s.Weights, 8, c.float)
	codeMultipliers(c, l.question.Net, len(l.z), &s.Multipliers)
	// A replay's own depth may differ in its last digits, so the decision is written.
	narrow := s.depth > s.NarrowFrom
	if c.flag(&narrow); c.reading {
		if s.NarrowFrom = math.Inf(1); narrow {
			s.NarrowFrom = math.Inf(-1)
		}
	}
	c.flag(&s.Clip)
	codeAdvice(c, &s.advice)
}

func (s *bound) apply(l *Ledger) bool {
	sub, _ := l.subdomain(s.id)
	if len(sub.clauses) != 1 {
		return false
	}
	q, r := &l.question, l.relaxer
	if s.Clip {
		sub.region = sub.region.Boxed(q.Net.Inputs)
	}
	objective := relax.Objective{Layer: len(l.z), Margins: q.Goal[sub.clauses[0].clause], Weights: s.Weights}
	s.cone, s.depth = r.Tuned(q.Net, sub.region, sub.outer.z, sub.copyRanges(l.z), objective, s.Multipliers), r.Depth()
	sub = sub.raised(func(int) float64 { return ruledOut(s.cone, sub.region.Radius) })
	var hull relax.Hull
	if s.Clip && len(sub.clauses) > 0 {
		if hull.Add(sub.region, r.Cut()) {
			sub = sub.boxed(hull.Region)
		} else {
			sub.clauses = nil
		}
	}
	if len(sub.clauses) > 0 && s.depth > s.NarrowFrom {
		z := r.Narrow(s.advisor())
		if sub.ranges, sub.cuts = l.share(z), nil; z.Empty() {
			sub.clauses = nil
		}
	}
	l.put(s.id, sub)
	return true
}
