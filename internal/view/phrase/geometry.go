package phrase

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tubular/tubular"
	"github.com/tubular/tubular/bound"
	"github.com/tubular/tubular/geometry"
)

// ListedCoordinates is the most that a table shows of a point.
const ListedCoordinates = 6

// CoordinateNames heads the columns of a point of a subject.
func CoordinateNames(s tubular.SubjectInfo) []string {
	names := make([]string, min(s.Inputs, ListedCoordinates))
	for j := range names {
		switch {
		case j < len(s.Variables):
			names[j] = s.Variables[j]
		case s.Inputs <= 3:
			names[j] = "xyz"[j : j+1]
		default:
			names[j] = "x" + strconv.Itoa(j+1)
		}
	}
	return names
}

// ComponentKind says what is proved of a component.
func ComponentKind(c geometry.Component) string {
	var facts []string
	if c.LeavesBox {
		facts = append(facts, "leaves the box")
	}
	if c.Cut {
		facts = append(facts, "meets a condition's edge")
	}
	if c.TouchesUndecided {
		facts = append(facts, "partly undecided")
	}
	switch {
	case c.Genus != nil:
		return fmt.Sprintf("closed, genus %d", *c.Genus)
	case c.Closed:
		return "closed"
	}
	return cmp.Or(strings.Join(facts, ", "), "may leave the box")
}

var causes = map[geometry.Cause]string{
	geometry.CauseStopped:    "The search was stopped before it reached them.",
	geometry.CauseOutOfCells: "The search ran out of cells: a smaller box or a larger --max-cells may decide more. No budget is enough for a whole curve of roots or singular points, or for a set that runs along a face.",
	geometry.CauseUnbounded:  "The function or its slope is not finite there, as at the edge of its domain: move that face of the box inward.",
	geometry.CauseKink:       "The model has a kink there.",
	geometry.CauseRounding:   "Rounding hides the function there: its terms cancel, as they do near a root of high order. A form without the cancellation may decide it; more cells will not.",
	geometry.CauseSingular:   "The gradients vanish or are dependent there, to within rounding: a multiple root, a crossing, a tangency or an isolated point. More cells will not help.",
	geometry.CauseFace:       "The set touches a face of the box there: move that face.",
	geometry.CauseCondition:  "The set touches the edge of a condition there, or a point where further classes tie.",
	geometry.CauseDegenerate: "The set is smooth there, but is flat with that normal, or nearly touches itself.",
}

// Causes explains, in a sentence or two each, why a search left boxes undecided.
func Causes(c geometry.Coverage) (sentences []string) {
	for _, cause := range c.Causes {
		sentences = append(sentences, causes[cause])
	}
	if c.OutOfCells && c.Causes == nil { // stored results may have no causes
		return []string{causes[geometry.CauseOutOfCells]}
	}
	return sentences
}

// Reach says where the bounds of a search hold.
func Reach(bounds []bound.Applied) string {
	if len(bounds) > 0 && slices.ContainsFunc(bounds[0].Hypotheses, func(h bound.Hypothesis) bool { return h.Name == "domain" }) {
		return "in the box"
	}
	return "in all of space"
}

// BoundedComponents names the components that the bounds of a result limit.
func BoundedComponents(r *geometry.ComponentsResult) string {
	if len(r.Bounds) > 0 && r.Bounds[0].ID == "components-semi" {
		return "the components that do not leave the box"
	}
	return "the closed components"
}

// WholeBoundary reports whether a search is for the boundary of all classes.
func WholeBoundary(o *geometry.GeometryOptions) bool {
	return slices.Equal(o.Classes, []string{geometry.AllClasses})
}
