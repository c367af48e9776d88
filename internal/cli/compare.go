package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/tubular/tubular"
	"github.com/tubular/tubular/internal/view/phrase"
)

func (a *app) compareCommand() *cobra.Command {
	var (
		eps     float64
		maxLost int
	)
	cmd := &cobra.Command{
		Use:   "compare OLD.json NEW.json",
		Short: "Tell what changed from one model's result to the next",
		Long: `Compare the JSON of two runs of audit or distance on the same rows: which rows
changed class, lost or gained their proof at a radius, or came provably closer
to the boundary. Results that measure different things are refused.

With --max-lost, the exit code is 1 if more rows than that lose their proof.`,
		Example: `  tubular audit old.onnx data.csv --json > old.json
  tubular audit new.onnx data.csv --json > new.json
  tubular compare old.json new.json --eps 0.1 --max-lost 0`,
		Args: needs("OLD.json", "NEW.json"),
		RunE: func(cmd *cobra.Command, args []string) error {
			var o tubular.CompareOptions
			if cmd.Flags().Changed("eps") {
				o.Eps = &eps
			}
			if cmd.Flags().Changed("max-lost") {
				o.MaxLost = &maxLost
			}
			return a.compare(args[0], args[1], o)
		},
	}
	cmd.Flags().Var((*numberFlag)(&eps), "eps", "the radius `E` at which proofs count (default: the audits' first --eps)")
	cmd.Flags().IntVar(&maxLost, "max-lost", 0, "fail if more than `N` rows lose their proof")
	return cmd
}

func (a *app) compare(oldPath, newPath string, o tubular.CompareOptions) error {
	older, err := tubular.LoadResult(oldPath)
	if err != nil {
		return err
	}
	newer, err := tubular.LoadResult(newPath)
	if err != nil {
		return err
	}
	r, err := tubular.Compare(older, newer, o)
	if err != nil {
		return fmt.Errorf("cannot compare %s with %s: %w", oldPath, newPath, err)
	}
	if err := a.emit(r, func(p *page) { p.comparison(r) }); err != nil {
		return err
	}
	for _, w := range r.Warnings {
		a.warn("%s", w)
	}
	if !r.Met {
		return fmt.Errorf("%w: %s", errUnproved, lossOutcome(r))
	}
	return nil
}

// lossOutcome sets the rows that were lost against the most that may be.
func lossOutcome(r *tubular.CompareResult) string {
	return fmt.Sprintf("%s lost the proof at ε = %s, and at most %d may",
		phrase.Counted(len(r.Lost), "row"), phrase.Radius(*r.Options.Eps), *r.Options.MaxLost)
}

func (p *page) comparison(r *tubular.CompareResult) {
	name := fileNames(r.Files)
	p.heading("From %s to %s, on %s of %s", name["old_model"], name["new_model"], phrase.Counted(r.Total, "row"), name["data"])
	p.blank()
	count := func(rows []int, what string) []string { return []string{strconv.Itoa(len(rows)), what} }
	lines := [][]string{count(r.Changed, "changed class")}
	if eps := r.Options.Eps; eps != nil {
		p.paragraph("At ε = %s, the share that is proved goes from %s to %s.",
			phrase.Radius(*eps), phrase.Percent(r.Old.Proved, r.Total), phrase.Percent(r.New.Proved, r.Total))
		p.blank()
		lost := "lost their proof"
		if len(r.Lost) > 0 {
			lost += fmt.Sprintf(": %d attacked, %d undecided", len(r.Refuted), len(r.Lost)-len(r.Refuted))
		}
		lines = append(lines, count(r.Lost, lost), count(r.Gained, "gained a proof"))
	}
	p.table(nil, append(lines, count(r.Closer, "came provably closer to the boundary"), count(r.Farther, "moved provably farther from it")))
	p.rowChanges(r, "Rows that changed class", r.Changed)
	if r.Options.Eps != nil {
		p.rowChanges(r, "Rows that lost their proof", r.Lost)
	} else {
		p.rowChanges(r, "Rows that came closer", r.Closer)
	}
	p.blank()
	switch {
	case r.Options.Eps == nil:
		p.paragraph("Give --eps to see which rows lost or gained their proof.")
	case r.Options.MaxLost != nil && r.Met:
		p.paragraph("The requirement is met: %s.", lossOutcome(r))
	case r.Options.MaxLost != nil:
		p.paragraph("The requirement is not met: %s.", lossOutcome(r))
	}
	p.note("%s", phrase.Nearness(&r.Measure))
}

// rowChanges shows, of the rows with these numbers, the few that end nearest to the boundary.
func (p *page) rowChanges(r *tubular.CompareResult, title string, numbers []int) {
	const shown = 8
	rows := slices.DeleteFunc(slices.Clone(r.Rows), func(c tubular.RowChange) bool {
		_, found := slices.BinarySearch(numbers, c.Row)
		return !found
	})
	if len(rows) == 0 {
		return
	}
	slices.SortStableFunc(rows, func(a, b tubular.RowChange) int { return cmp.Compare(a.New.Upper, b.New.Upper) })
	if len(rows) > shown {
		title, rows = fmt.Sprintf("%s: the nearest %d of %d (--json lists all)", title, shown, len(rows)), rows[:shown]
	}
	var lines [][]string
	for _, c := range rows {
		lines = append(lines, slices.Concat(rowLine(c.Row, c.ID), phrase.Answer(c.Old), phrase.Answer(c.New)))
	}
	p.heading("%s", title)
	p.rows([]string{"old class", "distance", "new class", "distance"}, lines)
}
