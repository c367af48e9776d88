package dataset

import (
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
