package dataset

import (
	"math"
	"slices"
)

// A Feature describes one column over the rows that were read. Missing values do not count.
type Feature struct {
	Min, Max float64
	// Deviation is the standard deviation, with divisor N as NumPy and
	// scikit-learn have it. It is exactly 0 for a constant column.
	Deviation float64
	Whole     bool // every value is a whole number
}

// Range is the width of the column.
func (f Feature) Range() float64 { return f.Max - f.Min }

// Profile describes each of the n features. The caller must not change the result.
func Profile(d *Data, n int) []Feature {
	if d.onDemand() {
		return d.profile
	}
	p := newProfiler(n)
	for _, x := range d.Rows {
		p.add(x)
	}
	return p.features()
}

// eachFeature returns one figure of each feature.
func eachFeature(d *Data, n int, figure func(Feature) float64) []float64 {
	figures := make([]float64, n)
	for j, f := range Profile(d, n) {
		figures[j] = figure(f)
	}
	return figures
}

type profiler []moments

// moments follows a column by Welford's update. The mean and the squares are of
// the values times scale, a power of two that keeps the squares within range.
type moments struct {
	Feature
	count, mean, squares float64
	scale                float64
}

func newProfiler(n int) profiler {
	return slices.Repeat(profiler{{Feature: Feature{Min: math.Inf(1), Max: math.Inf(-1), Whole: true}, scale: 0x1p1023}}, n)
}

// add takes a row, which is empty if it was skipped.
func (p profiler) add(x []float64) {
	for j, v := range x {
		if math.IsNaN(v) {
			continue
		}
		m := &p[j]
		if v < m.Min || v > m.Max {
			m.widen(v)
		}
		m.Whole = m.Whole && v == math.Trunc(v)
		m.count++
		v = float64(v * m.scale)
		step := v - m.mean
		m.mean += step / m.count
		m.squares += float64(step * (v - m.mean)) // not fused, so that shards agree across processors
	}
}

func (m *moments) widen(v float64) {
	if m.Min, m.Max = min(m.Min, v), max(m.Max, v); math.Abs(v)*m.scale > 1 {
		_, exponent := math.Frexp(v)
		shift := -exponent - math.Ilogb(m.scale)
		m.scale, m.mean, m.squares = math.Ldexp(1, -exponent), math.Ldexp(m.mean, shift), math.Ldexp(m.squares, 2*shift)
	}
}

func (p profiler) features() []Feature {
	features := make([]Feature, len(p))
	for j, m := range p {
		features[j] = m.Feature
		features[j].Deviation = math.Sqrt(m.squares/max(m.count, 1)) / m.scale
	}
	return features
}
