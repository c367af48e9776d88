package dataset

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/tubular/tubular/internal/load/table"
	"github.com/tubular/tubular/internal/message"
)

// separators stand between the name of a category and its value, in the heading of a 0/1 column.
const separators = "_=.: "

// A category is a [Category], with its place among the graph's inputs.
type category struct {
	Category
	encoded bool     // the model encodes it
	columns []int    // of the graph; that of a reference comes last
	values  []string // names the columns that a change may lead to, which come first
	other   *float64 // the value that Other names, whose column comes last, or nil
}

func (s *Space) categorical(j int) bool { return s.owner[j] != nil }

func (s *Space) add(c *category) {
	if s.owner == nil {
		s.owner = map[int]*category{}
	}
	for _, j := range c.Features {
		s.owner[j] = c
	}
	s.categories = append(s.categories, c)
}

// applyCategories finds the categories, and which of them may change.
func (s *Space) applyCategories(c *Constraints, m *Metric) error {
	for j, f := range s.features {
		if f.Categorical() {
			own := &category{Category: Category{Name: s.data.Column(j), Features: []int{j}}, encoded: true, values: f.Categories}
			for k := range f.Width() {
				own.columns = append(own.columns, f.Column+k)
			}
			s.add(own)
		}
	}
	for _, set := range c.OneHot {
		features, err := s.selected("OneHot", set.Columns...)
		if err = cmp.Or(err, s.addSet(features, set.Reference)); err != nil {
			return err
		}
	}
	for _, change := range c.Switch {
		if err := s.allow(change); err != nil {
			return err
		}
	}
	slices.SortFunc(s.categories, func(a, b *category) int { return a.Features[0] - b.Features[0] })
	return cmp.Or(s.holdFrozen(m), s.findReferences(s.data), s.findReferences(m.ScaleFrom), s.findOthers())
}

// addSet makes one category of 0/1 features.
func (s *Space) addSet(features []int, reference string) error {
	if len(features) == 0 {
		return message.BadOption("`OneHot` needs the columns of each set")
	}
	c := &category{Category: Category{Features: features, Reference: reference}}
	for _, j := range features {
		if s.categorical(j) {
			return message.BadOption("`OneHot`: %q is already part of the category %q", s.data.Column(j), s.owner[j].Name)
		}
		c.columns = append(c.columns, s.column(j))
	}
	c.Name, c.values = splitNames(s.data.names(features))
	if len(features) == 1 && reference == "" {
		c.values, c.Reference = []string{"1"}, "0"
	}
	s.add(c)
	return nil
}

// splitNames takes "job" and its values from "job_Clerk" and "job_Nurse".
func splitNames(headings []string) (name string, values []string) {
	stem := headings[0]
	for _, heading := range headings {
		for !strings.HasPrefix(heading, stem) {
			stem = stem[:len(stem)-1]
		}
	}
	cut := strings.LastIndexAny(stem, separators)
	if cut <= 0 || len(headings) == 1 {
		return strings.Join(headings, "/"), headings
	}
	for _, heading := range headings {
		values = append(values, heading[cut+1:])
	}
	return strings.TrimRight(stem[:cut], separators), values
}

// allow lets the categories that a switch names change. If it names none, it means 0/1 columns.
func (s *Space) allow(change Switch) error {
	if !(change.Cost >= 0 && change.Cost <= math.MaxFloat64) {
		return message.BadOption("`Switch` %s: the cost is %g, but must be finite, and not negative", change.Columns, change.Cost)
	}
	features, err := s.selected("Switch", change.Columns)
	if err != nil {
		found, unnamed := table.Select(converted(s.categories, func(c *category) string { return c.Name }), change.Columns)
		if unnamed != nil {
			return err
		}
		features = converted(found, func(k int) int { return s.categories[k].Features[0] })
	}
	binary := !slices.ContainsFunc(features, s.categorical)
	for _, j := range features {
		if binary {
			if err := s.addSet([]int{j}, ""); err != nil {
				return err
			}
		}
		if c := s.owner[j]; c != nil && len(c.values) > 0 {
			c.Cost = new(change.Cost)
		}
	}
	return nil
}

// holdFrozen holds the categories that are frozen, even if a switch names them.
func (s *Space) holdFrozen(m *Metric) error {
	frozen, err := s.selected("Freeze", m.Freeze...)
	for _, c := range s.categories {
		free := slices.DeleteFunc(slices.Clone(c.Features), func(j int) bool { return slices.Contains(frozen, j) })
		switch {
		case len(free) == 0:
			c.Cost = nil
		case len(free) < len(c.Features) && c.Cost != nil:
			return message.BadOption("`Freeze` holds only some columns of %q, which `Switch` lets change; freeze all of them or none", c.Name)
		}
	}
	return err
}

// findReferences gives a reference to each set that is all 0 in some row. The data may be nil.
func (s *Space) findReferences(d *Data) error {
	open := slices.DeleteFunc(slices.Clone(s.categories), func(c *category) bool { return c.encoded || c.Reference != "" })
	for i := 0; d != nil && i < d.Len() && len(open) > 0; i++ {
		x, err := d.Row(i)
		if err != nil {
			return err
		}
		open = slices.DeleteFunc(open, func(c *category) bool {
			if len(x) == len(s.names) && !slices.ContainsFunc(c.Features, func(j int) bool { return x[j] != 0 }) {
				c.Reference = "(none)"
			}
			return c.Reference != ""
		})
	}
	return nil
}

// findOthers completes each category that may change, and that the model only compares with
// constants. A test such as sex == 1 names one value of two, and the data have to give the other.
func (s *Space) findOthers() error {
	for _, c := range s.categories {
		j := c.Features[0]
		if !c.encoded || c.Cost == nil || !s.features[j].Compared {
			continue
		}
		f := &s.features[j]
		for i := 0; f.Open && c.other == nil && i < s.data.Len(); i++ {
			x, err := s.data.Row(i)
			if err != nil {
				return err
			}
			if x != nil && f.Unknown(x[j]) {
				c.other, c.Other = new(x[j]), s.value(c, x)
			}
		}
		if c.other == nil && len(c.values) == 1 {
			return message.BadOption("`Switch`: %q has nothing to change to, since the model and the data know only its value %s", c.Name, c.values[0])
		}
	}
	return nil
}

// checkSet refuses row i unless its features x give the set one value.
func (s *Space) checkSet(c *category, i int, x []float64) error {
	taken := -1
	for _, j := range c.Features {
		switch {
		case x[j] != 0 && x[j] != 1 && len(c.Features) == 1:
			return message.BadRow(i, ": %q is %v, but `Switch` and `OneHot` are for categories and 0/1 columns", s.data.Column(j), x[j])
		case x[j] != 0 && x[j] != 1:
			return message.BadRow(i, ": %q is %v, but a column of `OneHot` must be 0 or 1", s.data.Column(j), x[j])
		case x[j] == 1 && taken >= 0:
			return message.BadRow(i, ": %q and %q are both 1, but `OneHot` makes them one category", s.data.Column(taken), s.data.Column(j))
		case x[j] == 1:
			taken = j
		}
	}
	if taken < 0 && c.Reference == "" {
		return message.BadRow(i, ": no column of %q is 1; if one category was dropped, give `OneHot` its name as the reference", c.Name)
	}
	return nil
}

// value names the value that a category has among the features x.
func (s *Space) value(c *category, x []float64) string {
	name := c.Reference
	if j := c.Features[0]; c.encoded {
		name = s.cell(j, x[j])
	} else if k := slices.IndexFunc(c.Features, func(j int) bool { return x[j] == 1 }); k >= 0 {
		name = c.values[k]
	}
	return cmp.Or(name, "(empty)")
}

// cell writes the value of a feature that the model encodes.
func (s *Space) cell(j int, x float64) string {
	f := &s.features[j]
	if k, _ := f.Case(x); k < len(f.Categories) {
		return f.Categories[k]
	}
	if f.Text && !s.data.hasText(j, x) {
		return "(unknown)"
	}
	text, _ := Cell(s.data, j, x)
	return text
}

func converted[S, T any](list []S, f func(S) T) []T {
	out := make([]T, len(list))
	for i, item := range list {
		out[i] = f(item)
	}
	return out
}
