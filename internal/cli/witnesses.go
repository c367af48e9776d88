package cli

import (
	"encoding/csv"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tubular/tubular"
	"github.com/tubular/tubular/internal/load/table"
	"github.com/tubular/tubular/internal/view/phrase"
)

// writeWitnesses writes NPZ if the path ends so, and otherwise CSV.
func (a *app) writeWitnesses(path string, data *tubular.Data, rows []tubular.Row) error {
	if path == "" {
		return nil
	}
	points := table.Points{Columns: data.Columns}
	lacking := 0
	for _, r := range rows {
		if r.Witness != nil {
			points.Rows = append(points.Rows, int64(r.Row))
			points.Distances = append(points.Distances, r.Witness.Distance)
			points.Values = append(points.Values, r.Witness.Point)
		} else if r.Status != tubular.StatusNoBoundary && r.Upper > 0 {
			lacking++
		}
	}
	if lacking > 0 {
		a.warn("%s lacks %s, for which no point was found that changes class with room for rounding", path, phrase.Counted(lacking, "row"))
	}
	return writeFile(path, func(w io.Writer) error {
		if strings.EqualFold(filepath.Ext(path), ".npz") {
			return table.WriteNPZ(w, points)
		}
		return writePointsCSV(w, points, data)
	})
}

func writePointsCSV(w io.Writer, points table.Points, data *tubular.Data) error {
	cells := []string{"row", "distance"}
	for i, name := range cells {
		if slices.Contains(data.Columns, name) {
			cells[i] = "witness_" + name
		}
	}
	width := len(slices.MaxFunc(data.Rows, func(a, b []float64) int { return len(a) - len(b) })) // skipped rows are empty
	for j := range width {
		cells = append(cells, textCell(data.Column(j)))
	}
	out := csv.NewWriter(w)
	if err := out.Write(cells); err != nil {
		return err
	}
	for i, point := range points.Values {
		cells = append(cells[:0], strconv.FormatInt(points.Rows[i], 10), phrase.Exactly(points.Distances[i]))
		for _, v := range point {
			cells = append(cells, phrase.Exactly(v))
		}
		if err := out.Write(cells); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}
