package measure

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/tubular/tubular/internal/measure/lipschitz"
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/numeric/kernel"
)

// Margins is what the bounds of docs/proofs/concentration.md need to know of the
// margin of the centre's class over each rival, under Gaussian noise.
type Margins struct {
	// Lipschitz holds proved constants, of the network in which so many Units are
	// continued as straight lines beyond what they reach within Radius of the centre.
	Lipschitz []float64
	Units     int
	Radius    float64
	// Mean holds lower bounds on the means. It is nil for more than one hidden layer.
	Mean []float64
	// Least holds lower bounds on the least of so many Samples. It is nil if there are none.
	Least   []float64
	Samples int64
}

// margins returns nil unless the network's constants can be proved.
func (p *Problem) margins(ctx context.Context, s *netSubject, class int, samples int64) *Margins {
	if !lipschitz.Serves(s.net) {
		return nil
	}
	m := &Margins{Samples: min(samples, int64(marginWork*p.Effort/s.cost()))}
	if m.Samples > 0 {
		m.Least = p.leastMargins(ctx, s, class, m.Samples)
	}
	means := lipschitz.Means(s.net, p.Space.Size)
	for _, mean := range means {
		m.Mean = append(m.Mean, means[class].Sub(mean).Lo)
	}
	// Where samples have crossed the boundary, only the means can give a bound.
	guide := m.Least
	if guide == nil || slices.Min(guide) <= 0 {
		guide = m.Mean
	}
	rivals, distance := p.nearestFirst(class, guide)
	m.Radius = max(lipschitz.MeanReach*1.01*p.Space.Size, radiusShare*distance+radiusMargin*p.Space.Size)
	net := lipschitz.New(s.net, m.Radius)
	search := net.NewSearch(class)
	if search == nil {
		return nil
	}
	p.tightenConstants(ctx, search, rivals, guide)
	m.Lipschitz, m.Units = slices.Delete(search.Constants, class, class+1), net.Continued
	if ctx.Err() != nil || !(slices.Max(m.Lipschitz) <= math.MaxFloat64) {
		return nil
	}
	jump := 2 * deviation(s.net)
	m.Mean, m.Least = overRivals(m.Mean, class, jump), overRivals(m.Least, class, jump)
	return m
}

// nearestFirst orders the rivals by their margin over its slope at the centre, and
// returns the least such distance. There are none if a margin is not positive.
func (p *Problem) nearestFirst(class int, margins []float64) (rivals []int, least float64) {
	s, distances := p.Subject.newProjector(), make([]float64, len(margins))
	s.scores(make([]float64, p.Space.K))
	for j, margin := range margins {
		if j != class {
			rivals, distances[j] = append(rivals, j), margin/s.slope(class, j)
		}
	}
	slices.SortStableFunc(rivals, func(a, b int) int { return cmp.Compare(distances[a], distances[b]) })
	if rivals == nil || !(distances[rivals[0]] > 0) {
		return nil, 0
	}
	return rivals, min(distances[rivals[0]], math.MaxFloat32*p.Space.Size)
}

// overRivals drops the class's own entry from a list of margins, and lowers the others.
func overRivals(margins []float64, class int, by float64) (out []float64) {
	for j, margin := range margins {
		if j != class {
			out = append(out, interval.Down(margin-by))
		}
	}
	return out
}

// leastMargins bounds from below the least margin over each rival, among samples of their own.
func (p *Problem) leastMargins(ctx context.Context, s *netSubject, class int, samples int64) []float64 {
	least := slices.Repeat([]float64{math.Inf(1)}, s.net.Classes())
	batch := s.screen().Clone()
	var points kernel.Mat
	for block := int64(0); block < blocks(samples); block++ {
		// No later sample can make a bound of a margin that is not positive.
		if ctx.Err() != nil || slices.Min(least) <= 0 {
			clear(least)
			break
		}
		rng := stream(p.Seed, forMargins, uint64(block))
		points.Resize(int(min(blockSize, samples-block*blockSize)), p.Space.K)
		for i := range points.Rows {
			p.Space.draw(rng, points.Row(i))
		}
		batch.LowerMargins(least, points, class)
	}
	return least
}

// tightenConstants works on each rival for as long as its term matters. A margin over
// its constant is a distance, and the term falls as a normal tail in that.
func (p *Problem) tightenConstants(ctx context.Context, s *lipschitz.Search, rivals []int, margins []float64) {
	nearest := math.Inf(1)
	for _, j := range rivals {
		if enough := margins[j] / (nearest + rivalsApart*p.Space.Size); s.Constants[j] > enough {
			s.Tighten(ctx, j, enough, lipschitzWork*p.Effort)
		}
		nearest = min(nearest, margins[j]/s.Constants[j])
	}
}
