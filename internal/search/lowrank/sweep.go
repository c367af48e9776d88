package lowrank

import (
	"math"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/kernel"
	"github.com/tubular/tubular/internal/search/batch"
)

// Each input and unit has a vector of lanes. The first is its mean, and the others are
// its deviation, whose products with other deviations are covariances.
type lanes = [width]float32

func lanesOf(m kernel.Mat32, row int) *lanes { return (*lanes)(m.Data[row*width:]) }

// A force follows a gradient of the Lagrangian. Each has its own rate, since a few that are
// stiff would otherwise hold back all.
type force struct {
	now, velocity lanes
	rate          float32
}

func (f *force) follow(gradient *lanes) {
	var along float32
	for i, g := range gradient {
		along += (g - f.now[i]) * f.velocity[i]
	}
	keep := float32(momentum)
	if f.rate = min(f.rate*speedUp, mostRate); along < 0 {
		f.rate, keep = max(f.rate*slowDown, leastRate), 0
	}
	for i, g := range gradient {
		f.velocity[i] = keep*f.velocity[i] + f.rate*(g-f.now[i])
		f.now[i] += f.velocity[i]
	}
}

// An input is one coordinate of the step.
type input struct {
	// Its side of the box has this centre and half-width. Both are 0 in a Euclidean ball.
	centre, half float64
	// stiffness is the multiplier of its constraint, and move how far its mean is from the centre.
	stiffness, move float64
	pull            force
}

// sweep moves the vectors to where forces and multipliers balance, and then the forces. With
// fit, the multipliers first move towards those that make the vectors feasible.
func (s *Search) sweep(fit bool) {
	if s.work += s.sweepWork; fit {
		s.fitInputs()
	}
	s.forward(fit)
	s.backward(func(f *force, gradient *lanes) { f.follow(gradient) })
}

// fitInputs sets the stiffnesses that put the step on the edge of the region.
func (s *Search) fitInputs() {
	s.fall = 0
	for j := range s.inputs {
		in := &s.inputs[j]
		mean, deviation := float64(in.pull.now[0]), in.pull.now[1:]
		in.stiffness = mean*mean + (1+s.room)*float64(kernel.Dot(deviation, deviation))
		if s.ball {
			s.fall += in.stiffness
		} else {
			s.fall += math.Sqrt(in.stiffness) * in.half
		}
	}
	if s.ball {
		s.fall = math.Sqrt(s.fall) * s.radius
	}
	least := leastInputShare * s.fall / float64(len(s.inputs))
	for j := range s.inputs {
		if in := &s.inputs[j]; s.ball {
			in.stiffness = s.fall / (s.radius * s.radius)
		} else {
			in.stiffness = math.Sqrt(in.stiffness*in.half*in.half+least*least) / (in.half * in.half)
		}
	}
}

// stiffen raises the inputs' multipliers, at the cost of at most that share of the fall. In a
// box, half goes to all alike: the form is apt to be indefinite on the weak ones.
func (s *Search) stiffen(share float64) {
	for j := range s.inputs {
		if in := &s.inputs[j]; s.ball {
			in.stiffness *= 1 + 2*share
		} else {
			in.stiffness += share * (in.stiffness + s.fall/(float64(len(s.inputs))*in.half*in.half))
		}
	}
}

func (s *Search) source(t graph.Term) kernel.Mat32 {
	if t.From == graph.Input {
		return s.step
	}
	return s.values[t.From]
}

func (s *Search) forward(fit bool) {
	for j := range s.inputs {
		in, v := &s.inputs[j], lanesOf(s.step, j)
		soft := float32((1 + s.room) / in.stiffness)
		for i, f := range &in.pull.now {
			v[i] = -soft * f
		}
		in.move = -float64(in.pull.now[0]) / in.stiffness
		v[0] = float32(in.centre + in.move)
	}
	// Each site's temperature is in proportion to its energy, and all add up to a share of the fall.
	sites, heat, least := s.sites, s.temperature*min(1, s.fall/s.energy), leastShare*s.energy/float64(len(s.sites))
	for l := range s.net.Layers {
		layer, z := &s.net.Layers[l], s.values[l]
		clear(z.Data)
		addToMeans(z, layer.Bias)
		for i, t := range layer.Terms {
			s.AddMul(z, s.weights.Forward[l][i], s.source(t))
		}
		if layer.Act != nil {
			batch.ScaleRows(z, s.slope[l])
			addToMeans(z, s.offset[l])
		}
		for ; len(sites) > 0 && sites[0].layer == l; sites = sites[1:] {
			u, out := &sites[0], lanesOf(z, sites[0].unit)
			g := u.read(out)
			if fit {
				u.energy = u.gap * math.Sqrt(g.q*g.q+g.qq)
				u.fit(&g, u.energy+least, heat, s.room)
			}
			u.write(out, &g, s.room)
		}
	}
	s.value = s.margin.Offset.Lo
	s.margin.Each(func(k int, sign float64) { s.value += sign * float64(lanesOf(s.values[len(s.values)-1], k)[0]) })
}

func addToMeans(m kernel.Mat32, v []float64) {
	for k, x := range v {
		m.Data[k*width] += float32(x)
	}
}

// read takes in the site's pre-activation.
func (u *site) read(z *lanes) gram {
	u.x = *z
	u.x[0] -= float32(u.origin)
	var xx, xq, qq float32
	for i := 1; i < width; i++ {
		x, q := z[i], u.pull.now[i]
		xx, xq, qq = xx+x*x, xq+x*q, qq+q*q
	}
	return gram{float64(u.x[0]), float64(u.pull.now[0]), float64(xx), float64(xq), float64(qq)}
}

// write turns the site's pre-activation z into its output.
func (u *site) write(z *lanes, g *gram, room float64) {
	if u.y, _, _ = u.moments(g, room); u.inner {
		slope, soft := float32(u.chord+u.shear()), float32((1+room)/u.c[coefYY])
		for i, q := range &u.pull.now {
			z[i] = slope*z[i] - soft*q
		}
	}
	z[0] = float32(u.anchor())
}

// anchor is the mean of the site's output.
func (u *site) anchor() float64 { return u.value + u.chord*float64(u.x[0]) + u.y }

// backward leaves the gradient of the Lagrangian in place of each pre-activation, and gives
// move that for each force.
func (s *Search) backward(move func(f *force, gradient *lanes)) {
	for _, m := range s.values {
		clear(m.Data)
	}
	clear(s.step.Data)
	top, sites := len(s.values)-1, s.sites
	s.margin.Each(func(k int, sign float64) { lanesOf(s.values[top], k)[0] += float32(sign) })
	s.energy = 0
	for l := top; l >= 0; l-- {
		z := s.values[l]
		if l < top {
			batch.ScaleRows(z, s.slope[l])
		}
		for ; len(sites) > 0 && sites[len(sites)-1].layer == l; sites = sites[:len(sites)-1] {
			u := &sites[len(sites)-1]
			move(&u.pull, lanesOf(z, u.unit))
			u.passBack(lanesOf(z, u.unit))
			s.energy += u.energy
		}
		for i, t := range s.net.Layers[l].Terms {
			s.AddMul(s.source(t), s.weights.Backward[l][i], z)
		}
	}
	for j := range s.inputs {
		move(&s.inputs[j].pull, lanesOf(s.step, j))
	}
}

// passBack turns the gradient on the site's output into that on its pre-activation. It
// counts the multipliers' last change twice, as Chambolle and Pock do, or they would circle.
func (u *site) passBack(q *lanes) {
	now := u.response()
	slope, curvature := float32(2*now.slope-u.earlier.slope), float32(2*now.curvature-u.earlier.curvature)
	for i, x := range &u.x {
		q[i] = slope*q[i] - curvature*x
	}
	q[0] -= float32(2*now.tilt - u.earlier.tilt)
	u.earlier = now
}

// bound estimates what the multipliers prove of the margin: the Lagrangian at the means.
func (s *Search) bound() float64 {
	bound := s.value
	for j := range s.inputs {
		in := &s.inputs[j]
		bound += in.stiffness * (in.move*in.move - in.half*in.half) / 2
	}
	if s.ball {
		bound -= s.inputs[0].stiffness * s.radius * s.radius / 2
	}
	for i := range s.sites {
		u := &s.sites[i]
		mean := statistics(float64(u.x[0]), u.y)
		bound += u.least() - dot(&u.c, &mean)
	}
	return bound
}
