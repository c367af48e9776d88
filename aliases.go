package tubular

import (
	"context"
	"io"

	"github.com/tubular/tubular/geometry"
	"github.com/tubular/tubular/internal/dataset"
	"github.com/tubular/tubular/internal/figure"
	"github.com/tubular/tubular/internal/model"
	"github.com/tubular/tubular/internal/request"
	"github.com/tubular/tubular/prob"
	"github.com/tubular/tubular/result"
	"github.com/tubular/tubular/theory"
)

// This file gives the root its names for what other packages define.

// The options and descriptions that the packages share.
type (
	// DataInfo records in a result how its table was read.
	DataInfo = dataset.DataInfo
	// Effort is how much work goes into each row. More never gives a wider bracket.
	Effort = request.Effort
	// A Metric says in which units each feature is measured, and which may move.
	Metric = dataset.Metric
	// Constraints say which points are valid rows of a table.
	Constraints = dataset.Constraints
	// A ColumnRange is the domain of some features.
	ColumnRange = dataset.ColumnRange
	// A OneHot is a category that a table gives as 0/1 columns.
	OneHot = dataset.OneHot
	// A Switch lets categories change, at a cost.
	Switch = dataset.Switch
	// Applied lists the features to which each of the [Constraints] applies.
	Applied = dataset.Applied
	// A Category is a feature that the model encodes itself, or a set of 0/1 features.
	Category = dataset.Category
	// A Move is the change in one feature from a row to the boundary.
	Move = dataset.Move
	// A Norm measures a step from a row.
	Norm = dataset.Norm
	// Run holds the threads, the shard and the progress report of a long call.
	Run = request.Run
	// A SkippedRow could not be read, or a stopped run had no time even to classify it.
	SkippedRow = dataset.SkippedRow
	// SubjectInfo records in a result what it is about.
	SubjectInfo = model.SubjectInfo
)

// The efforts. The zero value means EffortNormal.
const (
	EffortFast   = request.EffortFast
	EffortNormal = request.EffortNormal
	EffortMax    = request.EffortMax
	EffortFull   = request.EffortFull
)

// The norms. The zero value means NormEuclidean.
const (
	NormEuclidean = dataset.NormEuclidean
	NormMax       = dataset.NormMax
	NormSum       = dataset.NormSum
)

// The parts of an audit's figures.
type (
	// A BoundaryFigure maps the classes of a model of two inputs.
	BoundaryFigure = figure.BoundaryFigure
	// Figures holds what a report draws beyond an audit's numbers. It proves nothing.
	Figures = figure.Figures
	// An ImageShape says how a row's features make a picture.
	ImageShape = figure.ImageShape
	// A Plane is a slice through an input and its witness.
	Plane = figure.Plane
	// A Region is where one class wins.
	Region = figure.Region
	// A RowFigure shows why a row is as near to the boundary as it is.
	RowFigure = figure.RowFigure
)

// The types of package [result].
type (
	Box      = result.Box
	Estimate = result.Estimate
	File     = result.File
	Header   = result.Header
	Limit    = result.Limit
	Range    = result.Range
	Result   = result.Result
	Shard    = result.Shard
	Span     = result.Span
	Timing   = result.Timing
)

// LoadResult is [result.Load].
func LoadResult(path string) (Result, error) {
	return result.Load(path)
}

// ReadResult is [result.Read].
func ReadResult(r io.Reader) (Result, error) {
	return result.Read(r)
}

// Merge is [result.Merge].
func Merge(shards ...Result) (Result, error) {
	return result.Merge(shards...)
}

// Version is [result.Version].
func Version() string {
	return result.Version()
}

// The types of package [prob].
type (
	Crofton      = prob.Crofton
	Distribution = prob.Distribution
	Flip         = prob.Flip
	Picture      = prob.Picture
	Probability  = prob.Probability
	Rung         = prob.Rung
	Sampled      = prob.Sampled
	Sampling     = prob.Sampling
	TailLevel    = prob.TailLevel
	TailOptions  = prob.TailOptions
	TailResult   = prob.TailResult
	TubeLevel    = prob.TubeLevel
	TubeOptions  = prob.TubeOptions
	TubeResult   = prob.TubeResult
)

// The values of a [Rung].
const (
	RungProved   = prob.RungProved
	RungSampled  = prob.RungSampled
	RungEstimate = prob.RungEstimate
)

// Tube is [prob.Tube].
func Tube(ctx context.Context, s Subject, o TubeOptions) (*TubeResult, error) {
	return prob.Tube(ctx, s, o)
}

// Tail is [prob.Tail].
func Tail(ctx context.Context, s Subject, o TailOptions) (*TailResult, error) {
	return prob.Tail(ctx, s, o)
}

// The types of package [geometry].
type (
	Component        = geometry.Component
	ComponentsResult = geometry.ComponentsResult
	Contour          = geometry.Contour
	Coverage         = geometry.Coverage
	Curve            = geometry.Curve
	DegreeOptions    = geometry.DegreeOptions
	DegreeResult     = geometry.DegreeResult
	GeometryFigures  = geometry.GeometryFigures
	GeometryOptions  = geometry.GeometryOptions
	GridOptions      = geometry.GridOptions
	GridResult       = geometry.GridResult
	Growth           = geometry.Growth
	Lead             = geometry.Lead
	Point            = geometry.Point
	Polygon          = geometry.Polygon
	Section          = geometry.Section
	SmoothResult     = geometry.SmoothResult
	Surface          = geometry.Surface
	SurveyOptions    = geometry.SurveyOptions
	SurveyResult     = geometry.SurveyResult
	SurveyRow        = geometry.SurveyRow
	Trial            = geometry.Trial
	ZerosResult      = geometry.ZerosResult
)

// The values of a [Lead].
const (
	LeadYes     = geometry.LeadYes
	LeadNo      = geometry.LeadNo
	LeadUnknown = geometry.LeadUnknown
)

// Zeros is [geometry.Zeros].
func Zeros(ctx context.Context, equations []Subject, o GeometryOptions) (*ZerosResult, error) {
	return geometry.Zeros(ctx, equations, o)
}

// Smooth is [geometry.Smooth].
func Smooth(ctx context.Context, s Subject, o GeometryOptions) (*SmoothResult, error) {
	return geometry.Smooth(ctx, s, o)
}

// Components is [geometry.Components].
func Components(ctx context.Context, s Subject, o GeometryOptions) (*ComponentsResult, error) {
	return geometry.Components(ctx, s, o)
}

// Degree is [geometry.Degree].
func Degree(ctx context.Context, s Subject, o DegreeOptions) (*DegreeResult, error) {
	return geometry.Degree(ctx, s, o)
}

// Survey is [geometry.Survey].
func Survey(ctx context.Context, o SurveyOptions) (*SurveyResult, error) {
	return geometry.Survey(ctx, o)
}

// Grid is [geometry.Grid].
func Grid(o GridOptions) (*GridResult, error) {
	return geometry.Grid(o)
}

// The types of package [theory].
type (
	BestBound       = theory.BestBound
	BoundListResult = theory.BoundListResult
	BoundOptions    = theory.BoundOptions
	BoundPoint      = theory.BoundPoint
	BoundResult     = theory.BoundResult
	BoundSweep      = theory.BoundSweep
	ChainLink       = theory.ChainLink
	FormatOptions   = theory.FormatOptions
	FormatResult    = theory.FormatResult
	Lattice         = theory.Lattice
	Notation        = theory.Notation
	Partial         = theory.Partial
	Polynomial      = theory.Polynomial
	RoundOptions    = theory.RoundOptions
	Rounded         = theory.Rounded
	Theorem         = theory.Theorem
	Theory          = theory.Theory
)

// Format is [theory.Format].
func Format(o FormatOptions) (*FormatResult, error) {
	return theory.Format(o)
}

// Bound is [theory.Bound].
func Bound(ctx context.Context, o BoundOptions) (*BoundResult, error) {
	return theory.Bound(ctx, o)
}

// BoundList is [theory.BoundList].
func BoundList() *BoundListResult {
	return theory.BoundList()
}
