package measure

import "math"

// moments holds the mean and spread of a sequence.
type moments struct {
	count, mean float64
	root        float64 // of the sum of squared deviations, which could underflow
	largest     float64
}

func (m *moments) add(x float64) {
	m.count++
	step := x - m.mean
	m.mean += step / m.count
	m.root = math.Hypot(m.root, step*math.Sqrt(1-1/m.count))
	m.largest = max(m.largest, x)
}

func (m *moments) deviation() float64 { return m.root / math.Sqrt(max(m.count-1, 1)) }

// stdErr is the deviation of Student's law, which allows for a short sequence.
func (m *moments) stdErr() float64 { return m.root / math.Sqrt(m.count*max(m.count-3, 1)) }

func (m *moments) relativeVariance() float64 { return math.Pow(m.deviation()/m.mean, 2) }

// An average is a two-level Monte Carlo mean. Every draw is evaluated quickly, and
// some carefully too, which measures the bias of the quick evaluation.
type average struct {
	moments
	correction moments
}

// draw adds one random value, and returns its quick evaluation.
func (a *average) draw(evaluate func(careful bool) float64) float64 {
	value := evaluate(false)
	if int(a.count)%checkEvery == 0 {
		a.correction.add(evaluate(true) - value)
	}
	a.add(value)
	return value
}

// estimate returns the corrected mean, in the given unit. The terms of its error
// are explained in docs/proofs/estimates.md.
func (a *average) estimate(unit float64, method string) *Estimate {
	value := a.mean + a.correction.mean
	stdErr := norm([]float64{
		a.stdErr(), a.correction.stdErr(), a.correction.mean, (a.largest - a.mean) / a.count, leastError * value,
	})
	// The values are skewed, so a mean that is low by chance has a low spread too.
	stdErr *= 1 + 2*stdErr/value
	return newEstimate(unit*value, unit*stdErr, method)
}
