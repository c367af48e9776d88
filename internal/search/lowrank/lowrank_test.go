package lowrank

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/tubular/tubular/internal/check"
	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/question"
	"github.com/tubular/tubular/internal/search/batch"
	"github.com/tubular/tubular/internal/search/slopes"
	"github.com/tubular/tubular/internal/testnet"
)

// raise returns the radius of the linear relaxation, and that of the certificates within
// leap times that. It fails the test if a replay proves less.
func raise(t *testing.T, q question.Question, leap float64) (linear, curved float64) {
	t.Helper()
	p, origin := check.NewProblem(q.Net, testnet.Space(q.Region)), make([]float64, q.Net.Inputs)
	var steps []byte
	l, _ := p.NewChecker().Open(origin, q.Goal, func(step []byte) { steps = append(steps, step...) })
	proposer := slopes.New(p)
	proposer.Radius(t.Context(), l, slopes.Query{Clauses: q.Goal.All(), Enough: 10})
	linear = l.Lower()
	l.Start(t.Context(), leap*linear, q.Goal.All(), proposer.Advisor())
	s := New(p.Frame, batch.NewWeights[float32](p.Frame))
	for _, clause := range l.Clauses(nil, check.Root) {
		if !math.IsInf(s.Enter(l, check.Root), 1) {
			s.Raise(t.Context(), Task{Clause: clause, Least: linear, Most: leap * linear})
		}
	}
	again, _ := p.NewChecker().Open(origin, q.Goal, nil)
	if err := again.Replay(t.Context(), steps); err != nil || again.Lower() != l.Lower() {
		t.Fatalf("a replay proves %v, not %v: %v", again.Lower(), l.Lower(), err)
	}
	return linear, l.Lower()
}

// With the rows h of a Hadamard matrix of order 16, Σ|h·v| is at most 16·|v|. In the maximum
// norm it reaches 64·|v|. The linear bound takes 64·|v| and 256·|v|.
func TestHadamardNorm(t *testing.T) {
	var rows [][]float64
	var out []float64
	for i := range 32 {
		rows, out = append(rows, nil), append(out, -1)
		for j := range 16 {
			sign := 1.0
			for bits := i & (j | 16); bits != 0; bits &= bits - 1 {
				sign = -sign
			}
			rows[i] = append(rows[i], sign)
		}
	}
	net := testnet.Margin(activation.ReLU, rows, make([]float64, 32), out, 1)
	for norm, want := range map[question.Norm]float64{question.L2: 1.0 / 16, question.LInf: 1.0 / 64} {
		q := question.Question{Net: net, Region: question.Region{Norm: norm}, Goal: testnet.FirstLoses()}
		if linear, curved := raise(t, q, 5); curved > want || curved < 0.97*want || linear > want/3 {
			t.Errorf("in the norm %d the distance is %v, but the bounds are %v and then %v", norm, want, linear, curved)
		}
	}
}

func TestNoStepWithinTheRadiusMeetsTheGoal(t *testing.T) {
	rng, gains := rand.New(rand.NewPCG(3, 4)), 0
	for range 12 {
		for _, act := range testnet.Activations() {
			q := testnet.RandomQuestion(rng, act)
			linear, curved := raise(t, q, 1.3)
			if curved > 1.01*linear {
				gains++
			}
			if q.Region.Radius = min(10, curved); curved == 0 {
				continue
			}
			pass := graph.NewPass(q.Net)
			for _, v := range testnet.Steps(rng, q) {
				for _, clause := range q.Goal {
					if margin := clause[0].At(pass.Forward(q.Net, v)); !(margin > -1e-9) {
						t.Fatalf("%s: the margin is %v within the radius %v", act.Name(), margin, curved)
					}
				}
			}
		}
	}
	if gains < 30 {
		t.Errorf("only %d radii rose", gains)
	}
}

func TestConvolutionsGainInBothNorms(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	net := testnet.Convolutional(rng, activation.ReLU, 8, 4, 4, 6)
	x := testnet.Normal(rng, net.Inputs, 1)
	for _, norm := range []question.Norm{question.L2, question.LInf} {
		if linear, curved := raise(t, testnet.Ask(net, x, question.Region{Norm: norm}), 1.6); !(curved > 1.1*linear) {
			t.Errorf("in the norm %d the radius goes from %v only to %v", norm, linear, curved)
		}
	}
}
