package prob

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/tubular/tubular/bound"
	"github.com/tubular/tubular/internal/dataset"
	"github.com/tubular/tubular/internal/measure"
	"github.com/tubular/tubular/internal/message"
	"github.com/tubular/tubular/internal/model"
	"github.com/tubular/tubular/internal/request"
	"github.com/tubular/tubular/result"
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
	dataset.Metric
	// Data, if not nil, names the features and gives ScaleBy its spreads.
	Data *dataset.Data `json:"-"`
	// Samples is the number of samples. Zero takes enough for a width of 0.01, or
	// fewer if so many could not be decided.
	Samples int64 `json:"samples"`
	// Confidence is that of each sampled interval by itself. Zero means 0.999.
	Confidence float64 `json:"confidence"`
	Seed       uint64  `json:"seed"`
	// Effort limits the work on hard samples, estimates and proved brackets.
	Effort      request.Effort `json:"effort"`
	Skip        []Rung         `json:"skip,omitempty"`
	request.Run `json:"-"`
}

// A Probability is all that is known of the chance of one event.
type Probability struct {
	// Proved is set if the subject depends on at most three directions.
	Proved  *result.Span `json:"proved,omitempty"`
	Sampled *Sampled     `json:"sampled,omitempty"`
	// Estimate is set if samples fall in the event too seldom, or are too often undecided.
	Estimate *result.Estimate `json:"estimate,omitempty"`
	// EstimateWithheld says why there is no Estimate, where there should be one.
	EstimateWithheld string `json:"estimate_withheld,omitempty"`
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

// Flip is the chance that a model's class differs from that of the centre.
type Flip struct {
	Class     int    `json:"class"` // of the centre
	ClassName string `json:"class_name"`
	// Bounds, if not nil, are the theorems that apply, best first. It is a pointer so that flips can be compared.
	Bounds *[]bound.Applied `json:"bounds,omitempty"`
	Probability
}

// A Picture shows the event of a result's first ε or t, in two variables. It is
// an illustration, and proves nothing.
type Picture struct {
	// Axes are the features drawn across and up, and Box their ranges in the input's units.
	Axes [2]int     `json:"axes"`
	Box  result.Box `json:"box"`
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
func (o *Sampling) resolve(s model.Subject, levels int) error {
	o.Confidence, o.Effort = cmp.Or(o.Confidence, 0.999), cmp.Or(o.Effort, request.EffortNormal)
	switch {
	case levels > maxLevels:
		return fmt.Errorf("%d values are over the limit of %d for one run", levels, maxLevels)
	case !(o.Confidence > 0 && o.Confidence < 1):
		return message.BadOption("`Confidence` %g: give a number strictly between 0 and 1, such as 0.999", o.Confidence)
	case o.Samples < 0 || o.Samples > maxSamples:
		return message.BadOption("`Samples` %d: the number of samples must be from 1 to %g", o.Samples, maxSamples)
	case workFactors[o.Effort] == 0:
		return message.BadOption("`Effort` %s: give fast, normal or max", o.Effort)
	}
	for _, rung := range o.Skip {
		if rung != RungProved && rung != RungSampled && rung != RungEstimate {
			return message.BadOption("`Skip` %s: give proved, sampled or estimate", rung)
		}
	}
	if slices.Contains(o.Skip, RungSampled) {
		o.Samples = 0
	}
	if err := o.Distribution.resolve(s.Inputs()); err != nil {
		return err
	}
	return errors.Join(o.Shard.Validate(), o.resolveMetric(s))
}

// workFactors multiply the limits on work.
var workFactors = map[request.Effort]float64{request.EffortFast: 0.1, request.EffortNormal: 1, request.EffortMax: 20}

// An answer is the part of a result that tubes and tails share.
type answer struct {
	levels  []Probability
	flip    *Flip
	picture *Picture
	slope   *measure.Slope
	margins *measure.Margins
	partial bool
}

// solve solves a problem that [Sampling.problem] made, and records the number of samples.
func (o *Sampling) solve(ctx context.Context, s model.Subject, p *measure.Problem) (answer, error) {
	if o.Samples == 0 && !slices.Contains(o.Skip, RungSampled) {
		o.Samples = p.Affordable(measure.DefaultSamples(o.Confidence))
	}
	request.Report(o.Run, 0, int(o.Samples))
	a := p.Solve(ctx, measure.Plan{
		Samples: o.Samples, Shard: o.Shard.Index, Shards: max(o.Shard.Count, 1),
		Estimate: !slices.Contains(o.Skip, RungEstimate), Prove: !slices.Contains(o.Skip, RungProved),
		Threads: request.Threads(o.Run), Progress: o.Progress,
	})
	if a.Err != nil {
		return answer{}, message.Internal(a.Err)
	}
	l := answer{slope: a.Slope, margins: a.Margins, partial: a.Partial, picture: o.picture(s.Inputs(), a.Picture)}
	for _, f := range a.Levels {
		l.levels = append(l.levels, o.probability(f, a.Partial))
	}
	if a.Flip != nil {
		l.flip = &Flip{Class: a.Class, ClassName: model.Info(s).ClassNames[a.Class], Probability: o.probability(*a.Flip, a.Partial)}
		if bounds := ranked(l.flip.Probability, o.lipschitzBounds(a.Margins, 0)); len(bounds) > 0 {
			l.flip.Bounds = &bounds
		}
	}
	return l, nil
}

func (o *Sampling) probability(f measure.Finding, partial bool) Probability {
	p := Probability{Sampled: o.sampled(f.Tally, partial)}
	if f.Proved != nil {
		p.Proved = &result.Span{Lower: result.Limit(f.Proved.Lo), Upper: result.Limit(f.Proved.Hi)}
	}
	if e := f.Estimate; e != nil && e.Withheld != "" {
		p.EstimateWithheld = e.Withheld
	} else if e != nil {
		p.Estimate = &result.Estimate{Value: e.Value, StdErr: e.StdErr, Method: e.Method}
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
		out.Box = append(out.Box, result.Range{Lo: centre + o.unit(j)*p.Lo[i], Hi: centre + o.unit(j)*p.Hi[i]})
		if math.IsInf(out.Box[i].Hi-out.Box[i].Lo, 0) {
			return nil
		}
	}
	return out
}
