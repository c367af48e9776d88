package cli

import (
	"errors"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/tubular/tubular"
	"github.com/tubular/tubular/bound"
	"github.com/tubular/tubular/internal/view/phrase"
)

// roundFlags are --round and the ball in which its effect is judged.
type roundFlags struct{ tubular.RoundOptions }

func (f *roundFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.IntVar(&f.Q, "round", 0, "see what rounding one hidden layer's weights to multiples of 1/`Q` gives")
	flags.Var((*numberFlag)(&f.Ball), "ball", "with --round: the `RADIUS` of the ball")
	flags.Var((*numbersFlag)(&f.Center), "center", "with --round: its centre (default: the origin)")
	flags.Var((*numberFlag)(&f.Eps), "eps", "with --round: the radius `E` of the tube")
}

func (f *roundFlags) options(cmd *cobra.Command) (*tubular.RoundOptions, error) {
	given := cmd.Flags().Changed
	switch {
	case given("round") && given("ball") && given("eps"):
		return &f.RoundOptions, nil
	case given("round"):
		return nil, errors.New("--round needs --ball and --eps, as in --round 8 --ball 1 --eps 1e-6")
	case given("ball") || given("eps") || given("center"):
		return nil, errors.New("--ball, --center and --eps need --round")
	}
	return nil, nil
}

func latticeText(l tubular.Lattice) string {
	return "q = " + l.Q + ", L = " + l.L + ", " + phrase.Counted(l.Width, "unit")
}

func (p *page) theory(m *tubular.ModelInfo) {
	t := m.Theory
	p.heading("Theory")
	var facts [][]string
	if m.Format != nil {
		facts = append(facts, []string{"format:", "(α, β, s) = " + m.Format.String()})
	}
	if len(t.Theorems) > 0 || t.Rank > 0 {
		facts = append(facts, []string{"rank:", "at most " + strconv.Itoa(t.Rank) + " in the first layer, of " + phrase.Counted(m.Inputs, "input")})
	}
	if t.Lattice != nil {
		facts = append(facts, []string{"lattice:", latticeText(*t.Lattice)})
	}
	if facts != nil {
		p.table(nil, facts)
		p.blank()
	}
	if len(t.Theorems) > 0 {
		p.applicable(t.Theorems)
	}
	p.paragraph("%s", t.Verdict)
	if t.Best != nil && t.Best.Log10 != nil {
		p.note("It bounds the share of a ball of radius ρ that lies within ε of the boundary. 'tubular tube' measures that share.")
	}
}

func (p *page) applicable(theorems []tubular.Theorem) {
	var rows, legend [][]string
	var seen []bound.Hypothesis
	for _, t := range theorems {
		verdict := "no"
		if t.Applies {
			verdict = "yes"
		}
		for _, h := range t.Hypotheses {
			if t.Applies && h.Status == bound.Assumed {
				verdict = "if assumed"
			}
			if !slices.Contains(seen, h) {
				seen, legend = append(seen, h), append(legend, []string{h.Name, string(h.Status), h.Text})
				if h.Status != bound.Checked && h.Reason != "" {
					legend = append(legend, []string{"", "", "(" + h.Reason + ")"})
				}
			}
		}
		rows = append(rows, []string{t.ID, t.Source, verdict, phrase.Joined(t.Hypotheses, ", ", func(h bound.Hypothesis) string { return h.Name })})
	}
	p.table([]string{"bound", "source", "applies", "needs"}, rows)
	p.blank()
	p.table([]string{"hypothesis", "status", "meaning (f: a difference of two scores; V: its zeros)"}, legend)
	p.blank()
}

func (p *page) rounded(o *tubular.RoundOptions, r *tubular.Rounded) {
	if r == nil {
		return
	}
	p.heading("First-layer weights rounded to multiples of 1/%d (ours, X9)", o.Q)
	p.table(nil, [][]string{
		{"lattice:", latticeText(r.Lattice)},
		{"η:", "at most " + phrase.Up(r.Eta)},
		{r.Bound.ID + ":", "at most " + phrase.BoundText(r.Bound)},
	})
	p.blank()
	p.paragraph("That bounds the tube of the rounded model only. For the model itself add, for each pair of classes, " +
		"the probability that their rounded scores differ by at most η.")
}
