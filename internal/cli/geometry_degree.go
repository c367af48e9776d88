package cli

import (
	"strconv"

	"github.com/spf13/cobra"

	"github.com/tubular/tubular"
	"github.com/tubular/tubular/internal/view/phrase"
)

func (a *app) degreeCommand() *cobra.Command {
	var f geometryFlags
	var o tubular.DegreeOptions
	var section int
	cmd := &cobra.Command{
		Use:   "degree (MODEL | --expr FORMULA..) --box LO:HI[,..]",
		Short: "Count the boundary's points that have a given normal",
		Example: `  tubular geometry degree --expr 'x^2/4+y^2-1' --box -3:3 --direction 1,2
  tubular geometry degree mnist.onnx --box 0:1 --classes 3,8 --section 1`,
		RunE: func(cmd *cobra.Command, args []string) error {
			subject, err := f.subject.load(args)
			if err != nil {
				return err
			}
			if cmd.Flags().Changed("section") {
				o.Section = &section
			}
			o.GeometryOptions = f.options
			o.Run, o.Figures = a.run("trials"), a.wantsFigures()
			r, err := tubular.Degree(cmd.Context(), subject, o)
			if err != nil {
				return err
			}
			return a.emit(r, func(p *page) { p.degree(r) })
		},
	}
	flags := cmd.Flags()
	flags.Var((*numbersFlag)(&o.Direction), "direction", "the normal to look for, either way (default: the best of several)")
	flags.IntVar(&section, "section", 0, "count within random sections that meet the set in dimension `I`; 0 counts crossings")
	flags.IntVar(&o.Trials, "trials", 0, "try `N` random directions or sections (default 8)")
	flags.Uint64Var(&o.Seed, "seed", 0, "draw them from seed `N`")
	f.add(cmd)
	return cmd
}

func (p *page) degree(r *tubular.DegreeResult) {
	degree, kind := "mdeg", "direction"
	if r.Options.Section != nil {
		degree += "_" + strconv.Itoa(*r.Options.Section)
	}
	count := phrase.ExactlyOrAtLeast(r.Complete) + " " + phrase.Counted(r.Count, "point")
	switch {
	case r.Section == nil:
		p.heading("%s in the box with normal ±(%s) (proved)", count, phrase.Joined(r.Direction, ", ", phrase.Exactly))
	case len(r.Direction) == 1:
		kind = "line"
		p.heading("%s in the box on one line (proved)", count)
	default:
		kind = "section"
		p.heading("%s in the box with one normal on one section (proved)", count)
	}
	p.points(r.Subject, r.Points)
	p.blank()
	if len(r.Trials) > 1 {
		counts := phrase.Joined(r.Trials, " ", func(t tubular.Trial) string { return strconv.Itoa(t.Count) })
		p.paragraph("That is the most over %s, which gave: %s.", phrase.Counted(len(r.Trials), "random "+kind), counts)
	}
	p.paragraph("So %s ≥ %d.", degree, r.Count)
	p.undecided(r.Subject, r.Coverage)
	p.theorems("Bounds on "+degree, r.Bounds)
}
