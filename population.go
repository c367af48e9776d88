package tubular

import (
	"math"

	"github.com/tubular/tubular/internal/measure"
	"github.com/tubular/tubular/internal/numeric/interval"
)

// populationShare returns a lower confidence limit on a population's share, from
// so many proved rows in a sample of total. If the rows chose the radius, the limit
// must hold at every radius at once. See docs/proofs/population.md.
func populationShare(proved, total int, confidence float64, everyRadius bool) float64 {
	if proved == 0 {
		return 0
	}
	risk := measure.Risk(confidence, 0, false)
	if !everyRadius {
		// The two-sided limits spend half of their risk on each side.
		lower, _ := measure.Tally{Samples: int64(total), Inside: int64(proved)}.Interval(2 * risk)
		return lower
	}
	n := interval.Point(float64(total))
	margin := interval.Sqrt(interval.Log(interval.Point(risk)).Neg().Div(n.Scale(2)))
	const step = 0x1p-20 // coarse enough that machines agree
	return max(0, step*math.Floor(interval.Point(float64(proved)).Div(n).Sub(margin).Lo/step))
}
