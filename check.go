package tubular

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tubular/tubular/internal/certificate"
	"github.com/tubular/tubular/internal/check"
	"github.com/tubular/tubular/internal/dataset"
	"github.com/tubular/tubular/internal/message"
	"github.com/tubular/tubular/internal/model"
	"github.com/tubular/tubular/internal/request"
)

// CheckOptions say where the proofs of a result are.
type CheckOptions struct {
	// Certificates has the path of the run's certificate or, for merged shards, of each of theirs.
	Certificates []string `json:"-"`
	// ScaleFrom is the run's [Metric.ScaleFrom], if it had one.
	ScaleFrom *Data `json:"-"`
	// Run's progress counts proofs. A check cannot be divided into shards.
	Run `json:"-"`
}

// A CheckResult says whether the claims of another result were proved again.
type CheckResult struct {
	Header
	Valid bool `json:"valid"`
	// Failed is empty if the result is valid.
	Failed []FailedClaim `json:"failed"`
	// Checked counts the rows, or the boxes of a property, whose claims were proved again.
	Checked int `json:"checked"`
}

// A FailedClaim was not proved again. That does not show it to be false.
type FailedClaim struct {
	// Row is nil for a claim that is not about one row.
	Row    *int   `json:"row"`
	Reason string `json:"reason"`
}

// Check proves again, with no search, what a result of [Distance] or [Audit] claims. It
// trusts neither the result nor the certificate. The model and the data must be read with
// the options that the result records.
//
// A claim that fails is no error: see [CheckResult.Valid]. It is one if a certificate cannot be
// read. Estimates, warnings and figures are not checked.
func Check(ctx context.Context, claimed Result, m *Model, data *Data, o CheckOptions) (*CheckResult, error) {
	if err := dataset.Check(data, m); err != nil {
		return nil, err
	}
	rows, ok := claimed.(rowResult)
	if !ok {
		return nil, &MismatchError{Err: fmt.Errorf("the result is of %s, which makes no claims about the rows of a table", claimed.Head().Command)}
	}
	if _, needed := digests(claimed.Head().Files)["scale"]; needed && o.ScaleFrom == nil {
		return nil, message.BadOption("the run took its units or ranges from another file: give it as `ScaleFrom`")
	}
	files := slices.Concat(model.Files(m), dataset.Files(data), dataset.MetricFiles(&Metric{ScaleFrom: o.ScaleFrom}))
	return runCheck(ctx, claimed, files, o, func(c *checking) error { return c.rows(ctx, rows, m, data) })
}

// A checking is one call that proves a result again.
type checking struct {
	CheckOptions
	result *CheckResult
	proofs *certificate.Reader
}

// A refusal is the reason why a claim fails. Any other error stops a check.
type refusal struct{ error }

func refuse(format string, args ...any) error { return refusal{fmt.Errorf(format, args...)} }

// runCheck has prove go through the claims of a result, if that is about these files.
func runCheck(ctx context.Context, claimed Result, files []File, o CheckOptions, prove func(*checking) error) (*CheckResult, error) {
	start := time.Now()
	switch {
	case len(o.Certificates) == 0:
		return nil, message.BadOption("give the run's certificate as `Certificates`")
	case o.Shard != Shard{}:
		return nil, message.BadOption("`Shard`: a check cannot be divided, but each shard of a run can be checked by itself")
	}
	r := &CheckResult{Header: request.NewHeader("check", files...), Failed: []FailedClaim{}}
	c := &checking{CheckOptions: o, result: r}
	var err error
	if role := differingRole(digests(files), digests(claimed.Head().Files)); role != "" {
		err = refuse("the result is about another %s file", role)
	} else if err = prove(c); c.proofs != nil {
		err = cmp.Or(err, c.proofs.Close())
	}
	if r.Partial = ctx.Err() != nil && errors.Is(err, ctx.Err()); r.Partial {
		err = refuse("the check was stopped before it was done")
	}
	if err := c.note(nil, err); err != nil {
		return nil, err
	}
	r.Valid = len(r.Failed) == 0
	request.Finish(r, start)
	return r, nil
}

// note records a refusal, and returns any other error.
func (c *checking) note(row *int, err error) error {
	if _, refused := errors.AsType[refusal](err); !refused {
		return err
	}
	c.fail(row, err.Error())
	return nil
}

func (c *checking) fail(row *int, reason string) {
	c.result.Failed = append(c.result.Failed, FailedClaim{row, reason})
}

// open reads the certificates. One from another run proves no claim of this one.
func (c *checking) open(fits func(identity []byte) error) (err error) {
	c.proofs, err = certificate.Open(c.Certificates, fits)
	if _, foreign := errors.AsType[*MismatchError](err); foreign {
		return refusal{err}
	}
	return err
}

// replay has a ledger take the steps of the proof of that number.
func (c *checking) replay(ctx context.Context, proof int, l *check.Ledger) error {
	if !c.proofs.Has(proof) {
		return refuse("the certificate has no proof of it")
	}
	err := c.proofs.Each(proof, func(steps []byte) error {
		if err := l.Replay(ctx, steps); err != nil {
			return cmp.Or(ctx.Err(), refuse("its proof cannot be followed: %w", err))
		}
		return nil
	})
	if crossed := l.Consistent(); crossed != nil {
		return message.Internal(crossed)
	}
	return err
}

// each checks n claims on all threads. A failed one is listed under the row that number gives it.
func (c *checking) each(ctx context.Context, n int, number func(int) *int, newWorker func() func(int) error) error {
	outcomes := make([]error, n)
	request.Report(c.Run, 0, n)
	request.Each(c.Run, n, func() func(int) {
		prove := newWorker()
		return func(k int) {
			if outcomes[k] = ctx.Err(); outcomes[k] == nil {
				outcomes[k] = prove(k)
			}
		}
	})
	var first error
	for k, outcome := range outcomes {
		if outcome == nil {
			c.result.Checked++
		} else {
			first = cmp.Or(first, c.note(number(k), outcome))
		}
	}
	return first
}
