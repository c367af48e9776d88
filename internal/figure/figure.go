// Package figure draws what a report shows of an audit beyond its numbers:
// slices through rows, and maps of the classes. Nothing here is proved.
package figure

import (
	"math"
	"slices"

	"github.com/tubular/tubular/result"
)

// Figures holds what a report draws beyond an audit's numbers. It has feature
// values of the data. Regions are traced on a grid, and prove nothing.
type Figures struct {
	// Image is set if a row is a picture.
	Image *ImageShape `json:"image,omitempty"`
	// Rows are the 100 rows with the nearest witnesses, nearest first.
	Rows []RowFigure `json:"rows"`
	// Boundary is set for a model of two inputs.
	Boundary *BoundaryFigure `json:"boundary,omitempty"`
}

// An ImageShape says how a row's features make a picture.
type ImageShape struct {
	Height   int `json:"height"`
	Width    int `json:"width"`
	Channels int `json:"channels"` // 1 or 3
	// ChannelsLast is set if a pixel's channels are neighbours in the row.
	ChannelsLast bool `json:"channels_last,omitempty"`
}

// A RowFigure shows why a row is as near to the boundary as it is.
type RowFigure struct {
	Row   int       `json:"row"`
	Input []float64 `json:"input"`
	// Witness is the point whose distance is the row's Upper.
	Witness []float64 `json:"witness"`
	// Plane is nil if only one feature is free, the witness is the input, or not every
	// point is valid. A missing value is 0 in both Input and Witness.
	Plane *Plane `json:"plane,omitempty"`
}

// A Plane is a slice through an input, which is its origin, and the witness at
// (Reach, 0). Its lengths are Euclidean, in the units of the metric.
type Plane struct {
	Reach   float64    `json:"reach"`
	Box     result.Box `json:"box"`
	Regions []Region   `json:"regions"`
	// Proved outlines the points within the row's Lower in the maximum or sum norm. It is
	// nil in the Euclidean norm, where they are a disc.
	Proved [][2]float64 `json:"proved,omitempty"`
}

// A Region is where one class wins. It lies on the left of each of its rings.
type Region struct {
	Class int            `json:"class"`
	Rings [][][2]float64 `json:"rings"`
}

// A BoundaryFigure maps the classes around the data, in the units of the input.
type BoundaryFigure struct {
	Box     result.Box `json:"box"`
	Regions []Region   `json:"regions"`
	// Inputs holds the features of each of the result's rows, in their order.
	Inputs [][2]float64 `json:"inputs"`
}

// Image reads the model's input shape. A flat row of pixels counts if it is square.
func Image(shape []int, table bool) *ImageShape {
	const leastSide = 4
	shape = slices.DeleteFunc(slices.Clone(shape), func(n int) bool { return n == 1 })
	var s ImageShape
	switch {
	case len(shape) == 3 && shape[0] == 3:
		s = ImageShape{shape[1], shape[2], 3, false}
	case len(shape) == 3 && shape[2] == 3:
		s = ImageShape{shape[0], shape[1], 3, true}
	case len(shape) == 2:
		s = ImageShape{shape[0], shape[1], 1, false}
	case len(shape) == 1 && !table:
		if side := int(math.Sqrt(float64(shape[0]))); side*side == shape[0] {
			s = ImageShape{side, side, 1, false}
		}
	}
	if min(s.Height, s.Width) < leastSide {
		return nil
	}
	return &s
}
