package prob

import (
	"cmp"
	"errors"
	"strconv"

	"github.com/tubular/tubular/internal/dataset"
	"github.com/tubular/tubular/internal/expr"
	"github.com/tubular/tubular/internal/load/table"
	"github.com/tubular/tubular/internal/message"
	"github.com/tubular/tubular/internal/model"
)

// resolveSubject resolves the metric, and proves a formula analytic.
func (o *Sampling) resolveSubject(s model.Subject) (err error) {
	f, isFormula := s.(*model.Formula)
	if !isFormula {
		return cmp.Or(model.NeedClasses(s.(*model.Model)), dataset.ResolveMetric(&o.Metric, s.Inputs(), o.Data))
	}
	if err := o.resolveFormulaMetric(f); err != nil {
		return err
	}
	if o.set, err = model.FormulaOn(f, expr.Domain{}); err == nil && len(o.set.Equations) > 1 {
		return errors.New("give one formula")
	}
	return err
}

// resolveFormulaMetric lets Freeze name the variables, before any columns of the data.
func (o *Sampling) resolveFormulaMetric(f *model.Formula) error {
	metric, variables := o.Metric, f.Variables()
	metric.Freeze = nil
	for _, ref := range o.Freeze {
		found, err := table.Select(variables, ref)
		switch {
		case err != nil && o.Data == nil && o.ScaleFrom == nil:
			return message.BadOption("`Freeze`: %.40q is no variable or index; the variables are %s, counted from 0", ref, message.Abridged(variables))
		case err != nil:
			metric.Freeze = append(metric.Freeze, ref)
		}
		for _, j := range found {
			metric.Freeze = append(metric.Freeze, strconv.Itoa(j))
		}
	}
	err := dataset.ResolveMetric(&metric, len(variables), o.Data)
	metric.Freeze = o.Freeze
	o.Metric = metric
	return err
}
