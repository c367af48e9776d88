package schedule

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"runtime"
	"runtime/debug"
	"runtime/pprof"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/tubular/tubular/internal/check"
	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/parallel"
	"github.com/tubular/tubular/internal/precise"
	"github.com/tubular/tubular/internal/question"
	"github.com/tubular/tubular/internal/search/batch"
	"github.com/tubular/tubular/internal/search/lowrank"
	"github.com/tubular/tubular/internal/testnet"
)

var (
	cases     = flag.Int("cases", 0, "how many traps TestSoundness sets; 0 is a quick run")
	seed      = flag.Uint64("seed", 1, "the seed of TestSoundness")
	firstCase = flag.Int("first", 0, "the number of the first trap, to repeat a failure")
)

// A plan is a way to solve a trap.
type plan string

// sampled runs a random choice of the stages of all efforts, each cut short. Late
// stages thus meet rows that earlier ones would have closed, at little cost.
// full and refute are cut short too, and run on two threads. folding follows the fast
// effort with confine and the low-rank search, which proves next to nothing when it is cut short.
const fast, normal, highest, sampled, full, refute, folding plan = "fast", "normal", "max", "sampled", "full", "refute", "folding"

func drawPlan(rng *rand.Rand) plan {
	switch n := 1000 * rng.Float64(); {
	case n < 0.7:
		return highest
	case n < 30:
		return normal
	case n < 60:
		return full
	case n < 140:
		return refute
	case n < 180:
		return fast
	case n < 400:
		return folding
	}
	return sampled
}

// An impatient context ends once it has been asked often enough, so that the work
// under it repeats exactly on one thread.
type impatient struct {
	context.Context
	left atomic.Int64
}

func (t *trap) impatient(ctx context.Context) context.Context {
	c := &impatient{Context: ctx}
	c.left.Store(int64(t.decades(0.5, 2.7)))
	return c
}

func (c *impatient) Err() error {
	if c.left.Add(-1) < 0 {
		return context.DeadlineExceeded
	}
	return nil
}

// foldedStep is the first byte of a step of kind 14, as docs/certificates.md has it.
const foldedStep = 2 * 14

// solve carries out a plan, and then holds the result against a replay of its log.
func (t *trap) solve(ctx context.Context, p plan) (r Result, err error) {
	if t.options.Effort = map[plan]Effort{fast: Fast, highest: Max, full: Full, folding: Max}[p]; p == refute {
		t.enclose()
	} else if t.oneIn(8) && p != folding {
		t.options.Decide = []float64{t.decades(-2, 0), t.decades(-1, 1)}
	}
	s, x := t.problem().NewSolver(), t.row(t.x)
	if t.oneIn(12) {
		// Whatever another row leaves in the solver must do no harm.
		if _, err := t.sample(ctx, s, t.pointAt(testnet.Normal(t.rng, len(x), 1), 2), nil); err != nil {
			return r, err
		}
	}
	var steps []byte
	log := func(step []byte) {
		if steps = append(steps, step...); step[0] == foldedStep {
			t.folded, t.confined = true, t.confined || step[len(step)-1] != 0
		}
	}
	switch p {
	case sampled:
		r, err = t.sample(ctx, s, x, log)
	case refute:
		r, err = s.Refute(t.impatient(ctx), x, Refutation{Threads: 2, Log: log})
	case full:
		// Without the stages of the normal effort, most rows are left to Finish.
		s.stages = slices.DeleteFunc(slices.Clone(stages), func(s stage) bool { return s.effort > Fast })
		if r, err = s.Solve(ctx, x, log); r.Pending != nil {
			s.Finish(t.impatient(ctx), []*Pending{r.Pending}, 2, func(_ int, last Result, failure error) { r, err = last, failure })
		}
	case folding:
		s.stages = slices.DeleteFunc(slices.Clone(stages), func(s stage) bool { return s.effort > Fast && s.name != "low rank" })
		s.stages = append(s.stages, stage{effort: Normal, serves: (*row).wantsRadius, run: func(r *row, ctx context.Context) { t.confine(ctx, r) }})
		fallthrough
	default:
		r, err = s.Solve(ctx, x, log)
	}
	if err != nil && !errors.Is(err, context.DeadlineExceeded) {
		return r, err
	}
	return r, t.replay(ctx, s.Problem, steps, r, p)
}

// confine covers a little more than the nearest bad point that is known, and narrows the ranges by
// certificates. If they lose that point, the cover soon closes, and proves a false radius.
func (t *trap) confine(ctx context.Context, r *row) {
	radius := r.upper()
	if t.planted != nil {
		planted, _ := t.distanceTo(t.planted).Float64()
		radius = min(radius, planted)
	}
	radius *= 1.001
	l, search := r.ledger, lowrank.New(r.Frame, batch.NewWeights[float32](r.Frame))
	for _, v := range slices.Clone(l.Start(ctx, radius, r.Goal.All(), r.slopes.Advisor())) {
		id, task := l.Detach(check.Root, v.Clause), lowrank.Task{Clause: v.Clause, Margin: v.Margin, Least: radius, Most: radius, Confine: true}
		for round := 0; round < 3 && l.IsOpen(id) && !math.IsInf(search.Enter(l, id), 1) && search.Raise(ctx, task).Narrowed > 0; round++ {
			l.Tighten(ctx, id, false, r.slopes.Advisor())
		}
	}
}

// enclose makes the trap a property: a general goal in a finite box, which holds any planted point.
func (t *trap) enclose() {
	o, reach := &t.options, t.decades(-2, 0)
	if t.planted != nil {
		o.Target = t.goal(graph.Best(t.scores(t.x)))
	} else {
		o.Target = t.drawGoal()
	}
	o.Lo, o.Hi = slices.Clone(t.x), slices.Clone(t.x)
	for i, x := range t.x {
		if o.Lo[i], o.Hi[i] = x-reach*t.scale(i), x+reach*t.scale(i); t.planted != nil {
			o.Lo[i], o.Hi[i] = min(o.Lo[i], t.planted[i]), max(o.Hi[i], t.planted[i])
		}
	}
}

func (t *trap) sample(ctx context.Context, s *Solver, x []float64, log check.Log) (Result, error) {
	l, sure := s.checker.Open(x, s.options.Target, log)
	if !sure {
		return s.Solve(ctx, x, log)
	}
	r := s.newRow(l, s.options.Decide)
	r.runUpTo(ctx, Fast)
	for _, stage := range stages {
		for _, r := range []*row{r.whole, r} {
			if r != nil && stage.effort > Fast && t.oneIn(3) && !r.settled() && stage.suits(r) {
				stage.run(r, t.impatient(ctx))
			}
		}
	}
	return r.conclude(ctx)
}

// replay has a new checker follow the steps, which must give the result's ends.
func (t *trap) replay(ctx context.Context, problem *Problem, steps []byte, r Result, p plan) error {
	l, sure := problem.NewChecker().Open(t.row(t.x), problem.options.Target, nil)
	if err := l.Replay(ctx, steps); err != nil || !sure {
		return err
	}
	lower, upper := min(l.Lower()*lowerRoom, math.MaxFloat64), l.Witness().Distance*upperRoom
	// An exact bracket is reported a little wider, and a refutation reports no radius.
	wider := r.Status == Exact || p == refute && r.Status != NoBoundary
	if lower < r.Lower || lower > r.Lower && !wider || upper != r.Upper {
		return fmt.Errorf("its replay gives %v to %v", lower, upper)
	}
	return nil
}

func (t *trap) tied() bool {
	target := t.options.Target
	if target == nil {
		target = question.ClassChange{}
	}
	_, sure := target.At(graph.NewEncloser(t.net).Scores(t.net, t.x))
	return !sure
}

// A tally counts the traps by plan and by outcome.
type tally struct {
	sync.Mutex
	plans    map[plan]int
	statuses map[Status]int
	// proved counts the traps of each kind in which a positive radius was proved.
	proved          map[string]int
	pockets, faults int
}

func (y *tally) add(t *trap, r Result) {
	if t.planted != nil && t.distanceTo(t.planted).Cmp(precise.F(r.Upper)) < 0 {
		y.pockets++
	}
	o := &t.options
	has := func(is func(graph.Layer) bool) bool { return slices.ContainsFunc(t.net.Layers, is) }
	_, drift := o.Target.(question.Drift)
	_, property := o.Target.(question.Goal)
	for kind, is := range map[string]bool{
		"convolution":  t.image,
		"max-pooling":  t.image && has(func(l graph.Layer) bool { return l.Op == graph.Maximum(4) }),
		"product":      has(func(l graph.Layer) bool { return l.Op == graph.Product{} }),
		"quotient":     has(func(l graph.Layer) bool { return l.Act == activation.Reciprocal }),
		"domain":       has(hasEdge),
		"whole":        len(o.Whole) > 0,
		"category":     len(o.Choices) > 0,
		"one-way":      len(o.Increase)+len(o.Decrease) > 0,
		"missing":      t.missing != nil,
		"sum norm":     o.Norm == question.L1,
		"box":          o.Lo != nil,
		"some classes": t.to != nil,
		"regression":   drift,
		"property":     property,
		"folded ball":  t.folded && o.Norm == question.L2,
		"confined":     t.confined,
		"folded box":   t.folded && o.Norm != question.L2,
	} {
		count := y.proved[kind]
		if is {
			count++
		}
		y.proved[kind] = count
	}
}

// spring sets trap i, solves it and judges the result.
func (y *tally) spring(ctx context.Context, i int) (err error) {
	rng, f := rand.New(rand.NewPCG(*seed, uint64(i))), families[i%len(families)]
	p := drawPlan(rng)
	// A profile then shows what each plan costs.
	pprof.SetGoroutineLabels(pprof.WithLabels(ctx, pprof.Labels("plan", string(p), "case", strconv.Itoa(i))))
	var t *trap
	var r Result
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
		y.Lock()
		defer y.Unlock()
		y.plans[p]++
		y.statuses[r.Status]++
		if r.Lower > 0 {
			y.add(t, r)
		}
		if err != nil {
			y.faults++
			err = fmt.Errorf("-seed %d -first %d -cases 1 (%s, %s): %s from %v to %v: %w", *seed, i, f.name, p, r.Status, r.Lower, r.Upper, err)
		}
	}()
	// A tie claims nothing, so most of them are drawn again.
	for t = newTrap(rng, f, p == refute); t.tied() && !t.oneIn(5); {
		t = newTrap(rng, f, p == refute)
	}
	if r, err = t.solve(ctx, p); err != nil {
		return err
	}
	return t.fault(r)
}

// TestSoundness hunts for a false proof. For a long hunt:
//
//	go test ./internal/search/schedule -run Soundness -v -timeout 0 -cases 100000 -seed 2
func TestSoundness(t *testing.T) {
	n := *cases
	if n == 0 {
		if n = 500; testing.Short() {
			n = 300
		}
	}
	y := &tally{plans: map[plan]int{}, statuses: map[Status]int{}, proved: map[string]int{}}
	parallel.Each(runtime.GOMAXPROCS(0), n, func() func(int) {
		return func(i int) {
			if err := y.spring(t.Context(), *firstCase+i); err != nil {
				t.Error(err)
			}
		}
	})
	t.Logf("seed %d: %d cases, %d faults; plans %v; statuses %v; %d pockets that the search missed", *seed, n, y.faults, y.plans, y.statuses, y.pockets)
	t.Logf("proofs by kind: %v", y.proved)
	// A solver that proved nothing would be sound, and so would traps that hid nothing.
	if n >= 300 && (y.statuses[Exact] < n/10 || y.pockets < n/50 || slices.Min(slices.Collect(maps.Values(y.proved))) <= n/200) {
		t.Error("the traps are too weak to show anything")
	}
}
