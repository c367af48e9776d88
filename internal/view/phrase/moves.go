package phrase

import (
	"fmt"
	"strings"

	"github.com/tubular/tubular"
)

// Move reads "hours +3" or "job: Clerk → Nurse".
func Move(m tubular.Move) string {
	if m.ToCategory != "" {
		return m.Name + ": " + Change(m)
	}
	return m.Name + " " + Change(m)
}

// Change is [Move] without the name.
func Change(m tubular.Move) string {
	switch {
	case m.ToCategory != "":
		return m.FromCategory + " → " + m.ToCategory
	case m.By < 0:
		return "-" + size(-m.By)
	}
	return "+" + size(m.By)
}

// size prints three digits, or all those before the point.
func size(x float64) string {
	if x >= 100 && x < 1e9 {
		return fmt.Sprintf("%.0f", x)
	}
	return fmt.Sprintf("%.3g", x)
}

// Typically says how far a feature moves. Only a category moves by 0.
func Typically(m tubular.Mover) string {
	if m.Median == 0 {
		return "a switch"
	}
	return size(m.Median)
}

// heldFeatures counts the features of the categories that are held.
func heldFeatures(a *tubular.Applied) (n int) {
	for k := 0; a != nil && k < len(a.Categories); k++ {
		if c := a.Categories[k]; c.Cost == nil {
			n += len(c.Features)
		}
	}
	return n
}

// validity says, in sentences that each start with a space, which points count.
func validity(a *tubular.Applied) (s string) {
	if a == nil {
		return ""
	}
	var steps, switched, held []string
	for k, features := range [][]int{a.Integer, a.Increase, a.Decrease} {
		if len(features) > 0 {
			steps = append(steps, Counted(len(features), "feature")+[]string{" must stay whole", " may only rise", " may only fall"}[k])
		}
	}
	for _, c := range a.Categories {
		switch {
		case c.Cost == nil:
			held = append(held, c.Name)
		case c.Reference != "" && c.Reference != "0":
			switched = append(switched, fmt.Sprintf("%s (cost %g; all 0 is %s)", c.Name, *c.Cost, c.Reference))
		default:
			switched = append(switched, fmt.Sprintf("%s (cost %g)", c.Name, *c.Cost))
		}
	}
	for k, list := range [][]string{steps, switched, held} {
		if len(list) > 0 {
			s += " " + []string{"", "These categories may change: ", "These categories are held, unless --switch lists them: "}[k] + strings.Join(list, ", ") + "."
		}
	}
	return s
}
