package tubular

import (
	"io"

	"github.com/tubular/tubular/internal/dataset"
	"github.com/tubular/tubular/internal/model"
)

// A Model is a classifier. It is immutable and safe for concurrent use.
type Model = model.Model

// ModelOptions say how a model's outputs decide the class.
type ModelOptions = model.ModelOptions

// A Formula is a real function of x, y, z or x1..xn.
type Formula = model.Formula

// A Subject has a boundary. It is a [*Model] or a [*Formula].
type Subject = model.Subject

// Data is a table of inputs. Read one with [LoadData], or fill in Rows.
type Data = dataset.Data

// DataOptions say how to read a table.
type DataOptions = dataset.DataOptions

// Load reads an ONNX file, with any external weights beside it.
func Load(path string, o ModelOptions) (*Model, error) {
	return model.Load(path, o)
}

// ParseModel reads the contents of an ONNX file. Results and errors call it name.
func ParseModel(name string, content []byte, o ModelOptions) (*Model, error) {
	return model.ParseModel(name, content, o)
}

// ParseFormula reads a formula as a function of dim variables, of which some
// may be unused. If dim is 0, the variables written decide.
func ParseFormula(text string, dim int) (*Formula, error) {
	return model.ParseFormula(text, dim)
}

// FormulaOptions say what the variables of a formula are.
type FormulaOptions = model.FormulaOptions

// ParseFormulas reads equations in the same variables. The subject is the set
// where all of them hold.
func ParseFormulas(texts []string, o FormulaOptions) (*Formula, error) {
	return model.ParseFormulas(texts, o)
}

// LoadData reads the inputs of a subject from a file.
func LoadData(path string, s Subject, o DataOptions) (*Data, error) {
	return dataset.LoadData(path, s, o)
}

// ReadData is [LoadData] for a stream. Results and errors call it name.
func ReadData(name string, r io.Reader, s Subject, o DataOptions) (*Data, error) {
	return dataset.ReadData(name, r, s, o)
}
