package tubular

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"math"
	"slices"

	"github.com/tubular/tubular/internal/dataset"
	"github.com/tubular/tubular/internal/message"
	"github.com/tubular/tubular/internal/model"
)

// machineRoom is how far, relatively, a unit or a confidence limit may be from what this
// machine computes. Neither is part of a proof.
const machineRoom = 1e-9

// A rowCheck holds a result of a table against the job that its options describe.
type rowCheck struct {
	*checking
	*rowJob
	claimed *RowSet
	partial bool
	groups  *grouping
}

func (c *checking) rows(ctx context.Context, claimed rowResult, m *Model, data *Data) error {
	set, h := claimed.rowSet(), claimed.Head()
	o := AuditOptions{DistanceOptions: *claimed.distanceOptions()}
	audit, isAudit := claimed.(*AuditResult)
	if isAudit {
		o = audit.Options
	}
	if err := c.open(rowIdentity(claimed).fits); err != nil {
		return err
	}
	r := &rowCheck{checking: c, claimed: set, partial: h.Partial}
	o.Run, o.ScaleFrom = Run{Shard: h.Shard}, c.ScaleFrom
	if err := r.pose(m, data, &o); err != nil {
		return err
	}
	if err := cmp.Or(r.subjects(), r.roll(h.Shard)); err != nil {
		return err
	}
	err := c.each(ctx, len(set.Rows), func(k int) *int { return new(set.Rows[k].Row) }, func() func(int) error {
		checker := r.problem.NewChecker()
		return func(k int) error { return r.row(ctx, checker, &set.Rows[k]) }
	})
	if err != nil || !isAudit || len(c.result.Failed) > 0 {
		return err
	}
	return r.summary(audit, o)
}

// pose sets up the job, as the run did.
func (r *rowCheck) pose(m *Model, data *Data, o *AuditOptions) error {
	err := o.check(m)
	if err == nil {
		r.groups, err = newGrouping(data, o)
	}
	if err == nil {
		r.rowJob, err = newRowJob(m, data, o.DistanceOptions, nil)
	}
	if err == nil && !slices.Equal(r.options.Scale, o.Scale) {
		if !slices.EqualFunc(r.options.Scale, o.Scale, nearlyEqual) {
			return refuse("the result's units are not those that its options give")
		}
		if o.ScaleBy = ""; o.DomainBy == "" {
			o.ScaleFrom = nil
		}
		r.rowJob, err = newRowJob(m, data, o.DistanceOptions, nil)
	}
	if _, unread := errors.AsType[*FileError](err); err != nil && !unread {
		return refuse("the result's options cannot be used: %w", err)
	} else if err != nil {
		return err
	}
	valid := func(o *DistanceOptions) DistanceOptions {
		return DistanceOptions{Constraints: o.Constraints, Domain: o.Domain}
	}
	return sameJSON("what the result says of the valid points", valid(&o.DistanceOptions), valid(&r.options))
}

func nearlyEqual(a, b float64) bool { return math.Abs(a-b) <= machineRoom*math.Abs(a) }

// sameJSON refuses a claimed struct that is not written as the true one is.
func sameJSON[T any](what string, claimed, truth T) error {
	a, errA := json.Marshal(claimed)
	b, errB := json.Marshal(truth)
	if errA == nil && errB == nil && bytes.Equal(a, b) {
		return nil
	}
	return refuse("%s is wrong in %q", what, message.FirstDifference(a, b))
}

// subjects checks what the result says of the model and the table. That includes the words
// of the rule, since they are how a reader learns the threshold or the tolerance.
func (r *rowCheck) subjects() error {
	data := dataset.Info(r.data)
	data.Warnings = r.claimed.Data.Warnings
	return cmp.Or(
		sameJSON("what the result says of the model", r.claimed.Subject, model.Info(r.model)),
		sameJSON("what the result says of the data", r.claimed.Data, data))
}

// roll checks that each chosen row is there once, and that none is skipped without cause.
func (r *rowCheck) roll(shard Shard) error {
	if !r.claimed.holds(&r.options, shard) {
		listed := map[int]bool{}
		for _, i := range slices.Concat(converted(r.claimed.Rows, func(row Row) int { return row.Row }), converted(r.claimed.Skipped, func(row SkippedRow) int { return row.Row })) {
			listed[i] = true
		}
		for i := range r.chosen.rows(shard) {
			if !listed[i] {
				r.fail(&i, "it was chosen, but is missing from the result")
			}
		}
		return refuse("the result does not hold each chosen row once, in order")
	}
	for _, row := range r.claimed.Skipped {
		if dataset.Readable(r.data, row.Row) && !r.partial {
			r.fail(&row.Row, "it is listed as skipped, but can be read")
		} else if err := sameJSON("it", row, dataset.Skip(r.data, row.Row, row.Reason)); err != nil {
			r.fail(&row.Row, err.Error())
		}
	}
	return nil
}

// summary works an audit's out again, from rows that are proved.
func (r *rowCheck) summary(claimed *AuditResult, o AuditOptions) error {
	again := *claimed
	o.DistanceOptions = r.options
	again.Options, again.SkippedGroups = o, r.groups.ofSkipped(claimed.Skipped)
	if !slices.EqualFunc(claimed.SkippedGroups, again.SkippedGroups, slices.Equal) {
		return refuse("the groups of the skipped rows are wrong")
	}
	truth := summarise(&again)
	truth.Warnings = claimed.Summary.Warnings
	alignPopulations(truth.At, claimed.Summary.At)
	for k := range min(len(truth.Groups), len(claimed.Summary.Groups)) {
		alignPopulations(truth.Groups[k].At, claimed.Summary.Groups[k].At)
	}
	return sameJSON("the summary", claimed.Summary, truth)
}

// alignPopulations takes over the claimed limits that differ only as machines do.
func alignPopulations(truth, claimed []AtRadius) {
	for k := range min(len(truth), len(claimed)) {
		if limit := &truth[k].Population.Lower; nearlyEqual(*limit, claimed[k].Population.Lower) {
			*limit = claimed[k].Population.Lower
		}
	}
}
