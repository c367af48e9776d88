package check_test

import (
	"context"
	"encoding/binary"
	"math"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tubular/tubular/internal/check"
	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/question"
	"github.com/tubular/tubular/internal/search/batch"
	"github.com/tubular/tubular/internal/search/lowrank"
	"github.com/tubular/tubular/internal/search/schedule"
	"github.com/tubular/tubular/internal/search/slopes"
	"github.com/tubular/tubular/internal/testnet"
)

func TestNoCheckImportsASearch(t *testing.T) {
	out, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "./...", "../certificate").Output()
	if err != nil || !strings.Contains(string(out), "/internal/graph\n") {
		t.Fatalf("cannot list the imports: %v", err)
	}
	for path := range strings.Lines(string(out)) {
		if strings.Contains(path, "/internal/search") {
			t.Errorf("a check imports %s", path)
		}
	}
}

// A proof is the log of a solved row. Its bracket is exact, so a ledger that gains on it is false.
type proof struct {
	*check.Problem
	schedule.Result
	target question.Target
	steps  [][]byte
}

// maxSteps is how much of a log is kept, beside a few steps of each later kind, so that a replay is quick.
const maxSteps = 40

var proofs = sync.OnceValue(func() (all []proof) {
	box := question.Space{Lo: slices.Repeat([]float64{-0.05}, 8), Hi: slices.Repeat([]float64{9}, 8)}
	rng := rand.New(rand.NewPCG(1, 1))
	joined := testnet.Random(rng, activation.ReLU, 1.5, 5, 3, 3, 2)
	for joined.Elementwise() {
		testnet.AddJoins(rng, joined)
	}
	for _, c := range []struct {
		net *graph.Graph
		schedule.Options
	}{
		{testnet.Random(rng, activation.Tanh, 1.5, 8, 6, 3), schedule.Options{}},
		{testnet.Random(rng, activation.Tanh, 1.5, 8, 6, 3), schedule.Options{Space: box}},
		{testnet.Random(rng, activation.Tanh, 1.5, 2, 5, 3), schedule.Options{Space: question.Space{Norm: question.LInf}, Target: question.Drift{Outputs: []int{1}, Delta: 0.5}}},
		{testnet.Random(rng, activation.ReLU, 1.5, 6, 2, 3, 2), schedule.Options{Space: question.Space{Norm: question.LInf}}},
		{testnet.Random(rng, activation.ReLU, 1.5, 5, 5, 4, 3), schedule.Options{}},
		{joined, schedule.Options{Space: question.Space{Norm: question.LInf}}},
		{testnet.Random(rng, activation.Gaussian, 1.5, 3, 12, 12, 2), schedule.Options{Space: question.Space{Scale: []float64{9, 13, 11}, Whole: []int{0, 1, 2}}}},
		{testnet.Random(rng, activation.Tanh, 1.5, 3, 6, 2), schedule.Options{Space: question.Space{Norm: question.LInf}}},
	} {
		problem := schedule.New(c.net, c.Options)
		p := proof{Problem: problem.Problem, target: question.ClassChange{}}
		if c.Target != nil {
			p.target = c.Target
		}
		p.Result, _ = problem.NewSolver().Solve(context.Background(), make([]float64, c.net.Inputs), func(step []byte) { p.steps = append(p.steps, slices.Clone(step)) })
		place, seen := 0, map[byte]int{}
		p.steps = slices.DeleteFunc(p.steps, func(step []byte) bool {
			place++
			seen[step[0]]++
			return place > maxSteps && seen[step[0]] > 3
		})
		all = append(all, p)
	}
	ball, cube := all[0], all[len(all)-1]
	return append(all, ball.folded(), cube.folded(), ball.confined(), cube.confined())
})

// folded returns a proof for the same row by folded certificates, which the normal effort does not
// need. Its cover reaches beyond the boundary, so only their check stands in the way of a false radius.
func (p proof) folded() proof {
	ctx := context.Background()
	p.steps = nil
	l, _ := p.NewChecker().Open(make([]float64, p.Frame.Net.Inputs), p.target, func(step []byte) { p.steps = append(p.steps, slices.Clone(step)) })
	l.Start(ctx, 1.2*p.Upper, l.Question().Goal.All(), slopes.New(p.Problem).Advisor())
	search := lowrank.New(p.Frame, batch.NewWeights[float32](p.Frame))
	for _, clause := range l.Clauses(nil, check.Root) {
		search.Enter(l, check.Root)
		search.Raise(ctx, lowrank.Task{Clause: clause, Least: p.Upper / 2, Most: 1.2 * p.Upper})
	}
	return p
}

// confined returns a proof for the same row in which certificates narrow the ranges by turns with
// the linear relaxation. Its cover just reaches the boundary, so ranges that are too narrow would close it.
func (p proof) confined() proof {
	ctx, radius, advisor := context.Background(), 1.001*p.Upper, slopes.New(p.Problem).Advisor()
	p.steps = nil
	l, _ := p.NewChecker().Open(make([]float64, p.Frame.Net.Inputs), p.target, func(step []byte) { p.steps = append(p.steps, slices.Clone(step)) })
	l.Start(ctx, radius, l.Question().Goal.All(), advisor)
	search := lowrank.New(p.Frame, batch.NewWeights[float32](p.Frame))
	for _, clause := range l.Clauses(nil, check.Root) {
		id := l.Detach(check.Root, clause)
		for round := 0; round < 3 && l.IsOpen(id); round++ {
			search.Enter(l, id)
			search.Raise(ctx, lowrank.Task{Clause: clause, Least: radius, Most: radius, Confine: true})
			l.Tighten(ctx, id, false, advisor)
		}
	}
	return p
}

// replay reports whether the data are steps, and fails if they prove anything false.
func (p *proof) replay(t *testing.T, data []byte) bool {
	l, _ := p.NewChecker().Open(make([]float64, p.Frame.Net.Inputs), p.target, nil)
	err := l.Replay(t.Context(), data)
	if l.Lower() > p.Upper || l.Witness().Distance < p.Lower {
		t.Fatalf("the steps %x prove %v to %v, but the distance is from %v to %v", data, l.Lower(), l.Witness().Distance, p.Lower, p.Upper)
	}
	return err == nil
}

// corrupt changes one step, or the order of the steps. Most changes leave them well formed.
func corrupt(rng *rand.Rand, steps, foreign [][]byte) [][]byte {
	i, k := rng.IntN(len(steps)), rng.IntN(len(steps))
	step := slices.Clone(steps[i])
	switch steps[i] = step; rng.IntN(12) {
	case 0:
		steps[i] = nil
	case 1:
		steps = slices.Insert(steps, k, step)
	case 2:
		steps[i] = foreign[rng.IntN(len(foreign))]
	case 3, 4:
		if len(step) > 0 {
			step[rng.IntN(min(len(step), []int{6, len(step)}[rng.IntN(2)]))] ^= 1 << rng.IntN(4)
		}
	default:
		// A real number of ordinary size shows itself by its exponent.
		for at := []int{rng.IntN(4), rng.IntN(len(step) + 1), max(len(step)-8, 0)}[rng.IntN(3)]; at+8 <= len(step); at++ {
			if x := math.Float64frombits(binary.LittleEndian.Uint64(step[at:])); math.Abs(x) > 1e-6 && math.Abs(x) < 1e3 {
				x = []float64{1.01 * x, 1.5 * x, 4 * x, x / 2, -x, 0, 5e-324, 1e150, 1e308, -1e308, math.Inf(1), math.NaN()}[rng.IntN(12)]
				binary.LittleEndian.PutUint64(step[at:], math.Float64bits(x))
				break
			}
		}
	}
	return steps
}

func TestCorruptedProofsProveNothingFalse(t *testing.T) {
	const rounds = 200
	rng, kinds, confining := rand.New(rand.NewPCG(2, 2)), map[byte]bool{}, 0
	for i, p := range proofs() {
		if p.Upper > 1.001*p.Lower || len(p.steps) < 2 || !p.replay(t, slices.Concat(p.steps...)) {
			t.Errorf("proof %d, from %v to %v, is not tight, is too short or cannot be replayed", i, p.Lower, p.Upper)
		}
		for _, step := range p.steps {
			kinds[step[0]/2] = true
		}
		if slices.ContainsFunc(p.steps, confines) {
			confining++
		}
		taken := 0
		for range rounds {
			steps := slices.Clone(p.steps)
			for range 1 + rng.IntN(6) {
				steps = corrupt(rng, steps, proofs()[rng.IntN(len(proofs()))].steps)
			}
			if p.replay(t, slices.Concat(steps...)) {
				taken++
			}
		}
		if taken < rounds/4 || taken == rounds {
			t.Errorf("proof %d: %d of %d corrupted logs were well formed", i, taken, rounds)
		}
	}
	if len(kinds) < 12 || confining < 2 {
		t.Errorf("the logs have only the kinds %v, and %d of them confine", kinds, confining)
	}
}

func FuzzReplay(f *testing.F) {
	for i, p := range proofs() {
		f.Add(uint8(i), slices.Concat(p.steps[:min(len(p.steps), 10)]...))
	}
	f.Fuzz(func(t *testing.T, which uint8, data []byte) { proofs()[int(which)%len(proofs())].replay(t, data) })
}
