package cli

import (
	"encoding/csv"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/tubular/tubular"
	"github.com/tubular/tubular/bound"
	"github.com/tubular/tubular/internal/view/phrase"
)

func (a *app) surveyCommand() *cobra.Command {
	var o tubular.SurveyOptions
	var widths numbersFlag
	var asCSV bool
	cmd := &cobra.Command{
		Use:   "survey --family F --widths W,..",
		Short: "Set certified degrees beside the bounds, over a range of widths",
		Example: `  tubular geometry survey --family grid --widths 8,16,24
  tubular geometry survey --family counterexample --depth 5 --csv`,
		Args: needs(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if asCSV && a.json {
				return errors.New("give --csv or --json, not both")
			}
			for _, w := range widths {
				if w != math.Trunc(w) || math.Abs(w) > math.MaxInt32 {
					return fmt.Errorf("--widths: %s is not a number of units", phrase.Exactly(w))
				}
				o.Widths = append(o.Widths, int(w))
			}
			o.Run = a.run("trials")
			r, err := tubular.Survey(cmd.Context(), o)
			if err != nil {
				return err
			}
			if asCSV {
				return a.emit(r, func(p *page) { p.surveyCSV(r) })
			}
			return a.emit(r, func(p *page) { p.survey(r) })
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&o.Family, "family", "", "the `NAME` of the networks: grid, lattice, deep or counterexample")
	flags.Var(&widths, "widths", "the units `W,..` in each layer, a row for each")
	flags.IntVar(&o.Dim, "dim", 0, "the number `N` of inputs, up to 4 (default 2)")
	flags.IntVar(&o.Depth, "depth", 0, "`N` hidden layers: deep (default 2), or the most of the counterexample (default 4)")
	flags.IntVar(&o.Trials, "trials", 0, "take the best of `N` networks and directions for each row (default 8)")
	flags.Uint64Var(&o.Seed, "seed", 0, "draw them from seed `N`")
	flags.BoolVar(&asCSV, "csv", false, "print the table as CSV")
	addMaxCells(cmd, &o.MaxCells)
	return cmd
}

// surveyBounds are the ids of the table's columns.
var surveyBounds = []string{"bkk-zonotope", "bkk", "degree-format", "gauss-degree"}

// surveyCells prints a row's bound for each column, or absent where none applies.
func surveyCells(row tubular.SurveyRow, show func(bound.Applied) string, absent string) (cells []string) {
	for _, id := range surveyBounds {
		if i := slices.IndexFunc(row.Bounds, func(b bound.Applied) bool { return b.ID == id }); i >= 0 {
			cells = append(cells, show(row.Bounds[i]))
		} else {
			cells = append(cells, absent)
		}
	}
	return cells
}

func (p *page) survey(r *tubular.SurveyResult) {
	p.heading("Certified degree of the %s family in %s", r.Options.Family, phrase.Counted(r.Options.Dim, "input"))
	var rows [][]string
	for _, row := range r.Rows {
		degree := strconv.Itoa(row.Degree)
		if !row.Complete {
			degree = "≥ " + degree
		}
		rows = append(rows, slices.Concat([]string{integers(row.Layers, "-"), degree, row.Conjecture.String()}, surveyCells(row, phrase.BoundText, "-")))
	}
	p.table(append([]string{"layers", "degree", "Conj 4.13"}, surveyBounds...), rows)
	p.blank()
	if g := r.Growth; g != nil {
		spread := ""
		if g.Stderr != nil {
			spread = fmt.Sprintf(" ± %.2f", *g.Stderr)
		}
		p.paragraph("The degree grows as the product of the widths to the power %.2f%s (estimate). Conj 4.13 has the power %d.",
			g.Exponent, spread, r.Options.Dim)
	}
	p.note("Each degree is a proved lower bound on mdeg. Conj 4.13 is a rate without a constant, and not a bound.")
}

func (p *page) surveyCSV(r *tubular.SurveyResult) {
	exponent := ""
	if r.Growth != nil {
		exponent = phrase.Exactly(r.Growth.Exponent)
	}
	records := [][]string{slices.Concat([]string{"family", "dim", "width", "depth", "degree", "complete", "conj-multilayer"}, surveyBounds, []string{"exponent"})}
	for _, row := range r.Rows {
		records = append(records, slices.Concat([]string{
			r.Options.Family, strconv.Itoa(r.Options.Dim), strconv.Itoa(row.Layers[0]), strconv.Itoa(len(row.Layers)),
			strconv.Itoa(row.Degree), strconv.FormatBool(row.Complete), row.Conjecture.String(),
		}, surveyCells(row, func(b bound.Applied) string { return b.Value.Number }, ""), []string{exponent}))
	}
	_ = csv.NewWriter(p).WriteAll(records) // a page is in memory, and cannot fail
}
