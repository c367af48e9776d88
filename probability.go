package tubular

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/tubular/tubular/internal/measure"
)

// A Rung is one way of finding a probability.
type Rung string

// The rungs that [Sampling.Skip] can leave out.
const (
	RungProved   Rung = "proved"
	RungSampled  Rung = "sampled"
	RungEstimate Rung = "estimate"
)

// Sampling holds the options that [Tube] and [Tail] share. Only the distribution
// has no default.
type Sampling struct {
	Distribution Distribution `json:"distribution"`
	Metric
	// Data, if not nil, names the features and gives ScaleBy its spreads.
	Data *Data `json:"-"`
	// Samples is the number of samples. Zero takes enough for a width of 0.01, or
	// fewer if so many could not be decided.
	Samples int64 `json:"samples"`
	// Confidence is that of each sampled interval by itself. Zero means 0.999.
	Confidence float64 `json:"confidence"`
	Seed       uint64  `json:"seed"`
	// Effort limits the work on hard samples, estimates and proved brackets.
	Effort Effort `json:"effort"`
	Skip   []Rung `json:"skip,omitempty"`
	Run    `json:"-"`
}

// A Probability is all that is known of the chance of one event.
type Probability struct {
	// Proved is set if the subject depends on at most three directions.
	Proved  *Span    `json:"proved,omitempty"`
	Sampled *Sampled `json:"sampled,omitempty"`
	// Estimate is set if samples fall in the event too seldom, or are too often undecided.
	Estimate *Estimate `json:"estimate,omitempty"`
}

// Sampled is an interval that holds a probability with the stated confidence.
type Sampled struct {
	Lower      float64 `json:"lower"`
	Upper      float64 `json:"upper"`
	Confidence float64 `json:"confidence"`
	Samples    int64   `json:"samples"`
	Inside     int64   `json:"inside"`    // proved to be in the event
	Undecided  int64   `json:"undecided"` // counted against both ends
}

// An Estimate has a standard error, but no guarantee.
type Estimate struct {
	Value  float64 `json:"value"`
	StdErr float64 `json:"stderr"`
	Method string  `json:"method,omitempty"`
}

// Flip is the chance that a model's class differs from that of the centre.
type Flip struct {
	Class     int    `json:"class"` // of the centre
	ClassName string `json:"class_name"`
	Probability
}

// A Picture shows the event of a result's first ε or t, in two variables. It is
// an illustration, and proves nothing.
type Picture struct {
	// Axes are the features drawn across and up, and Box their ranges in the input's units.
	Axes [2]int `json:"axes"`
	Box  Box    `json:"box"`
	// Rows run from the top down, with a character for each pixel: '*' on the
	// boundary, '#' elsewhere in the event, '.' outside it and '?' undecided.
	Rows []string `json:"rows"`
}

// Limits of a request.
const (
	maxLevels  = 1000
	maxSamples = 1e13
)

// resolve checks the options and fills in their defaults.
func (o *Sampling) resolve(s Subject, levels int) error {
	o.Confidence, o.Effort = cmp.Or(o.Confidence, 0.999), cmp.Or(o.Effort, EffortNormal)
	switch {
	case levels > maxLevels:
		return fmt.Errorf("%d values are over the limit of %d for one run", levels, maxLevels)
	case !(o.Confidence > 0 && o.Confidence < 1):
		return fmt.Errorf("--confidence %g: give a number strictly between 0 and 1, such as 0.999", o.Confidence)
	case o.Samples < 0 || o.Samples > maxSamples:
		return fmt.Errorf("--samples %d: the number of samples must be from 1 to %g", o.Samples, maxSamples)
	case workFactors[o.Effort] == 0:
		return fmt.Errorf("--effort %s: give fast, normal or max", o.Effort)
	}
	for _, rung := range o.Skip {
		if rung != RungProved && rung != RungSampled && rung != RungEstimate {
			return fmt.Errorf("--skip %s: give proved, sampled or estimate", rung)
		}
	}
	if slices.Contains(o.Skip, RungSampled) {
		o.Samples = 0
	}
	if err := o.Distribution.resolve(s.Inputs()); err != nil {
		return err
	}
	return errors.Join(o.Shard.check(), o.Metric.resolve(s.Inputs(), o.Data))
}

// workFactors multiply the limits on work.
var workFactors = map[Effort]float64{EffortFast: 0.1, EffortNormal: 1, EffortMax: 20}

// A ladder is the part of a result that tubes and tails share.
type ladder struct {
	levels  []Probability
	flip    *Flip
	picture *Picture
	slope   *measure.Slope
	partial bool
}

// climb solves a problem that [Sampling.problem] made, and records the number of samples.
func (o *Sampling) climb(ctx context.Context, s Subject, p *measure.Problem) ladder {
	if o.Samples == 0 && !slices.Contains(o.Skip, RungSampled) {
		o.Samples = p.Affordable(measure.DefaultSamples(o.Confidence))
	}
	a := p.Solve(ctx, measure.Plan{
		Samples: o.Samples, Shard: o.Shard.Index, Shards: max(o.Shard.Count, 1),
		Estimate: !slices.Contains(o.Skip, RungEstimate), Prove: !slices.Contains(o.Skip, RungProved),
		Threads: o.threads(), Progress: o.Progress,
	})
	l := ladder{slope: a.Slope, partial: a.Partial, picture: o.picture(s.Inputs(), a.Picture)}
	for _, f := range a.Levels {
		l.levels = append(l.levels, o.probability(f, a.Partial))
	}
	if a.Flip != nil {
		l.flip = &Flip{a.Class, s.info().ClassNames[a.Class], o.probability(*a.Flip, a.Partial)}
	}
	return l
}

func (o *Sampling) probability(f measure.Finding, partial bool) Probability {
	p := Probability{Sampled: o.sampled(f.Tally, partial)}
	if f.Proved != nil {
		p.Proved = &Span{Limit(f.Proved.Lo), Limit(f.Proved.Hi)}
	}
	if e := f.Estimate; e != nil {
		p.Estimate = &Estimate{e.Value, e.StdErr, e.Method}
	}
	return p
}

// sampled returns the interval of a tally, or nil if it is empty.
func (o *Sampling) sampled(t measure.Tally, partial bool) *Sampled {
	if t.Samples == 0 {
		return nil
	}
	lower, upper := t.Interval(measure.Risk(o.Confidence, o.Samples, partial && t.Samples < o.Samples))
	return &Sampled{lower, upper, o.Confidence, t.Samples, t.Inside, t.Undecided}
}

// picture restates a picture of steps in the units of n inputs.
func (o *Sampling) picture(n int, p *measure.Picture) *Picture {
	if p == nil {
		return nil
	}
	out := &Picture{Axes: [2]int(o.free(n)), Rows: p.Rows}
	for i, j := range out.Axes {
		centre := o.Distribution.center(n)[j]
		out.Box = append(out.Box, Range{centre + o.unit(j)*p.Lo[i], centre + o.unit(j)*p.Hi[i]})
		if math.IsInf(out.Box[i].Hi-out.Box[i].Lo, 0) {
			return nil
		}
	}
	return out
}

// A shardedLadder is a result whose samples can be shared out.
type shardedLadder interface {
	// probabilities returns those of the levels, then that of the flip if there is one.
	probabilities() []*Probability
}

// addShards sets each sampled interval of whole, a copy of shard 0, from the sum
// of all the shards' tallies.
func (o *Sampling) addShards(whole shardedLadder, shards []Result) error {
	targets := whole.probabilities()
	sums := make([]measure.Tally, len(targets))
	for _, shard := range shards {
		part, ok := shard.(shardedLadder)
		if !ok || len(part.probabilities()) != len(targets) {
			return fmt.Errorf("%s is damaged: it has the wrong number of results", shard.Head().name())
		}
		share := measure.ShardSamples(o.Samples, shard.Head().Shard.Index, shard.Head().Shard.Count)
		for i, p := range part.probabilities() {
			s := cmp.Or(p.Sampled, &Sampled{})
			if s.Samples != share || s.Inside < 0 || s.Undecided < 0 || s.Inside > share-s.Undecided {
				return fmt.Errorf("%s is damaged: its counts do not add up to its %d samples", shard.Head().name(), share)
			}
			sums[i] = sums[i].Add(measure.Tally{Samples: s.Samples, Inside: s.Inside, Undecided: s.Undecided})
		}
	}
	if !(o.Confidence > 0 && o.Confidence < 1) {
		return fmt.Errorf("%s is damaged: its confidence is %g", shards[0].Head().name(), o.Confidence)
	}
	for i, p := range targets {
		p.Sampled = o.sampled(sums[i], false)
	}
	return nil
}

// cloned returns a copy of a flip, which may be nil.
func (f *Flip) cloned() *Flip {
	if f == nil {
		return nil
	}
	return new(*f)
}

// after appends the flip's probability, if there is one, to a list.
func (f *Flip) after(list []*Probability) []*Probability {
	if f == nil {
		return list
	}
	return append(list, &f.Probability)
}
