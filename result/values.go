package result

import (
	"encoding/json"
	"math"
)

// A Limit is an end of a bracket that may be +Inf, which JSON holds as null.
type Limit float64

// Finite reports whether the limit is a number.
func (l Limit) Finite() bool { return math.Abs(float64(l)) <= math.MaxFloat64 }

// MarshalJSON implements [json.Marshaler].
func (l Limit) MarshalJSON() ([]byte, error) {
	if math.IsInf(float64(l), 1) {
		return []byte("null"), nil
	}
	return json.Marshal(float64(l))
}

// UnmarshalJSON implements [json.Unmarshaler].
func (l *Limit) UnmarshalJSON(text []byte) error {
	*l = Limit(math.Inf(1)) // null leaves it so
	return json.Unmarshal(text, (*float64)(l))
}

// A Span is a proved bracket, either end of which may be infinite.
type Span struct {
	Lower Limit `json:"lower"`
	Upper Limit `json:"upper"`
}

// An Estimate has a standard error, but no guarantee.
type Estimate struct {
	Value  float64 `json:"value"`
	StdErr float64 `json:"stderr"`
	Method string  `json:"method,omitempty"`
}

// A Range is the closed interval from Lo to Hi.
type Range struct {
	Lo float64 `json:"lo"`
	Hi float64 `json:"hi"`
}

// A Box has one range for each coordinate, or a single one that serves all.
type Box []Range
