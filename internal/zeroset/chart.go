package zeroset

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/subdivide"
)

// A chart proves that a basic set is connected near a cell. Over the free axes the
// equations' zeros are a graph, and one step along it leads from every point of the
// set into a convex part where all inequalities hold: docs/proofs/geometry.md, "Charts".
type chart struct {
	// Every point of the set in near, which is a little larger than cell, lies in the
	// component of the point in witness.
	cell, near, witness subdivide.Box
	// region holds the graph over near, and no other zero.
	region    subdivide.Box
	dependent axes
	lead      Lead // on the cell
	// leaves is set if that component is proved to meet a face of the box, and
	// open if it may. It is cut if it may end at a condition.
	leaves, open, cut bool
}

// overlap is how far a chart reaches beyond its cell, as a share of the cell's width.
const overlap = 1.0 / 8

// A charter is one goroutine's workspace for the charts of a set with at most one case.
type charter struct {
	Set
	box     subdivide.Box
	enc     subdivide.Encloser
	jets    []subdivide.Jet
	eqs     equations
	reducer reducer
}

func newCharter(s Set, box subdivide.Box, enc subdivide.Encloser) *charter {
	return &charter{Set: s, box: box, enc: enc, jets: make([]subdivide.Jet, s.Outputs())}
}

func (c *charter) judge(cell subdivide.Box, jets []subdivide.Jet) (subdivide.Verdict, chart) {
	if c.excludedOn(jets) {
		return subdivide.Drop, chart{}
	}
	verdict := c.reducer.exclude(cell, jets[:c.Equations])
	if verdict != subdivide.Drop && c.Equations <= cell.N {
		ch := chart{cell: cell, near: inflate(cell, overlap), dependent: c.reducer.dependent, lead: c.lead(jets)}
		image := c.system(cell, jets, ch.dependent).graph(cell, ch.dependent)
		all := c.inequalities(cell, cell, jets)
		if !image.Touches(cell) || slices.ContainsFunc(all, inequality.fails) {
			return subdivide.Drop, chart{}
		}
		if c.complete(&ch, image) {
			return subdivide.Keep, ch
		}
		if slices.ContainsFunc(all, func(q inequality) bool { return q.stuck }) {
			verdict = subdivide.GiveUp
		}
	}
	return verdict, chart{}
}

// system completes the equations with x[a] = t[a] for each free axis, for every t in b.
func (c *charter) system(b subdivide.Box, jets []subdivide.Jet, dependent axes) *equations {
	k, reach := 0, b.Reach()
	for a := range b.N {
		if dependent.has(a) {
			c.eqs.set(a, &jets[k])
			k++
			continue
		}
		c.eqs.at[a], c.eqs.jacobian[a] = interval.Within(reach[a]), [maxDim]interval.I{}
		c.eqs.jacobian[a][a] = interval.Point(1)
	}
	return &c.eqs
}

func (c *charter) enclose(b subdivide.Box, dependent axes) *equations {
	c.enc.Enclose([]subdivide.Box{b}, c.jets)
	return c.system(b, c.jets, dependent)
}

// graph returns a box that holds every zero in b, and has b's free sides.
func (e *equations) graph(b subdivide.Box, dependent axes) subdivide.Box {
	image, _ := e.krawczyk(b)
	return withSides(b, image, dependent)
}

// withSides returns b, with the sides of other along some axes.
func withSides(b, other subdivide.Box, along axes) subdivide.Box {
	for a := range b.N {
		if along.has(a) {
			b.X[a] = other.X[a]
		}
	}
	return b
}

func inflate(b subdivide.Box, share float64) subdivide.Box {
	for a, x := range b.X[:b.N] {
		b.X[a] = x.Add(interval.Ball(0, share*x.Width()))
	}
	return b
}

// maxStretch limits how much longer a graph's box may be than the box that it is
// over, for the test to be worth its cost.
const maxStretch = 12

// cover proves that a region holds exactly one zero over each point of base's free
// sides. The region holds base, and image holds the zeros. It leaves their jets in c.
func (c *charter) cover(base, guess subdivide.Box, dependent axes) (region, image subdivide.Box, ok bool) {
	image = guess
	for _, margin := range []float64{0.5, 0.25} {
		region = withSides(base, base.Hull(inflate(image, margin)), dependent)
		for a := range base.N {
			if !(region.X[a].Width() <= maxStretch*base.X[a].Width()) {
				return region, image, false
			}
		}
		image = c.enclose(region, dependent).graph(region, dependent)
		if inInteriorAlong(image, region, dependent) {
			return region, image, true
		}
	}
	return region, image, false
}

// complete fills in a chart, given a guess at the graph over its cell.
func (c *charter) complete(ch *chart, guess subdivide.Box) bool {
	region, image, ok := c.cover(ch.near, guess, ch.dependent)
	if ch.region = region; !ok {
		return false
	}
	before := c.inequalities(region, image, c.jets)
	if !slices.ContainsFunc(before, inequality.active) {
		ch.witness = c.pointOver(ch.near.Centre(), image, ch.dependent)
		return true
	}
	tangents := c.eqs.preconditioner(region.N)
	step, ok := inwardStep(ch, before, &tangents)
	return ok && c.findEnds(ch, before, &tangents) && c.follow(ch, image, before, step)
}

// slopesAlong returns, roughly, the gradient of q along the graph, by the free axes.
func slopesAlong(ch *chart, q *inequality, tangents *[maxDim][maxDim]float64) (g subdivide.Point) {
	for a := range ch.cell.N {
		for i := 0; i < ch.cell.N && !ch.dependent.has(a); i++ {
			g[a] += q.grad[i].Mid() * tangents[i][a]
		}
	}
	return g
}

// perceptronSteps finds a direction into any cone that is wider than a few degrees.
const perceptronSteps = 256

// inwardStep proposes a step along the graph that would make every inequality hold.
func inwardStep(ch *chart, all []inequality, tangents *[maxDim][maxDim]float64) (step subdivide.Point, ok bool) {
	var normals []subdivide.Point // in units of the cell's reach
	var deficits []float64
	reach := ch.near.Reach()
	for i := range all {
		if g := slopesAlong(ch, &all[i], tangents); all[i].active() {
			floats.Mul(g[:], reach[:])
			length := floats.Norm(g[:], 2)
			floats.Scale(1/length, g[:])
			normals, deficits = append(normals, g), append(deficits, 0.5-all[i].value.Lo/length)
		}
	}
	direction, rates := normals[0], make([]float64, len(normals))
	for range min(len(normals)-1, 1)*perceptronSteps + 1 {
		for i := range normals {
			rates[i] = floats.Dot(normals[i][:], direction[:])
		}
		step = direction
		floats.Add(direction[:], normals[floats.MinIdx(rates)][:])
	}
	length := 1.5 * floats.Max(floats.DivTo(deficits, deficits, rates))
	for a := range step {
		step[a] *= length * reach[a]
	}
	free := step
	for i := range ch.cell.N {
		step[i] = floats.Dot(tangents[i][:], free[:])
	}
	return step, floats.Min(rates) > 0 && floats.Norm(step[:], 1) <= math.MaxFloat64
}

// findEnds looks at the corner where each active inequality is least. Unless one
// fails there, the set may not end here at all, and a smaller cell will tell.
func (c *charter) findEnds(ch *chart, all []inequality, tangents *[maxDim][maxDim]float64) (found bool) {
	for i := range all {
		if !all[i].active() {
			continue
		}
		ch.open, ch.cut = ch.open || all[i].face, ch.cut || !all[i].face && !all[i].inner
		lowest := 0
		for a, slope := range slopesAlong(ch, &all[i], tangents) {
			if slope < 0 {
				lowest |= 1 << a
			}
		}
		p := c.pointOver(corner(ch.near, lowest), ch.region, ch.dependent)
		if there := c.inequalitiesAt(p); there[i].fails() {
			found = true
			ch.leaves = ch.leaves || all[i].face && !slices.ContainsFunc(there, func(q inequality) bool { return !q.face && q.active() })
		}
	}
	return found
}

// follow proves that the step raises every inequality that could fail, and that
// all hold at its end. Before lists them over the graph's box at the start.
func (c *charter) follow(ch *chart, start subdivide.Box, before []inequality, step subdivide.Point) bool {
	end, target := ch.near, ch.near.Centre()
	for a, x := range ch.near.X[:end.N] {
		end.X[a], start.X[a], target[a] = x.Shift(step[a]), start.X[a].Hull(start.X[a].Shift(step[a])), target[a]+step[a]
		if !ch.dependent.has(a) && !(interval.Point(x.Lo).Shift(step[a]).Hi <= target[a] && target[a] <= interval.Point(x.Hi).Shift(step[a]).Lo) {
			return false
		}
	}
	region, image, ok := c.cover(withSides(ch.near.Hull(end), ch.region.Hull(start), ch.dependent), start, ch.dependent)
	if !ok {
		return false
	}
	change, ok := c.eqs.displacement(step, ch)
	for i, q := range c.inequalities(region, image, c.jets) {
		var rise interval.I
		for a, g := range q.grad[:end.N] {
			rise = rise.Add(g.Mul(change.X[a]))
		}
		ok = ok && (!q.active() || rise.Lo > 0 && before[i].value.Add(rise).Lo > 0)
	}
	if ok {
		ch.witness = c.pointOver(target, image, ch.dependent)
	}
	return ok
}

// displacement encloses how a point of the graph moves if its free coordinates take
// the step. Any chord d of the graph has J·d = 0 for a matrix J of the enclosure.
func (e *equations) displacement(step subdivide.Point, ch *chart) (subdivide.Box, bool) {
	const refinements = 4
	reach, size := ch.near.Reach(), 0.0
	for a := range ch.near.N {
		size = max(size, math.Abs(step[a])/reach[a])
	}
	change, linear := subdivide.PointBox(ch.near.N, step), *e
	change = withSides(change, inflateBy(change, reach, 4*size), ch.dependent)
	for round := range refinements {
		for i := range change.N {
			linear.at[i] = interval.I{}
			for a, x := range change.Centre() {
				if ch.dependent.has(i) && a < change.N {
					linear.at[i] = linear.at[i].Add(e.jacobian[i][a].Scale(x))
				}
			}
		}
		image := linear.graph(change, ch.dependent)
		if round == 0 && !inInteriorAlong(image, change, ch.dependent) {
			return change, false
		}
		change = change.Meet(image)
	}
	return change, true
}

func inflateBy(b subdivide.Box, reach subdivide.Point, factor float64) subdivide.Box {
	for a := range b.N {
		b.X[a] = b.X[a].Add(interval.Ball(0, factor*reach[a]))
	}
	return b
}

// pointOver encloses the zero with the free coordinates of t, given a box that holds it and no other.
func (c *charter) pointOver(t subdivide.Point, holder subdivide.Box, dependent axes) subdivide.Box {
	const stalled, newtonSteps, share = 0.01, 12, 1e-6
	image := func(b subdivide.Box) subdivide.Box { return c.enclose(b, dependent).graph(b, dependent) }
	whole := withSides(subdivide.PointBox(holder.N, t), holder, dependent)
	b := refine(whole, image)
	reach, left := whole.Reach(), b.Reach()
	if !(floats.Max(left[:b.N]) > stalled*floats.Max(reach[:b.N])) {
		return b
	}
	// Slopes that vary widely keep the box from shrinking. Any zero that is proved inside it is the one.
	guess := subdivide.PointBox(b.N, b.Centre())
	for range newtonSteps {
		next := image(guess).Centre()
		for a, x := range b.X[:b.N] {
			next[a] = min(max(next[a], x.Lo), x.Hi)
		}
		guess = withSides(whole, subdivide.PointBox(b.N, next), dependent)
	}
	if small := withSides(whole, inflateBy(guess, reach, share), dependent); whole.Holds(small) && inInteriorAlong(image(small), small, dependent) {
		return refine(small, image)
	}
	return b
}

// maxContactCells limits the search of one contact. Only a set that grazes it needs more.
const maxContactCells = 200

// meets returns +1 if the components of two charts are proved to be the same, −1
// if their cells are proved to share no point of the set, and otherwise 0.
func (c *charter) meets(a, b *chart) int {
	queue := []subdivide.Box{a.cell.Meet(b.cell)}
	for i := 0; i < len(queue); i++ {
		part := queue[i]
		if image := c.enclose(part, a.dependent).graph(part, a.dependent); c.excludedOn(c.jets) || !image.Touches(part) {
			continue
		}
		if p := c.pointOver(part.Centre(), a.region, a.dependent); b.near.Holds(p) && !slices.ContainsFunc(c.inequalitiesAt(p), inequality.active) {
			return 1
		}
		lo, hi, ok := part.CutLongest(a.cell)
		if queue = append(queue, lo, hi); !ok || len(queue) > maxContactCells {
			return 0
		}
	}
	return -1
}
