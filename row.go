package tubular

// A Status says how well a row's distance is known.
type Status string

// The statuses of a row.
const (
	StatusExact      Status = "exact"       // Upper ≤ Lower·(1 + 10⁻⁶)
	StatusBracket    Status = "bracket"     // both ends are known
	StatusNoWitness  Status = "no_witness"  // no point of another class was found
	StatusNoBoundary Status = "no_boundary" // there is proved to be none; Lower is the largest float
	StatusTie        Status = "tie"         // the row's own class cannot be proved; Lower is 0
	StatusUndefined  Status = "undefined"   // the model is undefined within rounding of the row, or overflows; Lower is 0, and Class means nothing
	StatusNotRun     Status = "not_run"     // time ran out; Lower is 0
)

// proves reports whether a row of this status has a proved class.
func (s Status) proves() bool { return s != StatusTie && s != StatusUndefined && s != StatusNotRun }

// A Row is the distance from one input to the decision boundary.
type Row struct {
	Row       int    `json:"row"` // its place in the data, from 0
	ID        string `json:"id,omitempty"`
	Class     int    `json:"class"`
	ClassName string `json:"class_name"`
	// Outputs holds a regressor's watched outputs at the row; one that is no number is infinite.
	// Its class is always 0, "within", and its others say which way an output leaves the tolerance.
	Outputs []Limit `json:"outputs,omitempty"`
	Status  Status  `json:"status"`
	// Lower is proved: every nearer point has the row's class. It is finite.
	Lower float64 `json:"lower"`
	// Upper is the distance of a point where a tie or another class is proved.
	Upper Limit `json:"upper"`
	// NearestClass is that other class, or nil if no such point was found.
	NearestClass *int `json:"nearest_class"`
	// Condition is the size of the input divided by its distance.
	Condition Span `json:"condition"`
	// WeakCondition, if asked for, estimates that quotient along a random
	// direction: all but a share δ of directions give less.
	WeakCondition *Estimate `json:"weak_condition,omitempty"`
	// Truth is the row's label, and Correct whether Class is that. Both are nil without labels.
	Truth   *int  `json:"truth,omitempty"`
	Correct *bool `json:"correct,omitempty"`

	// Groups holds the row's value in each column of [AuditOptions.By].
	Groups []string `json:"groups,omitempty"`

	// Moves lists, for a table, the features that change most on the way to the boundary.
	Moves []Move `json:"moves,omitempty"`
	// Fractional lists the 0/1 columns that are neither there.
	Fractional []string `json:"fractional,omitempty"`
	// NotWhole lists the other columns of whole numbers that have a fraction there, and
	// OutOfRange, without a domain, those that leave the range of the data.
	NotWhole   []string `json:"not_whole,omitempty"`
	OutOfRange []string `json:"out_of_range,omitempty"`
	// RoundingSensitive is set if the model's own arithmetic might give the row another class.
	RoundingSensitive bool `json:"rounding_sensitive,omitempty"`
	// Witness is set if witnesses were asked for, and one was found.
	Witness *Witness `json:"-"`

	point []float64 // the one at Upper, until the figures take it
}

// A Witness is an input near a row that has another class, with room to spare
// for the rounding of the model's own type. It may lie a little beyond Upper.
type Witness struct {
	Point    []float64 // a valid row as in [Data.Rows], representable in the model's input type
	Class    int
	Distance float64 // rounded up
}

// consistent reports whether a stored row's keys agree. Its class must be one of names.
func (r *Row) consistent(names []string) bool {
	return r.ClassName == names[r.Class] && r.Lower >= 0 && Limit(r.Lower) <= r.Upper && (r.Status.proves() || r.Lower == 0) &&
		(r.Truth == nil) == (r.Correct == nil) && (r.Truth == nil || *r.Correct == r.has(*r.Truth))
}

// has reports whether the model gives the row that class.
func (r *Row) has(class int) bool { return r.Class == class && r.Status != StatusUndefined }

// predicted is the name of the row's class, or "" if the model gives it none.
func (r *Row) predicted() string {
	if r.Status == StatusUndefined {
		return ""
	}
	return r.ClassName
}

// wrong reports whether the row is known to be misclassified.
func (r *Row) wrong() bool { return r.Correct != nil && !*r.Correct }

// Proved reports whether the row is correct, as far as labels tell, and keeps
// its class at every point within eps.
func (r *Row) Proved(eps float64) bool { return !r.wrong() && r.Lower > eps }

// Attacked reports whether the row is misclassified, or meets the boundary within eps.
func (r *Row) Attacked(eps float64) bool { return r.wrong() || float64(r.Upper) <= eps }

// inTarget reports whether the row already has one of the classes of [DistanceOptions.To].
func (r *Row) inTarget() bool { return r.NearestClass != nil && *r.NearestClass == r.Class }
