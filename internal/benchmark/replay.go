//go:build unix

package main

import (
	"context"
	"fmt"
	"path"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/internal/check"
	"github.com/tubular/tubular/internal/question"
	"github.com/tubular/tubular/internal/search/schedule"
)

// replays adds up what it takes to check the proofs of one model's rows.
type replays struct {
	checker *check.Checker
	steps   []byte // of the row in hand
	bytes   int
	seconds float64
}

func (p *replays) log(wanted bool) check.Log {
	if p.steps = p.steps[:0]; !wanted {
		return nil
	}
	return func(step []byte) { p.steps = append(p.steps, step...) }
}

// add follows the steps that were logged for x, and fails unless they prove the result.
func (p *replays) add(problem *check.Problem, x []float64, r schedule.Result) error {
	start := cpuSeconds()
	if p.checker == nil {
		p.checker = problem.NewChecker()
	}
	l, _ := p.checker.Open(x, question.ClassChange{}, nil)
	err := l.Replay(context.Background(), p.steps)
	if err == nil && (l.Lower() < r.Lower || l.Witness().Distance > r.Upper) {
		err = fmt.Errorf("%v to %v is replayed as %v to %v", r.Lower, r.Upper, l.Lower(), l.Witness().Distance)
	}
	p.bytes, p.seconds = p.bytes+len(p.steps), p.seconds+cpuSeconds()-start
	return err
}

func printCheckHeading() {
	fmt.Println("| model | ms to solve a row | ms to check it | ratio | kB of steps |\n|---|--:|--:|--:|--:|")
}

func (p *replays) print(model string, solving []float64) {
	rows, total := float64(len(solving)), floats.Sum(solving)
	fmt.Printf("| %s | %.1f | %.1f | %.2f | %.0f |\n", path.Base(model), 1000*total/rows, 1000*p.seconds/rows, p.seconds/total, float64(p.bytes)/1000/rows)
}
