package tubular

import (
	"slices"
	"time"

	"github.com/tubular/tubular/pfaffian"
)

// ModelInfo describes a model as it was read.
type ModelInfo struct {
	Inputs     int      `json:"inputs"`
	InputShape []int    `json:"input_shape"` // of one row
	InputType  string   `json:"input_type"`
	Classes    int      `json:"classes"`
	ClassNames []string `json:"class_names"`
	Rule       string   `json:"rule"` // how the class is decided, in words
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
	r := &InspectResult{Header: newHeader("inspect", m.files()...), Options: o, ModelInfo: m.describe()}
	if o.Round != nil {
		var err error
		if r.Rounded, err = m.rounded(*o.Round); err != nil {
			return nil, err
		}
	}
	r.finish(start)
	return r, nil
}

func (m *Model) describe() ModelInfo {
	info := ModelInfo{
		Inputs: m.Inputs(), InputShape: slices.Clone(m.shape()), InputType: m.source.InputType.String(),
		Classes: len(m.names), ClassNames: m.ClassNames(), Rule: m.rule,
		Smooth: m.net.Smooth(), Warnings: m.Warnings(),
	}
	for _, l := range m.source.Layers {
		info.Layers = append(info.Layers, LayerInfo{
			Units: l.Units, Activation: l.Activation, Weights: l.Weights, Sparse: l.Sparse,
			From: slices.Clone(l.From), Operators: slices.Clone(l.Operators),
		})
	}
	info.Format, info.Theory = m.describeTheory()
	return info
}
