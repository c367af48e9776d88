package branch

import "math"

// A payoff holds what narrowing and splitting have lately gained, to choose between them.
type payoff struct {
	// By these they raised a bound, and narrowCost is the work of one narrowing.
	narrowGain, splitGain, narrowCost mean
	// nodeCost is about the work of tuning one subdomain.
	nodeCost float64
}

// A mean follows the last few values.
type mean struct{ value, count float64 }

func (m *mean) add(x float64) {
	const memory = 16
	if x >= 0 && x <= math.MaxFloat64 {
		m.count = min(m.count+1, memory)
		m.value += (x - m.value) / m.count
	}
}

// mayNarrow reports whether narrowing should save more than it costs, in a subdomain whose
// bound is that far short. Splits alone would take about 2^(shortfall/splitGain) subdomains.
func (t *tree) mayNarrow(shortfall float64) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	cost := t.narrowCost.value / t.nodeCost
	if t.partial || cost < cheapNarrowing {
		return true
	}
	if t.splitGain.count == 0 {
		return false
	}
	saved := math.Exp2(min(shortfall/t.splitGain.value, deepestTree))
	if t.narrowGain.count > 0 {
		saved *= 1 - math.Exp2(-t.narrowGain.value/t.splitGain.value)
	}
	return saved > narrowMargin*cost
}

func (t *tree) narrowed(work int64, gain float64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.narrowCost.add(float64(work))
	t.narrowGain.add(max(gain, 0))
}

// divided records the bound of a half, given that of the whole.
func (t *tree) divided(whole, half float64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.splitGain.add(max(min(half, 0)-whole, 0))
}
