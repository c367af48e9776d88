package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tubular/tubular"
	"github.com/tubular/tubular/internal/view/phrase"
)

func (a *app) auditCommand() *cobra.Command {
	var (
		f rowFlags
		o tubular.AuditOptions
	)
	cmd := &cobra.Command{
		Use:   "audit MODEL DATA",
		Short: "Prove how much of a model's accuracy survives small changes to its inputs",
		Long: `Bracket each row's distance to the decision boundary, and sum the rows up:
accuracy at each radius ε, by class too, and the most fragile rows.

MODEL is an ONNX file. DATA is CSV, xlsx, Parquet, NPY or NPZ, or - for
standard input.
With --require, the exit code is 1 unless every requirement is proved.`,
		Example: `  tubular audit model.onnx data.csv
  tubular audit model.onnx data.csv --scale std --require 0.1:95%
  tubular audit mnist.onnx images.npy --labels labels.npy --norm inf --eps 1/255,2/255`,
		Args: needs("MODEL", "DATA"),
		RunE: func(cmd *cobra.Command, args []string) error {
			m, data, err := a.loadRows(&f, args)
			if err != nil {
				return err
			}
			o.DistanceOptions, o.Figures = f.options, a.wantsFigures()
			result, err := tubular.Audit(cmd.Context(), m, data, o)
			if err != nil {
				return err
			}
			return errors.Join(a.writeWitnesses(f.witnesses, data, &result.RowSet, result.Partial), a.showAudit(result))
		},
	}
	flags := cmd.Flags()
	flags.Var((*numbersFlag)(&o.Eps), "eps", "the radii `E,..` to report (default: chosen from the distances)")
	flags.Var((*requireFlag)(&o.Require), "require", "fail unless SHARE of the rows, or of a class, is proved at EPS")
	flags.BoolVar(&o.Decide, "decide", false, "stop each row once every radius is settled")
	a.addCSVFlag(cmd)
	a.addRowFlags(cmd, &f)
	return cmd
}

// showAudit prints the result, and fails if a requirement is not met.
func (a *app) showAudit(r *tubular.AuditResult) error {
	a.warnSkipped(r.Skipped)
	if err := a.emit(r, func(p *page) { p.audit(r) }); err != nil {
		return err
	}
	// Below the result they are seen, however long that is.
	for _, w := range slices.Concat(r.Warnings, r.Summary.Warnings) {
		a.warn("%s", w)
	}
	var failed []error
	for _, need := range r.Summary.Requirements {
		if !need.Met {
			failed = append(failed, fmt.Errorf("%w: %s", errUnproved, phrase.Outcome(need, r.Options.Effort)))
		}
	}
	return errors.Join(failed...)
}

// A requireFlag collects EPS:SHARE[:CLASS].
type requireFlag []tubular.Requirement

func (f *requireFlag) Type() string { return "EPS:SHARE[:CLASS]" }

func (f *requireFlag) String() string {
	return phrase.Joined(*f, " ", func(r tubular.Requirement) string {
		return strings.TrimSuffix(phrase.Exactly(r.Eps)+":"+phrase.Exactly(r.Share)+":"+r.Class, ":")
	})
}

func (f *requireFlag) Set(s string) error {
	parts := strings.SplitN(s, ":", 3)
	if len(parts) < 2 || slices.Contains(parts, "") {
		return errors.New("give EPS:SHARE or EPS:SHARE:CLASS, such as 0.1:0.95")
	}
	if number, isPercent := strings.CutSuffix(parts[1], "%"); isPercent {
		parts[1] = number + "e-2" // dividing by 100 would round twice
	}
	eps, errEps := parseNumber(parts[0])
	share, errShare := parseNumber(parts[1])
	*f = append(*f, tubular.Requirement{Eps: eps, Share: share, Class: strings.Join(parts[2:], "")})
	return errors.Join(errEps, errShare)
}
