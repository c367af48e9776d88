package phrase

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/tubular/tubular"
	"github.com/tubular/tubular/bound"
)

// Chances is a result of tube or of tail, as the terminal and the page show it.
type Chances struct {
	Subject tubular.SubjectInfo
	Options *tubular.Sampling
	Levels  []Level
	Flip    *tubular.Flip
	Picture *tubular.Picture
	// Weak is δ, or 0.
	Weak float64
}

// A Level is what is known at one ε or t.
type Level struct {
	At     float64
	Bounds []bound.Applied
	tubular.Probability
}

// TubeChances returns the view of a tube.
func TubeChances(r *tubular.TubeResult) *Chances {
	c := &Chances{Subject: r.Subject, Options: &r.Options.Sampling, Flip: r.Flip, Picture: r.Picture}
	for _, level := range r.Results {
		c.Levels = append(c.Levels, Level{level.Eps, level.Bounds, level.Probability})
	}
	return c
}

// TailChances returns the view of a tail.
func TailChances(r *tubular.TailResult) *Chances {
	c := &Chances{Subject: r.Subject, Options: &r.Options.Sampling, Flip: r.Flip, Picture: r.Picture, Weak: r.Options.Weak}
	for _, level := range r.Results {
		c.Levels = append(c.Levels, Level{level.T, level.Bounds, level.Probability})
	}
	return c
}

// FlipLevel returns the flip as one more level.
func (c *Chances) FlipLevel() Level {
	l := Level{Probability: c.Flip.Probability}
	if c.Flip.Bounds != nil {
		l.Bounds = *c.Flip.Bounds
	}
	return l
}

// BestBound returns the first of some bounds, listed best first, that assumes nothing unproved.
func BestBound(bounds []bound.Applied) (best bound.Applied, ok bool) {
	i := slices.IndexFunc(bounds, func(b bound.Applied) bool { return len(b.Assumes) == 0 })
	if i < 0 {
		return best, false
	}
	return bounds[i], true
}

// Cells prints the answers side by side: proved, sampled, the undecided samples,
// the estimate and the best bound. Those that are missing are empty.
func (l Level) Cells() []string {
	cells := make([]string, 5)
	if l.Proved != nil {
		cells[0] = Chance(float64(l.Proved.Lower), float64(l.Proved.Upper))
	}
	if s := l.Sampled; s != nil {
		if cells[1] = Chance(s.Lower, s.Upper); s.Undecided > 0 {
			cells[2] = strconv.FormatInt(s.Undecided, 10)
		}
	}
	if l.Estimate != nil {
		cells[3] = WithError(l.Estimate)
	} else if l.EstimateWithheld != "" {
		cells[3] = "withheld"
	}
	if b, ok := BestBound(l.Bounds); ok && b.Vacuous {
		cells[4] = "vacuous"
	} else if ok {
		cells[4] = BoundText(b)
	}
	return cells
}

// Chance prints a range of probabilities, rounded outward.
func Chance(lower, upper float64) string {
	if lower == upper && (lower == 0 || lower == 1) {
		return Exactly(lower)
	}
	return Down(lower) + " to " + Up(upper)
}

// Notes returns the sentences that say how to read the cells of some levels.
func (c *Chances) Notes(levels ...Level) (notes []string) {
	say := func(is func(Level) bool, format string, args ...any) {
		if text := fmt.Sprintf(format, args...); slices.ContainsFunc(levels, is) && !slices.Contains(notes, text) {
			notes = append(notes, text)
		}
	}
	if len(levels) > 0 && levels[0].Sampled != nil {
		s := levels[0].Sampled
		notes = append(notes, fmt.Sprintf("Each sampled interval holds with confidence %s, from %s.", Exactly(s.Confidence), Counted(int(s.Samples), "sample")))
	}
	more := "; --effort max may settle more"
	if c.Options.Effort == tubular.EffortMax {
		more = ""
	}
	if c.Weak != 0 {
		notes = append(notes, "Proof reaches the weak condition number only from above, so the lower ends are 0.")
	} else {
		say(func(l Level) bool { return l.Sampled != nil && l.Sampled.Undecided > l.Sampled.Samples/100 },
			"Samples that no proof settled count against both ends%s.", more)
	}
	say(func(l Level) bool { return l.Estimate != nil }, "An estimate has no guarantee; ± is one standard error.")
	for _, level := range levels {
		say(func(Level) bool { return level.EstimateWithheld != "" }, "An estimate is withheld: %s.", level.EstimateWithheld)
	}
	return notes
}

// CroftonSource says what the size of a boundary was estimated from.
func CroftonSource(c *tubular.Crofton) string {
	if c.Slope.Method == "lines" {
		return "lines aimed at it"
	}
	return Counted(c.Lines, "random line")
}
