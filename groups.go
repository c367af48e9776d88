package tubular

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/tubular/tubular/internal/dataset"
	"github.com/tubular/tubular/internal/message"
)

// maxGroups limits the values of one column, so that a measurement is not taken for a category.
const maxGroups = 1000

// A grouping divides the rows by the columns of [AuditOptions.By].
type grouping struct {
	cells    [][]string // every row's value, for each column
	warnings []string
}

// newGrouping adds the columns of the requirements to By, and gives each requirement's
// value the data's own spelling. It looks at all rows, so that all shards agree.
func newGrouping(data *Data, o *AuditOptions) (*grouping, error) {
	g := &grouping{}
	columns := slices.Clone(o.By)
	for _, need := range o.Require {
		if need.Column != "" {
			columns = append(columns, need.Column)
		}
	}
	o.By = nil
	for _, column := range columns {
		if slices.Contains(o.By, column) {
			continue
		}
		cells, err := dataset.Text(data, column)
		if err != nil {
			return nil, message.BadOption("`By`: %w", err)
		}
		values, err := distinctValues(column, cells)
		if err != nil {
			return nil, err
		}
		if err := resolveValues(o.Require, column, values); err != nil {
			return nil, err
		}
		g.warnOfSpellings(column, values)
		g.cells, o.By = append(g.cells, cells), append(o.By, column)
	}
	return g, nil
}

func distinctValues(column string, cells []string) ([]string, error) {
	seen := map[string]bool{}
	for _, cell := range cells {
		if seen[cell] = true; len(seen) > maxGroups {
			return nil, message.BadOption("`By`: %q has more than %d values; give a column of categories or bands", column, maxGroups)
		}
	}
	return slices.SortedFunc(maps.Keys(seen), compareValues), nil
}

func resolveValues(needs []Requirement, column string, values []string) error {
	for i, need := range needs {
		if need.Column != column || slices.Contains(values, need.Value) {
			continue
		}
		alike := slices.DeleteFunc(slices.Clone(values), func(v string) bool { return plainValue(v) != plainValue(need.Value) })
		if len(alike) != 1 {
			return message.BadOption("`Require`: %q is not one of the values of %q (%s)", need.Value, column, message.Abridged(values))
		}
		needs[i].Value = alike[0]
	}
	return nil
}

// warnOfSpellings names two values that may be one, since a gate on either would miss the other's rows.
func (g *grouping) warnOfSpellings(column string, values []string) {
	spellings := map[string]string{}
	for _, value := range values {
		if other, found := spellings[plainValue(value)]; found {
			g.warnings = append(g.warnings, fmt.Sprintf("%q has the values %q and %q, which are counted as two groups; if they are one, spell them alike",
				column, other, value))
			return
		}
		spellings[plainValue(value)] = value
	}
}

// plainValue drops the case and the form of letters, a final full stop, and the way that a number is written.
func plainValue(value string) string {
	value = strings.TrimSuffix(strings.ToLower(norm.NFKC.String(value)), ".")
	if x, err := strconv.ParseFloat(value, 64); err == nil {
		return strconv.FormatFloat(x, 'g', -1, 64)
	}
	return value
}

// compareValues puts numbers in their order, before any text.
func compareValues(a, b string) int {
	number := func(s string) float64 {
		if x, err := strconv.ParseFloat(s, 64); err == nil {
			return x
		}
		return math.Inf(1)
	}
	return cmp.Or(cmp.Compare(number(a), number(b)), cmp.Compare(a, b))
}

// of returns the values of row i, or nil if there are no columns.
func (g *grouping) of(i int) (values []string) {
	for _, cells := range g.cells {
		values = append(values, cells[i])
	}
	return values
}

func (g *grouping) ofSkipped(skipped []SkippedRow) [][]string {
	if g.cells == nil {
		return nil
	}
	return converted(skipped, func(row SkippedRow) []string { return g.of(row.Row) })
}

// checkGroups refuses a stored audit unless every row has a value in each column of By.
func (r *AuditResult) checkGroups() error {
	columns := len(r.Options.By)
	if len(r.SkippedGroups) != len(r.Skipped)*min(columns, 1) ||
		slices.ContainsFunc(r.SkippedGroups, func(values []string) bool { return len(values) != columns }) ||
		slices.ContainsFunc(r.Rows, func(row Row) bool { return len(row.Groups) != columns }) {
		return errors.New("its groups do not fit its rows")
	}
	return nil
}

// mergeSkippedGroups joins those of the shards, given their merged skipped rows.
func mergeSkippedGroups(shards []*AuditResult, skipped []SkippedRow) [][]string {
	values := map[int][]string{}
	for _, shard := range shards {
		for k, groups := range shard.SkippedGroups {
			values[shard.Skipped[k].Row] = groups
		}
	}
	if len(values) == 0 {
		return nil
	}
	return converted(skipped, func(row SkippedRow) []string { return values[row.Row] })
}
