package tubular

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tubular/tubular/internal/load/table"
)

// A Metric says in which units each feature is measured, and which may move.
// The zero value measures all of them in the units of the input.
type Metric struct {
	// Scale gives the unit of each feature, or one for all. In a result it holds
	// the units that were used, with 0 for a frozen feature.
	Scale []float64 `json:"scale,omitempty"`
	// ScaleBy, "std" or "range", takes the units from the spread of each column
	// of ScaleFrom or, if that is nil, of the call's data.
	ScaleBy   string `json:"scale_by,omitempty"`
	ScaleFrom *Data  `json:"-"`
	// Freeze lists features that are held fixed, by name, pattern or index.
	Freeze []string `json:"freeze,omitempty"`
}

// resolve sets Scale to the unit of each of n features, with 0 for frozen
// ones, or leaves it nil if all are 1. The data may be nil.
func (m *Metric) resolve(n int, data *Data) error {
	if m.ScaleFrom != nil && m.ScaleBy == "" {
		return errors.New("--scale-from needs --scale std or --scale range")
	}
	if m.Scale == nil && m.ScaleBy == "" && m.Freeze == nil {
		return nil
	}
	if m.ScaleFrom != nil {
		if data != nil && data.Columns != nil && m.ScaleFrom.Columns != nil && len(data.Columns) == len(m.ScaleFrom.Columns) {
			for j, name := range m.ScaleFrom.Columns {
				if table.Fold(name) != table.Fold(data.Columns[j]) {
					return fmt.Errorf("--scale-from: its column %q stands where the data has %q", name, data.Columns[j])
				}
			}
		}
		if data == nil || data.Columns == nil {
			data = m.ScaleFrom
		}
	}
	scale, err := m.units(n, data)
	if err != nil {
		return err
	}
	if data == nil {
		data = &Data{}
	}
	frozen, err := m.frozen(n, data)
	if err != nil {
		return err
	}
	var flat []int
	for j, s := range scale {
		switch {
		case frozen[j]:
			scale[j] = 0
		case s == 0 && m.ScaleBy != "":
			flat = append(flat, j)
		case !(s > 0 && s <= math.MaxFloat64):
			return fmt.Errorf("--scale: the unit of %q is %g, but must be positive and finite; to hold a feature fixed, use --freeze", data.Column(j), s)
		}
	}
	if flat != nil {
		return fmt.Errorf("--scale %s: there is no spread in %s\nHold them fixed with --freeze %s, or give the units as numbers",
			m.ScaleBy, abridged(data.names(flat)), indexRanges(flat))
	}
	if slices.Max(scale) == 0 {
		return errors.New("--freeze leaves no feature free to move")
	}
	m.Scale = scale
	return nil
}

// indexRanges writes rising indices as --freeze reads them: "0:3,7".
func indexRanges(list []int) string {
	var parts []string
	for len(list) > 0 {
		run := 1
		for run < len(list) && list[run] == list[0]+run {
			run++
		}
		part := strconv.Itoa(list[0])
		if run > 1 {
			part += ":" + strconv.Itoa(list[0]+run)
		}
		parts, list = append(parts, part), list[run:]
	}
	return strings.Join(parts, ",")
}

// files identifies ScaleFrom.
func (m *Metric) files() []File {
	if m.ScaleFrom == nil {
		return nil
	}
	file := m.ScaleFrom.files()[0]
	file.Role = "scale"
	return []File{file}
}

func (m *Metric) units(n int, data *Data) ([]float64, error) {
	if m.ScaleFrom != nil {
		data = m.ScaleFrom
	}
	switch {
	case m.ScaleBy == "" && m.Scale == nil:
		return slices.Repeat([]float64{1}, n), nil
	case m.ScaleBy == "" && len(m.Scale) != 1 && len(m.Scale) != n:
		return nil, fmt.Errorf("--scale has %d numbers for %d features", len(m.Scale), n)
	case m.ScaleBy == "":
		return slices.Repeat(m.Scale, n/len(m.Scale)), nil
	case m.ScaleBy != "std" && m.ScaleBy != "range":
		return nil, fmt.Errorf("--scale %s: give std, range or a list of numbers", m.ScaleBy)
	case data == nil:
		return nil, fmt.Errorf("--scale %s needs data: give --scale-from FILE", m.ScaleBy)
	}
	if err := data.check(n); err != nil {
		return nil, err
	}
	if m.ScaleBy == "std" {
		return data.deviations(n), nil
	}
	return data.ranges(n), nil
}

func (m *Metric) frozen(n int, data *Data) ([]bool, error) {
	names, frozen := make([]string, n), make([]bool, n)
	// Without headings only an index is safe: x1 is the first variable of a
	// formula, but the second column of unnamed data.
	copy(names, data.Columns)
	for _, ref := range m.Freeze {
		found, err := table.Select(names, ref)
		if err != nil {
			return nil, fmt.Errorf("--freeze: %w", err)
		}
		for _, j := range found {
			frozen[j] = true
		}
	}
	return frozen, nil
}
