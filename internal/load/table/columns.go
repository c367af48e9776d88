package table

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// Select returns the columns that ref means. In order of precedence it is a
// name, a name in any letter case, an index from 0 (from the end if negative),
// a range of indices A:B with B excluded, or a pattern with * and ?.
func Select(names []string, ref string) ([]int, error) {
	pattern, err := regexp.Compile(`(?is)^` + strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(ref)) + `$`)
	if err != nil {
		return nil, fmt.Errorf("no column is %s: %w", quote(ref), err)
	}
	lo, hi := indexRange(ref, len(names))
	for _, matches := range []func(j int) bool{
		func(j int) bool { return names[j] == ref },
		func(j int) bool { return strings.EqualFold(names[j], ref) },
		func(j int) bool { return lo <= j && j < hi },
		func(j int) bool { return pattern.MatchString(names[j]) },
	} {
		if found := where(len(names), matches); found != nil {
			return found, nil
		}
	}
	return nil, fmt.Errorf("no column is %s; there are %d, counted from 0%s", quote(ref), len(names), listed(names))
}

func indexRange(ref string, n int) (lo, hi int) {
	first, last, isRange := strings.Cut(ref, ":")
	lo, errLo := strconv.Atoi(first)
	hi, errHi := strconv.Atoi(last)
	switch {
	case errLo != nil || isRange && (errHi != nil || lo < 0 || hi > n):
		return 0, 0
	case isRange:
		return lo, hi
	case lo < 0:
		lo += n
	}
	return lo, lo + 1
}

func indices(n int) []int { return where(n, func(int) bool { return true }) }

func where(n int, holds func(int) bool) []int {
	var found []int
	for j := range n {
		if holds(j) {
			found = append(found, j)
		}
	}
	return found
}

// listed shows the first and last names, after a colon.
func listed(names []string) string {
	if strings.Join(names, "") == "" {
		return ""
	}
	const head, tail = 5, 2
	var shown []string
	for j, name := range names {
		if j < head || j >= len(names)-tail {
			shown = append(shown, quote(name))
		} else if j == head {
			shown = append(shown, "…")
		}
	}
	return ": " + strings.Join(shown, ", ")
}
