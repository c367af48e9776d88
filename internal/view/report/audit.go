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
	page  *page
	words phrase.Words
	// focus is the radius that the verdict speaks of.
	focus tubular.AtRadius
	// reach is the largest distance on the charts' axes.
	reach float64
}

func (p *page) audit(r *tubular.AuditResult) {
	a := &audit{AuditResult: r, page: p, words: phrase.WordsFor(r.Subject)}
	a.focus, a.reach = a.chooseFocus(), a.chooseReach()
	a.verdict()
	a.stats()
	a.notices()
	a.accuracy()
	if b := a.mapped(); b != nil {
		a.boundary(b)
	}
	a.groupCurves()
	a.distribution()
	if a.words.Regressor {
		a.againstOutput()
	} else {
		a.borders()
	}
	a.conditionTail()
	above, gap := len(p.Blocks), p.hasGap()
	a.radii()
	a.classes()
	a.groups()
	a.movers()
	a.explore()
	// The tables follow the rows, but for one that fills a gap among the charts.
	if gap && above < len(p.Blocks) {
		above++
	}
	p.Blocks, p.Appendix = p.Blocks[:above], p.Blocks[above:]

	p.holds("results for each row, and feature values")
	p.fact("Model", a.describeModel())
	p.about(r.Subject)
	p.fact("Distance", phrase.Nearness(&r.Options.DistanceOptions))
	p.frozen(r.Options.Scale, a.column)
	p.fact("Effort", string(r.Options.Effort))
	p.command(r.Subject, r.Options, r.Data.Options)
}

// mapped returns nil unless the page maps the rows of two inputs.
func (a *audit) mapped() *tubular.BoundaryFigure {
	if a.Figures == nil || a.page.Redact {
		return nil
	}
	return a.Figures.Boundary
}

// unmet returns the requirements that are not met.
func (a *audit) unmet() []tubular.RequirementOutcome {
	return slices.DeleteFunc(slices.Clone(a.Summary.Requirements), func(need tubular.RequirementOutcome) bool { return need.Met })
}

// chooseFocus takes the radius of the first unmet requirement, or the first that was
// asked for, or else the largest chosen one at which three quarters of the correct rows are proved.
func (a *audit) chooseFocus() (focus tubular.AtRadius) {
	s := &a.Summary
	correct := s.Total
	if s.Correct != nil {
		correct = *s.Correct
	}
	required := a.Options.Require
	if unmet := a.unmet(); len(unmet) > 0 {
		required = []tubular.Requirement{unmet[0].Requirement}
	}
	for i, at := range s.At {
		switch {
		case len(required) > 0:
			if at.Eps == required[0].Eps {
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
		if len(a.Skipped) > 0 {
			p.Verdict = fmt.Sprintf("%s of %s are proved to be right when inputs move by up to %s.", share, phrase.Counted(s.Total, "row"), eps)
		}
	} else {
		p.Verdict = fmt.Sprintf("%s of %s are proved to %s when inputs move by up to %s.", share, phrase.Counted(s.Total, "row"), a.words.Keep, eps)
	}
	if a.Options.To != nil {
		claim := "proved"
		if s.Correct != nil {
			claim = "right, and proved"
		}
		p.Verdict = fmt.Sprintf("%s of %s are %s to stay clear of %s when inputs move by up to %s.",
			share, phrase.Counted(s.Total, "row"), claim, strings.Join(a.Options.To, " and "), eps)
	}
	a.requirements()
	p.say("%s", phrase.Nearness(&a.Options.DistanceOptions))
}

// requirements lists them, the unmet ones first. One of those takes the headline.
func (a *audit) requirements() {
	p, all, unmet := a.page, a.Summary.Requirements, a.unmet()
	for _, met := range []bool{false, true} {
		for _, need := range all {
			if need.Met == met {
				p.Requirements = append(p.Requirements, requirement{met, phrase.Outcome(need, a.Options.Effort) + "."})
			}
		}
	}
	if len(unmet) == 0 {
		if len(all) > 0 {
			p.say("Every requirement is met.")
		}
		return
	}
	p.say("%s", p.Verdict)
	first, _, _ := strings.Cut(p.Requirements[0].Text, "; --effort")
	if p.Verdict = "A requirement is not met. "; len(unmet) > 1 {
		p.Verdict = fmt.Sprintf("%d of %d requirements are not met. ", len(unmet), len(all))
	}
	p.Verdict += strings.TrimSuffix(first, ".") + "."
}

// finished is the number of rows that have a distance.
func (a *audit) finished() int { return len(a.Rows) - a.Summary.NotRun - a.Summary.Undefined }

// medianKind does not call a median proved if rows are missing from it.
func (a *audit) medianKind() kind {
	if a.finished() < a.Summary.Total {
		return counted
	}
	return proved
}

func (a *audit) medianCaption() string {
	if a.medianKind() == proved || a.Summary.Median == nil {
		return ""
	}
	return "Medians are of the rows with a result only."
}

func (a *audit) stats() {
	s, at, p := &a.Summary, a.focus, a.page
	of := func(n int) string { return fmt.Sprintf("%d of %s", n, phrase.Counted(s.Total, "row")) }
	if s.Correct != nil {
		detail := fmt.Sprintf("%d of %s", *s.Correct, phrase.Counted(s.Total-len(a.Skipped), "row"))
		if len(a.Skipped) > 0 {
			detail += " with a result"
		}
		p.stat(counted, "Accuracy", phrase.Percent(*s.Correct, s.Total-len(a.Skipped)), detail)
	}
	p.stat(proved, "Safe at ε = "+phrase.Radius(at.Eps), phrase.Percent(at.Proved, at.Total), fmt.Sprintf("%d attacked, %d undecided", at.Attacked, at.Undecided))
	if s.Median != nil {
		detail := "to " + a.words.Change
		if a.Options.To != nil {
			detail = "to the classes sought"
		}
		if a.medianKind() != proved {
			detail = "of only the " + phrase.Counted(a.finished(), "row") + " with a result"
		}
		p.stat(a.medianKind(), "Median distance", phrase.DistanceSpan(*s.Median), detail)
	}
	if !a.Options.Decide {
		p.stat(counted, "Known exactly", phrase.Percent(s.Exact, s.Total), of(s.Exact))
	}
}

func (a *audit) notices() {
	p := a.page
	if a.Summary.NotRun > 0 {
		p.notice("Time ran out before %s, where nothing is proved.", phrase.Counted(a.Summary.NotRun, "row"))
	}
	if len(a.Skipped) > 0 {
		p.notice("%s had to be skipped, and nothing is proved there.", phrase.Counted(len(a.Skipped), "row"))
	}
	if a.Options.Decide {
		p.notice("Each row was stopped once the radii asked for were settled, so brackets are wide elsewhere.")
	}
	for _, warning := range a.Data.Warnings {
		p.notice("In the data: %s.", warning)
	}
	for _, warning := range slices.Concat(a.Model.Warnings, a.Warnings, a.Summary.Warnings) {
		p.notice("%s", phrase.Sentence(strings.TrimSuffix(warning, ".")))
	}
}

func (a *audit) describeModel() string {
	m := &a.Model
	parts := []string{phrase.Counted(m.Inputs, "input")}
	for _, l := range m.Layers[:max(0, len(m.Layers)-1)] {
		parts = append(parts, fmt.Sprintf("%d %s", l.Units, l.Activation))
	}
	last := phrase.Counted(m.Classes, "class")
	if a.words.Regressor && len(m.Layers) > 0 {
		last = phrase.Counted(m.Layers[len(m.Layers)-1].Units, "output")
	}
	return strings.Join(append(parts, last), " → ")
}

// column names feature j as the data's own messages do.
func (a *audit) column(j int) string {
	if j >= 0 && j < len(a.Data.Columns) && a.Data.Columns[j] != "" {
		return a.Data.Columns[j]
	}
	return "x" + strconv.Itoa(j)
}

// unit is that of feature j, or 0 if it is frozen.
func (a *audit) unit(j int) float64 { return entry(a.Options.Scale, j, 1) }
