package prob

import (
	"context"
	"slices"
	"time"

	"github.com/tubular/tubular/bound"
	"github.com/tubular/tubular/internal/dataset"
	"github.com/tubular/tubular/internal/measure"
	"github.com/tubular/tubular/internal/message"
	"github.com/tubular/tubular/internal/model"
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/request"
	"github.com/tubular/tubular/internal/structure"
	"github.com/tubular/tubular/result"
)

// TailOptions give the thresholds of the tails and the distribution.
type TailOptions struct {
	T []float64 `json:"t"`
	// Absolute measures a point's size from the origin instead of the centre.
	Absolute bool `json:"absolute,omitempty"`
	// Weak, if not 0, is δ. The distance is then the one within which that share
	// of random directions change class.
	Weak float64 `json:"weak,omitempty"`
	Sampling
}

// A TailResult is the answer of [Tail]. Its fields are as in [TubeResult].
type TailResult struct {
	result.Header
	Subject    model.SubjectInfo `json:"subject"`
	Options    TailOptions       `json:"options"`
	Directions int               `json:"directions"`
	Results    []TailLevel       `json:"results"`
	Flip       *Flip             `json:"flip,omitempty"`
	Picture    *Picture          `json:"picture,omitempty"`
}

// A TailLevel is the chance that the condition number exceeds T.
type TailLevel struct {
	T float64 `json:"t"`
	// Bounds are the theorems that apply, best first. Any that assume something unproved come last.
	Bounds []bound.Applied `json:"bounds"`
	Probability
}

// Tail finds, for each t, the probability that the condition number of a random
// point exceeds t. That number is the point's distance from the centre, divided
// by its distance from the boundary. If ctx ends, the result is partial but holds.
func Tail(ctx context.Context, s model.Subject, o TailOptions) (*TailResult, error) {
	start := time.Now()
	if err := o.check(s); err != nil {
		return nil, err
	}
	origin, err := o.origin(s.Inputs())
	if err != nil {
		return nil, err
	}
	admitted, err := o.admit(s, o.reach(s.Inputs(), slices.Min(o.T)))
	if err != nil {
		return nil, err
	}
	if admitted.set != nil && len(admitted.set.Equations) > 1 && o.Weak != 0 {
		return nil, message.BadOption("`Weak` needs one formula: almost no direction meets the common zeros of several")
	}
	// Only a ball or a Gaussian about the point that sizes are measured from lets
	// the directions that the subject ignores be drawn as one length.
	p := o.problem(admitted, o.T, origin != nil || o.Distribution.Box != nil)
	p.Tail, p.Origin, p.Weak = true, origin, o.Weak
	l, err := o.solve(ctx, s, p)
	if err != nil {
		return nil, err
	}
	r := &TailResult{
		Header: request.NewHeader("tail", slices.Concat(model.Files(s), dataset.MetricFiles(&o.Metric))...), Subject: model.Info(s), Options: o,
		Directions: p.Space.K, Flip: l.flip, Picture: l.picture,
	}
	r.Partial, r.Shard = l.partial, o.Shard
	theorems := o.theorems(admitted)
	for i, t := range o.T {
		r.Results = append(r.Results, TailLevel{t, ranked(l.levels[i], o.bounds(theorems, s.Inputs(), t)), l.levels[i]})
	}
	request.Finish(r, start)
	return r, nil
}

func (o *TailOptions) check(s model.Subject) error {
	if len(o.T) == 0 {
		return message.BadOption("give the threshold of the condition number: `T` T")
	}
	for _, t := range o.T {
		if err := checkSize("`T`", t); err != nil {
			return err
		}
	}
	if o.Weak != 0 && !(o.Weak >= measure.MinWeak && o.Weak < 1) {
		return message.BadOption("`Weak` %g: the share of directions must be at least %g and below 1", o.Weak, measure.MinWeak)
	}
	return o.resolve(s, len(o.T))
}

// origin returns the centre in the units of the step, or nil if sizes are
// measured from the centre anyway.
func (o *TailOptions) origin(n int) ([]float64, error) {
	var origin []float64
	for _, j := range o.free(n) {
		origin = append(origin, o.Distribution.center(n)[j]/o.unit(j))
	}
	switch size := dataset.Length(origin, nil, nil, dataset.NormEuclidean).Hi; {
	case !o.Absolute || !slices.ContainsFunc(origin, func(x float64) bool { return x != 0 }):
		return nil, nil
	case !(size <= request.MostSize):
		return nil, message.BadOption("`Absolute`: the centre must be within %g of the origin", request.MostSize)
	}
	return origin, nil
}

// offset bounds the size of the centre.
func (o *TailOptions) offset(n int) float64 {
	if !o.Absolute {
		return 0
	}
	return dataset.Length(o.Distribution.center(n), nil, o.Scale, dataset.NormEuclidean).Hi
}

// reach bounds the distance from the boundary of any point of a ball or box whose
// condition number exceeds t.
func (o *TailOptions) reach(n int, t float64) float64 {
	d := &o.Distribution
	size := interval.Point(d.Ball)
	if d.Box != nil {
		var corner []float64
		for _, j := range o.free(n) {
			corner = append(corner, max(-d.side(j).Lo, d.side(j).Hi))
		}
		size = dataset.Length(corner, nil, nil, dataset.NormEuclidean)
	}
	return size.Shift(o.offset(n)).Div(interval.Point(t)).Hi
}

// bounds returns the theorems on the tail at t. They measure sizes from the
// centre of a ball or Gaussian; other cases follow from the largest size.
func (o *TailOptions) bounds(theorems *structure.Summary, n int, t float64) []bound.Applied {
	d, offset := &o.Distribution, o.offset(n)
	switch {
	case d.Box != nil:
		return theorems.Box(o.reach(n, t), o.sides(n))
	case offset > 0 && d.Gauss != 0:
		return nil
	case offset > 0:
		t = interval.Point(t).Scale(d.Ball).Div(interval.Point(offset).Shift(d.Ball)).Lo
	}
	list := theorems.Tail(t, d.Gauss != 0)
	if o.Weak != 0 {
		// The weak condition number is the smaller, so both kinds of bound hold.
		list = append(theorems.WeakTail(t, o.Weak), list...)
	}
	return list
}

func (r *TailResult) probabilities() (list []*Probability) {
	for i := range r.Results {
		list = append(list, &r.Results[i].Probability)
	}
	return r.Flip.after(list)
}

func (r *TailResult) settings() any {
	return struct {
		Subject model.SubjectInfo `json:"subject"`
		Options TailOptions       `json:"options"`
		Count   int               `json:"results"`
	}{r.Subject, r.Options, len(r.probabilities())}
}

func mergeTails(h result.Header, shards []*TailResult) *TailResult {
	whole := *shards[0]
	whole.Header, whole.Results, whole.Flip = h, slices.Clone(whole.Results), whole.Flip.cloned()
	whole.Options.Shard = result.Shard{}
	addShards(&whole.Options.Sampling, &whole, shards)
	return &whole
}
