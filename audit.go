package tubular

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/tubular/tubular/internal/message"
	"github.com/tubular/tubular/internal/model"
	"github.com/tubular/tubular/internal/request"
)

// AuditOptions add to a distance run what it is to be judged by.
type AuditOptions struct {
	DistanceOptions
	// Eps lists the radii to report, before those of Require. If both are
	// empty, radii are chosen from the distances.
	Eps     []float64     `json:"eps,omitempty"`
	Require []Requirement `json:"require,omitempty"`
	// Decide stops each row once every radius is settled. Brackets are then
	// wider, so the summary has no medians.
	Decide bool `json:"decide,omitempty"`
	// By lists columns whose values divide the rows into groups, such as "sex". One that
	// is not a feature must be in [DataOptions.Keep]. The columns of Require are added.
	By []string `json:"by,omitempty"`
	// Confidence is that of each [Population], from 0.5 to below 1. Zero means 0.999.
	Confidence float64 `json:"confidence,omitempty"`
	// Figures asks for the result's [Figures].
	Figures bool `json:"figures,omitempty"`
}

// A Requirement is met if at least Share of the rows are proved at Eps and,
// given labels, correct. Skipped and unfinished rows count against it.
type Requirement struct {
	Eps   float64 `json:"eps"`
	Share float64 `json:"share"`
	// Class, if not empty, limits it to the rows of that true class or, without
	// labels, of that predicted one.
	Class string `json:"class,omitempty"`
	// Column, if not empty, limits it to the rows that have Value there.
	Column string `json:"column,omitempty"`
	Value  string `json:"value,omitempty"`
}

// An AuditResult holds each row's distance, and their summary.
type AuditResult struct {
	Header
	Options AuditOptions `json:"options"`
	Model   ModelInfo    `json:"model"`
	Summary Summary      `json:"summary"`
	// Warnings are about the data as a whole; those about rows are in Summary.
	Warnings []string `json:"warnings,omitempty"`
	RowSet
	// SkippedGroups holds [Row.Groups] for each of Skipped, with "" for a value that is not known.
	SkippedGroups [][]string `json:"skipped_groups,omitempty"`
	Figures       *Figures   `json:"figures,omitempty"`
}

// Audit brackets each row's distance as [Distance] does, and sums the rows up.
// A requirement that is not met is no error: see [Summary.Requirements].
func Audit(ctx context.Context, m *Model, data *Data, o AuditOptions) (*AuditResult, error) {
	start := time.Now()
	if err := o.check(m); err != nil {
		return nil, err
	}
	var decide []float64
	if o.Decide {
		decide = o.radii()
	}
	job, err := newRowJob(m, data, o.DistanceOptions, decide)
	if err != nil {
		return nil, err
	}
	groups, err := newGrouping(data, &o)
	if err != nil {
		return nil, err
	}
	warnings, err := job.space.Warnings(o.Metric)
	if err != nil {
		return nil, err
	}
	r := &AuditResult{Model: describe(m), RowSet: job.rowSet(), Warnings: append(warnings, groups.warnings...)}
	o.DistanceOptions = job.options
	r.Header, r.Options = job.header("audit", start), o
	job.keepPoints = o.Figures
	t := newTally(r)
	var nearest nearestPoints
	err = job.run(ctx, r, func(row *Row) {
		row.Groups = groups.of(row.Row)
		nearest.take(row)
		t.add(row)
	})
	if err != nil {
		return nil, err
	}
	r.SkippedGroups = groups.ofSkipped(r.Skipped)
	if o.Figures {
		nearest.giveBack(r.Rows)
		var cut bool
		if r.Figures, cut, err = job.figures(ctx, r.Rows); err != nil {
			return nil, err
		}
		r.Partial = r.Partial || cut
	} else if o.Stream != nil {
		r.Rows = append(r.Rows, t.fragile...)
		slices.SortFunc(r.Rows, func(a, b Row) int { return a.Row - b.Row })
	}
	r.Summary = t.summary()
	request.Finish(r, start)
	return r, nil
}

// check also gives each requirement's class the model's own name.
func (o *AuditOptions) check(m *Model) error {
	for _, eps := range o.radii() {
		if !(eps >= 0 && Limit(eps).Finite()) {
			return &OptionError{Option: "Eps", Err: fmt.Errorf("ε is %g, but must be a distance: finite, and not negative", eps)}
		}
	}
	if o.Decide && len(o.radii()) == 0 {
		return message.BadOption("`Decide` needs the radii to settle: give `Eps` or `Require`")
	}
	if o.Confidence != 0 && !(o.Confidence >= 0.5 && o.Confidence < 1) {
		return message.BadOption("`Confidence` %g: give a number from 0.5 to below 1, such as 0.95", o.Confidence)
	}
	o.Require = slices.Clone(o.Require)
	for i, need := range o.Require {
		if !(need.Share >= 0 && need.Share <= 1) {
			return message.BadOption("`Require`: the share %g must be from 0 to 1, such as 0.95 or 95%%", need.Share)
		}
		if need.Class != "" && need.Column != "" || need.Column == "" && need.Value != "" {
			return message.BadOption("`Require`: give a class, or a column with its value")
		}
		if need.Class != "" {
			class, err := model.Class(m, need.Class)
			if err != nil {
				return message.BadOption("`Require`: %w", err)
			}
			o.Require[i].Class = model.ClassName(m, class)
		}
	}
	return nil
}

// radii returns the radii that were asked for.
func (o *AuditOptions) radii() []float64 {
	radii := slices.Clone(o.Eps)
	for _, need := range o.Require {
		if !slices.Contains(radii, need.Eps) {
			radii = append(radii, need.Eps)
		}
	}
	return radii
}
