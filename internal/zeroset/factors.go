package zeroset

import (
	"context"

	"github.com/tubular/tubular/internal/subdivide"
)

// Disjoint reports whether it can prove that no two functions of the field share a zero in the box.
func Disjoint(ctx context.Context, f subdivide.Field, box subdivide.Box, lim subdivide.Limits) bool {
	out := subdivide.Walk(ctx, f, box, lim, func(subdivide.Encloser) subdivide.Judge[struct{}] {
		var r reducer
		return func(cell subdivide.Box, jets []subdivide.Jet) (subdivide.Verdict, struct{}) {
			for i := range jets {
				for j := 0; j < i && jets[i].Value.Sign() == 0; j++ {
					if verdict := r.exclude(cell, []subdivide.Jet{jets[j], jets[i]}); verdict != subdivide.Drop {
						return verdict, struct{}{}
					}
				}
			}
			return subdivide.Drop, struct{}{}
		}
	})
	return len(out.Undecided) == 0
}

// Append adds the components of a set that shares no point with t's.
func (t *Topology) Append(other Topology) {
	for _, face := range other.Faces {
		for i := range face.Vertices {
			face.Vertices[i] += len(t.Vertices)
		}
		face.Component += len(t.Components)
		t.Faces = append(t.Faces, face)
	}
	t.Components, t.Vertices = append(t.Components, other.Components...), append(t.Vertices, other.Vertices...)
	t.add(other.Leftover)
}
