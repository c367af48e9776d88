//go:build unix

package main

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/tubular/tubular/internal/load/onnx"
	"github.com/tubular/tubular/internal/numeric/kernel"
	"github.com/tubular/tubular/internal/question"
	"github.com/tubular/tubular/internal/search/schedule"
)

const pixelBox = "0:1"

// deepest is run on its first row alone. The peer has no radius for it: one of its passes takes minutes.
var deepest = baseline{Model: "cifar-resnet-20.onnx", Data: "cifar.npy"}

// convolutions runs the chosen models of a crown.json on one core, in the maximum norm and the pixel box.
func (s *settings) convolutions(chosen *regexp.Regexp) error {
	runtime.GOMAXPROCS(1)
	text, err := os.ReadFile(s.crown)
	if err != nil {
		return err
	}
	var baselines []baseline
	if err := json.Unmarshal(text, &baselines); err != nil {
		return fmt.Errorf("%s: %w", s.crown, err)
	}
	fmt.Printf("Kernels: %s.\n\n", kernel.Set())
	fmt.Println("| model | rows | lower | upper | lower / CROWN | worst row | seconds a row | CROWN's | time / CROWN | set-up seconds |")
	fmt.Println("|---" + strings.Repeat("|--:", 9) + "|")
	for _, b := range append(baselines, deepest) {
		if !chosen.MatchString(b.Model) {
			continue
		}
		l, err := s.measureImages(b)
		if err != nil {
			return fmt.Errorf("%s: %w", b.Model, err)
		}
		l.printImages()
	}
	return nil
}

func (s *settings) measureImages(b baseline) (line, error) {
	l, folder := line{baseline: b}, filepath.Dir(s.crown)
	effort, err := s.boundedEffort()
	if err != nil {
		return l, err
	}
	start := cpuSeconds()
	model, err := onnx.Load(filepath.Join(folder, b.Model))
	if err != nil {
		return l, err
	}
	options := schedule.Options{Effort: effort, Space: question.Space{Norm: question.LInf}}
	b.Domain = pixelBox
	if options.Lo, options.Hi, err = b.box(model.Net.Inputs); err != nil {
		return l, err
	}
	solver := schedule.New(model.Net, options).NewSolver()
	l.setUp = cpuSeconds() - start

	rows, err := readRows(filepath.Join(folder, b.Data), model)
	if err != nil {
		return l, err
	}
	for i, x := range rows[:min(s.rows, max(len(b.Crown), 1))] {
		start = cpuSeconds()
		r, err := solver.Solve(context.Background(), x, nil)
		if err != nil {
			return l, err
		}
		l.results, l.seconds = append(l.results, r), append(l.seconds, cpuSeconds()-start)
		if b.Crown != nil && r.Upper < b.Crown[i] {
			return l, fmt.Errorf("row %d has a witness at %v, within the peer's radius %v", i, r.Upper, b.Crown[i])
		}
		if s.each {
			l.printRow(i)
		}
	}
	if s.peer != "" && b.Crown != nil {
		flags := append(regionFlags(true, pixelBox), "--convolutional")
		err = s.timePeer(&l.baseline, filepath.Join(folder, b.Model), rows[:len(l.results)], flags...)
	}
	return l, err
}

func (l *line) printImages() {
	peer := l.CrownSeconds
	if peer == 0 {
		peer = math.NaN()
	}
	text := fmt.Sprintf("| %s | %d | %.3g | %.3g | %.3f | %.3f | %.3g | %.3g | %.3f | %.2f |",
		strings.TrimSuffix(l.Model, ".onnx"), len(l.results), median(l.ends(lower)), median(l.ends(upper)),
		median(l.ratios(l.Crown)), slices.Min(l.ratios(l.Crown)), stat.Mean(l.seconds, nil), peer, l.timeRatio(), l.setUp)
	fmt.Println(strings.ReplaceAll(text, "NaN", "–"))
}
