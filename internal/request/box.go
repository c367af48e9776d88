package request

import (
	"fmt"
	"math"
	"slices"

	"github.com/tubular/tubular/internal/message"
	"github.com/tubular/tubular/result"
)

// FitBox returns the box with a range for each of n coordinates. It must have volume.
func FitBox(b result.Box, n int) (result.Box, error) {
	if len(b) != 1 && len(b) != n {
		return nil, badBox("the box has %d ranges for %d coordinates: give one LO:HI for each, or one for all", len(b), n)
	}
	for _, r := range b {
		if !(r.Lo < r.Hi) {
			return nil, badBox("the box is empty: in %g:%g, LO must be below HI", r.Lo, r.Hi)
		}
		if math.IsInf(r.Lo, 0) || math.IsInf(r.Hi, 0) {
			return nil, badBox("the box is not finite: it has the range %g:%g", r.Lo, r.Hi)
		}
	}
	return slices.Repeat(b, n/len(b)), nil
}

// Corners returns the lowest and the highest corner.
func Corners(b result.Box) (lo, hi []float64) {
	for _, r := range b {
		lo, hi = append(lo, r.Lo), append(hi, r.Hi)
	}
	return lo, hi
}

// The sizes in a request lie between these, so that their squares are ordinary floats.
const (
	LeastSize = 1e-60
	MostSize  = 1e60
)

func badBox(format string, args ...any) error {
	return &message.OptionError{Option: "Box", Err: fmt.Errorf(format, args...)}
}
