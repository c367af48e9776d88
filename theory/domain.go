package theory

import (
	"cmp"
	"encoding/json"
	"math"
	"slices"

	"github.com/tubular/tubular/internal/message"
)

// A Domain is the whole space, an orthant or an open box.
type Domain struct {
	// Variables, if not nil, names the coordinates in order.
	Variables []string `json:"variables,omitempty"`
	// Sides has one side for all variables, one for each in order, or named sides
	// for some. The others range over the whole line.
	Sides []Side `json:"sides,omitempty"`
}

// A Side is the open range of a variable. Its ends may be infinite.
type Side struct {
	Variable string  `json:"variable,omitempty"`
	Lo, Hi   float64 `json:"-"`
}

// sideJSON writes an infinite end as null.
type sideJSON struct {
	Variable string   `json:"variable,omitempty"`
	Lo       *float64 `json:"lo"`
	Hi       *float64 `json:"hi"`
}

// MarshalJSON implements [json.Marshaler].
func (s Side) MarshalJSON() ([]byte, error) {
	finite := func(x float64) *float64 {
		if math.IsInf(x, 0) {
			return nil
		}
		return &x
	}
	return json.Marshal(sideJSON{s.Variable, finite(s.Lo), finite(s.Hi)})
}

// UnmarshalJSON implements [json.Unmarshaler].
func (s *Side) UnmarshalJSON(text []byte) error {
	var read sideJSON
	err := json.Unmarshal(text, &read)
	*s = Side{read.Variable, *cmp.Or(read.Lo, new(math.Inf(-1))), *cmp.Or(read.Hi, new(math.Inf(1)))}
	return err
}

// sides returns a named side for each variable.
func (d *Domain) sides(variables []string) ([]Side, error) {
	sides := make([]Side, len(variables))
	for j, name := range variables {
		sides[j] = Side{name, math.Inf(-1), math.Inf(1)}
	}
	for i, side := range d.Sides {
		chosen := sides
		switch j := slices.Index(variables, side.Variable); {
		case !(side.Lo < side.Hi):
			return nil, message.BadOption("`Domain`: in %g:%g, LO must be below HI", side.Lo, side.Hi)
		case (side.Variable == "") != (d.Sides[0].Variable == ""):
			return nil, message.BadOption("`Domain`: name the variable of every range, or of none")
		case j >= 0:
			chosen = sides[j : j+1]
		case side.Variable != "":
			return nil, message.BadOption("`Domain`: %.40q is not one of the variables %s", side.Variable, message.Abridged(variables))
		case len(d.Sides) == len(variables):
			chosen = sides[i : i+1]
		case len(d.Sides) > 1:
			return nil, message.BadOption("`Domain` has %d ranges for the variables %s: give one for each, or one for all", len(d.Sides), message.Abridged(variables))
		}
		for j := range chosen {
			chosen[j].Lo, chosen[j].Hi = side.Lo, side.Hi
		}
	}
	return sides, nil
}
