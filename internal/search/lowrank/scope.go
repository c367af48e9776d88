package lowrank

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/tubular/tubular/internal/check"
	"github.com/tubular/tubular/internal/check/quadratic"
)

// Enter takes up a subdomain. It returns about the work of raising one clause there, which
// is +Inf if no certificate can serve.
func (s *Search) Enter(l *check.Ledger, id check.Subdomain) (work float64) {
	s.ledger, s.id, s.net, s.sites = l, id, l.Question().Net, s.sites[:0]
	if !s.net.Elementwise() {
		return math.Inf(1)
	}
	s.region = l.Extent(id, s.z)
	s.ball = check.IsBall(s.region)
	var h [1]float64
	for l := range s.net.Hidden() {
		layer := &s.net.Layers[l]
		for k, z := range s.z[l] {
			if slope, ok := quadratic.Straight(layer, z); ok {
				layer.Act.Eval(h[:], nil, []float64{z.Lo})
				s.slope[l][k], s.offset[l][k] = slope, h[0]-slope*z.Lo
				continue
			}
			if !(layer.Act.Bounds(z.Lo, z.Hi)[1] < math.MaxFloat64) {
				return math.Inf(1)
			}
			// An earlier site's points are reused.
			s.sites = slices.Grow(s.sites, 1)[:len(s.sites)+1]
			s.sites[len(s.sites)-1].layer, s.sites[len(s.sites)-1].unit = l, k
			s.slope[l][k], s.offset[l][k] = 1, 0
		}
	}
	if !quadratic.Folds(s.net, len(s.sites)) {
		return math.Inf(1)
	}
	s.sweepWork = int64(width*s.net.Weights() + unitWork*s.net.Units() + inputWork*s.net.Inputs)
	for i := range s.sites {
		u := &s.sites[i]
		u.outline(s.net.Layers[u.layer].Act, s.z[u.layer][u.unit])
		u.inner = u.straight || u.layer < s.sites[len(s.sites)-1].layer
		s.sweepWork += int64(siteWork + pointWork*len(u.points))
	}
	n := int64(len(s.sites))
	s.checkWork = n*n*(n+int64(s.net.Inputs))/2 + n*int64(s.net.Weights())
	s.work += s.sweepWork
	return float64(coolRounds*roundSweeps*s.sweepWork + s.checkWork)
}

// resize takes up the steps of the subdomain that are no longer than a radius.
func (s *Search) resize(radius float64) {
	s.radius = radius
	for j := range s.inputs {
		in := &s.inputs[j]
		if in.centre, in.half = 0, 0; !s.ball {
			lo, hi := s.region.Within(radius).Side(j)
			in.centre, in.half = lo/2+hi/2, max(hi/2-lo/2, leastWidth*radius)
		}
	}
}

// start gives every force its gradient under the chords, and a random deviation of that size.
func (s *Search) start() {
	for i := range s.sites {
		u := &s.sites[i]
		u.c, u.x, u.energy = vector{coefYY: 1}, lanes{}, 0
		u.earlier = u.response()
	}
	s.backward(func(f *force, gradient *lanes) { *f = force{now: *gradient, rate: firstRate} })
	rng := rand.New(rand.NewPCG(1, 1))
	scatter := func(f *force, least float64) {
		size := (math.Abs(float64(f.now[0])) + least) / math.Sqrt(width)
		for i := 1; i < width; i++ {
			f.now[i] = float32(size * rng.NormFloat64())
		}
	}
	for i := range s.sites {
		u := &s.sites[i]
		u.energy = u.gap * math.Abs(float64(u.pull.now[0]))
		s.energy += u.energy
	}
	for i := range s.sites {
		u := &s.sites[i]
		if u.c = (vector{coefY: float64(u.pull.now[0])}); u.inner {
			u.c[coefYY] = firstPenalty * (u.energy + leastShare*s.energy/float64(len(s.sites))) / (u.gap * u.gap)
			scatter(&u.pull, 0)
		}
	}
	// The inputs' gradient may vanish, as it does by symmetry.
	for j := range s.inputs {
		scatter(&s.inputs[j].pull, leastInputShare*s.energy/(float64(len(s.inputs))*s.radius))
	}
}

// folding states the multipliers as a certificate. It follows a sweep.
func (s *Search) folding(t Task) check.Folding {
	cert := quadratic.NewCertificate(s.net.Units())
	f := check.Folding{Clause: t.Clause, Margin: t.Margin, Certificate: cert, Radius: s.radius}
	if cert.Mu = 1; s.ball {
		cert.Mu = 1 / s.inputs[0].stiffness
	} else {
		for j := range s.inputs {
			f.Axes = append(f.Axes, 1/math.Sqrt(s.inputs[j].stiffness))
		}
	}
	cert.Slack = firstSpare / 8 * cert.Mu * s.fall
	first := []int{0}
	for l := range s.net.Layers {
		first = append(first, first[l]+s.net.Layers[l].Width())
	}
	for i := range s.sites {
		u := &s.sites[i]
		k, r := first[u.layer]+u.unit, u.response()
		cert.Multiplier[k], cert.Anchor[k] = cert.Mu*float64(lanesOf(s.values[u.layer], u.unit)[0]), u.anchor()
		cert.Curvature[k], cert.Slope[k], cert.Penalty[k] = cert.Mu*r.curvature, r.slope, cert.Mu*u.c[coefYY]
	}
	return f
}
