package tubular

import (
	"slices"
	"time"

	"github.com/tubular/tubular/internal/model"
	"github.com/tubular/tubular/internal/request"
	"github.com/tubular/tubular/pfaffian"
	"github.com/tubular/tubular/theory"
)

// ModelInfo describes a model as it was read.
type ModelInfo struct {
	Inputs     int    `json:"inputs"`
	InputShape []int  `json:"input_shape"` // of one row
	InputType  string `json:"input_type"`
	// Features is nil unless the model encodes or imputes some of them.
	Features   []FeatureInfo `json:"features,omitempty"`
	Classes    int           `json:"classes"`
	ClassNames []string      `json:"class_names"`
	Reading    string        `json:"reading,omitempty"` // what its output was taken to be, in words
	Rule       string        `json:"rule"`              // how the class is decided, in words
	// Smooth is set if every activation is analytic.
	Smooth bool `json:"smooth"`
	// Format is that of any difference of two scores, or nil if the model is not smooth.
	Format   *pfaffian.Format `json:"format"`
	Theory   Theory           `json:"theory"`
	Layers   []LayerInfo      `json:"layers"`
	Warnings []string         `json:"warnings,omitempty"`
}

// LayerInfo describes a linear map and the activation that follows it.
type LayerInfo struct {
	Units      int      `json:"units"`
	Activation string   `json:"activation"`
	Weights    int      `json:"weights"`
	Sparse     bool     `json:"sparse"`
	From       []int    `json:"from"`      // the layers that it reads; −1 is the input
	Operators  []string `json:"operators"` // of the ONNX nodes that it stands for
}

// InspectOptions say what to work out beside the description.
type InspectOptions struct {
	// Round asks what rounding the first layer's weights would give.
	Round *RoundOptions `json:"round,omitempty"`
}

// An InspectResult describes a model.
type InspectResult struct {
	Header
	Options InspectOptions `json:"options"`
	ModelInfo
	Rounded *Rounded `json:"rounded,omitempty"`
}

// Inspect describes a model.
func Inspect(m *Model, o InspectOptions) (*InspectResult, error) {
	start := time.Now()
	r := &InspectResult{Header: request.NewHeader("inspect", model.Files(m)...), Options: o, ModelInfo: describe(m)}
	if o.Round != nil {
		var err error
		if r.Rounded, err = theory.Round(m, *o.Round); err != nil {
			return nil, err
		}
	}
	request.Finish(r, start)
	return r, nil
}

func describe(m *Model) ModelInfo {
	info := ModelInfo{
		Inputs: m.Inputs(), InputShape: slices.Clone(model.Shape(m)), InputType: model.Source(m).InputType.String(),
		Classes: len(m.ClassNames()), ClassNames: m.ClassNames(), Reading: model.Info(m).Reading, Rule: model.Info(m).Rule,
		Smooth: model.Graph(m).Smooth(), Warnings: m.Warnings(), Features: describeFeatures(m),
	}
	for _, l := range model.Source(m).Layers {
		info.Layers = append(info.Layers, LayerInfo{
			Units: l.Units, Activation: l.Activation, Weights: l.Weights, Sparse: l.Sparse,
			From: slices.Clone(l.From), Operators: slices.Clone(l.Operators),
		})
	}
	info.Format, info.Theory = theory.Describe(m)
	return info
}
