package tubular

import (
	"cmp"
	"slices"
	"time"

	"github.com/tubular/tubular/internal/message"
	"github.com/tubular/tubular/internal/request"
)

// CompareOptions say at which radius two results are compared, and how much may be lost.
type CompareOptions struct {
	// Eps is the radius at which proofs are lost or gained. Nil takes the first
	// radius that either audit was asked for, if there is one.
	Eps *float64 `json:"eps"`
	// MaxLost, if not nil, is the most rows that may lose their proof.
	MaxLost *int `json:"max_lost,omitempty"`
}

// A CompareResult says what changed from an old result to a new one. Its lists
// hold the numbers of rows, in order.
type CompareResult struct {
	Header
	Options CompareOptions `json:"options"`
	// Measure is what both results mean by a distance.
	Measure DistanceOptions `json:"measure"`
	Total   int             `json:"total"` // skipped rows included
	// Old and New count the rows at Eps, and are nil without one.
	Old *Counts `json:"old,omitempty"`
	New *Counts `json:"new,omitempty"`
	// Changed lists the rows whose class differs.
	Changed []int `json:"changed"`
	// Lost lists the rows that only the old result proves at Eps, and Gained those that only
	// the new one does. Refuted is the part of Lost that the new result attacks; the rest is undecided.
	Lost    []int `json:"lost"`
	Refuted []int `json:"refuted"`
	Gained  []int `json:"gained"`
	// Closer and Farther list the rows whose new bracket lies wholly below, or above, the old one.
	Closer  []int `json:"closer"`
	Farther []int `json:"farther"`
	// Rows describes each row that is in any list.
	Rows []RowChange `json:"rows"`
	// Met is false if more than MaxLost rows are lost.
	Met      bool     `json:"met"`
	Warnings []string `json:"warnings,omitempty"`
}

// A RowChange sets the two answers for one row side by side.
type RowChange struct {
	Row int       `json:"row"`
	ID  string    `json:"id,omitempty"`
	Old RowAnswer `json:"old"`
	New RowAnswer `json:"new"`
}

// A RowAnswer is the part of a [Row] that is compared. An undefined row has no class.
// Nor has a skipped one, which was not run.
type RowAnswer struct {
	ClassName string  `json:"class_name"`
	Status    Status  `json:"status"`
	Lower     float64 `json:"lower"`
	Upper     Limit   `json:"upper"`
	Correct   *bool   `json:"correct,omitempty"`
}

// Compare tells what changed between two results of [Audit] or [Distance] on the
// same rows, usually of two models. It refuses results that measure different
// things. Losing too many rows is no error: see [CompareResult.Met].
func Compare(older, newer Result, o CompareOptions) (*CompareResult, error) {
	start := time.Now()
	a, errOld := newSide("old", older)
	b, errNew := newSide("new", newer)
	if err := cmp.Or(errOld, errNew); err != nil {
		return nil, err
	}
	if err := a.comparable(b); err != nil {
		return nil, &MismatchError{Err: err}
	}
	if err := o.resolve(slices.Concat(a.radii, b.radii)); err != nil {
		return nil, err
	}
	r := &CompareResult{
		Header: request.NewHeader("compare", slices.Concat(a.modelFiles(), b.modelFiles(), a.files("data"))...), Options: o, Measure: a.options.measure(),
		Changed: []int{}, Lost: []int{}, Refuted: []int{}, Gained: []int{}, Closer: []int{}, Farther: []int{}, Rows: []RowChange{},
		Warnings: slices.Concat(a.warnings(o.Eps), b.warnings(o.Eps)),
	}
	if o.Eps != nil {
		r.Old, r.New = &Counts{}, &Counts{}
	}
	for _, i := range a.numbers {
		r.add(a.row(i), b.row(i))
	}
	r.Met = o.MaxLost == nil || len(r.Lost) <= *o.MaxLost
	request.Finish(r, start)
	return r, nil
}

func (o *CompareOptions) resolve(asked []float64) error {
	if o.Eps == nil && len(asked) > 0 {
		o.Eps = &asked[0]
	}
	switch {
	case o.Eps != nil && !(*o.Eps >= 0 && Limit(*o.Eps).Finite()):
		return message.BadOption("`Eps` %g: a distance must be finite, and not negative", *o.Eps)
	case o.MaxLost != nil && *o.MaxLost < 0:
		return message.BadOption("`MaxLost` %d: a number of rows cannot be negative", *o.MaxLost)
	case o.MaxLost != nil && o.Eps == nil:
		return message.BadOption("`MaxLost` needs the radius at which proofs count: give `Eps`")
	}
	return nil
}

// add compares the old and the new answer for one row.
func (r *CompareResult) add(a, b *Row) {
	listed := false
	list := func(rows *[]int, belongs bool) {
		if belongs {
			*rows, listed = append(*rows, a.Row), true
		}
	}
	r.Total++
	list(&r.Changed, a.predicted() != b.predicted() && a.Class >= 0 && b.Class >= 0)
	list(&r.Closer, b.Upper < Limit(a.Lower))
	list(&r.Farther, a.Upper < Limit(b.Lower))
	if eps := r.Options.Eps; eps != nil {
		was, is := a.Proved(*eps), b.Proved(*eps)
		list(&r.Lost, was && !is)
		list(&r.Refuted, was && b.Attacked(*eps))
		list(&r.Gained, is && !was)
		r.Old.add(was, a.Attacked(*eps))
		r.New.add(is, b.Attacked(*eps))
	}
	if listed {
		answer := func(r *Row) RowAnswer { return RowAnswer{r.predicted(), r.Status, r.Lower, r.Upper, r.Correct} }
		r.Rows = append(r.Rows, RowChange{a.Row, cmp.Or(a.ID, b.ID), answer(a), answer(b)})
	}
}
