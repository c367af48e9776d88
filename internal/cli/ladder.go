package cli

import (
	"slices"
	"strconv"

	"github.com/tubular/tubular"
	"github.com/tubular/tubular/bound"
	"github.com/tubular/tubular/internal/view/phrase"
)

// A ladder is what the pages of tube and tail have in common.
type ladder struct {
	name    string // of the level: eps or t
	header  *tubular.Header
	subject tubular.SubjectInfo
	options *tubular.Sampling
	rungs   []rung
	flip    *tubular.Flip
	weak    bool
}

type rung struct {
	level  float64
	bounds []bound.Applied
	tubular.Probability
}

// ladder prints the probabilities, with the numbers that help first.
func (p *page) ladder(l *ladder) {
	p.note("%s", phrase.Distribution(l.options, l.subject.Inputs, false))
	p.blank()
	lines := [][]string{{l.name, "proved", "sampled", "undecided", "estimate", "best bound"}}
	for _, r := range l.rungs {
		best := ""
		if len(r.bounds) > 0 {
			if best = phrase.BoundText(r.bounds[0]); r.bounds[0].Vacuous {
				best = "vacuous"
			}
		}
		lines = append(lines, slices.Concat([]string{phrase.Exactly(r.level)}, probabilityCells(r.Probability), []string{best}))
	}
	lines = withoutEmptyColumns(lines)
	p.table(lines[0], lines[1:])
	p.blank()
	p.ladderNotes(l)

	if l.flip != nil {
		p.heading("The chance that the class is not %s, as at the centre", l.flip.ClassName)
		lines = withoutEmptyColumns([][]string{{"proved", "sampled", "undecided", "estimate"}, probabilityCells(l.flip.Probability)})
		p.table(lines[0], lines[1:])
		p.note("%s", phrase.Sentence(l.subject.Rule))
	} else if l.subject.Formula == "" {
		p.note("No class can be proved to win at the centre, so there is no chance of a flip to give.")
	}
}

func probabilityCells(p tubular.Probability) []string {
	cells := make([]string, 4)
	if p.Proved != nil {
		cells[0] = phrase.Span(*p.Proved)
	}
	if s := p.Sampled; s != nil {
		cells[1] = phrase.Down(s.Lower) + " to " + phrase.Up(s.Upper)
		if s.Undecided > 0 {
			cells[2] = strconv.FormatInt(s.Undecided, 10)
		}
	}
	if p.Estimate != nil {
		cells[3] = phrase.WithError(p.Estimate)
	}
	return cells
}

func (p *page) ladderNotes(l *ladder) {
	if len(l.rungs) == 0 {
		return
	}
	some := func(is func(rung) bool) bool { return slices.ContainsFunc(l.rungs, is) }
	if s := l.rungs[0].Sampled; s != nil {
		p.note("Each sampled interval holds with confidence %s, from %s.", phrase.Exactly(s.Confidence), phrase.Counted(int(s.Samples), "sample"))
	}
	switch {
	case l.weak:
		p.note("Proof reaches the weak condition number only from above, so the lower ends are 0.")
	case some(func(r rung) bool { return r.Sampled != nil && r.Sampled.Undecided > r.Sampled.Samples/100 }):
		p.note("Samples that no proof settled count against both ends%s.", moreEffort(l.options.Effort))
	}
	if some(func(r rung) bool { return r.Estimate != nil }) {
		p.note("An estimate has no guarantee; ± is one standard error.")
	}
	if l.header.Shard.Count > 1 {
		p.note("This is shard %v alone: run each shard with --json, and merge them.", l.header.Shard)
	}
}

func moreEffort(e tubular.Effort) string {
	if e == tubular.EffortMax {
		return ""
	}
	return "; --effort max may settle more"
}

// ladderBounds prints every theorem for the first few levels.
func (p *page) ladderBounds(l *ladder) {
	const mostShown = 2
	for i, r := range l.rungs {
		switch {
		case len(r.bounds) == 0:
			p.blank()
			p.note("No theorem's bound applies to this subject and distribution.")
			return
		case i == mostShown:
			p.note("The bounds at every %s are in the output of --json.", l.name)
			return
		}
		p.heading("Theorems at %s = %s", l.name, phrase.Exactly(r.level))
		p.bounds(r.bounds)
	}
}
