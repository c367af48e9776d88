package prob

import (
	"cmp"
	"fmt"

	"github.com/tubular/tubular/internal/measure"
	"github.com/tubular/tubular/result"
)

func init() {
	result.Register("tube", result.Kind[*TubeResult]{
		Settings:   (*TubeResult).settings,
		CheckShard: func(r *TubeResult) error { return r.Options.checkShard(r, r.Shard) },
		Merge:      mergeTubes,
	})
	result.Register("tail", result.Kind[*TailResult]{
		Settings:   (*TailResult).settings,
		CheckShard: func(r *TailResult) error { return r.Options.checkShard(r, r.Shard) },
		Merge:      mergeTails,
	})
}

// A sharded result is one whose samples can be shared out.
type sharded interface {
	// probabilities returns those of the levels, then that of the flip if there is one.
	probabilities() []*Probability
}

func (o *Sampling) checkShard(r sharded, shard result.Shard) error {
	if !(o.Confidence > 0 && o.Confidence < 1) {
		return fmt.Errorf("is damaged: its confidence is %g", o.Confidence)
	}
	share := measure.ShardSamples(o.Samples, shard.Index, shard.Count)
	for _, p := range r.probabilities() {
		s := cmp.Or(p.Sampled, &Sampled{})
		if s.Samples != share || s.Inside < 0 || s.Undecided < 0 || s.Inside > share-s.Undecided {
			return fmt.Errorf("is damaged: its counts do not add up to its %d samples", share)
		}
	}
	return nil
}

// addShards sets each sampled interval of whole, a copy of shard 0, from the sum
// of all the shards' tallies.
func addShards[R sharded](o *Sampling, whole R, shards []R) {
	targets := whole.probabilities()
	sums := make([]measure.Tally, len(targets))
	for _, shard := range shards {
		for i, p := range shard.probabilities() {
			s := cmp.Or(p.Sampled, &Sampled{})
			sums[i] = sums[i].Add(measure.Tally{Samples: s.Samples, Inside: s.Inside, Undecided: s.Undecided})
		}
	}
	for i, p := range targets {
		p.Sampled = o.sampled(sums[i], false)
	}
}

// cloned returns a copy of a flip, which may be nil.
func (f *Flip) cloned() *Flip {
	if f == nil {
		return nil
	}
	return new(*f)
}

// after appends the flip's probability, if there is one, to a list.
func (f *Flip) after(list []*Probability) []*Probability {
	if f == nil {
		return list
	}
	return append(list, &f.Probability)
}
