// Package parallel is the module's one pool of workers.
package parallel

import (
	"sync"
	"sync/atomic"
)

// Each does items 0 to n−1 on at most that many goroutines, and starts them in
// order. Every goroutine calls newWorker once, for the function that does an item.
func Each(threads, n int, newWorker func() func(item int)) {
	var (
		group sync.WaitGroup
		next  atomic.Int64
	)
	for range min(max(threads, 1), n) {
		group.Go(func() {
			do := newWorker()
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				do(i)
			}
		})
	}
	group.Wait()
}
