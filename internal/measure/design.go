package measure

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mathext"

	"github.com/tubular/tubular/internal/numeric/kernel"
)

// A designPoint is a point of the boundary that is locally nearest to the middle of
// the distribution. A rare event has most of its probability near such points.
type designPoint struct {
	at   []float64
	axis []float64 // the unit vector towards it, as a latent
	// index is its distance from the middle, less the event's radius, in standard deviations.
	index float64
	// byChance is set while one random start alone has found it. The points that no
	// start found are likely to weigh as much as these (Good, 1953).
	byChance bool
}

// A designSearch looks for the design points of an event.
type designSearch struct {
	*lineSampler
	middle []float64
	radius float64       // of the event, at the middle
	class  int           // of the middle
	points []designPoint // the nearest first
}

// designPoints starts once against each rival, and then at random until no more
// are likely to turn up. It returns the nearest first.
func (l *lineSampler) designPoints(ctx context.Context, budget float64) []designPoint {
	d := designSearch{lineSampler: l, middle: make([]float64, l.Space.K)}
	origin := l.Space.newLatent()
	origin.extra = 1
	d.radius = l.radius(l.event, l.length(d.middle, l.Space.place(d.middle, &origin)))
	scores := l.scores(d.middle)
	d.class = floats.MaxIdx(scores)
	rivals := rivalsByScore(scores, d.class)
	more := func() bool { return d.leading() < maxDesignPoints && !l.exhausted(ctx, budget) }
	for i := 0; i < len(rivals) && more(); i++ {
		d.descendFrom(slices.Clone(d.middle), rivals[i], false)
	}
	for start := 0; start < leastStarts+startsPerPoint*d.leading() && more(); start++ {
		y, rival := d.randomStart(start%2 == 0)
		d.descendFrom(y, rival, true)
	}
	return d.points
}

// relativeDensity is that of the distribution at p, over that at the nearest point.
func (p *designPoint) relativeDensity(nearest *designPoint) float64 {
	return math.Exp((nearest.index*nearest.index - p.index*p.index) / 2)
}

// leading counts the points whose density is not negligible.
func (d *designSearch) leading() (count int) {
	for count < len(d.points) && d.points[count].relativeDensity(&d.points[0]) > negligible {
		count++
	}
	return count
}

// randomStart returns a point on a random ray, and the rival that is nearest to
// winning there. With cross it is the first change of class that the ray meets,
// which finds pieces that the gradient does not point to.
func (d *designSearch) randomStart(cross bool) (y []float64, rival int) {
	const doublings, halvings = 8, 6
	y, ray := make([]float64, len(d.middle)), make([]float64, len(d.middle))
	d.Space.draw(d.rng, ray)
	floats.Sub(ray, d.middle)
	stays := func(t float64) bool {
		scores := d.scores(floats.AddScaledTo(y, d.middle, t, ray))
		rival = bestRival(scores, d.class)
		return !(scores[rival] > scores[d.class])
	}
	near, far := 0.0, math.Exp2(d.rng.Float64()-1)
	for i := 0; cross && i < doublings; i++ {
		if stays(far) {
			near, far = far, 2*far
			continue
		}
		for range halvings {
			if middle := (near + far) / 2; stays(middle) {
				near = middle
			} else {
				far = middle
			}
		}
		stays(far)
		return y, rival
	}
	stays(math.Exp2(3 * d.rng.Float64()))
	return y, rival
}

// descendFrom records the design point that y leads to, if there is one.
func (d *designSearch) descendFrom(y []float64, rival int, random bool) {
	spread := d.Space.spread(0)
	if !d.project(y, d.middle, d.class, rival, spread) {
		return
	}
	found := designPoint{at: y, axis: make([]float64, len(y)), byChance: random}
	for i, n := range d.normal {
		found.axis[i] = -n * d.Space.spread(i)
	}
	distance := separation(y, d.middle)
	found.index = max(0, distance-d.radius) / norm(found.axis)
	if distance > 1e-3*spread {
		d.Space.toward(found.axis, y)
	}
	if !normalize(found.axis) {
		return
	}
	if i := slices.IndexFunc(d.points, func(known designPoint) bool { return d.serves(&known, &found, rival) }); i < 0 {
		d.points = append(d.points, found)
	} else {
		if found.index < d.points[i].index {
			d.points[i] = found
		}
		d.points[i].byChance = false
	}
	slices.SortStableFunc(d.points, func(a, b designPoint) int { return cmp.Compare(a.index, b.index) })
	d.points = d.points[:min(len(d.points), maxDesignPoints)]
}

// serves reports whether lines along one point's axis also meet the boundary about
// the other: the axes are close, and the boundary runs from one point to the other.
func (d *designSearch) serves(known, found *designPoint, rival int) bool {
	const parallel, straight = 1 - 1e-5, 1.0 / 8
	d.work += float64(len(known.axis))
	if cosine := kernel.Dot(known.axis, found.axis); cosine > parallel || cosine < sameAxis {
		return cosine > parallel
	}
	floats.Scale(0.5, floats.AddTo(d.y, known.at, found.at))
	scores := d.scores(d.y)
	return math.Abs(scores[d.class]-scores[rival]) < straight*separation(known.at, found.at)*d.slope(d.class, rival)
}

// toward sets u to a latent in the direction of the step v. It leaves u alone if v is outside a box.
func (s *Space) toward(u, v []float64) {
	if s.Shape != Box {
		copy(u, v)
		return
	}
	shares := make([]float64, len(v))
	for i, x := range v {
		if shares[i] = (x - s.Lo[i]) / (s.Hi[i] - s.Lo[i]); !(shares[i] > 0 && shares[i] < 1) {
			return
		}
	}
	for i, share := range shares {
		u[i] = mathext.NormalQuantile(share)
	}
}
