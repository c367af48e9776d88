package cli

import (
	"bytes"
	_ "embed"

	"github.com/spf13/cobra"

	"github.com/tubular/tubular"
)

const demoCredit = "Iris data: R. A. Fisher, UCI Machine Learning Repository, CC BY 4.0."

var (
	//go:embed demo/iris.onnx
	demoModel []byte
	//go:embed demo/iris.csv
	demoData []byte
)

func (a *app) demoCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "demo",
		Short: "Audit a small model that is built into the program",
		Long: `Audit a scikit-learn network that tells three species of iris from four
measurements in centimetres. The data is R. A. Fisher's, from the UCI Machine
Learning Repository (CC BY 4.0).`,
		Example: "  tubular demo",
		Args:    needs(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			m, err := tubular.ParseModel("iris.onnx", demoModel, tubular.ModelOptions{})
			if err != nil {
				return err
			}
			data, err := tubular.ReadData("iris.csv", bytes.NewReader(demoData), m, tubular.DataOptions{})
			if err != nil {
				return err
			}
			var o tubular.AuditOptions
			o.Run, o.Figures = a.run("rows"), a.wantsFigures()
			result, err := tubular.Audit(cmd.Context(), m, data, o)
			if err != nil {
				return err
			}
			a.html.options.Credit = demoCredit
			return a.emit(result, func(p *page) {
				p.audit(result)
				p.blank()
				p.note(demoCredit)
				p.line("Now try your own: tubular audit model.onnx data.csv")
			})
		},
	}
}
