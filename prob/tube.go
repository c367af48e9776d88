package prob

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/tubular/tubular/bound"
	"github.com/tubular/tubular/internal/dataset"
	"github.com/tubular/tubular/internal/measure"
	"github.com/tubular/tubular/internal/message"
	"github.com/tubular/tubular/internal/model"
	"github.com/tubular/tubular/internal/request"
	"github.com/tubular/tubular/result"
)

// TubeOptions give the radii of the tubes and the distribution.
type TubeOptions struct {
	Eps []float64 `json:"eps"`
	Sampling
}

// A TubeResult is the answer of [Tube].
type TubeResult struct {
	result.Header
	Subject model.SubjectInfo `json:"subject"`
	Options TubeOptions       `json:"options"`
	// Directions is the number of coordinates of the step that were drawn.
	Directions int         `json:"directions"`
	Results    []TubeLevel `json:"results"`
	// Flip is nil for a formula, and if no class can be proved at the centre.
	Flip    *Flip    `json:"flip,omitempty"`
	Crofton *Crofton `json:"crofton,omitempty"`
	// CroftonWithheld says why Crofton is nil, if it was tried.
	CroftonWithheld string   `json:"crofton_withheld,omitempty"`
	Picture         *Picture `json:"picture,omitempty"`
}

// A TubeLevel is the chance of lying within Eps of the boundary.
type TubeLevel struct {
	Eps float64 `json:"eps"`
	// Bounds are the theorems that apply, best first. Any that assume something unproved come last.
	Bounds []bound.Applied `json:"bounds"`
	Probability
}

// Crofton holds what the crossings of random lines say of the boundary's size.
// Where they seldom meet it, the slope's Method is "lines" and not "crofton".
type Crofton struct {
	// Slope is the limit of the tube's probability over ε, as ε falls to 0.
	Slope result.Estimate `json:"slope"`
	// Area is that of the boundary in the ball or box. It is nil for a Gaussian,
	// and where only Log10Area fits a float.
	Area      *result.Estimate `json:"area,omitempty"`
	Log10Area *float64         `json:"log10_area,omitempty"`
	Lines     int              `json:"lines"`
	Crossings int              `json:"crossings"`
}

// Tube finds, for each ε, the probability that a random point lies within ε of
// the subject's boundary. If ctx ends, the result is partial but holds.
func Tube(ctx context.Context, s model.Subject, o TubeOptions) (*TubeResult, error) {
	start := time.Now()
	if err := o.check(s); err != nil {
		return nil, err
	}
	admitted, err := o.admit(s, slices.Max(o.Eps))
	if err != nil {
		return nil, err
	}
	p := o.problem(admitted, o.Eps, false)
	l, err := o.solve(ctx, s, p)
	if err != nil {
		return nil, err
	}
	r := &TubeResult{
		Header: request.NewHeader("tube", slices.Concat(model.Files(s), dataset.MetricFiles(&o.Metric))...), Subject: model.Info(s), Options: o,
		Directions: p.Space.K, Flip: l.flip, Picture: l.picture,
	}
	r.Partial, r.Shard = l.partial, o.Shard
	if l.slope != nil {
		r.Crofton, r.CroftonWithheld = newCrofton(l.slope, &p.Space), l.slope.Withheld
	}
	theorems := o.theorems(admitted)
	for i, eps := range o.Eps {
		var bounds []bound.Applied
		switch d := o.Distribution; {
		case d.Ball != 0:
			bounds = theorems.Ball(eps, d.Ball)
		case d.Gauss != 0:
			bounds = theorems.Gaussian(eps, d.Gauss)
		default:
			bounds = theorems.Box(eps, o.sides(s.Inputs()))
		}
		r.Results = append(r.Results, TubeLevel{eps, ranked(l.levels[i], bounds, o.lipschitzBounds(l.margins, eps)), l.levels[i]})
	}
	request.Finish(r, start)
	return r, nil
}

func (o *TubeOptions) check(s model.Subject) error {
	if len(o.Eps) == 0 {
		return message.BadOption("give the radius of the tube: `Eps` E")
	}
	for _, eps := range o.Eps {
		if eps < 0 {
			return message.BadOption("`Eps` %g: a distance cannot be negative", eps)
		}
		if err := checkSize("`Eps`", eps); err != nil && eps != 0 {
			return err
		}
	}
	return o.resolve(s, len(o.Eps))
}

func newCrofton(s *measure.Slope, space *measure.Space) *Crofton {
	if s.Withheld != "" {
		return nil
	}
	c := &Crofton{Slope: result.Estimate{Value: s.Value, StdErr: s.StdErr, Method: s.Method}, Lines: s.Lines, Crossings: s.Crossings}
	if space.Shape != measure.Gauss {
		log := math.Log(s.Value/2) + space.LogVolume()
		c.Log10Area = new(log / math.Ln10)
		if area := math.Exp(log); math.Abs(log) < 690 {
			c.Area = &result.Estimate{Value: area, StdErr: area * s.StdErr / s.Value}
		}
	}
	return c
}

func (r *TubeResult) probabilities() (list []*Probability) {
	for i := range r.Results {
		list = append(list, &r.Results[i].Probability)
	}
	return r.Flip.after(list)
}

func (r *TubeResult) settings() any {
	return struct {
		Subject model.SubjectInfo `json:"subject"`
		Options TubeOptions       `json:"options"`
		Count   int               `json:"results"`
	}{r.Subject, r.Options, len(r.probabilities())}
}

func mergeTubes(h result.Header, shards []*TubeResult) *TubeResult {
	whole := *shards[0]
	whole.Header, whole.Results, whole.Flip = h, slices.Clone(whole.Results), whole.Flip.cloned()
	whole.Options.Shard = result.Shard{}
	addShards(&whole.Options.Sampling, &whole, shards)
	return &whole
}
