package check

import (
	"math"
	"slices"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/interval"
)

// codeNames codes the name of a subdomain, and that of one which the step opens.
func codeNames(c *codec, l *Ledger, id, fresh *Subdomain) {
	number(c, id, 0, math.MaxInt)
	if fresh != nil {
		number(c, fresh, 0, math.MaxInt)
		c.require(*fresh != *id && !l.IsOpen(*fresh), "a step opens a subdomain that is open already")
	}
}

// Detach moves one clause of a subdomain to a copy of its own, which it returns.
func (l *Ledger) Detach(id Subdomain, clause int) Subdomain {
	s := &detach{id, l.newName(), clause}
	l.take(kindDetach, s)
	return s.fresh
}

type detach struct {
	id, fresh Subdomain
	clause    int
}

func (s *detach) code(c *codec, l *Ledger) {
	codeNames(c, l, &s.id, &s.fresh)
	number(c, &s.clause, 0, len(l.proved))
}

func (s *detach) apply(l *Ledger) bool {
	rest, _ := l.subdomain(s.id)
	if i := rest.find(s.clause); i >= 0 {
		own := rest
		own.clauses, rest.clauses = rest.clauses[i:i+1], slices.Delete(slices.Clone(rest.clauses), i, i+1)
		l.put(s.fresh, own)
		l.put(s.id, rest)
	}
	return true
}

func (s *subdomain) find(clause int) int {
	return slices.IndexFunc(s.clauses, func(c openClause) bool { return c.clause == clause })
}

// Split cuts a subdomain where a unit of a layer has the pre-activation at or, for
// the layer graph.Input, where that coordinate of the step is at. The subdomain keeps
// the lower part, and the upper is returned.
func (l *Ledger) Split(id Subdomain, layer, unit int, at float64) Subdomain {
	s := &split{id, l.newName(), layer, unit, at}
	l.take(kindSplit, s)
	return s.fresh
}

type split struct {
	id, fresh   Subdomain
	layer, unit int
	at          float64
}

func (s *split) code(c *codec, l *Ledger) {
	codeNames(c, l, &s.id, &s.fresh)
	codeUnit(c, l.question.Net, graph.Input, &s.layer, &s.unit)
	c.float(&s.at)
}

// codeUnit codes a unit of a hidden layer from first on.
func codeUnit(c *codec, net *graph.Graph, first int, layer, unit *int) {
	number(c, layer, first, len(net.Hidden()))
	width := net.Inputs
	if *layer != graph.Input {
		width = net.Layers[*layer].Width()
	}
	number(c, unit, 0, width)
}

func (s *split) apply(l *Ledger) bool {
	whole, open := l.subdomain(s.id)
	if !open || !(math.Abs(s.at) <= math.MaxFloat64) {
		return false
	}
	var lower, upper subdomain
	if s.layer == graph.Input {
		below, above := whole.region.Boxed(l.question.Net.Inputs), whole.region.Boxed(l.question.Net.Inputs)
		below.Hi[s.unit], above.Lo[s.unit] = min(below.Hi[s.unit], s.at), max(above.Lo[s.unit], s.at)
		lower, upper = whole.boxed(below), whole.boxed(above)
	} else {
		// Narrowing may have left the cut outside the range. Both parts keep a point of it.
		z := whole.copyRanges(l.z)[s.layer][s.unit]
		at := max(min(s.at, z.Hi), z.Lo)
		lower = whole.narrowed(s.layer, s.unit, interval.I{Lo: z.Lo, Hi: at})
		upper = whole.narrowed(s.layer, s.unit, interval.I{Lo: at, Hi: z.Hi})
	}
	l.put(s.fresh, upper)
	l.put(s.id, lower)
	return true
}
