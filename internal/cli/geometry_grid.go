package cli

import (
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/tubular/tubular"
	"github.com/tubular/tubular/internal/view/phrase"
)

func (a *app) gridCommand() *cobra.Command {
	var o tubular.GridOptions
	var out string
	cmd := &cobra.Command{
		Use:     "grid --dim N --thresholds M --out FILE.onnx",
		Short:   "Write a network whose boundary has (M/2+1)^N components",
		Example: "  tubular geometry grid --dim 2 --thresholds 4 --out grid.onnx",
		Args:    needs(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !cmd.Flags().Changed("dim") || !cmd.Flags().Changed("thresholds") || out == "" {
				return errors.New("give --dim, --thresholds and --out\nUsage: " + cmd.UseLine())
			}
			if err := a.files.write(out); err != nil {
				return err
			}
			r, err := tubular.Grid(o)
			if err != nil {
				return err
			}
			if err := writeFile(out, func(w io.Writer) error { _, err := w.Write(r.ONNX); return err }); err != nil {
				return err
			}
			return a.emit(r, func(p *page) {
				p.heading("Wrote %s: %s, %s", out, phrase.Counted(o.Dim, "input"), phrase.Counted(r.Width, "sigmoid unit"))
				p.table(nil, [][]string{
					{"components of the boundary", r.Components.String()},
					{"maximal degree, at least", r.DegreeAtLeast.String()},
				})
				p.line("The whole boundary lies in --box %s:%s", phrase.Exactly(r.Box[0].Lo), phrase.Exactly(r.Box[0].Hi))
			})
		},
	}
	flags := cmd.Flags()
	flags.IntVar(&o.Dim, "dim", 0, "the number `N` of inputs")
	flags.IntVar(&o.Thresholds, "thresholds", 0, "the even number `M` of thresholds on each axis")
	flags.StringVar(&out, "out", "", "the ONNX `FILE` to write")
	return cmd
}
