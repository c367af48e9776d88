package dual

import (
	"math"

	"gonum.org/v1/gonum/lapack"
	"gonum.org/v1/gonum/lapack/gonum"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/kernel"
)

// A spectrum estimates the top eigenvalue of Jᵀ·diag(a)·J, which is below 1 just
// when the form is positive. A vector Jᵀ·c is kept as a point with reach = K·c.
type spectrum struct {
	value float64
	top   point
	// adjoint holds, after covary, what the layers above pass to each unit's output.
	adjoint []float64

	basis                   [lanczosSteps + 1]point
	flow, stacked, reached  []float64
	diagonal, offDiagonal   [lanczosSteps]float64
	values, scratch, others [2 * lanczosSteps]float64
	vectors                 [lanczosSteps * lanczosSteps]float64
}

func (e *spectrum) init(units, rows int) {
	e.top = newPoint(units)
	for i := range e.basis {
		e.basis[i] = newPoint(units)
	}
	floats(units, &e.adjoint, &e.flow)
	floats(rows, &e.stacked, &e.reached)
}

// pullBack multiplies by Jᵀ, leaving in stacked the weights of the rows of A.
func (s *Search) pullBack(c, slope []float64) {
	e, hidden := &s.spectrum, s.net.Hidden()
	clear(e.adjoint)
	clear(e.stacked)
	for l := len(hidden) - 1; l >= 0; l-- {
		from, to := s.form.Span(l)
		for k := from; k < to; k++ {
			e.flow[k] = c[k] + slope[k]*e.adjoint[k]
		}
		copy(s.frame.Block(e.stacked, l), e.flow[from:to])
		for _, t := range hidden[l].Terms {
			if t.From != graph.Input {
				t.W.AddMulT(s.form.Layer(e.adjoint, t.From), e.flow[from:to])
			}
		}
	}
}

// covary sets p.reach = K·p.c, by one backward and one forward pass.
func (s *Search) covary(p point) {
	e, cert, hidden := &s.spectrum, s.cert, s.net.Hidden()
	s.pullBack(p.c, cert.Slope)
	kernel.MulVec(e.reached, s.frame.G, e.stacked)
	for l := range hidden {
		from, to := s.form.Span(l)
		z := p.reach[from:to]
		clear(z[copy(z, s.frame.Block(e.reached, l)):])
		for _, t := range hidden[l].Terms {
			if t.From != graph.Input {
				t.W.AddMul(z, s.form.Layer(e.flow, t.From))
			}
		}
		for k := from; k < to && s.form.Inner(l); k++ {
			e.flow[k] = cert.Slope[k]*p.reach[k] + e.adjoint[k]/cert.Penalty[k]
		}
	}
}

// topEigenvalue runs Lanczos steps until the estimate settles or is surely below
// enough. It starts from the last eigenvector if warm.
func (s *Search) topEigenvalue(warm bool, enough float64) float64 {
	e, curve := &s.spectrum, s.cert.Curvature
	start := e.basis[0]
	for k, a := range curve {
		start.c[k] = math.Sqrt(max(a, 0)) * (float64(k*k%11) - 4.7)
	}
	if size := graph.MaxAbs(e.top.c); warm && size > 0 {
		kernel.Axpy(warmStart*graph.MaxAbs(start.c)/size, e.top.c, start.c)
	}
	s.covary(start)
	length := math.Sqrt(start.dot(start))
	e.value = 0
	if !(length > 0) {
		return length
	}
	steps := 0
	for {
		now, next := e.basis[steps], e.basis[steps+1]
		now.scale(1 / length)
		for k, a := range curve {
			next.c[k] = a * now.reach[k]
		}
		e.diagonal[steps] = next.dot(now)
		steps++
		if steps == lanczosSteps || steps >= leastLanczosSteps && e.settled(steps, enough) {
			break
		}
		for _, earlier := range e.basis[max(steps-2, 0):steps] {
			kernel.Axpy(-next.dot(earlier), earlier.c, next.c)
		}
		s.covary(next)
		length = math.Sqrt(next.dot(next))
		if !(length > lanczosBreakdown*math.Abs(e.diagonal[steps-1])) {
			break
		}
		e.offDiagonal[steps-1] = length
	}
	e.solve(steps, lapack.EVTridiag)
	e.top.clear()
	for i := range steps {
		e.top.add(e.vectors[i*steps+steps-1], e.basis[i])
	}
	return e.value
}

func (e *spectrum) settled(steps int, enough float64) bool {
	before := e.value
	e.solve(steps, lapack.EVCompNone)
	return e.value < surelyBelow*enough || e.value-before < lanczosTolerance*e.value+lanczosShare*math.Abs(e.value-enough)
}

// solve finds the top eigenvalue of the tridiagonal matrix so far.
func (e *spectrum) solve(n int, vectors lapack.EVComp) {
	copy(e.values[:n], e.diagonal[:n])
	copy(e.others[:n], e.offDiagonal[:n])
	e.value = math.NaN()
	if size := graph.MaxAbs(e.values[:n]) + graph.MaxAbs(e.others[:n-1]); size < 1e100 &&
		(gonum.Implementation{}).Dsteqr(vectors, n, e.values[:], e.others[:], e.vectors[:], n, e.scratch[:]) {
		e.value = e.values[n-1]
	}
}
