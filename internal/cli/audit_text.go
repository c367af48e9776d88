package cli

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tubular/tubular"
	"github.com/tubular/tubular/internal/view/phrase"
)

// audit leads with the answer, and keeps to about one screen.
func (p *page) audit(r *tubular.AuditResult) {
	p.auditAnswer(r)
	p.auditRadii(r)
	p.auditPopulation(r)
	p.auditClasses(r)
	p.auditGroups(r)
	p.auditFragile(r)
	p.auditMovers(r.Summary.Movers)
	if len(r.Summary.Requirements) > 0 {
		p.heading("Requirements")
		for _, need := range r.Summary.Requirements {
			p.paragraph("%s.", phrase.Outcome(need, r.Options.Effort))
		}
	}
	p.blank()
	p.note("%s", phrase.Nearness(&r.Options.DistanceOptions))
	p.note("%s", phrase.Sentence(r.Subject.Rule))
}

// fileNames returns the last part of each file's name, by its role.
func fileNames(files []tubular.File) map[string]string {
	names := map[string]string{}
	for _, f := range files {
		names[f.Role] = filepath.Base(f.Name)
	}
	return names
}

func (p *page) auditAnswer(r *tubular.AuditResult) {
	s, name := &r.Summary, fileNames(r.Files)
	title := name["model"] + " on " + name["data"]
	if r.Shard.Count > 0 {
		title += ", shard " + r.Shard.String()
	}
	p.heading("%s", title)
	words, answers := phrase.WordsFor(r.Subject), phrase.Counted(len(r.Subject.ClassNames), "class")
	if words.Regressor {
		answers = "a regressor"
	}
	p.note("%s, %s, %s", phrase.Counted(s.Total, "row"), phrase.Counted(r.Subject.Inputs, "feature"), answers)
	p.blank()
	if s.Correct != nil {
		judged, which := s.Total-len(r.Skipped), ""
		if len(r.Skipped) > 0 {
			which = " with a result"
		}
		p.paragraph("The model is right on %d of %s%s (%s).", *s.Correct, phrase.Counted(judged, "row"), which, phrase.Percent(*s.Correct, judged))
	}
	if s.Median != nil {
		among := ""
		if run := s.Total - len(r.Skipped) - s.NotRun - s.Undefined; run < s.Total {
			among = ", among the " + phrase.Counted(run, "row") + " with a result"
		}
		p.paragraph("The median distance to %s is %s, with proof%s.", words.Change, phrase.DistanceSpan(*s.Median), among)
	}
	if !r.Options.Decide {
		p.paragraph("The distance is known exactly for %d of %s (%s).", s.Exact, phrase.Counted(s.Total, "row"), phrase.Percent(s.Exact, s.Total))
	}
	if s.InTarget > 0 {
		p.paragraph("The class sought already wins in %s, which count as attacked, and not in medians.", phrase.Counted(s.InTarget, "row"))
	}
	if s.NotRun > 0 {
		p.paragraph("The run stopped before %s, where nothing is proved.", phrase.Counted(s.NotRun, "row"))
	}
	if s.Undefined > 0 {
		p.paragraph("The model is undefined at or right beside %s, where nothing is proved.", phrase.Counted(s.Undefined, "row"))
	}
	if len(r.Skipped) > 0 {
		p.paragraph("%s had to be skipped, and nothing is proved there.", phrase.Counted(len(r.Skipped), "row"))
	}
}

func (p *page) auditRadii(r *tubular.AuditResult) {
	if r.Data.Labelled {
		p.heading("Accuracy if every input may move by ε")
	} else {
		p.heading("Rows that %s if every input may move by ε", phrase.WordsFor(r.Subject).Keep)
	}
	var lines [][]string
	for _, at := range r.Summary.At {
		lines = append(lines, []string{phrase.Radius(at.Eps), phrase.Percent(at.Proved, at.Total), phrase.Surviving(at.Counts), strconv.Itoa(at.Undecided), bar(at.Counts)})
	}
	p.table([]string{"ε", "proved", "under attack", "undecided", "█ proved  ░ undecided  · attacked"}, lines)
}

func bar(n tubular.Counts) string {
	const width = 33
	if n.Total == 0 {
		return ""
	}
	proved, open := width*n.Proved/n.Total, width*(n.Proved+n.Undecided)/n.Total
	return strings.Repeat("█", proved) + strings.Repeat("░", open-proved) + strings.Repeat("·", width-open)
}

func (p *page) auditFragile(r *tubular.AuditResult) {
	const shown = 5
	var lines [][]string
	for _, number := range r.Summary.Fragile[:min(shown, len(r.Summary.Fragile))] {
		i, found := slices.BinarySearchFunc(r.Rows, number, func(row tubular.Row, n int) int { return row.Row - n })
		if !found {
			continue
		}
		row := &r.Rows[i]
		distance, move := phrase.Span(tubular.Span{Lower: tubular.Limit(row.Lower), Upper: row.Upper}), ""
		if row.Status == tubular.StatusTie {
			distance = "a tie"
		}
		if len(row.Moves) > 0 {
			move = phrase.Move(row.Moves[0])
		}
		lines = append(lines, rowLine(row.Row, row.ID, phrase.Predicted(row), className(&r.RowSet, row.NearestClass), distance, move))
	}
	if len(lines) == 0 {
		return
	}
	if r.Data.Labelled {
		p.heading("Most fragile of the correct rows")
	} else {
		p.heading("Most fragile rows")
	}
	p.rows([]string{predictedHeading(r.Subject), phrase.WordsFor(r.Subject).Way, "distance", "largest move"}, lines)
}

// predictedHeading heads a column of [phrase.Predicted].
func predictedHeading(s tubular.SubjectInfo) string {
	if phrase.WordsFor(s).Regressor {
		return "output"
	}
	return "class"
}

func (p *page) auditMovers(movers []tubular.Mover) {
	const shown = 3
	if len(movers) == 0 {
		return
	}
	var lines [][]string
	for _, m := range movers[:min(shown, len(movers))] {
		lines = append(lines, []string{m.Name, phrase.Counted(m.Rows, "row"), phrase.Typically(m)})
	}
	p.heading("Features that move most on the way to the boundary")
	p.table([]string{"feature", "moves most in", "typically by"}, lines)
}
