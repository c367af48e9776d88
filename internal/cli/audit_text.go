package cli

import (
	"fmt"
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
	p.auditClasses(r)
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

func (p *page) auditAnswer(r *tubular.AuditResult) {
	s, name := &r.Summary, map[string]string{}
	for _, f := range r.Files {
		name[f.Role] = filepath.Base(f.Name)
	}
	title := name["model"] + " on " + name["data"]
	if r.Shard.Count > 0 {
		title += ", shard " + r.Shard.String()
	}
	p.heading("%s", title)
	p.note("%s, %s, %s", phrase.Counted(s.Total, "row"), phrase.Counted(r.Subject.Inputs, "feature"), phrase.Counted(len(r.Subject.ClassNames), "class"))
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
		if run := len(r.Rows) - s.NotRun; run < s.Total {
			among = ", among the " + phrase.Counted(run, "row") + " with a result"
		}
		p.paragraph("The median distance to a change of class is %s, with proof%s.", phrase.DistanceSpan(*s.Median), among)
	}
	if !r.Options.Decide {
		p.paragraph("The distance is known exactly for %d of %s (%s).", s.Exact, phrase.Counted(s.Total, "row"), phrase.Percent(s.Exact, s.Total))
	}
	if there := rowsOfClasses(r.Rows, r.Options.To); there > 0 {
		p.paragraph("The class sought already wins in %s, which count as attacked, and not in medians.", phrase.Counted(there, "row"))
	}
	if s.NotRun > 0 {
		p.paragraph("The run stopped before %s, where nothing is proved.", phrase.Counted(s.NotRun, "row"))
	}
	if len(r.Skipped) > 0 {
		p.paragraph("%s had to be skipped, and nothing is proved there.", phrase.Counted(len(r.Skipped), "row"))
	}
}

func rowsOfClasses(rows []tubular.Row, names []string) int {
	n := 0
	for _, row := range rows {
		if slices.Contains(names, row.ClassName) {
			n++
		}
	}
	return n
}

func (p *page) auditRadii(r *tubular.AuditResult) {
	if r.Data.Labelled {
		p.heading("Accuracy if every input may move by ε")
	} else {
		p.heading("Rows that keep their class if every input may move by ε")
	}
	var lines [][]string
	for _, at := range r.Summary.At {
		proved := phrase.Percent(at.Proved, at.Total)
		surviving := proved
		if at.Undecided > 0 {
			surviving = phrase.PercentUp(at.Total-at.Attacked, at.Total)
		}
		lines = append(lines, []string{phrase.Radius(at.Eps), proved, surviving, strconv.Itoa(at.Undecided), bar(at.Counts)})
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

// auditClasses shows the last few radii, and of many classes the weakest.
func (p *page) auditClasses(r *tubular.AuditResult) {
	const mostClasses, mostRadii = 12, 3
	s := &r.Summary
	radii := s.At[max(0, len(s.At)-mostRadii):]
	if len(r.Options.Eps)+len(r.Options.Require) == 0 && len(s.At) > mostRadii {
		radii = s.At[len(s.At)-mostRadii-1:][:mostRadii] // at the last, most rows are lost anyway
	}
	classes := slices.DeleteFunc(slices.Clone(s.ByClass), func(c tubular.ClassGroup) bool { return c.Total == 0 })
	if len(classes) == 0 || len(radii) == 0 {
		return
	}
	title := "By class"
	if !r.Data.Labelled {
		title = "By predicted class"
	}
	if len(classes) > mostClasses {
		title += fmt.Sprintf(": the %d weakest of %d", mostClasses, len(classes))
		proved := radii[0].ByClass
		slices.SortStableFunc(classes, func(a, b tubular.ClassGroup) int {
			return proved[a.Class].Proved*b.Total - proved[b.Class].Proved*a.Total
		})
		classes = classes[:mostClasses]
	}
	lines := [][]string{{"class", "rows", "right", "median distance"}}
	for i, at := range radii {
		lines[0] = append(lines[0], "at "+phrase.Radius(at.Eps))
		if i == 0 {
			lines[0][len(lines[0])-1] = "proved at " + phrase.Radius(at.Eps)
		}
	}
	for _, c := range classes {
		lines = append(lines, classLine(c, radii))
	}
	p.heading("%s", title)
	lines = withoutEmptyColumns(lines)
	p.table(lines[0], lines[1:])
}

func classLine(c tubular.ClassGroup, radii []tubular.AtRadius) []string {
	line := []string{c.ClassName, strconv.Itoa(c.Total), "", ""}
	if c.Correct != nil {
		line[2] = phrase.Percent(*c.Correct, c.Total-c.Skipped)
	}
	if c.Median != nil {
		line[3] = phrase.DistanceSpan(*c.Median)
	}
	for _, at := range radii {
		line = append(line, phrase.Percent(at.ByClass[c.Class].Proved, c.Total))
	}
	return line
}

func (p *page) auditFragile(r *tubular.AuditResult) {
	const shown = 5
	lines := [][]string{{"row", "class", "flips to", "distance", "largest move"}}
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
			move = fmt.Sprintf("%s %+.3g", row.Moves[0].Name, row.Moves[0].By)
		}
		lines = append(lines, []string{rowName(row.Row, row.ID), row.ClassName, className(&r.RowSet, row.NearestClass), distance, move})
	}
	if len(lines) == 1 {
		return
	}
	if r.Data.Labelled {
		p.heading("Most fragile of the correct rows")
	} else {
		p.heading("Most fragile rows")
	}
	lines = withoutEmptyColumns(lines)
	p.table(lines[0], lines[1:])
}

func (p *page) auditMovers(movers []tubular.Mover) {
	const shown = 3
	if len(movers) == 0 {
		return
	}
	var lines [][]string
	for _, m := range movers[:min(shown, len(movers))] {
		lines = append(lines, []string{m.Name, phrase.Counted(m.Rows, "row"), fmt.Sprintf("%.3g", m.Median)})
	}
	p.heading("Features that move most on the way to the boundary")
	p.table([]string{"feature", "moves most in", "typically by"}, lines)
}
