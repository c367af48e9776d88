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

const (
	// limitSlack is far more than the rounding of a limit.
	limitSlack = 1e-5
	// A binomial tail is summed if the hits or the misses are at most this many.
	mostSummed = 1e6
)

// Interval returns Clopper–Pearson limits that miss the probability with a
// chance of at most risk. Undecided samples count against both ends.
func (t Tally) Interval(risk float64) (lower, upper float64) {
	n := float64(t.Samples)
	hit := leastOdds(float64(t.Inside), n, risk/2)
	miss := leastOdds(float64(t.Samples-t.Inside-t.Undecided), n, risk/2)
	return shortened(hit / (1 + hit) * (1 - limitSlack)), shortened(min(1, (1+limitSlack)/(1+miss)))
}

// leastOdds returns odds of a hit below which k or more hits in n have a chance of
// at most risk. Odds keep their precision at both ends. The library's beta
// quantile does not serve: it errs by percents when n is very large.
func leastOdds(k, n, risk float64) float64 {
	if k == 0 {
		return 0
	}
	lo, hi := 1e-80, 1e30
	for range 44 {
		if mid := math.Sqrt(lo * hi); atLeast(k, n, mid) <= risk {
			lo = mid
		} else {
			hi = mid
		}
	}
	return lo
}

// atLeast bounds the chance of k or more hits in n from above, but for rounding.
// See "From samples to an interval" in docs/proofs/sampling.md.
func atLeast(k, n, odds float64) float64 {
	if min(k, n-k) <= mostSummed {
		above, below := relativeTail(k, n, odds), relativeTail(n-k, n, 1/odds)
		return above / (above + below - 1)
	}
	k--
	hits, misses := n*odds/(1+odds), n/(1+odds)
	entropy := k*math.Log1p((k-hits)/hits) + (n-k)*math.Log1p((hits-k)/misses)
	return normalBelow(math.Copysign(math.Sqrt(2*max(entropy, 0)), hits-k))
}

// relativeTail returns the chance of k or more hits over that of exactly k, or
// stops once that is huge.
func relativeTail(k, n, odds float64) float64 {
	sum := 1.0
	for term := 1.0; k < n && term > 1e-18*sum && sum < 1e100; k++ {
		term *= odds * (n - k) / (k + 1)
		sum += term
	}
	return sum
}

// shortened drops digits that are far within limitSlack, and that would differ
// from one processor to another.
func shortened(x float64) float64 {
	short, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', 7, 64), 64)
	return short
}

// earlyShare is the part of a run's risk that is set aside for its being stopped.
const earlyShare = 1e-7

// Risk returns the risk to use for a run of planned samples, whole or stopped by
// the clock. How long a sample takes depends on where it falls, so the interval
// must hold at every block where the run could have ended, the last included.
func Risk(confidence float64, planned int64, stopped bool) float64 {
	if stopped {
		return (1 - confidence) * earlyShare / float64(blocks(planned))
	}
	return (1 - confidence) * (1 - earlyShare)
}

// DefaultSamples returns a sample size whose interval is at most 0.01 wide.
func DefaultSamples(confidence float64) int64 {
	const width, round = 0.01, 1000
	z := -mathext.NormalQuantile((1 - confidence) / 2)
	return round * int64(math.Ceil((z*z/(width*width)+2/width)/round))
}
