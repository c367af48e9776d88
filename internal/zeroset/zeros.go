package zeroset

import (
	"context"
	"math"
	"slices"

	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/subdivide"
)

// A Root is a proved solution, at which the Jacobian is invertible.
type Root struct {
	// Box holds the root, and Alone holds no other.
	Box, Alone subdivide.Box
	Lead       Lead
	// Normal is, roughly, the gradient of the first function. Fibre makes it a unit vector.
	Normal subdivide.Point
}

// Roots lists distinct roots in lexicographic order. Any other in the box lies
// in an undecided cluster.
type Roots struct {
	Points []Root
	Leftover
}

// Topology returns each root as a component.
func (r Roots) Topology() Topology {
	t := Topology{Leftover: r.Leftover}
	for _, root := range r.Points {
		c := Component{Point: root.Box, Hull: root.Box}
		c.note(root.Lead)
		t.Components = append(t.Components, c)
	}
	return t
}

// Zeros finds the points in the box of a set with one equation for each variable.
func Zeros(ctx context.Context, s Set, box subdivide.Box, lim subdivide.Limits) Roots {
	return problem{set: s, system: ownSystem, box: box}.solve(ctx, lim)
}

func ownSystem(e *equations, b subdivide.Box, jets []subdivide.Jet) {
	for i := range b.N {
		e.set(i, &jets[i])
	}
}

// A problem is a square system of equations, made from the jets of a set's field.
// If the set has fewer equations than variables, the system adds to them.
type problem struct {
	set    Set
	system func(e *equations, b subdivide.Box, jets []subdivide.Jet)
	box    subdivide.Box
	// within, if not nil, narrows the box to a region.
	within Region
}

// A Region returns +1 if it holds the whole box, −1 if none of it, and 0 if unsure.
type Region func(subdivide.Box) int

func (p problem) place(b subdivide.Box) int {
	switch {
	case !p.box.Touches(b):
		return -1
	case p.within == nil && p.box.Holds(b):
		return 1
	case p.within == nil:
		return 0
	case p.box.Holds(b):
		return p.within(b)
	}
	return min(p.within(b), 0)
}

func (p problem) solve(ctx context.Context, lim subdivide.Limits) Roots {
	out := p.search(ctx, lim)
	var roots Roots
	enc, jets := p.set.NewEncloser(), make([]subdivide.Jet, p.set.Outputs())
	boxes := make([]subdivide.Box, len(out.Found))
	for i, r := range out.Found {
		boxes[i] = r.Box
	}
	index, unsure := subdivide.NewIndex(boxes), out.Undecided
	for i, r := range out.Found {
		// A root near a cut is found from both sides. Only boxes that touch no
		// earlier one are counted, so those counted are disjoint.
		first, repeated := true, false
		index.Touching(r.Box, func(j int) {
			if other := out.Found[j]; j < i {
				first, repeated = false, repeated || other.Alone.Holds(r.Box) || r.Alone.Holds(other.Box)
			}
		})
		enc.Enclose([]subdivide.Box{r.Box}, jets)
		switch place := min(p.place(r.Box), p.satisfied(r.Box, jets)); {
		case repeated, place < 0:
		case first && place > 0:
			r.Lead = p.set.lead(jets)
			for j, g := range jets[0].Grad[:r.Box.N] {
				r.Normal[j] = g.Mid()
			}
			roots.Points = append(roots.Points, r)
		default:
			unsure = append(unsure, r.Box)
		}
	}
	slices.SortFunc(roots.Points, func(a, b Root) int { return compareBoxes(a.Box, b.Box) })
	roots.Leftover = leftover(out, clusters(unsure))
	roots.diagnose(p.box, p.set)
	return roots
}

func (p problem) search(ctx context.Context, lim subdivide.Limits) subdivide.Outcome[Root] {
	newSolver := func(enc subdivide.Encloser) *solver {
		return &solver{problem: p, enc: enc, jets: make([]subdivide.Jet, p.set.Outputs())}
	}
	if p.set.Equations >= narrowFrom && p.set.Equations == p.box.N {
		return subdivide.WalkNarrowing(ctx, p.set, p.box, lim, func(enc subdivide.Encloser) subdivide.Narrower[Root] { return newSolver(enc).judgeAndNarrow })
	}
	return subdivide.Walk(ctx, p.set, p.box, lim, func(enc subdivide.Encloser) subdivide.Judge[Root] { return newSolver(enc).judge })
}

// satisfied judges the set's conditions at the root in b, given the jets over b.
func (p problem) satisfied(b subdivide.Box, jets []subdivide.Jet) int {
	if p.set.Equations < b.N {
		return p.set.satisfiedOn(jets)
	}
	return p.set.satisfiedAt(b, jets)
}

// compareBoxes orders boxes by the first axis on which they are apart.
func compareBoxes(a, b subdivide.Box) int {
	for j, x := range a.X[:a.N] {
		if order := x.Sub(b.X[j]).Sign(); order != 0 {
			return order
		}
	}
	return 0
}

// A solver is one goroutine's workspace for a problem.
type solver struct {
	problem
	enc  subdivide.Encloser
	jets []subdivide.Jet
	eqs  equations
}

func (s *solver) enclose(b subdivide.Box) *equations {
	s.enc.Enclose([]subdivide.Box{b}, s.jets)
	s.system(&s.eqs, b, s.jets)
	return &s.eqs
}

func (s *solver) judge(cell subdivide.Box, jets []subdivide.Jet) (subdivide.Verdict, Root) {
	s.system(&s.eqs, cell, jets)
	if s.eqs.excluded(cell.N) || s.set.satisfiedOn(jets) < 0 || s.place(cell) < 0 {
		return subdivide.Drop, Root{}
	}
	image, blurred := s.eqs.krawczyk(cell)
	if !image.Touches(cell) {
		return subdivide.Drop, Root{}
	}
	if root, ok := s.isolate(cell, image); ok {
		if !root.Box.Touches(cell) {
			return subdivide.Drop, Root{}
		}
		return subdivide.Keep, root
	}
	if blurred || steep(cell, jets[:s.set.Equations]) {
		return subdivide.GiveUp, Root{}
	}
	return subdivide.Split, Root{}
}

// isolate tries to prove that a box a little larger than the cell's image holds
// exactly one root. That box may cross the cell's faces, so a root on a cut is
// no harder than another.
func (s *solver) isolate(cell, image subdivide.Box) (Root, bool) {
	alone := image
	for j, r := range cell.Reach() {
		if j == cell.N {
			break
		}
		if !(image.X[j].Width() <= 1.5*r) {
			return Root{}, false
		}
		alone.X[j] = image.X[j].Add(interval.I{Lo: -r / 8, Hi: r / 8})
		if math.IsInf(alone.X[j].Mag(), 0) {
			return Root{}, false
		}
	}
	box, _ := s.enclose(alone).krawczyk(alone)
	if s.eqs.weaker || !inInterior(box, alone) {
		return Root{}, false
	}
	box = refine(box, func(b subdivide.Box) subdivide.Box {
		image, _ := s.enclose(b).krawczyk(b)
		return image
	})
	return Root{Box: s.settleOnFace(box), Alone: alone}, true
}

// maxRefinements is ample for a quadratic iteration with a slow start.
const maxRefinements = 60

// refine shrinks a box around the root it holds, until rounding stops it.
func refine(b subdivide.Box, image func(subdivide.Box) subdivide.Box) subdivide.Box {
	for range maxRefinements {
		next, shrunk := b.Meet(image(b)), false
		for j, x := range next.X[:b.N] {
			shrunk = shrunk || x.Width() < 0.95*b.X[j].Width() && x.Width() > 0x1p-100
		}
		if b = next; !shrunk {
			break
		}
	}
	return b
}

// settleOnFace handles a root whose box straddles a face of the search box. If
// the equations vanish exactly at a point of that face, the root is that point.
func (s *solver) settleOnFace(b subdivide.Box) subdivide.Box {
	if s.set.Equations < b.N || s.box.Holds(b) || !s.box.Touches(b) {
		return b
	}
	p := b.Centre()
	for j, x := range b.X[:b.N] {
		for _, plain := range []float64{math.Round(p[j]), s.box.X[j].Lo, s.box.X[j].Hi} {
			if x.Contains(plain) {
				p[j] = plain
			}
		}
	}
	if s.set.solvedBy(exactPoint(p, b.N)) {
		return subdivide.PointBox(b.N, p)
	}
	return b
}
