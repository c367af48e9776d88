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
		Use:   "components (MODEL | --expr FORMULA) --box LO:HI[,..]",
		Short: "Count and draw the boundary's connected pieces",
		Example: `  tubular geometry components model.onnx --box -3:3 --out boundary.svg
  tubular geometry components --expr '(x^2+y^2+z^2+3)^2-16*(x^2+y^2)' --box -4:4 --out torus.obj`,
		RunE: func(cmd *cobra.Command, args []string) error {
			subject, err := f.subject.load(args)
			if err != nil {
				return err
			}
			draw, err := drawingFor(out, subject.Inputs())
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

// drawingFor returns the writer of --out for n variables, or nil without a path.
func drawingFor(path string, n int) (func(io.Writer, *tubular.ComponentsResult) error, error) {
	switch ext := strings.ToLower(filepath.Ext(path)); {
	case path == "":
		return nil, nil
	case n == 2 && (ext == ".svg" || ext == ""):
		return writeSVG, nil
	case n == 3 && (ext == ".obj" || ext == ""):
		return writeOBJ, nil
	}
	return nil, fmt.Errorf("--out %s: it takes an .svg file for 2 variables or an .obj file for 3, and the subject has %d", path, n)
}

func (p *page) components(r *tubular.ComponentsResult) {
	p.heading("%s %s in the box, %s (proved)", phrase.ExactlyOrAtLeast(r.Complete), phrase.Counted(r.Count, "component"), phrase.ClosedCount(r))
	n := r.Subject.Inputs
	header, show := append([]string{"component", "kind"}, phrase.CoordinateNames(n)...), phrase.RangeText
	if n == 1 {
		show = phrase.ProvedDigits
	}
	if len(r.Subject.ClassNames) > 2 {
		header = append(header, "pair leads")
	}
	p.listing(header, r.Count, func(i int) []string {
		c := r.Components[i]
		row := append([]string{strconv.Itoa(i), phrase.ComponentKind(c)}, coordinates(c.Box, show)...)
		return append(row, componentLead(c))[:len(header)]
	})
	p.undecided(r.Coverage, "A singular point, a narrow gap or a touch with the box's faces may lie there. Pieces that touch one such box count once.")
	p.theorems("Bounds on the closed components", r.Bounds)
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
