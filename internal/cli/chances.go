package cli

import (
	"slices"

	"github.com/tubular/tubular"
	"github.com/tubular/tubular/internal/view/phrase"
)

var chanceColumns = []string{"proved", "sampled", "undecided", "estimate", "best bound"}

// chances prints the probabilities of tube or tail, with the numbers that help
// first. The levels are those of the flag with this name.
func (p *page) chances(c *phrase.Chances, name string, shard tubular.Shard) {
	p.note("%s", phrase.Distribution(c.Options, c.Subject.Inputs, false))
	p.blank()
	lines := [][]string{slices.Concat([]string{name}, chanceColumns)}
	for _, l := range c.Levels {
		lines = append(lines, slices.Concat([]string{phrase.Exactly(l.At)}, l.Cells()))
	}
	lines = withoutEmptyColumns(lines)
	p.table(lines[0], lines[1:])
	p.blank()
	notes := c.Notes(c.Levels...)
	for _, note := range notes {
		p.note("%s", note)
	}
	if shard.Count > 1 {
		p.note("This is shard %v alone: run each shard with --json, and merge them.", shard)
	}

	if c.Flip != nil {
		p.flip(c, notes)
	} else if c.Subject.Formula == "" {
		p.note("No class can be proved to win at the centre, so there is no chance of a flip to give.")
	}
}

// flip prints the chance of a flip, and the notes on it that have not been said.
func (p *page) flip(c *phrase.Chances, said []string) {
	p.heading("The chance that the class differs from the centre's, which is %s", c.Flip.ClassName)
	if lines := withoutEmptyColumns([][]string{chanceColumns, c.FlipLevel().Cells()}); len(lines[0]) > 0 {
		p.table(lines[0], lines[1:])
	}
	for _, note := range c.Notes(c.FlipLevel()) {
		if !slices.Contains(said, note) {
			p.note("%s", note)
		}
	}
	p.note("%s", phrase.Sentence(c.Subject.Rule))
}

// theoremsAt prints every theorem for the first few levels.
func (p *page) theoremsAt(levels []phrase.Level, name string) {
	const mostShown = 2
	for i, l := range levels {
		switch {
		case len(l.Bounds) == 0:
			p.blank()
			p.note("No theorem's bound applies to this subject and distribution.")
			return
		case i == mostShown:
			p.note("The bounds at every %s are in the output of --json.", name)
			return
		}
		p.heading("Theorems at %s = %s", name, phrase.Exactly(l.At))
		p.bounds(l.Bounds)
	}
}
