package report

import (
	"fmt"
	"html/template"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tubular/tubular"
	"github.com/tubular/tubular/internal/view/chart"
	"github.com/tubular/tubular/internal/view/phrase"
)

// A kind says how far a number can be trusted.
type kind string

const (
	proved     kind = "proved"
	bounded    kind = "bound"
	sampled    kind = "sampled"
	estimated  kind = "estimate"
	counted    kind = "counted"
	drawn      kind = "drawn"
	formula    kind = "formula"
	conjecture kind = "conjecture"
)

var meanings = []fact{
	{string(proved), "True for the real-valued function, rounding included. Lower ends are rounded down and upper ends up."},
	{string(bounded), "A theorem's formula, rounded up. It is vacuous if it says nothing."},
	{string(sampled), "Holds with the stated confidence. Undecided samples count against both ends."},
	{string(estimated), "Has no guarantee. ± is one standard error."},
	{string(counted), "A plain tally."},
	{string(drawn), "An illustration, which proves nothing."},
	{string(formula), "The value of a formula that is not itself a bound."},
	{string(conjecture), "Unproved, and never a bound."},
}

// A page is what the template shows, from the top down.
type page struct {
	Options
	Command, Subject, Version string
	Verdict                   string
	Lede                      []string
	Privacy                   string
	Stats                     []stat
	Requirements              []requirement
	Notices                   []string
	Blocks                    []*block
	Explorer                  *explorer
	Appendix                  []*block // below the explorer
	CommandLine               string
	Facts                     []fact
	Files                     []tubular.File

	kinds map[kind]bool // those in use
}

// A stat is one headline number.
type stat struct {
	Label, Value, Detail string
	Kind                 kind
}

// A requirement is shown with a word and a colour for whether it is met.
type requirement struct {
	Met  bool
	Text string
}

type fact struct{ Name, Text string }

// A block is a chart or a table, with its title and caption.
type block struct {
	Title, Caption string
	Kinds          []kind
	// Chart is drawn twice, so that its lettering keeps its size on a narrow screen.
	Chart, Narrow template.HTML
	RowMap        bool // its dots are the explorer's rows
	Slider        *slider
	Table         *table
	Wide          bool // it takes both columns
}

// The widths at which charts are drawn, in pixels.
const chartWidth, narrowWidth = 520, 350

func newPage(h *tubular.Header, o Options) *page {
	p := &page{Options: o, Command: h.Command, Version: h.Version, kinds: map[kind]bool{}}
	var names []string
	for _, f := range h.Files {
		// A result may come from another system, and its folders are nobody's business.
		f.Name = path.Base(strings.ReplaceAll(f.Name, `\`, "/"))
		if p.Files = append(p.Files, f); f.Role == "model" || f.Role == "data" || f.Role == "property" {
			names = append(names, f.Name)
		}
	}
	p.Subject = strings.Join(names, " on ")
	if h.Partial {
		p.notice("The run was stopped early. What is shown holds, but is partial.")
	}
	if h.Shard.Count > 1 {
		p.notice("This is shard %v alone. Merge all the shards for the whole result.", h.Shard)
	}
	return p
}

// Role words the role of one of the files.
func (*page) Role(f tubular.File) string { return strings.ReplaceAll(f.Role, "_", " ") }

// about names a formula, or states a model's rule.
func (p *page) about(s tubular.SubjectInfo) {
	if s.Formula != "" {
		p.Subject = chart.Shorten(s.Formula, 80)
		p.fact("Formula", s.Formula)
	}
	p.fact("Reading", phrase.Sentence(s.Reading))
	p.fact("Rule", phrase.Sentence(s.Rule))
}

// frozen names the features that are held fixed.
func (p *page) frozen(scale []float64, name func(j int) string) {
	const listed = 60
	var names []string
	for j, unit := range scale {
		if unit == 0 {
			names = append(names, name(j))
		}
	}
	if len(names) > listed {
		names = append(names[:listed], fmt.Sprintf("and %d more", len(names)-listed))
	}
	p.fact("Held fixed", strings.Join(names, ", "))
}

// holds says which of the user's data is on the page, and what Redact leaves out.
func (p *page) holds(what string) {
	if p.Privacy = "This page holds your data: " + what + ". The flag --redact leaves feature values out."; p.Redact {
		p.Privacy = "This page is redacted: it holds results about your data, but no feature values."
	}
}

func (p *page) say(format string, args ...any) { p.Lede = append(p.Lede, fmt.Sprintf(format, args...)) }

func (p *page) notice(format string, args ...any) {
	p.Notices = append(p.Notices, fmt.Sprintf(format, args...))
}

func (p *page) fact(name, text string) {
	if text != "" {
		p.Facts = append(p.Facts, fact{name, text})
	}
}

func (p *page) stat(k kind, label, value, detail string) {
	p.Stats, p.kinds[k] = append(p.Stats, stat{label, value, detail, k}), true
}

func (p *page) chart(title string, c *chart.Chart, caption string, kinds ...kind) *block {
	return p.add(&block{Title: title, Caption: caption, Kinds: kinds, Chart: c.SVG(title, chartWidth), Narrow: c.SVG(title, narrowWidth)})
}

// table adds nothing if there are no rows.
func (p *page) table(title string, t *table, caption string) *block {
	b := &block{Title: title, Caption: caption, Table: t}
	if len(t.Rows) == 0 {
		return b
	}
	t.dropEmptyColumns()
	for _, c := range t.Columns {
		p.kinds[c.Kind] = true
	}
	return p.add(b)
}

func (p *page) add(b *block) *block {
	for _, k := range b.Kinds {
		p.kinds[k] = true
	}
	p.Blocks = append(p.Blocks, b)
	return b
}

// hasGap reports whether some block has nothing beside it.
func (p *page) hasGap() (gap bool) {
	for _, b := range p.Blocks {
		gap = gap != !b.Wide
	}
	return gap
}

// Key explains the kinds of number on the page.
func (p *page) Key() []fact {
	return slices.DeleteFunc(slices.Clone(meanings), func(f fact) bool { return !p.kinds[kind(f.Name)] })
}

type table struct {
	Columns []column
	Rows    [][]string
	More    int // rows left out
}

type column struct {
	Name   string
	Kind   kind
	Number bool
}

func words(name string) column { return column{Name: name} }

func numbers(name string, k kind) column { return column{name, k, true} }

func newTable(columns ...column) *table { return &table{Columns: columns} }

// row takes a cell for each column.
func (t *table) row(cells ...string) {
	const most = 200
	if len(t.Rows) == most {
		t.More++
		return
	}
	t.Rows = append(t.Rows, append(cells, make([]string, len(t.Columns))...)[:len(t.Columns)])
}

func (t *table) dropEmptyColumns() {
	for j := len(t.Columns) - 1; j >= 0; j-- {
		if !slices.ContainsFunc(t.Rows, func(row []string) bool { return row[j] != "" }) {
			t.Columns = slices.Delete(t.Columns, j, j+1)
			for i, row := range t.Rows {
				t.Rows[i] = slices.Delete(row, j, j+1)
			}
		}
	}
}

// series returns the ink and the marker of the ith of several equal things. No
// two of the first 28 share both.
func series(i int) (chart.Ink, chart.Shape) {
	const colours, shapes = 7, 4
	i = max(i, 0)
	return chart.Ink(fmt.Sprintf("c%d", i%colours)), chart.Shape(i % shapes)
}

// signed gives a number a true minus sign.
func signed(number string) string {
	if rest, ok := strings.CutPrefix(number, "-"); ok {
		return "−" + rest
	}
	return number
}

var exponent = regexp.MustCompile(`(\d)e(?:\+|(-))0*(\d+)`)

// typeset raises the powers of ten in some numbers.
func typeset(numbers string) template.HTML {
	raised := exponent.ReplaceAllString(template.HTMLEscapeString(numbers), "$1×10<sup>$2$3</sup>")
	return template.HTML(strings.ReplaceAll(raised, "<sup>-", "<sup>−"))
}
