package dataset

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/tubular/tubular/internal/load/table"
	"github.com/tubular/tubular/internal/message"
	"github.com/tubular/tubular/result"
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

// ResolveMetric sets Scale to the unit of each of n features, with 0 for frozen
// ones, or leaves it nil if all are 1. The data may be nil.
func ResolveMetric(m *Metric, n int, data *Data) error {
	if m.ScaleFrom != nil && m.ScaleBy == "" {
		return errIdleScaleFrom()
	}
	return m.resolve(n, cmp.Or(data, &Data{}), nil)
}

func errIdleScaleFrom() error {
	return message.BadOption("`ScaleFrom` needs `ScaleBy: std` or `ScaleBy: range`")
}

// named returns the table whose headings name the features.
func (m *Metric) named(data *Data) *Data {
	if data.Columns == nil && m.ScaleFrom != nil {
		return m.ScaleFrom
	}
	return data
}

// checkColumns refuses a ScaleFrom whose features are not those of the data.
func (m *Metric) checkColumns(data *Data) error {
	if m.ScaleFrom == nil || len(data.Columns) != len(m.ScaleFrom.Columns) {
		return nil
	}
	for j, name := range m.ScaleFrom.Columns {
		if table.Fold(name) != table.Fold(data.Columns[j]) {
			return message.BadOption("`ScaleFrom`: its column %q stands where the data has %q", name, data.Columns[j])
		}
	}
	return nil
}

// resolve is [ResolveMetric] where some features, those of categories, have fixed units.
func (m *Metric) resolve(n int, data *Data, fixed map[int]float64) error {
	if err := m.checkColumns(data); err != nil || m.Scale == nil && m.ScaleBy == "" && m.Freeze == nil && len(fixed) == 0 {
		return err
	}
	data = m.named(data)
	scale, err := m.units(n, data)
	if err != nil {
		return err
	}
	frozen, err := m.frozen(n, data)
	if err != nil {
		return err
	}
	var flat []int
	for j, s := range scale {
		switch unit, isFixed := fixed[j]; {
		case frozen[j] || isFixed:
			scale[j] = unit
		case s == 0 && m.ScaleBy != "":
			flat = append(flat, j)
		case !(s > 0 && s <= math.MaxFloat64):
			return message.BadOption("`Scale`: the unit of %q is %g, but must be positive and finite; to hold a feature fixed, use `Freeze`", data.Column(j), s)
		}
	}
	if flat != nil {
		return message.BadOption("`ScaleBy: %s`: there is no spread in %s\nHold them fixed with `Freeze` %s, or give the units as numbers",
			m.ScaleBy, message.Abridged(data.names(flat)), indexRanges(flat))
	}
	if slices.Max(scale) == 0 && len(fixed) > 0 {
		return message.BadOption("no feature is free to move: a category is held unless `Switch` lists it, and `Freeze` does not")
	} else if slices.Max(scale) == 0 {
		return message.BadOption("`Freeze` leaves no feature free to move")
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

// MetricFiles identifies ScaleFrom.
func MetricFiles(m *Metric) []result.File {
	if m.ScaleFrom == nil {
		return nil
	}
	file := Files(m.ScaleFrom)[0]
	file.Role = "scale"
	return []result.File{file}
}

func (m *Metric) units(n int, data *Data) ([]float64, error) {
	if m.ScaleFrom != nil {
		data = m.ScaleFrom
	}
	switch {
	case m.ScaleBy == "" && m.Scale == nil:
		return slices.Repeat([]float64{1}, n), nil
	case m.ScaleBy == "" && len(m.Scale) != 1 && len(m.Scale) != n:
		return nil, message.BadOption("`Scale` has %d numbers for %d features", len(m.Scale), n)
	case m.ScaleBy == "":
		return slices.Repeat(m.Scale, n/len(m.Scale)), nil
	case m.ScaleBy != "std" && m.ScaleBy != "range":
		return nil, message.BadOption("`ScaleBy: %s`: give std, range or a list of numbers", m.ScaleBy)
	case data.Len() == 0:
		return nil, message.BadOption("`ScaleBy: %s` needs data: give `ScaleFrom` FILE", m.ScaleBy)
	}
	if err := checkSpread(data, n); err != nil {
		return nil, err
	}
	if m.ScaleBy == "std" {
		return deviations(data, n), nil
	}
	return eachFeature(data, n, Feature.Range), nil
}

func (m *Metric) frozen(n int, data *Data) ([]bool, error) {
	names, frozen := make([]string, n), make([]bool, n)
	// Without headings only an index is safe: x1 is the first variable of a
	// formula, but the second column of unnamed data.
	copy(names, data.Columns)
	for _, ref := range m.Freeze {
		found, err := table.Select(names, ref)
		if err != nil {
			return nil, message.BadOption("`Freeze`: %w", err)
		}
		for _, j := range found {
			frozen[j] = true
		}
	}
	return frozen, nil
}

// spreadWarning says if distances in raw units would mislead. The metric is as the caller gave it.
func spreadWarning(metric Metric, data *Data, n int, categorical func(int) bool) []string {
	const tolerated = 100
	if metric.Scale != nil || metric.ScaleBy != "" || !IsTable(data, n) { // pixels share one unit, however they vary
		return nil
	}
	frozen, _ := metric.frozen(n, data) // ResolveMetric has checked it
	spreads := deviations(data, n)
	widest, narrowest, flat := -1, -1, []int(nil)
	for k, s := range spreads {
		switch {
		case frozen[k] || categorical(k):
		case s == 0:
			flat = append(flat, k)
		case widest < 0:
			widest, narrowest = k, k
		case s > spreads[widest]:
			widest = k
		case s < spreads[narrowest]:
			narrowest = k
		}
	}
	if widest < 0 || spreads[widest] <= tolerated*spreads[narrowest] {
		return nil
	}
	ratio := fmt.Sprintf("%q varies %s times as much as %q", data.Column(widest), times(spreads[widest], spreads[narrowest]), data.Column(narrowest))
	remedy := "`ScaleBy: std`"
	if flat != nil {
		remedy += " `Freeze` " + indexRanges(flat)
	}
	return []string{"raw distances mislead here: " + ratio + ", yet a step of 1 counts the same in both. " +
		"Add " + remedy + " to measure each feature in its own standard deviations"}
}

func deviations(d *Data, n int) []float64 {
	return eachFeature(d, n, func(f Feature) float64 { return f.Deviation })
}

// times prints the quotient of two positive numbers, which may be beyond float64.
func times(a, b float64) string {
	if a/b < 1e6 {
		return fmt.Sprintf("%.0f", a/b)
	}
	return new(big.Float).Quo(big.NewFloat(min(a, math.MaxFloat64)), big.NewFloat(b)).Text('g', 2)
}
