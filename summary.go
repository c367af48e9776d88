package tubular

// A Summary is worked out from an audit's rows alone. A row belongs to its true
// class or, without labels, to its predicted one if it has any.
type Summary struct {
	Group
	Exact  int `json:"exact"`   // rows whose distance is known exactly
	NotRun int `json:"not_run"` // rows for which time ran out
	// InTarget counts the rows that already have a class of [DistanceOptions.To].
	InTarget int `json:"in_target,omitempty"`
	// At counts the rows at each radius.
	At      []AtRadius   `json:"at"`
	ByClass []ClassGroup `json:"by_class"`
	// Groups describes the rows of each value in each column of [AuditOptions.By].
	Groups []ColumnGroup `json:"groups,omitempty"`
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
	// Skipped rows have no result, so they are neither right nor wrong.
	Skipped int `json:"skipped,omitempty"`
	// Undefined counts the rows of [StatusUndefined].
	Undefined int `json:"undefined,omitempty"`
	// Median brackets the median distance of the rows that have one, bar those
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

func (n *Counts) add(proved, attacked bool) {
	n.Total++
	switch {
	case attacked:
		n.Attacked++
	case proved:
		n.Proved++
	default:
		n.Undecided++
	}
}

// AtRadius counts the rows at one radius.
type AtRadius struct {
	Eps float64 `json:"eps"`
	Counts
	ByClass    []ClassCounts `json:"by_class,omitempty"` // nil within a group
	Population Population    `json:"population,omitzero"`
}

// A Population carries a count over from the rows to where they came from. If they
// are an independent sample, and the model and the units were fixed without them,
// then with this Confidence a share of at least Lower of the population is
// correct, as far as labels tell, and keeps its class within the radius.
type Population struct {
	Lower      float64 `json:"lower"`
	Confidence float64 `json:"confidence"`
}

// A ColumnGroup describes the rows that have one value in a column.
type ColumnGroup struct {
	Column string `json:"column"`
	Value  string `json:"value"`
	Group
	At []AtRadius `json:"at"`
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
	Needed  int `json:"needed"`            // the fewest proved rows that meet it
	Skipped int `json:"skipped,omitempty"` // the undecided rows that no effort can settle
	// Undefined counts more such rows: the model gives them no class, and they have no label.
	Undefined int  `json:"undefined,omitempty"`
	Met       bool `json:"met"`
	Refuted   bool `json:"refuted"`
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
