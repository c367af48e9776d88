package onnx

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/tubular/tubular/internal/numeric/activation"
)

// Meaning is the unit of an output that is cut at a threshold.
type Meaning string

// The meanings. Only a Score's threshold is not a probability.
const (
	Logit          Meaning = "logit"
	Probability    Meaning = "probability"
	LogProbability Meaning = "log-probability"
	Score          Meaning = "score"
)

// Reading is the [Model.Reading] of a single output with this meaning.
func (m Meaning) Reading() string { return "the output is read as a " + string(m) }

// A probability may exceed 1 by leeway, which covers the weights of an average in
// float16, and the ε that is added before a logarithm. It may fall below 0 by
// noise alone, for σ(z) − 0.001 is a margin.
const (
	leeway = 2e-3
	noise  = 1e-6
)

func isProbability(s span) bool { return s.Lo >= -noise*s.Hi && s.Hi <= 1+leeway }

// meaningOf says what a value is, as far as its range and its last step show.
func (l *lowering) meaningOf(a scalar) Meaning {
	m, inner, ok := l.outermost(a)
	switch s := l.span(a); {
	case isProbability(s):
		return Probability
	case !ok || m.offset != l.zero:
	case m.act == activation.Softplus && l.add(m.gain, l.one) == l.zero,
		m.act == activation.Log && m.gain == l.one && isProbability(l.span(inner)):
		return LogProbability
	}
	return Logit
}

// doubt returns why the elements from first to last may not be logits, or "".
func (l *lowering) doubt(r reading, first, last int, sampled samples) string {
	s, several := l.hull(r.values[first:last+1]), last > first
	size := s.Mag()
	if !s.bounded() {
		size = 1
	}
	touchesZero := func(end float64) bool { return -noise*size <= end && end <= leeway*size }
	switch {
	case r.head != Logits && r.head != SingleLogit:
		return "comes from a softmax or another normalisation, and is not plainly a probability"
	case size > 0 && (touchesZero(s.Lo) || touchesZero(-s.Hi)) && (s.bounded() || !several):
		return fmt.Sprintf("never changes sign, as it runs from %.3g to %.3g", snapped(s.Lo, noise*size), snapped(s.Hi, noise*size))
	case !several && l.isScaledProbability(r.values[first], s):
		return fmt.Sprintf("looks like a percentage or points, as it runs from %.3g to %.3g", s.Lo, s.Hi)
	case !several && s.nonzero() && r.values[first].varies() && l.real(r.values[first]).base.mean:
		return fmt.Sprintf("looks like an expected value, as it runs from %.3g to %.3g", s.Lo, s.Hi)
	case !several && s.nonzero() && l.isSignedByDesign(r.values[first]):
		return fmt.Sprintf("never changes sign, as it runs from %.3g to %.3g", s.Lo, s.Hi)
	case s.Lo < 0 && s.Lo >= -leeway && s.Hi >= 1-noise && s.Hi <= 1+leeway:
		return "runs from just below 0 to 1"
	}
	return l.doubtOfSamples(r.values[first:last+1], first, sampled)
}

// isMerelySmall reports whether a, which stays in [0, 1], has nothing else of a probability: it is no
// sigmoid or share, and reaches neither ½ nor the threshold. It may as well be a rate, or a faint logit.
func (l *lowering) isMerelySmall(a scalar, threshold float64) bool {
	_, isSigmoid := l.logit(a)
	b, bare := l.bare(a)
	return a.varies() && !isSigmoid && (!bare || b.share == nil) && l.span(a).Hi < min(0.5, cmp.Or(threshold, 0.5))
}

// isScaledProbability reports whether a, whose range is s, is positive and looks like a probability in other
// units. Behind bounded units a probability never nears 0 or 1, so the ends of its range do not give it away.
func (l *lowering) isScaledProbability(a scalar, s span) bool {
	const percent, leastPoints = 100, 10
	if !s.positive() {
		return false
	}
	m, _, ok := l.outermost(a)
	return ok && m.act == activation.Sigmoid && math.Abs(m.gain.value().mid) >= leastPoints ||
		s.Hi <= percent*(1+leeway) && s.Contains(percent/2)
}

// isSignedByDesign reports whether a is a multiple of a probability, a rate or a logarithm, or a plain
// sum of such, with no bias. Its range would start at 0, were it not for bounded units before it.
func (l *lowering) isSignedByDesign(a scalar) bool {
	multiple := func(a scalar) bool {
		m, _, ok := l.outermost(a)
		return ok && m.offset == l.zero && slices.Contains([]activation.Func{activation.Sigmoid, activation.Softplus, activation.Exp, activation.Log}, m.act)
	}
	if sum, ok := l.bare(a); ok && len(sum.summands) > 1 {
		return !slices.ContainsFunc(sum.summands, func(v *varying) bool { return !multiple(scalar{s: v}) })
	}
	return multiple(a)
}

func snapped(x, noise float64) float64 {
	if math.Abs(x) <= noise {
		return 0
	}
	return x
}

// doubtOfSamples returns "" once a sample of the values, which start at element first, leaves [0, 1].
// However little of that range they cover, nothing else shows them to be logits.
func (l *lowering) doubtOfSamples(values []scalar, first int, sampled samples) string {
	for _, value := range values {
		l.formFor(value) // some samples are placed by its units
	}
	seen := false
	for output := range sampled {
		if slices.ContainsFunc(output[first:][:len(values)], func(y scalar) bool { return y.x < -noise || y.x > 1+leeway }) {
			return ""
		}
		seen = true
	}
	if seen {
		return "stays between 0 and 1 at every point tried, but is not proved to"
	}
	l.assemble(reading{scores: values, own: values}, &Model{}) // refuses what no option could mend
	return "is undefined or infinite at every point tried"
}

// complementary reports whether two outputs are probabilities that sum to 1 at every sample.
func complementary(sampled samples, meaning Meaning) bool {
	for output := range sampled {
		sum := output[0].x + output[1].x
		if meaning == LogProbability {
			sum = math.Exp(output[0].x) + math.Exp(output[1].x)
		}
		if math.Abs(sum-1) > 2*leeway {
			return false
		}
	}
	return true
}
