// Package check holds what is proved of a question, and the only steps that can
// add to it. A search proposes the steps, and is not trusted: whatever it proposes,
// the ledger stays true of the real-valued graph, rounding included. A ledger can
// write down its steps, and take them again without any search.
//
// Call a step of the region bad for a clause if the clause holds there, or the graph
// is not defined. The ledger keeps, for each clause, a radius: no shorter step
// is bad. docs/proofs.md lists the derivations.
package check

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/tubular/tubular/internal/check/cells"
	"github.com/tubular/tubular/internal/check/quadratic"
	"github.com/tubular/tubular/internal/check/relax"
	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/question"
)

// A Problem holds the set-up that all centres share. It is immutable.
type Problem struct {
	Space question.Space
	Frame *graph.Frame
	Plan  *relax.Plan
	// Basis returns nil unless the graph depends on few directions.
	Basis func() *cells.Basis
}

// NewProblem prepares a graph for many centres.
func NewProblem(g *graph.Graph, s question.Space) *Problem {
	newFrame := graph.NewPlainFrame
	if s.Norm == question.L2 {
		newFrame = graph.NewFrame
	}
	f := newFrame(g, s.Scale)
	return &Problem{s, f, relax.NewPlan(f), sync.OnceValue(func() *cells.Basis { return cells.NewBasis(f) })}
}

// A Checker takes steps for the ledgers of one problem, on one goroutine. No step
// depends on what it did before.
type Checker struct {
	*Problem
	relaxer   *relax.Relaxer
	encloser  *graph.Encloser
	quadratic *quadratic.Checker // made on first use

	z       relax.Ranges
	margins []graph.Margin
	advice  advice
	codec   codec
}

// NewChecker returns a checker. It may be called concurrently.
func (p *Problem) NewChecker() *Checker {
	return &Checker{Problem: p, relaxer: p.Plan.NewRelaxer(), encloser: graph.NewEncloser(p.Frame.Net), z: relax.NewRanges(p.Frame.Step)}
}

// Work returns the work of the linear relaxation so far.
func (c *Checker) Work() int64 { return c.relaxer.Work() }

// A Log takes a ledger's steps, each whole and in order. It must not keep the slice.
type Log func(step []byte)

// A Ledger holds what is proved of one question. Several goroutines may take steps at
// once, each through its own [Ledger.With], on different subdomains of one cover.
type Ledger struct {
	*entries
	*Checker
}

type entries struct {
	question question.Question
	around   question.Neighbourhood
	scores   []interval.I
	farthest float64

	mu      sync.Mutex
	proved  []float64
	witness Witness
	cover   cover
	cells   *cells.Cover

	log Log
	// A ledger for a relaxed question has a parent, in which it fills that slot.
	parent  *entries
	slot    slot
	relaxed [slots]*Ledger
}

// Open starts a ledger about a centre. It reports false if the centre is not valid, or
// the target has no certain goal there; nothing can then be proved. The log may be nil.
func (c *Checker) Open(centre []float64, target question.Target, log Log) (*Ledger, bool) {
	around := c.Space.Around(centre)
	region, valid := around.Region(c.Frame)
	q := question.Question{Net: c.Frame.At(around.Centre), Region: region}
	scores := slices.Clone(c.encloser.Scores(q.Net, nil))
	goal, ok := target.At(scores)
	if q.Goal, ok = goal, ok && valid; !ok {
		q.Goal = question.Goal{nil}
	}
	l := &Ledger{newEntries(q, around, scores, log), c}
	if ok {
		l.admit(around.Centre, scores)
	}
	return l, ok
}

func newEntries(q question.Question, around question.Neighbourhood, scores []interval.I, log Log) *entries {
	return &entries{
		question: q, around: around, scores: scores, farthest: q.Region.Farthest(), log: log,
		proved: make([]float64, len(q.Goal)), witness: Witness{Clause: -1, Distance: math.Inf(1)},
	}
}

// With returns the same ledger, to be used with another checker of its problem.
func (l *Ledger) With(c *Checker) *Ledger {
	if c.Problem != l.Problem {
		panic("check: the checker is another problem's")
	}
	return &Ledger{l.entries, c}
}

// Question returns what the ledger is about. Nothing in it may be changed.
func (e *entries) Question() question.Question { return e.question }

// Centre returns the centre in the units of the graph's input, and the scores there.
func (e *entries) Centre() (x []float64, scores []interval.I) { return e.around.Centre, e.scores }

// Around returns the points that count. Nothing in it may be changed.
func (e *entries) Around() question.Neighbourhood { return e.around }

// Proved returns a radius within which no step is bad for a clause. It is +Inf if
// no step of the region is.
func (e *entries) Proved(clause int) float64 {
	e.settle()
	return e.proved[clause]
}

// Lower returns the least radius of any clause.
func (e *entries) Lower() float64 {
	e.settle()
	least := math.Inf(1)
	for _, radius := range e.proved {
		least = min(least, radius)
	}
	return least
}

// settle takes in what the covers and the relaxed ledgers have proved since.
func (e *entries) settle() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.cover.settle(e.credit, e.farthest)
	if e.cells != nil {
		e.creditAll(e.cells.Lower())
	}
	for _, relaxed := range e.relaxed {
		for clause := 0; relaxed != nil && clause < len(e.proved); clause++ {
			e.credit(clause, relaxed.Proved(clause))
		}
	}
}

// credit is the one place where a radius rises.
func (e *entries) credit(clause int, radius float64) {
	if radius > e.proved[clause] {
		if radius > e.farthest {
			radius = math.Inf(1)
		}
		e.proved[clause] = radius
	}
}

func (e *entries) creditAll(radius float64) {
	for clause := range e.proved {
		e.credit(clause, radius)
	}
}

// ErrContradiction marks a ledger whose ends cross. Only a fault in a check can cause it.
var ErrContradiction = errors.New("two proofs contradict each other")

// Consistent returns an [ErrContradiction] if the lower end exceeds the witness's distance.
func (e *entries) Consistent() error {
	if lower, upper := e.Lower(), e.Witness().Distance; lower > upper {
		return fmt.Errorf("%w: the distance is at least %v, and at most %v", ErrContradiction, lower, upper)
	}
	return nil
}

// Everywhere tries to prove by intervals alone that no step of the region is bad.
func (l *Ledger) Everywhere() { l.take(kindEverywhere, &everywhere{}) }

type everywhere struct{}

func (*everywhere) code(*codec, *Ledger) {}

func (*everywhere) apply(l *Ledger) bool {
	q := &l.question
	ok := relax.FailsEverywhere(q.Net, q.Region, q.Goal)
	if ok {
		l.creditAll(math.Inf(1))
	}
	return ok
}
