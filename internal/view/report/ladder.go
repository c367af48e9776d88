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

// A ladder is what the pages of tube and tail have in common.
type ladder struct {
	page      *page
	symbol    string // of the level
	event     string // a format that takes the level
	eventName string
	subject   tubular.SubjectInfo
	options   tubular.Sampling
	rungs     []rung
	flip      *tubular.Flip
	picture   *tubular.Picture
}

type rung struct {
	level  float64
	bounds []bound.Applied
	tubular.Probability
}

func (p *page) tube(r *tubular.TubeResult) {
	l := ladder{p, "ε", "a random point lies within %s of the boundary", "the tube", r.Subject, r.Options.Sampling, nil, r.Flip, r.Picture}
	for _, level := range r.Results {
		l.rungs = append(l.rungs, rung{level.Eps, level.Bounds, level.Probability})
	}
	l.compose()
	if c := r.Crofton; c != nil && c.Crossings > 0 && c.Area != nil {
		p.stat(estimated, "Size of the boundary", phrase.WithError(c.Area), "from "+phrase.Counted(c.Lines, "random line"))
	} else if c != nil && c.Crossings > 0 {
		p.stat(estimated, "Chance over ε, for small ε", phrase.WithError(&c.Slope), "from "+phrase.Counted(c.Lines, "random line"))
	}
}

func (p *page) tail(r *tubular.TailResult) {
	l := ladder{p, "t", "a random point has a condition number above %s", "above t", r.Subject, r.Options.Sampling, nil, r.Flip, r.Picture}
	if r.Options.Weak != 0 {
		l.event = "a random point has a weak condition number above %s"
		p.fact("Weak", "The distance is the one within which a share "+phrase.Exactly(r.Options.Weak)+" of random directions change class.")
	}
	for _, level := range r.Results {
		l.rungs = append(l.rungs, rung{level.T, level.Bounds, level.Probability})
	}
	l.compose()
	if r.Options.Absolute {
		p.say("The condition number is the size of X over its distance from the boundary.")
	} else {
		p.say("The condition number is the distance of X from the centre over its distance from the boundary.")
	}
}

func (l *ladder) compose() {
	p := l.page
	p.about(l.subject)
	l.describe()
	if len(l.rungs) == 0 {
		return
	}
	first := l.rungs[0]
	event := fmt.Sprintf(l.event, phrase.Radius(first.level))
	p.Verdict = "Only the theorems speak of the chance that " + event + "."
	if k, value, detail := best(first.Probability); k != "" {
		claim := value
		if lo, hi, found := strings.Cut(value, " to "); found {
			claim = "between " + lo + " and " + hi
		}
		p.Verdict = fmt.Sprintf("The chance that %s is %s, %s.", event, claim, detail)
		p.stat(k, "Chance at "+l.at(first), value, detail)
	}
	if len(first.bounds) > 0 {
		b := first.bounds[0]
		if b.Vacuous {
			p.stat(bounded, "Best theorem", "vacuous", phrase.Joined(extend(nil, 0, first.bounds[:1]), "", tooLarge))
		} else {
			p.stat(bounded, "Best theorem", "≤ "+brief(b.Value), b.ID)
		}
	}
	if l.flip != nil {
		if k, value, _ := best(l.flip.Probability); k != "" {
			p.stat(k, "Chance of a flip", value, "away from class "+l.flip.ClassName)
		}
	}
	l.chart()
	l.draw()
	l.table()
	p.theorems("Theorems at "+l.at(first), first.bounds)
}

func (l *ladder) at(r rung) string { return l.symbol + " = " + phrase.Radius(r.level) }

func (l *ladder) describe() {
	o := l.options
	if o.Distribution.Center != nil {
		l.page.holds("the centre of the distribution")
	}
	l.page.say("%s", phrase.Distribution(&o, l.subject.Inputs, l.page.Redact))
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
		return proved, phrase.Span(*span), "with proof"
	case s != nil && (s.Upper-s.Lower <= loose*s.Upper || p.Estimate == nil):
		return sampled, interval(s), "with confidence " + phrase.Exactly(s.Confidence)
	case p.Estimate != nil:
		return estimated, phrase.WithError(p.Estimate), "by an estimate"
	}
	return "", "", ""
}

func interval(s *tubular.Sampled) string { return phrase.Down(s.Lower) + " to " + phrase.Up(s.Upper) }

func (l *ladder) table() {
	t := newTable(numbers(l.symbol, ""), numbers("Bracket", proved), numbers("Interval", sampled), numbers("Undecided", counted),
		numbers("Value", estimated), numbers("Best theorem", bounded))
	add := func(name string, p tubular.Probability, bounds []bound.Applied) {
		cells := []string{name, 5: ""}
		if p.Proved != nil {
			cells[1] = phrase.Span(*p.Proved)
		}
		if s := p.Sampled; s != nil {
			cells[2], cells[3] = interval(s), strconv.FormatInt(s.Undecided, 10)
		}
		if p.Estimate != nil {
			cells[4] = phrase.WithError(p.Estimate)
		}
		if len(bounds) > 0 {
			cells[5] = phrase.BoundText(bounds[0])
		}
		t.row(cells...)
	}
	for _, r := range l.rungs {
		add(phrase.Radius(r.level), r.Probability, r.bounds)
	}
	caption := ""
	if s := l.rungs[0].Sampled; s != nil {
		caption = fmt.Sprintf("Each sampled interval holds with confidence %s, from %s.", phrase.Exactly(s.Confidence), phrase.Counted(int(s.Samples), "sample"))
	}
	if l.flip != nil {
		add("flip", l.flip.Probability, nil)
		caption += " A flip is a class other than that of the centre."
	}
	l.page.table("The chance at each "+l.symbol, t, caption).Wide = true
}

// chart draws every rung against the level, on log axes.
func (l *ladder) chart() {
	rungs := slices.DeleteFunc(slices.Clone(l.rungs), func(r rung) bool { return !(r.level > 0) })
	slices.SortFunc(rungs, func(a, b rung) int { return cmp.Compare(a.level, b.level) })
	curves := boundCurves(rungs)
	var xs, ys []float64
	for _, r := range rungs {
		xs, ys = append(xs, math.Log10(r.level)), append(ys, r.logs()...)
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
	if ys = slices.DeleteFunc(ys, notFinite); len(ys) == 0 {
		return
	}
	left, right := padded(xs)
	bottom, top := padded(ys)
	c := chart.New(chart.Log(l.symbol, left, right), chart.Log("Probability", bottom, min(top, 0.04*-bottom)))
	if c.Aspect = 0.75; l.picture != nil {
		c.Aspect = 1
	}
	kinds := drawRungs(c, rungs)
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

// logs returns the logarithm of every number that is drawn for a rung.
func (r rung) logs() (logs []float64) {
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

// likely returns one value that stands for a rung, or 0 if there is none.
func (r rung) likely() float64 {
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

// drawRungs sets the kinds of one level side by side, and returns those it drew.
func drawRungs(c *chart.Chart, rungs []rung) (kinds []kind) {
	const aside = 8 // pixels
	var trend []chart.Point
	for _, r := range rungs {
		if y := r.likely(); y > 0 {
			trend = append(trend, chart.Point{math.Log10(r.level), math.Log10(y)})
		}
	}
	c.Lines("axis", trend)
	present := map[kind]bool{}
	for _, r := range rungs {
		x, shift := math.Log10(r.level), 0.0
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
