package phrase

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tubular/tubular"
	"github.com/tubular/tubular/bound"
	"github.com/tubular/tubular/internal/numeric/magnitude"
)

// Span prints a proved bracket, rounded outward. Of an exact one, whose ends
// agree far beyond the digits shown, it prints the lower.
func Span(s tubular.Span) string {
	lower, upper := Down(float64(s.Lower)), Up(float64(s.Upper))
	switch {
	case s.Upper <= s.Lower*(1+2e-6):
		return lower
	case !s.Upper.Finite():
		return "at least " + lower
	}
	return lower + " to " + upper
}

// DistanceSpan is span, with the largest float shown as what it stands for.
func DistanceSpan(s tubular.Span) string {
	if s.Lower > 1e307 {
		return "infinite"
	}
	return Span(s)
}

// Nearness says in a sentence what a distance means under these options.
func Nearness(o *tubular.DistanceOptions) string {
	s := "Distances are Euclidean"
	switch o.Norm {
	case tubular.NormMax:
		s = "A distance is the largest change in any one feature"
	case tubular.NormSum:
		s = "A distance is the sum of the changes in all features"
	}
	frozen, scaled := -heldFeatures(o.Applied), false
	for _, unit := range o.Scale {
		if unit == 0 {
			frozen++
		}
		scaled = scaled || unit != 0 && unit != 1
	}
	switch {
	case o.ScaleBy == "std":
		s += ", in standard deviations of each feature"
	case o.ScaleBy == "range":
		s += ", as a share of each feature's range"
	case scaled:
		s += ", in the units given by --scale"
	default:
		s += ", in the units of the model's input"
	}
	if frozen > 0 {
		s += ", with " + Counted(frozen, "feature") + " held fixed"
	}
	if len(o.Domain) == 1 {
		s += ", within " + strings.ReplaceAll(boxText(o.Domain), Exactly(math.MaxFloat64), "inf")
	} else if o.DomainBy != "" && o.Ranges == nil {
		s += ", within the range of the data"
	} else if o.Domain != nil {
		s += ", within the domain"
	}
	if o.To != nil {
		s += ", to where " + strings.Join(o.To, " or ") + " wins"
	}
	return s + "." + validity(o.Applied)
}

// Outcome tells a requirement that is met from one that is refuted or undecided.
func Outcome(need tubular.RequirementOutcome, effort tubular.Effort) string {
	what := fmt.Sprintf("%.10g%% of the rows", 100*need.Share)
	if need.Class != "" {
		what += " of class " + need.Class
	}
	if need.Column != "" {
		what += " with " + need.Column + "=" + need.Value
	}
	what += " at ε = " + Radius(need.Eps)
	counts := fmt.Sprintf("%d of %d proved, %d needed", need.Proved, need.Total, need.Needed)
	switch {
	case need.Met:
		return fmt.Sprintf("%s is met: %s", what, counts)
	case need.Total == 0:
		return what + " cannot be judged: there is no such row"
	case need.Refuted:
		return fmt.Sprintf("%s is refuted: %s, and %d attacked", what, counts, need.Attacked)
	}
	text := fmt.Sprintf("%s is undecided: %s", what, counts)
	open := need.Undecided - need.Skipped - need.Undefined
	if open > 0 {
		text += fmt.Sprintf(", and %d still open", open)
	}
	if need.Skipped > 0 {
		text += fmt.Sprintf(", and %s skipped", Counted(need.Skipped, "row"))
	}
	if need.Undefined > 0 {
		text += fmt.Sprintf(", and %s where the model is undefined", Counted(need.Undefined, "row"))
	}
	if effort != tubular.EffortFull && need.Proved+open >= need.Needed {
		text += "; --effort " + map[bool]string{false: "max", true: "full"}[effort == tubular.EffortMax] + " may settle it"
	}
	return text
}

// Population says what an audit's count at one radius means for the population, and on what assumption.
func Population(r *tubular.AuditResult, at tubular.AtRadius) string {
	const parts = 1000 // of which the share is a whole number, rounded down
	claim := WordsFor(r.Subject).Keeps
	if r.Options.To != nil {
		claim = "stays clear of " + strings.Join(r.Options.To, " and ")
	}
	if r.Data.Labelled {
		claim = "is correct and " + claim
	}
	assumed := "the rows are an independent sample"
	switch {
	case slices.ContainsFunc(r.Files, func(f tubular.File) bool { return f.Role == "scale" }):
	case r.Options.ScaleBy != "" && r.Options.DomainBy != "":
		assumed += " and their spreads and ranges are taken as fixed"
	case r.Options.ScaleBy != "":
		assumed += " and their spreads are taken as fixed"
	case r.Options.DomainBy != "":
		assumed += " and their ranges are taken as fixed"
	}
	return fmt.Sprintf("If %s, at least %s of the population %s within ε = %s, with confidence %s.",
		assumed, Percent(int(at.Population.Lower*parts), parts), claim, Radius(at.Eps), Exactly(at.Population.Confidence))
}

// WithError prints an estimate and its standard error.
func WithError(e *tubular.Estimate) string {
	return About(e.Value) + " ± " + strconv.FormatFloat(e.StdErr, 'g', 2, 64)
}

// Distribution describes the random point.
func Distribution(o *tubular.Sampling, inputs int, hideCentre bool) string {
	const mostShown = 4
	d, centre := o.Distribution, "the origin"
	if len(d.Center) > mostShown || hideCentre && d.Center != nil {
		centre = "the given centre"
	} else if d.Center != nil {
		centre = "(" + Joined(d.Center, ", ", About) + ")"
	}
	text := fmt.Sprintf("X is uniform in the ball of radius %s about %s", Exactly(d.Ball), centre)
	switch {
	case d.Gauss != 0:
		text = fmt.Sprintf("X is Gaussian about %s with standard deviation %s", centre, Exactly(d.Gauss))
	case len(d.Box) > mostShown:
		text = "X is uniform in the given box about " + centre
	case d.Box != nil:
		text = fmt.Sprintf("X is uniform in the box %s about %s", boxText(d.Box), centre)
	}
	free, scaled := inputs, false
	for _, unit := range o.Scale {
		if scaled = scaled || unit != 0 && unit != 1; unit == 0 {
			free--
		}
	}
	text += ", in " + Counted(free, "dimension") + "."
	if scaled {
		text += " The step and all distances are in scaled units."
	}
	return text
}

// BoundText prints a bound's value briefly, rounded up.
func BoundText(b bound.Applied) string {
	text := b.Value.Number
	if b.Kind != bound.Count || len(text) > 12 {
		text = magnitude.Shorten(text, Digits, true)
	}
	if b.Vacuous {
		return "1 (vacuous: " + text + ")"
	}
	if b.Confidence != 0 {
		return text + ", with confidence " + Exactly(b.Confidence)
	}
	return text
}

// Unmet names the hypotheses that are not checked.
func Unmet(hypotheses []bound.Hypothesis) string {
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

// ProvedDigits prints the most digits to which every number in the range rounds.
func ProvedDigits(r tubular.Range) string {
	for digits := 14; digits >= 2 && r.Lo != r.Hi; digits-- {
		if lo := fmt.Sprintf("%#.*g", digits, r.Lo); lo == fmt.Sprintf("%#.*g", digits, r.Hi) {
			return strings.TrimSuffix(lo, ".")
		}
	}
	switch {
	case r.Lo == r.Hi:
		return Exactly(r.Lo)
	case r.Lo <= 0 && 0 <= r.Hi:
		return "0 ± " + Outward(max(-r.Lo, r.Hi), 1, +1)
	}
	return RangeText(r)
}

// RangeText prints a range outward, with digits enough to show its width.
func RangeText(r tubular.Range) string {
	digits := min(17, max(Digits, 2+math.Log10(max(math.Abs(r.Lo), math.Abs(r.Hi))/max(r.Hi-r.Lo, math.SmallestNonzeroFloat64))))
	return Outward(r.Lo, int(digits), -1) + ":" + Outward(r.Hi, int(digits), +1)
}

// ExactlyOrAtLeast introduces a count, which is only a minimum unless its search was complete.
func ExactlyOrAtLeast(complete bool) string {
	if complete {
		return "Exactly"
	}
	return "At least"
}

// ClosedCount gives the number of closed components, which is only a minimum while
// boxes are undecided.
func ClosedCount(r *tubular.ComponentsResult) string {
	if r.Complete {
		return fmt.Sprintf("%d of them closed", r.Closed)
	}
	return fmt.Sprintf("at least %d of them closed", r.Closed)
}

func boxText(b tubular.Box) string {
	return Joined(b, ",", func(r tubular.Range) string { return Exactly(r.Lo) + ":" + Exactly(r.Hi) })
}

// Answer prints the class and the distance of one side of a comparison.
func Answer(a tubular.RowAnswer) []string {
	class, distance := a.ClassName, DistanceSpan(tubular.Span{Lower: tubular.Limit(a.Lower), Upper: a.Upper})
	if a.Correct != nil && !*a.Correct {
		class += " (wrong)"
	}
	if a.Status == tubular.StatusNotRun {
		distance = "not run"
	}
	if a.Status == tubular.StatusUndefined {
		class, distance = "none", "undefined"
	}
	return []string{class, distance}
}

// Surviving prints the share of rows that no attack reaches. It is rounded up, unless
// it is the proved share itself, which must not print as two numbers.
func Surviving(n tubular.Counts) string {
	if n.Undecided == 0 {
		return Percent(n.Proved, n.Total)
	}
	return PercentUp(n.Total-n.Attacked, n.Total)
}
