package cli

import (
	"encoding/csv"
	"errors"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/tubular/tubular"
)

func (a *app) distanceCommand() *cobra.Command {
	var (
		f     rowFlags
		asCSV bool
	)
	cmd := &cobra.Command{
		Use:   "distance MODEL DATA",
		Short: "Prove how far each row is from changing class",
		Long: `Bracket the distance from each row to the decision boundary. No point nearer
than the lower end has another class; a point at the upper end has, or ties.
The condition number is the row's size divided by its distance.

MODEL is an ONNX file. DATA is CSV, NPY or NPZ, or - for standard input.`,
		Example: `  tubular distance model.onnx data.csv --csv > distances.csv
  tubular distance mnist.onnx images.npy --rows 0:20 --norm inf --domain 0:1
  tubular distance loans.onnx loans.csv --scale std --freeze age --witnesses flips.csv`,
		Args: needs("MODEL", "DATA"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if asCSV && a.json {
				return errors.New("give --csv or --json, not both")
			}
			m, data, err := a.loadRows(&f, args)
			if err != nil {
				return err
			}
			result, err := tubular.Distance(cmd.Context(), m, data, f.options)
			if err != nil {
				return err
			}
			return errors.Join(a.writeWitnesses(f.witnesses, data, result.Rows), a.showDistance(result, asCSV))
		},
	}
	cmd.Flags().BoolVar(&asCSV, "csv", false, "print the rows as CSV")
	cmd.Flags().Var((*numbersFlag)(&f.options.Center), "center", "measure the size in the condition number from this point")
	a.addRowFlags(cmd, &f)
	return cmd
}

func (a *app) showDistance(r *tubular.DistanceResult, asCSV bool) error {
	a.warnSkipped(r.Skipped)
	err := a.emit(r, func(p *page) {
		if asCSV {
			p.rowsCSV(&r.RowSet)
		} else {
			p.distances(r)
		}
	})
	for _, w := range r.Warnings {
		a.warn("%s", w)
	}
	return err
}

func (p *page) distances(r *tubular.DistanceResult) {
	lines := [][]string{{"row", "class", "truth", "lower", "upper", "status", "nearest", "condition"}}
	for _, row := range r.Rows {
		lower, upper := down(row.Lower), up(float64(row.Upper))
		if row.Status == tubular.StatusNoBoundary {
			lower = upper
		}
		lines = append(lines, []string{
			rowName(row.Row, row.ID), row.ClassName, className(&r.RowSet, row.Truth), lower, upper,
			string(row.Status), className(&r.RowSet, row.NearestClass), span(row.Condition),
		})
	}
	lines = withoutEmptyColumns(lines)
	p.table(lines[0], lines[1:])
	p.blank()
	p.note("Both ends are proved. %s %s", nearness(&r.Options), sentence(r.Subject.Rule))
}

// span prints a proved bracket, rounded outward. Of an exact one, whose ends
// agree far beyond the digits shown, it prints the lower.
func span(s tubular.Span) string {
	lower, upper := down(float64(s.Lower)), up(float64(s.Upper))
	switch {
	case s.Upper <= s.Lower*(1+2e-6):
		return lower
	case !s.Upper.Finite():
		return "at least " + lower
	}
	return lower + " to " + upper
}

// withoutEmptyColumns drops the columns that have nothing below their heading.
func withoutEmptyColumns(lines [][]string) [][]string {
	for j := len(lines[0]) - 1; j >= 0 && len(lines) > 1; j-- {
		if !slices.ContainsFunc(lines[1:], func(line []string) bool { return line[j] != "" }) {
			for i := range lines {
				lines[i] = slices.Delete(lines[i], j, j+1)
			}
		}
	}
	return lines
}

// rowsCSV writes every digit, and leaves a cell empty where the JSON has null.
func (p *page) rowsCSV(set *tubular.RowSet) {
	limit := func(l tubular.Limit) string {
		if !l.Finite() {
			return ""
		}
		return exactly(float64(l))
	}
	index := func(class *int) string {
		if class == nil {
			return ""
		}
		return strconv.Itoa(*class)
	}
	header := []string{"row", "class", "class_name", "status", "lower", "upper", "nearest_class", "condition_lower", "condition_upper"}
	if set.Data.Labelled {
		header = append(header, "truth", "correct")
	}
	if set.Data.Options.ID != "" {
		header = append(header, "id")
	}
	lines := [][]string{header}
	for _, r := range set.Rows {
		line := []string{
			strconv.Itoa(r.Row), strconv.Itoa(r.Class), textCell(r.ClassName), string(r.Status), exactly(r.Lower),
			limit(r.Upper), index(r.NearestClass), limit(r.Condition.Lower), limit(r.Condition.Upper),
		}
		if r.Truth != nil {
			line = append(line, index(r.Truth), strconv.FormatBool(*r.Truth == r.Class))
		}
		if set.Data.Options.ID != "" {
			line = append(line, textCell(r.ID))
		}
		lines = append(lines, line)
	}
	_ = csv.NewWriter(p).WriteAll(lines) // a page accepts every write
}
