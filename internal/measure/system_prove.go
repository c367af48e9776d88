package measure

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/measure/screen"
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/numeric/kernel"
	"github.com/tubular/tubular/internal/subdivide"
)

// A systemProver checks what its solver finds. The proofs are under "Several
// formulas" in docs/proofs/sampling.md.
type systemProver struct {
	*systemSolver
	k int
	// each holds a decider for every equation, which shares the solver's tool.
	each []*formulaDecider
	// gradients holds an enclosure for each equation, by the coordinates of the step.
	gradients [][]interval.I
}

func (s system) newProver() *systemProver {
	p := &systemProver{systemSolver: s.newSolver(new(float64)), k: s[0].k}
	for i, f := range s {
		p.each = append(p.each, f.newFormulaDecider())
		p.tools[i], p.gradients = p.each[i].formulaTool, append(p.gradients, make([]interval.I, p.k))
	}
	return p
}

func (s system) newDecider() decider { return s.newProver() }
func (s system) newPatcher() patcher { return s.newProver() }

// defect bounds the largest row sum of |I − gradients·inverse|, and its Frobenius norm.
func (p *systemProver) defect(inverse kernel.Mat) (rowSum, frobenius float64) {
	var squares interval.I
	for i, gradient := range p.gradients {
		var sum interval.I
		for j := range p.gradients {
			var entry interval.I
			for a, g := range gradient {
				entry = entry.Add(g.Scale(inverse.Row(a)[j]))
			}
			if i == j {
				entry = entry.Shift(-1)
			}
			sum, squares = sum.Add(entry.Abs()), squares.Add(entry.Sqr())
		}
		rowSum = max(rowSum, sum.Hi)
	}
	return rowSum, rootUp(squares.Hi)
}

// zeroWithin returns a distance from p.y within which a common zero is proved to
// lie, or +Inf. The solver must have been linearised there.
func (p *systemProver) zeroWithin() float64 {
	residual, longest := kernel.Tiny, 0.0
	for i, t := range p.tools {
		residual = max(residual, t.ev.Enclose(t.around(p.y, 0)).Scale(p.scales[i]).Mag())
	}
	for a := range p.k {
		longest = max(longest, kernel.AbsSum(p.inverse.Row(a)))
	}
	// Newton's map takes the cube of half side 2·residual into itself if it contracts by a half.
	side := interval.Up(2 * residual * longest * (1 + interval.Gamma(len(p.tools)+4)))
	for i, t := range p.tools {
		t.ev.EncloseGradient(t.g, t.around(p.y, side))
		for a, g := range t.inSteps(p.gradients[i]) {
			p.gradients[i][a] = g.Scale(p.scales[i])
		}
	}
	if rowSum, _ := p.defect(p.inverse); !(rowSum <= 0.5) {
		return math.Inf(1)
	}
	return interval.Up(side * rootUp(float64(p.k)))
}

// exactZero is that of one formula, for all of them. Each picks the same fraction for a coordinate.
func (p *systemProver) exactZero(sides []interval.I) bool {
	found := slices.Clone(sides)
	for a, side := range sides {
		found[a] = interval.Point(side.Mid())
	}
	for _, t := range p.tools {
		own := slices.Clone(sides)
		if !t.exactZero(own) {
			return false
		}
		for _, a := range t.axes {
			found[a.step] = own[a.step]
		}
	}
	copy(sides, found)
	return true
}

func (p *systemProver) decide(ctx context.Context, out []screen.Bracket, points, radii kernel.Mat, _ float64) error {
	for i := range out {
		b, x := &out[i], points.Row(i)
		*b = screen.NoBracket()
		if slices.ContainsFunc(p.tools, func(t *formulaTool) bool { return classOf(t.ev.Enclose(t.around(x, 0))) >= 0 }) {
			b.Class = 0
		}
		// In few directions a tree of patches finds the distances.
		if p.k > maxDirections && ctx.Err() == nil {
			p.settle(b, x, radii.Row(i))
		}
	}
	return nil
}

// settle tries each equation alone, whose zeros hold the common ones, and then the nearest common zero.
func (p *systemProver) settle(b *screen.Bracket, x, radii []float64) {
	open := func() float64 { return b.LargestOpen(radii, math.Inf(1)) }
	for _, d := range p.each {
		if r := open(); r > 0 {
			alone := screen.NoBracket()
			d.expand(&alone, x, radii, d.bends(d.around(x, screen.Outer(r))))
			b.Lower = max(b.Lower, alone.Lower)
		}
	}
	if copy(p.y, x); open() <= 0 {
		return
	}
	distance := p.nearest(x, math.Inf(1))
	if p.polish(2); distance < open() {
		b.Upper = min(b.Upper, interval.Up(screen.Separation(p.y, x)+p.zeroWithin()))
	}
	lambdas, zero := p.multipliers(x), slices.Clone(p.y)
	for r := b.LargestOpen(radii, distance); r > 0; r = b.LargestOpen(radii, r) {
		if outer := screen.Outer(r); p.clears(x, zero, lambdas, outer, min(1, outer/distance)) {
			b.Lower = outer
		}
	}
	if r := open(); r > 0 {
		p.touch(b, x, r)
	}
}

// touch looks for an exact zero within r of x, where the equations are dependent.
func (p *systemProver) touch(b *screen.Bracket, x []float64, r float64) {
	const steps, width = 30, 1e-6
	copy(p.y, x)
	p.polish(steps)
	sides := make([]interval.I, p.k)
	for a, y := range p.y {
		sides[a] = interval.Ball(y, width*r)
	}
	if !(separation(p.y, x) < r) || !p.exactZero(sides) {
		return
	}
	var square interval.I
	for a, side := range sides {
		square = square.Add(side.Shift(-x[a]).Sqr())
	}
	b.Upper = min(b.Upper, rootUp(square.Hi))
}

// clears reports whether no common zero lies within r of x. It expands the Lagrangian
// about the point at the given share of the way to a nearest zero, whose multipliers are lambdas.
func (p *systemProver) clears(x, zero, lambdas []float64, r, share float64) bool {
	floats.AddScaledTo(p.y, x, share, floats.SubTo(p.step, zero, x))
	reach := max(r, screen.Separation(p.y, x))
	var value, bend interval.I
	gradient := make([]interval.I, p.k)
	for i, d := range p.each {
		bend = bend.Add(d.bends(d.around(x, reach)).Scale(lambdas[i]))
		value = value.Add(d.ev.EncloseGradient(d.g, d.around(p.y, 0)).Scale(lambdas[i]))
		for a, g := range d.inSteps(p.gradients[i]) {
			gradient[a] = gradient[a].Add(g.Scale(lambdas[i]))
		}
	}
	return lagrangian(x, p.y, value, gradient, share, -bend.Lo) > interval.Point(r).Sqr().Hi
}

func (p *systemProver) patchOf(c cell) patch {
	const newtonSteps = 6
	out := patch{cell: c, class: 0, reach: math.Inf(1)}
	box, centre := c.box(p.k), c.centre()
	jets := p.jets(box)
	if jets == nil {
		return out
	}
	copy(p.y, centre[:])
	found := p.polish(newtonSteps) && separation(p.y, centre[:p.k]) < 2*c.halfDiagonal()
	if found && classOf(combination(jets, p.multipliers(centre[:p.k]), box).Value) >= 0 {
		return out
	}
	if out.class = -1; found {
		copy(out.base[:], p.y)
		out.reach = p.zeroWithin()
		p.flatten(&out)
	}
	if sides := box.X[:p.k]; !out.regular && math.IsInf(out.reach, 1) && p.exactZero(sides) {
		out.witness(cellOf(sides))
	}
	return out
}

// jets returns those of the equations over a box, or nil if one of them has no zero there.
func (p *systemProver) jets(box subdivide.Box) (jets []subdivide.Jet) {
	for _, t := range p.tools {
		pair, jet := t.margin(box)
		if pair[0] == pair[1] {
			return nil
		}
		jets = append(jets, jet)
	}
	return jets
}

// combination returns the jet of a weighted sum, in which what the terms share cancels.
func combination(jets []subdivide.Jet, weights []float64, box subdivide.Box) subdivide.Jet {
	sum := subdivide.Jet{Smooth: true}
	for i := range jets {
		sum = sum.Less(-weights[i], &jets[i], box)
	}
	return sum
}

// flatten makes a patch regular, if the gradients are independent between its cell
// and its base. It works with combinations whose gradients are about orthonormal.
func (p *systemProver) flatten(c *patch) {
	box, count := c.cell.box(p.k).Hull((&cell{c.base, c.base}).box(p.k)), len(p.tools)
	jets, values := make([]subdivide.Jet, count), make([]interval.I, count)
	for i, t := range p.tools {
		_, jets[i] = t.margin(box)
		values[i] = t.ev.Enclose(t.around(p.y, 0))
	}
	weights, inverse, turns := p.orthonormal(), kernel.NewMat(p.k, count), make([]float64, count)
	for i := range count {
		jet := combination(jets, weights.Row(i), box)
		copy(p.gradients[i], jet.Grad[:])
		var turn interval.I
		for j, w := range weights.Row(i) {
			turn = turn.Add(values[j].Scale(w))
		}
		for a, g := range p.gradients[i] {
			turn = turn.Add(interval.Ball(0, g.Width()).Mul(c.cell.side(a).Shift(-c.base[a])))
			inverse.Row(a)[i] = g.Mid()
		}
		turns[i] = turn.Mag()
	}
	_, defect := p.defect(inverse)
	_, far := c.cell.squaredRange(&c.base)
	across := graph.Norm(turns) * graph.Norm(inverse.Data) * (1 + roundoff)
	length := c.along(inverse) + across
	c.spread = min(far, length*length)*(1+roundoff) + 0x1p-1000
	c.normalPart = min(across/(1-defect)*(1+roundoff), rootUp(c.spread))
	c.regular = defect < 0.9 && c.spread+c.normalPart <= 0x1p1000
}

// along bounds |(I − N·Nᵀ)·(y − base)| over the patch's cell.
func (c *patch) along(n kernel.Mat) float64 {
	var square interval.I
	for a := range n.Rows {
		var part interval.I
		for b := range n.Rows {
			var entry interval.I
			if a == b {
				entry = interval.Point(1)
			}
			for i, x := range n.Row(a) {
				entry = entry.Sub(interval.Point(x).Scale(n.Row(b)[i]))
			}
			part = part.Add(entry.Mul(c.cell.side(b).Shift(-c.base[b])))
		}
		square = square.Add(part.Sqr())
	}
	return rootUp(square.Hi)
}
