package certificate

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tubular/tubular/internal/parallel"
)

var errForeign = errors.New("foreign")

func isOurs(identity []byte) error {
	if string(identity) != "ours" {
		return errForeign
	}
	return nil
}

// written returns the file of a run in which proof i is the one step steps[i].
func written(t *testing.T, identity string, steps ...string) []byte {
	path := filepath.Join(t.TempDir(), "proofs")
	w := must(Create(path, []byte(identity)))
	for i, step := range steps {
		w.Begin(i)([]byte(step))
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return must(os.ReadFile(path))
}

func save(t *testing.T, path string, content []byte) {
	if err := os.WriteFile(path, content, 0o666); err != nil {
		t.Fatal(err)
	}
}

// proofs returns all the steps of the first n proofs in a file.
func proofs(path string, n int) (all []string, err error) {
	r, err := Open([]string{path}, isOurs)
	if err != nil {
		return nil, err
	}
	all = make([]string, n)
	for i := range all {
		err = errors.Join(err, r.Each(i, func(steps []byte) error {
			all[i] += string(steps)
			return nil
		}))
	}
	return all, errors.Join(err, r.Close())
}

func TestLongProofsAreWrittenSideBySideInWholeSteps(t *testing.T) {
	const count, stepBytes = 4, 100003
	path := filepath.Join(t.TempDir(), "proofs")
	w, want := must(Create(path, []byte("ours"))), make([]string, count)
	parallel.Each(count, count, func() func(int) {
		return func(i int) {
			log, source, step := w.Begin(i), rand.NewChaCha8([32]byte{byte(i)}), make([]byte, stepBytes)
			for k := range 4 * i {
				must(source.Read(step))
				log(step)
				if want[i] += string(step); k == 6 && w.Flush(i) != nil {
					t.Error("cannot flush")
				}
			}
		}
	})
	if held := int64(len(strings.Join(want, ""))) - must(os.Stat(path)).Size(); held > count*chunkBytes || w.Close() != nil {
		t.Fatalf("%d bytes are held back, or the file cannot be closed", held)
	}
	if got := must(proofs(path, count)); !slices.Equal(got, want) {
		t.Error("the steps changed")
	}
	r := must(Open([]string{path}, isOurs))
	err := r.Each(count-1, func(steps []byte) error {
		if len(steps)%stepBytes != 0 || len(steps) > chunkBytes+stepBytes {
			t.Errorf("a chunk has %d bytes", len(steps))
		}
		return nil
	})
	if err != nil || !r.Has(0) || r.Has(count) || r.Close() != nil {
		t.Errorf("a proof without steps is lost, one is made up, or %v", err)
	}
}

func TestALaterProofReplacesAnEarlierOne(t *testing.T) {
	path := filepath.Join(t.TempDir(), "proofs")
	save(t, path, slices.Concat(written(t, "ours", "a", "b"), written(t, "ours", "c")))
	if got, err := proofs(path, 2); !slices.Equal(got, []string{"c", "b"}) {
		t.Errorf("joined files give %q, %v", got, err)
	}
}

func TestEveryCutAndEveryChangedByteIsNoticed(t *testing.T) {
	path, whole := filepath.Join(t.TempDir(), "proofs"), written(t, "ours", "first", "second")
	for i := range whole {
		save(t, path, whole[:i])
		if _, err := proofs(path, 2); !errors.Is(err, errTruncated) {
			t.Errorf("the first %d bytes give %v", i, err)
		}
		changed := slices.Clone(whole)
		changed[i] ^= 1 << (i % 8)
		save(t, path, changed)
		if _, err := proofs(path, 2); err == nil {
			t.Errorf("a change of byte %d is accepted", i)
		}
	}
}

func TestAKilledRunIsExtendedWhereverItStopped(t *testing.T) {
	path, whole := filepath.Join(t.TempDir(), "proofs"), written(t, "ours", "first", "second")
	want, kept := []string{"first", "second"}, 0
	for i := range len(whole) + 1 {
		save(t, path, whole[:i])
		w := must(Extend(path, []byte("ours"), isOurs))
		for number, step := range want {
			if w.Lacks(number) {
				w.Begin(number)([]byte(step))
			} else {
				kept++
			}
		}
		err := w.Close()
		if got, readErr := proofs(path, 2); err != nil || !slices.Equal(got, want) {
			t.Fatalf("after %d bytes: %q, %v, %v", i, got, err, readErr)
		}
	}
	if kept == 0 {
		t.Error("no proof was ever kept")
	}
}

// forged returns a file whose one chunk has these contents, with a true checksum.
func forged(t *testing.T, mark byte, length int, packed []byte) []byte {
	chunk := append(binary.LittleEndian.AppendUint32(append([]byte{mark}, make([]byte, 8)...), uint32(length)), packed...)
	return slices.Concat([]byte(magic+"1\nours\n"), binary.LittleEndian.AppendUint32(chunk, crc32.ChecksumIEEE(chunk)), written(t, "ours"))
}

func TestBadFilesGetClearErrorsAndAreLeftAlone(t *testing.T) {
	// A frame of Zstandard that says it holds a gigabyte.
	bomb := []byte{0x28, 0xb5, 0x2f, 0xfd, 0x80, 0, 0, 0, 0, 0x40, 0x03, 0x20, 0, 0}
	path := filepath.Join(t.TempDir(), "proofs")
	for _, c := range []struct {
		want    string
		content []byte
	}{
		{"not a certificate", []byte("x,y\n1,2\n")},
		{"in format 2", []byte(magic + "2\n")},
		{"foreign", written(t, "theirs")},
		{"foreign", slices.Concat(written(t, "ours"), written(t, "theirs"))},
		{"damaged", append(written(t, "ours"), "more"...)},
		{"damaged", forged(t, markContinue, 0, nil)},
		{"damaged at byte", forged(t, markBegin, 5, []byte("steps"))},
		{"is over the limit of 128 MiB", forged(t, markBegin, 1<<30, nil)},
		{"unpacks to over the limit of 128 MiB", forged(t, markBegin, len(bomb), bomb)},
		{"heading is over the limit", append([]byte(magic+"1\n"), make([]byte, maxIdentityBytes+1<<17)...)},
	} {
		save(t, path, c.content)
		if _, err := proofs(path, 1); err == nil || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), path) {
			t.Errorf("got %v, want %q", err, c.want)
		}
		if w, err := Extend(path, []byte("ours"), isOurs); w.Close() != nil || err != nil && !bytes.Equal(must(os.ReadFile(path)), c.content) {
			t.Errorf("a file that is %s was changed", c.want)
		}
	}
}
