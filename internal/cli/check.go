package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tubular/tubular"
	"github.com/tubular/tubular/internal/view/phrase"
	"github.com/tubular/tubular/result"
)

// errInvalid marks a result whose claims were not all proved again.
var errInvalid = errors.New("the result is not proved")

// checkFlags name the files of a run that are not arguments.
type checkFlags struct {
	options           tubular.CheckOptions
	labels, scaleFrom string
	keep              []string // the columns of the groups
}

func (a *app) checkCommand() *cobra.Command {
	var f checkFlags
	cmd := &cobra.Command{
		Use:   "check RESULT.json MODEL INPUT --certificate FILE",
		Short: "Prove every claim of a result again, from its certificate",
		Long: `Prove again all that a stored result claims, by following the steps in the
certificate that its run wrote. Nothing is searched for, and neither file is
trusted. INPUT is the table or the property of the run. The options are taken
from the result.

The exit code is 0 if every claim is proved, 1 if not, and 2 if a file cannot
be read.`,
		Example: `  tubular audit model.onnx data.csv --certificate proofs.cert --json > audit.json
  tubular check audit.json model.onnx data.csv --certificate proofs.cert`,
		Args: needs("RESULT.json", "MODEL", "INPUT"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(f.options.Certificates) == 0 {
				return errors.New("missing --certificate FILE, which the run must have written")
			}
			claimed, err := result.LoadUnchecked(args[0])
			if err != nil {
				return err
			}
			r, err := a.check(cmd.Context(), claimed, args[1], args[2], f)
			if err != nil {
				return err
			}
			return a.showCheck(r, claimed, filepath.Base(args[0]))
		},
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&f.options.Certificates, "certificate", nil, "the `FILE` of the proofs; repeat it for those of merged shards")
	flags.StringVar(&f.labels, "labels", "", "the `FILE` of true classes, if the run had one")
	flags.StringVar(&f.scaleFrom, "scale-from", "", "the `FILE` of the std or range, if the run had one")
	return cmd
}

func (a *app) check(ctx context.Context, claimed tubular.Result, modelPath, input string, f checkFlags) (*tubular.CheckResult, error) {
	if err := a.files.read(f.options.Certificates...); err != nil {
		return nil, err
	}
	switch r := claimed.(type) {
	case *tubular.AuditResult:
		f.keep = r.Options.By
		return a.checkRows(ctx, r, &r.RowSet, modelPath, input, f)
	case *tubular.DistanceResult:
		return a.checkRows(ctx, r, &r.RowSet, modelPath, input, f)
	case *tubular.VerifyResult:
		return a.checkProperty(ctx, r, modelPath, input, f.options)
	}
	return nil, fmt.Errorf("a result of %s has no certificate to check", claimed.Head().Command)
}

func (a *app) checkProperty(ctx context.Context, claimed *tubular.VerifyResult, modelPath, input string, o tubular.CheckOptions) (*tubular.CheckResult, error) {
	m, err := tubular.Load(modelPath, tubular.ModelOptions{Raw: true})
	if err != nil {
		return nil, err
	}
	property, err := tubular.LoadProperty(input)
	if err != nil {
		return nil, err
	}
	o.Run = a.run("boxes")
	return tubular.CheckProperty(ctx, claimed, m, property, o)
}

// checkRows reads the model and the table as the run did.
func (a *app) checkRows(ctx context.Context, claimed tubular.Result, set *tubular.RowSet, modelPath, input string, f checkFlags) (*tubular.CheckResult, error) {
	if f.labels == "" && slices.ContainsFunc(claimed.Head().Files, func(f tubular.File) bool { return f.Role == "labels" }) {
		return nil, errors.New("the run took its true classes from another file: give it as --labels")
	}
	m, err := tubular.Load(modelPath, set.Subject.Options)
	if err != nil {
		return nil, err
	}
	o := set.Data.Options
	o.Labels, o.Keep = f.labels, f.keep
	data, err := a.loadData(input, m, o)
	if err != nil {
		return nil, err
	}
	o.Like = data
	metric, err := a.metric(metricFlags{from: f.scaleFrom}, m, o)
	if err != nil {
		return nil, err
	}
	f.options.ScaleFrom, f.options.Run = metric.ScaleFrom, a.runAfterSetUp("rows")
	return tubular.Check(ctx, claimed, m, data, f.options)
}

func (a *app) showCheck(r *tubular.CheckResult, claimed tubular.Result, name string) error {
	err := a.emit(r, func(p *page) {
		if r.Valid {
			p.confirmed(r, claimed, name)
		} else {
			p.failedClaims(r.Failed, name)
		}
	})
	if err != nil || r.Valid {
		return err
	}
	first := r.Failed[0]
	if first.Row != nil {
		return fmt.Errorf("%w: row %d: %s", errInvalid, *first.Row, first.Reason)
	}
	return fmt.Errorf("%w: %s", errInvalid, first.Reason)
}

// confirmed says what a valid result is about, since its options are its own.
func (p *page) confirmed(r *tubular.CheckResult, claimed tubular.Result, name string) {
	files := fileNames(r.Files)
	p.heading("%s is valid", name)
	p.blank()
	rows := func(set *tubular.RowSet, o *tubular.DistanceOptions) {
		p.paragraph("Every claim is proved again, for %s on %d of the %s of %s.", files["model"], r.Checked, phrase.Counted(set.Data.Rows, "row"), files["data"])
		p.paragraph("%s", phrase.Nearness(o))
		p.paragraph("%s", phrase.Sentence(set.Subject.Rule))
		if flags := slices.Concat(asFlags(set.Subject.Options), asFlags(set.Data.Options)); flags != nil {
			p.paragraph("The files are read with %s.", strings.Join(flags, " "))
		}
		if !set.Data.Labelled && set.Subject.Options.Within == 0 {
			p.paragraph("No true classes are read, so a proved row may be misclassified.")
		}
	}
	switch c := claimed.(type) {
	case *tubular.VerifyResult:
		p.paragraph("Its answer for %s and %s is %s. %s", files["model"], files["property"], c.Answer, phrase.Evidence(c))
	case *tubular.DistanceResult:
		rows(&c.RowSet, &c.Options)
	case *tubular.AuditResult:
		rows(&c.RowSet, &c.Options.DistanceOptions)
		for _, need := range c.Summary.Requirements {
			p.paragraph("The requirement of %s.", phrase.Outcome(need, c.Options.Effort))
		}
	}
	h := claimed.Head()
	if h.Partial {
		p.paragraph("The result is partial: its run was stopped early.")
	}
	if h.Shard.Count > 0 {
		p.paragraph("The result is only shard %v of its run.", h.Shard)
	}
	p.blank()
	p.note("Estimates, warnings and figures are not checked.")
}

// asFlags writes the options that a result stores. It goes by their keys, so that none can be left out.
func asFlags[O tubular.ModelOptions | tubular.DataOptions](options O) (flags []string) {
	var values map[string]json.RawMessage
	text, _ := json.Marshal(options) // they were read from JSON
	_ = json.Unmarshal(text, &values)
	for _, key := range slices.Sorted(maps.Keys(values)) {
		flag := "--" + strings.ReplaceAll(key, "_", "-")
		if value := string(values[key]); value != "true" {
			flag += " " + strings.Trim(value, "[]")
		}
		flags = append(flags, flag)
	}
	return flags
}

func (p *page) failedClaims(failed []tubular.FailedClaim, name string) {
	const shown = 10
	p.heading("%s is not valid", name)
	p.blank()
	for _, claim := range failed[:min(len(failed), shown)] {
		if claim.Row == nil {
			p.paragraph("%s", phrase.Sentence(withFlags(claim.Reason)))
		} else {
			p.paragraph("Row %d: %s.", *claim.Row, claim.Reason)
		}
	}
	if len(failed) > shown {
		p.paragraph("There are %d more, which --json lists.", len(failed)-shown)
	}
}
