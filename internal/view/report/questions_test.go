package report

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tubular/tubular"
)

// A viewer is any browser.
type viewer interface {
	testing.TB
	open(page string)
	// strings evaluates an expression that gives a list of them.
	strings(expression string) []string
}

// saved writes a page to a file, as readers get it, and returns its address.
func saved(t testing.TB, page string) string {
	path := filepath.Join(t.TempDir(), "page.html")
	if err := os.WriteFile(path, []byte(page), 0o600); err != nil {
		t.Fatal(err)
	}
	return (&url.URL{Scheme: "file", Path: filepath.ToSlash(path)}).String()
}

// texts returns the text of each element that a selector finds.
func texts(b viewer, selector string) []string {
	b.Helper()
	return b.strings(fmt.Sprintf("[...document.querySelectorAll(%q)].map((e) => e.textContent)", selector))
}

func want(b viewer, selector string, want ...string) {
	b.Helper()
	if got := texts(b, selector); !slices.Equal(got, want) {
		b.Errorf("%s shows %q, want %q", selector, got, want)
	}
}

func enter(b viewer, id, value string) {
	b.Helper()
	b.strings(fmt.Sprintf("[document.getElementById(%q)].map((e) => { e.value = %q; e.dispatchEvent(new Event('input')); return '' })", id, value))
}

const rowNumbers, pageSize = "#rows tbody td:first-child", 18

// firstPage returns the numbers of the first rows to keep.
func firstPage(rows []tubular.Row, keep func(tubular.Row) bool) (numbers []string) {
	for _, row := range rows {
		if keep(row) && len(numbers) < pageSize {
			numbers = append(numbers, strconv.Itoa(row.Row))
		}
	}
	return numbers
}

// inOrder returns the correct rows, nearest to the boundary first, and then the others.
func inOrder(rows []tubular.Row) []tubular.Row {
	rows = slices.Clone(rows)
	slices.SortFunc(rows, func(a, b tubular.Row) int { return int(1e12 * (a.Upper - b.Upper)) })
	right := slices.DeleteFunc(slices.Clone(rows), func(r tubular.Row) bool { return !*r.Correct })
	return append(right, slices.DeleteFunc(rows, func(r tubular.Row) bool { return *r.Correct })...)
}

// groupedAudit has 40 rows of two inputs, with IDs and groups. Every fifth label is wrong.
func groupedAudit(t testing.TB) *tubular.AuditResult {
	m, d := load(t, "moons-tanh-16-16", "moons", tubular.ModelOptions{ClassNames: []string{"upper", "lower"}})
	text := "id,width,height,site,label\n"
	for i, x := range d.Rows[:40] {
		label := d.Truth[i]
		if i%5 == 0 {
			label = 1 - label
		}
		text += fmt.Sprintf("applicant-%d-of-a-long-name,%v,%v,%s,%d\n", 100+i, x[0], x[1], []string{"north", "south", "east"}[i%3], label)
	}
	d = must(tubular.ReadData("sites.csv", strings.NewReader(text), m, tubular.DataOptions{ID: "id", Keep: []string{"site"}}))
	return must(tubular.Audit(t.Context(), m, d, tubular.AuditOptions{
		DistanceOptions: tubular.DistanceOptions{Effort: tubular.EffortFast}, By: []string{"site"}, Figures: true,
		Require: []tubular.Requirement{{Eps: 0.01, Share: 0.5}, {Eps: 0.2, Share: 0.99, Class: "lower"}},
	}))
}

// askQuestions uses an audit's page as its readers do.
func askQuestions(b viewer) {
	r := groupedAudit(b)
	rows, title := inOrder(r.Rows), func(i int) string { return fmt.Sprintf("Row %d: %s", i, r.Rows[i].ID) }
	b.open(render(r, Options{}))

	// Which row is the most fragile? The terminal's.
	want(b, "#detail-title", title(r.Summary.Fragile[0]))
	want(b, rowNumbers, firstPage(rows, func(tubular.Row) bool { return true })...)

	// Which rows of one label fail, and of those, which are in one group?
	enter(b, "label-filter", "1")
	enter(b, "state-filter", "not proved")
	fails := func(r tubular.Row) bool { return *r.Truth == 1 && !r.Proved(0.2) }
	want(b, rowNumbers, firstPage(rows, fails)...)
	enter(b, "group-filter-0", "1")
	want(b, rowNumbers, firstPage(rows, func(r tubular.Row) bool { return fails(r) && r.Groups[0] == "north" })...)
	want(b, "#filtered", "Only these rows: label is lower; site is north; not proved at ε = 0.2.")
	for _, id := range []string{"label-filter", "state-filter", "group-filter-0"} {
		enter(b, id, "")
	}

	// What about row 12, though its number is part of other rows' IDs, or this ID?
	enter(b, "search", "12")
	want(b, "#detail-title", title(12))
	enter(b, "search", r.Rows[31].ID)
	want(b, "#detail-title", title(31))

	// Which rows move a feature, even if another moves more?
	enter(b, "search", "width")
	want(b, "#shown", "1 to 18 of 40")
	enter(b, "search", "")

	// Where is the chosen row on the map, and which row is that dot?
	want(b, "#map .roomy .chosen text", "row 31")
	enter(b, "search", "7")
	b.strings("[(document.body.dataset.dot = JSON.stringify(document.querySelector('#map .roomy .chosen circle').getBoundingClientRect()))]")
	enter(b, "search", "31")
	for _, event := range []string{"pointermove", "click"} {
		b.strings(fmt.Sprintf(`[JSON.parse(document.body.dataset.dot)].map((dot) => String(document.querySelector('#map .roomy .chart').dispatchEvent(
			new MouseEvent(%q, { clientX: Math.round(dot.x + dot.width / 2), clientY: Math.round(dot.y + dot.height / 2) }))))`, event))
		if got := texts(b, "#map-row"); !strings.HasPrefix(got[0], title(7)) {
			b.Errorf("after %s the map says %q", event, got)
		}
	}
	want(b, "#detail-title", title(7))
}
