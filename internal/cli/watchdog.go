package cli

import (
	"errors"
	"sync"
	"time"
)

// How long loading and set-up may go on after the time limit, and after a signal.
// A small run that finishes them by then still writes its partial result.
const (
	timeLimitGrace = 500 * time.Millisecond
	signalGrace    = 2 * time.Second
)

// A watchdog abandons a command that is stopped while it loads or sets up. That
// work cannot be cut short, may wait for ever on a pipe, and has no result to lose.
type watchdog struct {
	settle    sync.Once
	abandoned chan struct{}
}

// abandonAfter gives the command so long to get under way.
func (w *watchdog) abandonAfter(wait time.Duration) {
	time.AfterFunc(wait, func() { w.settle.Do(func() { close(w.abandoned) }) })
}

// underWay records that from here on the command stops by itself. If it has been
// abandoned already, the call never returns, so that nothing is half written.
func (w *watchdog) underWay() {
	w.settle.Do(func() {})
	select {
	case <-w.abandoned:
		select {}
	default:
	}
}

// errAbandoned ends a run that has no result.
var errAbandoned = errors.New("stopped while loading or setting up, so there is no result")

// watch returns the command's error, or errAbandoned.
func (w *watchdog) watch(command func() error) error {
	done := make(chan error, 1)
	go func() { done <- command() }()
	select {
	case err := <-done:
		return err
	case <-w.abandoned:
		return errAbandoned
	}
}
