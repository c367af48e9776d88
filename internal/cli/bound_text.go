package cli

import (
	"github.com/tubular/tubular"
	"github.com/tubular/tubular/bound"
	"github.com/tubular/tubular/internal/numeric/magnitude"
	"github.com/tubular/tubular/internal/view/phrase"
)

func (p *page) statements(all []bound.Statement) {
	var paper, ours, conjectures [][]string
	for _, s := range all {
		switch row := []string{s.ID, s.Summary, s.Source}; {
		case s.Kind == bound.Conjecture:
			conjectures = append(conjectures, row)
		case s.Ours():
			ours = append(ours, row)
		default:
			paper = append(paper, row)
		}
	}
	p.heading("From the paper")
	p.table(nil, paper)
	p.heading("Our extensions (proved, but not refereed)")
	p.table(nil, ours)
	p.heading("Conjectures (not bounds)")
	p.table(nil, conjectures)
	p.blank()
	p.note("'tubular bound ID --help' gives the formula and its inputs.")
}

func (p *page) statementTitle(s bound.Statement) {
	source := s.Source
	if s.Ours() {
		source += "; not refereed"
	}
	p.heading("%s: %s (%s)", s.ID, s.Summary, source)
	p.blank()
}

// statement is the help for one id.
func (p *page) statement(s bound.Statement) {
	p.statementTitle(s)
	p.paragraph("%s", s.Formula)
	p.blank()
	p.note("T(s) = s(s−1)/2, u = ε/ρ, and C(n,j) is a binomial coefficient.")
	var rows [][]string
	for _, in := range s.Inputs {
		name := in.Name
		if in.Optional {
			name += " (optional)"
		}
		rows = append(rows, []string{name, in.Meaning, in.Range})
	}
	p.heading("Inputs")
	p.table(nil, rows)
	p.conditions(s)
	p.heading("Example")
	p.line("  tubular bound %s %s", s.ID, s.Example)
}

func (p *page) conditions(s bound.Statement) {
	p.blank()
	if s.Kind == bound.Conjecture {
		p.paragraph("This is a conjecture, not a bound.")
	}
	for _, h := range s.Hypotheses {
		p.paragraph("Assumes [%s]: %s.", h.Name, h.Text)
	}
	if s.Note != "" {
		p.note("%s", s.Note)
	}
}

func (p *page) bound(r *tubular.BoundResult) {
	s, _ := bound.Lookup(r.ID) // it was just evaluated
	p.statementTitle(s)
	upward := r.ID != "break-even"
	logarithm := func(x float64) string {
		if upward {
			return phrase.Outward(x, 10, +1)
		}
		return phrase.Outward(x, 10, -1)
	}
	if r.Sweep == nil {
		p.boundValue(r.Applied, logarithm)
	} else {
		rows := boundTable(r, logarithm)
		for _, row := range rows[1:] {
			if r.Sweep.Rows[0].Value.Fields == nil && len(row[1]) > 12 {
				row[1] = magnitude.Shorten(row[1], 7, upward)
			}
		}
		p.table(rows[0], rows[1:])
	}
	p.conditions(s)
	p.trim()
}

func (p *page) boundValue(a bound.Applied, logarithm func(float64) string) {
	switch {
	case a.Value.Fields != nil:
		for _, f := range a.Value.Fields {
			p.line("  %s = %s", f.Name, f.Text())
		}
	case a.Vacuous:
		p.line("  probability ≤ 1 (vacuous: the formula gives %s)", a.Value)
	case a.Confidence != 0:
		p.line("  probability ≤ %s, with confidence %s", a.Value, phrase.Exactly(a.Confidence))
	case a.Kind == bound.Probability || a.Kind == bound.Count:
		p.line("  %s ≤ %s", a.Kind, a.Value)
	default:
		p.line("  value = %s", a.Value)
	}
	if a.Log10 != nil && (*a.Log10 > 9 || *a.Log10 < -100) {
		p.line("  log10 = %s", logarithm(*a.Log10))
	}
}

// trim drops an empty last line.
func (p *page) trim() {
	if last := len(p.lines) - 1; last >= 0 && p.lines[last] == "" {
		p.lines = p.lines[:last]
	}
}
