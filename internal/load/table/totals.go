package table

import (
	"math"
	"regexp"
	"slices"
	"strings"
)

// summaryName is what spreadsheets and pandas call a row that sums up others.
// Max with a capital is left alone, as it may be a person.
var summaryName = regexp.MustCompile(`^(min|max|count|(?i:(grand |sub-? ?)?totals?|sum|summe|gesamt|mean|average|avg|median|std|stdev):?)$`)

// totals follows the sum of each feature over the rows so far.
type totals struct {
	rows        int
	sums, sizes []float64 // of the values, and of their magnitudes
}

func (t *totals) add(x []float64) {
	if t.rows++; t.sums == nil {
		t.sums, t.sizes = make([]float64, len(x)), make([]float64, len(x))
	}
	for k, v := range x {
		t.sums[k] += v
		t.sizes[k] += math.Abs(v)
	}
}

// sumsUp reports whether rec, whose features are in r.x if it is readable, is a
// total or the like. A true row that is left out would go unaudited, so it takes
// a name where the rows have theirs, or the right sums.
func (r *lineReader) sumsUp(rec record, readable, last bool) bool {
	const leastUnnamed = 5 // rows, for a sum not to be chance
	if r.totals.rows < 2 {
		return false
	}
	named := false
	for _, j := range r.roles.others {
		if summaryName.MatchString(rec.cell(j)) {
			if named = true; j == r.roles.id || slices.Contains(r.roles.index, j) {
				return true
			}
		}
	}
	if !readable || !named && !(last && r.totals.rows >= leastUnnamed) {
		return false
	}
	if r.matches(rec, 1) {
		return true
	}
	isMean := r.matches(rec, float64(r.totals.rows))
	if isMean && !named {
		r.note("line %d is the mean of the rows above it, but is taken for a row", rec.line)
	}
	return isMean && named
}

// matches reports whether each feature is its sum over divisor, to the digits
// written, and enough digits agree for that not to be chance.
func (r *lineReader) matches(rec record, divisor float64) bool {
	const summation, unlikely = 1e-9, 1e-3
	chance := 1.0
	for k, j := range r.roles.features {
		size := r.totals.sizes[k] / divisor
		room := lastDigit(rec.cell(j))/2 + summation*size
		if !(math.Abs(r.x[k]-r.totals.sums[k]/divisor) <= room && room < math.Inf(1)) {
			return false
		}
		if r.x[k] != 0 {
			chance *= min(1, 2*room/size)
		}
	}
	return chance < unlikely
}

// lastDigit returns the worth of a number's last digit, or 0 if it has an exponent.
func lastDigit(cell string) float64 {
	switch mark := strings.LastIndexAny(cell, ".,"); {
	case strings.ContainsAny(cell, "eE"):
		return 0
	case mark >= 0:
		return math.Pow10(mark + 1 - len(cell))
	}
	return 1
}
