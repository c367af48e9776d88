package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tubular/tubular"
	"github.com/tubular/tubular/bound"
	"github.com/tubular/tubular/internal/view/phrase"
)

// A search is what the pages of the searches of a box have in common.
type search struct {
	page    *page
	subject tubular.SubjectInfo
	box     tubular.Box
	tubular.Coverage
}

func (p *page) search(s tubular.SubjectInfo, o *tubular.GeometryOptions, c tubular.Coverage) *search {
	p.about(s)
	if len(o.Classes) == 2 {
		p.say("The zero set is where the classes %s tie.", strings.Join(o.Classes, " and "))
	}
	if phrase.WholeBoundary(o) {
		p.say("The set is the whole decision boundary.")
	}
	if o.Where != nil {
		p.say("Only the points count where %s.", strings.Join(o.Where, ", and "))
	}
	if len(o.Box) <= phrase.ListedCoordinates {
		p.say("The box is %s.", phrase.Joined(o.Box, " × ", func(r tubular.Range) string {
			return "[" + signed(phrase.Exactly(r.Lo)) + ", " + signed(phrase.Exactly(r.Hi)) + "]"
		}))
	}
	if c.OutOfCells {
		p.notice("The search ran out of cells: a smaller box or a larger --max-cells may decide more.")
	}
	return &search{p, s, o.Box, c}
}

// coordinate names variable j: formulas count from 1, and models' inputs from 0.
func coordinate(s tubular.SubjectInfo, j int) string {
	switch {
	case s.Formula == "":
		return "input " + strconv.Itoa(j)
	case j >= 0 && j < len(s.Variables):
		return s.Variables[j]
	case s.Inputs <= 3 && j >= 0 && j < 3:
		return "xyz"[j : j+1]
	}
	return "x" + strconv.Itoa(j+1)
}

// count words a count, which is only a minimum while boxes are undecided.
func (s *search) count(n int, noun, label string) string {
	where := "in the box"
	if s.Complete {
		where = "exactly, in the box"
	}
	s.page.stat(proved, label, s.figure(n), where)
	return strings.ToLower(phrase.ExactlyOrAtLeast(s.Complete)) + " " + phrase.Counted(n, noun)
}

// figure is a count in signs.
func (s *search) figure(n int) string {
	if s.Complete {
		return strconv.Itoa(n)
	}
	return "≥ " + strconv.Itoa(n)
}

// finish adds what the search left, and what the theorems allow.
func (s *search) finish(title string, bounds []bound.Applied) {
	s.undecided()
	if len(bounds) > 0 {
		s.page.stat(bounded, "Best theorem", "≤ "+brief(bounds[0].Value), bounds[0].ID+", for "+strings.TrimPrefix(title, "Bounds on ")+" "+phrase.Reach(bounds))
	}
	s.page.theorems(title, bounds)
}

func (s *search) undecided() {
	s.page.stat(counted, "Undecided boxes", strconv.Itoa(len(s.Undecided)), "after "+phrase.Counted(s.Cells, "cell"))
	t := newTable(s.columns()...)
	for _, box := range s.Undecided {
		t.row(s.cells(box, rangeText)...)
	}
	s.page.table("Undecided boxes", t, strings.Join(phrase.Causes(s.Coverage), " "))
}

func rangeText(r tubular.Range) string {
	lo, hi, _ := strings.Cut(phrase.RangeText(r), ":")
	return signed(lo) + " to " + signed(hi)
}

func pointText(r tubular.Range) string { return signed(phrase.ProvedDigits(r)) }

func (s *search) columns() (columns []column) {
	for j := range min(len(s.box), phrase.ListedCoordinates) {
		columns = append(columns, numbers(coordinate(s.subject, j), proved))
	}
	return columns
}

func (s *search) cells(box tubular.Box, show func(tubular.Range) string) []string {
	cells := make([]string, min(len(s.box), phrase.ListedCoordinates))
	for j := range min(len(cells), len(box)) {
		cells[j] = show(box[j])
	}
	return cells
}

func (s *search) points(title string, points []tubular.Point) {
	t := newTable(slices.Concat([]column{words("Point")}, s.columns(), []column{words("Pair leads")})...)
	for i, p := range points {
		t.row(slices.Concat([]string{strconv.Itoa(i)}, s.cells(p.Box, pointText), []string{string(p.Leads)})...)
	}
	s.page.table(title, t, "Every digit shown is proved.")
}

func (p *page) zeros(r *tubular.ZerosResult) {
	s := p.search(r.Subject, &r.Options, r.Coverage)
	p.Verdict = "The box holds " + s.count(r.Count, "simple zero", "Simple zeros") + "."
	s.draw("The zeros", sketch{figures: r.Figures, points: r.Points, pointName: "zero"})
	s.points("Where they are", r.Points)
	s.finish("Bounds on the simple zeros "+phrase.Reach(r.Bounds), r.Bounds)
}

func (p *page) smooth(r *tubular.SmoothResult) {
	s := p.search(r.Subject, &r.Options, r.Coverage)
	if r.Smooth {
		p.Verdict = "The zero set is smooth throughout the box."
		p.stat(proved, "Smooth", "yes", "the gradient is not 0 at any zero")
	} else {
		p.stat("", "Smooth", "not proved", "in the whole box")
		p.Verdict = "The zero set is not proved smooth in " + phrase.Counted(len(r.Undecided), "undecided box") + ". Elsewhere it is."
	}
	s.draw("The zero set", sketch{figures: r.Figures})
	s.undecided()
}

func (p *page) degree(r *tubular.DegreeResult) {
	s := p.search(r.Subject, &r.Options.GeometryOptions, r.Coverage)
	degree, where := "mdeg", "with normal ±("+phrase.Joined(r.Direction, ", ", func(x float64) string { return signed(phrase.About(x)) })+")"
	if r.Options.Section != nil {
		degree += "_" + strconv.Itoa(*r.Options.Section)
	}
	if r.Section != nil {
		if where = "with one normal on one section"; len(r.Direction) == 1 {
			where = "on one line"
		}
	}
	p.Verdict = fmt.Sprintf("The zero set has %s in the box %s, so %s\u00a0≥\u00a0%d.", s.count(r.Count, "point", "Points of the fibre"), where, degree, r.Count)
	if len(r.Trials) > 1 {
		p.say("That is the most of %s.", phrase.Counted(len(r.Trials), "random trial"))
	}
	s.draw("The fibre and its normals", sketch{figures: r.Figures, points: r.Points, pointName: "point of the fibre"})
	s.points("The points of the fibre", r.Points)
	s.finish("Bounds on "+degree, r.Bounds)
}

func (p *page) components(r *tubular.ComponentsResult) {
	s := p.search(r.Subject, &r.Options, r.Coverage)
	p.Verdict = fmt.Sprintf("The zero set has %s in the box, %s.", s.count(r.Count, "component", "Components"), phrase.ClosedCount(r))
	p.stat(proved, "Closed", s.figure(r.Closed), "whole and bounded")
	switch {
	case len(s.box) == 1:
		s.draw("The components", sketch{points: r.Points, pointName: "zero"})
	case len(s.box) == 3 && r.Figures != nil && r.Figures.Contours != nil:
		s.drawSurface(r.Figures.Contours)
	default:
		s.draw("The components", sketch{components: r.Components, curves: r.Curves})
	}
	t := newTable(slices.Concat([]column{words("Number"), words("Kind")}, s.columns())...)
	for i, c := range r.Components {
		t.row(append([]string{strconv.Itoa(i), phrase.ComponentKind(c)}, s.cells(c.Box, rangeText)...)...)
	}
	p.table("Each component, and a box that holds its decided part", t, "").Wide = len(s.box) > 2
	s.finish("Bounds on "+phrase.BoundedComponents(r), r.Bounds)
}

func (p *page) grid(r *tubular.GridResult) {
	p.Subject = phrase.Counted(r.Width, "sigmoid unit")
	p.Verdict = fmt.Sprintf("A network of %s has a boundary with %v components.", p.Subject, r.Components)
	p.say("It has %s and one hidden layer.", phrase.Counted(len(r.Box), "input"))
	p.stat(counted, "Units", strconv.Itoa(r.Width), "at steepness "+phrase.Exactly(r.Steepness))
	p.stat(proved, "Components", r.Components.String(), "by construction")
	p.stat(proved, "Maximal degree", "≥ "+r.DegreeAtLeast.String(), "by construction")
}
