package cli

import (
	"cmp"
	"encoding/csv"
	"errors"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/tubular/tubular"
	"github.com/tubular/tubular/internal/model"
	"github.com/tubular/tubular/internal/view/phrase"
)

// addCSVFlag gives a command --csv, which [app.emit] then honours.
func (a *app) addCSVFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&a.csv, "csv", false, "print the rows as CSV")
}

// writeCSV writes every digit, and leaves a cell empty where the JSON has null.
func writeCSV(w io.Writer, result tubular.Result) error {
	switch r := result.(type) {
	case *tubular.DistanceResult:
		return writeColumns(w, rowColumns(&r.RowSet, &r.Options), r.Rows)
	case *tubular.AuditResult:
		return writeColumns(w, auditColumns(r), r.Rows)
	case *tubular.PredictResult:
		return writeColumns(w, predictionColumns(r), r.Rows)
	}
	return errors.New("--csv is for results that have rows: those of audit, distance and predict")
}

// streamCSV prints more rows of an audit or a distance run that is under way.
func (a *app) streamCSV(result tubular.Result, rows []tubular.Row) error {
	var columns []rowColumn
	switch r := result.(type) {
	case *tubular.DistanceResult:
		columns = rowColumns(&r.RowSet, &r.Options)
	case *tubular.AuditResult:
		columns = auditColumns(r)
	}
	if a.streaming {
		return writeRows(a.stdout, columns, rows)
	}
	a.streaming = true
	return writeColumns(a.stdout, columns, rows)
}

// A csvColumn gives one cell of each row.
type csvColumn[Row any] struct {
	name string
	cell func(*Row) string
}

func writeColumns[Row any](w io.Writer, columns []csvColumn[Row], rows []Row) error {
	header := make([]string, len(columns))
	for j, c := range columns {
		header[j] = textCell(c.name)
	}
	if err := csv.NewWriter(w).WriteAll([][]string{header}); err != nil {
		return err
	}
	return writeRows(w, columns, rows)
}

func writeRows[Row any](w io.Writer, columns []csvColumn[Row], rows []Row) (err error) {
	out, cells := csv.NewWriter(w), make([]string, len(columns))
	for i := 0; i < len(rows) && err == nil; i++ {
		for j, c := range columns {
			cells[j] = c.cell(&rows[i])
		}
		err = out.Write(cells)
	}
	out.Flush()
	return cmp.Or(err, out.Error())
}

type rowColumn = csvColumn[tubular.Row]

// ifDefined leaves a cell empty where the model gives the row no class.
func ifDefined(r *tubular.Row, cell string) string {
	if r.Status == tubular.StatusUndefined {
		return ""
	}
	return cell
}

func rowColumns(set *tubular.RowSet, o *tubular.DistanceOptions) []rowColumn {
	columns := []rowColumn{
		{"row", func(r *tubular.Row) string { return strconv.Itoa(r.Row) }},
		{"class", func(r *tubular.Row) string { return ifDefined(r, strconv.Itoa(r.Class)) }},
		{"class_name", func(r *tubular.Row) string { return ifDefined(r, textCell(r.ClassName)) }},
		{"status", func(r *tubular.Row) string { return string(r.Status) }},
		{"lower", func(r *tubular.Row) string { return phrase.Exactly(r.Lower) }},
		{"upper", func(r *tubular.Row) string { return limitCell(r.Upper) }},
		{"nearest_class", func(r *tubular.Row) string { return classCell(r.NearestClass) }},
		{"condition_lower", func(r *tubular.Row) string { return limitCell(r.Condition.Lower) }},
		{"condition_upper", func(r *tubular.Row) string { return limitCell(r.Condition.Upper) }},
	}
	columns = append(columns, outputColumns(set.Subject)...)
	if o.Weak != 0 {
		unknown := &tubular.Estimate{Value: math.Inf(1), StdErr: math.Inf(1)}
		columns = append(columns,
			rowColumn{"weak_condition", func(r *tubular.Row) string { return limitCell(tubular.Limit(cmp.Or(r.WeakCondition, unknown).Value)) }},
			rowColumn{"weak_condition_stderr", func(r *tubular.Row) string { return limitCell(tubular.Limit(cmp.Or(r.WeakCondition, unknown).StdErr)) }})
	}
	if set.Data.Labelled {
		columns = append(columns,
			rowColumn{"truth", func(r *tubular.Row) string { return classCell(r.Truth) }},
			rowColumn{"correct", func(r *tubular.Row) string { return strconv.FormatBool(r.Correct != nil && *r.Correct) }})
	}
	if set.Data.Options.ID != "" {
		columns = append(columns, rowColumn{"id", func(r *tubular.Row) string { return textCell(r.ID) }})
	}
	if o.Applied != nil {
		columns = append(columns, rowColumn{"moves", func(r *tubular.Row) string { return textCell(phrase.Joined(r.Moves, "; ", phrase.Move)) }})
	}
	return columns
}

// outputColumns has one for each watched output of a regressor.
func outputColumns(s tubular.SubjectInfo) (columns []rowColumn) {
	for k := range model.Watched(s) {
		name := "output"
		if model.Watched(s) > 1 {
			name += "_" + strconv.Itoa(k)
		}
		columns = append(columns, rowColumn{name, func(r *tubular.Row) string { return limitCell(r.Outputs[k]) }})
	}
	return columns
}

// auditColumns adds each row's groups, and its outcome at each radius that was asked for.
func auditColumns(result *tubular.AuditResult) []rowColumn {
	o := &result.Options
	columns := rowColumns(&result.RowSet, &o.DistanceOptions)
	for k, name := range o.By {
		columns = append(columns, rowColumn{"by_" + name, func(r *tubular.Row) string { return textCell(r.Groups[k]) }})
	}
	radii := slices.Clone(o.Eps)
	for _, need := range o.Require {
		if !slices.Contains(radii, need.Eps) {
			radii = append(radii, need.Eps)
		}
	}
	for _, eps := range radii {
		columns = append(columns, rowColumn{"at_" + phrase.Exactly(eps), func(r *tubular.Row) string {
			switch {
			case r.Attacked(eps):
				return "attacked"
			case r.Proved(eps):
				return "proved"
			}
			return "undecided"
		}})
	}
	return columns
}

func predictionColumns(result *tubular.PredictResult) []csvColumn[tubular.Prediction] {
	type column = csvColumn[tubular.Prediction]
	columns := []column{
		{"row", func(p *tubular.Prediction) string { return strconv.Itoa(p.Row) }},
		{"class", func(p *tubular.Prediction) string { return strconv.Itoa(p.Class) }},
		{"class_name", func(p *tubular.Prediction) string { return textCell(p.ClassName) }},
	}
	for c, name := range result.Subject.ClassNames {
		columns = append(columns, column{"score_" + name, func(p *tubular.Prediction) string { return phrase.Exactly(p.Scores[c]) }})
	}
	if result.Data.Options.ID != "" {
		columns = append(columns, column{"id", func(p *tubular.Prediction) string { return textCell(p.ID) }})
	}
	return columns
}

func limitCell(l tubular.Limit) string {
	if !l.Finite() {
		return ""
	}
	return phrase.Exactly(float64(l))
}

func classCell(class *int) string {
	if class == nil {
		return ""
	}
	return strconv.Itoa(*class)
}
