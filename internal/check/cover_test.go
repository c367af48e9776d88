package check

import (
	"context"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tubular/tubular/internal/check/relax"
	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/question"
	"github.com/tubular/tubular/internal/testnet"
)

// A badStep is a step at which a clause holds.
type badStep struct {
	clause int
	v      []float64
	length float64
	z      [][]float64
}

func sampleBadSteps(rng *rand.Rand, q question.Question) []badStep {
	var bad []badStep
	for range 200 {
		v := testnet.Normal(rng, q.Net.Inputs, 1)
		scale := q.Region.Radius * min(0.999999, 1.5*rng.Float64()) / q.Region.Length(v)
		for j := range v {
			lo, hi := q.Region.Side(j)
			v[j] = min(max(v[j]*scale, lo), hi)
		}
		pass := graph.NewPass(q.Net)
		scores := pass.Forward(q.Net, v)
		for i, clause := range q.Goal {
			if _, worst := clause.Worst(scores); worst < 0 {
				bad = append(bad, badStep{i, v, q.Region.Length(v), pass.Z})
			}
		}
	}
	return bad
}

func (s *subdomain) holds(b badStep, room relax.Ranges) bool {
	for l, layer := range s.copyRanges(room) {
		for k, z := range layer {
			if !z.Contains(b.z[l][k]) {
				return false
			}
		}
	}
	for j, lo := range s.region.Lo {
		if b.v[j] < lo || b.v[j] > s.region.Hi[j] {
			return false
		}
	}
	at := s.find(b.clause)
	return at >= 0 && b.length >= s.clauses[at].radius
}

// A player takes random steps. Its proposals start from values that are good enough to
// close subdomains, and it spoils some of them.
type player struct {
	*Ledger
	rng *rand.Rand
	z   relax.Ranges
}

func (p *player) spoil(x float64) float64 {
	if p.rng.IntN(400) == 0 {
		return []float64{math.NaN(), math.Inf(1), -1e300, 1e308, 5, -5}[p.rng.IntN(6)]
	}
	return x
}

func (p *player) advisor() relax.Advisor {
	return relax.Advisor{Slopes: func(dst []float64, layer int, over []relax.Span) {
		z := make([]interval.I, len(over))
		for k, span := range over {
			z[k] = interval.I{Lo: span.Lo, Hi: span.Hi}
		}
		for k, slope := range p.slopes(layer, z) {
			dst[k], dst[len(over)+k] = p.spoil(slope), p.spoil(-slope)
		}
	}}
}

// slopes returns a layer's derivatives at a random point of its ranges.
func (p *player) slopes(layer int, z []interval.I) []float64 {
	at, h, d := make([]float64, len(z)), make([]float64, len(z)), make([]float64, len(z))
	for k := range z {
		at[k] = z[k].Lo + p.rng.Float64()*(z[k].Hi-z[k].Lo)
	}
	p.question.Net.Layers[layer].Eval(h, d, at)
	return d
}

func (p *player) multipliers(top int) (all []relax.Multiplier) {
	for l, z := range p.z[:top] {
		for k, slope := range p.slopes(l, z) {
			m := relax.Multiplier{Layer: int32(l), Unit: int32(k), Slope: [2]float64{p.spoil(slope), p.spoil(-slope)}}
			if p.rng.IntN(3) == 0 {
				m.Push = p.spoil(0.3 * p.rng.NormFloat64())
			}
			if p.rng.IntN(10) > 0 {
				all = append(all, m)
			}
		}
	}
	return all
}

// move takes one step on an open subdomain.
func (p *player) move(id Subdomain) {
	rng, region, clauses := p.rng, p.Extent(id, p.z), p.Clauses(nil, id)
	l := rng.IntN(len(p.z))
	k, j := rng.IntN(len(p.z[l])), rng.IntN(p.question.Net.Inputs)
	// A point chosen before the subdomain was narrowed may lie outside its range.
	off := []float64{0, 0, 0, 0, 0, 1, -1, math.NaN()}[rng.IntN(8)]
	switch roll := rng.IntN(10); {
	case roll < 2:
		p.Split(id, l, k, p.z[l][k].Mid()+off)
	case roll == 2:
		lo, hi := region.Side(j)
		p.Split(id, graph.Input, j, (lo+hi)/2+off)
	case roll == 3:
		p.Raise(id, l, k, rng.IntN(2) == 0, p.multipliers(l))
	case roll == 4:
		p.Tighten(context.Background(), id, rng.IntN(2) == 0, p.advisor())
	case len(clauses) > 1:
		p.Detach(id, clauses[rng.IntN(len(clauses))])
	default:
		p.Bound(id, Bounding{
			Weights: []float64{p.spoil(rng.Float64()), p.spoil(rng.Float64() - 0.2)}, Multipliers: p.multipliers(len(p.z)),
			NarrowFrom: 3*rng.Float64() - 2, Advisor: p.advisor(), Clip: rng.IntN(3) == 0,
		})
	}
}

// play starts a cover, makes that many moves, and counts the subdomains closed.
func play(rng *rand.Rand, l *Ledger, radius float64, moves int) (closed int) {
	p := &player{l, rng, relax.NewRanges(l.question.Net)}
	l.Start(context.Background(), radius, l.question.Goal.All(), p.advisor())
	for ; moves > 0 && len(l.cover.open) > 0; moves-- {
		id := slices.Sorted(maps.Keys(l.cover.open))[rng.IntN(len(l.cover.open))]
		if p.move(id); !l.IsOpen(id) {
			closed++
		}
	}
	return closed
}

// smallQuestion has three scores, and a goal that may hold at the centre.
func smallQuestion(rng *rand.Rand) question.Question {
	acts := []activation.Func{activation.ReLU, activation.Tanh, activation.GELU, activation.Gaussian, activation.ELU(1.7)}
	n := testnet.Random(rng, acts[rng.IntN(len(acts))], 1.5, append([]int{1 + rng.IntN(7), 4, 3}[:2+rng.IntN(2)], 3)...)
	if rng.IntN(3) == 0 {
		testnet.AddSkips(rng, n, 1)
	}
	switch rng.IntN(4) {
	case 0:
		testnet.AddJoins(rng, n)
	case 1:
		// Smooth layers then pool their curvature, as convolutions do.
		for _, layer := range n.Layers {
			for i, t := range layer.Terms {
				layer.Terms[i].W = testnet.Sparsely(t.W)
			}
		}
	}
	region := question.Region{Norm: testnet.Norm(rng.IntN(2) == 0), Radius: 0.2 + rng.Float64()}
	if rng.IntN(3) == 0 {
		for range n.Inputs {
			region.Lo, region.Hi = append(region.Lo, -rng.Float64()), append(region.Hi, rng.Float64())
		}
	}
	lead, offset := graph.Margin{Plus: 0, Minus: 1}, interval.Point(rng.NormFloat64())
	goals := []question.Goal{
		{{lead}},
		{{lead}, {{Plus: 0, Minus: 2}}},
		{{lead, {Plus: 2, Minus: graph.None, Offset: offset}}, {{Plus: graph.None, Minus: 2, Offset: offset}}},
	}
	return question.Question{Net: n, Region: region, Goal: goals[rng.IntN(len(goals))]}
}

func open(q question.Question, log Log) *Ledger {
	l, _ := NewProblem(q.Net, testnet.Space(q.Region)).NewChecker().Open(make([]float64, q.Net.Inputs), q.Goal, log)
	return l
}

func TestCoverKeepsEveryBadStepWhateverItIsTold(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 7))
	checked, closed := 0, 0
	for i := range 400 {
		q := smallQuestion(rng)
		l := open(q, nil)
		if l.Start(t.Context(), q.Region.Radius, nil, relax.Advisor{}); l.Lower() != 0 {
			t.Fatal("a clause that was never taken up counts as ruled out")
		}
		closed += play(rng, l, q.Region.Radius, 80)
		parts := slices.Collect(maps.Values(l.cover.open))
		for _, b := range sampleBadSteps(rng, q) {
			checked++
			if b.length < l.Proved(b.clause) || !slices.ContainsFunc(parts, func(s *subdomain) bool { return s.holds(b, l.z) }) {
				t.Fatalf("case %d: a bad step of length %v is in no open subdomain; the radius is %v", i, b.length, l.Proved(b.clause))
			}
		}
	}
	if checked < 10000 || closed < 300 {
		t.Errorf("the test is too weak: %d bad steps, %d subdomains closed", checked, closed)
	}
}

func TestAReplayRepeatsRandomPlayWithinItsMemory(t *testing.T) {
	rng, refused := rand.New(rand.NewPCG(8, 8)), 0
	defer func(limit int) { maxReplayBytes = limit }(maxReplayBytes)
	for i := range 60 {
		var steps []byte
		q := smallQuestion(rng)
		l, again := open(q, func(step []byte) { steps = append(steps, step...) }), open(q, nil)
		play(rng, l, q.Region.Radius, 40)
		maxReplayBytes = math.MaxInt
		if err := again.Replay(t.Context(), steps); err != nil || again.Lower() != l.Lower() || again.Bytes() != l.Bytes() {
			t.Fatalf("case %d: %v in %d bytes became %v in %d (%v)", i, l.Lower(), l.Bytes(), again.Lower(), again.Bytes(), err)
		}
		if maxReplayBytes = l.Bytes() - 1; open(q, nil).Replay(t.Context(), steps) != nil {
			refused++
		}
	}
	if refused < 60 {
		t.Errorf("only %d replays were refused for their memory", refused)
	}
}
