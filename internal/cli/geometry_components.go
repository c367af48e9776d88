package cli

import (
	"fmt"
	"io"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tubular/tubular"
	"github.com/tubular/tubular/internal/view/phrase"
)

func (a *app) componentsCommand() *cobra.Command {
	var f geometryFlags
	var out string
	cmd := &cobra.Command{
		Use:   "components (MODEL | --expr FORMULA..) --box LO:HI[,..]",
		Short: "Count and draw the boundary's connected pieces",
		Example: `  tubular geometry components model.onnx --box -3:3 --out boundary.svg
  tubular geometry components --expr '(x^2+y^2+z^2+3)^2-16*(x^2+y^2)' --box -4:4 --out torus.obj
  tubular geometry components --expr 'x^2+y^2+z^2=1' --expr z --where 'x*y > 0' --box -2:2
  tubular geometry components spiral.onnx --box -2:2 --classes all`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args)+len(f.subject.exprs) == 0 && f.options.Where != nil {
				f.subject.exprs = []string{"0"} // the conditions alone make the set
			}
			subject, err := f.subject.load(args)
			if err != nil {
				return err
			}
			draw, err := drawingFor(out, subject.Inputs(), len(f.subject.exprs))
			if err != nil {
				return err
			}
			if err := a.files.write(out); err != nil {
				return err
			}
			f.options.Run, f.options.Figures = a.run("cells"), a.wantsFigures()
			r, err := tubular.Components(cmd.Context(), subject, f.options)
			if err != nil {
				return err
			}
			if draw != nil && r.Subject.Inputs != subject.Inputs() {
				return fmt.Errorf("--out %s: --where adds variables, so name them all with --vars", out)
			}
			if draw != nil {
				if err := a.writeResult(out, r.Partial, func(w io.Writer) error { return draw(w, r) }); err != nil {
					return err
				}
			}
			return a.emit(r, func(p *page) { p.components(r) })
		},
	}
	cmd.Flags().StringVar(&out, "out", "", "draw a curve in this SVG `FILE`, or a surface in this OBJ file")
	f.add(cmd)
	return cmd
}

// drawingFor returns the writer of --out for some formulas in n variables, or nil without a path.
func drawingFor(path string, n, formulas int) (func(io.Writer, *tubular.ComponentsResult) error, error) {
	switch ext := strings.ToLower(filepath.Ext(path)); {
	case path == "":
		return nil, nil
	case formulas > 1:
		return nil, fmt.Errorf("--out %s: only the zeros of one formula can be drawn", path)
	case n == 2 && (ext == ".svg" || ext == ""):
		return writeSVG, nil
	case n == 3 && (ext == ".obj" || ext == ""):
		return writeOBJ, nil
	}
	return nil, fmt.Errorf("--out %s: it takes an .svg file for 2 variables or an .obj file for 3, and the subject has %d", path, n)
}

func (p *page) components(r *tubular.ComponentsResult) {
	p.heading("%s %s in the box, %s (proved)", phrase.ExactlyOrAtLeast(r.Complete), phrase.Counted(r.Count, "component"), phrase.ClosedCount(r))
	header, show := append([]string{"component", "kind"}, phrase.CoordinateNames(r.Subject)...), phrase.RangeText
	if r.Subject.Inputs == strings.Count(r.Subject.Formula, ";")+1 && r.Subject.Formula != "0" { // the components are points
		show = phrase.ProvedDigits
	}
	if len(r.Subject.ClassNames) > 2 && !phrase.WholeBoundary(&r.Options) {
		header = append(header, "pair leads")
	}
	p.listing(header, r.Count, func(i int) []string {
		c := r.Components[i]
		row := append([]string{strconv.Itoa(i), phrase.ComponentKind(c)}, coordinates(c.Box, show)...)
		return append(row, componentLead(c))[:len(header)]
	})
	if p.undecided(r.Subject, r.Coverage); !r.Complete {
		p.note("Pieces that touch one undecided box count once.")
	}
	p.theorems("Bounds on "+phrase.BoundedComponents(r), r.Bounds)
}

func componentLead(c tubular.Component) string {
	switch {
	case c.Leading && c.Trailing:
		return "in part"
	case c.Leading && c.LeadUnknown:
		return "at least in part"
	case c.Leading:
		return "everywhere"
	case c.LeadUnknown:
		return "undecided"
	}
	return "nowhere"
}
