package result

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tubular/tubular/internal/message"
)

// maxResultBytes limits the size of a stored result.
const maxResultBytes = 4 << 30

// Load is [Read] for a file. Errors, and those of [Merge], name it.
func Load(path string) (Result, error) { return load(path, true) }

// LoadUnchecked is [Load], but accepts a result that contradicts itself. Such a
// result is fit only for tubular.Check, which says what is wrong with it. It refuses
// a file that holds anything that the result would not, such as an unknown key.
func LoadUnchecked(path string) (Result, error) { return load(path, false) }

func load(path string, checked bool) (Result, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, message.InFile(path, err)
	}
	defer f.Close()
	result, err := read(f, checked)
	if err != nil {
		return nil, message.InFile(path, err)
	}
	result.Head().source = path
	return result, nil
}

// Read reads the JSON of any command, as this or an earlier version wrote
// it. The result is a pointer to that command's type, such as *tubular.AuditResult.
func Read(r io.Reader) (Result, error) { return read(r, true) }

func read(r io.Reader, checked bool) (Result, error) {
	decoded := transform.NewReader(r, unicode.BOMOverride(transform.Nop))
	text, err := io.ReadAll(io.LimitReader(decoded, maxResultBytes+1))
	switch {
	case err != nil:
		return nil, err
	case len(text) == 0:
		return nil, errors.New("the file is empty")
	case int64(len(text)) > maxResultBytes:
		return nil, fmt.Errorf("the file is over the limit of %d GiB", maxResultBytes>>30)
	}
	var h Header
	if err := json.Unmarshal(text, &h); err != nil {
		return nil, fmt.Errorf("truncated, or not the output of tubular as JSON: %w", err)
	}
	kind, known := kinds[h.Command]
	switch {
	case h.Schema < 1:
		return nil, errors.New("not the output of tubular as JSON: it has no schema")
	case h.Schema > Schema || !known:
		return nil, fmt.Errorf("a result of %q in schema %d, which this version cannot read; tubular %s wrote it",
			h.Command, h.Schema, h.Version)
	}
	result, err := kind.decode(text, checked)
	if err != nil {
		return nil, fmt.Errorf("damaged result of %s: %w", h.Command, err)
	}
	if !checked {
		if err := faithful(text, result); err != nil {
			return nil, err
		}
	}
	return result, nil
}
