package prob

import (
	"cmp"
	"strconv"

	"github.com/tubular/tubular/internal/dataset"
	"github.com/tubular/tubular/internal/load/table"
	"github.com/tubular/tubular/internal/message"
	"github.com/tubular/tubular/internal/model"
)

// resolveMetric checks that a model has classes, and resolves the metric.
func (o *Sampling) resolveMetric(s model.Subject) error {
	if f, isFormula := s.(*model.Formula); isFormula {
		return o.resolveFormulaMetric(f)
	}
	return cmp.Or(model.NeedNumericClassifier(s.(*model.Model)), dataset.ResolveMetric(&o.Metric, s.Inputs(), o.Data))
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
