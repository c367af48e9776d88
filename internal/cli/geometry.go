package cli

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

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
	flags.Var((*namesFlag)(&f.options.Classes), "classes", "the pair `I,J` of classes whose tie to study; components also takes all")
	flags.StringArrayVar(&f.options.Where, "where", nil, "keep the points where a `CONDITION` such as 'x*y > 1' holds; may be repeated")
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
  tubular geometry zeros --expr 'x^2+y^2-4' --expr 'y-exp(x)' --box -3:3
  tubular geometry zeros --expr 'sin(t) = log(t)/3' --box 0.1:30 --where 'cos(t) > 0'`,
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
	p.points(r.Subject, r.Points)
	p.undecided(r.Subject, r.Coverage)
	p.theorems("Bounds on the simple zeros "+phrase.Reach(r.Bounds), r.Bounds)
}

func (a *app) smoothCommand() *cobra.Command {
	var f geometryFlags
	cmd := &cobra.Command{
		Use:     "smooth (MODEL | --expr FORMULA..) --box LO:HI[,..]",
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
	switch {
	case !r.Smooth:
		p.heading("Not proved smooth")
		p.undecided(r.Subject, r.Coverage)
		p.note("Elsewhere the zero set is proved smooth.")
	case strings.Contains(r.Subject.Formula, ";"):
		p.heading("Smooth (proved): the gradients are independent at every common zero in the box")
	default:
		p.heading("Smooth (proved): the gradient is not zero at any zero in the box")
	}
}

// Text output lists at most so many items.
const listedItems = 40

// listing adds a table, of which the first rows are shown.
func (p *page) listing(header []string, count int, row func(i int) []string) {
	if count == 0 {
		return
	}
	rows := make([][]string, min(count, listedItems))
	for i := range rows {
		rows[i] = row(i)
	}
	alignPoints(rows)
	p.table(header, rows)
	if count > len(rows) {
		p.line("  and %d more, which --json lists", count-len(rows))
	}
}

// wholePart is what comes before a number's decimal point.
var wholePart = regexp.MustCompile(`^-?[0-9]+`)

// alignPoints pads each column of numbers so that their decimal points line up,
// since each number has as many digits as are proved of it.
func alignPoints(rows [][]string) {
	for j := range rows[0] {
		before, after := 0, 0
		for _, row := range rows {
			whole := len(wholePart.FindString(row[j]))
			before, after = max(before, whole), max(after, utf8.RuneCountInString(row[j])-whole)
		}
		for _, row := range rows {
			row[j] = fmt.Sprintf("%-*s", before+after, strings.Repeat(" ", before-len(wholePart.FindString(row[j])))+row[j])
		}
	}
}

// coordinates prints the first sides of a box.
func coordinates(b tubular.Box, show func(tubular.Range) string) (cells []string) {
	for _, r := range b[:min(len(b), phrase.ListedCoordinates)] {
		cells = append(cells, show(r))
	}
	return cells
}

func (p *page) points(s tubular.SubjectInfo, points []tubular.Point) {
	if len(points) == 0 {
		return
	}
	n, header := len(points[0].X), phrase.CoordinateNames(s)
	if points[0].Leads != "" {
		header = append(header, "pair leads")
	}
	p.listing(header, len(points), func(i int) []string {
		return append(coordinates(points[i].Box, phrase.ProvedDigits), string(points[i].Leads))[:len(header)]
	})
	if n > phrase.ListedCoordinates {
		p.note("--json has all %d coordinates.", n)
	}
}

// undecided lists what a search left, and why.
func (p *page) undecided(s tubular.SubjectInfo, c tubular.Coverage) {
	if c.Complete {
		return
	}
	p.heading("Undecided: %s", phrase.Counted(len(c.Undecided), "box"))
	p.listing(phrase.CoordinateNames(s), len(c.Undecided), func(i int) []string { return coordinates(c.Undecided[i], phrase.RangeText) })
	for _, cause := range phrase.Causes(c) {
		p.note("%s", cause)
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
