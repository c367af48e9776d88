package cli

import (
	"encoding/csv"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tubular/tubular"
	"github.com/tubular/tubular/bound"
	"github.com/tubular/tubular/internal/view/phrase"
)

func (a *app) boundCommand() *cobra.Command {
	var asCSV bool
	cmd := &cobra.Command{
		Use:   "bound [ID NAME=VALUE..]",
		Short: "Compute one of the paper's bounds, or one of ours",
		Long: `Compute one of the paper's formulas, or one of our extensions. Bare 'tubular bound'
lists the ids, and 'tubular bound ID --help' gives the formula and its inputs.

A value is a number, a fraction, a word, a JSON list or @FILE. One number may be
a sweep: 2..64, 1e-9..1e-1, 2..64:2 (a step), 2..64:x2 (a factor) or [1,2,5].`,
		Example: `  tubular bound khovanskii alpha=2 betas=[1,2] s=3
  tubular bound tube n=2 alpha=2 beta=1 s=3 rho=1 eps=1e-9..1e-1
  tubular bound bkk n=2 L=1 width=2..64 --csv`,
		ValidArgsFunction: completeBound,
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case asCSV && a.json:
				return errors.New("give --csv or --json, not both")
			case asCSV && len(args) == 0:
				return needs("ID")(cmd, args)
			case len(args) == 0:
				list := tubular.BoundList()
				return a.emit(list, func(p *page) { p.statements(list.Statements) })
			}
			inputs, err := boundInputs(args[1:])
			if err != nil {
				return err
			}
			result, err := tubular.Bound(cmd.Context(), tubular.BoundOptions{ID: args[0], Inputs: inputs})
			if err != nil {
				return err
			}
			if asCSV {
				return a.boundCSV(result)
			}
			return a.emit(result, func(p *page) { p.bound(result) })
		},
	}
	cmd.Flags().BoolVar(&asCSV, "csv", false, "print the values as CSV")
	usual := cmd.HelpFunc()
	cmd.SetHelpFunc(func(cmd *cobra.Command, args []string) {
		s, err := bound.Lookup(cmd.Flags().Arg(0))
		if err != nil {
			usual(cmd, args)
			return
		}
		var p page
		p.statement(s)
		_ = p.writeTo(a.stdout) // help has no way to report a closed stream
	})
	return cmd
}

func completeBound(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	var words []string
	if len(args) == 0 {
		for _, s := range bound.Statements() {
			words = append(words, cobra.CompletionWithDesc(s.ID, s.Summary))
		}
		return words, cobra.ShellCompDirectiveNoFileComp
	}
	s, _ := bound.Lookup(args[0]) // an unknown id has no inputs
	for _, in := range s.Inputs {
		words = append(words, cobra.CompletionWithDesc(in.Name+"=", in.Meaning))
	}
	return words, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
}

// boundInputs reads NAME=VALUE arguments. It rejoins a list that the shell split at spaces.
func boundInputs(args []string) (map[string]string, error) {
	inputs, last := map[string]string{}, ""
	for _, arg := range args {
		name, value, ok := strings.Cut(arg, "=")
		if !ok && strings.Count(inputs[last], "[") > strings.Count(inputs[last], "]") {
			inputs[last] += " " + arg
			continue
		}
		if name = strings.TrimSpace(name); !ok || name == "" {
			return nil, fmt.Errorf("%.40q is not NAME=VALUE, such as n=2, without spaces", arg)
		}
		if _, twice := inputs[name]; twice {
			return nil, fmt.Errorf("%s is given twice; a value with braces needs quotes around it", name)
		}
		if path, ok := strings.CutPrefix(value, "@"); ok {
			var err error
			if value, err = readList(path); err != nil {
				return nil, fmt.Errorf("%s: %w", name, err)
			}
		}
		inputs[name], last = value, name
	}
	return inputs, nil
}

// boundTable returns the values of a result under a header, with show applied to logarithms.
func boundTable(r *tubular.BoundResult, show func(float64) string) [][]string {
	points, lead := []tubular.BoundPoint{{At: r.ID, Value: r.Value, Log10: r.Log10, Vacuous: r.Vacuous}}, "id"
	if r.Sweep != nil {
		points, lead = r.Sweep.Rows, r.Sweep.Input
	}
	var rows [][]string
	for _, point := range points {
		header, row := []string{lead}, []string{point.At}
		for _, f := range point.Value.Fields {
			header, row = append(header, f.Name), append(row, f.Text())
		}
		if point.Value.Fields == nil {
			log10 := ""
			if point.Log10 != nil {
				log10 = show(*point.Log10)
			}
			header, row = append(header, "value", "log10"), append(row, point.Value.Number, log10)
		}
		if r.Kind == bound.Probability {
			header, row = append(header, "vacuous"), append(row, strconv.FormatBool(point.Vacuous))
		}
		if rows == nil {
			rows = append(rows, header)
		}
		rows = append(rows, row)
	}
	return rows
}

func (a *app) boundCSV(r *tubular.BoundResult) error {
	if r.Kind == bound.Conjecture {
		a.warn("%s is a conjecture, not a bound", r.ID)
	}
	var text strings.Builder
	if err := csv.NewWriter(&text).WriteAll(boundTable(r, phrase.Exactly)); err != nil {
		return err
	}
	return a.emit(r, func(p *page) { fmt.Fprint(p, text.String()) })
}
