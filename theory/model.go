package theory

import (
	"fmt"
	"math"
	"slices"

	"github.com/tubular/tubular/bound"
	"github.com/tubular/tubular/internal/message"
	"github.com/tubular/tubular/internal/model"
	"github.com/tubular/tubular/internal/numeric/magnitude"
	"github.com/tubular/tubular/internal/structure"
	"github.com/tubular/tubular/pfaffian"
)

// Theory says what the theorems of docs/paper.md give for a model.
type Theory struct {
	// Rank is a proved upper bound on the rank of the weights that read the input.
	Rank int `json:"rank"`
	// Lattice is set for one hidden sigmoid or tanh layer whose weights are stored as such.
	Lattice *Lattice `json:"lattice,omitempty"`
	// Theorems is empty, and Best nil, if the model is not smooth.
	Theorems []Theorem  `json:"theorems"`
	Best     *BestBound `json:"best,omitempty"`
	Verdict  string     `json:"verdict"` // all this in one sentence
}

// Lattice describes first-layer weights as integers over a common denominator.
// The numbers are decimals, since they can be long.
type Lattice struct {
	Q     string `json:"q"`     // the denominator
	L     string `json:"L"`     // the largest integer, in size
	A     string `json:"A"`     // the input of the bound degree-lattice
	Width int    `json:"width"` // units with a weight that is not 0
}

// Theorem is a statement of package bound, checked against a model.
type Theorem struct {
	ID         string             `json:"id"`
	Source     string             `json:"source"`
	Applies    bool               `json:"applies"` // no hypothesis is refuted
	Hypotheses []bound.Hypothesis `json:"hypotheses"`
}

// BestBound is the least bound on the tube's share of a ball that asks nothing
// of the boundary's shape.
type BestBound struct {
	ID string `json:"id"`
	// BelowOne is an ε/ρ, as a decimal or "inf", up to which the bound is below 1.
	BelowOne string   `json:"below_one"`
	Log10    *float64 `json:"log10"` // of BelowOne; nil for "inf"
}

// Describe checks each theorem against a model. The format is that of any
// difference of two scores, or nil if the model is not smooth.
func Describe(m *model.Model) (*pfaffian.Format, Theory) {
	if model.NeedClasses(m) != nil {
		return nil, Theory{Theorems: []Theorem{}, Verdict: "The paper's bounds are about classifiers."}
	}
	if model.Encodes(m) {
		return nil, Theory{Theorems: []Theorem{}, Verdict: "The paper's bounds are about inputs of real numbers, and some of these are categories."}
	}
	s := structure.OfNetwork(model.Graph(m), model.Source(m).Lattice)
	t := Theory{Rank: s.Rank, Lattice: latticeOf(s.Lattice), Theorems: []Theorem{}}
	if s.Format == nil {
		t.Verdict = "The paper's bounds do not apply: the model is not smooth."
		return nil, t
	}
	for _, theorem := range s.Theorems() {
		t.Theorems = append(t.Theorems, Theorem(theorem))
	}
	id, u, finite := s.Threshold()
	t.Best = &BestBound{ID: id, BelowOne: "inf"}
	t.Verdict = fmt.Sprintf("The best bound (%s) is 0: the scores do not depend on the input.", id)
	if finite {
		t.Best.BelowOne, t.Best.Log10 = u.Written(false)
		t.Verdict = fmt.Sprintf("The best bound (%s) is vacuous above ε/ρ ≈ %s.", id, magnitude.Shorten(t.Best.BelowOne, 3, false))
	}
	return s.Format, t
}

func latticeOf(l *structure.Lattice) *Lattice {
	if l == nil {
		return nil
	}
	return &Lattice{Q: l.Q.String(), L: l.L.Upper(), A: l.A.Upper(), Width: l.Width}
}

// RoundOptions ask for first-layer weights rounded to multiples of 1/Q, judged
// for a tube of radius Eps in the ball of radius Ball about Center.
type RoundOptions struct {
	Q      int       `json:"q"`
	Ball   float64   `json:"ball"`
	Center []float64 `json:"center,omitempty"` // nil is the origin
	Eps    float64   `json:"eps"`
}

// Rounded describes a model with rounded weights. By X9, the tube's probability
// for the model itself is at most Bound plus, for each pair of classes, the
// probability that their rounded scores are within Eta of each other.
type Rounded struct {
	Lattice Lattice `json:"lattice"`
	// Eta bounds the change in any difference of two scores, within Eps of the ball.
	Eta   float64       `json:"eta"`
	Bound bound.Applied `json:"bound"` // for the rounded model only
}

// Round says what rounding a model's first layer would give.
func Round(m *model.Model, o RoundOptions) (*Rounded, error) {
	if err := model.NeedNumericClassifier(m); err != nil {
		return nil, err
	}
	const mostQ = 1_000_000_000
	if o.Center == nil {
		o.Center = make([]float64, m.Inputs())
	}
	finite := func(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }
	switch {
	case o.Q < 1 || o.Q > mostQ:
		return nil, message.BadOption("`Q` %d: the denominator must be from 1 to %d", o.Q, mostQ)
	case !(o.Ball > 0 && finite(o.Ball)):
		return nil, message.BadOption("`Ball` %v: the radius must be positive", o.Ball)
	case !(o.Eps >= 0 && finite(o.Eps)):
		return nil, message.BadOption("`Eps` %v: the radius cannot be negative", o.Eps)
	case len(o.Center) != m.Inputs():
		return nil, message.BadOption("`Center` has %d numbers, but the model has %d inputs", len(o.Center), m.Inputs())
	case slices.ContainsFunc(o.Center, func(x float64) bool { return !finite(x) }):
		return nil, message.BadOption("`Center` must be finite")
	}
	r, err := structure.OfNetwork(model.Graph(m), model.Source(m).Lattice).Round(o.Q, o.Center, o.Eps, o.Ball)
	if err != nil {
		return nil, message.BadOption("`Q`: %w", err)
	}
	return &Rounded{Lattice: *latticeOf(r.Lattice), Eta: r.Eta, Bound: r.Bound}, nil
}
