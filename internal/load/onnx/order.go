package onnx

import (
	"math"
	"slices"

	"github.com/tubular/tubular/internal/numeric/activation"
)

// This file reads through maps that keep the order of a vector of scores:
// "Maps that keep the order" in docs/proofs/heads.md.

// outerMap is u ↦ gain·act(u) + offset, for constants. A nil act is the identity.
type outerMap struct {
	act          activation.Func
	gain, offset *poly
}

// outermost writes a as such a map, whose gain has a known sign, of an inner value.
func (l *lowering) outermost(a scalar) (m outerMap, inner scalar, ok bool) {
	v, ok := a.s.(*varying)
	if !ok || v.f.degree != 1 {
		return m, a, false
	}
	outer, known := l.outers[v.f]
	if !known {
		outer = l.peel(v.f)
		l.outers[v.f] = outer
	}
	if outer.inner == nil {
		return m, a, false
	}
	return outer.outerMap, l.at(v.base, outer.inner), true
}

// peeled is a polynomial as a map of an inner one, which is nil if it is not.
type peeled struct {
	outerMap
	inner *poly
}

func (l *lowering) peel(f *poly) (p peeled) {
	f = l.absorb(f)
	atoms := f.varyingAtoms()
	if len(atoms) != 1 || atoms[0].dev != 0 {
		return p
	}
	if p.gain, p.offset = l.split(f, atoms[0]); p.gain.sign() == 0 {
		return p
	}
	if p.inner = l.t; atoms[0] != l.variable {
		p.act, p.inner = atoms[0].function(), atoms[0].arg
	}
	return p
}

// at returns the map's value and slope, in plain arithmetic.
func (m outerMap) at(u float64) (value, slope float64) {
	h, d, gain := []float64{u}, []float64{1}, m.gain.value().mid
	if m.act != nil {
		m.act.Eval(h, d, []float64{u})
	}
	return gain*h[0] + m.offset.value().mid, gain * d[0]
}

// rising are the activations that strictly rise over their whole domain.
var rising = []activation.Func{
	activation.Sigmoid, activation.Tanh, activation.Exp, activation.Softplus, activation.Arctan,
	activation.Erf, activation.Softsign, activation.Log, activation.Sqrt,
}

// direction is 1 if the map is proved to rise strictly over s, −1 if to fall, and otherwise 0.
func (m outerMap) direction(s span) int {
	switch {
	case m.act == nil || slices.Contains(rising, m.act):
		return m.gain.sign()
	case m.act == activation.Reciprocal:
		return -m.gain.sign() * int(truth(s.nonzero()).x)
	case m.act.Name() == activation.ELU(1).Name() && m.act.Params()[0] > 0:
		return m.gain.sign()
	}
	switch slope := m.act.Enclose(1, s.I); {
	case slope.Lo > 0:
		return m.gain.sign()
	case slope.Hi < 0:
		return -m.gain.sign()
	}
	return 0
}

// neverFalls reports whether the map is proved to rise or stay level, on the whole line.
func (m outerMap) neverFalls() bool {
	_, _, clamp := clampEnds(m.act)
	return clamp && m.gain.sign() > 0 || m.direction(anyValue) > 0 && activation.Defined(m.act, anyValue.I)
}

// stage is one map between the scores and the output.
type stage struct {
	name    string // for users; empty for a change of scale
	inner   []scalar
	falling bool // it reverses the order
	// head is set if the inner values are logits, or on the way to them.
	head Head
	// each is the map, if it is applied to each value alone.
	each *outerMap
	// apply computes the map. It is nil if that needs more than the inner values.
	apply func([]scalar) []scalar
}

// stages lists the maps that end the graph, outermost first. If falling is set,
// the smallest value wins.
func (l *lowering) stages(values []scalar, falling bool) (found []stage) {
	finders := []func([]scalar) (stage, bool){l.shareStage, l.shiftStage, l.factorStage, l.sigmoidStage, l.elementStage, l.clampStage}
	for {
		var next stage
		usable := finders[:len(finders)-int(truth(falling).x)] // a clamp keeps only the largest
		if !slices.ContainsFunc(usable, func(find func([]scalar) (stage, bool)) (ok bool) { next, ok = find(values); return ok }) {
			break
		}
		found, values, falling = append(found, next), next.inner, falling != next.falling
	}
	for len(found) > 0 && found[len(found)-1].name == "" {
		found = found[:len(found)-1]
	}
	return found
}

// distinctShares returns the shares that the values are, if all are different ones of one group.
func (l *lowering) distinctShares(values []scalar) ([]*share, bool) {
	seen := map[share]bool{}
	var of *group
	return all(values, func(a scalar) (*share, bool) {
		b, ok := l.bare(a)
		if !ok || b.share == nil || seen[*b.share] || of != nil && of != b.share.group {
			return nil, false
		}
		seen[*b.share], of = true, b.share.group
		return b.share, !b.partial || len(values) == len(of.parts)
	})
}

func (l *lowering) shareStage(values []scalar) (stage, bool) {
	shares, ok := l.distinctShares(values)
	if !ok {
		return stage{}, false
	}
	g, by := shares[0].group, normSoftmax
	s := stage{name: "a softmax", head: Softmax, inner: mapped(shares, func(s *share) scalar { return g.parts[s.index] })}
	if !g.exp {
		s.name, s.head, by = "a division by their sum", Normalised, normL1
	}
	if len(shares) == len(g.parts) {
		s.apply = func(parts []scalar) []scalar { return plain{}.shares(by, parts) }
	}
	return s, true
}

func (l *lowering) shiftStage(values []scalar) (stage, bool) {
	inner, shift, ok := l.common(opSub, values)
	s := stage{name: "a shift of all by one value", inner: inner}
	if ok && slices.ContainsFunc(l.formFor(shift).entries, func(e entry) bool {
		return e.source >= l.features && l.units[e.source-l.features].act == activation.Log
	}) {
		s.head = Normalised // by their log-sum-exp, or the like
	}
	return s, ok
}

func (l *lowering) factorStage(values []scalar) (stage, bool) {
	inner, divisor, ok := l.common(opDiv, values)
	return stage{name: "a division of all by one positive value", head: Normalised, inner: inner}, ok && l.sign(divisor) > 0
}

// sigmoidStage finds a sigmoid of each value, which may be written as 1 − σ(−u).
func (l *lowering) sigmoidStage(values []scalar) (stage, bool) {
	inner, ok := all(values, l.logit)
	s := eachStage(outerMap{activation.Sigmoid, l.one, l.zero}, inner)
	s.head = Sigmoids
	return s, ok
}

func eachStage(m outerMap, inner []scalar) stage {
	s := stage{inner: inner, each: &m, apply: func(us []scalar) []scalar {
		return mapped(us, func(u scalar) scalar { value, _ := m.at(u.x); return number(value) })
	}}
	if m.act != nil {
		s.name = m.act.Name()
	}
	return s
}

// sharedMap returns the outermost map of the values, if all have the same.
func (l *lowering) sharedMap(values []scalar) (shared outerMap, inner []scalar, ok bool) {
	shared, _, _ = l.outermost(values[0])
	inner, ok = all(values, func(a scalar) (scalar, bool) {
		m, u, ok := l.outermost(a)
		return u, ok && m == shared
	})
	return shared, inner, ok
}

func (l *lowering) elementStage(values []scalar) (stage, bool) {
	m, inner, ok := l.sharedMap(values)
	if !ok || m == (outerMap{nil, l.one, l.zero}) {
		return stage{}, false
	}
	direction := m.direction(anyValue)
	if direction == 0 {
		direction = m.direction(l.hull(inner))
	}
	s := eachStage(m, inner)
	s.falling = direction < 0
	return s, direction != 0
}

// hull contains all the values.
func (l *lowering) hull(values []scalar) span {
	hull := l.span(values[0])
	for _, a := range values[1:] {
		if hull.whole() {
			break
		}
		s := l.span(a)
		hull = span{hull.Hull(s.I), hull.open && s.open}
	}
	return hull
}

// clampStage finds a clamp of a whole group of n probabilities that leaves
// [1/n, ½] alone. The largest stays the largest, though the others may tie.
func (l *lowering) clampStage(values []scalar) (stage, bool) {
	m, inner, ok := l.sharedMap(values)
	lo, hi, clamp := clampEnds(m.act)
	if !ok || !clamp || m.gain.sign() < 0 {
		return stage{}, false
	}
	scale, probabilities, ok := l.sharedMap(inner)
	shares, grouped := l.distinctShares(probabilities)
	if !ok || !grouped || len(shares) != len(shares[0].group.parts) || scale.act != nil || scale.gain.sign() < 0 {
		return stage{}, false
	}
	at := func(n int) span {
		return scale.gain.value().div(ball{mid: float64(n)}).add(scale.offset.value()).span()
	}
	s := eachStage(m, inner)
	s.name = "a clamp"
	return s, at(len(shares)).Lo > lo && at(2).Hi < hi
}

// clampEnds returns the ends between which act is the identity, if it is constant beyond them.
func clampEnds(act activation.Func) (lo, hi float64, ok bool) {
	switch {
	case act == activation.ReLU:
		return 0, math.Inf(1), true
	case act != nil && act.Name() == activation.Clip(0, 1).Name():
		return act.Params()[0], act.Params()[1], true
	}
	return 0, 0, false
}

// squashOf returns how many times more than a sigmoid at 0 the innermost maps
// flatten a gap between scores of a given size, or nil if there are none.
func squashOf(stages []stage, sign float64) func(score float64) float64 {
	var maps []outerMap
	for i := len(stages) - 1; i >= 0 && stages[i].each != nil; i-- {
		maps = append(maps, *stages[i].each)
	}
	if !slices.ContainsFunc(maps, func(m outerMap) bool { return m.act != nil }) {
		return nil
	}
	return func(score float64) float64 {
		value, slope, most := sign*score, 1.0, 1.0
		for _, m := range maps {
			h, d := m.at(value)
			value, slope = h, slope*math.Abs(d)
			if squash := max(math.Abs(m.gain.value().mid), math.Abs(h)) / (4 * slope); m.act != nil && squash > most {
				most = squash
			}
		}
		return most
	}
}

// saturates reports whether the stage levels off at both ends, so that a runtime ties large values.
func (s stage) saturates() bool {
	return s.each != nil && slices.Contains(rising, s.each.act) && anyValue.through(s.each.act, 0).bounded()
}
