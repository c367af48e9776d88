package tubular

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"os"
	"strconv"
	"strings"

	"github.com/tubular/tubular/internal/message"
)

// A journal is the file of [DistanceOptions.Resume]. Its first line identifies
// the run. Each other line holds a checksum, a row's number and that row, and is
// appended in one write, so a killed run can only leave its last line short.
type journal struct {
	file  *os.File
	lines map[int]extent // the JSON of each row that was there at the start
}

type extent struct{ offset, length int64 }

// journalMark starts every journal, so that no other file is ever written to.
const journalMark = "tubular resume 1 "

// runIdentity holds all on which the rows of a run depend.
type runIdentity struct {
	Command   string            `json:"command"`
	Version   string            `json:"version"`
	Files     map[string]string `json:"files"` // the checksums, by role
	Shard     Shard             `json:"shard"`
	Settings  Result            `json:"settings"`
	Witnesses bool              `json:"witnesses"`
	Certified bool              `json:"certificate,omitempty"`
}

func identify(r rowResult) runIdentity {
	h, o := r.Head(), r.distanceOptions()
	return runIdentity{h.Command, h.Version, digests(h.Files), h.Shard, r.settings(), o.Witnesses, o.Certificate != ""}
}

// openJournal creates the file, or checks that it is of this run and finds its rows.
func openJournal(path string, id runIdentity) (*journal, error) {
	identity, err := json.Marshal(id)
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, message.InFile(path, errors.New("`Resume` needs an ordinary file"))
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return nil, message.InFile(path, err)
	}
	j := &journal{file, map[int]extent{}}
	if err := j.load(identity); err != nil {
		return nil, errors.Join(message.InFile(path, err), file.Close())
	}
	return j, nil
}

// load finds the rows, and cuts off a last line that is short.
func (j *journal) load(identity []byte) error {
	in := bufio.NewReader(j.file)
	if start, _ := in.Peek(len(journalMark)); !strings.HasPrefix(journalMark, string(start)) {
		return errors.New("it was not made by `Resume`; give the name of a new file")
	}
	var size int64
	for number := 1; ; number++ {
		line, err := in.ReadBytes('\n')
		switch {
		case errors.Is(err, io.EOF):
			return j.restart(size, identity)
		case err != nil:
			return err
		case number == 1:
			if err := sameIdentity(line[len(journalMark):len(line)-1], identity); err != nil {
				return err
			}
		case !j.index(line, size):
			return fmt.Errorf("line %d is damaged; delete that line, or the file", number)
		}
		size += int64(len(line))
	}
}

func sameIdentity(stored, identity []byte) error {
	if bytes.Equal(stored, identity) {
		return nil
	}
	return &MismatchError{Err: fmt.Errorf("it is from another run, which differs in %q; repeat that run exactly, or give a new file",
		cmp.Or(message.FirstDifference(stored, identity), "its first line"))}
}

// restart leaves the file with only its whole lines, which end at size.
func (j *journal) restart(size int64, identity []byte) error {
	// By name, since Windows cannot truncate a file that is open for appending.
	err := os.Truncate(j.file.Name(), size)
	if err == nil && size == 0 {
		_, err = fmt.Fprintf(j.file, "%s%s\n", journalMark, identity)
	}
	return err
}

// index records the row of a line that starts at offset, and reports whether the line is sound.
func (j *journal) index(line []byte, offset int64) bool {
	sum, rest, _ := bytes.Cut(line, []byte(" "))
	number, text, _ := bytes.Cut(rest, []byte(" "))
	i, err := strconv.Atoi(string(number))
	j.lines[i] = extent{offset + int64(len(line)-len(text)), int64(len(text))}
	return err == nil && string(sum) == checksum(rest)
}

func checksum(text []byte) string { return fmt.Sprintf("%08x", crc32.ChecksumIEEE(text)) }

// A journalRow adds to a row what its JSON leaves out. Points are stored as bits,
// since JSON has no way to write a missing value.
type journalRow struct {
	Row
	Witness      *Witness `json:"witness,omitempty"` // without its point
	WitnessPoint []uint64 `json:"witness_point,omitempty"`
	Point        []uint64 `json:"point,omitempty"`
}

func converted[A, B any](list []A, convert func(A) B) (out []B) {
	for _, a := range list {
		out = append(out, convert(a))
	}
	return out
}

func (j *journal) has(i int) bool {
	_, found := j.lines[i]
	return found
}

func (j *journal) read(i int) (Row, error) {
	var stored journalRow
	text := make([]byte, j.lines[i].length)
	_, err := j.file.ReadAt(text, j.lines[i].offset)
	if err = cmp.Or(err, json.Unmarshal(text, &stored)); err != nil {
		return Row{}, message.InFile(j.file.Name(), err)
	}
	r := stored.Row
	if r.Witness = stored.Witness; r.Witness != nil {
		r.Witness.Point = converted(stored.WitnessPoint, math.Float64frombits)
	}
	r.point = converted(stored.Point, math.Float64frombits)
	return r, nil
}

func (j *journal) write(r Row) error {
	stored := journalRow{Row: r, Point: converted(r.point, math.Float64bits)}
	if r.Witness != nil {
		stored.Witness, stored.WitnessPoint = new(*r.Witness), converted(r.Witness.Point, math.Float64bits)
		stored.Witness.Point = nil
	}
	text, err := json.Marshal(stored)
	if err == nil {
		line := fmt.Appendf(nil, "%d %s\n", r.Row, text)
		_, err = fmt.Fprintf(j.file, "%s %s", checksum(line), line)
	}
	if err != nil {
		return message.InFile(j.file.Name(), err)
	}
	return nil
}

func (j *journal) close() error {
	if err := j.file.Close(); err != nil {
		return message.InFile(j.file.Name(), err)
	}
	return nil
}
