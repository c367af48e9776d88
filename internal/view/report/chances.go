package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tubular/tubular"
	"github.com/tubular/tubular/bound"
	"github.com/tubular/tubular/internal/view/chart"
	"github.com/tubular/tubular/internal/view/phrase"
)

// chances is the page of a tube or a tail.
type chances struct {
	*phrase.Chances
	page      *page
	symbol    string // of the level
	event     string // a format that takes the level
	eventName string
}

func (p *page) tube(r *tubular.TubeResult) {
	l := chances{phrase.TubeChances(r), p, "ε", "a random point lies within %s of the boundary", "the tube"}
	l.compose()
	p.command(r.Subject, r.Options)
	if c := r.Crofton; c != nil && c.Area != nil {
		p.stat(estimated, "Size of the boundary", phrase.WithError(c.Area), "from "+phrase.CroftonSource(c))
	} else if c != nil && c.Slope.Value > 0 {
		p.stat(estimated, "Chance over ε, for small ε", phrase.WithError(&c.Slope), "from "+phrase.CroftonSource(c))
	}
}

func (p *page) tail(r *tubular.TailResult) {
	l := chances{phrase.TailChances(r), p, "t", "a random point has a condition number above %s", "above t"}
	if r.Options.Weak != 0 {
		l.event = "a random point has a weak condition number above %s"
		p.fact("Weak", "The distance is the one within which a share "+phrase.Exactly(r.Options.Weak)+" of random directions change class.")
	}
	l.compose()
	p.command(r.Subject, r.Options)
	if r.Options.Absolute {
		p.say("The condition number is the size of X over its distance from the boundary.")
	} else {
		p.say("The condition number is the distance of X from the centre over its distance from the boundary.")
	}
}

func (l *chances) compose() {
	p := l.page
	p.about(l.Subject)
	l.describe()
	if len(l.Levels) == 0 {
		return
	}
	first := l.Levels[0]
	event := fmt.Sprintf(l.event, phrase.Radius(first.At))
	p.Verdict = "Only the theorems speak of the chance that " + event + "."
	if k, value, detail := best(first.Probability); k != "" {
		claim := value
		if lo, hi, found := strings.Cut(value, " to "); found {
			claim = "between " + lo + " and " + hi
		}
		p.Verdict = fmt.Sprintf("The chance that %s is %s, %s.", event, claim, detail)
		p.stat(k, "Chance at "+l.at(first), value, detail)
	}
	if b, ok := phrase.BestBound(first.Bounds); ok {
		if b.Vacuous {
			p.stat(bounded, "Best theorem", "vacuous", phrase.Joined(extend(nil, 0, []bound.Applied{b}), "", tooLarge))
		} else if b.Confidence != 0 {
			p.stat(sampled, "Best theorem", "≤ "+brief(b.Value), b.ID+", with confidence "+phrase.Exactly(b.Confidence))
		} else {
			p.stat(bounded, "Best theorem", "≤ "+brief(b.Value), b.ID)
		}
	}
	if l.Flip != nil {
		if k, value, _ := best(l.Flip.Probability); k != "" {
			p.stat(k, "Chance of a flip", value, "away from class "+l.Flip.ClassName)
		}
	}
	l.chart()
	l.draw()
	l.table()
	p.theorems("Theorems at "+l.at(first), first.Bounds)
}

func (l *chances) at(r phrase.Level) string { return l.symbol + " = " + phrase.Radius(r.At) }

func (l *chances) describe() {
	o := l.Options
	if o.Distribution.Center != nil {
		l.page.holds("the centre of the distribution")
	}
	l.page.say("%s", phrase.Distribution(o, l.Subject.Inputs, l.page.Redact))
	l.page.frozen(o.Scale, func(j int) string { return coordinate(l.Subject, j) })
	l.page.fact("Effort", string(o.Effort))
	l.page.fact("Seed", strconv.FormatUint(o.Seed, 10))
}

// best returns the surest thing that is known of a probability, unless a less
// sure one says far more.
func best(p tubular.Probability) (k kind, value, detail string) {
	const loose = 0.5 // an interval's width over its upper end
	s, span := p.Sampled, p.Proved
	switch {
	case span != nil && (span.Upper-span.Lower <= loose*span.Upper || p.Estimate == nil && (s == nil || s.Upper-s.Lower >= float64(span.Upper-span.Lower))):
		return proved, phrase.Chance(float64(span.Lower), float64(span.Upper)), "with proof"
	case s != nil && (s.Upper-s.Lower <= loose*s.Upper || p.Estimate == nil):
		return sampled, phrase.Chance(s.Lower, s.Upper), "with confidence " + phrase.Exactly(s.Confidence)
	case p.Estimate != nil:
		return estimated, phrase.WithError(p.Estimate), "by an estimate"
	}
	return "", "", ""
}

func (l *chances) table() {
	t := newTable(numbers(l.symbol, ""), numbers("Bracket", proved), numbers("Interval", sampled), numbers("Undecided", counted),
		numbers("Value", estimated), numbers("Best theorem", bounded))
	levels := l.Levels
	for _, level := range levels {
		t.row(append([]string{phrase.Radius(level.At)}, level.Cells()...)...)
	}
	flip := ""
	if l.Flip != nil {
		levels = append(slices.Clip(levels), l.FlipLevel())
		t.row(append([]string{"flip"}, l.FlipLevel().Cells()...)...)
		flip = " A flip is a class other than that of the centre."
	}
	caption := strings.Join(l.Notes(levels...), " ") + flip
	l.page.table("The chance at each "+l.symbol, t, caption).Wide = true
}

// chart draws every answer against the level, on log axes.
func (l *chances) chart() {
	levels := slices.DeleteFunc(slices.Clone(l.Levels), func(r phrase.Level) bool { return !(r.At > 0) })
	slices.SortFunc(levels, func(a, b phrase.Level) int { return cmp.Compare(a.At, b.At) })
	curves := boundCurves(levels)
	var xs, ys []float64
	for _, r := range levels {
		xs, ys = append(xs, math.Log10(r.At)), append(ys, logsOf(r)...)
	}
	drawable := slices.DeleteFunc(slices.Clone(curves), func(c boundCurve) bool { return c.least() >= 0 })
	drawable = drawable[:min(len(drawable), len(boundInks))]
	for _, curve := range drawable {
		for _, p := range curve.points {
			ys = append(ys, min(p[1], 0))
		}
	}
	caption := undrawn(curves, l.symbol)
	if slices.Contains(ys, math.Inf(-1)) {
		caption += " A bar without a foot reaches down to 0."
	}
	if ys = slices.DeleteFunc(ys, notFinite); len(ys) == 0 || len(levels) < 2 { // the table says all of one level
		return
	}
	left, right := padded(xs)
	bottom, top := padded(ys)
	c := chart.New(chart.Log(l.symbol, left, right), chart.Log("Probability", bottom, min(top, 0.04*-bottom)))
	if c.Aspect = 0.75; l.Picture != nil {
		c.Aspect = 1
	}
	kinds := drawLevels(c, levels)
	for i, curve := range drawable {
		c.Lines("bound "+boundInks[i], curve.points)
		c.Markers("bound", chart.Shape(i+1), 2.6, curve.points...)
		c.Key("bound", chart.Shape(i+1), curve.id)
	}
	if len(drawable) > 0 {
		kinds = append(kinds, bounded)
	}
	l.page.chart("The chance against "+l.symbol, c, caption, kinds...)
}

// logs returns the logarithm of every number that is drawn for a level.
func logsOf(r phrase.Level) (logs []float64) {
	if p := r.Proved; p != nil {
		logs = append(logs, math.Log10(float64(p.Lower)), math.Log10(float64(p.Upper)))
	}
	if s := r.Sampled; s != nil {
		logs = append(logs, math.Log10(s.Lower), math.Log10(s.Upper))
	}
	if e := r.Estimate; e != nil {
		logs = append(logs, math.Log10(e.Value), math.Log10(e.Value+e.StdErr))
	}
	return logs
}

// likely returns one value that stands for a level, or 0 if there is none.
func likely(r phrase.Level) float64 {
	switch k, _, _ := best(r.Probability); k {
	case proved:
		return math.Sqrt(float64(r.Proved.Lower * r.Proved.Upper))
	case sampled:
		return math.Sqrt(r.Sampled.Lower * r.Sampled.Upper)
	case estimated:
		return r.Estimate.Value
	default:
		return 0
	}
}

// drawLevels sets the kinds of one level side by side, and returns those it drew.
func drawLevels(c *chart.Chart, levels []phrase.Level) (kinds []kind) {
	const aside = 8 // pixels
	var trend []chart.Point
	for _, r := range levels {
		if y := likely(r); y > 0 {
			trend = append(trend, chart.Point{math.Log10(r.At), math.Log10(y)})
		}
	}
	c.Lines("axis", trend)
	present := map[kind]bool{}
	for _, r := range levels {
		x, shift := math.Log10(r.At), 0.0
		if p := r.Proved; p != nil {
			c.Whisker("proved", x, math.Log10(float64(p.Lower)), math.Log10(float64(p.Upper)), 0)
			present[proved], shift = true, aside
		}
		if s := r.Sampled; s != nil {
			c.Whisker("sampled thin", x, math.Log10(s.Lower), math.Log10(s.Upper), shift)
			present[sampled] = true
		}
		if e := r.Estimate; e != nil && e.Value > 0 {
			c.Whisker("estimate thin", x, math.Log10(max(0, e.Value-e.StdErr)), math.Log10(e.Value+e.StdErr), 0)
			c.Markers("estimate", chart.Dot, 3.5, chart.Point{x, math.Log10(e.Value)})
			present[estimated] = true
		}
	}
	for _, key := range []struct {
		kind  kind
		ink   chart.Ink
		shape chart.Shape
	}{{proved, "proved", chart.Bar}, {sampled, "sampled thin", chart.Bar}, {estimated, "estimate", chart.Dot}} {
		if present[key.kind] {
			c.Key(key.ink, key.shape, string(key.kind))
			kinds = append(kinds, key.kind)
		}
	}
	return kinds
}
