package cli

import (
	"github.com/tubular/tubular/bound"
	"github.com/tubular/tubular/internal/view/phrase"
)

// bounds adds a table of bounds on one quantity, or nothing if there are none.
func (p *page) bounds(list []bound.Applied) {
	var rows [][]string
	for _, b := range list {
		rows = append(rows, []string{b.ID, phrase.BoundText(b), b.Source, phrase.Unmet(b.Hypotheses)})
	}
	if rows != nil {
		p.table([]string{"bound", "at most", "source", "hypotheses"}, rows)
	}
}
