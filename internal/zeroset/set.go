package zeroset

import (
	"math/big"

	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/subdivide"
)

// A Set is a semi-Pfaffian set: the points where the first outputs of a field are
// 0, and where all the conditions of some case hold.
type Set struct {
	subdivide.Field
	Equations int
	// Margins is the number of outputs after the equations that decide a Lead.
	Margins int
	// Cases is nil if there are no conditions.
	Cases [][]Condition
}

// A Condition says that one output of a field is positive or, unless Strict, zero.
type Condition struct {
	Output int
	Strict bool
	// Inner is set if the whole set goes on in another part where this one ends.
	Inner bool
}

// holds returns +1 if the condition is proved for all of these values, −1 if for
// none, and otherwise 0.
func (c Condition) holds(values interval.I) int {
	switch {
	case values.Lo > 0, values.Lo == 0 && !c.Strict:
		return 1
	case values.Hi < 0, values.Hi == 0 && c.Strict:
		return -1
	}
	return 0
}

// satisfies combines the verdicts on single conditions, which are as those of holds.
func (s Set) satisfies(verdict func(Condition) int) int {
	if s.Cases == nil {
		return 1
	}
	either := -1
	for _, conditions := range s.Cases {
		all := 1
		for _, c := range conditions {
			all = min(all, verdict(c))
		}
		either = max(either, all)
	}
	return either
}

// satisfiedOn judges the conditions over the box of the jets.
func (s Set) satisfiedOn(jets []subdivide.Jet) int {
	return s.satisfies(func(c Condition) int { return c.holds(jets[c.Output].Value) })
}

// excludedOn reports whether signs alone show that the set misses the box of the jets.
func (s Set) excludedOn(jets []subdivide.Jet) bool {
	for k := range s.Equations {
		if jets[k].Value.Sign() != 0 {
			return true
		}
	}
	return s.satisfiedOn(jets) < 0
}

func (s Set) lead(jets []subdivide.Jet) Lead { return lead(jets[s.Equations:][:s.Margins]) }

// solvedBy reports whether every equation is proved to hold exactly at x.
func (s Set) solvedBy(x []*big.Rat) bool {
	for k := range s.Equations {
		if sign, ok := s.ExactSign(k, x); !ok || sign != 0 {
			return false
		}
	}
	return true
}

// satisfiedAt judges the conditions at the one root in b, given the jets over b. A
// root on the edge of a condition is decided if it is a simple fraction.
func (s Set) satisfiedAt(b subdivide.Box, jets []subdivide.Jet) int {
	if verdict := s.satisfiedOn(jets); verdict != 0 {
		return verdict
	}
	x := make([]*big.Rat, b.N)
	for j, side := range b.X[:b.N] {
		top, bottom := side.Simplest()
		if x[j] = exactly(top); x[j] == nil || exactly(bottom) == nil {
			return 0
		}
		if x[j].Quo(x[j], exactly(bottom)); x[j].Cmp(exactly(side.Lo)) < 0 || x[j].Cmp(exactly(side.Hi)) > 0 {
			return 0
		}
	}
	if !s.solvedBy(x) {
		return 0
	}
	return s.satisfies(func(c Condition) int {
		if sign, ok := s.ExactSign(c.Output, x); ok {
			return c.holds(interval.Point(float64(sign)))
		}
		return c.holds(jets[c.Output].Value)
	})
}

// exactly returns nil unless x is finite.
func exactly(x float64) *big.Rat { return new(big.Rat).SetFloat64(x) }

func exactPoint(p subdivide.Point, n int) (x []*big.Rat) {
	for _, v := range p[:n] {
		x = append(x, exactly(v))
	}
	return x
}
