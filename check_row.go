package tubular

import (
	"cmp"
	"context"
	"math"

	"github.com/tubular/tubular/internal/check"
	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/question"
)

// widened returns scores that hold any machine's enclosures of them, and its plain values.
func widened(scores []interval.I) []interval.I {
	const widths = 2
	return converted(scores, func(s interval.I) interval.I { return s.Add(interval.Ball(0, widths*(s.Hi-s.Lo))) })
}

// row proves the claims of one row again.
func (r *rowCheck) row(ctx context.Context, checker *check.Checker, row *Row) error {
	x, err := r.data.Row(row.Row)
	if x == nil {
		return cmp.Or(err, refuse("it cannot be read from the data"))
	}
	l, sure := checker.Open(r.space.Encode(x), r.search.Target, nil)
	if err := cmp.Or(wellFormed(row), r.class(l, sure, row)); err != nil {
		return err
	}
	if row.Status.proves() {
		if err := r.replay(ctx, row.Row, l); err != nil {
			return err
		}
	}
	if err := cmp.Or(r.ends(l, row), r.condition(l, x, row)); err != nil {
		return err
	}
	truth := *row
	truth.Truth, truth.Correct, truth.Groups = nil, nil, r.groups.of(row.Row)
	truth.Moves = nil
	if r.label(&truth, row.Row); row.Upper.Finite() {
		r.describeMoves(&truth, x, l.Witness().Point)
	}
	// These are warnings, which another version may give otherwise.
	truth.Fractional, truth.NotWhole, truth.OutOfRange = row.Fractional, row.NotWhole, row.OutOfRange
	truth.ClassName = r.claimed.Subject.ClassNames[row.Class]
	return sameJSON("it", *row, truth)
}

// wellFormed refuses a row whose status does not describe its ends.
func wellFormed(row *Row) error {
	witnessed := row.Upper.Finite()
	agrees := map[Status]bool{
		StatusExact:      witnessed && float64(row.Upper) <= row.Lower*(1+question.Tolerance),
		StatusBracket:    witnessed,
		StatusNoWitness:  !witnessed,
		StatusNoBoundary: !witnessed && row.Lower == math.MaxFloat64,
		StatusTie:        !witnessed && row.Lower == 0,
		StatusUndefined:  !witnessed && row.Lower == 0,
		StatusNotRun:     !witnessed && row.Lower == 0,
	}
	switch {
	case !agrees[row.Status] || !(row.Lower >= 0 && row.Upper >= 0):
		return refuse("the status %q does not go with the ends %v and %v", row.Status, row.Lower, row.Upper)
	case witnessed != (row.NearestClass != nil):
		return refuse("an upper end and a nearest class must come together")
	}
	return nil
}

// class checks the class at the row itself. One that claims no proof need only seem to lead.
func (r *rowCheck) class(l *check.Ledger, sure bool, row *Row) error {
	_, scores := l.Centre()
	wide := widened(scores)
	leader, _ := graph.Leader(scores)
	if r.drift != nil {
		leader = 0
	}
	_, clear := r.search.Target.At(wide)
	switch {
	case row.Status.proves() && (!sure || row.Class != leader):
		return refuse("its class %d is not proved", row.Class)
	case row.Class != leader && (r.drift != nil || row.Class < 0 || row.Class >= len(wide) || wide[row.Class].Hi < wide[leader].Lo):
		return refuse("its class is %d, not %d", leader, row.Class)
	case row.Status == StatusTie && clear:
		return refuse("it is no tie")
	case row.Status == StatusUndefined && graph.Bounded(wide):
		return refuse("the model is defined there")
	case row.Status == StatusNotRun && !r.partial:
		return refuse("it is listed as not run, but the result is not partial")
	}
	return r.checkOutputs(wide, row)
}

// ends checks the bracket against the ledger.
func (r *rowCheck) ends(l *check.Ledger, row *Row) error {
	lower, upper := l.Lower(), l.Witness().Distance
	switch {
	case row.Status == StatusNoBoundary && !math.IsInf(lower, 1):
		return refuse("it claims that there is no boundary, but only the distance %v is proved", lower)
	case row.Lower > lower:
		return refuse("its lower end is %v, but only %v is proved", row.Lower, lower)
	case float64(row.Upper) < upper:
		return refuse("its upper end is %v, but only %v is proved", row.Upper, upper)
	case row.NearestClass != nil && !r.reached(l, row):
		return refuse("its nearest class %d is not proved to tie or lead at the upper end", *row.NearestClass)
	}
	return nil
}

// condition checks that the row's span holds the narrowest that the ledger proves.
func (r *rowCheck) condition(l *check.Ledger, x []float64, row *Row) error {
	best := Row{Status: row.Status, Lower: min(l.Lower(), math.MaxFloat64), Upper: Limit(l.Witness().Distance)}
	proved := condition(r.space.Size(x, r.options.Center), &best)
	if !(row.Condition.Lower <= proved.Lower && proved.Upper <= row.Condition.Upper) {
		return refuse("its condition number is only proved to lie from %v to %v", proved.Lower, proved.Upper)
	}
	return nil
}
