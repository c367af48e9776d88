package certificate

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/klauspost/compress/zstd"

	"github.com/tubular/tubular/internal/message"
)

// A Reader gives the steps of any proof in some files, to many goroutines at once.
type Reader struct {
	files  []*os.File
	chunks index
}

// Open checks the files from end to end, as if they were one. The identity of
// each run in them is shown to fits, whose error refuses the file.
func Open(paths []string, fits func(identity []byte) error) (*Reader, error) {
	r := &Reader{chunks: index{}}
	for _, path := range paths {
		file, err := openOrdinary(path, os.O_RDONLY)
		if err == nil {
			r.files = append(r.files, file)
			_, err = r.chunks.scan(file, fits)
		}
		if err != nil {
			return nil, errors.Join(message.InFile(path, err), r.Close())
		}
	}
	return r, nil
}

func openOrdinary(path string, flag int) (*os.File, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("a certificate is read out of order, so it must be an ordinary file")
	}
	return os.OpenFile(path, flag, 0o666)
}

// Close closes the files.
func (r *Reader) Close() (err error) {
	for _, file := range r.files {
		err = errors.Join(err, file.Close())
	}
	return err
}

// Has reports whether there is a proof of that number.
func (r *Reader) Has(proof int) bool { return r.chunks[uint64(proof)] != nil }

// Each gives take the steps of a proof, in order and some whole ones at a time, until it
// fails. Any other error is a [message.FileError].
func (r *Reader) Each(proof int, take func(steps []byte) error) error {
	for _, chunk := range r.chunks[uint64(proof)] {
		steps, err := chunk.steps()
		if err != nil {
			return message.InFile(chunk.file.Name(), err)
		}
		if err := take(steps); err != nil {
			return err
		}
	}
	return nil
}

func (e extent) steps() ([]byte, error) {
	packed := make([]byte, e.length)
	if _, err := io.ReadFull(io.NewSectionReader(e.file, e.offset, int64(e.length)), packed); err != nil {
		return nil, err
	}
	steps, err := decoder().DecodeAll(packed, nil)
	switch {
	case errors.Is(err, zstd.ErrDecoderSizeExceeded), errors.Is(err, zstd.ErrWindowSizeExceeded):
		return nil, fmt.Errorf("the certificate's chunk at byte %d unpacks to over the limit of %d MiB", e.offset-headBytes, maxChunkBytes>>20)
	case err != nil:
		return nil, fmt.Errorf("the certificate is damaged at byte %d: %w", e.offset-headBytes, err)
	}
	return steps, nil
}
