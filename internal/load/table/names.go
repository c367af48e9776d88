package table

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Fold gives the spellings of one name the same key. Exporters turn
// "Width (cm)" into "Width__cm_", and people change the letter case.
func Fold(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, norm.NFKC.String(name))
}

// locate returns, for each wanted name, the one of the columns that has it, or −1.
func locate(names []string, columns []int, wanted []string) []int {
	found := slices.Repeat([]int{-1}, len(wanted))
	taken := map[int]bool{}
	for _, key := range []func(string) string{strings.TrimSpace, Fold} {
		place := map[string]int{"": -1}
		for _, j := range columns {
			k := key(names[j])
			if _, twice := place[k]; twice {
				place[k] = -1
			} else if !taken[j] {
				place[k] = j
			}
		}
		for i, name := range wanted {
			if j, ok := place[key(name)]; ok && j >= 0 && found[i] < 0 && !taken[j] {
				found[i], taken[j] = j, true
			}
		}
	}
	return found
}

// checkPlaces refuses features in the file's order if some of their names belong elsewhere.
func (r *roles) checkPlaces(wanted []string) error {
	found := locate(r.names, r.features, wanted)
	for i, j := range found {
		if j >= 0 && len(r.features) == len(wanted) && j != r.features[i] {
			return fmt.Errorf("%s is not where the feature %s is expected, and no column is named %s to put them in order; rename it, or give `Columns`",
				r.column(j), quote(wanted[i]), quote(wanted[max(0, slices.Index(found, -1))]))
		}
	}
	return nil
}

// checkOrder refuses features that stand in another order than in the table that
// this one should be like. Only one of the two can be the model's, and nothing
// says which, unless the model or the options name the features.
func (r *roles) checkOrder(found []int, o Options) error {
	if o.Columns != nil || o.Inputs != nil && !slices.Contains(locate(r.names, found, o.Inputs), -1) {
		return nil
	}
	for k := 1; k < len(found); k++ {
		if found[k] < found[k-1] {
			return fmt.Errorf("%s comes before %s here, but after it in the data; give the model's order with `Columns`",
				r.column(found[k]), quote(r.names[found[k-1]]))
		}
	}
	return nil
}

var numberedName = regexp.MustCompile(`^(\D*)(\d{1,9})$`)

// noteDisorder warns of numbered columns out of order, as x10 before x2 after sorting.
func (r *roles) noteDisorder() {
	stem, previous, disorder := "", -1, ""
	for i, j := range r.features {
		parts := numberedName.FindStringSubmatch(r.names[j])
		if parts == nil || i > 0 && parts[1] != stem {
			return
		}
		number, _ := strconv.Atoi(parts[2])
		if number < previous && disorder == "" {
			disorder = quote(r.names[r.features[i-1]]) + " comes before " + quote(r.names[j])
		}
		stem, previous = parts[1], number
	}
	if disorder != "" {
		r.notes = append(r.notes, disorder+". Features go to the model in the file's order; `Columns` gives another")
	}
}

var strayName = regexp.MustCompile(`(?i)^(id|idx|index|level_0|row|labels|target|Unnamed: \d+)$`)

// noteStrays warns of a feature that looks like none. With a true feature
// missing the count still fits, and the others are shifted.
func (r *roles) noteStrays(sample []record) {
	if j := r.stray(sample); j >= 0 {
		r.notes = append(r.notes, r.column(j)+" looks like an index or a label, but is given to the model as a feature; check that none is missing")
	}
}

// stray returns the first feature that looks like an index or a label, or −1.
func (r *roles) stray(sample []record) int {
	const enough = 10 // rows, for counting not to be chance
	for i, j := range r.features {
		counts := i == 0 && len(r.features) > 1 && len(sample) >= enough && countsUp(len(sample), func(k int) string { return sample[k].cell(j) })
		if counts || strayName.MatchString(r.names[j]) && !every(sample, j, isText) {
			return j
		}
	}
	return -1
}

// countsUp reports whether the n cells are 0, 1, 2, ... or 1, 2, 3, ...
func countsUp(n int, cell func(int) string) bool {
	first := 0
	if n > 0 && cell(0) == "1" {
		first = 1
	}
	for k := range n {
		if cell(k) != strconv.Itoa(first+k) {
			return false
		}
	}
	return true
}
