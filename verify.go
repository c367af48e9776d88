package tubular

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/tubular/tubular/internal/load/vnnlib"
	"github.com/tubular/tubular/internal/message"
	"github.com/tubular/tubular/internal/model"
	"github.com/tubular/tubular/internal/request"
)

// A Property describes the unsafe case: boxes of inputs, and linear conditions on the
// inputs and outputs. It is immutable and safe for concurrent use.
type Property struct{ source *vnnlib.Property }

// LoadProperty reads a VNN-LIB file, which may be gzipped.
func LoadProperty(path string) (*Property, error) { return newProperty(vnnlib.Load(path)) }

// ParseProperty reads the contents of a VNN-LIB file. Results and errors call it name.
func ParseProperty(name string, content []byte) (*Property, error) {
	return newProperty(vnnlib.Parse(name, content))
}

func newProperty(source *vnnlib.Property, err error) (*Property, error) {
	if err != nil {
		return nil, err
	}
	return &Property{source}, nil
}

func (p *Property) file() File {
	return File{Role: "property", Name: p.source.Name, SHA256: p.source.SHA256}
}

// fit refuses a model that the property cannot be about.
func (p *Property) fit(m *Model) error {
	if !model.Info(m).Options.Raw {
		return message.BadOption("a property is about all the outputs as they stand: load the model with `Raw`")
	}
	if err := model.NeedNumbers(m); err != nil {
		return err
	}
	var inputs, outputs []vnnlib.Tensor
	for _, input := range model.Source(m).Inputs {
		inputs = append(inputs, vnnlib.Tensor{Port: input.Name, Shape: input.Shape})
	}
	for _, output := range model.Source(m).Outputs {
		outputs = append(outputs, vnnlib.Tensor{Port: output.Name, Shape: output.Shape})
	}
	if err := p.source.Fit(inputs, outputs); err != nil {
		return message.InFile(p.source.Name, err)
	}
	return nil
}

// An Answer says whether the unsafe case of a property can occur.
type Answer string

// The answers.
const (
	AnswerUnsat   Answer = "unsat"   // it is proved not to occur: the property holds
	AnswerSat     Answer = "sat"     // there is a counterexample
	AnswerUnknown Answer = "unknown" // neither was shown
)

// VerifyOptions say how a property is verified.
type VerifyOptions struct {
	// Certificate is the path of a file that gets every step of every proof, for [CheckProperty].
	Certificate string `json:"-"`
	// Run's progress counts boxes. A property cannot be divided into shards.
	Run `json:"-"`
}

// A VerifyResult holds the answer about a property.
type VerifyResult struct {
	Header
	Answer Answer `json:"answer"`
	// Reason says why the answer is unknown.
	Reason string `json:"reason,omitempty"`
	// Counterexample is nil unless the answer is sat.
	Counterexample *Counterexample `json:"counterexample,omitempty"`
	Property       PropertyInfo    `json:"property"`
	Warnings       []string        `json:"warnings,omitempty"`

	source *vnnlib.Property // nil in a stored result
}

// PropertyInfo describes a property, and how much of it is proved.
type PropertyInfo struct {
	Inputs  int `json:"inputs"`
	Outputs int `json:"outputs"`
	// Boxes counts the boxes that are not empty, and Proved those that hold no unsafe point.
	Boxes  int `json:"boxes"`
	Proved int `json:"proved"`
}

// A Counterexample is an unsafe point, with room to spare for the rounding of the model's own type.
type Counterexample struct {
	// Inputs are values of the model's input type, wherever the box holds one.
	Inputs []float64 `json:"inputs"`
	// Outputs are the model's there, in double precision.
	Outputs []float64 `json:"outputs"`
	// Box is the property's box that holds the inputs, rounded inward.
	Box Box `json:"box"`
}

// Verify decides whether any input meets the property's conditions. The model must be loaded
// with [ModelOptions.Raw]. The call may go on until ctx ends, and the answer is then unknown.
func Verify(ctx context.Context, m *Model, p *Property, o VerifyOptions) (*VerifyResult, error) {
	start := time.Now()
	if o.Shard != (Shard{}) {
		return nil, message.BadOption("`Shard`: a property cannot be divided into shards")
	}
	if err := p.fit(m); err != nil {
		return nil, err
	}
	r := &VerifyResult{Header: request.NewHeader("verify", append(model.Files(m), p.file())...), source: p.source}
	r.Property = PropertyInfo{Inputs: m.Inputs(), Outputs: model.Graph(m).Classes(), Boxes: p.source.Boxes()}
	if r.Property.Boxes == 0 {
		r.Warnings = append(r.Warnings, "the property's bounds or conditions contradict each other, so it holds for any model")
	}
	if declared := vnnlib.Size(p.source.Outputs); declared < r.Property.Outputs {
		r.Warnings = append(r.Warnings, fmt.Sprintf("the property declares only %d of the model's %d outputs", declared, r.Property.Outputs))
	}
	proofs, err := propertyIdentity(r).create(o.Certificate, false)
	if err != nil {
		return nil, err
	}
	v := verifier{model: m, options: o, result: r, proofs: proofs}
	if err := cmp.Or(v.run(ctx), proofs.Close()); err != nil {
		return nil, err
	}
	request.Finish(r, start)
	return r, nil
}

// AnswerFile returns the text of VNN-COMP's result file: the answer, and then any counterexample.
func (r *VerifyResult) AnswerFile() string {
	text := string(r.Answer) + "\n"
	if c := r.Counterexample; c != nil {
		source := r.source
		if source == nil {
			source = vnnlib.Flat(len(c.Inputs), len(c.Outputs))
		}
		text += source.Assignment(c.Inputs, c.Outputs)
	}
	return text
}

// check refuses a stored result that contradicts itself.
func (r *VerifyResult) check() error {
	c, p := r.Counterexample, r.Property
	known := r.Answer == AnswerUnsat || r.Answer == AnswerSat || r.Answer == AnswerUnknown
	if !known || (r.Answer == AnswerSat) != (c != nil) || (r.Answer == AnswerUnsat) != (p.Proved == p.Boxes) {
		return errors.New("its answer does not agree with its other keys")
	}
	if c != nil && (len(c.Inputs) != p.Inputs || len(c.Box) != p.Inputs || len(c.Outputs) != p.Outputs) {
		return errors.New("its counterexample does not have the model's size")
	}
	return nil
}
