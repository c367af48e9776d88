package cli

import (
	"errors"
	"fmt"
	"slices"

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
For a regressor, --within says how much its output may change.

MODEL is an ONNX file. DATA is CSV, xlsx, Parquet, NPY or NPZ, or - for
standard input.
With --require, the exit code is 1 unless every requirement is proved.`,
		Example: `  tubular audit model.onnx data.csv
  tubular audit model.onnx data.csv --scale std --require 0.1:95%
  tubular audit mnist.onnx images.npy --labels labels.npy --norm inf --eps 1/255,2/255`,
		Args: needs("MODEL", "DATA"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if o.Confidence == 0 && cmd.Flags().Changed("confidence") {
				return errors.New("--confidence 0: give a number from 0.5 to below 1, such as 0.95")
			}
			f.keep = func(m *tubular.Model) []string { return resolveGroups(m, &o) }
			m, data, err := a.loadRows(&f, args)
			if err != nil {
				return err
			}
			o.DistanceOptions, o.Figures = f.options, a.wantsFigures()
			restore := a.streamRows(&o.DistanceOptions, false)
			result, err := certified(a, &o.Certificate, o.Resume != "", func() (*tubular.AuditResult, error) {
				return tubular.Audit(cmd.Context(), m, data, o)
			})
			if err != nil {
				return err
			}
			restore(&result.RowSet)
			return errors.Join(a.writeWitnesses(f.witnesses, data, &result.RowSet, result.Partial), a.showAudit(result))
		},
	}
	flags := cmd.Flags()
	flags.Var((*numbersFlag)(&o.Eps), "eps", "the radii `E,..` to report (default: chosen from the distances)")
	flags.Var((*requireFlag)(&o.Require), "require", "fail unless SHARE of the rows, of a CLASS or of a COLUMN=VALUE is proved at EPS")
	flags.BoolVar(&o.Decide, "decide", false, "stop each row once every radius is settled")
	a.addCSVFlag(cmd)
	flags.Var((*namesFlag)(&o.By), "by", "also sum up the rows of each value in these `COLUMNS`")
	flags.Var((*numberFlag)(&o.Confidence), "confidence", "the confidence `P` of what is said of the population (default 0.999)")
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
