package cli

import (
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/tubular/tubular"
	"github.com/tubular/tubular/internal/view/report"
)

// htmlFlags are the flags of every command that has a page.
type htmlFlags struct {
	path    string
	options report.Options
	figures bool
}

func (a *app) reportCommand() *cobra.Command {
	return a.withHTML(&cobra.Command{
		Use:   "report RESULT.json --html FILE",
		Short: "Make the HTML page of a stored result",
		Long: `Make one self-contained page from the JSON of audit, compare, tube, tail,
geometry or bound. An audit's page shows why rows are fragile if it was run
with --figures. The page holds your data; --redact leaves feature values out.`,
		Example: `  tubular audit model.onnx data.csv --figures --json > audit.json
  tubular report audit.json --html audit.html`,
		Args: needs("RESULT.json"),
		RunE: func(_ *cobra.Command, args []string) error {
			if a.html.path == "" {
				return errors.New("give the page to write: --html FILE")
			}
			result, err := tubular.LoadResult(args[0])
			if err != nil {
				return err
			}
			return a.writeHTML(result)
		},
	})
}

// withHTML gives a command --html, which [app.emit] then honours.
func (a *app) withHTML(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().StringVar(&a.html.path, "html", "", "write a self-contained page to this `FILE`")
	cmd.Flags().BoolVar(&a.html.options.Redact, "redact", false, "leave feature values out of the page")
	cmd.PreRunE = a.checkHTML
	return cmd
}

// withFigures is withHTML for a command whose page needs more than its numbers.
func (a *app) withFigures(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().BoolVar(&a.html.figures, "figures", false, "keep in the JSON what a page draws, for merge and report (--html does too)")
	return a.withHTML(cmd)
}

func (a *app) wantsFigures() bool { return a.html.figures || a.html.path != "" }

// checkHTML refuses, before the work starts, a page that cannot be written.
func (a *app) checkHTML(cmd *cobra.Command, _ []string) error {
	switch {
	case cmd.Flags().Changed("html") && a.html.path == "":
		return errors.New("--html needs the name of a file")
	case a.html.options.Redact && a.html.path == "":
		return errors.New("--redact is for the page: give --html FILE")
	}
	return a.files.write(a.html.path)
}

// writeHTML does nothing without --html.
func (a *app) writeHTML(result tubular.Result) error {
	if a.html.path == "" {
		return nil
	}
	a.watchdog.underWay()
	return writeFile(a.html.path, func(w io.Writer) error { return report.Write(w, result, a.html.options) })
}
