package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/tubular/tubular"
	"github.com/tubular/tubular/internal/view/phrase"
)

// A part is the rows of one class or one group, counted at each of an audit's radii.
type part struct {
	name string
	tubular.Group
	at []tubular.AtRadius
}

func (p *page) auditClasses(r *tubular.AuditResult) {
	var parts []part
	for _, c := range r.Summary.ByClass {
		class := part{name: c.ClassName, Group: c.Group}
		for _, at := range r.Summary.At {
			class.at = append(class.at, tubular.AtRadius{Eps: at.Eps, Counts: at.ByClass[c.Class].Counts})
		}
		parts = append(parts, class)
	}
	if r.Data.Labelled {
		p.parts(r, "By class", "class", parts)
	} else {
		p.parts(r, "By predicted class", "class", parts)
	}
}

func (p *page) auditGroups(r *tubular.AuditResult) {
	for _, column := range r.Options.By {
		var parts []part
		for _, g := range r.Summary.Groups {
			if g.Column == column {
				parts = append(parts, part{cmp.Or(g.Value, "(empty)"), g.Group, g.At})
			}
		}
		p.parts(r, "By "+column, column, parts)
	}
}

// shownRadii returns the places in Summary.At, from first up to end, of the few radii that the text dwells on.
func shownRadii(r *tubular.AuditResult) (first, end int) {
	const most = 3
	end = len(r.Summary.At)
	if len(r.Options.Eps)+len(r.Options.Require) == 0 && end > most {
		end-- // at the last, most rows are lost anyway
	}
	return max(0, end-most), end
}

// parts shows a table of them or, of many, the weakest.
func (p *page) parts(r *tubular.AuditResult, title, heading string, parts []part) {
	const most = 12
	first, end := shownRadii(r)
	parts = slices.DeleteFunc(parts, func(c part) bool { return c.Total == 0 })
	if len(parts) == 0 || end == 0 {
		return
	}
	if len(parts) > most {
		title += fmt.Sprintf(": the %d weakest of %d", most, len(parts))
		slices.SortStableFunc(parts, func(a, b part) int { return a.at[first].Proved*b.Total - b.at[first].Proved*a.Total })
		parts = parts[:most]
	}
	header := []string{heading, "rows", "right", "median distance", "proved at " + phrase.Radius(r.Summary.At[first].Eps)}
	for _, at := range r.Summary.At[first+1 : end] {
		header = append(header, "at "+phrase.Radius(at.Eps))
	}
	lines := [][]string{header}
	for _, c := range parts {
		lines = append(lines, c.cells(first, end))
	}
	p.heading("%s", title)
	lines = withoutEmptyColumns(lines)
	p.table(lines[0], lines[1:])
}

func (c part) cells(first, end int) []string {
	line := []string{c.name, strconv.Itoa(c.Total), "", ""}
	if c.Correct != nil {
		line[2] = phrase.Percent(*c.Correct, c.Total-c.Skipped)
	}
	if c.Median != nil {
		line[3] = phrase.DistanceSpan(*c.Median)
	}
	for _, at := range c.at[first:end] {
		line = append(line, phrase.Percent(at.Proved, c.Total))
	}
	return line
}

// auditPopulation carries the count at one radius over to the population.
func (p *page) auditPopulation(r *tubular.AuditResult) {
	first, end := shownRadii(r)
	if end == 0 {
		return
	}
	at := r.Summary.At[first]
	if len(r.Options.Eps)+len(r.Options.Require) > 0 {
		at = r.Summary.At[0]
	}
	if at.Population.Lower > 0 {
		p.blank()
		p.paragraph("%s", phrase.Population(r, at))
	}
}
