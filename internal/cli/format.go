package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tubular/tubular"
)

func (a *app) formatCommand() *cobra.Command {
	var latex bool
	cmd := &cobra.Command{
		Use:   "format FORMULA",
		Short: "Find a formula's Pfaffian format and chain",
		Long: `Find a formula's Pfaffian format (α, β, s), and its chain with the differential
equations. Variables are x, y, z or x1..xn. A formula has + - * / ^, pi, e and
the functions exp, sigmoid, tanh, softplus, silu, gelu, mish, gaussian, arctan
and erf. Division, log and sqrt need an argument that is provably never 0.`,
		Example: `  tubular format 'tanh(x*y) - exp(-x^2)'
  tubular format 'mish(x)' --latex`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return needs("FORMULA")(cmd, args)
			}
			if latex && a.json {
				return errors.New("give --latex or --json, not both; the JSON holds the LaTeX too")
			}
			formula := strings.ReplaceAll(strings.Join(args, " "), minusSign, "-")
			result, err := tubular.Format(tubular.FormatOptions{Formula: formula})
			if err != nil {
				return err
			}
			if latex {
				return a.emit(result, func(p *page) { p.latexChain(result) })
			}
			return a.emit(result, func(p *page) { p.chain(result) })
		},
	}
	cmd.Flags().BoolVar(&latex, "latex", false, "print LaTeX, for the amsmath package")
	return cmd
}

const minusSign = "−"

// shieldFormula keeps "tubular format -x^2" from being read as flags, by
// respelling the hyphen that starts such an argument.
func shieldFormula(args []string) []string {
	out := append([]string{}, args...)
	at := slices.Index(args, "format")
	if at < 0 || at > 0 && !strings.HasPrefix(args[0], "--") {
		return out
	}
	for i := at + 1; i < len(out); i++ {
		if rest, ok := strings.CutPrefix(out[i], "-"); ok && rest != "h" && !strings.HasPrefix(rest, "-") {
			out[i] = minusSign + rest
		}
	}
	return out
}

func (p *page) chain(r *tubular.FormatResult) {
	plain := func(q tubular.Polynomial) string {
		if q.Plain == "" {
			return fmt.Sprintf("a polynomial of degree at most %d, too long to write out", q.Degree)
		}
		return q.Plain
	}
	autonomous := "autonomous"
	if !r.Autonomous {
		autonomous = "not autonomous"
	}
	p.heading("Format (α, β, s) = %v, %s", r.Format, autonomous)
	p.blank()
	p.line("  f = %s", plain(r.Value))
	for _, link := range r.Chain {
		p.blank()
		p.line("  %s = %s", link.Name.Plain, link.Definition.Plain)
		for _, d := range link.Partials {
			p.line("    ∂%s/∂%s = %s", link.Name.Plain, d.Variable.Plain, plain(d.Polynomial))
		}
	}
}

func (p *page) latexChain(r *tubular.FormatResult) {
	latex := func(q tubular.Polynomial) string {
		if q.LaTeX == "" {
			return fmt.Sprintf(`\text{a polynomial of degree at most %d}`, q.Degree)
		}
		return q.LaTeX
	}
	lines := []string{`(\alpha, \beta, s) &= ` + r.String(), "f &= " + latex(r.Value)}
	for _, link := range r.Chain {
		lines = append(lines, link.Name.LaTeX+" &= "+link.Definition.LaTeX)
		for _, d := range link.Partials {
			lines = append(lines, fmt.Sprintf(`\frac{\partial %s}{\partial %s} &= %s`, link.Name.LaTeX, d.Variable.LaTeX, latex(d.Polynomial)))
		}
	}
	fmt.Fprintf(p, "\\begin{align*}\n%s\n\\end{align*}\n", strings.Join(lines, " \\\\\n"))
}
