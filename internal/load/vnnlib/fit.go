package vnnlib

import (
	"cmp"
	"fmt"
	"slices"
)

// Fit refuses a model that the property cannot be about, given its inputs and
// outputs. In version 1 a property need not declare the last outputs.
func (p *Property) Fit(inputs, outputs []Tensor) error {
	if declared := Size(p.Inputs); declared != Size(inputs) {
		return fmt.Errorf("the number of inputs is %d in the property, and %d in the model", declared, Size(inputs))
	}
	if declared, own := Size(p.Outputs), Size(outputs); declared > own || declared < own && p.Version == 2 {
		return fmt.Errorf("the number of outputs is %d in the property, and %d in the model", declared, own)
	}
	return cmp.Or(fitTensors("input", p.Inputs, inputs), fitTensors("output", p.Outputs, outputs))
}

// fitTensors compares the declared inputs, or outputs, with the model's.
func fitTensors(kind string, declared, model []Tensor) error {
	if len(declared) == 1 && declared[0].Port == "" && len(declared[0].axes()) <= 1 {
		return nil // one vector holds them all, flattened
	}
	if len(declared) != len(model) {
		return fmt.Errorf("the number of %s tensors is %d in the property, and %d in the model", kind, len(declared), len(model))
	}
	for i, t := range declared {
		own := model[i]
		if t.Port != "" && t.Port != own.Port {
			return fmt.Errorf("%s stands for the %s %q, but the model has %q in its place; declare the %[2]ss in the model's order", t.Name, kind, t.Port, own.Port)
		}
		if a, b := t.axes(), own.axes(); t.Size() != own.Size() || len(a) > 1 && len(b) > 1 && !slices.Equal(a, b) {
			return fmt.Errorf("%s has the shape %s, but the model's %s %q has %s", t.Name, Brackets(t.Shape), kind, own.Port, Brackets(own.Shape))
		}
	}
	return nil
}

// axes is the shape without its axes of length 1.
func (t Tensor) axes() []int {
	return slices.DeleteFunc(slices.Clone(t.Shape), func(d int) bool { return d == 1 })
}
