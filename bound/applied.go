package bound

import (
	"bytes"
	"encoding/json"
	"errors"
	"strconv"
	"strings"

	"github.com/tubular/tubular/internal/numeric/magnitude"
	"github.com/tubular/tubular/pfaffian"
)

// Applied is a statement's value for particular inputs.
type Applied struct {
	ID     string `json:"id"`
	Kind   Kind   `json:"kind"`
	Source string `json:"source"`
	// Value is raw: a probability bound is not cut off at 1.
	Value Value `json:"value,omitzero"`
	// Log10 is rounded as Value is. It is nil for 0, infinity and objects.
	Log10 *float64 `json:"log10"`
	// Vacuous is set for a probability bound that is not below 1.
	Vacuous bool `json:"vacuous"`
	// Confidence is set for a bound that rests on samples, and so holds only with that chance.
	Confidence float64 `json:"confidence,omitempty"`
	// Assumes names the hypotheses that were left unchecked.
	Assumes    []string     `json:"assumes"`
	Hypotheses []Hypothesis `json:"hypotheses"`
}

// Hypothesis is a condition under which a statement holds.
type Hypothesis struct {
	Name   string `json:"name"`
	Text   string `json:"text"`
	Status Status `json:"status"`
	Reason string `json:"reason,omitempty"` // for the status
}

// Status is what is known of a hypothesis.
type Status string

// The statuses of a hypothesis.
const (
	Checked Status = "checked"
	Refuted Status = "refuted"
	Assumed Status = "assumed"
)

func hypothesis(name, text string) Hypothesis {
	return Hypothesis{Name: name, Text: text, Status: Assumed}
}

var (
	nonzero     = hypothesis("nonzero", "f is not 0 everywhere")
	smooth      = hypothesis("smooth", "the gradient of f is nowhere 0 on V")
	bounded     = hypothesis("bounded", "V is bounded")
	inside      = hypothesis("inside", "V lies inside the ball")
	shallow     = hypothesis("shallow", "f is one hidden sigmoid or tanh layer with rational weights")
	independent = hypothesis("independent", "the equations' gradients are independent on their zero set")
	manifold    = hypothesis("manifold", "the set is a compact smooth manifold without boundary, with at most the given degrees")
)

// Value is a number, or for some statements an object. In JSON a number is a string.
type Value struct {
	Number string  // a decimal such as "3456" or "2.5e+10382", or "inf"
	Fields []Field // if Number is empty
}

// Field is one entry of an object.
type Field struct {
	Name string
	JSON string // a number, a boolean or a quoted decimal
}

// Text returns the field's value without quotes.
func (f Field) Text() string { return strings.Trim(f.JSON, `"`) }

// String returns the number, or the fields as name=value.
func (v Value) String() string {
	words := make([]string, len(v.Fields))
	for i, f := range v.Fields {
		words[i] = f.Name + "=" + f.Text()
	}
	return v.Number + strings.Join(words, " ")
}

// MarshalJSON implements [json.Marshaler].
func (v Value) MarshalJSON() ([]byte, error) {
	if v.Fields == nil {
		return json.Marshal(v.Number)
	}
	members := make([]string, len(v.Fields))
	for i, f := range v.Fields {
		name, err := json.Marshal(f.Name)
		if err != nil {
			return nil, err
		}
		members[i] = string(name) + ":" + f.JSON
	}
	return []byte("{" + strings.Join(members, ",") + "}"), nil
}

// UnmarshalJSON implements [json.Unmarshaler]. It keeps the order of the fields.
func (v *Value) UnmarshalJSON(text []byte) error {
	*v = Value{}
	if !bytes.HasPrefix(text, []byte("{")) {
		return json.Unmarshal(text, &v.Number)
	}
	in := json.NewDecoder(bytes.NewReader(text))
	_, err := in.Token()
	for err == nil && in.More() {
		var value json.RawMessage
		key, keyErr := in.Token()
		name, _ := key.(string)
		err = errors.Join(keyErr, in.Decode(&value))
		v.Fields = append(v.Fields, Field{name, string(value)})
	}
	return err
}

// An outcome is what a statement computes.
type outcome struct {
	number     magnitude.Number
	downward   bool // the safe side is below
	infinite   bool
	fields     []Field
	confidence float64
}

func number(x magnitude.Number) (outcome, error) { return outcome{number: x}, nil }

func numberOrError(x magnitude.Number, err error) (outcome, error) { return outcome{number: x}, err }

func object(fields ...Field) (outcome, error) { return outcome{fields: fields}, nil }

func intField(name string, k int) Field { return Field{name, strconv.Itoa(k)} }

func formatObject(f pfaffian.Format, more ...Field) (outcome, error) {
	return object(append([]Field{intField("alpha", f.Alpha), intField("beta", f.Beta), intField("s", f.S)}, more...)...)
}

func (s Statement) applied(out outcome) Applied {
	a := Applied{ID: s.ID, Kind: s.Kind, Source: s.Source, Assumes: []string{}, Hypotheses: append([]Hypothesis{}, s.Hypotheses...)}
	a.Confidence = out.confidence
	for _, h := range s.Hypotheses {
		a.Assumes = append(a.Assumes, h.Name)
	}
	switch {
	case out.fields != nil:
		a.Value.Fields = out.fields
	case out.infinite:
		a.Value.Number = "inf"
	default:
		a.Value.Number, a.Log10 = out.number.Written(!out.downward)
		a.Vacuous = s.Kind == Probability && !out.number.Less(magnitude.One)
	}
	return a
}
