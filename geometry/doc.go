// Package geometry certifies the shape of a boundary in a few variables: its
// [Zeros], its [Components], its [Degree], and whether it is [Smooth].
//
// The subject is a model or a formula, from Load or ParseFormula of the module's
// root package. A count is exact if its [Coverage] is complete, and is otherwise
// a proved minimum.
package geometry

import "github.com/tubular/tubular/result"

func init() {
	result.Register("geometry zeros", result.Kind[*ZerosResult]{})
	result.Register("geometry degree", result.Kind[*DegreeResult]{})
	result.Register("geometry smooth", result.Kind[*SmoothResult]{})
	result.Register("geometry components", result.Kind[*ComponentsResult]{})
	result.Register("geometry grid", result.Kind[*GridResult]{})
	result.Register("geometry survey", result.Kind[*SurveyResult]{})
}
