package onnx

import (
	"iter"
	"math"
	"math/rand/v2"
	"slices"
)

// samples yields the output at points of many sizes.
type samples = iter.Seq[[]scalar]

// sampleScales cover the units that features come in. Those that settle most come first.
var sampleScales = []float64{1, 30, 3, 1e3, 0.3, 10, 1e5, 0.01}

// samples yields what a reading reads, where it is a number.
func (b *batch) samples(l *lowering, r reading) samples {
	return func(yield func([]scalar) bool) {
		for points := range b.samplePoints(l) {
			outputs := b.evaluate(points)
			for row := range b.rows {
				if output := r.row(outputs, row, b.rows); allNumbers(output) && !yield(output) {
					return
				}
			}
		}
	}
}

// samplePoints yields random batches, then positive ones for logarithms and roots. Last come
// points at which units of the first layer are 0, since a narrow dip lies there if anywhere.
func (b *batch) samplePoints(l *lowering) iter.Seq[[][]float64] {
	return func(yield func([][]float64) bool) {
		const most, work = 64, 1 << 16 // batches, and features in all of them
		rng, random := rand.New(rand.NewPCG(3, 4)), max(len(sampleScales), min(most, work/b.features))
		for i := range random + len(sampleScales) {
			points := b.randomRows(rng, sampleScales[i%len(sampleScales)])
			if i >= random {
				points = mapped(points, func(x []float64) []float64 { return mapped(x, math.Abs) })
			}
			if !yield(points) {
				return
			}
		}
		var first []*form
		for _, u := range l.units {
			if len(first) < random && u.arg.depth == 0 && len(u.arg.parts) == 0 {
				first = append(first, u.arg)
			}
		}
		for _, forms := range append(slices.Collect(slices.Chunk(first, 1)), first) {
			if !yield(mapped(b.randomRows(rng, 1), func(x []float64) []float64 { return b.chooseCategories(rng, nearZeros(x, forms)) })) {
				return
			}
		}
	}
}

// nearZeros moves x to where the forms are about as near 0 as they can all be, by Kaczmarz's
// method with ever shorter steps.
func nearZeros(x []float64, forms []*form) []float64 {
	const sweeps = 60
	for sweep := range sweeps {
		for _, f := range forms {
			value, square := f.bias.mid, 0.0
			for _, e := range f.entries {
				value, square = value+e.weight.mid*x[e.source], square+e.weight.mid*e.weight.mid
			}
			for _, e := range f.entries {
				x[e.source] -= e.weight.mid * value / max(square, math.SmallestNonzeroFloat64) / (1 + float64(sweep)/8)
			}
		}
	}
	return x
}
