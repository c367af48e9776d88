package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/tubular/tubular"
	"github.com/tubular/tubular/internal/view/phrase"
)

func (a *app) tailCommand() *cobra.Command {
	var (
		f samplingFlags
		o tubular.TailOptions
	)
	cmd := &cobra.Command{
		Use:   "tail SUBJECT --t T,.. DISTRIBUTION",
		Short: "How often is a random point ill conditioned?",
		Long: `Find the probability that the condition number of a random point exceeds t.
That number is its distance from the centre over its distance from the boundary.

` + distributionHelp,
		Example: `  tubular tail model.onnx --center-row data.csv:0 --gauss 0.1 --t 10,100
  tubular tail --expr 'x1' --dim 50 --ball 1 --t 100 --weak 0.1`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if o.Weak == 0 && cmd.Flags().Changed("weak") {
				return errors.New("--weak 0 is the ordinary condition number: leave the flag out")
			}
			s, sampling, err := a.loadSampling(cmd, &f, args)
			if err != nil {
				return err
			}
			o.Sampling = sampling
			result, err := tubular.Tail(cmd.Context(), s, o)
			if err != nil {
				return err
			}
			return a.showTail(result)
		},
	}
	cmd.Flags().Var((*numbersFlag)(&o.T), "t", "the thresholds of the condition number")
	cmd.Flags().BoolVar(&o.Absolute, "absolute", false, "measure a point's size from the origin, not the centre")
	cmd.Flags().Var((*numberFlag)(&o.Weak), "weak", "ignore the worst share `DELTA` of directions")
	a.addSamplingFlags(cmd, &f)
	return cmd
}

func (a *app) showTail(r *tubular.TailResult) error {
	c := phrase.TailChances(r)
	size := "|X - centre|"
	if r.Options.Absolute {
		size = "|X|"
	}
	return a.emit(r, func(p *page) {
		if c.Weak != 0 {
			p.heading("The chance that the weak condition number exceeds t")
			p.note("That is %s over the distance within which a share %s of all directions change class.", size, phrase.Exactly(r.Options.Weak))
		} else {
			p.heading("The chance that the condition number, %s / distance, exceeds t", size)
		}
		p.chances(c, "t", r.Shard)
		p.theoremsAt(c.Levels, "t")
	})
}
