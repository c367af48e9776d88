package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/tubular/tubular"
	"github.com/tubular/tubular/bound"
	"github.com/tubular/tubular/internal/chart"
	"github.com/tubular/tubular/internal/phrase"
)

// A ladder is what the pages of tube and tail have in common.
type ladder struct {
	page    *page
	symbol  string // of the level
	event   string // a format that takes the level
	subject tubular.SubjectInfo
	options tubular.Sampling
	rungs   []rung
	flip    *tubular.Flip
	picture *tubular.Picture
}

type rung struct {
	level  float64
	bounds []bound.Applied
	tubular.Probability
}

func (p *page) tube(r *tubular.TubeResult) {
	l := ladder{p, "ε", "a random point lies within %s of the boundary", r.Subject, r.Options.Sampling, nil, r.Flip, r.Picture}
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
	l := ladder{p, "t", "a random point has a condition number above %s", r.Subject, r.Options.Sampling, nil, r.Flip, r.Picture}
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
		p.Verdict = fmt.Sprintf("The chance that %s is %s, %s.", event, value, detail)
		p.stat(k, "Chance at "+l.at(first), value, detail)
	}
	if len(first.bounds) > 0 {
		b := first.bounds[0]
		if b.Vacuous {
			p.stat(bounded, "Best theorem", "vacuous", b.ID+" gives "+brief(b.Value))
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
		l.page.holds("the centre of the distribution, where it is shown")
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
	if ys = slices.DeleteFunc(ys, notFinite); len(ys) == 0 {
		return
	}
	left, right := padded(xs)
	bottom, top := padded(ys)
	c := chart.New(chart.Log(l.symbol, left, right), chart.Log("Probability", bottom, min(top, 0.04*-bottom)))
	c.Aspect = 0.8
	kinds := drawRungs(c, rungs)
	for i, curve := range drawable {
		c.Lines("bound "+boundInks[i], curve.points)
		c.Markers("bound", chart.Shape(i+1), 2.6, curve.points...)
		c.Key("bound", chart.Shape(i+1), curve.id)
	}
	if len(drawable) > 0 {
		kinds = append(kinds, bounded)
	}
	l.page.chart("The chance against "+l.symbol, c, undrawn(curves, l.symbol), kinds...)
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

// drawRungs sets the kinds of one level side by side, and returns those it drew.
func drawRungs(c *chart.Chart, rungs []rung) (kinds []kind) {
	const aside = 8
	var lower, upper, estimates []chart.Point
	anySampled := false
	for _, r := range rungs {
		x := math.Log10(r.level)
		if s := r.Sampled; s != nil {
			c.Whisker("sampled", x, math.Log10(s.Lower), math.Log10(s.Upper), aside)
			anySampled = true
		}
		if p := r.Proved; p != nil {
			lo, hi := math.Log10(float64(p.Lower)), math.Log10(float64(p.Upper))
			lower, upper = append(lower, chart.Point{x, lo}), append(upper, chart.Point{x, hi})
			c.Whisker("proved", x, lo, hi, 0)
		}
		if e := r.Estimate; e != nil && e.Value > 0 {
			estimates = append(estimates, chart.Point{x, math.Log10(e.Value)})
			c.Whisker("estimate thin", x, math.Log10(max(0, e.Value-e.StdErr)), math.Log10(e.Value+e.StdErr), 0)
		}
	}
	if upper != nil {
		c.Area("proved wash", between(lower, upper))
		c.Lines("proved thin", upper)
		c.Key("proved", chart.Stroke, "proved")
		kinds = append(kinds, proved)
	}
	if anySampled {
		c.Key("sampled", chart.Stroke, "sampled")
		kinds = append(kinds, sampled)
	}
	if estimates != nil {
		c.Markers("estimate", chart.Dot, 3, estimates...)
		c.Key("estimate", chart.Dot, "estimate")
		kinds = append(kinds, estimated)
	}
	return kinds
}

// draw shows the event of the first level in two variables.
func (l *ladder) draw() {
	pic := l.picture
	if pic == nil || len(pic.Box) != 2 || len(pic.Rows) == 0 {
		return
	}
	box, names := slices.Clone(pic.Box), [2]string{}
	for i, j := range pic.Axes {
		names[i] = coordinate(l.subject, j)
		if centre := l.options.Distribution.Center; l.page.Redact && j >= 0 && j < len(centre) {
			box[i], names[i] = tubular.Range{Lo: box[i].Lo - centre[j], Hi: box[i].Hi - centre[j]}, names[i]+", from the centre"
		}
	}
	c := newMap(names[0], names[1], box, 1)
	for _, layer := range []struct {
		pixels string
		ink    chart.Ink
		name   string
	}{{"#*", "proved tint", "the event"}, {"?", "undecided tint", "undecided"}, {"*", "ink", "boundary"}} {
		if rings := runs(pic.Rows, layer.pixels, box); rings != nil {
			c.Area(layer.ink, rings...)
			c.Key(layer.ink, chart.Patch, layer.name)
		}
	}
	l.page.chart("The event at "+l.at(l.rungs[0]), c, "Where "+fmt.Sprintf(l.event, phrase.Radius(l.rungs[0].level))+", pixel by pixel.", drawn)
}
