package tubular

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"sort"
	"strconv"

	"github.com/tubular/tubular/internal/model"
	"github.com/tubular/tubular/internal/numeric/interval"
)

const (
	fragileRows  = 10
	listedMovers = 5
	// defaultConfidence is that of a sampled probability too.
	defaultConfidence = 0.999
)

// An outcome is the little that a summary keeps of each row.
type outcome struct {
	lower, upper float64
	wrong        bool
	measured     bool // it counts towards medians
	undefined    bool
	boundless    bool // it is proved to have no boundary
}

// A cohort is the rows of one class or one group, or all of them.
type cohort struct {
	outcomes []outcome
	skipped  int
}

// A tally works out an audit's summary from its rows, which it is given once, in order.
type tally struct {
	result    *AuditResult // its rows are not read
	counts    Summary
	all       cohort
	classes   []cohort
	classless cohort               // the rows that have neither a label nor a prediction
	groups    []map[string]*cohort // for each column of By
	fragile   []Row                // nearest first
	moves     map[Mover][]float64  // the sizes of the moves that each feature leads
	doubts    rowDoubts
	// unlabelled counts the skipped rows whose class is not known, and ungrouped,
	// for each column of By, those whose value is not.
	unlabelled int
	ungrouped  []int
}

func newTally(r *AuditResult) *tally {
	t := &tally{
		result: r, classes: make([]cohort, len(r.Subject.ClassNames)), moves: map[Mover][]float64{}, ungrouped: make([]int, len(r.Options.By)),
	}
	for range r.Options.By {
		t.groups = append(t.groups, map[string]*cohort{})
	}
	return t
}

func (t *tally) add(row *Row) {
	o := outcome{
		lower: row.Lower, upper: float64(row.Upper), wrong: row.wrong(), undefined: row.Status == StatusUndefined,
		measured: row.Status != StatusNotRun && row.Status != StatusUndefined && !row.inTarget(), boundless: row.Status == StatusNoBoundary,
	}
	t.all.add(o)
	if o.undefined && row.Truth == nil {
		t.classless.add(o)
	} else {
		t.classes[*cmp.Or(row.Truth, &row.Class)].add(o)
	}
	for k, value := range row.Groups {
		t.cohortOf(k, value).add(o)
	}
	switch row.Status {
	case StatusExact, StatusNoBoundary:
		t.counts.Exact++
	case StatusNotRun:
		t.counts.NotRun++
	default:
	}
	if row.Status != StatusUndefined && slices.Contains(t.result.Options.To, row.ClassName) {
		t.counts.InTarget++
	}
	if o.measured && !o.wrong && !o.boundless {
		t.addFragile(row)
	}
	if len(row.Moves) > 0 {
		key := Mover{Feature: row.Moves[0].Feature, Name: row.Moves[0].Name}
		t.moves[key] = append(t.moves[key], math.Abs(row.Moves[0].By))
	}
	t.doubts.add(row)
}

// cohortOf returns the group that has a value in column k of By.
func (t *tally) cohortOf(k int, value string) *cohort {
	if t.groups[k][value] == nil {
		t.groups[k][value] = &cohort{}
	}
	return t.groups[k][value]
}

func (t *tally) addFragile(row *Row) {
	nearness := func(r *Row) Limit {
		if r.Status == StatusTie {
			return 0
		}
		return r.Upper
	}
	place := sort.Search(len(t.fragile), func(i int) bool {
		other := &t.fragile[i]
		return cmp.Or(cmp.Compare(nearness(row), nearness(other)), cmp.Compare(row.Lower, other.Lower)) < 0
	})
	if place < fragileRows {
		t.fragile = slices.Insert(t.fragile[:min(len(t.fragile), fragileRows-1)], place, *row)
	}
}

func (t *tally) addSkipped() {
	t.all.skipped = len(t.result.Skipped)
	for _, row := range t.result.Skipped {
		if row.Truth == nil {
			t.unlabelled++
		} else {
			t.classes[*row.Truth].skipped++
		}
	}
	for _, values := range t.result.SkippedGroups {
		for k, value := range values {
			if value == "" {
				t.ungrouped[k]++
			} else {
				t.cohortOf(k, value).skipped++
			}
		}
	}
}

// summary is called once, when the result has its skipped rows.
func (t *tally) summary() Summary {
	t.addSkipped()
	s, names := t.counts, t.result.Subject.ClassNames
	s.Group, s.Movers, s.Warnings, s.Fragile = t.describe(&t.all), t.movers(), t.doubts.warnings(t.result.Subject), []int{}
	for _, row := range t.fragile {
		s.Fragile = append(s.Fragile, row.Row)
	}
	radii := t.result.Options.radii()
	if len(radii) == 0 {
		radii = t.all.roundRadii()
	}
	s.At = t.at(&t.all, radii, 0)
	if model.IsRegressor(t.result.Subject) {
		s.ByClass, names = []ClassGroup{}, nil // every row has the same class
	}
	for c := range names {
		s.ByClass = append(s.ByClass, ClassGroup{c, names[c], t.describe(&t.classes[c])})
		for i, eps := range radii {
			s.At[i].ByClass = append(s.At[i].ByClass, ClassCounts{c, names[c], t.classes[c].count(eps)})
		}
	}
	for k, column := range t.result.Options.By {
		for _, value := range slices.SortedFunc(maps.Keys(t.groups[k]), compareValues) {
			c := t.groups[k][value]
			s.Groups = append(s.Groups, ColumnGroup{column, value, t.describe(c), t.at(c, radii, t.ungrouped[k])})
		}
	}
	for _, need := range t.result.Options.Require {
		if t.result.Shard == (Shard{}) {
			rows := t.covered(need)
			outcome := need.judge(rows.count(need.Eps))
			if outcome.Skipped = rows.skipped; !t.result.Data.Labelled {
				outcome.Undefined = rows.undefined()
			}
			s.Requirements = append(s.Requirements, outcome)
		}
	}
	return s
}

// covered returns the rows of a requirement, with every skipped or undefined row that might be one of them.
func (t *tally) covered(need Requirement) *cohort {
	if c := slices.Index(t.result.Subject.ClassNames, need.Class); c >= 0 && need.Class != "" {
		return &cohort{slices.Concat(t.classes[c].outcomes, t.classless.outcomes), t.classes[c].skipped + t.unlabelled}
	}
	if k := slices.Index(t.result.Options.By, need.Column); k >= 0 && need.Column != "" {
		c := cmp.Or(t.groups[k][need.Value], &cohort{})
		return &cohort{c.outcomes, c.skipped + t.ungrouped[k]}
	}
	return &t.all
}

// at counts a cohort at each radius. So many unknown rows, which are not proved, might also belong to it.
func (t *tally) at(c *cohort, radii []float64, unknown int) (list []AtRadius) {
	confidence := cmp.Or(t.result.Options.Confidence, defaultConfidence)
	chosenByRows := len(t.result.Options.radii()) == 0
	for _, eps := range radii {
		n := c.count(eps)
		lower := populationShare(n.Proved, n.Total+unknown, confidence, chosenByRows)
		list = append(list, AtRadius{Eps: eps, Counts: n, Population: Population{lower, confidence}})
	}
	return list
}

func (t *tally) describe(c *cohort) Group {
	g := Group{Total: len(c.outcomes) + c.skipped, Skipped: c.skipped, Undefined: c.undefined()}
	lowers, uppers := make([]float64, 0, len(c.outcomes)), make([]float64, 0, len(c.outcomes))
	correct := 0
	for _, o := range c.outcomes {
		if !o.wrong {
			correct++
		}
		if o.measured {
			lowers, uppers = append(lowers, o.lower), append(uppers, o.upper)
		}
	}
	if t.result.Data.Labelled {
		g.Correct = &correct
	}
	if len(lowers) > 0 && !t.result.Options.Decide {
		g.Median = &Span{Lower: Limit(median(lowers).Lo), Upper: Limit(median(uppers).Hi)}
	}
	return g
}

func (t *tally) movers() []Mover {
	var movers []Mover
	for mover, sizes := range t.moves {
		mover.Rows, mover.Median = len(sizes), median(sizes).Mid()
		movers = append(movers, mover)
	}
	slices.SortFunc(movers, func(a, b Mover) int { return cmp.Or(b.Rows-a.Rows, a.Feature-b.Feature) })
	return movers[:min(len(movers), listedMovers)]
}

// median sorts values, which are not negative, and encloses their median.
func median(values []float64) interval.I {
	slices.Sort(values)
	a, b := values[(len(values)-1)/2], values[len(values)/2]
	if a == b || math.IsInf(b, 1) {
		return interval.I{Lo: a, Hi: b}
	}
	return interval.Point(a).Scale(0.5).Add(interval.Point(b).Scale(0.5))
}

func (c *cohort) add(o outcome) { c.outcomes = append(c.outcomes, o) }

func (c *cohort) undefined() (n int) {
	for _, o := range c.outcomes {
		if o.undefined {
			n++
		}
	}
	return n
}

// count sorts the rows as [Row.Attacked] and [Row.Proved] do.
func (c *cohort) count(eps float64) Counts {
	n := Counts{Undecided: c.skipped, Total: c.skipped}
	for _, o := range c.outcomes {
		n.add(o.lower > eps, o.wrong || o.upper <= eps)
	}
	return n
}

// roundRadii returns five radii of the series 1, 2, 5, 10, ... that end at the
// first one above the typical distance.
func (c *cohort) roundRadii() []float64 {
	var distances []float64
	for _, row := range c.outcomes {
		if row.lower > 0 && !row.boundless {
			distances = append(distances, row.lower)
		}
	}
	typical := 0.5
	if distances != nil {
		typical = min(max(median(distances).Lo, 1e-300), 1e300)
	}
	var series []float64
	for power := int(math.Log10(typical)) - 3; ; power++ {
		for _, digit := range []int{1, 2, 5} {
			eps, _ := strconv.ParseFloat(fmt.Sprintf("%de%d", digit, power), 64)
			if series = append(series, eps); eps > typical {
				return series[len(series)-5:]
			}
		}
	}
}
