package table

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
)

const (
	gzipMagic    = "\x1f\x8b"
	zipMagic     = "PK\x03\x04"
	npyMagic     = "\x93NUMPY"
	parquetMagic = "PAR1\x15" // and the first byte of a page's header or of the footer
)

var errEmpty = errors.New("the file is empty")

// A source is the contents of a file, decompressed.
type source struct {
	*bufio.Reader
	file  *io.SectionReader // the same bytes, if they can be read where they lie
	owner *Table            // of any copy
}

// open undoes gzip and applies the limit of size. The file may be nil.
func (t *Table) open(r io.Reader, file *io.SectionReader) (source, error) {
	in := source{bufio.NewReader(r), file, t}
	if r = in.Reader; in.startsWith(gzipMagic) {
		unzipped, err := gzip.NewReader(r)
		if err != nil {
			return in, fmt.Errorf("damaged gzip file: %w", err)
		}
		r, in.file = unzipped, nil
	}
	in.Reader = bufio.NewReader(&capped{r: r})
	_, err := in.Peek(1)
	if errors.Is(err, io.EOF) {
		err = errEmpty
	}
	return in, err
}

func (in source) startsWith(magic string) bool {
	head, _ := in.Peek(len(magic))
	return string(head) == magic
}

// rest gives random access to what follows the bytes already consumed. Of a
// stream it copies at most limit bytes.
func (in source) rest(consumed, limit int64) (*io.SectionReader, error) {
	if in.file != nil {
		return io.NewSectionReader(in.file, consumed, in.file.Size()-consumed), nil
	}
	s := in.owner.newScratch()
	if _, err := io.Copy(s, io.LimitReader(in, limit)); err != nil {
		return nil, err
	}
	return s.contents()
}

// whole is rest for a source of which nothing has been consumed.
func (in source) whole() (*io.SectionReader, error) { return in.rest(0, maxBytes+1) }

// capped fails, rather than ends, beyond maxBytes.
type capped struct {
	r    io.Reader
	read int64
}

func (c *capped) Read(p []byte) (int, error) {
	n, err := c.r.Read(p)
	if c.read += int64(n); c.read > maxBytes {
		return 0, fmt.Errorf("the file is over the limit of %d GiB", maxBytes>>30)
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = errors.New("the file is truncated")
	}
	return n, err
}

// inPlace reads a file for as long as it is the one that was checked.
func inPlace(f *os.File) (*io.SectionReader, error) {
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	return io.NewSectionReader(unchanged{f, info}, 0, info.Size()), nil
}

type unchanged struct {
	file   *os.File
	opened os.FileInfo
}

func (u unchanged) ReadAt(p []byte, offset int64) (int, error) {
	n, err := u.file.ReadAt(p, offset)
	if now, _ := u.file.Stat(); now != nil && (now.Size() != u.opened.Size() || !now.ModTime().Equal(u.opened.ModTime())) {
		return 0, errors.New("the file changed while it was in use")
	}
	return n, err
}

// scratchMemory is large enough that an ordinary table never touches the disk.
var scratchMemory = 16 << 20

// A scratch collects bytes: in memory at first, and then in a temporary file.
type scratch struct {
	memory   bytes.Buffer
	file     *os.File
	out      *bufio.Writer
	size     int64
	diskless bool // no temporary file can be made, as in a read-only container
}

func (t *Table) newScratch() *scratch {
	t.scratch = append(t.scratch, &scratch{})
	return t.scratch[len(t.scratch)-1]
}

func (s *scratch) Write(p []byte) (int, error) {
	if s.size += int64(len(p)); s.size > int64(scratchMemory) && s.file == nil && !s.diskless {
		s.spill()
	}
	if s.file == nil {
		return s.memory.Write(p)
	}
	n, err := s.out.Write(p)
	return n, scratchError(err)
}

func (s *scratch) spill() {
	file, err := os.CreateTemp("", "tubular")
	if s.diskless = err != nil; s.diskless {
		return
	}
	_ = os.Remove(file.Name()) // so that even a killed run leaves nothing; Windows refuses until close
	s.file, s.out = file, bufio.NewWriterSize(file, 1<<18)
	_, _ = s.memory.WriteTo(s.out) // a bufio.Writer repeats its error
	s.memory = bytes.Buffer{}
}

// contents ends the writing.
func (s *scratch) contents() (*io.SectionReader, error) {
	if s.file == nil {
		return io.NewSectionReader(bytes.NewReader(s.memory.Bytes()), 0, s.size), nil
	}
	return io.NewSectionReader(s.file, 0, s.size), scratchError(s.out.Flush())
}

func (s *scratch) close() error {
	if s.file == nil {
		return nil
	}
	defer os.Remove(s.file.Name())
	return s.file.Close()
}

func scratchError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot keep the rows in %s, which TMPDIR can change: %s", os.TempDir(), err.Error())
}
