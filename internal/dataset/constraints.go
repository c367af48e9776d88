package dataset

import (
	"slices"

	"github.com/tubular/tubular/internal/load/table"
	"github.com/tubular/tubular/internal/message"
	"github.com/tubular/tubular/result"
)

// Constraints say which points are valid rows of a table. A lower end then holds for
// every valid point, and a witness is one. Columns are given by name, pattern or index.
type Constraints struct {
	// Integer lists the features that move by whole numbers.
	Integer []string `json:"integer,omitempty"`
	// Increase and Decrease list the features that move one way only.
	Increase []string `json:"increase,omitempty"`
	Decrease []string `json:"decrease,omitempty"`
	// DomainBy, if it is "data", takes the domain from the range of each column of
	// [Metric.ScaleFrom] or, if that is nil, of the call's data. For a row that lies
	// outside, it is widened to hold the row.
	DomainBy string `json:"domain_by,omitempty"`
	// Ranges set the domain of some features. In a result, the domain holds their effect.
	Ranges []ColumnRange `json:"ranges,omitempty"`
	// OneHot lists the sets of 0/1 columns that are one category each.
	OneHot []OneHot `json:"one_hot,omitempty"`
	// Switch lists the categories that may change. All others are held.
	Switch []Switch `json:"switch,omitempty"`
	// Applied is set in a result, and says what these options and the model's own
	// categories came to. It is nil if every point of the domain is valid.
	Applied *Applied `json:"applied,omitempty"`
}

// A ColumnRange is the domain of some features. An end may be infinite.
type ColumnRange struct {
	Columns string       `json:"columns"`
	Range   result.Range `json:"range"`
}

// A OneHot is a category that a table gives as 0/1 columns, of which one is 1.
type OneHot struct {
	Columns []string `json:"columns"`
	// Reference names the category whose column was dropped, so that all are 0.
	// If it is empty, there is one only if some row is all 0, or there is one column.
	Reference string `json:"reference,omitempty"`
}

// A Switch lets categories change. A 0/1 column counts as one.
type Switch struct {
	Columns string `json:"columns"`
	// Cost is the size of a change, which enters the norm as one coordinate. Zero makes it free.
	Cost float64 `json:"cost"`
}

// Applied lists the features to which each of the [Constraints] applies, by their indices.
type Applied struct {
	Integer    []int      `json:"integer,omitempty"`
	Increase   []int      `json:"increase,omitempty"`
	Decrease   []int      `json:"decrease,omitempty"`
	Categories []Category `json:"categories,omitempty"`
}

// A Category is a feature that the model encodes itself, or a set of 0/1 features.
type Category struct {
	Name     string `json:"name"`
	Features []int  `json:"features"`
	// Reference names the value of a set whose features are all 0, if that is valid.
	Reference string `json:"reference,omitempty"`
	// Other names a value of the data that the model does not test for, and to which a change may lead.
	Other string `json:"other,omitempty"`
	// Cost is that of a change, or nil if the category is held.
	Cost *float64 `json:"cost"`
}

// selected returns, in order and once each, the features that an option's references mean.
func (s *Space) selected(option string, refs ...string) (features []int, err error) {
	for _, ref := range refs {
		found, err := table.Select(s.names, ref)
		if err != nil {
			return nil, message.BadOption("`"+option+"`: %w", err)
		}
		features = append(features, found...)
	}
	slices.Sort(features)
	return slices.Compact(features), nil
}

// applySteps resolves the options that say how numbers move.
func (s *Space) applySteps(c *Constraints) (err error) {
	a := &s.applied
	if a.Integer, err = s.selected("Integer", c.Integer...); err != nil {
		return err
	}
	for j, f := range s.features {
		if s.encoded && !f.Type.IsFloat() && !slices.Contains(a.Integer, j) {
			a.Integer = append(a.Integer, j)
		}
	}
	slices.Sort(a.Integer)
	a.Integer = slices.DeleteFunc(a.Integer, s.categorical)
	if a.Increase, err = s.selected("Increase", c.Increase...); err != nil {
		return err
	}
	if a.Decrease, err = s.selected("Decrease", c.Decrease...); err != nil {
		return err
	}
	for _, j := range slices.Concat(a.Increase, a.Decrease) {
		_, up := slices.BinarySearch(a.Increase, j)
		_, down := slices.BinarySearch(a.Decrease, j)
		switch {
		case s.categorical(j):
			return message.BadOption("`Increase` and `Decrease` are for numbers, and %q is a category", s.data.Column(j))
		case up && down:
			return message.BadOption("`Increase` and `Decrease` both list %q; to hold it fixed, use `Freeze`", s.data.Column(j))
		}
	}
	return nil
}
