package vnnlib

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/big"

	"github.com/tubular/tubular/internal/numeric/interval"
)

// A side is the range of one input x. Its ends are the atoms −x + lo ≤ 0 and x − hi ≤ 0,
// so of two ends the one with the larger constant is the tighter. A missing end is nil.
type side struct{ lo, hi *atom }

func (s side) narrow(bound *atom) side {
	end := &s.hi
	if bound.terms[0].factor.Sign() < 0 {
		end = &s.lo
	}
	if *end == nil {
		*end = bound
	} else if order := bound.constant.Cmp((*end).constant); order > 0 || order == 0 && bound.strict {
		*end = bound
	}
	return s
}

func (s side) bounded() bool { return s.lo != nil && s.hi != nil }

func (s side) empty() bool {
	if !s.bounded() || s.lo.offset.Hi < -s.hi.offset.Hi {
		return false
	}
	overlap := new(big.Rat).Add(s.lo.constant, s.hi.constant).Sign()
	return overlap > 0 || overlap == 0 && (s.lo.strict || s.hi.strict)
}

// outer returns the narrowest range of floats that holds the side.
func (s side) outer() interval.I { return interval.I{Lo: s.lo.offset.Lo, Hi: -s.hi.offset.Lo} }

// inner returns the floats that lie in the side. If there are none, its ends cross.
func (s side) inner() interval.I {
	inward := func(end *atom) float64 {
		if end.strict && end.offset.Lo == end.offset.Hi {
			return math.Nextafter(end.offset.Hi, math.Inf(1))
		}
		return end.offset.Hi
	}
	return interval.I{Lo: inward(s.lo), Hi: 0 - inward(s.hi)}
}

// middle returns the float nearest to the side's middle.
func (s side) middle() float64 {
	sum := new(big.Rat).Sub(s.lo.constant, s.hi.constant)
	x, _ := sum.Mul(sum, big.NewRat(1, 2)).Float64()
	return x
}

func (p *Property) side(b *box, input int) side {
	if s, ok := b.narrowed[input]; ok {
		return s
	}
	return p.common[input]
}

// gatherBoxes gives one box to all the alternatives that have the same bounds, and drops the empty ones.
func (p *parser) gatherBoxes(form normalForm) error {
	p.common = make([]side, Size(p.Inputs))
	for _, n := range p.shared {
		input := p.atoms[n].terms[0].index
		p.common[input] = p.common[input].narrow(&p.atoms[n])
	}
	var open []int // inputs that each box must bound for itself
	for input, s := range p.common {
		if s.empty() {
			return nil
		} else if !s.bounded() {
			open = append(open, input)
		}
	}
	const isEmpty = -1
	places := map[string]int{}
	for _, alternative := range form {
		bounds, conditions := p.separate(alternative)
		key, _ := binary.Append(nil, binary.LittleEndian, []int32(bounds)) // it cannot fail
		place, seen := places[string(key)]
		if !seen {
			place = isEmpty
			if b, ok := p.newBox(bounds); ok {
				if err := p.checkBounded(&b, open); err != nil {
					return err
				}
				place, p.boxes = len(p.boxes), append(p.boxes, b)
			}
			places[string(key)] = place
		}
		if place != isEmpty {
			p.boxes[place].clauses = append(p.boxes[place].clauses, conditions)
		}
	}
	return nil
}

// newBox reports false if the bounds leave no point.
func (p *Property) newBox(bounds conjunction) (box, bool) {
	b := box{narrowed: map[int]side{}}
	for _, n := range bounds {
		input := p.atoms[n].terms[0].index
		if b.narrowed[input] = p.side(&b, input).narrow(&p.atoms[n]); b.narrowed[input].empty() {
			return box{}, false
		}
	}
	return b, true
}

func (p *Property) checkBounded(b *box, inputs []int) error {
	for _, input := range inputs {
		if s := p.side(b, input); !s.bounded() {
			name, which, sign := p.Names(p.Inputs)[input], "upper", "<="
			if s.lo == nil {
				which, sign = "lower", ">="
			}
			return fmt.Errorf("%s has no %s bound; every input needs both, in every alternative, as in (%s %[1]s 0.5)", name, which, sign)
		}
	}
	return nil
}
