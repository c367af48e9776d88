package report

import (
	"fmt"
	"maps"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/tubular/tubular"
	"github.com/tubular/tubular/bound"
	"github.com/tubular/tubular/internal/view/chart"
	"github.com/tubular/tubular/internal/view/phrase"
)

// boundInks tell apart the bounds of one chart.
var boundInks = []chart.Ink{"thin", "thin dashed", "thin dotted"}

// brief prints a bound's value, rounded up.
func brief(v bound.Value) string {
	if v.Number == "" {
		return v.String()
	}
	b := bound.Applied{Kind: bound.Count, Value: v}
	if strings.Contains(v.Number, ".") {
		b.Kind = bound.Quantity // only whole numbers are worth every digit
	}
	return phrase.BoundText(b)
}

// theorems adds a table of bounds on one quantity.
func (p *page) theorems(title string, bounds []bound.Applied) {
	t := newTable(words("Statement"), words("Source"), words("Hypotheses"), numbers("At\u00a0most", bounded))
	for _, b := range bounds {
		t.row(b.ID, b.Source, phrase.Unmet(b.Hypotheses), phrase.BoundText(b))
	}
	wide := !p.hasGap()
	if p.table(title, t, "").Wide = wide; len(bounds) == 0 {
		p.say("No theorem's bound applies here.")
	}
}

// A boundCurve is one statement along an axis, in logarithms.
type boundCurve struct {
	id     string
	points []chart.Point
}

func (c boundCurve) least() float64 {
	least := math.Inf(1)
	for _, p := range c.points {
		least = min(least, p[1])
	}
	return least
}

// extend adds the bounds at x to their curves, which are in order of first appearance.
func extend(curves []boundCurve, x float64, bounds []bound.Applied) []boundCurve {
	for _, b := range bounds {
		if b.Value.Number == "0" {
			continue // it is neither on a log axis nor too large
		}
		i := slices.IndexFunc(curves, func(c boundCurve) bool { return c.id == b.ID })
		if i < 0 {
			i, curves = len(curves), append(curves, boundCurve{id: b.ID})
		}
		if b.Log10 != nil {
			curves[i].points = append(curves[i].points, chart.Point{x, *b.Log10})
		}
	}
	return curves
}

func boundCurves(levels []phrase.Level) (curves []boundCurve) {
	for _, r := range levels {
		curves = extend(curves, math.Log10(r.At), r.Bounds)
	}
	return curves
}

// undrawn puts into words the bounds on a probability that are never below 1.
func undrawn(curves []boundCurve, symbol string) string {
	vacuous := slices.DeleteFunc(slices.Clone(curves), func(c boundCurve) bool { return c.least() < 0 })
	if len(vacuous) == 0 {
		return ""
	}
	return "Vacuous at every " + symbol + ", and too large to draw: " + phrase.Joined(vacuous, "; ", tooLarge) + "."
}

// tooLarge says how large a vacuous bound is where it is least.
func tooLarge(c boundCurve) string {
	switch least := c.least(); {
	case notFinite(least):
		return c.id + " has no finite value"
	case least < 3:
		return fmt.Sprintf("%s gives %.0f or more", c.id, math.Floor(math.Pow(10, least)))
	default:
		return c.id + " gives over " + chart.Power(math.Floor(least))
	}
}

func (p *page) bound(r *tubular.BoundResult) {
	k := formula
	switch r.Kind {
	case bound.Probability, bound.Count:
		k = bounded
	case bound.Conjecture:
		k = conjecture
		p.notice("This is a conjecture, not a bound.")
	default:
	}
	p.Subject = r.ID
	if s, err := bound.Lookup(r.ID); err == nil {
		p.say("%s", phrase.Sentence(strings.TrimSuffix(s.Summary, ".")))
		p.fact("Formula", s.Formula)
	}
	p.fact("Source", r.Source)
	p.fact("Inputs", phrase.Joined(slices.Sorted(maps.Keys(r.Options.Inputs)), ", ", func(name string) string {
		return name + " = " + chart.Shorten(r.Options.Inputs[name], 200)
	}))
	if r.Sweep == nil || len(r.Sweep.Rows) == 0 {
		p.Verdict = fmt.Sprintf("“%s” gives %s.", r.ID, valueText(r.Value, r.Vacuous))
		p.stat(k, r.ID, valueText(r.Value, r.Vacuous), r.Source)
	} else {
		p.sweep(r.ID, r.Sweep, k, r.Kind == bound.Probability)
	}
	t := newTable(words("Name"), words("Status"), words("Statement"))
	for _, h := range r.Hypotheses {
		t.row(h.Name, string(h.Status), h.Text)
	}
	p.table("Hypotheses", t, "").Wide = true
}

func valueText(v bound.Value, vacuous bool) string {
	if vacuous {
		return brief(v) + " (vacuous)"
	}
	return brief(v)
}

func (p *page) sweep(id string, s *tubular.BoundSweep, k kind, probability bool) {
	first, last := s.Rows[0], s.Rows[len(s.Rows)-1]
	p.Verdict = fmt.Sprintf("As %s runs from %s to %s, “%s” goes from %s to %s.", s.Input, first.At, last.At, id, brief(first.Value), brief(last.Value))
	t, vacuous := newTable(numbers(s.Input, ""), numbers("Value", k)), 0
	var points []chart.Point
	for _, row := range s.Rows {
		t.row(row.At, valueText(row.Value, row.Vacuous))
		if at, ok := new(big.Rat).SetString(row.At); ok && row.Log10 != nil {
			x, _ := at.Float64()
			points = append(points, chart.Point{x, *row.Log10})
		}
		if row.Vacuous {
			vacuous++
		}
	}
	if probability {
		p.say("It is vacuous at %d of the %s.", vacuous, phrase.Counted(len(s.Rows), "value"))
	}
	if points = slices.DeleteFunc(points, func(p chart.Point) bool { return notFinite(p[0]) }); len(points) > 0 {
		p.chart("The value against "+s.Input, sweepChart(id, s.Input, points, probability), "", k)
	}
	p.table("Values", t, "")
}

// sweepChart takes the inputs, and the logarithms of the values.
func sweepChart(id, input string, points []chart.Point, probability bool) *chart.Chart {
	const logarithmic, marked = 20, 40 // a ratio of inputs, and a number of points
	var xs, ys []float64
	for _, p := range points {
		xs, ys = append(xs, p[0]), append(ys, p[1])
	}
	lo, hi := slices.Min(xs), slices.Max(xs)
	x := chart.Linear(input, lo-0.04*(hi-lo), hi+0.04*(hi-lo))
	if lo > 0 && hi > logarithmic*lo {
		for i := range points {
			points[i][0] = math.Log10(xs[i])
		}
		lo, hi = padded([]float64{math.Log10(lo), math.Log10(hi)})
		x = chart.Log(input, lo, hi)
	}
	bottom, top := padded(ys)
	c := chart.New(x, chart.Log(id, bottom, top))
	if c.Aspect = 0.8; probability && top > 0 {
		c.Area("guide wash", chart.Rectangle(x.Min, 0, x.Max, top))
		c.Key("guide wash", chart.Patch, "vacuous: 1 or more")
	}
	if c.Lines("bound", points); len(points) <= marked {
		c.Markers("bound", chart.Dot, 3, points...)
	}
	return c
}
