package tubular

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/tubular/tubular/internal/numeric/interval"
)

// A Summary is worked out from an audit's rows alone. A row belongs to its true
// class or, without labels, to its predicted one.
type Summary struct {
	Group
	Exact  int `json:"exact"`   // rows whose distance is known exactly
	NotRun int `json:"not_run"` // rows for which time ran out
	// At counts the rows at each radius.
	At      []AtRadius   `json:"at"`
	ByClass []ClassGroup `json:"by_class"`
	// Fragile gives the Row of the correct rows nearest to the boundary, nearest first.
	Fragile []int `json:"fragile"`
	// Movers lists the features that most often move furthest.
	Movers []Mover `json:"movers,omitempty"`
	// Requirements is empty in a shard, which cannot settle them.
	Requirements []RequirementOutcome `json:"requirements,omitempty"`
	Warnings     []string             `json:"warnings,omitempty"`
}

// A Group describes a set of rows.
type Group struct {
	Total   int  `json:"total"`             // skipped rows included
	Correct *int `json:"correct,omitempty"` // nil without labels
	// Median brackets the median distance of the rows that were run, bar those
	// already in a class of [DistanceOptions.To]. It is nil if there are none,
	// and with [AuditOptions.Decide].
	Median *Span `json:"median,omitempty"`
}

// A ClassGroup describes the rows of one class.
type ClassGroup struct {
	Class     int    `json:"class"`
	ClassName string `json:"class_name"`
	Group
}

// Counts sorts rows by [Row.Proved] and [Row.Attacked]. The first three sum to Total.
type Counts struct {
	Proved    int `json:"proved"`
	Attacked  int `json:"attacked"`
	Undecided int `json:"undecided"`
	Total     int `json:"total"`
}

// AtRadius counts the rows at one radius.
type AtRadius struct {
	Eps float64 `json:"eps"`
	Counts
	ByClass []ClassCounts `json:"by_class"`
}

// ClassCounts counts the rows of one class.
type ClassCounts struct {
	Class     int    `json:"class"`
	ClassName string `json:"class_name"`
	Counts
}

// A Mover is a feature that makes the largest move in some rows.
type Mover struct {
	Feature int     `json:"feature"`
	Name    string  `json:"name"`
	Rows    int     `json:"rows"`
	Median  float64 `json:"median"` // the size of those moves, in the units of the input
}

// A RequirementOutcome says whether a requirement is met. If it is neither met
// nor refuted, undecided rows stand in the way.
type RequirementOutcome struct {
	Requirement
	Counts
	Needed  int  `json:"needed"` // the fewest proved rows that meet it
	Met     bool `json:"met"`
	Refuted bool `json:"refuted"`
}

const (
	fragileRows  = 10
	listedMovers = 5
)

// A cohort is the rows of one class, or all of them.
type cohort struct {
	rows    []*Row
	skipped int
}

func (r *AuditResult) summarize() {
	names := r.Subject.ClassNames
	all, classes, unlabelled := r.cohorts()
	s := Summary{Group: r.group(all), Fragile: all.fragile(), Movers: all.movers(), Warnings: r.rowWarnings()}
	for _, row := range all.rows {
		switch row.Status {
		case StatusExact, StatusNoBoundary:
			s.Exact++
		case StatusNotRun:
			s.NotRun++
		default:
		}
	}
	for c, rows := range classes {
		s.ByClass = append(s.ByClass, ClassGroup{c, names[c], r.group(rows)})
	}
	radii := r.Options.radii()
	if len(radii) == 0 {
		radii = all.roundRadii()
	}
	for _, eps := range radii {
		at := AtRadius{Eps: eps, Counts: all.count(eps)}
		for c, rows := range classes {
			at.ByClass = append(at.ByClass, ClassCounts{c, names[c], rows.count(eps)})
		}
		s.At = append(s.At, at)
	}
	for _, need := range r.Options.Require {
		rows := all
		if c := slices.Index(names, need.Class); c >= 0 && need.Class != "" {
			rows = cohort{classes[c].rows, classes[c].skipped + unlabelled} // any of those might be of this class
		}
		if r.Shard == (Shard{}) {
			s.Requirements = append(s.Requirements, need.judge(rows.count(need.Eps)))
		}
	}
	r.Summary = s
}

// cohorts also returns the number of skipped rows whose class is not known.
func (r *AuditResult) cohorts() (all cohort, classes []cohort, unlabelled int) {
	all.skipped, classes = len(r.Skipped), make([]cohort, len(r.Subject.ClassNames))
	for i := range r.Rows {
		row := &r.Rows[i]
		c := *cmp.Or(row.Truth, &row.Class)
		all.rows, classes[c].rows = append(all.rows, row), append(classes[c].rows, row)
	}
	for _, row := range r.Skipped {
		if row.Truth == nil {
			unlabelled++
		} else {
			classes[*row.Truth].skipped++
		}
	}
	return all, classes, unlabelled
}

func (r *AuditResult) group(c cohort) Group {
	g := Group{Total: len(c.rows) + c.skipped}
	var lowers, uppers []float64
	correct := 0
	for _, row := range c.rows {
		if !row.wrong() {
			correct++
		}
		if row.Status != StatusNotRun && !row.inTarget() {
			lowers, uppers = append(lowers, row.Lower), append(uppers, float64(row.Upper))
		}
	}
	if r.Data.Labelled {
		g.Correct = &correct
	}
	if lowers != nil && !r.Options.Decide {
		g.Median = &Span{Lower: Limit(median(lowers).Lo), Upper: Limit(median(uppers).Hi)}
	}
	return g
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

func (c cohort) count(eps float64) Counts {
	n := Counts{Total: len(c.rows) + c.skipped}
	for _, row := range c.rows {
		if row.Attacked(eps) {
			n.Attacked++
		} else if row.Proved(eps) {
			n.Proved++
		}
	}
	n.Undecided = n.Total - n.Proved - n.Attacked
	return n
}

// roundRadii returns five radii of the series 1, 2, 5, 10, ... that end at the
// first one above the typical distance.
func (c cohort) roundRadii() []float64 {
	var distances []float64
	for _, row := range c.rows {
		if row.Lower > 0 && row.Status != StatusNoBoundary {
			distances = append(distances, row.Lower)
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

func (c cohort) fragile() []int {
	rows := slices.DeleteFunc(slices.Clone(c.rows), func(r *Row) bool {
		return r.wrong() || r.Status == StatusNotRun || r.Status == StatusNoBoundary || r.inTarget()
	})
	nearness := func(r *Row) Limit {
		if r.Status == StatusTie {
			return 0
		}
		return r.Upper
	}
	slices.SortStableFunc(rows, func(a, b *Row) int {
		return cmp.Or(cmp.Compare(nearness(a), nearness(b)), cmp.Compare(a.Lower, b.Lower))
	})
	fragile := []int{}
	for _, row := range rows[:min(len(rows), fragileRows)] {
		fragile = append(fragile, row.Row)
	}
	return fragile
}

// inTarget reports whether the row already has one of the classes of [DistanceOptions.To].
func (r *Row) inTarget() bool { return r.NearestClass != nil && *r.NearestClass == r.Class }

func (c cohort) movers() []Mover {
	sizes := map[Mover][]float64{}
	for _, row := range c.rows {
		if len(row.Moves) > 0 {
			move := row.Moves[0]
			key := Mover{Feature: move.Feature, Name: move.Name}
			sizes[key] = append(sizes[key], math.Abs(move.By))
		}
	}
	var movers []Mover
	for mover, moves := range sizes {
		mover.Rows, mover.Median = len(moves), median(moves).Mid()
		movers = append(movers, mover)
	}
	slices.SortFunc(movers, func(a, b Mover) int { return cmp.Or(b.Rows-a.Rows, a.Feature-b.Feature) })
	return movers[:min(len(movers), listedMovers)]
}

// judge compares rounded quotients, so that 7 rows of 100 meet a share of 0.07
// although 0.07·100 rounds to more than 7. Without rows nothing is proved.
func (need Requirement) judge(n Counts) RequirementOutcome {
	out := RequirementOutcome{Requirement: need, Counts: n}
	for out.Needed < n.Total && float64(out.Needed)/float64(n.Total) < need.Share {
		out.Needed++
	}
	out.Met = n.Total > 0 && n.Proved >= out.Needed
	out.Refuted = n.Proved+n.Undecided < out.Needed
	return out
}
