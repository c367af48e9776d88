package cli

import (
	"github.com/spf13/cobra"

	"github.com/tubular/tubular"
	"github.com/tubular/tubular/internal/view/phrase"
)

func (a *app) tubeCommand() *cobra.Command {
	var (
		f samplingFlags
		o tubular.TubeOptions
	)
	cmd := &cobra.Command{
		Use:   "tube SUBJECT --eps E,.. DISTRIBUTION",
		Short: "How often does a random point land near the boundary?",
		Long:  "Find the probability that a random point lies within eps of the boundary.\n\n" + distributionHelp,
		Example: `  tubular tube model.onnx --center-row data.csv:0 --gauss 0.1 --eps 0.01,0.05
  tubular tube --expr 'x^2 + y^2 - 1' --ball 2 --eps 0.1`,
		RunE: func(cmd *cobra.Command, args []string) error {
			s, sampling, err := a.loadSampling(cmd, &f, args)
			if err != nil {
				return err
			}
			o.Sampling = sampling
			result, err := tubular.Tube(cmd.Context(), s, o)
			if err != nil {
				return err
			}
			return a.showTube(result)
		},
	}
	cmd.Flags().Var((*numbersFlag)(&o.Eps), "eps", "the distances from the boundary")
	a.addSamplingFlags(cmd, &f)
	return cmd
}

func (a *app) showTube(r *tubular.TubeResult) error {
	c := phrase.TubeChances(r)
	return a.emit(r, func(p *page) {
		p.heading("The chance of lying within eps of the boundary")
		p.chances(c, "eps", r.Shard)
		p.crofton(r)
		p.theoremsAt(c.Levels, "eps")
	})
}

func (p *page) crofton(r *tubular.TubeResult) {
	c := r.Crofton
	if c == nil {
		if r.CroftonWithheld != "" {
			p.blank()
			p.note("The size of the boundary is not estimated: %s.", r.CroftonWithheld)
		}
		return
	}
	p.heading("The size of the boundary, estimated from %s", phrase.CroftonSource(c))
	rows := [][]string{{"chance over eps, for small eps", phrase.WithError(&c.Slope)}}
	if c.Area != nil {
		rows = append(rows, []string{"area within the region", phrase.WithError(c.Area)})
	} else if c.Log10Area != nil {
		rows = append(rows, []string{"area within the region", "10^" + phrase.About(*c.Log10Area)})
	}
	p.table(nil, rows)
}
