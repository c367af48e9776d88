package tubular

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/tubular/tubular/internal/message"
)

// A side is one of the two results that are compared.
type side struct {
	*Header
	*RowSet
	name    string // "old" or "new"
	options *DistanceOptions
	numbers []int     // of its rows, skipped ones included
	radii   []float64 // those that an audit was asked for
	decided bool      // its rows stopped once those radii were settled
}

func newSide(name string, r Result) (*side, error) {
	s := &side{name: name}
	switch r := r.(type) {
	case *AuditResult:
		s.Header, s.RowSet, s.options, s.radii, s.decided = &r.Header, &r.RowSet, &r.Options.DistanceOptions, r.Options.radii(), r.Options.Decide
	case *DistanceResult:
		s.Header, s.RowSet, s.options = &r.Header, &r.RowSet, &r.Options
	default:
		return nil, &MismatchError{Err: fmt.Errorf("the %s result is of %s; only those of audit and distance can be compared", name, r.Head().Command)}
	}
	if !s.holds(s.options, s.Shard) {
		return nil, fmt.Errorf("the %s result is truncated or edited: it does not hold exactly its own rows", name)
	}
	chosen, _ := choose(s.options.Rows, s.options.RowList, s.Data.Rows) // holds has checked it
	s.numbers = slices.Collect(chosen.rows(s.Shard))
	return s, nil
}

// row returns the row of that number. A skipped one has the class −1, and proves nothing.
func (s *side) row(number int) *Row {
	if r := findRow(s.Rows, number); r != nil {
		return r
	}
	return &Row{Row: number, Class: -1, Status: StatusNotRun, Upper: Limit(math.Inf(1))}
}

func (s *side) files(role string) []File {
	return slices.DeleteFunc(slices.Clone(s.Files), func(f File) bool { return f.Role != role })
}

func (s *side) modelFiles() []File {
	files := s.files("model")
	for i := range files {
		files[i].Role = s.name + "_model"
	}
	return files
}

// measure returns the options that say what a distance is. It names those that do
// not, so that an option added later has to agree too.
func (o DistanceOptions) measure() DistanceOptions {
	o.Center, o.Weak, o.Effort, o.Rows, o.RowList = nil, 0, "", RowRange{}, nil
	o.Run, o.Resume, o.Certificate, o.Stream = Run{}, "", "", nil
	return o
}

// meaning is measure, with one spelling for each thing that has several.
func (s *side) meaning() ([]byte, error) {
	o, rule := s.options.measure(), s.Subject.Options
	o.ScaleBy, o.Freeze, o.To = "", nil, slices.Sorted(slices.Values(o.To)) // Scale holds the effect of the first two
	o.Constraints = Constraints{Applied: o.Applied}                         // with Domain, it holds the effect of the rest
	if !slices.ContainsFunc(o.Scale, func(unit float64) bool { return unit != 1 }) {
		o.Scale = nil
	}
	if len(o.Domain) > 0 && len(slices.Compact(slices.Clone(o.Domain))) == 1 {
		o.Domain = o.Domain[:1]
	}
	rule.Threshold, rule.SmallestWins, rule.ReadAs, rule.ClassNames = 0, false, "", nil // they are part of the model
	return json.Marshal(struct {
		Options DistanceOptions `json:"options"`
		Rule    ModelOptions    `json:"rule"`
	}{o, rule})
}

// sameTable reports whether two readings of one file give the same rows. An option that
// was left out had only one value that fits.
func sameTable(a, b DataInfo) bool {
	agree := func(x, y string) bool { return x == "" || y == "" || x == y }
	x, y := a.Options, b.Options
	return a.Rows == b.Rows && agree(x.Sheet, y.Sheet) && agree(x.Array, y.Array) && agree(x.Decimal, y.Decimal)
}

// sameFeatures goes by the options that chose the columns, if those have no names.
func sameFeatures(a, b DataInfo) bool {
	if a.Columns != nil || b.Columns != nil {
		return slices.Equal(a.Columns, b.Columns)
	}
	x, y := a.Options, b.Options
	return slices.Equal(x.Columns, y.Columns) && slices.Equal(x.Ignore, y.Ignore) && x.ID == y.ID
}

// comparable says why two results do not measure the same thing on the same rows.
func (s *side) comparable(other *side) error {
	sorted := func(names []string) []string { return slices.Sorted(slices.Values(names)) }
	switch {
	case !slices.EqualFunc(s.files("data"), other.files("data"), func(a, b File) bool { return a.SHA256 == b.SHA256 }):
		return errors.New("the results are of different data; run both models on the same file")
	case !sameTable(s.Data, other.Data):
		return errors.New("the results read different tables from one file; give both the same `Sheet`, `Array`, `Header` and `Decimal`")
	case s.Subject.Inputs != other.Subject.Inputs || !sameFeatures(s.Data, other.Data):
		return errors.New("the results are of different features, or of the same ones in another order")
	case !slices.Equal(s.numbers, other.numbers):
		return errors.New("the results are of different rows; give both the same `Rows`, and merge any shards")
	case !slices.Equal(sorted(s.Subject.ClassNames), sorted(other.Subject.ClassNames)):
		return fmt.Errorf("the models have different classes (%s, and %s); if only the names differ, give `ClassNames`",
			message.Abridged(s.Subject.ClassNames), message.Abridged(other.Subject.ClassNames))
	case s.Data.Labelled != other.Data.Labelled:
		return errors.New("only one of the results has labels, and a proof with labels also needs the row to be correct")
	}
	for _, a := range s.Rows {
		if b := other.row(a.Row); a.Truth != nil && b.Truth != nil && s.Subject.ClassNames[*a.Truth] != other.Subject.ClassNames[*b.Truth] {
			return fmt.Errorf("the results have different labels, first in row %d", a.Row)
		}
	}
	a, errA := s.meaning()
	b, errB := other.meaning()
	if err := cmp.Or(errA, errB); err != nil || bytes.Equal(a, b) {
		return err
	}
	return fmt.Errorf("the results measure different things: their options differ in %q", message.FirstDifference(a, b))
}

// warnings says why the side may prove less than its model deserves.
func (s *side) warnings(eps *float64) (warnings []string) {
	if s.Partial {
		warnings = append(warnings, fmt.Sprintf("the %s result is partial, so it lacks proofs that a whole run would have", s.name))
	}
	if s.decided && eps != nil && !slices.Contains(s.radii, *eps) {
		warnings = append(warnings, fmt.Sprintf("the %s result was made with `Decide` for other radii, so it may lack proofs at %g", s.name, *eps))
	}
	return warnings
}
