package vnnlib

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Assignment writes a counterexample as the result files of VNN-COMP hold it, in the form
// of the property's version. Values that the property does not declare are left out.
func (p *Property) Assignment(inputs, outputs []float64) string {
	tensors, values := slices.Concat(p.Inputs, p.Outputs), slices.Concat(inputs, outputs)
	var lines []string
	for _, t := range tensors {
		if p.Version == 2 {
			lines = append(lines, fmt.Sprintf("%s %s %s", t.Name, t.Type, Brackets(t.Shape)))
		}
		for i, v := range values[:t.Size()] {
			line := plainDecimal(v)
			if p.Version == 1 {
				line = fmt.Sprintf("(%s %s)", p.spell(t, i), line)
			}
			lines = append(lines, line)
		}
		values = values[t.Size():]
	}
	if p.Version == 1 {
		return "(" + strings.Join(lines, "\n ") + ")\n"
	}
	return strings.Join(lines, "\n") + "\n"
}

// plainDecimal has a point and no exponent, as VNN-LIB's own numbers do.
func plainDecimal(x float64) string {
	text := strconv.FormatFloat(x, 'f', -1, 64)
	if !strings.Contains(text, ".") {
		text += ".0"
	}
	return text
}

// Flat returns a property of version 1 that only declares its variables.
func Flat(inputs, outputs int) *Property {
	return &Property{Version: 1, Inputs: []Tensor{{Name: "X", Shape: []int{inputs}}}, Outputs: []Tensor{{Name: "Y", Shape: []int{outputs}}}}
}
