package result

import "encoding/json"

// A Kind tells [Read] and [Merge] how to treat the results of one command, whose type is R.
type Kind[R Result] struct {
	// Check, if not nil, refuses a stored result that contradicts itself.
	Check func(R) error

	// The other fields are nil unless the command can be run in shards.

	// Settings returns all, beside the header, that must marshal alike in every shard.
	Settings func(R) any
	// CheckShard completes a sentence about a shard that does not hold exactly its share.
	CheckShard func(shard R) error
	// Merge joins checked shards, in order, under a header. It leaves them as they are.
	Merge func(h Header, shards []R) R
}

// A kind is a [Kind] whose type is hidden.
type kind interface {
	decode(text []byte, checked bool) (Result, error)
	// fits reports whether r is of this kind's type, and that type can be merged.
	fits(r Result) bool
	settings(r Result) any
	checkShard(r Result) error
	merge(h Header, shards []Result) Result
}

var kinds = map[string]kind{}

// Register makes a command's results, of type *T, known to [Read] and [Merge].
// The package that defines them calls it from an init function.
func Register[T any, R interface {
	*T
	Result
}](command string, k Kind[R]) {
	kinds[command] = typedKind[R]{k, func() R { return new(T) }}
}

type typedKind[R Result] struct {
	Kind[R]
	empty func() R
}

func (k typedKind[R]) decode(text []byte, checked bool) (Result, error) {
	r := k.empty()
	err := json.Unmarshal(text, r)
	if err == nil && checked && k.Check != nil {
		err = k.Check(r)
	}
	return r, err
}

func (k typedKind[R]) fits(r Result) bool {
	_, ok := r.(R)
	return ok && k.Merge != nil
}

func (k typedKind[R]) settings(r Result) any     { return k.Settings(r.(R)) }
func (k typedKind[R]) checkShard(r Result) error { return k.CheckShard(r.(R)) }

func (k typedKind[R]) merge(h Header, shards []Result) Result {
	typed := make([]R, len(shards))
	for i, shard := range shards {
		typed[i] = shard.(R)
	}
	return k.Merge(h, typed)
}
