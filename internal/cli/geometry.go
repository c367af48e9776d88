package cli

import (
	"strconv"

	"github.com/spf13/cobra"

	"github.com/tubular/tubular"
	"github.com/tubular/tubular/bound"
	"github.com/tubular/tubular/internal/view/phrase"
)

func (a *app) geometryCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "geometry",
		Short: "Count a boundary's zeros, normals and components, with proof",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(a.withFigures(a.zerosCommand()), a.withFigures(a.degreeCommand()), a.withFigures(a.smoothCommand()),
		a.withFigures(a.componentsCommand()), a.withHTML(a.gridCommand()), a.withHTML(a.surveyCommand()))
	return cmd
}

// geometryFlags are the flags of every command that searches a box.
type geometryFlags struct {
	subject subjectFlags
	options tubular.GeometryOptions
}

func (f *geometryFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.Var((*boxFlag)(&f.options.Box), "box", "the box to search; one LO:HI serves every coordinate")
	flags.Var((*namesFlag)(&f.options.Classes), "classes", "the pair `I,J` of classes whose tie to study")
	addMaxCells(cmd, &f.options.MaxCells)
	f.subject.add(cmd)
}

func addMaxCells(cmd *cobra.Command, cells *int) {
	cmd.Flags().IntVar(cells, "max-cells", 0, "give up a search after `N` cells (default 1048576)")
}

func (a *app) zerosCommand() *cobra.Command {
	var f geometryFlags
	cmd := &cobra.Command{
		Use:   "zeros (MODEL | --expr FORMULA..) --box LO:HI[,..]",
		Short: "Find every root of n equations in n unknowns",
		Example: `  tubular geometry zeros --expr 'tanh(4*x)-2*tanh(x)' --box -2:2
  tubular geometry zeros --expr 'x^2+y^2-4' --expr 'y-exp(x)' --box -3:3`,
		RunE: func(cmd *cobra.Command, args []string) error {
			subject, err := f.subject.load(args)
			if err != nil {
				return err
			}
			f.options.Run, f.options.Figures = a.run("cells"), a.wantsFigures()
			r, err := tubular.Zeros(cmd.Context(), []tubular.Subject{subject}, f.options)
			if err != nil {
				return err
			}
			return a.emit(r, func(p *page) { p.zeros(r) })
		},
	}
	f.add(cmd)
	return cmd
}

func (p *page) zeros(r *tubular.ZerosResult) {
	p.heading("%s %s in the box (proved)", phrase.ExactlyOrAtLeast(r.Complete), phrase.Counted(r.Count, "simple zero"))
	p.points(r.Points)
	p.undecided(r.Coverage, "A multiple root, a curve of roots or a root on the box's edge may lie there.")
	p.theorems("Bounds on the simple zeros in all of space", r.Bounds)
}

func (a *app) smoothCommand() *cobra.Command {
	var f geometryFlags
	cmd := &cobra.Command{
		Use:     "smooth (MODEL | --expr FORMULA) --box LO:HI[,..]",
		Short:   "Prove that the gradient is not zero on the boundary",
		Example: "  tubular geometry smooth model.onnx --box -3:3",
		RunE: func(cmd *cobra.Command, args []string) error {
			subject, err := f.subject.load(args)
			if err != nil {
				return err
			}
			f.options.Run, f.options.Figures = a.run("cells"), a.wantsFigures()
			r, err := tubular.Smooth(cmd.Context(), subject, f.options)
			if err != nil {
				return err
			}
			return a.emit(r, func(p *page) { p.smooth(r) })
		},
	}
	f.add(cmd)
	return cmd
}

func (p *page) smooth(r *tubular.SmoothResult) {
	if r.Smooth {
		p.heading("Smooth (proved): the gradient is not zero at any zero in the box")
		return
	}
	p.heading("Not proved smooth")
	p.undecided(r.Coverage, "A singular point or a kink may lie there. Elsewhere the zero set is proved smooth.")
}

// Text output lists at most so many items, and so many coordinates of each.
const listedItems, listedCoordinates = 40, 4

// listing adds a table, of which the first rows are shown.
func (p *page) listing(header []string, count int, row func(i int) []string) {
	if count == 0 {
		return
	}
	rows := make([][]string, min(count, listedItems))
	for i := range rows {
		rows[i] = row(i)
	}
	p.table(header, rows)
	if count > len(rows) {
		p.line("  and %d more, which --json lists", count-len(rows))
	}
}

// coordinates prints the first sides of a box.
func coordinates(b tubular.Box, show func(tubular.Range) string) (cells []string) {
	for _, r := range b[:min(len(b), listedCoordinates)] {
		cells = append(cells, show(r))
	}
	return cells
}

func (p *page) points(points []tubular.Point) {
	if len(points) == 0 {
		return
	}
	n, header := len(points[0].X), phrase.CoordinateNames(len(points[0].X))
	if points[0].Leads != "" {
		header = append(header, "pair leads")
	}
	p.listing(header, len(points), func(i int) []string {
		return append(coordinates(points[i].Box, phrase.ProvedDigits), string(points[i].Leads))[:len(header)]
	})
	if n > listedCoordinates {
		p.note("--json has all %d coordinates.", n)
	}
}

// undecided lists what a search left, with what may hide there.
func (p *page) undecided(c tubular.Coverage, cause string) {
	if c.Complete {
		return
	}
	p.heading("Undecided: %s", phrase.Counted(len(c.Undecided), "box"))
	p.listing(phrase.CoordinateNames(len(c.Undecided[0])), len(c.Undecided), func(i int) []string { return coordinates(c.Undecided[i], phrase.RangeText) })
	p.note("%s", cause)
	if c.OutOfCells {
		p.note("The search ran out of cells: a smaller box or a larger --max-cells may decide more.")
	}
}

func (p *page) theorems(title string, bounds []bound.Applied) {
	if len(bounds) == 0 {
		p.blank()
		p.note("No bound applies: the theorems need analytic activations and a function that is not 0 everywhere.")
		return
	}
	p.heading("%s", title)
	p.bounds(bounds)
}

func integers(list []int, sep string) string { return phrase.Joined(list, sep, strconv.Itoa) }
