package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
)

// runFiles knows what a run reads and writes, so that no output is an input or
// another output. Either may be declared first. The empty path means no file.
type runFiles struct {
	inputs, outputs []place
}

// A place identifies a file, or the name in a folder that a new one will take.
type place struct {
	name   string
	file   fs.FileInfo // nil if it does not exist
	folder fs.FileInfo
	base   string
}

func placeOf(path string) place {
	p := place{name: path}
	if p.file, _ = os.Stat(path); p.file == nil {
		folder, base := filepath.Split(followLinks(path))
		p.folder, _ = os.Stat(folder + ".")
		p.base = base
	}
	return p
}

// followLinks returns where writing to path puts a file, even if a link points to none yet.
func followLinks(path string) string {
	const mostLinks = 40
	for range mostLinks {
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(target) {
			folder, _ := filepath.Split(path) // not cleaned, since ".." may follow a link
			target = folder + target
		}
		path = target
	}
	return path
}

// placeOfStream has no file unless the stream was redirected to or from one.
func placeOfStream(name string, stream any) place {
	p := place{name: name}
	if f, ok := stream.(*os.File); ok {
		p.file, _ = f.Stat()
	}
	return p
}

func (p place) is(q place) bool {
	if p.file != nil && q.file != nil {
		return p.file.Mode().IsRegular() && os.SameFile(p.file, q.file) // a device or a pipe can be shared
	}
	// Some file systems ignore letter case.
	return p.folder != nil && q.folder != nil && os.SameFile(p.folder, q.folder) && strings.EqualFold(p.base, q.base)
}

// read declares inputs.
func (f *runFiles) read(paths ...string) error {
	for _, path := range paths {
		if err := f.readPlace(placeOf(path)); err != nil {
			return err
		}
	}
	return nil
}

func (f *runFiles) readPlace(in place) error {
	if in.file == nil {
		return nil
	}
	f.inputs = append(f.inputs, in)
	for _, out := range f.outputs {
		if out.is(in) {
			return overwriteError(out, in)
		}
	}
	return nil
}

func overwriteError(out, in place) error {
	if out.name == in.name {
		return fmt.Errorf("cannot write %s: it is an input of this run", out.name)
	}
	return fmt.Errorf("cannot write %s: it is an input of this run (%s)", out.name, in.name)
}

// newRunFiles knows standard output, and the lists among the arguments: @FILE and --flag=@FILE.
func newRunFiles(args []string, stdout io.Writer) runFiles {
	f := runFiles{outputs: []place{placeOfStream("standard output", stdout)}}
	for _, arg := range args {
		if strings.HasPrefix(arg, "--") {
			_, arg, _ = strings.Cut(arg, "=")
		}
		if path, ok := strings.CutPrefix(arg, "@"); ok {
			if list := placeOf(path); list.file != nil {
				f.inputs = append(f.inputs, list)
			}
		}
	}
	return f
}

type filesKey struct{}

// withFiles lets groups of flags, which know only their command, declare files.
func withFiles(ctx context.Context, f *runFiles) context.Context {
	return context.WithValue(ctx, filesKey{}, f)
}

func filesOf(cmd *cobra.Command) *runFiles {
	f, _ := cmd.Context().Value(filesKey{}).(*runFiles)
	return f
}

// write declares an output, and refuses one that cannot be written before the work starts.
func (f *runFiles) write(path string) error {
	out := placeOf(path)
	switch {
	case path == "":
		return nil
	case path == "-":
		return errors.New("cannot write to -: standard output holds the result, so give a file")
	case out.file != nil && out.file.IsDir():
		return fmt.Errorf("cannot write %s: it is a folder", path)
	case out.file != nil && !out.file.Mode().IsRegular():
		return nil
	}
	if err := f.writePlace(out); err != nil {
		return err
	}
	probe, err := os.CreateTemp(filepath.Dir(followLinks(path)), ".tubular")
	if err != nil {
		return outputError(path, err)
	}
	return errors.Join(probe.Close(), os.Remove(probe.Name()))
}

func (f *runFiles) writePlace(out place) error {
	for _, in := range f.inputs {
		if out.is(in) {
			return overwriteError(out, in)
		}
	}
	for _, other := range f.outputs {
		if out.is(other) {
			return fmt.Errorf("cannot write %s: it is also another output of this run (%s)", out.name, other.name)
		}
	}
	f.outputs = append(f.outputs, out)
	return nil
}

// writeResult writes a declared output. If it is only a part, and does not itself
// say so, it takes another name rather than replace what may be a whole one.
func (a *app) writeResult(path string, partial bool, write func(io.Writer) error) error {
	if info, err := os.Stat(path); partial && err == nil && info.Mode().IsRegular() && info.Size() > 0 {
		whole := path
		stem := strings.TrimSuffix(path, ".gz")
		stem = strings.TrimSuffix(stem, filepath.Ext(stem))
		path = stem + ".partial" + path[len(stem):]
		if err := a.files.write(path); err != nil {
			return err
		}
		a.warn("the run was stopped, so %s is left as it was, and the part that was done goes to %s", whole, path)
	}
	return writeFile(path, write)
}

// A quietPipe drops what is written once the reader has gone, as head does, so
// that the run still writes its files and gives its exit code.
type quietPipe struct{ io.Writer }

func (q quietPipe) Write(p []byte) (int, error) {
	n, err := q.Writer.Write(p)
	if errors.Is(err, syscall.EPIPE) {
		return len(p), nil
	}
	return n, err
}

// ignoreClosing wraps w if it is a pipe.
func ignoreClosing(w io.Writer) io.Writer {
	if p := placeOfStream("", w); p.file != nil && p.file.Mode()&(fs.ModeNamedPipe|fs.ModeSocket) != 0 {
		return quietPipe{w}
	}
	return w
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
	path = followLinks(path)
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
