// Package theory reports what the theorems give: the Pfaffian [Format] of a
// formula, the value of a [Bound], and which of them apply to a model ([Describe]).
package theory

import "github.com/tubular/tubular/result"

func init() {
	result.Register("format", result.Kind[*FormatResult]{})
	result.Register("bound", result.Kind[*BoundResult]{})
	result.Register("bound list", result.Kind[*BoundListResult]{})
}
