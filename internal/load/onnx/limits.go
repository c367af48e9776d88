package onnx

import (
	"fmt"

	"github.com/tubular/tubular/internal/message"
)

var errTooLarge = message.Unsupported("the model is too large")

// Limits on structure. docs/files.md lists them for users.
const (
	maxFileBytes = 1 << 30 // the model, and its external data in total
	maxNodes     = 100_000 // after local functions are inlined
	maxNesting   = 32      // local functions calling local functions
	maxRank      = 16
	maxElements  = 1 << 27 // in one tensor
	maxUnpacked  = 1 << 25 // stored numbers that are integers, in small tensors or in lists
	maxFeatures  = 1 << 20
	maxText      = 1 << 12 // bytes in a name or label
	maxClasses   = 10_000
	maxLayers    = 1000
)

// budget is what one pass over a graph may still spend. It is charged before
// the memory is allocated or the work is done.
type budget struct {
	asLarge  bool      // see source
	filtered allowance // multiply-adds of one evaluation that filters make
	stored   allowance // numbers read from the files
	computed allowance // elements of the tensors that nodes produce
	weights  allowance // coefficients of the affine maps tracked
	final    allowance // entries of the matrices built
	values   allowance // affine values, the inputs among them
	units    allowance // activations
	work     allowance // its other steps
	folding  allowance // multiply-adds to compose affine maps
	algebra  allowance // terms of the normal forms built
}

// allowance is one line of a budget.
type allowance struct {
	what        string
	limit, used int
	rows        int // if not 0, the limit is for each of so many rows
}

// budget returns the limits for one pass.
func (s *source) budget() *budget {
	allow := func(limit int, what string) allowance { return allowance{what: what, limit: limit >> s.frugality} }
	return &budget{
		asLarge:  s.asLarge,
		stored:   allow(maxUnpacked, "stored numbers outside its large floating-point tensors"),
		computed: allow(1<<24+4*min(s.numbers, maxUnpacked), "computed tensor elements"), // weights get transposed and cast
		weights:  allow(1<<25, "weights in its unrolled affine maps"),
		final:    allow(1<<28, "distinct weights"),
		values:   allow(1<<22, "affine values"),
		units:    allow(1<<22, "units"),
		filtered: allow(1<<34, "multiply-adds for one batch"),
		work:     allow(1<<30, "steps for one batch, outside its convolutions and large matrices"),
		folding:  allow(1<<30, "multiply-adds to fold its affine layers together"),
		algebra:  allow(1<<21, "terms in elementwise formulas"),
	}
}

func (a *allowance) spend(n int) {
	if n > a.limit*max(a.rows, 1)-a.used {
		refuse("%w: it needs more than %d %s", errTooLarge, a.limit, a.what)
	}
	a.used += n
}

// refusal carries the reason for rejecting a file from deep inside the reader
// to catch. It never leaves the package as a panic.
type refusal struct{ error }

func refuse(format string, args ...any) {
	panic(refusal{fmt.Errorf(format, args...)})
}

// unsupported refuses a valid model.
func unsupported(format string, args ...any) { panic(refusal{message.Unsupported(format, args...)}) }

// catch runs f and returns its refusal, if any. Other panics pass through.
func catch(f func()) (err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case refusal:
			err = r.error
		default:
			panic(r)
		}
	}()
	f()
	return nil
}

// within runs f and prefixes its refusal with a place.
func within(place fmt.Stringer, f func()) {
	if err := catch(f); err != nil {
		refuse("%v: %w", place, err)
	}
}
