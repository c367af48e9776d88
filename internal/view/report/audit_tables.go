package report

import (
	"slices"
	"strconv"

	"github.com/tubular/tubular"
	tables "github.com/tubular/tubular/internal/load/table"
	"github.com/tubular/tubular/internal/view/phrase"
)

func (a *audit) radii() {
	t := newTable(numbers("ε", ""), numbers("At least", proved), numbers("Under attack", proved), numbers("Undecided", counted),
		numbers("Population", sampled))
	for _, at := range a.Summary.At {
		t.row(phrase.Radius(at.Eps), phrase.Percent(at.Proved, at.Total), phrase.Surviving(at.Counts), strconv.Itoa(at.Undecided), population(at))
	}
	a.page.table(a.accuracyName()+" at each radius", t, a.populationCaption())
}

// population is empty in a result that was stored without it.
func population(at tubular.AtRadius) string {
	const parts = 1000 // of which the share is a whole number, rounded down
	if at.Population.Confidence == 0 {
		return ""
	}
	return "≥ " + phrase.Percent(int(at.Population.Lower*parts), parts)
}

func (a *audit) populationCaption() string {
	if population(a.focus) == "" {
		return ""
	}
	return phrase.Population(a.AuditResult, a.focus)
}

func (a *audit) accuracyName() string {
	if a.Data.Labelled {
		return "Accuracy"
	}
	return "Share of safe rows"
}

// groupTable starts a table of sets of rows, for [groupCells] to fill.
func (a *audit) groupTable(name string, more ...column) *table {
	return newTable(append([]column{words(name), numbers("Rows", counted), numbers("Right", counted), numbers("Median", a.medianKind()),
		numbers("Safe at "+phrase.Radius(a.focus.Eps), proved)}, more...)...)
}

func groupCells(name string, g tubular.Group, at tubular.Counts) []string {
	cells := []string{name, strconv.Itoa(g.Total), "", "", ""}
	if g.Correct != nil {
		cells[2] = phrase.Percent(*g.Correct, g.Total-g.Skipped)
	}
	if g.Median != nil {
		cells[3] = phrase.DistanceSpan(*g.Median)
	}
	if at.Total > 0 {
		cells[4] = phrase.Percent(at.Proved, at.Total)
	}
	return cells
}

func (a *audit) classes() {
	t := a.groupTable("Class")
	for i, c := range a.Summary.ByClass {
		var at tubular.Counts
		if i < len(a.focus.ByClass) {
			at = a.focus.ByClass[i].Counts
		}
		if c.Total > 0 {
			t.row(groupCells(c.ClassName, c.Group, at)...)
		}
	}
	a.page.table("By "+a.classRole(), t, a.medianCaption())
}

// classRole says by which class the summary sorts rows.
func (a *audit) classRole() string {
	if a.Data.Labelled {
		return "label"
	}
	return "predicted class"
}

// showsGroups is false for a feature on a redacted page, as a group's figures can
// give away which rows are in it.
func (a *audit) showsGroups(column string) bool {
	if !a.page.Redact {
		return true
	}
	_, notFeature := tables.Select(a.Data.Columns, column)
	_, notIndex := strconv.Atoi(column) // an index counts the file's columns, which are not stored
	return notFeature != nil && notIndex != nil
}

// groups adds a table for each column that divides the rows.
func (a *audit) groups() {
	for _, column := range a.Options.By {
		if !a.showsGroups(column) {
			continue
		}
		t := a.groupTable(column, numbers("Population", sampled))
		for _, g := range a.Summary.Groups {
			var at tubular.AtRadius
			if i := slices.IndexFunc(g.At, func(at tubular.AtRadius) bool { return at.Eps == a.focus.Eps }); i >= 0 {
				at = g.At[i]
			}
			if g.Column == column {
				t.row(append(groupCells(groupName(g.Value), g.Group, at.Counts), population(at))...)
			}
		}
		a.page.table("By "+column, t, a.medianCaption())
	}
}

func groupName(value string) string {
	if value == "" {
		return "(empty)"
	}
	return value
}

func (a *audit) movers() {
	t := newTable(words("Feature"), numbers("Moves most in", counted), numbers("Typically by", counted))
	for _, m := range a.Summary.Movers {
		size := phrase.Typically(m)
		if a.page.Redact {
			size = ""
		}
		t.row(m.Name, phrase.Counted(m.Rows, "row"), size)
	}
	a.page.table("Features that move most", t, "On the way from each row to its witness.")
}
