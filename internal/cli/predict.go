package cli

import (
	"github.com/spf13/cobra"

	"github.com/tubular/tubular"
	"github.com/tubular/tubular/internal/view/phrase"
)

func (a *app) predictCommand() *cobra.Command {
	var (
		model modelFlags
		table dataFlags
		o     tubular.PredictOptions
	)
	cmd := &cobra.Command{
		Use:   "predict MODEL DATA",
		Short: "Print each row's class and scores, to compare with your own runtime",
		Long: `Evaluate the model in float64. The scores are its logits, before any softmax
or sigmoid; a single output z is shown as 0 and z.`,
		Example: "  tubular predict model.onnx data.csv --rows 0:5",
		Args:    needs("MODEL", "DATA"),
		RunE: func(cmd *cobra.Command, args []string) error {
			m, err := model.load(args[0])
			if err != nil {
				return err
			}
			table.NoLabels = true
			data, err := a.loadData(args[1], m, table.DataOptions)
			if err != nil {
				return err
			}
			o.Run = a.run("rows")
			result, err := tubular.Predict(cmd.Context(), m, data, o)
			if err != nil {
				return err
			}
			a.warnSkipped(result.Skipped)
			return a.emit(result, func(p *page) { p.predictions(result) })
		},
	}
	addRowsFlag(cmd, &o.Rows, &o.RowList)
	a.addCSVFlag(cmd)
	model.add(cmd)
	table.add(cmd)
	return cmd
}

func (p *page) predictions(r *tubular.PredictResult) {
	var lines [][]string
	for _, row := range r.Rows {
		line := rowLine(row.Row, row.ID, row.ClassName)
		for _, score := range row.Scores {
			line = append(line, phrase.About(score))
		}
		lines = append(lines, line)
	}
	p.rows(append([]string{"class"}, r.Subject.ClassNames...), lines)
	p.blank()
	p.note("Each class has its score, before any softmax or sigmoid. %s", phrase.Sentence(r.Subject.Rule))
}
