package cli

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tubular/tubular"
	"github.com/tubular/tubular/internal/model"
)

// modelFlags are the flags of every command that reads a model.
type modelFlags struct {
	tubular.ModelOptions
	cmd *cobra.Command
}

func (f *modelFlags) add(cmd *cobra.Command) {
	f.cmd = cmd
	flags := cmd.Flags()
	flags.Var((*numberFlag)(&f.Threshold), "threshold", "class 1 of two wins above probability `P` (default 0.5)")
	flags.BoolVar(&f.SmallestWins, "smallest-wins", false, "the outputs are costs")
	flags.StringVar(&f.Output, "output", "", "treat output `K` alone as a yes-or-no model")
	flags.StringVar(&f.ReadAs, "read-as", "", "the `KIND` of output: logit, probability, log-probability, or score to set --threshold in its own units")
	flags.Var((*namesFlag)(&f.ClassNames), "class-names", "name the classes, in the order of the outputs")
}

// load reads the model and prints its warnings.
func (f *modelFlags) load(path string) (*tubular.Model, error) {
	if f.Threshold == 0 && f.ReadAs != "score" && f.cmd.Flags().Changed("threshold") {
		return nil, errors.New("--threshold 0: a probability must lie strictly between 0 and 1")
	}
	m, err := tubular.Load(path, f.ModelOptions)
	if err != nil {
		return nil, err
	}
	for _, file := range model.Files(m) {
		if err := filesOf(f.cmd).read(file.Name); err != nil {
			return nil, err
		}
	}
	for _, w := range m.Warnings() {
		fmt.Fprintln(f.cmd.ErrOrStderr(), "warning:", printable(withFlags(w)))
	}
	return m, nil
}

// subjectFlags read SUBJECT: a MODEL argument, or --expr.
type subjectFlags struct {
	model     modelFlags
	exprs     []string
	dim       int
	variables namesFlag
}

func (f *subjectFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.exprs, "expr", nil, "in place of a model, the set where `FORMULA` is 0; repeat it for common zeros")
	addVariables(cmd, &f.variables)
	cmd.Flags().IntVar(&f.dim, "dim", 0, "give the formula `N` variables, some perhaps unused")
	f.model.add(cmd)
}

// load returns the model, or the formulas as one system.
func (f *subjectFlags) load(args []string) (tubular.Subject, error) {
	changed := f.model.cmd.Flags().Changed
	switch {
	case len(args) > 1:
		return nil, fmt.Errorf("unexpected argument %q\nUsage: %s", args[1], f.model.cmd.UseLine())
	case (len(args) == 0) == (len(f.exprs) == 0):
		return nil, errors.New("give either a MODEL file or --expr FORMULA")
	case len(args) == 1 && changed("vars"):
		return nil, errors.New("--vars is for formulas; the inputs of a model are x, y, z or x1..xn")
	case len(args) == 1 && changed("dim"):
		return nil, errors.New("--dim is for formulas; a model has its own number of inputs")
	case len(args) == 1:
		m, err := f.model.load(args[0])
		if err != nil {
			return nil, err
		}
		return m, nil
	case changed("threshold") || changed("smallest-wins") || changed("output") || changed("read-as") || changed("class-names"):
		return nil, errors.New("--threshold, --smallest-wins, --output, --read-as and --class-names are for models, not formulas")
	case f.dim == 0 && changed("dim"):
		return nil, errors.New("--dim 0: a formula needs at least one variable")
	}
	formula, err := tubular.ParseFormulas(f.exprs, tubular.FormulaOptions{Variables: f.variables, Dim: f.dim})
	if err != nil {
		return nil, err
	}
	return formula, nil
}

// dataFlags are the flags of every command that reads a table.
type dataFlags struct {
	tubular.DataOptions
}

func (f *dataFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.Label, "label", "", "the `COLUMN` of true classes (default: the one named label)")
	flags.StringVar(&f.ID, "id", "", "a `COLUMN` that names the rows")
	flags.Var((*namesFlag)(&f.Ignore), "ignore", "other `COLUMNS` that are not features: names, patterns or indices")
	flags.Var((*namesFlag)(&f.Columns), "columns", "the feature `COLUMNS`, in the model's order (default: the file's)")
	flags.StringVar(&f.Array, "array", "", "the `NAME` of the rows in an NPZ file")
	flags.StringVar(&f.Sheet, "sheet", "", "the `NAME` of the sheet in an xlsx file")
	flags.StringVar(&f.Header, "header", "", "whether the first line is a header, `yes|no`, if the file leaves it in doubt")
	flags.StringVar(&f.Decimal, "decimal", "", "the decimal `MARK`, point or comma, if the file leaves it in doubt")
	flags.BoolVar(&f.SkipBadRows, "skip-bad-rows", false, "list rows that cannot be read, and go on")
}

// loadData reads a table, from standard input if path is "-", and prints its warnings.
func (a *app) loadData(path string, s tubular.Subject, o tubular.DataOptions) (*tubular.Data, error) {
	if err := a.declareData(path, o.Labels); err != nil {
		return nil, err
	}
	o.OnDemand = true
	var (
		data *tubular.Data
		err  error
	)
	if path == "-" {
		data, err = tubular.ReadData("standard input", a.stdin, s, o)
	} else {
		data, err = tubular.LoadData(path, s, o)
	}
	if err != nil {
		return nil, err
	}
	a.tables = append(a.tables, data)
	for _, w := range data.Warnings() {
		a.warn("%s", w)
	}
	return data, nil
}

func (a *app) declareData(path, labels string) error {
	if path == "-" {
		return errors.Join(a.files.readPlace(placeOfStream("standard input", a.stdin)), a.files.read(labels))
	}
	return a.files.read(path, labels)
}

// closeTables frees the temporary files of every table that was read.
func (a *app) closeTables() {
	for _, data := range a.tables {
		_ = data.Close() // nothing that is wanted was written to them
	}
}

// loadRow reads DATA:ROW, and returns the row with the table that it is from.
func (a *app) loadRow(ref string, s tubular.Subject, o tubular.DataOptions) ([]float64, *tubular.Data, error) {
	colon := strings.LastIndexByte(ref, ':')
	i, err := strconv.Atoi(ref[colon+1:])
	if colon < 0 || err != nil {
		return nil, nil, fmt.Errorf("%q is not DATA:ROW, such as data.csv:0", ref)
	}
	o.NoLabels = true
	data, err := a.loadData(ref[:colon], s, o)
	switch {
	case err != nil:
		return nil, nil, err
	case i < 0 || i >= data.Len():
		return nil, nil, fmt.Errorf("%s has no row %d: its rows run from 0 to %d", ref[:colon], i, data.Len()-1)
	}
	x, err := data.Row(i)
	if x == nil && err == nil {
		err = fmt.Errorf("%s: row %d cannot be read", ref[:colon], i)
	}
	return x, data, err
}

// metricFlags are --scale, --scale-from and --freeze.
type metricFlags struct {
	scale, from string
	freeze      namesFlag
}

func (f *metricFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.scale, "scale", "", "measure features in `UNITS`: each column's std, its range, or A,B,..")
	flags.StringVar(&f.from, "scale-from", "", "take the std or range from this `FILE`")
	flags.Var(&f.freeze, "freeze", "hold these `COLUMNS` fixed: names, patterns or indices")
}

// metric turns the flags into a metric. The options say how to read --scale-from.
func (a *app) metric(f metricFlags, s tubular.Subject, o tubular.DataOptions) (m tubular.Metric, err error) {
	m.Freeze = f.freeze
	switch word := strings.ToLower(f.scale); word {
	case "", "std", "range":
		m.ScaleBy = word
	default:
		if m.Scale, err = parseNumbers(f.scale); err != nil {
			return m, fmt.Errorf("--scale takes std, range or a list of numbers: %w", err)
		}
	}
	if f.from != "" {
		o.NoLabels = true
		m.ScaleFrom, err = a.loadData(f.from, s, o)
	}
	return m, err
}
