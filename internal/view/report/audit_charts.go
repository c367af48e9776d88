package report

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/tubular/tubular"
	"github.com/tubular/tubular/internal/view/chart"
	"github.com/tubular/tubular/internal/view/phrase"
)

// A slider chooses the ε of the accuracy chart and the table of rows.
type slider struct{ Value, Max, Step float64 }

// mostClasses is the number that a chart has room for.
const mostClasses = 12

// spreadShows reports whether a chart of how the distances are spread would say
// anything. A few rows have no spread, and with Decide the brackets are cut short.
func (a *audit) spreadShows() bool {
	const enough = 10 // rows
	return a.finished() >= enough && !a.Options.Decide
}

// amongFinished ends a caption, if some rows are not in the chart.
func (a *audit) amongFinished() string {
	if a.finished() == a.Summary.Total {
		return ""
	}
	return fmt.Sprintf(" Only the %s with a result are drawn.", phrase.Counted(a.finished(), "row"))
}

// survival returns the steps of the number of values above x, for x from lo to
// hi. It merges steps that would be under a pixel high.
func survival(values []float64, lo, hi float64, height func(count int) float64) []chart.Point {
	const least = 0.004
	values = slices.DeleteFunc(slices.Sorted(slices.Values(values)), func(x float64) bool { return x <= lo })
	shown := len(values)
	steps := []chart.Point{{lo, height(shown)}}
	for i, x := range values {
		left := len(values) - i - 1
		if x < hi && float64(shown-left) >= least*float64(shown) {
			steps, shown = append(steps, chart.Point{x, height(shown)}, chart.Point{x, height(left)}), left
		}
	}
	return append(steps, chart.Point{hi, height(shown)})
}

// between returns the ring around the band between two curves.
func between(lower, upper []chart.Point) []chart.Point {
	ring := slices.Clone(upper)
	slices.Reverse(ring)
	return append(ring, lower...)
}

func wrong(r *tubular.Row) bool { return r.Correct != nil && !*r.Correct }

// measured reports whether a row was run, and is not already of a class sought.
func measured(r *tubular.Row) bool {
	return r.Status != tubular.StatusNotRun && r.Status != tubular.StatusUndefined && (r.NearestClass == nil || *r.NearestClass != r.Class)
}

func (a *audit) accuracy() {
	var lowers []float64
	uppers := slices.Repeat([]float64{math.Inf(1)}, len(a.Skipped))
	for _, r := range a.Rows {
		if !wrong(&r) {
			lowers, uppers = append(lowers, r.Lower), append(uppers, float64(r.Upper))
		}
	}
	share := func(count int) float64 { return float64(count) / float64(max(1, a.Summary.Total)) }
	lower, upper := survival(lowers, 0, a.reach, share), survival(uppers, 0, a.reach, share)
	c := chart.New(chart.Linear("ε, how far an input may move", 0, a.reach), chart.Percent(a.accuracyName()))
	c.Area("proved wash", between([]chart.Point{{0, 0}, {a.reach, 0}}, lower))
	c.Area("undecided tint", between(lower, upper))
	c.Key("proved", chart.Stroke, "proved")
	caption := "Every distance is known exactly, so the best attack leaves just this share."
	if a.Summary.Exact < a.Summary.Total {
		c.Lines("attacked thin", upper)
		c.Key("undecided tint", chart.Patch, "undecided")
		c.Key("attacked thin", chart.Stroke, "under attack")
		caption = "The truth lies between the share that is proved and the share that attacks leave."
	}
	c.Lines("proved", lower)
	c.Aspect = 0.6
	b := a.page.chart(a.accuracyName()+" against ε", c, caption, proved)
	b.Slider = &slider{Value: a.focus.Eps, Max: a.reach, Step: chart.RoundStep(a.reach / 250)}
}

// groupCurves draws, for each column that divides the rows, the proved share of its largest groups.
func (a *audit) groupCurves() {
	const mostCurves = 7 // there are so many colours
	for k, column := range a.Options.By {
		groups := slices.DeleteFunc(slices.Clone(a.Summary.Groups), func(g tubular.ColumnGroup) bool { return g.Column != column })
		if len(groups) < 2 || a.page.Redact { // a step of a curve would give away a row's group
			continue
		}
		lowers := map[string][]float64{}
		for _, r := range a.Rows {
			if !wrong(&r) && k < len(r.Groups) {
				lowers[r.Groups[k]] = append(lowers[r.Groups[k]], r.Lower)
			}
		}
		c, caption := chart.New(chart.Linear("ε, how far an input may move", 0, a.reach), chart.Percent(a.accuracyName())), "The share of each group that is proved."
		if c.Aspect = 0.6; len(groups) > mostCurves {
			caption += fmt.Sprintf(" These are the %d largest groups, of %d.", mostCurves, len(groups))
			slices.SortStableFunc(groups, func(g, h tubular.ColumnGroup) int { return h.Total - g.Total })
		}
		for i, g := range groups[:min(len(groups), mostCurves)] {
			ink, _ := series(i)
			ink += []chart.Ink{"", " dashed", " dotted"}[i%3]
			c.Lines(ink, survival(lowers[g.Value], 0, a.reach, func(count int) float64 { return float64(count) / float64(max(1, g.Total)) }))
			c.Key(ink, chart.Stroke, fmt.Sprintf("%s (%d)", chart.Shorten(groupName(g.Value), 20), g.Total))
		}
		a.page.chart(a.accuracyName()+" by "+column, c, caption, proved)
	}
}

// busiest returns the keys with the largest counts, in their own order.
func busiest(counts map[int]int) []int {
	keys := slices.SortedFunc(maps.Keys(counts), func(a, b int) int { return cmp.Or(counts[b]-counts[a], a-b) })
	return slices.Sorted(slices.Values(keys[:min(len(keys), mostClasses)]))
}

// namesOf returns the names of classes, and the same from the last to the first.
func (a *audit) namesOf(classes []int) (names, reversed []string) {
	for _, class := range classes {
		names = append(names, a.Subject.ClassNames[class])
	}
	reversed = slices.Clone(names)
	slices.Reverse(reversed)
	return names, reversed
}

func onlyBusiest(shown, all int) string {
	if shown == all {
		return ""
	}
	return fmt.Sprintf(" These are the %d classes with the most rows, of %d.", shown, all)
}

// distribution draws, for each class, a histogram of each end of the brackets.
func (a *audit) distribution() {
	lowers, uppers, counts := map[int][]float64{}, map[int][]float64{}, map[int]int{}
	for _, r := range a.Rows {
		if class := *cmp.Or(r.Truth, &r.Class); measured(&r) {
			lowers[class], uppers[class] = append(lowers[class], r.Lower), append(uppers[class], float64(r.Upper))
			counts[class]++
		}
	}
	classes := busiest(counts)
	if len(classes) == 0 || !a.spreadShows() {
		return
	}
	_, names := a.namesOf(classes)
	title, caption := "Distances by "+a.classRole(), "Each class is drawn to its own height. "
	if a.words.Regressor {
		title, caption, names = "Distances", "", []string{"rows"}
	}
	c := chart.New(chart.Linear("Distance to the boundary", 0, a.reach), chart.Names("", names))
	c.Aspect = max(0.62, 0.068*float64(len(classes)))
	bins := min(max(16, int(3*math.Sqrt(float64(len(a.Rows)/len(counts))))), 48)
	exact := a.Summary.Exact == len(a.Rows)
	for i, class := range classes {
		base, height := float64(len(classes)-1-i), 0.44
		if exact {
			base, height = base-0.42, 0.8
		}
		lower, upper := a.histogram(lowers[class], bins), a.histogram(uppers[class], bins)
		scale := height / float64(max(slices.Max(lower), slices.Max(upper)))
		if c.Area("proved solid", a.skyline(lower, base, scale)); !exact {
			c.Area("attacked solid", a.skyline(upper, base, -scale))
		}
		c.Lines("axis", []chart.Point{{0, base}, {a.reach, base}})
	}
	if exact {
		c.Key("proved solid", chart.Patch, "exact distance")
	} else {
		c.Key("proved solid", chart.Patch, "proved (above)")
		c.Key("attacked solid", chart.Patch, "witness (below)")
	}
	a.page.chart(title, c,
		caption+"The last bin also holds the rows beyond it."+onlyBusiest(len(classes), len(counts))+a.amongFinished(), a.medianKind())
}

func (a *audit) histogram(values []float64, bins int) []int {
	counts := make([]int, bins)
	for _, x := range values {
		counts[int(min(max(x/a.reach*float64(bins), 0), float64(bins-1)))]++
	}
	return counts
}

// skyline returns the outline of a histogram that stands on base.
func (a *audit) skyline(counts []int, base, scale float64) []chart.Point {
	line, width := []chart.Point{{0, base}}, a.reach/float64(len(counts))
	for i, n := range counts {
		y := base + scale*float64(n)
		line = append(line, chart.Point{float64(i) * width, y}, chart.Point{float64(i+1) * width, y})
	}
	return append(line, chart.Point{a.reach, base})
}

// againstOutput shows where in its range a regressor with one watched output is steep.
func (a *audit) againstOutput() {
	const mostDrawn = 1500
	var lowers, uppers []chart.Point
	lo, hi, stride := math.Inf(1), math.Inf(-1), 1+len(a.Rows)/mostDrawn
	for i := 0; i < len(a.Rows); i += stride {
		if r := &a.Rows[i]; len(r.Outputs) == 1 && r.Outputs[0].Finite() && measured(r) {
			y := float64(r.Outputs[0])
			lo, hi, lowers = min(lo, y), max(hi, y), append(lowers, chart.Point{y, min(r.Lower, a.reach)})
			if r.Status == tubular.StatusBracket {
				uppers = append(uppers, chart.Point{y, min(float64(r.Upper), a.reach)})
			}
		}
	}
	if !(lo < hi) || !a.spreadShows() || a.page.Redact {
		return
	}
	c := chart.New(chart.Linear("Output at the row", lo-(hi-lo)/25, hi+(hi-lo)/25), chart.Linear("Distance to the boundary", 0, a.reach))
	c.Aspect = 0.62
	c.Markers("attacked", chart.Dot, 2, uppers...)
	c.Markers("proved", chart.Dot, 2, lowers...)
	if c.Key("proved", chart.Dot, "proved"); uppers != nil {
		c.Key("attacked", chart.Dot, "witness")
	}
	caption := "The lower a row lies, the steeper the model is there. The top edge also holds the rows beyond it."
	if stride > 1 {
		caption += fmt.Sprintf(" One row in %d is drawn.", stride)
	}
	a.page.chart("Distance against output", c, caption, proved)
}

// borders counts rows by their class and that of their witness.
func (a *audit) borders() {
	const shades = 5
	pairs, counts, most := map[[2]int]int{}, map[int]int{}, 0
	for _, r := range a.Rows {
		if r.NearestClass != nil && *r.NearestClass != r.Class {
			pair := [2]int{r.Class, *r.NearestClass}
			pairs[pair]++
			counts[pair[0]]++
			counts[pair[1]]++
			most = max(most, pairs[pair])
		}
	}
	classes := busiest(counts)
	if len(classes) <= 2 || len(a.Options.To) == 1 { // no row has a choice
		return
	}
	names, reversed := a.namesOf(classes)
	c := chart.New(chart.Names("Class of the witness", names), chart.Names("Class of the row", reversed))
	c.Aspect = max(0.62, 0.066*float64(len(classes)))
	for i, from := range classes {
		for j, to := range classes {
			n, x, y := pairs[[2]int{from, to}], float64(j), float64(len(classes)-1-i)
			shade := chart.Ink("shade" + strconv.Itoa((shades*n+most-1)/most))
			if from != to {
				c.Area("cell "+shade, chart.Rectangle(x-0.5, y-0.5, x+0.5, y+0.5))
			}
			if n > 0 {
				c.Text("label", chart.Point{x, y}, 0, 0, strconv.Itoa(n))
			}
		}
	}
	a.page.chart("Which classes border which", c,
		"Rows, by the class that the model gives them and the nearest other class that was found."+onlyBusiest(len(classes), len(counts)), counted)
}

// conditionTail draws the share of rows whose condition number exceeds t.
func (a *audit) conditionTail() {
	var lowers, uppers, finite []float64
	for _, r := range a.Rows {
		lo, hi := math.Log10(float64(r.Condition.Lower)), math.Log10(float64(r.Condition.Upper))
		if measured(&r) {
			lowers, uppers, finite = append(lowers, lo), append(uppers, hi), append(finite, lo, hi)
		}
	}
	if finite = slices.DeleteFunc(finite, notFinite); len(finite) == 0 || !a.spreadShows() || a.page.Redact {
		return
	}
	rows := float64(len(lowers))
	lo, hi := padded(finite)
	floor := -math.Log10(rows) - 0.3
	share := func(count int) float64 { return max(math.Log10(float64(count)/rows), floor-1) }
	lower, upper := survival(lowers, lo, hi, share), survival(uppers, lo, hi, share)
	c := chart.New(chart.Log("Condition number t", lo, hi), chart.Log("Share of rows above t", floor, 0.08))
	c.Aspect = 0.6
	// The line passes through the median, where the share is a half.
	slices.Sort(finite)
	level := finite[len(finite)/2] + math.Log10(0.5)
	c.Lines("guide dashed", []chart.Point{{lo, level - lo}, {hi, level - hi}})
	c.Area("proved tint", between(lower, upper))
	c.Lines("proved thin", lower, upper)
	c.Key("proved thin", chart.Stroke, "these rows")
	c.Key("guide dashed", chart.Stroke, "slope −1")
	a.page.chart("The tail of the condition number", c, fmt.Sprintf("A row's size over its distance, for %s; a band shows what is undecided. "+
		"Inputs spread evenly across a smooth boundary give slope −1, and a steeper tail keeps clear of it.", phrase.Counted(len(lowers), "row")), a.medianKind())
}

func notFinite(x float64) bool { return !tubular.Limit(x).Finite() }

// padded returns a range of logarithms that holds some, with room at both ends.
func padded(logs []float64) (lo, hi float64) {
	lo, hi = slices.Min(logs), slices.Max(logs)
	room := max(0.06*(hi-lo), (0.8-hi+lo)/2)
	return lo - room, hi + room
}
