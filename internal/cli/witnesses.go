package cli

import (
	"compress/gzip"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tubular/tubular"
	"github.com/tubular/tubular/internal/dataset"
	"github.com/tubular/tubular/internal/load/table"
	"github.com/tubular/tubular/internal/model"
	"github.com/tubular/tubular/internal/view/phrase"
)

// unwritten lists the endings that promise a format which witnesses do not have.
var unwritten = strings.Fields(".parquet .pq .feather .arrow .xlsx .xls .ods .json .jsonl .html .zip .bz2 .xz .zst .pkl .pickle .h5 .hdf5 .mat .pt")

// witnessFormat returns the ending that decides a file's format, and whether .gz follows it.
func witnessFormat(path string) (ending string, gzipped bool) {
	name, gzipped := strings.CutSuffix(strings.ToLower(path), ".gz")
	return filepath.Ext(name), gzipped
}

// declareWitnesses refuses, before the work starts, a file that cannot be written.
func (a *app) declareWitnesses(path string) error {
	if ending, _ := witnessFormat(path); slices.Contains(unwritten, ending) {
		return fmt.Errorf("cannot write %s: witnesses are written as .csv, .tsv, .npz or .npy, with .gz if you wish", path)
	}
	return a.files.write(path)
}

// checkWitnesses refuses an array for the witnesses of a model that takes text.
func checkWitnesses(path string, m *tubular.Model) error {
	ending, _ := witnessFormat(path)
	for _, f := range model.Features(m) {
		if f.Text && (ending == ".npy" || ending == ".npz") {
			return fmt.Errorf("cannot write %s: the model takes text, which an array of numbers cannot hold; use .csv or .tsv", path)
		}
	}
	return nil
}

// writeWitnesses writes the format that the path's ending names, and otherwise CSV.
func (a *app) writeWitnesses(path string, data *tubular.Data, set *tubular.RowSet, partial bool) error {
	if path == "" {
		return nil
	}
	points := table.Points{Columns: data.Columns}
	for _, r := range set.Rows {
		if r.Witness != nil {
			points.Rows = append(points.Rows, int64(r.Row))
			points.Distances = append(points.Distances, r.Witness.Distance)
			points.Values = append(points.Values, r.Witness.Point)
			if data.IDs != nil {
				points.IDs = append(points.IDs, r.ID)
			}
		}
	}
	a.warnLacking(path, set, partial, len(points.Rows))
	ending, gzipped := witnessFormat(path)
	write := func(w io.Writer) error {
		switch ending {
		case ".npz":
			return table.WriteNPZ(w, points)
		case ".npy":
			return table.WriteNPY(w, points)
		case ".tsv":
			return writePointsCSV(w, '\t', points, data, set.Subject.Inputs)
		}
		return writePointsCSV(w, ',', points, data, set.Subject.Inputs)
	}
	return a.writeResult(path, partial, func(w io.Writer) error {
		if !gzipped {
			return write(w)
		}
		zipped := gzip.NewWriter(w)
		return errors.Join(write(zipped), zipped.Close())
	})
}

// warnLacking says why some rows have no witness.
func (a *app) warnLacking(path string, set *tubular.RowSet, partial bool, written int) {
	notRun, notFound := 0, 0
	for _, r := range set.Rows {
		switch {
		case r.Witness != nil, r.Status == tubular.StatusUndefined:
		case r.Status == tubular.StatusNotRun:
			notRun++
		case r.Status != tubular.StatusNoBoundary && r.Upper > 0:
			notFound++
		}
	}
	if partial {
		a.warn("the witnesses are only a part: the run stopped before %s", phrase.Counted(notRun+len(set.Skipped), "row"))
	}
	if notFound > 0 {
		a.warn("%s lacks %s, for which no point was found that crosses the boundary with room for rounding", path, phrase.Counted(notFound, "row"))
	}
	if ending, _ := witnessFormat(path); ending == ".npy" && written < len(set.Rows)+len(set.Skipped) {
		a.warn("%s has %s for %s, and cannot say whose they are; a .npz or .csv file does",
			path, phrase.Counted(written, "point"), phrase.Counted(len(set.Rows)+len(set.Skipped), "row"))
	}
}

func writePointsCSV(w io.Writer, delimiter rune, points table.Points, data *tubular.Data, features int) error {
	cells := []string{"row", "distance"}
	for i, name := range cells {
		if slices.Contains(data.Columns, name) || data.IDs != nil && dataset.IDName(data) == name {
			cells[i] = "witness_" + name
		}
	}
	if data.IDs != nil {
		cells = append(cells, textCell(dataset.IDName(data)))
	}
	for j := range features {
		cells = append(cells, textCell(data.Column(j)))
	}
	out := csv.NewWriter(w)
	out.Comma = delimiter
	if err := out.Write(cells); err != nil {
		return err
	}
	for i, point := range points.Values {
		cells = append(cells[:0], strconv.FormatInt(points.Rows[i], 10), phrase.Exactly(points.Distances[i]))
		if points.IDs != nil {
			cells = append(cells, textCell(points.IDs[i]))
		}
		for j, v := range point {
			if text, number := dataset.Cell(data, j, v); number {
				cells = append(cells, phrase.Exactly(v))
			} else {
				cells = append(cells, textCell(text))
			}
		}
		if err := out.Write(cells); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}
