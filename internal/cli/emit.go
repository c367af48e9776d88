package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/tubular/tubular"
)

// emit writes a command's result: as JSON if that was asked for, or else as
// the page that text composes. It also writes --html. Every command ends here.
func (a *app) emit(result tubular.Result, text func(*page)) error {
	a.endProgress()
	if result.Head().Partial {
		a.warn("stopped early: the result holds, but is partial")
	}
	if result.Head().Shard.Count > 0 && !a.json {
		a.warn("this is one shard; merge needs its --json")
	}
	translateWarnings(result)
	return errors.Join(a.print(result, text), a.writeHTML(result))
}

func (a *app) print(result tubular.Result, text func(*page)) error {
	if a.json {
		out := json.NewEncoder(a.stdout)
		out.SetIndent("", "  ")
		out.SetEscapeHTML(false)
		return out.Encode(result)
	}
	var p page
	text(&p)
	return p.writeTo(a.stdout)
}

// writeFile makes path appear whole or not at all.
func writeFile(path string, write func(io.Writer) error) error {
	mode := fs.FileMode(0o666)
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		mode = info.Mode().Perm() // a private file stays private
	} else if err == nil {
		// A pipe or a device must be written to, not replaced.
		return outputError(path, writeInPlace(path, os.O_WRONLY, mode, write))
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	temp := path + ".tmp" + strconv.FormatUint(rand.Uint64(), 36)
	defer os.Remove(temp)
	err := writeInPlace(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode, write)
	if err == nil {
		err = os.Rename(temp, path)
	}
	return outputError(path, err)
}

func writeInPlace(path string, flag int, mode fs.FileMode, write func(io.Writer) error) error {
	f, err := os.OpenFile(path, flag, mode)
	if err != nil {
		return err
	}
	return errors.Join(write(f), f.Close())
}

// checkOutput refuses, before the work starts, an output path that cannot be
// written or that is one of the inputs. The empty path means no output.
func checkOutput(path string, inputs ...string) error {
	if path == "" {
		return nil
	}
	if path == "-" {
		return errors.New("cannot write to -: standard output holds the result, so give a file")
	}
	if info, err := os.Stat(path); err == nil {
		if info.IsDir() {
			return fmt.Errorf("cannot write %s: it is a folder", path)
		}
		if !info.Mode().IsRegular() {
			return nil
		}
		for _, input := range inputs {
			if other, err := os.Stat(input); err == nil && os.SameFile(info, other) {
				return fmt.Errorf("cannot write %s: it is an input of this run", path)
			}
		}
	}
	probe, err := os.CreateTemp(filepath.Dir(path), ".tubular")
	if err != nil {
		return outputError(path, err)
	}
	return errors.Join(probe.Close(), os.Remove(probe.Name()))
}

// outputError names the user's path, not the temporary one beside it.
func outputError(path string, err error) error {
	if err == nil {
		return nil
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}

// textCell keeps a spreadsheet from running users' text as a formula.
func textCell(s string) string {
	start := strings.TrimLeft(s, " \n")
	if start == "" || !strings.ContainsAny(start[:1], "=+-@\t\r") {
		return s
	}
	if strings.Trim(s[1:], "0123456789.") == "" && s[0] == '-' {
		return s // a class named -1
	}
	return "'" + s
}
