//go:build unix

package main

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/tubular/tubular/internal/numeric/kernel"
	"github.com/tubular/tubular/internal/search/schedule"
)

// A line is one model's row of the table. A figure that does not apply is NaN.
type line struct {
	baseline
	results []schedule.Result
	seconds []float64
	setUp   float64
	replays replays
}

func lower(r schedule.Result) float64 { return r.Lower }
func upper(r schedule.Result) float64 { return r.Upper }

func (l *line) ends(end func(schedule.Result) float64) []float64 {
	var values []float64
	for _, r := range l.results {
		values = append(values, end(r))
	}
	return values
}

// ratios divides each row's lower end by its entry in others.
func (l *line) ratios(others []float64) []float64 {
	if others == nil {
		return []float64{math.NaN()}
	}
	values := l.ends(lower)
	for i := range values {
		values[i] /= others[i]
	}
	return values
}

// medians divides the median of one end by that of others.
func (l *line) medians(end func(schedule.Result) float64, others []float64) float64 {
	if others == nil {
		return math.NaN()
	}
	return median(l.ends(end)) / median(others[:len(l.results)])
}

// timeRatio compares mean times, as the peer is timed on all rows at once.
func (l *line) timeRatio() float64 {
	if l.CrownSeconds == 0 {
		return math.NaN()
	}
	return stat.Mean(l.seconds, nil) / l.CrownSeconds
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[len(sorted)/2] + sorted[(len(sorted)-1)/2]) / 2
}

func printHeading() {
	fmt.Printf("Kernels: %s.\n\n", kernel.Set())
	fmt.Println("| model | exact | lower / upper | lower / CROWN | worst row | lower / reference | upper / best known | ms a row | slowest | time / CROWN | set-up ms |")
	fmt.Println("|---" + strings.Repeat("|--:", 10) + "|")
}

func (l *line) print() {
	exact := 0
	for _, r := range l.results {
		if r.Status == schedule.Exact {
			exact++
		}
	}
	text := fmt.Sprintf("| %s | %d | %.3f | %.2f | %.3f | %.3f | %.3f | %.1f | %.1f | %.2f | %.0f |",
		strings.TrimSuffix(strings.TrimSuffix(filepath.Base(l.Model), ".onnx"), "_onnx"), exact,
		median(l.ratios(l.ends(upper))), median(l.ratios(l.Crown)), slices.Min(l.ratios(l.Crown)),
		l.medians(lower, l.Reference), l.medians(upper, l.Upper),
		1000*stat.Mean(l.seconds, nil), 1000*slices.Max(l.seconds), l.timeRatio(), 1000*l.setUp)
	fmt.Println(strings.ReplaceAll(text, "NaN", "–"))
}

// printMeans prints geometric means over the smooth MNIST models that CROWN runs.
func printMeans(lines []line) {
	var radius, time []float64
	for _, l := range lines {
		if l.Smooth && l.Crown != nil && strings.Contains(l.Data, "mnist") {
			radius, time = append(radius, median(l.ratios(l.Crown))), append(time, l.timeRatio())
		}
	}
	if len(radius) == 0 {
		return
	}
	fmt.Printf("\nGeometric mean over %d smooth MNIST models: %.2f × CROWN's radius", len(radius), stat.GeometricMean(radius, nil))
	if mean := stat.GeometricMean(time, nil); !math.IsNaN(mean) {
		fmt.Printf(" in %.2f × its time", mean)
	}
	fmt.Println(".")
}
