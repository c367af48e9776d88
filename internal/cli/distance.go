package cli

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tubular/tubular"
	"github.com/tubular/tubular/internal/view/phrase"
)

func (a *app) distanceCommand() *cobra.Command {
	var f rowFlags
	cmd := &cobra.Command{
		Use:   "distance MODEL DATA",
		Short: "Prove how far each row is from changing class",
		Long: `Bracket the distance from each row to the decision boundary. No point nearer
than the lower end has another class; a point at the upper end has, or ties.
The condition number is the row's size divided by its distance.
For a regressor, --within says how much its output may change.

MODEL is an ONNX file. DATA is CSV, xlsx, Parquet, NPY or NPZ, or - for
standard input.`,
		Example: `  tubular distance model.onnx data.csv --csv > distances.csv
  tubular distance mnist.onnx images.npy --rows 0:20 --norm inf --domain 0:1
  tubular distance loans.onnx loans.csv --scale std --freeze age --witnesses flips.csv`,
		Args: needs("MODEL", "DATA"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if f.options.Weak == 0 && cmd.Flags().Changed("weak") {
				return errors.New("--weak 0: the share of directions must be positive")
			}
			m, data, err := a.loadRows(&f, args)
			if err != nil {
				return err
			}
			restore := a.streamRows(&f.options, true)
			result, err := certified(a, &f.options.Certificate, f.options.Resume != "", func() (*tubular.DistanceResult, error) {
				return tubular.Distance(cmd.Context(), m, data, f.options)
			})
			if err != nil {
				return err
			}
			restore(&result.RowSet)
			return errors.Join(a.writeWitnesses(f.witnesses, data, &result.RowSet, result.Partial), a.showDistance(result))
		},
	}
	a.addCSVFlag(cmd)
	cmd.Flags().Var((*numbersFlag)(&f.options.Center), "center", "measure the size in the condition number from this point")
	cmd.Flags().Var((*numberFlag)(&f.options.Weak), "weak", "also estimate the condition number outside a share `DELTA` of directions")
	a.addRowFlags(cmd, &f)
	return cmd
}

func (a *app) showDistance(r *tubular.DistanceResult) error {
	a.warnSkipped(r.Skipped)
	err := a.emit(r, func(p *page) { p.distances(r) })
	for _, w := range r.Warnings {
		a.warn("%s", w)
	}
	return err
}

func (p *page) distances(r *tubular.DistanceResult) {
	var lines [][]string
	for _, row := range r.Rows {
		lower, upper := phrase.Down(row.Lower), phrase.Up(float64(row.Upper))
		if row.Status == tubular.StatusNoBoundary {
			lower = upper
		}
		condition, weak, moves := phrase.Span(row.Condition), "", ""
		if row.Status == tubular.StatusUndefined {
			lower, upper, condition = "", "", ""
		}
		if r.Options.Applied != nil {
			moves = phrase.Joined(row.Moves, ", ", phrase.Move)
		}
		if row.WeakCondition != nil {
			weak = phrase.WithError(row.WeakCondition)
		}
		lines = append(lines, rowLine(
			row.Row, row.ID, phrase.Predicted(&row), className(&r.RowSet, row.Truth), lower, upper,
			string(row.Status), className(&r.RowSet, row.NearestClass), condition, weak, moves,
		))
	}
	p.rows([]string{predictedHeading(r.Subject), "truth", "lower", "upper", "status", "nearest", "condition", "weak (estimate)", "largest moves"}, lines)
	p.blank()
	p.note("%s", phrase.Nearness(&r.Options))
	p.note("Both ends are proved. %s", phrase.Sentence(r.Subject.Rule))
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
