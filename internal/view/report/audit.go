package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tubular/tubular"
	"github.com/tubular/tubular/internal/view/phrase"
)

// An audit is a result on its way to a page.
type audit struct {
	*tubular.AuditResult
	page *page
	// focus is the radius that the verdict speaks of.
	focus tubular.AtRadius
	// reach is the largest distance on the charts' axes.
	reach float64
}

func (p *page) audit(r *tubular.AuditResult) {
	a := &audit{AuditResult: r, page: p}
	a.focus, a.reach = a.chooseFocus(), a.chooseReach()
	a.verdict()
	a.stats()
	a.notices()
	a.accuracy()
	if r.Figures != nil && r.Figures.Boundary != nil && !p.Redact {
		a.boundary(r.Figures.Boundary)
	}
	a.distribution()
	a.borders()
	a.conditionTail()
	above, gap := len(p.Blocks), p.hasGap()
	a.radii()
	a.classes()
	a.movers()
	a.explore()
	// The tables follow the rows, but for one that fills a gap among the charts.
	if gap && above < len(p.Blocks) {
		above++
	}
	p.Blocks, p.Appendix = p.Blocks[:above], p.Blocks[above:]

	p.holds("results for each row, and feature values")
	p.fact("Model", describeModel(&r.Model))
	p.about(r.Subject)
	p.fact("Distance", phrase.Nearness(&r.Options.DistanceOptions))
	p.fact("Effort", string(r.Options.Effort))
}

// chooseFocus takes the first radius that was asked for, or else the largest
// chosen one at which three quarters of the correct rows are proved.
func (a *audit) chooseFocus() (focus tubular.AtRadius) {
	s := &a.Summary
	correct := s.Total
	if s.Correct != nil {
		correct = *s.Correct
	}
	for i, at := range s.At {
		switch {
		case len(a.Options.Require) > 0:
			if at.Eps == a.Options.Require[0].Eps {
				return at
			}
		case i == 0 || len(a.Options.Eps) == 0 && 4*at.Proved >= 3*correct:
			focus = at
		}
	}
	return focus
}

// chooseReach leaves the furthest hundredth of the rows off the axes.
func (a *audit) chooseReach() float64 {
	var distances []float64
	for _, r := range a.Rows {
		if r.Upper.Finite() {
			distances = append(distances, float64(r.Upper))
		} else if r.Status != tubular.StatusNoBoundary {
			distances = append(distances, r.Lower)
		}
	}
	slices.Sort(distances)
	reach := a.focus.Eps
	if n := len(distances); n > 0 {
		reach = max(reach, distances[n*99/100])
	}
	if !(reach > 1e-300) {
		return 1
	}
	return 1.04 * min(reach, 1e300)
}

func (a *audit) verdict() {
	s, at, p := &a.Summary, a.focus, a.page
	share, eps := phrase.Percent(at.Proved, at.Total), phrase.Radius(at.Eps)
	if s.Correct != nil {
		p.Verdict = fmt.Sprintf("The model is right on %s of %s, and proved to stay right on %s when inputs move by up to %s.",
			phrase.Percent(*s.Correct, s.Total), phrase.Counted(s.Total, "row"), share, eps)
	} else {
		p.Verdict = fmt.Sprintf("%s of %s are proved to keep their class when inputs move by up to %s.", share, phrase.Counted(s.Total, "row"), eps)
	}
	if a.Options.To != nil {
		claim := "proved"
		if s.Correct != nil {
			claim = "right, and proved"
		}
		p.Verdict = fmt.Sprintf("%s of %s are %s to stay clear of %s when inputs move by up to %s.",
			share, phrase.Counted(s.Total, "row"), claim, strings.Join(a.Options.To, " and "), eps)
	}
	if slices.ContainsFunc(s.Requirements, func(need tubular.RequirementOutcome) bool { return !need.Met }) {
		p.Verdict = "A requirement is not met. " + p.Verdict
	} else if len(s.Requirements) > 0 {
		p.say("Every requirement is met.")
	}
	p.say("%s", phrase.Nearness(&a.Options.DistanceOptions))
}

func (a *audit) stats() {
	s, at, p := &a.Summary, a.focus, a.page
	of := func(n int) string { return fmt.Sprintf("%d of %s", n, phrase.Counted(s.Total, "row")) }
	if s.Correct != nil {
		p.stat(counted, "Accuracy", phrase.Percent(*s.Correct, s.Total), of(*s.Correct))
	}
	p.stat(proved, "Safe at ε = "+phrase.Radius(at.Eps), phrase.Percent(at.Proved, at.Total), fmt.Sprintf("%d attacked, %d undecided", at.Attacked, at.Undecided))
	if s.Median != nil {
		detail := "to a change of class"
		if a.Options.To != nil {
			detail = "to the classes sought"
		}
		p.stat(proved, "Median distance", phrase.DistanceSpan(*s.Median), detail)
	}
	if !a.Options.Decide {
		p.stat(counted, "Known exactly", phrase.Percent(s.Exact, s.Total), of(s.Exact))
	}
}

func (a *audit) notices() {
	p := a.page
	for _, need := range a.Summary.Requirements {
		p.notice("The requirement of %s.", phrase.Outcome(need, a.Options.Effort))
	}
	if a.Summary.NotRun > 0 {
		p.notice("Time ran out before %s, where nothing is proved.", phrase.Counted(a.Summary.NotRun, "row"))
	}
	if len(a.Skipped) > 0 {
		p.notice("%s had to be skipped, and nothing is proved there.", phrase.Counted(len(a.Skipped), "row"))
	}
	if a.Options.Decide {
		p.notice("Each row was stopped once the radii asked for were settled, so brackets are wide elsewhere.")
	}
	for _, warning := range slices.Concat(a.Model.Warnings, a.Warnings, a.Summary.Warnings) {
		p.notice("%s", phrase.Sentence(strings.TrimSuffix(warning, ".")))
	}
}

func (a *audit) radii() {
	t := newTable(numbers("ε", ""), numbers("At least", proved), numbers("At most", proved), numbers("Undecided", counted))
	for _, at := range a.Summary.At {
		t.row(phrase.Radius(at.Eps), phrase.Percent(at.Proved, at.Total), phrase.PercentUp(at.Total-at.Attacked, at.Total), strconv.Itoa(at.Undecided))
	}
	a.page.table(a.accuracyName()+" at each radius", t, "")
}

func (a *audit) accuracyName() string {
	if a.Data.Labelled {
		return "Accuracy"
	}
	return "Share of safe rows"
}

func (a *audit) classes() {
	t := newTable(words("Class"), numbers("Rows", counted), numbers("Right", counted), numbers("Median", proved),
		numbers("Safe at "+phrase.Radius(a.focus.Eps), proved))
	for i, c := range a.Summary.ByClass {
		if c.Total == 0 {
			continue
		}
		var right, median, safe string
		if c.Correct != nil {
			right = phrase.Percent(*c.Correct, c.Total)
		}
		if c.Median != nil {
			median = phrase.DistanceSpan(*c.Median)
		}
		if i < len(a.focus.ByClass) {
			safe = phrase.Percent(a.focus.ByClass[i].Proved, c.Total)
		}
		t.row(c.ClassName, strconv.Itoa(c.Total), right, median, safe)
	}
	a.page.table("By "+a.groupName(), t, "")
}

// groupName says by which class the summary sorts rows.
func (a *audit) groupName() string {
	if a.Data.Labelled {
		return "true class"
	}
	return "predicted class"
}

func (a *audit) movers() {
	t := newTable(words("Feature"), numbers("Moves most in", counted), numbers("Typically by", counted))
	for _, m := range a.Summary.Movers {
		t.row(m.Name, phrase.Counted(m.Rows, "row"), fmt.Sprintf("%.3g", m.Median))
	}
	a.page.table("Features that move most", t, "On the way from each row to its witness, in the units of the input.")
}

func describeModel(m *tubular.ModelInfo) string {
	parts := []string{phrase.Counted(m.Inputs, "input")}
	for _, l := range m.Layers[:max(0, len(m.Layers)-1)] {
		parts = append(parts, fmt.Sprintf("%d %s", l.Units, l.Activation))
	}
	return strings.Join(append(parts, phrase.Counted(m.Classes, "class")), " → ")
}

// column names feature j as the data's own messages do.
func (a *audit) column(j int) string {
	if j < len(a.Data.Columns) {
		return a.Data.Columns[j]
	}
	return "x" + strconv.Itoa(j)
}

// unit is that of feature j, or 0 if it is frozen.
func (a *audit) unit(j int) float64 { return entry(a.Options.Scale, j, 1) }
