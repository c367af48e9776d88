package check

import (
	"math"
	"slices"

	"github.com/tubular/tubular/internal/check/relax"
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/question"
)

// A Subdomain names a part of the ledger's cover. A name that is not open stands for
// an empty part, on which every step does nothing.
type Subdomain int

// Root is the subdomain that Start opens.
const Root Subdomain = 0

// A cover is a proof by cases within one radius. For the clauses that it began with,
// every step keeps this true (docs/proofs/branching.md):
//
//	each bad step lies in an open subdomain that lists its clause,
//	and is no shorter than the radius listed there.
type cover struct {
	radius  float64
	clauses []int
	open    map[Subdomain]*subdomain
	// next exceeds every name given so far.
	next  Subdomain
	bytes int
	// changed says that settle has work to do.
	changed bool
	// last and wider hold on the whole region: within the cover's radius, and within
	// widerRadius.
	last, wider *sharedRanges
	widerRadius float64
}

// A subdomain holds the steps of its region that keep every hidden unit in its range.
type subdomain struct {
	region question.Region
	// outer is what ranges was after the last whole pass.
	ranges, outer *sharedRanges
	cuts          []unitRange // narrow the shared ranges
	clauses       []openClause
}

type openClause struct {
	clause int
	radius float64
}

type unitRange struct {
	layer, unit int32
	z           interval.I
}

// sharedRanges are immutable, and serve that many subdomains.
type sharedRanges struct {
	z            relax.Ranges
	units, users int
}

func (l *Ledger) share(z relax.Ranges) *sharedRanges {
	shared := &sharedRanges{z: relax.NewRanges(l.question.Net), units: l.question.Net.Units()}
	shared.z.Set(z)
	return shared
}

func (s *subdomain) copyRanges(dst relax.Ranges) relax.Ranges {
	dst.Set(s.ranges.z)
	for _, c := range s.cuts {
		dst[c.layer][c.unit] = dst[c.layer][c.unit].Meet(c.z)
	}
	return dst
}

// narrowed returns the subdomain with one unit kept within z.
func (s subdomain) narrowed(layer, unit int, z interval.I) subdomain {
	s.cuts = append(slices.Clip(s.cuts), unitRange{int32(layer), int32(unit), z})
	return s
}

// raised returns the subdomain, with the radius of each clause raised to what radius
// gives for its place in the list. Clauses that it rules out are dropped.
func (s subdomain) raised(radius func(i int) float64) subdomain {
	old := s.clauses
	s.clauses = make([]openClause, 0, len(old))
	for i, c := range old {
		if r := radius(i); r > c.radius {
			c.radius = r
		}
		if !(c.radius > s.region.Radius) {
			s.clauses = append(s.clauses, c)
		}
	}
	return s
}

// boxed returns the subdomain with another box, which may hold no valid step.
func (s subdomain) boxed(region question.Region) subdomain {
	snapped, ok := region.Snapped(len(region.Lo))
	nearest := math.Inf(1)
	if s.region = snapped; ok {
		nearest = s.region.Nearest()
	}
	return s.raised(func(int) float64 { return nearest })
}

// ruledOut is how far a cone proves its function positive within a radius: +Inf if
// it does so throughout.
func ruledOut(cone relax.Cone, radius float64) float64 {
	if cone.At(radius) > 0 {
		return math.Inf(1)
	}
	return cone.Reach(radius)
}

// subdomain returns an open subdomain. Nothing that it points to may be changed.
func (e *entries) subdomain(id Subdomain) (s subdomain, open bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if p := e.cover.open[id]; p != nil {
		return *p, true
	}
	return s, false
}

// put replaces a subdomain, and closes it if it lists no clause.
func (e *entries) put(id Subdomain, s subdomain) {
	e.mu.Lock()
	defer e.mu.Unlock()
	c := &e.cover
	if old := c.open[id]; old != nil {
		c.count(old, -1)
		delete(c.open, id)
	}
	if c.changed = true; len(s.clauses) > 0 {
		c.open[id] = &s
		c.count(&s, 1)
	}
}

func (c *cover) count(s *subdomain, by int) {
	c.bytes += by * (160 + 16*len(s.region.Lo) + 24*len(s.cuts) + 16*len(s.clauses))
	for _, shared := range [...]*sharedRanges{s.ranges, s.outer} {
		if shared.users += by; shared.users == max(by, 0) {
			c.bytes += by * 16 * shared.units
		}
	}
}

func (e *entries) newName() Subdomain {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.cover.next++
	return e.cover.next
}

// settle credits each clause with the least radius that an open subdomain lists for it.
// If none does, it gets the cover's radius, or +Inf if that reaches the farthest step.
func (c *cover) settle(credit func(clause int, radius float64), farthest float64) {
	if !c.changed {
		return
	}
	c.changed = false
	least := map[int]float64{}
	for _, clause := range c.clauses {
		least[clause] = math.Inf(1)
	}
	for _, s := range c.open {
		for _, o := range s.clauses {
			least[o.clause] = min(least[o.clause], o.radius)
		}
	}
	for clause, radius := range least {
		if c.radius < farthest {
			radius = min(radius, c.radius)
		}
		credit(clause, radius)
	}
}

// Bytes is about the memory that the open subdomains and cells take.
func (e *entries) Bytes() int {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.cover.bytes + e.cells.Bytes()
}

// Clauses appends to dst those that are still open in a subdomain. There are none
// once it is closed.
func (e *entries) Clauses(dst []int, id Subdomain) []int {
	s, _ := e.subdomain(id)
	for _, c := range s.clauses {
		dst = append(dst, c.clause)
	}
	return dst
}

// Radius returns the least radius that a subdomain lists: none of its bad steps is shorter.
func (e *entries) Radius(id Subdomain) float64 {
	s, _ := e.subdomain(id)
	least := math.Inf(1)
	for _, c := range s.clauses {
		least = min(least, c.radius)
	}
	return least
}

// IsOpen reports whether a subdomain may still hold a bad step.
func (e *entries) IsOpen(id Subdomain) bool {
	_, open := e.subdomain(id)
	return open
}

// Extent returns the region of a subdomain and, unless dst is nil, copies its ranges
// there. For one that is closed it gives those that the cover began with.
func (e *entries) Extent(id Subdomain, dst relax.Ranges) question.Region {
	s, open := e.subdomain(id)
	if !open {
		s = subdomain{region: e.question.Region.Within(e.cover.radius), ranges: e.cover.last}
	}
	if dst != nil {
		s.copyRanges(dst)
	}
	return s.region
}
