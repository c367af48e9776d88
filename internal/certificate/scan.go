package certificate

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"strconv"
	"strings"
)

var errTruncated = errors.New("the certificate is truncated: it was cut short, or its run was killed")

// An extent locates the compressed steps of a chunk.
type extent struct {
	file   *os.File
	offset int64
	length uint32
}

// An index lists the chunks of each proof, in order.
type index map[uint64][]extent

// A scanner reads a file from end to end.
type scanner struct {
	file *os.File
	in   *bufio.Reader
	// whole is where the last whole heading or chunk ends.
	whole int64
}

// scan adds the chunks of a file to the index, and shows each identity to fits. It returns
// the length of the part that is sound.
func (x index) scan(file *os.File, fits func(identity []byte) error) (whole int64, err error) {
	s := &scanner{file: file, in: bufio.NewReaderSize(file, 1<<16)}
	for ended := false; err == nil; {
		var next []byte
		switch next, err = s.in.Peek(1); {
		case errors.Is(err, io.EOF) && ended:
			return s.whole, nil
		case err != nil:
		case s.whole == 0 || ended || next[0] == magic[0]:
			ended, err = false, s.heading(fits)
		default:
			ended, err = s.chunk(x)
		}
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = errTruncated
	}
	return s.whole, err
}

func (s *scanner) damaged() error {
	return fmt.Errorf("the certificate is damaged, from byte %d on", s.whole)
}

func (s *scanner) heading(fits func(identity []byte) error) error {
	if start, _ := s.in.Peek(len(magic)); !strings.HasPrefix(magic, string(start)) {
		if s.whole > 0 {
			return s.damaged()
		}
		return errors.New("it is not a certificate of tubular")
	}
	first, err := s.line(len(magic) + 10)
	if err != nil {
		return err
	}
	if found, err := strconv.Atoi(strings.TrimPrefix(string(first), magic)); err != nil || found < 1 {
		return s.damaged()
	} else if found > version {
		return fmt.Errorf("the certificate is in format %d, and this version reads up to %d", found, version)
	}
	identity, err := s.line(maxIdentityBytes)
	if err == nil {
		s.whole, err = s.whole+int64(len(first)+len(identity)+2), fits(identity)
	}
	return err
}

// line reads one of about so many bytes at most, and leaves out its end.
func (s *scanner) line(limit int) (line []byte, err error) {
	for len(line) <= limit {
		part, err := s.in.ReadSlice('\n')
		if line = append(line, part...); err == nil {
			return line[:len(line)-1], nil
		} else if !errors.Is(err, bufio.ErrBufferFull) {
			return nil, err
		}
	}
	return nil, fmt.Errorf("the certificate's heading is over the limit of %d MiB", maxIdentityBytes>>20)
}

// chunk enters one in the index, and reports whether it ends a run.
func (s *scanner) chunk(x index) (ends bool, err error) {
	var buffer [headBytes]byte
	if _, err := io.ReadFull(s.in, buffer[:]); err != nil {
		return false, err
	}
	h, sum := parseHead(buffer[:]), crc32.NewIEEE()
	switch {
	case h.mark != markBegin && h.mark != markEnd && (h.mark != markContinue || x[h.proof] == nil):
		return false, s.damaged()
	case h.length > maxChunkBytes:
		return false, fmt.Errorf("the certificate's chunk at byte %d is over the limit of %d MiB", s.whole, maxChunkBytes>>20)
	}
	sum.Write(buffer[:])
	if _, err := io.CopyN(sum, s.in, int64(h.length)); err != nil {
		return false, err
	}
	if _, err := io.ReadFull(s.in, buffer[:sumBytes]); err != nil {
		return false, err
	}
	if binary.LittleEndian.Uint32(buffer[:]) != sum.Sum32() {
		return false, s.damaged()
	}
	switch steps := (extent{s.file, s.whole + headBytes, h.length}); h.mark {
	case markBegin:
		x[h.proof] = []extent{steps}
	case markContinue:
		x[h.proof] = append(x[h.proof], steps)
	}
	s.whole += headBytes + int64(h.length) + sumBytes
	return h.mark == markEnd, nil
}
