package zeroset

import (
	"math"
	"slices"

	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/subdivide"
)

// A Cause is the likely reason why a cluster of cells is undecided. It proves nothing.
type Cause int

// The causes, from the most to the least pressing.
const (
	Stopped    Cause = iota // the search was interrupted
	OutOfCells              // the budget ran out
	Unbounded               // a value or a slope is not finite there
	Kink                    // the function may have a corner there
	Rounding                // terms cancel, and leave noise over a wide region
	Singular                // the gradients may be zero or dependent
	OnFace                  // the set is regular, but touches a face of the box
	OnEdge                  // the set is regular, but touches the edge of a condition
	Degenerate              // the set is regular: a fibre is not, or two pieces nearly touch
)

// noisyWidth is the relative width beyond which a cluster is put down to rounding.
// A double root leaves about 1e-8 undecided, and a triple root 1e-5.
const noisyWidth = 1e-4

// diagnose names the cause of each cluster.
func (l *Leftover) diagnose(box subdivide.Box, parts ...Set) {
	const examined = 64 // clusters; more would add no new cause
	switch {
	case l.Complete():
	case l.Interrupted:
		l.Causes = []Cause{Stopped}
	case l.OutOfCells:
		l.Causes = []Cause{OutOfCells}
	default:
		for _, s := range parts {
			enc, jets := s.NewEncloser(), make([]subdivide.Jet, s.Outputs())
			for _, cluster := range l.Undecided[:min(len(l.Undecided), examined)] {
				if enc.Enclose([]subdivide.Box{cluster}, jets); !s.excludedOn(jets) {
					l.Causes = append(l.Causes, s.cause(box, cluster, jets))
				}
			}
		}
		slices.Sort(l.Causes)
		l.Causes = slices.Compact(l.Causes)
	}
}

func (s Set) cause(box, cluster subdivide.Box, jets []subdivide.Jet) Cause {
	equations, reach, centre := jets[:s.Equations], cluster.Reach(), cluster.Centre()
	wide := false
	for j := range cluster.N {
		wide = wide || reach[j] > noisyWidth*max(math.Abs(centre[j]), 1)
	}
	switch {
	case slices.ContainsFunc(equations, func(j subdivide.Jet) bool { return !finite(j.Grad[:box.N]) }):
		return Unbounded
	case slices.ContainsFunc(equations, func(j subdivide.Jet) bool { return !j.Smooth }):
		return Kink
	case !independent(cluster, equations) && wide:
		return Rounding
	case !independent(cluster, equations):
		return Singular
	case !inInterior(cluster, box):
		return OnFace
	case s.satisfiedOn(jets) == 0:
		return OnEdge
	}
	return Degenerate
}

func finite(values []interval.I) bool {
	return !slices.ContainsFunc(values, func(x interval.I) bool { return !(x.Mag() <= math.MaxFloat64) })
}
