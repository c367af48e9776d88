// Package request holds what the long calls of all public packages share: how
// a run is carried out, its effort, its boxes and its header.
package request

import (
	"runtime"
	"sync"
	"time"

	"github.com/tubular/tubular/internal/parallel"
	"github.com/tubular/tubular/result"
)

// Run says how a long call is carried out. It never changes an answer: shards
// merge to the result of one run, on any number of threads.
type Run struct {
	// Threads limits the goroutines that compute. Zero uses every core.
	Threads int
	// Shard picks one share of the work, in the calls that [result.Merge] names.
	Shard result.Shard
	// Progress, if not nil, is told how much is done. Calls do not overlap.
	Progress func(done, total int)
}

// Threads returns the number of goroutines that may compute.
func Threads(r Run) int {
	if r.Threads > 0 {
		return r.Threads
	}
	return runtime.GOMAXPROCS(0)
}

// Report tells the caller how much is done.
func Report(r Run, done, total int) {
	if r.Progress != nil {
		r.Progress(done, total)
	}
}

// Each is [parallel.Each] on the run's threads, and reports progress.
func Each(r Run, n int, newWorker func() func(item int)) {
	var (
		progress sync.Mutex
		done     int
	)
	parallel.Each(Threads(r), n, func() func(int) {
		do := newWorker()
		return func(i int) {
			do(i)
			progress.Lock()
			defer progress.Unlock()
			done++
			Report(r, done, n)
		}
	})
}

// NewHeader starts the header of a command's result.
func NewHeader(command string, files ...result.File) result.Header {
	return result.Header{Schema: result.Schema, Command: command, Version: result.Version(), Files: append([]result.File{}, files...)}
}

// Finish records the time since start.
func Finish(r result.Result, start time.Time) { r.Head().Timing.Seconds = time.Since(start).Seconds() }
