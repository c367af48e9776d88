package certificate

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"sync"

	"github.com/tubular/tubular/internal/message"
)

// A Writer takes the steps of many proofs at once, and holds only the last few of each.
// A nil one takes none.
type Writer struct {
	// earlier has the proofs that the file held when it was opened.
	earlier index

	mu   sync.Mutex
	file *os.File
	err  error
	// waiting has the proofs with something to write.
	waiting map[int]*proof
}

// A proof is one that is being written.
type proof struct {
	mu     sync.Mutex
	number int
	mark   byte
	steps  []byte
}

// Create starts a file. The identity is one line, which says what the proofs are about.
func Create(path string, identity []byte) (*Writer, error) {
	file, err := os.Create(path)
	if err != nil {
		return nil, message.InFile(path, err)
	}
	return start(file, identity, nil)
}

// Extend is Create for a file that may hold earlier runs, whose identities must fit. They
// are kept, but for a last chunk that a killed run left short.
func Extend(path string, identity []byte, fits func(identity []byte) error) (*Writer, error) {
	file, err := openOrdinary(path, os.O_RDWR|os.O_CREATE|os.O_APPEND)
	if err != nil {
		return nil, message.InFile(path, err)
	}
	earlier := index{}
	whole, err := earlier.scan(file, fits)
	if errors.Is(err, errTruncated) {
		// By name, since Windows cannot truncate a file that is open for appending.
		err = os.Truncate(path, whole)
	}
	if err != nil {
		return nil, errors.Join(message.InFile(path, err), file.Close())
	}
	return start(file, identity, earlier)
}

func start(file *os.File, identity []byte, earlier index) (*Writer, error) {
	w := &Writer{earlier: earlier, file: file, waiting: map[int]*proof{}}
	if _, w.err = fmt.Fprintf(file, "%s%d\n%s\n", magic, version, identity); w.err != nil {
		return nil, w.Close()
	}
	return w, nil
}

// Lacks reports whether there is a file, and no earlier run left a proof of that number in it.
func (w *Writer) Lacks(number int) bool { return w != nil && w.earlier[uint64(number)] == nil }

// Begin starts a proof, in place of any earlier one of its number, which must be given no
// more steps. It returns the function that takes each whole step, or nil if w is nil.
func (w *Writer) Begin(number int) func(step []byte) {
	if w == nil {
		return nil
	}
	p := &proof{number: number, mark: markBegin}
	w.await(p)
	return func(step []byte) {
		p.mu.Lock()
		defer p.mu.Unlock()
		if len(p.steps) == 0 {
			w.await(p)
		}
		if p.steps = append(p.steps, step...); len(p.steps) >= chunkBytes {
			w.write(p)
		}
	}
}

func (w *Writer) await(p *proof) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.waiting[p.number] = p
}

// write empties a proof, whose lock the caller holds.
func (w *Writer) write(p *proof) {
	chunk := newChunk(p.mark, p.number, p.steps)
	w.mu.Lock()
	defer w.mu.Unlock()
	if max(len(p.steps), len(chunk)) > maxChunkBytes {
		w.err = cmp.Or(w.err, fmt.Errorf("a step of the proof is over a certificate's limit of %d MiB", maxChunkBytes>>20))
	}
	if w.err == nil {
		_, w.err = w.file.Write(chunk)
	}
	p.mark, p.steps = markContinue, nil
	delete(w.waiting, p.number)
}

// Flush writes all that a proof has been given. It may still be given more. The error is
// the first of any write so far.
func (w *Writer) Flush(number int) error {
	if w == nil {
		return nil
	}
	w.mu.Lock()
	p := w.waiting[number]
	w.mu.Unlock()
	if p != nil {
		p.mu.Lock()
		defer p.mu.Unlock()
		w.write(p)
	}
	return w.failure()
}

func (w *Writer) failure() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.err == nil {
		return nil
	}
	return message.InFile(w.file.Name(), w.err)
}

// Close flushes every proof, and ends the file. No step may be under way.
func (w *Writer) Close() error {
	if w == nil {
		return nil
	}
	for _, number := range slices.Sorted(maps.Keys(w.waiting)) {
		w.write(w.waiting[number])
	}
	w.write(&proof{mark: markEnd})
	w.err = cmp.Or(w.err, w.file.Close())
	return w.failure()
}
