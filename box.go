package tubular

import (
	"fmt"
	"math"
	"slices"
)

// A Range is the closed interval from Lo to Hi.
type Range struct {
	Lo float64 `json:"lo"`
	Hi float64 `json:"hi"`
}

// A Box has one range for each coordinate, or a single one that serves all.
type Box []Range

// fit returns the box with a range for each of n coordinates. It must have volume.
func (b Box) fit(n int) (Box, error) {
	if len(b) != 1 && len(b) != n {
		return nil, fmt.Errorf("the box has %d ranges for %d coordinates: give one LO:HI for each, or one for all", len(b), n)
	}
	for _, r := range b {
		if !(r.Lo < r.Hi) {
			return nil, fmt.Errorf("the box is empty: in %g:%g, LO must be below HI", r.Lo, r.Hi)
		}
		if math.IsInf(r.Lo, 0) || math.IsInf(r.Hi, 0) {
			return nil, fmt.Errorf("the box is not finite: it has the range %g:%g", r.Lo, r.Hi)
		}
	}
	return slices.Repeat(b, n/len(b)), nil
}

// ends returns the lowest and the highest corner.
func (b Box) ends() (lo, hi []float64) {
	for _, r := range b {
		lo, hi = append(lo, r.Lo), append(hi, r.Hi)
	}
	return lo, hi
}
