package measure

import (
	"math"
	"strconv"

	"gonum.org/v1/gonum/mathext"
)

// A Tally counts the samples of one event. Tallies add up exactly.
type Tally struct {
	Samples   int64
	Inside    int64 // proved to be in the event
	Undecided int64
}

// Add returns the tally of both sets of samples.
func (t Tally) Add(u Tally) Tally {
	return Tally{t.Samples + u.Samples, t.Inside + u.Inside, t.Undecided + u.Undecided}
}

// quantileSlack covers the error of the beta quantile, seen to reach 3e-7.
const quantileSlack = 1e-5

// Interval returns Clopper–Pearson limits that miss the probability with a
// chance of at most risk. Undecided samples count against both ends.
func (t Tally) Interval(risk float64) (lower, upper float64) {
	n := float64(t.Samples)
	if k := float64(t.Inside); k > 0 {
		lower = mathext.InvRegIncBeta(k, n-k+1, risk/2) * (1 - quantileSlack)
	}
	upper = 1
	if k := float64(t.Inside + t.Undecided); k < n {
		// From the complement, since 1 − risk/2 would round a small risk away.
		upper = min(1, (1-mathext.InvRegIncBeta(n-k, k+1, risk/2))*(1+quantileSlack)+0x1p-50)
	}
	return shortened(lower), shortened(upper)
}

// shortened drops digits that are far within quantileSlack, and that would differ
// from one processor to another.
func shortened(x float64) float64 {
	short, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', 7, 64), 64)
	return short
}

// EarlyRisk returns the risk to use for a run of planned samples that the clock
// stopped. How long a sample takes depends on where it falls, so the interval
// must hold at every block where the run could have ended.
func EarlyRisk(risk float64, planned int64) float64 { return risk / float64(blocks(planned)) }

// DefaultSamples returns a sample size whose interval is at most 0.01 wide.
func DefaultSamples(confidence float64) int64 {
	const width, round = 0.01, 1000
	z := -mathext.NormalQuantile((1 - confidence) / 2)
	return round * int64(math.Ceil((z*z/(width*width)+2/width)/round))
}
