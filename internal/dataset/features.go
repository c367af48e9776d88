package dataset

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
)

// IsTable reports whether features mean something one by one, as pixels do not.
// Wide data counts as an image if its columns are only numbered, and most of
// those that vary fill one common range.
func IsTable(d *Data, n int) bool {
	const narrow = 48
	stem := func(name string) string { return strings.Trim(name, "0123456789_-x") }
	if n <= narrow || slices.ContainsFunc(d.Columns, func(name string) bool { return stem(name) != stem(d.Columns[0]) }) {
		return true
	}
	ranges := eachFeature(d, n, Feature.Range)
	widest := floats.Max(ranges)
	varying := floats.Count(func(r float64) bool { return r > 0 }, ranges)
	return 2*floats.Count(func(r float64) bool { return r >= widest/2 }, ranges) < varying
}

// BinaryColumns lists the features that hold 0 and 1, and nothing else.
func BinaryColumns(d *Data, n int) []int {
	var binary []int
	for j, f := range Profile(d, n) {
		if f.Whole && f.Min == 0 && f.Max == 1 {
			binary = append(binary, j)
		}
	}
	return binary
}

// A Move is the change in one feature from a row to the boundary.
type Move struct {
	Feature int     `json:"feature"`
	Name    string  `json:"name"`
	From    float64 `json:"from"`
	By      float64 `json:"by"` // in the units of the input
}

// Moves returns the few features that change most from x to point, in units of
// scale. Changes far smaller than the largest are left out.
func Moves(d *Data, x, point, scale []float64) []Move {
	const listed, negligible = 3, 0.01
	size := func(j int) float64 {
		if scale != nil && scale[j] != 0 {
			return math.Abs(point[j]-x[j]) / scale[j]
		}
		return math.Abs(point[j] - x[j])
	}
	order := make([]int, len(x))
	for j := range order {
		order[j] = j
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(size(j), size(i)) })
	var moves []Move
	for _, j := range order[:min(len(order), listed)] {
		if size(j) > negligible*size(order[0]) {
			moves = append(moves, Move{Feature: j, Name: d.Column(j), From: x[j], By: point[j] - x[j]})
		}
	}
	return moves
}

// Fractional names the first few of the binary columns that are not 0 or 1 at point.
func Fractional(d *Data, point []float64, binary []int) []string {
	const listed, noise = 10, 1e-6
	var names []string
	for _, j := range binary {
		if min(math.Abs(point[j]), math.Abs(point[j]-1)) > noise && len(names) < listed {
			names = append(names, d.Column(j))
		}
	}
	return names
}
