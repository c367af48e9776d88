package report

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/tubular/tubular"
	"github.com/tubular/tubular/bound"
	"github.com/tubular/tubular/internal/view/chart"
	"github.com/tubular/tubular/internal/view/phrase"
)

func (p *page) survey(r *tubular.SurveyResult) {
	o := r.Options
	p.Subject = fmt.Sprintf("the %s family in %s", o.Family, phrase.Counted(o.Dim, "input"))
	p.say("Each degree is the largest fibre found, and a proved lower bound on mdeg. The conjecture is a rate without a constant.")
	p.fact("Trials", fmt.Sprintf("%d for each size, from seed %d", o.Trials, o.Seed))
	if len(r.Rows) == 0 {
		p.Verdict = "No size was finished."
		return
	}
	last := r.Rows[len(r.Rows)-1]
	p.Verdict = fmt.Sprintf("With layers of %s, the degree is at least %d.", layers(last), last.Degree)
	p.stat(proved, "Degree", "≥ "+strconv.Itoa(last.Degree), "with layers of "+layers(last))
	if len(last.Bounds) > 0 {
		p.stat(bounded, "Best theorem", "≤ "+brief(last.Bounds[0].Value), last.Bounds[0].ID)
	}
	if g := r.Growth; g != nil {
		power := fmt.Sprintf("%.2f", g.Exponent)
		p.Verdict = fmt.Sprintf("The degree grows as the product of the widths to a power of about %s, where the conjecture has %d.", power, o.Dim)
		if g.Stderr != nil {
			power += fmt.Sprintf(" ± %.2f", *g.Stderr)
		}
		p.stat(estimated, "Power of growth", power, "by least squares")
	}
	var curves []boundCurve
	for _, row := range r.Rows {
		curves = extend(curves, logSize(row), row.Bounds)
	}
	p.surveyChart(r.Rows, curves)
	p.surveyTable(r.Rows, curves)
}

func layers(row tubular.SurveyRow) string { return phrase.Joined(row.Layers, "-", strconv.Itoa) }

// logSize is the logarithm of the product of the widths.
func logSize(row tubular.SurveyRow) (sum float64) {
	for _, width := range row.Layers {
		sum += math.Log10(float64(max(width, 1)))
	}
	return sum
}

// surveyChart leaves out the bounds that would flatten the counts.
func (p *page) surveyChart(rows []tubular.SurveyRow, curves []boundCurve) {
	const headroom = 6 // decades above the largest count
	var degrees, rates []chart.Point
	xs, ys := []float64{}, []float64{0}
	for _, row := range rows {
		x := logSize(row)
		if xs = append(xs, x); row.Degree > 0 {
			degrees = append(degrees, chart.Point{x, math.Log10(float64(row.Degree))})
			ys = append(ys, math.Log10(float64(row.Degree)))
		}
		if row.Conjecture != nil && row.Conjecture.Sign() > 0 {
			rate, _ := new(big.Float).SetInt(row.Conjecture).Float64()
			rates, ys = append(rates, chart.Point{x, math.Log10(rate)}), append(ys, min(math.Log10(rate), 308))
		}
	}
	ceiling, caption := slices.Max(ys)+headroom, ""
	var shown []boundCurve
	var undrawn []string
	for _, curve := range curves {
		if n := len(curve.points); n > 0 && curve.points[n-1][1] <= ceiling && len(shown) < len(boundInks) {
			shown, ys = append(shown, curve), append(ys, curve.points[n-1][1])
		} else if n > 0 {
			undrawn = append(undrawn, curve.id+" reaches "+chart.Power(math.Floor(curve.points[n-1][1])))
		}
	}
	if undrawn != nil {
		caption = "Not drawn: " + strings.Join(undrawn, "; ") + "."
	}
	left, right := padded(xs)
	_, top := padded(ys)
	c := chart.New(chart.Log("Product of the widths", left, right), chart.Log("Degree", -0.03*top, top))
	c.Aspect = 0.8
	c.Key("proved", chart.Dot, "degree found")
	c.Lines("guide dashed", rates)
	c.Key("guide dashed", chart.Stroke, "conjectured rate")
	for i, curve := range shown {
		c.Lines("bound "+boundInks[i], curve.points)
		c.Markers("bound", chart.Shape(i+1), 2.8, curve.points...)
		c.Key("bound", chart.Shape(i+1), curve.id)
	}
	c.Lines("proved", degrees)
	c.Markers("proved", chart.Dot, 3.5, degrees...)
	p.chart("Counts against bounds", c, caption, proved, bounded, conjecture)
}

func (p *page) surveyTable(rows []tubular.SurveyRow, curves []boundCurve) {
	counts := newTable(words("Layers"), numbers("Degree", proved), numbers("Rate", conjecture))
	bounds := newTable(words("Layers"))
	for _, curve := range curves {
		bounds.Columns = append(bounds.Columns, numbers(curve.id, bounded))
	}
	for _, row := range rows {
		counts.row(layers(row), "≥ "+strconv.Itoa(row.Degree), row.Conjecture.String())
		cells := []string{layers(row)}
		for _, curve := range curves {
			cells = append(cells, "")
			if i := slices.IndexFunc(row.Bounds, func(b bound.Applied) bool { return b.ID == curve.id }); i >= 0 {
				cells[len(cells)-1] = phrase.BoundText(row.Bounds[i])
			}
		}
		bounds.row(cells...)
	}
	if p.table("Counts", counts, ""); curves != nil {
		p.table("Bounds", bounds, "").Wide = true
	}
}
