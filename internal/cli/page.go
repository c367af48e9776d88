package cli

import (
	"bytes"
	"fmt"
	"io"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"charm.land/lipgloss/v2"

	"github.com/tubular/tubular"
	"github.com/tubular/tubular/internal/view/phrase"
)

// pageWidth is where paragraphs wrap. It is fixed, so that output repeats.
const pageWidth = 80

// A page collects a command's text. Styles show on a terminal only, and control
// characters in users' text never reach it.
type page struct {
	lines []string
	title int // the number of lines in the heading that opens the page, if one does
	raw   bytes.Buffer
}

var (
	strongStyle = lipgloss.NewStyle().Bold(true)
	faintStyle  = lipgloss.NewStyle().Faint(true)
)

// line adds one line, however long.
func (p *page) line(format string, args ...any) {
	p.lines = append(p.lines, printable(fmt.Sprintf(format, args...)))
}

// paragraph adds wrapped text.
func (p *page) paragraph(format string, args ...any) {
	p.wrapped(lipgloss.NewStyle(), fmt.Sprintf(format, args...))
}

// heading adds wrapped bold text, after an empty line unless it is the first.
func (p *page) heading(format string, args ...any) {
	opens := len(p.lines) == 0
	p.blank()
	if p.wrapped(strongStyle, fmt.Sprintf(format, args...)); opens {
		p.title = len(p.lines)
	}
}

// sayReading puts below the title how the model's output was read, if the result is about a model.
func (p *page) sayReading(result any) {
	field := reflect.ValueOf(result).Elem().FieldByName("Subject")
	if !field.IsValid() || len(p.lines) == 0 {
		return
	}
	if subject, ok := field.Interface().(tubular.SubjectInfo); ok && subject.Reading != "" {
		var reading page
		reading.note("%s", phrase.Sentence(subject.Reading))
		at := p.title
		if slices.Index(p.lines, "") == at+1 { // keep a subtitle with its title
			at++
		}
		p.lines = slices.Insert(p.lines, at, reading.lines...)
	}
}

// note adds wrapped faint text.
func (p *page) note(format string, args ...any) {
	p.wrapped(faintStyle, fmt.Sprintf(format, args...))
}

func (p *page) wrapped(style lipgloss.Style, text string) {
	line := ""
	for word := range strings.FieldsSeq(printable(text)) {
		if line != "" && lipgloss.Width(line+word) > pageWidth {
			p.lines = append(p.lines, style.Render(strings.TrimSpace(line)))
			line = ""
		}
		line += word + " "
	}
	p.lines = append(p.lines, style.Render(strings.TrimSpace(line)))
}

// blank adds an empty line, but never two together or one at the top.
func (p *page) blank() {
	if len(p.lines) > 0 && p.lines[len(p.lines)-1] != "" {
		p.lines = append(p.lines, "")
	}
}

var numericCell = regexp.MustCompile(`^([-+≤≥<>~ ]*([0-9∞][0-9.,e+%^()± -]*|inf|none))?-?$`)

// table adds indented columns under a header, which may be nil. Columns of
// numbers are set to the right, the others to the left.
func (p *page) table(header []string, rows [][]string) {
	all := rows
	if header != nil {
		all = append([][]string{header}, rows...)
	}
	widths, textual := map[int]int{}, map[int]bool{}
	for i, row := range all {
		for j, cell := range row {
			widths[j] = max(widths[j], lipgloss.Width(printable(cell)))
			textual[j] = textual[j] || (header == nil || i > 0) && !numericCell.MatchString(cell)
		}
	}
	for i, row := range all {
		var b strings.Builder
		for j, cell := range row {
			cell = printable(cell)
			pad := strings.Repeat(" ", widths[j]-lipgloss.Width(cell))
			if textual[j] {
				b.WriteString("  " + cell + pad)
			} else {
				b.WriteString("  " + pad + cell)
			}
		}
		line := strings.TrimRight(b.String(), " ")
		if i == 0 && header != nil {
			line = faintStyle.Render(line)
		}
		p.lines = append(p.lines, line)
	}
}

// Write adds text as it is, below any lines, for formats such as CSV and LaTeX.
func (p *page) Write(text []byte) (int, error) { return p.raw.Write(text) }

func (p *page) writeTo(w io.Writer) error {
	if len(p.lines) > 0 {
		if _, err := lipgloss.Fprintln(w, strings.Join(p.lines, "\n")); err != nil {
			return err
		}
	}
	_, err := p.raw.WriteTo(w)
	return err
}

// printable replaces control characters, with which a name could drive the terminal.
func printable(s string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\t' || r == '\n' || r == '\r':
			return ' '
		case unicode.IsControl(r):
			return unicode.ReplacementChar
		}
		return r
	}, s)
}

func printableLines(s string) string {
	lines := strings.Split(strings.TrimRight(s, "\n"), "\n")
	for i, line := range lines {
		lines[i] = printable(line)
	}
	return strings.Join(lines, "\n")
}
