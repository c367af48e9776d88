package cli

import (
	"strings"

	"github.com/tubular/tubular/bound"
	"github.com/tubular/tubular/internal/magnitude"
)

// bounds adds a table of bounds on one quantity, or nothing if there are none.
func (p *page) bounds(list []bound.Applied) {
	var rows [][]string
	for _, b := range list {
		rows = append(rows, []string{b.ID, boundText(b), b.Source, unmet(b.Hypotheses)})
	}
	if rows != nil {
		p.table([]string{"bound", "at most", "source", "hypotheses"}, rows)
	}
}

// boundText prints a bound's value briefly, rounded up.
func boundText(b bound.Applied) string {
	text := b.Value.Number
	if b.Kind != bound.Count || len(text) > 12 {
		text = magnitude.Shorten(text, shownDigits, true)
	}
	if b.Vacuous {
		return "1 (vacuous: " + text + ")"
	}
	return text
}

// unmet names the hypotheses that are not checked.
func unmet(hypotheses []bound.Hypothesis) string {
	var words []string
	for _, h := range hypotheses {
		if h.Status != bound.Checked {
			words = append(words, h.Name+" "+string(h.Status))
		}
	}
	if words == nil {
		return "all hold"
	}
	return strings.Join(words, ", ")
}
