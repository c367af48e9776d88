package cli

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tubular/tubular/internal/view/phrase"
	"github.com/tubular/tubular/theory"
)

func (a *app) formatCommand() *cobra.Command {
	var (
		latex     bool
		domain    sidesFlag
		variables namesFlag
		chain     []string
	)
	cmd := &cobra.Command{
		Use:   "format FORMULA",
		Short: "Find a formula's Pfaffian format and chain",
		Long: `Find a formula's Pfaffian format (α, β, s), and its chain with the differential
equations. A formula has variables of any name, + - * / ^, pi, e, and functions
such as exp, log, sqrt, sin, cosh, erf, sigmoid, tanh and gelu. It must be
provably analytic on the whole space, or else on the --domain that you give.`,
		Example: `  tubular format 'tanh(x*y) - exp(-x^2)'
  tubular format 'mish(x)' --latex
  tubular format 'x^pi + log(y)' --domain 0:inf
  tubular format 'q^2 - x' --chain 'dq/dx = y*q; dq/dy = x*q'`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return needs("FORMULA")(cmd, args)
			}
			if latex && a.json {
				return errors.New("give --latex or --json, not both; the JSON holds the LaTeX too")
			}
			o := theory.FormatOptions{Formula: strings.ReplaceAll(strings.Join(args, " "), minusSign, "-"), Chain: strings.Join(chain, "; ")}
			if domain != nil || variables != nil {
				o.Domain = &theory.Domain{Variables: variables, Sides: domain}
			}
			result, err := theory.Format(o)
			if err != nil {
				return err
			}
			if latex {
				return a.emit(result, func(p *page) { p.latexChain(result) })
			}
			return a.emit(result, func(p *page) { p.chain(result) })
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&latex, "latex", false, "print LaTeX, for the amsmath package")
	flags.Var(&domain, "domain", "the open ranges of the variables; one serves all, and 0:inf is the positive orthant")
	flags.Var(&domain, "box", "the same as --domain")
	flags.StringArrayVar(&chain, "chain", nil, "define a function by an `EQUATION` such as dq/dx=y*q; may be repeated")
	addVariables(cmd, &variables)
	return cmd
}

func addVariables(cmd *cobra.Command, names *namesFlag) {
	cmd.Flags().Var(names, "vars", "the `NAMES` of the variables, in order (default: x, y, z, then by the alphabet)")
}

// A sidesFlag reads ranges whose ends may be infinite, each perhaps with a name.
type sidesFlag []theory.Side

func (f *sidesFlag) Type() string { return "[NAME=]LO:HI[,..]" }

func (f *sidesFlag) String() string { return phrase.Joined(*f, ", ", sideText) }

func (f *sidesFlag) Set(s string) error {
	items, err := splitList(s)
	if err != nil {
		return err
	}
	for _, item := range items {
		name, ends := "", item
		if before, after, named := strings.Cut(item, "="); named {
			name, ends = strings.TrimSpace(before), after
		}
		lo, hi, ok := strings.Cut(ends, ":")
		if !ok {
			return fmt.Errorf("%q is not a range LO:HI, such as 0:inf or x=-1:1", item)
		}
		side := theory.Side{Variable: name}
		if side.Lo, err = parseEnd(lo); err != nil {
			return err
		}
		if side.Hi, err = parseEnd(hi); err != nil {
			return err
		}
		*f = append(*f, side)
	}
	return nil
}

func parseEnd(s string) (float64, error) {
	if x, err := strconv.ParseFloat(strings.ReplaceAll(strings.TrimSpace(s), minusSign, "-"), 64); err == nil && math.IsInf(x, 0) {
		return x, nil
	}
	return parseNumber(s)
}

// sideText writes a side as inequalities, or returns "" for the whole line.
func sideText(s theory.Side) string {
	switch lo, hi := phrase.Exactly(s.Lo), phrase.Exactly(s.Hi); {
	case math.IsInf(s.Lo, 0) && math.IsInf(s.Hi, 0):
		return ""
	case math.IsInf(s.Hi, 0):
		return s.Variable + " > " + lo
	case math.IsInf(s.Lo, 0):
		return s.Variable + " < " + hi
	default:
		return lo + " < " + s.Variable + " < " + hi
	}
}

func domainText(sides []theory.Side) string {
	return phrase.Joined(slices.DeleteFunc(slices.Clone(sides), func(s theory.Side) bool { return sideText(s) == "" }), ", ", sideText)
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

func (p *page) chain(r *theory.FormatResult) {
	plain := func(q theory.Polynomial) string {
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
	if r.Domain != nil {
		p.line("on the domain %s", domainText(r.Domain))
	}
	p.blank()
	p.line("  f = %s", plain(r.Value))
	for _, link := range r.Chain {
		p.blank()
		p.line("  %s = %s", link.Name.Plain, cmp.Or(link.Definition.Plain, "a solution of"))
		for _, d := range link.Partials {
			p.line("    ∂%s/∂%s = %s", link.Name.Plain, d.Variable.Plain, plain(d.Polynomial))
		}
	}
	if r.Options.Chain != "" {
		p.blank()
		p.note("The chain is triangular. That its equations have an analytic solution on all of the domain is assumed.")
	}
}

func (p *page) latexChain(r *theory.FormatResult) {
	latex := func(q theory.Polynomial) string {
		if q.LaTeX == "" {
			return fmt.Sprintf(`\text{a polynomial of degree at most %d}`, q.Degree)
		}
		return q.LaTeX
	}
	lines := []string{`(\alpha, \beta, s) &= ` + r.String(), "f &= " + latex(r.Value)}
	for _, link := range r.Chain {
		if link.Definition.LaTeX != "" {
			lines = append(lines, link.Name.LaTeX+" &= "+link.Definition.LaTeX)
		}
		for _, d := range link.Partials {
			lines = append(lines, fmt.Sprintf(`\frac{\partial %s}{\partial %s} &= %s`, link.Name.LaTeX, d.Variable.LaTeX, latex(d.Polynomial)))
		}
	}
	if r.Domain != nil {
		lines = append(lines, `&\text{on } `+domainText(r.Domain))
	}
	fmt.Fprintf(p, "\\begin{align*}\n%s\n\\end{align*}\n", strings.Join(lines, " \\\\\n"))
}
