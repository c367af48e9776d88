package dataset

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/tubular/tubular/internal/load/onnx"
	"github.com/tubular/tubular/internal/load/table"
	"github.com/tubular/tubular/internal/message"
)

// expect tells the reader which features are text or may be missing, and which values the model refuses.
func expect(layout *table.Options, features []onnx.Feature) {
	if features == nil {
		return
	}
	layout.Kinds, layout.Known = make([]table.Kind, len(features)), make([]table.Known, len(features))
	for j, f := range features {
		switch {
		case f.Text:
			layout.Kinds[j], layout.Known[j].Names = table.Category, f.Categories
			if f.Imputed {
				layout.Known[j].Missing = []string{"", f.Marker}
			}
		case f.Imputed:
			layout.Kinds[j] = table.Optional
		}
	}
	layout.Accept = func(j int, x float64) error { return features[j].Check(x) }
}

// noteUnknown warns of text that the model has no category for, since a misspelling looks the same.
func (d *Data) noteUnknown() {
	for j, f := range d.features {
		if !f.Text || !f.Open || len(f.Categories) == 0 {
			continue
		}
		if unknown := d.categories[j][len(f.Categories):]; len(unknown) > 0 {
			d.notes = append(d.notes, fmt.Sprintf("the model has no category of %q for %s, and treats all such alike; it knows %s",
				d.Column(j), message.Abridged(converted(unknown, func(text string) string { return fmt.Sprintf("%.40q", text) })), message.Abridged(f.Categories)))
		}
	}
}

// checkCategories refuses data whose text was turned into the indices of another model's categories.
func (d *Data) checkCategories(features []onnx.Feature) error {
	for j, read := range d.features {
		if read.Text && (features == nil || !features[j].Text || !slices.Equal(read.Categories, features[j].Categories)) {
			return fmt.Errorf("the data was read for a model with other categories of %q; read it again for this one", d.Column(j))
		}
	}
	return nil
}

// hasText reports whether x stands for some text in feature j.
func (d *Data) hasText(j int, x float64) bool {
	return j < len(d.categories) && x >= 0 && x < float64(len(d.categories[j]))
}

// Cell writes the value x of feature j as a file would hold it, and reports whether it is a number.
func Cell(d *Data, j int, x float64) (cell string, number bool) {
	switch {
	case math.IsNaN(x) && j < len(d.features):
		return d.features[j].Marker, false
	case d.hasText(j, x):
		return d.categories[j][int(x)], false
	}
	return strconv.FormatFloat(x, 'f', -1, 64), true
}
