package schedule

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"runtime"
	"runtime/debug"
	"sync"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/tubular/tubular/internal/graph"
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
const fast, normal, highest, sampled plan = "fast", "normal", "max", "sampled"

func drawPlan(rng *rand.Rand) plan {
	switch n := rng.IntN(1000); {
	case n < 2:
		return highest
	case n < 30:
		return normal
	case n < 200:
		return fast
	}
	return sampled
}

// An impatient context ends once it has been asked often enough, so that the work
// under it repeats exactly.
type impatient struct {
	context.Context
	left int
}

func (c *impatient) Err() error {
	if c.left--; c.left < 0 {
		return context.DeadlineExceeded
	}
	return nil
}

func (t *trap) solve(ctx context.Context, p plan) (Result, error) {
	t.options.Effort = map[plan]Effort{fast: Fast, highest: Max}[p]
	s := New(t.net, t.options).NewSolver()
	if t.oneIn(8) && t.options.Lo == nil {
		// Whatever another row leaves in the solver must do no harm.
		t.sample(ctx, s, testnet.Normal(t.rng, len(t.x), 1))
	}
	if p == sampled {
		return t.sample(ctx, s, t.x), nil
	}
	var eps []float64
	if t.oneIn(10) {
		eps = []float64{t.decades(-2, 0), t.decades(-1, 1)}
	}
	return s.Decide(ctx, t.x, eps, nil)
}

func (t *trap) sample(ctx context.Context, s *Solver, x []float64) Result {
	l, sure := s.checker.Open(x, s.options.Target, nil)
	if !sure {
		r, _ := s.Solve(ctx, x, nil)
		return r
	}
	r := s.newRow(l, nil)
	r.run(ctx, Fast)
	for _, stage := range stages {
		if stage.effort > Fast && t.oneIn(3) && !r.settled() && stage.suits(r) {
			stage.run(r, &impatient{ctx, int(t.decades(0.5, 2.7))})
		}
	}
	return r.result()
}

func (t *trap) tied() bool {
	_, sure := graph.Leader(graph.NewEncloser(t.net).Scores(t.net, t.x))
	return !sure
}

// A tally counts the traps by plan and by outcome.
type tally struct {
	sync.Mutex
	plans           map[plan]int
	statuses        map[Status]int
	pockets, faults int
}

// spring sets trap i, solves it and judges the result.
func (y *tally) spring(ctx context.Context, i int) (err error) {
	rng, f := rand.New(rand.NewPCG(*seed, uint64(i))), families[i%len(families)]
	p := drawPlan(rng)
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
		if t != nil && t.planted != nil && r.Upper > t.length(t.stepTo(t.planted)) {
			y.pockets++
		}
		if err != nil {
			y.faults++
			err = fmt.Errorf("-seed %d -first %d -cases 1 (%s, %s): %s from %v to %v: %w", *seed, i, f.name, p, r.Status, r.Lower, r.Upper, err)
		}
	}()
	// A tie claims nothing, so most of them are drawn again.
	for t = newTrap(rng, f); t.tied() && !t.oneIn(5); {
		t = newTrap(rng, f)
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
		if n = 750; testing.Short() {
			n = 300
		}
	}
	y := &tally{plans: map[plan]int{}, statuses: map[Status]int{}}
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for i := range n {
		workers.Go(func() error {
			if err := y.spring(t.Context(), *firstCase+i); err != nil {
				t.Error(err)
			}
			return nil
		})
	}
	if err := workers.Wait(); err != nil {
		t.Fatal(err)
	}
	t.Logf("seed %d: %d cases, %d faults; plans %v; statuses %v; %d pockets that the search missed", *seed, n, y.faults, y.plans, y.statuses, y.pockets)
	// A solver that proved nothing would be sound, and so would traps that hid nothing.
	if n >= 300 && (y.statuses[Exact] < n/10 || y.pockets < n/50) {
		t.Error("the traps are too weak to show anything")
	}
}
