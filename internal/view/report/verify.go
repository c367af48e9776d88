package report

import (
	"fmt"
	"strconv"

	"github.com/tubular/tubular"
	"github.com/tubular/tubular/internal/view/chart"
	"github.com/tubular/tubular/internal/view/phrase"
)

func (p *page) verify(r *tubular.VerifyResult) {
	p.Verdict = map[tubular.Answer]string{
		tubular.AnswerUnsat:   "The property holds.",
		tubular.AnswerSat:     "The property fails.",
		tubular.AnswerUnknown: "The property is neither proved nor refuted.",
	}[r.Answer]
	p.say("%s", phrase.Evidence(r))
	k := proved
	if r.Answer == tubular.AnswerUnknown {
		k = counted
	}
	p.stat(k, "Answer", string(r.Answer), "a property describes the unsafe case")
	if r.Property.Boxes > 1 {
		p.stat(proved, "Safe boxes", strconv.Itoa(r.Property.Proved), fmt.Sprintf("of %d", r.Property.Boxes))
	}
	for _, warning := range r.Warnings {
		p.notice("%s", phrase.Sentence(warning))
	}
	if c := r.Counterexample; c != nil {
		if p.holds("a counterexample, and the box that it lies in"); !p.Redact {
			p.placeInBox(c)
			p.counterexample(c)
		}
	}
	p.fact("Model", phrase.Counted(r.Property.Inputs, "input")+" → "+phrase.Counted(r.Property.Outputs, "output"))
	p.command(tubular.SubjectInfo{})
}

// placeInBox draws how far along its range each free input lies, if there are few enough to name.
func (p *page) placeInBox(c *tubular.Counterexample) {
	const most = 30
	var names []string
	var points []chart.Point
	for j := len(c.Inputs) - 1; j >= 0; j-- {
		if side := c.Box[j]; side.Lo < side.Hi {
			points = append(points, chart.Point{(c.Inputs[j] - side.Lo) / (side.Hi - side.Lo), float64(len(names))})
			names = append(names, fmt.Sprint("X_", j))
		}
	}
	if len(names) == 0 || len(names) > most {
		return
	}
	drawing := chart.New(chart.Percent("Place in its range"), chart.Names("", names))
	drawing.Aspect = max(0.4, 0.045*float64(len(names)))
	for _, at := range points {
		drawing.Lines("axis", []chart.Point{{0, at[1]}, {1, at[1]}})
	}
	drawing.Markers("attacked", chart.Dot, 4, points...)
	p.chart("Where the counterexample lies", drawing, "0% is an input's lower bound, and 100% its upper. Fixed inputs are left out.", drawn)
}

func (p *page) counterexample(c *tubular.Counterexample) {
	outputs := newTable(words("Output"), numbers("Value", ""))
	for k, y := range c.Outputs {
		outputs.row(fmt.Sprint("Y_", k), signed(phrase.Value(y)))
	}
	p.table("Its outputs", outputs, "They are computed in double precision.")
	inputs := newTable(words("Input"), numbers("Value", ""), numbers("From", ""), numbers("To", ""))
	for j, x := range c.Inputs {
		inputs.row(fmt.Sprint("X_", j), signed(phrase.Exactly(x)), signed(phrase.Value(c.Box[j].Lo)), signed(phrase.Value(c.Box[j].Hi)))
	}
	p.table("Its inputs", inputs, "They are numbered as in the flattened input.").Wide = true
}
