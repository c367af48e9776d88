package result

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/tubular/tubular/internal/message"
)

// Merge joins the shards of one distance, audit, tube or tail run, given in any
// order. The result is that of the run done in one piece, timing aside. Merge
// refuses shards that are missing, repeated or partial, or that differ in
// their inputs, options or version.
func Merge(shards ...Result) (Result, error) {
	merged, err := merge(shards)
	if err != nil {
		return nil, &message.MismatchError{Err: err}
	}
	return merged, nil
}

func merge(shards []Result) (Result, error) {
	if len(shards) == 0 {
		return nil, errors.New("there are no shards to merge")
	}
	shards = slices.Clone(shards)
	slices.SortStableFunc(shards, func(a, b Result) int { return a.Head().Shard.Index - b.Head().Shard.Index })
	merged := *shards[0].Head()
	merged.Shard, merged.Timing, merged.source = Shard{}, Timing{}, ""
	for i, shard := range shards {
		h := shard.Head()
		if err := sameRun(shard, shards[0]); err != nil {
			return nil, fmt.Errorf("%s %w", h.name(), err)
		}
		if i > 0 && h.Shard == shards[i-1].Head().Shard {
			return nil, fmt.Errorf("shard %v is repeated: %s and %s", h.Shard, shards[i-1].Head().name(), h.name())
		}
		merged.Timing.Seconds += h.Timing.Seconds
		merged.Timing.SetupSeconds += h.Timing.SetupSeconds
	}
	if missing := missingShards(shards); missing != nil {
		return nil, fmt.Errorf("missing shard %s", message.Abridged(missing))
	}
	kind := kinds[merged.Command]
	for _, shard := range shards {
		if err := kind.checkShard(shard); err != nil {
			return nil, fmt.Errorf("%s %w", shard.Head().name(), err)
		}
	}
	return kind.merge(merged, shards), nil
}

// name calls a shard by its file, if it came from one.
func (h *Header) name() string {
	switch {
	case h.source == "":
		return fmt.Sprintf("shard %v", h.Shard)
	case h.Shard == Shard{}:
		return h.source
	}
	return fmt.Sprintf("%s (shard %v)", h.source, h.Shard)
}

// sameRun completes a sentence about a shard that cannot be merged with first.
func sameRun(shard, first Result) error {
	h, want := shard.Head(), first.Head()
	kind, known := kinds[h.Command]
	foreign := func(what string) error { return fmt.Errorf("is from another run than %s: %s", want.name(), what) }
	switch {
	case !known || !kind.fits(shard) || h.Shard.Count == 0 || h.Shard.Validate() != nil:
		return errors.New("is not a shard: it was not made with `Shard`")
	case h.Partial:
		return errors.New("is partial: it was stopped early, so run it again")
	case h.Command != want.Command:
		return foreign(fmt.Sprintf("it is of %s, not %s", h.Command, want.Command))
	case h.Version != want.Version:
		return foreign(fmt.Sprintf("version %s made it, not %s", h.Version, want.Version))
	case h.Shard.Count != want.Shard.Count:
		return foreign("the number of shards differs")
	case len(h.Files) != len(want.Files):
		return foreign("it read other files")
	}
	for i, f := range h.Files {
		if f.Role != want.Files[i].Role || f.SHA256 != want.Files[i].SHA256 {
			return foreign(fmt.Sprintf("its %s file %s differs", f.Role, f.Name))
		}
	}
	a, errA := json.Marshal(kind.settings(shard))
	b, errB := json.Marshal(kind.settings(first)) // it was checked against itself
	if err := errors.Join(errA, errB); err != nil {
		return fmt.Errorf("is damaged: %w", err)
	}
	if !bytes.Equal(a, b) {
		return foreign(fmt.Sprintf("its options differ in %q", message.FirstDifference(a, b)))
	}
	return nil
}

// missingShards lists the gaps among sorted, distinct shards of one run.
func missingShards(shards []Result) []string {
	var missing []string
	count := shards[0].Head().Shard.Count
	for i := range count {
		if len(shards) > 0 && shards[0].Head().Shard.Index == i {
			shards = shards[1:]
		} else {
			missing = append(missing, Shard{i, count}.String())
		}
	}
	return missing
}
