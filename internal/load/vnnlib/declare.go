package vnnlib

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A Tensor is a declared input or output.
type Tensor struct {
	Name, Type string
	Shape      []int
	// Port is its name in the model's file, if the property gives one.
	Port string
}

// Size is the number of elements.
func (t Tensor) Size() int {
	n := 1
	for _, d := range t.Shape {
		n *= d
	}
	return n
}

// Size is the number of elements in all the tensors.
func Size(tensors []Tensor) (n int) {
	for _, t := range tensors {
		n += t.Size()
	}
	return n
}

// Names spells each element of the tensors, in order, as the property does.
func (p *Property) Names(tensors []Tensor) []string {
	var names []string
	for _, t := range tensors {
		for i := range t.Size() {
			names = append(names, p.spell(t, i))
		}
	}
	return names
}

func (p *Property) spell(t Tensor, i int) string {
	switch {
	case p.Version == 1:
		return fmt.Sprintf("%s_%d", t.Name, i)
	case len(t.Shape) == 0:
		return t.Name
	}
	index := make([]int, len(t.Shape))
	for axis, d := range slices.Backward(t.Shape) {
		index[axis], i = i%d, i/d
	}
	return t.Name + Brackets(index)
}

// Brackets writes a shape or an index as VNN-LIB does.
func Brackets(numbers []int) string { return strings.ReplaceAll(fmt.Sprint(numbers), " ", ",") }

// A variable is an element of the flattened inputs or outputs.
type variable struct {
	output bool
	index  int
}

// A declaration is a tensor's first element, and its shape.
type declaration struct {
	first variable
	shape []int
}

func (p *parser) declare(name item, d declaration) {
	if _, twice := p.declared[name.word]; twice {
		name.refuse("%s is declared twice", name)
	}
	p.declared[name.word] = d
}

// declareScalar declares a variable of version 1, whose name says what it is.
func (p *parser) declareScalar(name, sort item) {
	if p.Version == 2 {
		name.refuse("%s is declared outside the network, and only its inputs and outputs are supported", name)
	}
	letter, digits, _ := strings.Cut(name.word, "_")
	index, err := strconv.ParseUint(digits, 10, 32)
	switch {
	case letter != "X" && letter != "Y" || err != nil:
		name.refuse("the variable %s is neither an input, such as X_0, nor an output, such as Y_0", name)
	case index >= maxVariables:
		name.refuse("%s is beyond the limit of %d variables", name, maxVariables)
	case !strings.EqualFold(sort.word, "Real"):
		name.refuse("%s has the sort %s, and only Real is supported", name, sort)
	}
	if p.Version == 0 {
		p.Property = Flat(0, 0)
	}
	v, length := variable{letter == "Y", int(index)}, &p.Inputs[0].Shape[0]
	if v.output {
		length = &p.Outputs[0].Shape[0]
	}
	*length = max(*length, v.index+1)
	p.declare(name, declaration{first: v})
}

func (p *parser) declareNetwork(it item) {
	switch p.Version {
	case 1:
		it.refuse("a network cannot be declared beside the variables of VNN-LIB 1")
	case 2:
		it.refuse("this is a second network, and only properties of one network are supported")
	}
	p.Version = 2
	parts := it.operands(3)
	if parts[0].isList {
		it.refuse("the network needs a name")
	}
	var inputs, outputs int
	for _, part := range parts[1:] {
		switch part.head() {
		case "declare-input":
			p.Inputs = append(p.Inputs, p.declareTensor(part, false, &inputs))
		case "declare-output":
			p.Outputs = append(p.Outputs, p.declareTensor(part, true, &outputs))
		case "declare-hidden":
			part.refuse("hidden values are not supported; make the value an output of the model")
		default:
			part.refuse("%s cannot be in a network; expected (declare-input ..) or (declare-output ..)", part)
		}
	}
}

var realTypes = []string{"real", "float16", "bfloat16", "float32", "float64"}

// declareTensor declares the next input or output of version 2, and adds its elements to count.
func (p *parser) declareTensor(it item, output bool, count *int) Tensor {
	var t Tensor
	if len(it.list) == 4 && strings.HasPrefix(it.list[3].word, `"`) {
		t.Port, it.list = strings.Trim(it.list[3].word, `"`), it.list[:3]
	}
	parts := it.exactly(2, "("+it.head()+" NAME float32 [1, 5])")
	t.Name = parts[0].word
	t.Type, t.Shape = parts[1].indexed()
	switch {
	case t.Name == "" || isNumber(t.Name) || strings.ContainsAny(t.Name, "[\"|"):
		it.refuse("%s cannot be the name of a variable", parts[0])
	case !slices.Contains(realTypes, strings.ToLower(t.Type)):
		it.refuse("%s has the type %.40q, and only %s are supported", parts[0], t.Type, strings.Join(realTypes, ", "))
	case t.Shape == nil:
		it.refuse("%s needs a shape after its type, such as [1, 5]", parts[0])
	}
	size := 1
	for _, d := range t.Shape {
		if d == 0 || d > maxVariables/size {
			it.refuse("%s must have from 1 to %d elements", parts[0], maxVariables)
		}
		size *= d
	}
	p.declare(parts[0], declaration{variable{output, *count}, t.Shape})
	if *count += size; *count > maxVariables {
		it.refuse("%s is beyond the limit of %d variables", parts[0], maxVariables)
	}
	return t
}

// variable finds the element that a word names.
func (p *parser) variable(it item) variable {
	name, index := it.indexed()
	d, ok := p.declared[name]
	if !ok {
		it.refuse("%s is neither a number nor a declared variable", it)
	}
	if len(index) != len(d.shape) {
		it.refuse("%s needs %d indices, since its shape is %s", it, len(d.shape), Brackets(d.shape))
	}
	at := 0
	for axis, i := range index {
		if i >= d.shape[axis] {
			it.refuse("%s is outside the shape %s; indices start at 0", it, Brackets(d.shape))
		}
		at = at*d.shape[axis] + i
	}
	return variable{d.first.output, d.first.index + at}
}
