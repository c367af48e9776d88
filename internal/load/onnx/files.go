package onnx

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// File is a file that a model was read from.
type File struct {
	Path   string
	SHA256 string // in hexadecimal
}

// source reads the files of one model, each once.
type source struct {
	options  Options
	dir      string // the model's folder; empty if the model came as bytes
	files    []File
	bytes    int
	numbers  int // that the files store
	external map[string][]byte
	// frugality is how many times the budget is halved; only fuzzing sets it.
	frugality int
	// asLarge lowers a small model as a large one is lowered; only tests set it.
	asLarge bool
}

// add records a file and charges it to the limit on size.
func (s *source) add(path string, data []byte) {
	if s.bytes += len(data); s.bytes > maxFileBytes {
		fileTooLarge()
	}
	sum := sha256.Sum256(data)
	s.files = append(s.files, File{path, hex.EncodeToString(sum[:])})
}

func fileTooLarge() { refuse("%w: the limit is %d MiB", errTooLarge, maxFileBytes>>20) }

// readAll reads and closes f. Pipes have no size, so the read is bounded too.
func (s *source) readAll(f *os.File) ([]byte, error) {
	defer func() { _ = f.Close() }() // nothing was written
	room := int64(maxFileBytes - s.bytes)
	var data bytes.Buffer
	if info, err := f.Stat(); err == nil && info.Size() > room {
		fileTooLarge()
	} else if err == nil {
		data.Grow(int(info.Size()) + bytes.MinRead)
	}
	_, err := data.ReadFrom(io.LimitReader(f, room+1))
	return data.Bytes(), err
}

// decompress returns the contents of a gzipped file, and any other file as it
// is. A first pass only counts, so that too large a file takes no memory.
func (s *source) decompress(data []byte) []byte {
	if !bytes.HasPrefix(data, []byte("\x1f\x8b")) {
		return data
	}
	s.bytes -= len(data)
	room := int64(maxFileBytes - s.bytes)
	unzip := func(into io.Writer) int64 {
		var n int64
		r, err := gzip.NewReader(bytes.NewReader(data))
		if err == nil {
			n, err = io.Copy(into, io.LimitReader(r, room+1))
		}
		if err != nil {
			refuse("it is compressed with gzip, and is truncated or damaged: %w", err)
		}
		return n
	}
	n := unzip(io.Discard)
	if n > room {
		fileTooLarge()
	}
	s.bytes += int(n)
	contents := bytes.NewBuffer(make([]byte, 0, n+bytes.MinRead))
	unzip(contents)
	return contents.Bytes()
}

// cause strips the operation and path from an error of the file system.
func cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

// readExternal returns a file of weights. It must lie in the model's folder,
// also after symbolic links are followed.
func (s *source) readExternal(location string) []byte {
	name := filepath.Clean(filepath.FromSlash(location))
	if data, ok := s.external[name]; ok {
		return data
	}
	if s.dir == "" {
		refuse("its data are in the external file %q, so the model must be loaded from its folder", location)
	}
	if !filepath.IsLocal(name) {
		refuse("external data file %q lies outside the model's folder", location)
	}
	data, err := s.readInFolder(name)
	if err != nil {
		refuse("external data file %q, which must be in the model's folder, cannot be read: %w", location, cause(err))
	}
	s.add(filepath.Join(s.dir, name), data)
	s.external[name] = data
	return data
}

func (s *source) readInFolder(name string) ([]byte, error) {
	root, err := os.OpenRoot(s.dir)
	if err != nil {
		return nil, err
	}
	defer func() { _ = root.Close() }() // nothing was written
	// Opening a named pipe would wait for ever.
	if info, err := root.Stat(name); err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("not a regular file")
	}
	f, err := root.Open(name)
	if err != nil {
		return nil, err
	}
	return s.readAll(f)
}

// lookalikes are files that users pass for a model, by their first bytes.
var lookalikes = []struct{ prefix, what string }{
	{"PK\x03\x04", "a zip archive, such as a PyTorch checkpoint or a Keras model; export it to ONNX first"},
	{"\x89HDF", "an HDF5 file, such as a Keras model; export it to ONNX first"},
	{"\x80\x02", "a Python pickle; export the model to ONNX first"},
	{"\x80\x03", "a Python pickle; export the model to ONNX first"},
	{"\x80\x04", "a Python pickle; export the model to ONNX first"},
	{"\x80\x05", "a Python pickle; export the model to ONNX first"},
	{"\x93NUMPY", "a NumPy array; the model comes before the data"},
	{"version https://git-lfs", "a Git LFS pointer; fetch the model with git lfs pull"},
}

// checkFormat names the kinds of file that are plainly not ONNX.
func checkFormat(data []byte) {
	if len(data) == 0 {
		refuse("the file is empty")
	}
	for _, l := range lookalikes {
		if bytes.HasPrefix(data, []byte(l.prefix)) {
			refuse("not an ONNX model: it is %s", l.what)
		}
	}
}
