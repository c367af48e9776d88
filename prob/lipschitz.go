package prob

import (
	"strconv"
	"strings"

	"github.com/tubular/tubular/bound"
	"github.com/tubular/tubular/internal/measure"
	"github.com/tubular/tubular/internal/numeric/interval"
)

// lipschitzBounds lists the bounds of X10 on the chance of a flip or of lying within
// eps of the boundary. There are none if m is nil.
func (o *Sampling) lipschitzBounds(m *measure.Margins, eps float64) (list []bound.Applied) {
	if m == nil {
		return nil
	}
	add := func(id string, inputs map[string]string) {
		inputs["L"], inputs["sigma"], inputs["eps"] = decimals(m.Lipschitz, above), above(o.Distribution.Gauss), above(eps)
		inputs["radius"], inputs["units"] = below(m.Radius), strconv.Itoa(m.Units)
		a, err := bound.Evaluate(id, inputs)
		if err != nil {
			return // an input is over the formula's limits
		}
		a.Assumes, a.Hypotheses[0].Status, a.Hypotheses[0].Reason = []string{}, bound.Checked, "proved by a semidefinite certificate"
		list = append(list, a)
	}
	if m.Mean != nil {
		add("tube-concentration", map[string]string{"means": decimals(m.Mean, below)})
	}
	if m.Least != nil {
		add("tube-isoperimetric", map[string]string{
			"least": decimals(m.Least, below), "samples": strconv.FormatInt(m.Samples, 10), "confidence": decimal(o.Confidence),
		})
	}
	return list
}

func decimal(x float64) string { return strconv.FormatFloat(x, 'g', -1, 64) }

// above and below write a number as a decimal to that side of it. A number that is not positive is written as 0.
func above(x float64) string { return positiveDecimal(x, interval.Up) }
func below(x float64) string { return positiveDecimal(x, interval.Down) }

func positiveDecimal(x float64, move func(float64) float64) string {
	if !(x > 0) {
		return "0"
	}
	return decimal(move(x))
}

func decimals(values []float64, write func(float64) string) string {
	texts := make([]string, len(values))
	for i, x := range values {
		texts[i] = write(x)
	}
	return "[" + strings.Join(texts, ",") + "]"
}
