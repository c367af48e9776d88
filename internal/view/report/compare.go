package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tubular/tubular"
	"github.com/tubular/tubular/internal/view/chart"
	"github.com/tubular/tubular/internal/view/phrase"
)

// A comparison is the result of compare on its way to a page.
type comparison struct {
	*tubular.CompareResult
	page *page
}

func (p *page) compare(r *tubular.CompareResult) {
	c := comparison{r, p}
	name := map[string]string{}
	for _, f := range p.Files {
		name[f.Role] = f.Name
	}
	p.Subject = fmt.Sprintf("from %s to %s, on %s", name["old_model"], name["new_model"], name["data"])
	c.verdict()
	p.say("%s", phrase.Nearness(&r.Measure))
	for _, warning := range r.Warnings {
		p.notice("%s", phrase.Sentence(strings.TrimSuffix(warning, ".")))
	}
	p.stat(counted, "Changed class", strconv.Itoa(len(r.Changed)), "of "+phrase.Counted(r.Total, "row"))
	p.stat(proved, "Came closer", strconv.Itoa(len(r.Closer)), fmt.Sprintf("and %d moved farther", len(r.Farther)))
	if c.scatter() {
		c.counts()
	}
	c.list("Rows that lost their proof", r.Lost)
	c.list("Rows that changed class", r.Changed)
	c.list("Rows that gained a proof", r.Gained)
	c.list("Rows that came closer to the boundary", r.Closer)
	c.list("Rows that moved farther from it", r.Farther)
	p.holds("results for each row that changed, and its ID")
	p.fact("Distance", phrase.Nearness(&r.Measure))
}

// hasRadius reports whether proofs are counted at some ε.
func (c comparison) hasRadius() bool { return c.Options.Eps != nil && c.Old != nil && c.New != nil }

func (c comparison) verdict() {
	p := c.page
	if !c.hasRadius() {
		p.Verdict = fmt.Sprintf("Of %s, %d changed class, and %d came provably closer to the boundary.",
			phrase.Counted(c.Total, "row"), len(c.Changed), len(c.Closer))
		p.say("Give --eps to see which rows lost or gained their proof.")
		return
	}
	eps := phrase.Radius(*c.Options.Eps)
	p.Verdict = fmt.Sprintf("At ε = %s, the share of rows that is proved goes from %s to %s: %d lost their proof, and %d gained one.",
		eps, phrase.Percent(c.Old.Proved, c.Total), phrase.Percent(c.New.Proved, c.Total), len(c.Lost), len(c.Gained))
	p.stat(counted, "Lost their proof", strconv.Itoa(len(c.Lost)), fmt.Sprintf("%d attacked, %d undecided", len(c.Refuted), len(c.Lost)-len(c.Refuted)))
	p.stat(counted, "Gained a proof", strconv.Itoa(len(c.Gained)), "at ε = "+eps)
	if most := c.Options.MaxLost; most != nil {
		p.Requirements = []requirement{{c.Met, fmt.Sprintf("At most %s may lose their proof, and %d did.", phrase.Counted(*most, "row"), len(c.Lost))}}
		if !c.Met {
			p.Verdict = "The requirement is not met. " + p.Verdict
		}
	}
}

func (c comparison) counts() {
	if !c.hasRadius() {
		return
	}
	t := newTable(words("Model"), numbers("Safe", proved), numbers("Undecided", counted), numbers("Attacked", counted))
	for i, n := range []*tubular.Counts{c.Old, c.New} {
		t.row([]string{"old", "new"}[i], strconv.Itoa(n.Proved), strconv.Itoa(n.Undecided), strconv.Itoa(n.Attacked))
	}
	c.page.table("Rows at ε = "+phrase.Radius(*c.Options.Eps), t, "")
}

func holds(sorted []int, row int) bool {
	_, found := slices.BinarySearch(sorted, row)
	return found
}

// scatter sets each row's new proved radius against its old one, if there are enough to draw.
func (c comparison) scatter() bool {
	const enough = 5
	var radii []float64
	var lost, gained, others []chart.Point
	for _, r := range c.Rows {
		if r.Old.Status == tubular.StatusNoBoundary || r.New.Status == tubular.StatusNoBoundary {
			continue
		}
		radii = append(radii, max(r.Old.Lower, r.New.Lower))
		switch at := (chart.Point{r.Old.Lower, r.New.Lower}); {
		case holds(c.Lost, r.Row):
			lost = append(lost, at)
		case holds(c.Gained, r.Row):
			gained = append(gained, at)
		default:
			others = append(others, at)
		}
	}
	if slices.Sort(radii); len(radii) < enough || !(radii[len(radii)*99/100] > 1e-300) {
		return false
	}
	reach := 1.04 * min(radii[len(radii)*99/100], 1e300)
	plot := chart.New(chart.Linear("Proved radius in the old model", 0, reach), chart.Linear("In the new model", 0, reach))
	plot.Aspect = 0.8
	plot.Lines("guide", []chart.Point{{0, 0}, {reach, reach}})
	plot.Markers("guide solid", chart.Dot, 1.8, others...)
	if c.hasRadius() {
		eps := *c.Options.Eps
		plot.Lines("guide dashed", []chart.Point{{eps, 0}, {eps, reach}}, []chart.Point{{0, eps}, {reach, eps}})
		plot.Markers("proved", chart.Square, 2.4, gained...)
		plot.Markers("attacked", chart.Diamond, 2.6, lost...)
		plot.Key("attacked", chart.Diamond, "lost")
		plot.Key("proved", chart.Square, "gained")
		plot.Key("guide dashed", chart.Stroke, "ε")
	}
	c.page.chart("Each row before and after", plot, "Below the diagonal, less is proved than before. Rows with no proved change are not drawn. "+
		"A misclassified row has no proof to lose.", proved)
	return true
}

// list shows the rows of these numbers, those that end nearest to the boundary first.
func (c comparison) list(title string, rowNumbers []int) {
	rows := slices.DeleteFunc(slices.Clone(c.Rows), func(r tubular.RowChange) bool { return !holds(rowNumbers, r.Row) })
	slices.SortStableFunc(rows, func(a, b tubular.RowChange) int { return cmp.Compare(a.New.Upper, b.New.Upper) })
	t := newTable(numbers("Row", ""), words("ID"), words("Old class"), numbers("Old distance", proved), words("New class"), numbers("New distance", proved))
	for _, r := range rows {
		if c.page.Redact {
			r.ID = ""
		}
		t.row(slices.Concat([]string{strconv.Itoa(r.Row), r.ID}, phrase.Answer(r.Old), phrase.Answer(r.New))...)
	}
	c.page.table(fmt.Sprintf("%s (%d)", title, len(rows)), t, "").Wide = true
}
