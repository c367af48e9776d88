package subdivide

import (
	"math/big"

	"github.com/tubular/tubular/internal/numeric/interval"
)

// Stack returns the field with the functions of first, and then those of second.
func Stack(first, second Field) Field {
	if second.Outputs() == 0 {
		return first
	}
	return stack{first, second}
}

type stack [2]Field

func (s stack) Dim() int     { return s[0].Dim() }
func (s stack) Outputs() int { return s[0].Outputs() + s[1].Outputs() }

func (s stack) ExactSign(k int, x []*big.Rat) (int, bool) {
	if k < s[0].Outputs() {
		return s[0].ExactSign(k, x)
	}
	return s[1].ExactSign(k-s[0].Outputs(), x)
}

func (s stack) NewEncloser() Encloser {
	return &stackEncloser{stack: s, parts: [2]Encloser{s[0].NewEncloser(), s[1].NewEncloser()}}
}

type stackEncloser struct {
	stack
	parts  [2]Encloser
	values []interval.I
}

func (e *stackEncloser) Enclose(boxes []Box, jets []Jet) {
	for i := range boxes {
		own := jets[i*e.Outputs():][:e.Outputs()]
		e.parts[0].Enclose(boxes[i:i+1], own)
		e.parts[1].Enclose(boxes[i:i+1], own[e.stack[0].Outputs():])
	}
}

func (e *stackEncloser) Values(p Point) []interval.I {
	e.values = append(append(e.values[:0], e.parts[0].Values(p)...), e.parts[1].Values(p)...)
	return e.values
}
