package check

import (
	"context"
	"errors"
	"fmt"
)

// A step is one entry of a ledger. docs/certificates.md describes how each is written.
type step interface {
	// code writes the step's data, or reads them and checks their shape.
	code(*codec, *Ledger)
	// apply takes the step, and reports whether it is worth writing down.
	apply(*Ledger) bool
}

// A kind numbers a step in a certificate. Numbers are kept in every release.
type kind int

const (
	kindWitness kind = iota
	kindEverywhere
	kindStart
	kindTighten
	kindDetach
	kindSplit
	kindRaise
	kindBound
	kindQuadratic
	kindStartCells
	kindHalve
	kindDropDomain
	kindTilt
	kindStartCurvedCells
	kindFolded
	kinds
)

var newStep = [kinds]func() step{
	kindWitness:          func() step { return new(witness) },
	kindEverywhere:       func() step { return new(everywhere) },
	kindStart:            func() step { return new(start) },
	kindTighten:          func() step { return new(tighten) },
	kindDetach:           func() step { return new(detach) },
	kindSplit:            func() step { return new(split) },
	kindRaise:            func() step { return new(raise) },
	kindBound:            func() step { return new(bound) },
	kindQuadratic:        func() step { return new(quadraticStep) },
	kindStartCells:       func() step { return new(startCells) },
	kindHalve:            func() step { return new(halve) },
	kindDropDomain:       func() step { return new(dropDomain) },
	kindTilt:             func() step { return new(tilt) },
	kindStartCurvedCells: func() step { return &startCells{curved: true} },
	kindFolded:           func() step { return new(folded) },
}

// take applies a step that a search proposes, and logs it.
func (l *Ledger) take(k kind, s step) {
	if !s.apply(l) || l.log == nil {
		return
	}
	c := &l.codec
	*c = codec{data: c.data[:0]}
	number(c, &k, 0, kinds)
	number(c, &l.slot, 0, slots)
	s.code(c, l)
	top := l.entries
	if l.parent != nil {
		top = l.parent
	}
	top.mu.Lock()
	defer top.mu.Unlock()
	l.log(c.data)
}

// maxReplayBytes caps the memory that the subdomains of one ledger may take in a replay.
// It is twice what any search allows itself. Only a test changes it.
var maxReplayBytes = 8 << 30

// Replay takes the whole steps that a log was given. An error says that the data are
// no such steps, or that ctx has ended; the ledger stays true even then.
func (l *Ledger) Replay(ctx context.Context, data []byte) error {
	c := &codec{data: data, reading: true}
	for len(c.data) > 0 && ctx.Err() == nil {
		var k kind
		var at slot
		number(c, &k, 0, kinds)
		number(c, &at, 0, slots)
		target, s := l, newStep[k]()
		if at != ownSlot {
			if target = l.relaxed[at]; target == nil {
				return errors.New("a step is for a relaxed question that no step has opened")
			}
		}
		if s.code(c, target); c.err != nil {
			return c.err
		}
		if s.apply(target); l.allBytes() > maxReplayBytes {
			return fmt.Errorf("its open subdomains take more than %d GiB", maxReplayBytes>>30)
		}
	}
	return ctx.Err()
}

// allBytes is [Ledger.Bytes], with those of the relaxed ledgers.
func (l *Ledger) allBytes() int {
	bytes := l.Bytes()
	for _, relaxed := range l.relaxed {
		if relaxed != nil {
			bytes += relaxed.Bytes()
		}
	}
	return bytes
}
