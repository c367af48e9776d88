package dual

import (
	"math"

	"github.com/tubular/tubular/internal/numeric/kernel"
)

// A newton holds the derivatives of the smoothed bound. Its gradient is the
// difference between the moments of each unit's statistics on the grid and under
// the Gaussian, and its Hessian is minus the sum of their covariances, over temperature.
type newton struct {
	// sites holds each unit's covariances on its grid.
	sites []block
	// linear is the Gaussian's covariance of every x and then every y, and squares
	// that of every x²/2, then every x·y, then every y²/2.
	linear, squares kernel.Mat
	// blocks holds the factorised diagonal blocks, which precondition the solve.
	blocks  []block
	muBlock float64

	gradient, step, residual, solved, direction, image, in, out []float64
}

type block [coefs][coefs]float64

func (n *newton) init(units int) {
	floats(coefs*units+1, &n.gradient, &n.step, &n.residual, &n.solved, &n.direction, &n.image, &n.in, &n.out)
	n.sites, n.blocks = make([]block, units), make([]block, units)
}

// ascend takes up to that many damped Newton steps from t, and stops early once
// the sharp bound reaches the goal. It reports whether t is feasible.
func (s *Search) ascend(t *trial, steps int, goal float64) bool {
	d, n := s.dual, &s.dual.newton
	clear(n.step)
	value := s.evaluate(t, n.step, 0)
	if math.IsInf(value, -1) {
		return false
	}
	t.set(d.next)
	length := 1.0
	for step := 0; step < steps && t.sharp < goal; step++ {
		s.differentiate(t)
		rise := s.solveStep(t)
		next := math.Inf(-1)
		for length = min(1, 2*length); length > leastNewtonStep; length /= 2 {
			if next = s.evaluate(t, n.step, length); next > value+armijo*length*rise {
				break
			}
		}
		if !(next > value) {
			break
		}
		t.set(d.next)
		value = next
		if rise < newtonDone*d.temperature*float64(s.units) {
			break
		}
	}
	return true
}

// differentiate computes the derivatives at the last evaluation, which was of t.
func (s *Search) differentiate(t *trial) {
	d, n := s.dual, &s.dual.newton
	s.form.Covariance(&n.linear, d.temperature)
	n.fillSquares(s.units)
	all, units := float64(n.linear.Rows), float64(s.units)
	s.work += all*units*(all+units)/2 + squareWork*float64(len(n.squares.Data)) + momentWork*units*dualNodes

	slope := d.margin
	n.muBlock = d.temperature * d.temperature / (t.Mu * t.Mu)
	for k := range s.units {
		grad, site, b := (*[coefs]float64)(n.gradient[coefs*k:]), &n.sites[k], &n.blocks[k]
		d.moments(t, k, grad, site)
		m, direct := t.Slope[k], d.direct[k]
		slope += direct * (t.Anchor[k] + m*grad[coefX] + grad[coefY])
		n.muBlock += direct * direct * (m*m*site[coefX][coefX] + 2*m*site[coefY][coefX] + site[coefY][coefY])

		xx, xy, yy, size := n.linear.Row(k)[k], 0.0, 0.0, coefY
		if t.Penalty[k] > 0 {
			xy, yy, size = n.linear.Row(s.units + k)[k], n.linear.Row(s.units + k)[s.units+k], coefs
		}
		grad[coefXX] -= xx / 2
		grad[coefXY] -= xy
		grad[coefYY] -= yy / 2
		clear(grad[size:])
		*b = block{
			coefX:  {coefX: xx},
			coefXX: {coefXX: xx * xx / 2},
			coefY:  {coefX: xy, coefY: yy},
			coefXY: {coefXX: xx * xy, coefXY: xx*yy + xy*xy},
			coefYY: {coefXX: xy * xy / 2, coefXY: xy * yy, coefYY: yy * yy / 2},
		}
		b.factor(site, size)
	}
	n.gradient[coefs*s.units] = slope
}

// moments sets the means and covariances of unit k's statistics on its grid. The
// covariances give every node a little weight, which keeps steps within reach.
func (d *dual) moments(t *trial, k int, mean *[coefs]float64, cov *block) {
	var stats [dualNodes][coefs]float64
	weights, total := d.weights[k*dualNodes:][:dualNodes], 0.0
	*mean, *cov = [coefs]float64{}, block{}
	for j, w := range weights {
		x := d.grid.z[k*dualNodes+j] - t.centre[k]
		y := d.grid.h[k*dualNodes+j] - t.Anchor[k] - t.Slope[k]*x
		stats[j] = [coefs]float64{x, x * x / 2, y, x * y, y * y / 2}
		total += w
		for i, v := range &stats[j] {
			mean[i] += w * v
		}
	}
	for i := range mean {
		mean[i] /= total
	}
	for j, w := range weights {
		w = w/total + evenWeight/dualNodes
		for i := range coefs {
			stats[j][i] -= mean[i]
			for h := range i + 1 {
				cov[i][h] += w * stats[j][i] * stats[j][h]
			}
		}
	}
	for i := range coefs {
		for h := range i {
			cov[h][i] = cov[i][h]
		}
	}
}

// fillSquares applies Isserlis' theorem.
func (n *newton) fillSquares(units int) {
	inner := n.linear.Rows - units
	n.squares.Resize(units+2*inner, units+2*inner)
	for k := range units {
		x, row := n.linear.Row(k), n.squares.Row(k)
		for j, xx := range x[:units] {
			row[j] = xx * xx / 2
		}
		for j, xy := range x[units:] {
			row[units+j], row[units+inner+j] = x[j]*xy, xy*xy/2
		}
		if k >= inner {
			continue
		}
		y, mixed, last := n.linear.Row(units+k), n.squares.Row(units+k), n.squares.Row(units+inner+k)
		for j, yx := range y[:units] {
			mixed[j], last[j] = x[j]*yx, yx*yx/2
		}
		for j, yy := range y[units:] {
			xy := x[units+j]
			mixed[units+j], mixed[units+inner+j] = x[j]*yy+xy*y[j], xy*yy
			last[units+j], last[units+inner+j] = y[j]*yy, yy*yy/2
		}
	}
}

// solveStep finds the Newton step by conjugate gradients, and returns its slope.
func (s *Search) solveStep(t *trial) float64 {
	n := &s.dual.newton
	clear(n.step)
	clear(n.direction)
	copy(n.residual, n.gradient)
	last, gained := math.Inf(1), 0.0
	for i := range conjugateSteps {
		n.precondition(n.solved, n.residual)
		now := kernel.Dot(n.solved, n.residual)
		kernel.Axpy(now/last, n.direction, n.solved)
		n.direction, n.solved, last = n.solved, n.direction, now
		s.multiply(t)
		length := now / kernel.Dot(n.direction, n.image)
		if !(length > 0 && length < math.MaxFloat64) {
			break
		}
		kernel.Axpy(length*s.dual.temperature, n.direction, n.step)
		kernel.Axpy(-length, n.image, n.residual)
		if gained += length * now; float64(i)*length*now < conjugateDone*gained && i >= leastConjugateSteps {
			break
		}
	}
	return kernel.Dot(n.step, n.gradient)
}

// multiply sets image to the sum of the covariances times direction.
func (s *Search) multiply(t *trial) {
	d, n := s.dual, &s.dual.newton
	s.work += entryWork*float64(len(n.squares.Data)+len(n.linear.Data)) + blockWork*float64(s.units)
	mu := n.direction[coefs*s.units]
	muImage := mu * d.temperature * d.temperature / (t.Mu * t.Mu)
	for k := range n.sites {
		v, image := *(*[coefs]float64)(n.direction[coefs*k:]), n.image[coefs*k:]
		v[coefX] += mu * d.direct[k] * t.Slope[k]
		v[coefY] += mu * d.direct[k]
		for i := range coefs {
			row := &n.sites[k][i]
			image[i] = row[0]*v[0] + row[1]*v[1] + row[2]*v[2] + row[3]*v[3] + row[4]*v[4]
		}
		muImage += d.direct[k] * (t.Slope[k]*image[coefX] + image[coefY])
	}
	n.image[coefs*s.units] = muImage
	n.addProduct(n.linear, s.units, coefX, coefY)
	n.addProduct(n.squares, s.units, coefXX, coefXY, coefYY)
}

// addProduct adds m times direction to image, where m's rows are the first kind
// of coefficient for all units and then each other kind for the inner ones.
func (n *newton) addProduct(m kernel.Mat, units int, kinds ...int) {
	each := func(visit func(row, at int)) {
		row, count := 0, units
		for _, kind := range kinds {
			for k := range count {
				visit(row+k, coefs*k+kind)
			}
			row, count = row+count, n.linear.Rows-units
		}
	}
	each(func(row, at int) { n.in[row] = n.direction[at] })
	kernel.MulVec(n.out[:m.Rows], m, n.in[:m.Rows])
	each(func(row, at int) { n.image[at] += n.out[row] })
}

// precondition solves with the diagonal blocks.
func (n *newton) precondition(dst, v []float64) {
	copy(dst, v)
	for k := range n.blocks {
		l, x := &n.blocks[k], (*[coefs]float64)(dst[coefs*k:])
		for i := range coefs {
			for j := range i {
				x[i] -= l[i][j] * x[j]
			}
			x[i] *= l[i][i]
		}
		for i := coefs - 1; i >= 0; i-- {
			for j := i + 1; j < coefs; j++ {
				x[i] -= l[j][i] * x[j]
			}
			x[i] *= l[i][i]
		}
	}
	dst[len(dst)-1] /= n.muBlock
}

// factor replaces the leading part of b + more by its Cholesky factor, with the
// diagonal inverted. Directions without curvature, and the rest of b, get zeros.
func (b *block) factor(more *block, size int) {
	clear(b[size:])
	for i := range size {
		pivot := (b[i][i] + more[i][i]) * (1 + pivotLift)
		for j := range i {
			v := b[i][j] + more[i][j]
			for h := range j {
				v -= b[i][h] * b[j][h]
			}
			b[i][j] = v * b[j][j]
			pivot -= b[i][j] * b[i][j]
		}
		b[i][i] = 0
		if pivot > 1e-200 {
			b[i][i] = 1 / math.Sqrt(pivot)
		}
	}
}
