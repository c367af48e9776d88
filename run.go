package tubular

import (
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
)

// Run says how a long call is carried out. It never changes an answer: shards
// merge to the result of one run, on any number of threads.
type Run struct {
	// Threads limits the goroutines that compute. Zero uses every core.
	Threads int
	// Shard picks one share of the work, in the calls that [Merge] names.
	Shard Shard
	// Progress, if not nil, is told how much is done. Calls do not overlap.
	Progress func(done, total int)
}

func (r Run) threads() int {
	if r.Threads > 0 {
		return r.Threads
	}
	return runtime.GOMAXPROCS(0)
}

func (r Run) report(done, total int) {
	if r.Progress != nil {
		r.Progress(done, total)
	}
}

// each does items 0 to n−1 in parallel, and reports progress. Every goroutine
// calls newWorker once, for the function that does an item.
func (r Run) each(n int, newWorker func() func(item int)) {
	var (
		group    sync.WaitGroup
		next     atomic.Int64
		progress sync.Mutex
		done     int
	)
	for range min(r.threads(), n) {
		group.Go(func() {
			do := newWorker()
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				do(i)
				progress.Lock()
				done++
				r.report(done, n)
				progress.Unlock()
			}
		})
	}
	group.Wait()
}

// A Shard is share Index, from 0, of Count. The zero value is all the work.
type Shard struct {
	Index int `json:"index"`
	Count int `json:"count"`
}

// maxShards is above the largest job array of Slurm or Kubernetes.
const maxShards = 1 << 22

// String returns the shard as "Index/Count".
func (s Shard) String() string { return fmt.Sprintf("%d/%d", s.Index, s.Count) }

func (s Shard) check() error {
	if s != (Shard{}) && (s.Index < 0 || s.Index >= s.Count || s.Count > maxShards) {
		return fmt.Errorf("there is no shard %v: in I/N, I runs from 0 to N-1, and N is at most %d", s, maxShards)
	}
	return nil
}

// owns reports whether item i is this shard's. Items are dealt round like
// cards, so that a run of hard ones is shared out.
func (s Shard) owns(i int) bool { return s.Count == 0 || i%s.Count == s.Index }
