package vnnlib

import (
	"errors"
	"fmt"
	"slices"
)

// Fit refuses a model that the property cannot be about, given its inputs and the
// number of its outputs. In version 1 a property need not declare the last outputs.
func (p *Property) Fit(inputs []Tensor, outputs int) error {
	if declared := Size(p.Inputs); declared != Size(inputs) {
		return fmt.Errorf("the number of inputs is %d in the property, and %d in the model", declared, Size(inputs))
	}
	if declared := Size(p.Outputs); declared > outputs || declared < outputs && p.Version == 2 {
		return fmt.Errorf("the number of outputs is %d in the property, and %d in the model", declared, outputs)
	}
	if len(p.Outputs) > 1 && slices.ContainsFunc(p.Outputs, func(t Tensor) bool { return t.Port != "" }) {
		return errors.New("several outputs cannot be matched by name; declare them in the model's order, without their ONNX names")
	}
	if len(p.Inputs) == 1 && p.Inputs[0].Port == "" && len(p.Inputs[0].Shape) == 1 {
		return nil // one vector holds all the inputs, flattened
	}
	if len(p.Inputs) != len(inputs) {
		return fmt.Errorf("the number of input tensors is %d in the property, and %d in the model", len(p.Inputs), len(inputs))
	}
	for i, t := range p.Inputs {
		own := inputs[i]
		if t.Port != "" && t.Port != own.Port {
			return fmt.Errorf("%s stands for the input %q, but the model has %q in its place; declare the inputs in the model's order", t.Name, t.Port, own.Port)
		}
		if a, b := t.axes(), own.axes(); t.Size() != own.Size() || len(a) > 1 && len(b) > 1 && !slices.Equal(a, b) {
			return fmt.Errorf("%s has the shape %s, but the model's input %q has %s", t.Name, Brackets(t.Shape), own.Port, Brackets(own.Shape))
		}
	}
	return nil
}

// axes is the shape without its axes of length 1.
func (t Tensor) axes() []int {
	return slices.DeleteFunc(slices.Clone(t.Shape), func(d int) bool { return d == 1 })
}
