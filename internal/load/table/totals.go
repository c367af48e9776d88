package table

import (
	"math"
	"regexp"
	"slices"
	"strings"
)

// summaryName is what spreadsheets, pandas and R call a row that sums up others.
var summaryName = regexp.MustCompile(`^(min|max|count|M(in|ax)\.|(1st|3rd) Qu\.|` +
	`(?i:(grand |sub-? ?)?totals?|sum|summe|gesamt|mean|average|avg|median|minimum|maximum|variance|std|st(d\.? ?)?dev|standard deviation):?)$`)

// doubtfulName may also name a true row: Max may be a person, and 25% a dose.
var doubtfulName = regexp.MustCompile(`(?i)^(min|max|count|all|n|sd|se|sem|var|mode|range|skew|kurt|unique|top|freq|q[1-3]|iqr|[\d.]+ ?%):?$`)

// totals follows each feature over the rows so far.
type totals struct {
	rows            int
	sums, sizes     []float64 // of the values, and of their magnitudes
	least, greatest []float64
}

func (t *totals) add(x []float64) {
	if t.rows++; t.sums == nil {
		t.sums, t.sizes, t.least, t.greatest = make([]float64, len(x)), make([]float64, len(x)), slices.Clone(x), slices.Clone(x)
	}
	for k, v := range x {
		t.sums[k] += v
		t.sizes[k] += math.Abs(v)
		if v < t.least[k] {
			t.least[k] = v
		} else if v > t.greatest[k] {
			t.greatest[k] = v
		}
	}
}

// sumsUp reports whether rec, whose features are in r.x if it is readable, is a
// total or the like. A true row that is left out would go unaudited, so it takes
// a name where the rows have theirs, or the right sums.
func (r *lineReader) sumsUp(rec record, readable, last bool) bool {
	const leastUnnamed = 5 // rows, for a sum not to be chance
	named := false
	for _, j := range r.roles.others {
		name, ofRow := rec.cell(j), j == r.roles.id || slices.Contains(r.roles.index, j)
		switch {
		case isNumber(name):
		case summaryName.MatchString(name):
			if named = true; ofRow && r.totals.rows >= 2 {
				return true
			}
			if ofRow && len(r.doubted) < maxSkipped {
				r.doubted = append(r.doubted, rec.line)
			}
		case ofRow && doubtfulName.MatchString(name):
			if named = true; r.afterSummary || readable && r.totals.rows >= leastUnnamed && r.isExtreme(name) {
				return true
			}
		}
	}
	if !readable || r.totals.rows < 2 || !named && r.totals.rows < leastUnnamed {
		return false
	}
	isSum, isMean := r.matches(rec, 1), r.matches(rec, float64(r.totals.rows))
	switch {
	case isSum && (named || last), isMean && named:
		return true
	case isSum:
		r.suspect = suspect{"sum", rec.line, r.totals.rows}
	case isMean:
		r.suspect = suspect{"mean", rec.line, r.totals.rows}
	}
	return false
}

// A suspect is a row with no name that sums up the rows above it.
type suspect struct {
	kind        string
	line, above int
}

// noteSuspect names one near the end of the table. Further up, among so many rows, it is chance.
func (r *lineReader) noteSuspect() {
	const mostSummaries = 8 // as many as pandas' describe() gives
	switch s, below := r.suspect, r.totals.rows-r.suspect.above-1; {
	case s.kind == "" || below >= mostSummaries:
	case below == 0:
		r.note("line %d is the %s of the rows above it, but is taken for a row", s.line, s.kind)
	default:
		r.note("line %d is the %s of the rows above it, but it and the lines below it are taken for rows", s.line, s.kind)
	}
}

// isExtreme reports whether r.x holds the least values, the greatest or their number, as its name says.
func (r *lineReader) isExtreme(name string) bool {
	switch strings.ToLower(strings.TrimSuffix(name, ":")) {
	case "min":
		return slices.Equal(r.x, r.totals.least)
	case "max":
		return slices.Equal(r.x, r.totals.greatest)
	case "count", "n":
		return !slices.ContainsFunc(r.x, func(v float64) bool { return v != float64(r.totals.rows) })
	}
	return false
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
