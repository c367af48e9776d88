package dataset

import (
	"math"

	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/question"
	"github.com/tubular/tubular/result"
)

// A Norm measures a step from a row.
type Norm string

// The norms. The zero value means NormEuclidean.
const (
	NormEuclidean Norm = "2"
	NormMax       Norm = "inf" // the largest change in any one feature
	NormSum       Norm = "1"   // the sum of the changes, which favours few features
)

var norms = map[Norm]question.Norm{NormEuclidean: question.L2, NormMax: question.LInf, NormSum: question.L1}

// Length encloses the norm of x − from over the free features, each in units
// of its scale. A nil from is the origin, and a nil scale is all ones.
func Length(x, from, scale []float64, norm Norm) interval.I {
	// Each step is rounded twice, its square once more, and a sum n − 1 times.
	// Within these limits nothing overflows, and what underflows does not show.
	sum, squares, largest := 0.0, 0.0, 0.0
	for j, v := range x {
		if from != nil {
			v -= from[j]
		}
		if scale != nil {
			if scale[j] == 0 {
				continue
			}
			v /= scale[j]
		}
		// The conversion forbids a fused multiply-add, so that all machines agree.
		if sum, squares = sum+math.Abs(v), squares+float64(v*v); math.Abs(v) > largest {
			largest = math.Abs(v)
		}
	}
	switch {
	case !(largest > 0x1p-400 && largest < 0x1p400):
		return extremeLength(x, from, scale, norm)
	case norm == NormMax:
		return interval.Ball(1, interval.Gamma(4)).Scale(largest)
	case norm == NormSum:
		return interval.Ball(1, interval.Gamma(len(x)+8)).Scale(sum)
	}
	return interval.Sqrt(interval.Ball(1, interval.Gamma(len(x)+8)).Scale(squares))
}

// extremeLength is Length for steps whose squares might overflow or underflow.
func extremeLength(x, from, scale []float64, norm Norm) interval.I {
	step := func(j int) interval.I {
		d := interval.Point(x[j])
		if from != nil {
			d = d.Sub(interval.Point(from[j]))
		}
		switch {
		case scale == nil:
			return d.Abs()
		case scale[j] == 0:
			return interval.I{}
		}
		return d.Abs().Div(interval.Point(scale[j]))
	}
	var largest, total interval.I
	for j := range x {
		d := step(j)
		largest, total = interval.I{Lo: max(largest.Lo, d.Lo), Hi: max(largest.Hi, d.Hi)}, total.Add(d)
	}
	if norm == NormMax || largest.Hi == 0 || !result.Limit(largest.Hi).Finite() {
		return largest
	}
	if norm == NormSum {
		return interval.I{Lo: max(total.Lo, largest.Lo), Hi: total.Hi}
	}
	// Squares are taken relative to the largest step, so that none overflows.
	var sum interval.I
	for j := range x {
		if d := step(j); d.Hi != 0 {
			sum = sum.Add(d.Div(interval.Point(largest.Hi)).Sqr())
		}
	}
	size := interval.Sqrt(sum).Scale(largest.Hi)
	return interval.I{Lo: max(size.Lo, largest.Lo), Hi: size.Hi}
}
