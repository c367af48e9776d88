package measure

import (
	"context"
	"math"

	"github.com/tubular/tubular/internal/measure/screen"
	"github.com/tubular/tubular/internal/numeric/kernel"
)

const (
	// maxCharts bounds the memory of an atlas, to some 100 MB.
	maxCharts = 1 << 19
	// locateWork is the work that a block of samples may spend on fine charts.
	locateWork = 2e7
	// coarseCharts is how many others it may use. Later blocks mostly use the same.
	coarseCharts = 1 << 15
	// sampleVisits is how often one sample may descend from a chart to its halves.
	sampleVisits = 1 << 12
)

// A locator settles samples in few directions with an atlas. The charts serve
// sample after sample, so most cost a short walk and no enclosure.
type locator struct {
	*Problem
	atlas *atlas
	scale float64 // of the distribution

	block int64
	// budget and coarse are the fine and other charts that this block may still pay for.
	budget, coarse float64
	done           <-chan struct{}
	// The question at hand.
	at           cell
	bracket      *screen.Bracket
	radius, blur float64
	visits       float64 // that the sample has left
}

// chartCost is the work of surveying one chart.
func (p *Problem) chartCost() float64 { return 2000 + 10*float64(p.Space.K)*p.Subject.cost() }

func newLocator(p *Problem) *locator {
	l := &locator{Problem: p}
	for i := range p.Space.K {
		l.scale = max(l.scale, p.Space.spread(i))
	}
	return l
}

// settle tries every radius that is still open in a block of samples.
func (l *locator) settle(ctx context.Context, out []screen.Bracket, points, radii kernel.Mat, effort float64) {
	if l.atlas == nil || l.atlas.charts > maxCharts/4 {
		l.atlas = l.newAtlas(l.support(), l.Levels)
	}
	l.block++
	l.budget = min(max(locateWork/l.chartCost(), 200)*effort, maxCharts/4)
	l.coarse, l.done = min(coarseCharts*max(1, effort), maxCharts/2), ctx.Done()
	for i := range out {
		copy(l.at.lo[:], points.Row(i))
		l.at.hi, l.bracket, l.visits = l.at.lo, &out[i], sampleVisits*max(1, effort)
		for r := out[i].LargestOpen(radii.Row(i), math.Inf(1)); r > 0 && ctx.Err() == nil; r = out[i].LargestOpen(radii.Row(i), r) {
			l.settleRadius(r)
		}
	}
}

// settleRadius walks the atlas with ever finer charts.
func (l *locator) settleRadius(r float64) {
	const passes, finer = 10, 5
	around := l.at.grown(l.Space.K, screen.Outer(r))
	covered := l.atlas.root.cell.holds(&around)
	l.radius, l.blur = r, min(r, l.scale)/4
	for range passes {
		if l.clears(&l.atlas.root) {
			if covered {
				l.bracket.Lower = screen.Outer(r)
			}
			return
		}
		if l.bracket.Within(r) || l.budget <= 0 || l.coarse <= 0 {
			return
		}
		l.blur /= finer
	}
}

// clears reports whether the sample's nearest boundary point, if it is in the
// chart, is beyond the radius. On the way it notes witnesses.
func (l *locator) clears(c *chart) bool {
	outer := screen.Outer(l.radius)
	if c.class >= 0 || l.at.gapTo(&c.cell) >= outer {
		return true
	}
	lower, upper := c.distances(&l.at)
	if upper < l.bracket.Upper {
		l.bracket.Upper = upper
	}
	if lower >= outer {
		return true
	}
	if l.bracket.Within(l.radius) || !l.affords(c) {
		return false
	}
	kids := l.atlas.expand(c)
	if kids == nil {
		return false
	}
	near, far := &kids[0], &kids[1]
	if l.at.gapTo(&far.cell) < l.at.gapTo(&near.cell) {
		near, far = far, near
	}
	cleared := l.clears(near)
	return !l.bracket.Within(l.radius) && l.clears(far) && cleared
}

// affords reports whether the chart is to be expanded. A block pays once for each
// chart, whether or not an earlier block has left it in the atlas.
func (l *locator) affords(c *chart) bool {
	if l.visits <= 0 || !(c.blur(l.radius) > l.blur) {
		return false
	}
	if l.visits--; c.stamp == l.block {
		return true
	}
	purse := &l.budget
	if c.cell.halfDiagonal() > max(l.radius, l.scale/4)/8 {
		purse = &l.coarse
	}
	select {
	case <-l.done:
		*purse = 0
	default:
	}
	if *purse <= 0 {
		return false
	}
	*purse -= 2
	c.stamp = l.block
	return true
}
