package cli

import (
	"encoding/json"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/tubular/tubular"
)

// progressPause is the least time between two events of progress: about as often as an eye can follow.
const progressPause = 100 * time.Millisecond

// An event is one line of standard error under --supervised.
type event struct {
	Event   string `json:"event"` // progress, warning or error
	Message string `json:"message,omitempty"`
	Kind    string `json:"kind,omitempty"`
	Unit    string `json:"unit,omitempty"`
	Done    *int   `json:"done,omitempty"`
	Total   *int   `json:"total,omitempty"`
}

func (a *app) send(e event) {
	_ = json.NewEncoder(a.stderr).Encode(e) // if the caller has gone, the run is stopping
}

// supervise interrupts the run when standard input gives a byte or ends. Unlike a
// signal, that works on every system, and when the caller is killed.
func (a *app) supervise(args []string) error {
	if slices.Contains(args, "-") {
		return errors.New("--supervised watches standard input, so give the data as a file")
	}
	go func() {
		_, _ = io.CopyN(io.Discard, a.stdin, 1)
		a.interrupt()
	}()
	return nil
}

// progressEvents returns a function that sends the first, the last and a few between.
func (a *app) progressEvents(unit string) func(done, total int) {
	var sent time.Time
	return func(done, total int) {
		if done == total || time.Since(sent) >= progressPause {
			sent = time.Now()
			a.send(event{Event: "progress", Unit: unit, Done: &done, Total: &total})
		}
	}
}

// errorKind names the most telling type in an error's chain.
func errorKind(err error) string {
	switch {
	case has[*tubular.InternalError](err):
		return "internal"
	case errors.Is(err, errUnproved), errors.Is(err, errInvalid):
		return "unproved"
	case errors.Is(err, errAbandoned):
		return "stopped"
	case has[*tubular.UnsupportedError](err):
		return "unsupported"
	case has[*tubular.MismatchError](err):
		return "mismatch"
	case has[*tubular.RowError](err):
		return "row"
	case has[*tubular.FileError](err):
		return "file"
	}
	return "option"
}

func has[E error](err error) bool {
	var target E
	return errors.As(err, &target)
}
