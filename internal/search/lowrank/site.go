package lowrank

import "math"

// A site gives its unit the quadratic c·f in x = z − origin and y = h − value − chord·x,
// where the statistics f come in this order.
const (
	coefX  = iota // x
	coefXX        // x²/2
	coefY         // y
	coefXY        // x·y
	coefYY        // −y²/2
	coefs
)

type vector = [coefs]float64

func statistics(x, y float64) vector { return vector{x, x * x / 2, y, x * y, -y * y / 2} }

func dot(a, b *vector) float64 { return a[0]*b[0] + a[1]*b[1] + a[2]*b[2] + a[3]*b[3] + a[4]*b[4] }

// A site is a unit that bends.
type site struct {
	layer, unit          int
	origin, value, chord float64
	// gap is the largest |y| on the range, and half is half its width.
	gap, half float64
	// inner says that y has a vector of its own. It needs one if later sites read it, or to
	// keep a straight site's points in check. Otherwise c is linear in y.
	inner bool
	// straight says that the activation bends only at kinks.
	straight bool
	// The hull of points stands for that of the statistics on the activation's graph.
	points []vector

	c vector
	// earlier is its response at the last backward sweep.
	earlier response
	// x is the unit's vector, y the mean of that statistic, and pull the force on its output.
	x    lanes
	y    float64
	pull force
	// energy is how far the unit could move the margin, were it free.
	energy float64
}

// A response says how a site passes a gradient q on its output back: as
// slope·q − curvature·x − tilt.
type response struct{ slope, curvature, tilt float64 }

// shear is how y follows x.
func (u *site) shear() float64 {
	if !u.inner {
		return 0
	}
	return u.c[coefXY] / u.c[coefYY]
}

func (u *site) response() response {
	shear := u.shear()
	return response{u.chord + shear, u.c[coefXX] + shear*u.c[coefXY], u.c[coefX] + shear*u.c[coefY]}
}

// A gram holds the means of x and of the pull q, and the products of their deviations.
type gram struct{ x, q, xx, xq, qq float64 }

// moments returns the mean of y, and its covariances with x and with itself, where the
// site's quadratic balances the pull. The pull's deviation counts 1 + room times.
func (u *site) moments(g *gram, room float64) (y, xy, yy float64) {
	if !u.inner {
		return 0, 0, 0
	}
	shear, soft := u.shear(), 1/u.c[coefYY]
	return shear*g.x + (u.c[coefY]-g.q)*soft, shear*g.xx - g.xq*soft,
		max(shear*(shear*g.xx-2*g.xq*soft)+(1+room)*g.qq*soft*soft, 0)
}

// fit takes one Newton step towards the quadratic under which the points, weighed at
// a temperature of heat times the energy, have the moments of the vectors.
func (u *site) fit(g *gram, energy, heat, room float64) {
	temperature := heat * energy
	var excess [maxPoints]float64
	var h hessian
	mean := u.weigh(&excess, &h, temperature)
	y, xy, yy := u.moments(g, room)
	step := vector{mean[0] - g.x, mean[1] - (g.x*g.x+g.xx)/2, mean[2] - y, mean[3] - (g.x*y + xy), mean[4] + (y*y+yy)/2}

	// The vectors give way too: y to its penalty, and x about as far as its curvature lets it.
	// In an orthonormal basis, they are (g.x, sx, 0) and (y, sxy, sy).
	sx := math.Sqrt(g.xx) + leastSpread*u.half
	sxy := xy / sx
	sy := math.Sqrt(max(yy-sxy*sxy, 0)) + leastSpread*u.gap
	shear, curvature, penalty, size := u.shear(), u.response().curvature, u.c[coefYY], coefY
	give := 1 / (math.Abs(curvature) + (penalty*u.gap*u.gap+leastShare*u.energy+temperature)/(u.half*u.half))
	h.add(give, 1, g.x, shear, shear*g.x+y, -shear*y)
	h.add(give, 0, sx, 0, shear*sx+sxy, -shear*sxy)
	if u.inner {
		size = coefs
		h.add(give, 0, 0, 0, sy, -shear*sy)
		h.add(1/penalty, 0, 0, 1, g.x, -y)
		h.add(1/penalty, 0, 0, 0, sx, -sxy)
		h.add(1/penalty, 0, 0, 0, 0, sy)
	}
	if curvature < 0 {
		// Negative curvature makes the sweeps stiff, so it has a price.
		k := negativePrice * u.half * u.half * u.half * u.half / energy
		h.add(k, 0, 1, 0, 2*shear, -shear*shear)
		step[coefXX] -= k * curvature
		step[coefXY] -= k * curvature * 2 * shear
		step[coefYY] += k * curvature * shear * shear
	}
	h.solve(&step, size)

	length, usual := 1.0, dot(&step, &mean)
	for i := range u.points {
		if fall, most := usual-dot(&step, &u.points[i]), (excess[i]+overshoot)*temperature; fall*length > most {
			length = most / fall
		}
	}
	if change := math.Abs(step[coefYY]); change*length > penalty/2 {
		length = penalty / 2 / change
	}
	for i := 0; i < size && math.Abs(usual) < math.MaxFloat64; i++ {
		u.c[i] += length * step[i]
	}
	if u.inner {
		u.c[coefYY] = max(u.c[coefYY], leastPenalty*temperature/(u.gap*u.gap))
	}
}

// weigh returns the mean of the points under Gibbs weights. It sets how many temperatures
// each lies above the least, and adds their covariance over the temperature to h.
func (u *site) weigh(excess *[maxPoints]float64, h *hessian, temperature float64) (mean vector) {
	var weights [maxPoints]float64
	least, total, cold := math.Inf(1), 0.0, 1/temperature
	for i := range u.points {
		if excess[i] = dot(&u.c, &u.points[i]) * cold; excess[i] < least {
			least = excess[i]
		}
	}
	for i := range u.points {
		if excess[i] -= least; excess[i] < coldest {
			w, p := decay(excess[i]), &u.points[i]
			weights[i], total = w, total+w
			mean = vector{mean[0] + w*p[0], mean[1] + w*p[1], mean[2] + w*p[2], mean[3] + w*p[3], mean[4] + w*p[4]}
		}
	}
	for i := range mean {
		mean[i] /= total
	}
	for i := range u.points {
		if p := &u.points[i]; weights[i] > 0 {
			h.add(weights[i]*cold/total, p[0]-mean[0], p[1]-mean[1], p[2]-mean[2], p[3]-mean[3], p[4]-mean[4])
		}
	}
	return mean
}

// decay is (1 − x/16)¹⁶, which serves as well as exp(−x).
func decay(x float64) float64 {
	w := 1 - x/coldest
	w *= w
	w *= w
	w *= w
	return w * w
}
