package onnx

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tubular/tubular/internal/message"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/numeric/interval"
)

// This file applies the options to the output that decides the class.

const adviceReadAs = "say what it is with `ReadAs: logit`, `ReadAs: probability` or `ReadAs: log-probability`, " +
	"or cut it in its own units with `ReadAs: score` and `Threshold`"

// applyRule returns the reading that the options ask for.
func (l *lowering) applyRule(r reading, o Options, sampled samples) reading {
	switch {
	case r.head == LabelOnly && (o.SmallestWins || o.Threshold != 0 || o.Output != nil || o.ReadAs != ""):
		badOption("`%s` does not apply: this model makes its own decision. Export it up to its logits or costs", o.firstSet())
	case o.Output != nil && len(r.values) == 1:
		badOption("`Output` chooses among several outputs, and this model has one")
	case o.Output != nil:
		k, err := o.Output(r.classNames())
		if err != nil {
			panic(refusal{err})
		}
		r.labels = nil
		return l.ruleOfOne(r, k, o, sampled)
	case len(r.values) == 1:
		return l.ruleOfOne(r, 0, o, sampled)
	case o.Threshold != 0 && len(r.scores) != 2:
		badOption("`Threshold` needs a model with two classes, and this one has %d; `Output` sets one against the rest", len(r.scores))
	case o.Threshold != 0:
		return l.ruleOfTwo(r, o, sampled)
	case r.head == Sigmoids:
		r.warnings = append(r.warnings, "the model has one sigmoid for each class, and the largest is taken to win; "+
			"if each is a yes-or-no answer, study one at a time with `Output`")
	}
	return r
}

// firstSet names an option that is not at its default.
func (o Options) firstSet() string {
	names := []string{"Threshold", "SmallestWins", "Output", "ReadAs"}
	return names[slices.Index([]bool{o.Threshold != 0, o.SmallestWins, o.Output != nil, true}, true)]
}

// ruleOfOne makes element k of the output a binary model.
func (l *lowering) ruleOfOne(whole reading, k int, o Options, sampled samples) reading {
	meaning := cmp.Or(o.ReadAs, l.meaningOf(whole.values[k]))
	switch {
	case o.ReadAs != "":
	case meaning == Logit:
		if why := l.doubt(whole, k, k, sampled); why != "" {
			badOption("`ReadAs` is needed: the output %s, so it is not taken for a logit; %s", why, adviceReadAs)
		}
	case meaning == Probability && l.isMerelySmall(whole.values[k], o.Threshold):
		badOption("`ReadAs` is needed: the output never exceeds %.3g, so it is not taken for a probability; %s", l.span(whole.values[k]).Hi, adviceReadAs)
	}
	r := l.readSingle(whole.values, k, meaning)
	r.outputs, r.labels, r.warnings = whole.outputs, whole.labels, whole.warnings
	if len(whole.values) > 1 {
		r.description = fmt.Sprintf("output %d alone is read, as a %s", k, meaning)
	}
	if o.Threshold != 0 {
		l.cutAt(&r, k, meaning, o.Threshold)
	}
	l.warnIfNeverCrossed(&r, l.span(r.values[k]), o.Threshold)
	if o.SmallestWins {
		rank := r.rank
		r.scores = oriented(l, true)(r.scores)
		r.rank = func(output []scalar) []scalar { return oriented(plain{}, true)(rank(output)) }
	}
	return r
}

// ruleOfTwo puts a threshold on the probability of the second of two classes.
func (l *lowering) ruleOfTwo(r reading, o Options, sampled samples) reading {
	meaning := l.meaningOf(r.values[1])
	if meaning != l.meaningOf(r.values[0]) {
		meaning = Logit
	}
	switch {
	case o.ReadAs != "":
		meaning = o.ReadAs
	case meaning == Logit:
		if why := l.doubt(r, 0, 1, sampled); why != "" {
			badOption("`Threshold` needs to know what the output is: it %s; %s", why, adviceReadAs)
		}
	case !complementary(sampled, meaning):
		badOption("`Threshold`: the model's two probabilities do not sum to 1; choose one with `Output`")
	}
	r.squash, r.saturates = nil, false
	if meaning != Logit {
		l.cutAt(&r, 1, meaning, o.Threshold)
		r.description = fmt.Sprintf("the second output is read as a %s", meaning)
		l.warnIfNeverCrossed(&r, l.span(r.values[1]), o.Threshold)
		return r
	}
	cut := cutOff(Logit, o.Threshold)
	r.meaning, r.description = Logit, "the two outputs are read as logits"
	r.scores = []scalar{r.values[0], l.binary(opSub, r.values[1], cut.scalar())}
	r.rank = func(output []scalar) []scalar { return []scalar{output[0], number(output[1].x - cut.mid)} }
	l.warnIfNeverCrossed(&r, l.span(l.binary(opSub, r.values[1], r.values[0])), o.Threshold)
	return r
}

// cutAt lets class 1 win where element k of the output passes the threshold.
func (l *lowering) cutAt(r *reading, k int, meaning Meaning, threshold float64) {
	cut := cutOff(meaning, threshold)
	margin := l.binary(opSub, r.values[k], cut.scalar())
	if meaning != Logit {
		margin = l.above(r.values[k], cut)
	}
	r.meaning, r.scores = meaning, []scalar{number(0), margin}
	r.rank = func(output []scalar) []scalar { return []scalar{number(cut.mid), output[k]} }
}

// cutOff returns the threshold in an output's units. It also covers the decimal
// that the threshold was rounded from. Zero is the default.
func cutOff(meaning Meaning, threshold float64) ball {
	p := ballOf(interval.Rounded(threshold))
	switch {
	case meaning == Score && threshold == 0:
		return ball{}
	case threshold == 0 || threshold == 0.5:
		p = ball{mid: 0.5}
	}
	logit, ok := inverse(activation.Sigmoid, p)
	switch {
	case meaning == Score && p.finite():
		return p
	case !ok:
		badOption("`Threshold` is %v, and a probability must lie strictly between 0 and 1, and not too near either", threshold)
	case meaning == Logit:
		return logit
	case meaning == LogProbability:
		return p.log()
	}
	return p
}

// warnIfNeverCrossed says so if every input has the same class.
func (l *lowering) warnIfNeverCrossed(r *reading, s span, threshold float64) {
	switch cut := cutOff(r.meaning, threshold).interval(); {
	case s.Lo < cut.Lo && s.Hi > cut.Hi:
	case r.meaning == Logit && cut.Mag() == 0 && r.pick >= 0:
		r.warnings = append(r.warnings, "the output is read as a logit, with class 1 above 0, but it never changes sign; if it is not a logit, set `ReadAs`")
	default:
		r.warnings = append(r.warnings, fmt.Sprintf("the values are read as a %s, and never cross the threshold; if they are something else, set `ReadAs`", r.meaning))
	}
}

func badOption(format string, args ...any) { panic(refusal{message.BadOption(format, args...)}) }
