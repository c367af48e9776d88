package branch

import (
	"math"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/interval"
)

const (
	// At most trials splits are tried, with trialSteps of the tuner for each half.
	trials, trialSteps = 3, 2
	// A score counts these shares of the loss through later ranges, and of the
	// gap on the side that the bound does not use at present.
	blameShare, otherShare = 0.5, 0.1
)

// A split cuts the range of one unit. A score of 0 means that there is none.
type split struct {
	layer, unit int
	at, score   float64
}

// A chooser picks splits for the cell that its tuner has just tuned.
type chooser struct {
	*tuner
	kinks [][]float64
	// blame is the rate at which slack in a unit's output lowers the bound, by
	// widening the ranges of later units.
	blame     [][]float64
	points, h []float64
	best      []split
	scratch   multipliers
}

func newChooser(t *tuner) chooser {
	n := t.frame.Step
	c := chooser{
		tuner: t, blame: n.PerUnit(), scratch: newMultipliers(n),
		points: make([]float64, n.Units()), h: make([]float64, n.Units()),
	}
	for _, layer := range n.Hidden() {
		c.kinks = append(c.kinks, layer.Act.Kinks())
	}
	return c
}

// choose returns, of the few splits that score best, the one whose halves do
// best in a short trial. The cell's bound is given.
func (c *chooser) choose(m multipliers, bound float64) split {
	c.rank()
	for len(c.best) > 1 && c.best[len(c.best)-1].score < c.best[0].score/2 {
		c.best = c.best[:len(c.best)-1]
	}
	if len(c.best) == 0 {
		return split{}
	}
	best, top := c.best[0], 0.0
	if len(c.best) == 1 {
		return best
	}
	for _, s := range c.best {
		z := &c.z[s.layer][s.unit]
		whole, merit := *z, 1.0
		for _, half := range [2]interval.I{{Lo: whole.Lo, Hi: s.at}, {Lo: s.at, Hi: whole.Hi}} {
			*z = half
			c.scratch.set(m)
			closed := 1 - c.tune(c.scratch, trialSteps)/bound
			merit *= min(max(closed, 1e-4), 1)
		}
		*z = whole
		if merit > top {
			best, top = s, merit
		}
	}
	return best
}

// rank keeps the splits with the best scores. A unit's score is what the bound
// loses to its envelope at the split point, directly and through later ranges.
func (c *chooser) rank() {
	c.best = c.best[:0]
	for l := range c.blame {
		clear(c.blame[l])
	}
	for l := len(c.z) - 1; l >= 0; l-- {
		c.sample(l)
		for k, z := range c.z[l] {
			at := c.points[k]
			if !(z.Lo < at && at < z.Hi) || c.linear(l, k) {
				continue
			}
			side, weight := c.units[l][k].side, math.Abs(c.adjH[l][k])
			used, other := c.gap(l, k, side), c.gap(l, k, 1-side)
			loss := weight*used + blameShare*c.blame[l][k]*(used+other)
			c.offer(split{l, k, at, loss + otherShare*weight*other})
			c.passBlame(l, k, loss/(z.Hi-z.Lo))
		}
	}
	c.work += 2 * c.passWork[len(c.z)]
}

// slack returns how much of the bound is lost to envelopes, at the split points.
func (c *chooser) slack() float64 {
	sum := 0.0
	for l := range c.z {
		c.sample(l)
		for k, adj := range c.adjH[l] {
			sum += math.Abs(adj) * c.gap(l, k, c.units[l][k].side)
		}
	}
	c.work += unitWork * int64(len(c.h))
	return sum
}

// sample evaluates layer l at its split points.
func (c *chooser) sample(l int) {
	n := len(c.z[l])
	for k, z := range c.z[l] {
		c.points[k] = splitPoint(z, c.kinks[l])
	}
	c.net.Layers[l].Act.Eval(c.h[:n], nil, c.points[:n])
}

// gap returns the height of the curve over its envelope at a unit's sample.
func (c *chooser) gap(l, k, side int) float64 {
	o, z := c.outline(l, k, side), c.points[k]
	slope, floor := lineWith(o, slopeAt(o, z))
	return max(0, signs[side]*c.h[k]-slope*z-floor)
}

// passBlame charges the units that unit k of layer l reads, at a rate for each
// unit of its width.
func (c *chooser) passBlame(l, k int, rate float64) {
	for _, term := range c.net.Layers[l].Terms {
		if term.From == graph.Input || rate == 0 {
			continue
		}
		blame := c.blame[term.From]
		row := term.W.Row(k)
		for p, j := range row.Cols {
			blame[j] += rate * math.Abs(row.Val[p])
		}
	}
}

// offer keeps the split if it is among the best.
func (c *chooser) offer(s split) {
	if !(s.score > 0) {
		return
	}
	if len(c.best) < trials {
		c.best = append(c.best, s)
	}
	i := len(c.best) - 1
	if s.score < c.best[i].score {
		return
	}
	for ; i > 0 && c.best[i-1].score < s.score; i-- {
		c.best[i] = c.best[i-1]
	}
	c.best[i] = s
}

// splitPoint is the kink nearest the middle of z or, if it has none, the middle.
func splitPoint(z interval.I, kinks []float64) float64 {
	middle := z.Lo/2 + z.Hi/2
	at, distance := middle, math.Inf(1)
	for _, kink := range kinks {
		if d := math.Abs(kink - middle); z.Lo < kink && kink < z.Hi && d < distance {
			at, distance = kink, d
		}
	}
	return at
}
