package message

import (
	"errors"
	"fmt"
	"io/fs"
)

// An OptionError says that an option is missing or wrong, or does not go with another.
type OptionError struct {
	// Option is the name of the first field that the message mentions, such as "Scale".
	Option string
	Err    error
}

func (e *OptionError) Error() string { return e.Err.Error() }
func (e *OptionError) Unwrap() error { return e.Err }

// BadOption is [fmt.Errorf] for an [OptionError].
func BadOption(format string, args ...any) error {
	e := &OptionError{Err: fmt.Errorf(format, args...)}
	if parts := mention.FindStringSubmatch(e.Error()); parts != nil {
		e.Option = parts[1]
	}
	return e
}

// A FileError says that a file cannot be opened, or that its contents cannot be used.
type FileError struct {
	Name string
	Err  error
}

func (e *FileError) Error() string { return e.Name + ": " + e.Err.Error() }
func (e *FileError) Unwrap() error { return e.Err }

// InFile returns a [FileError] that names the file once.
func InFile(name string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return &FileError{name, err}
}

// An UnsupportedError says that a model is valid, but computes something that
// cannot be analysed. It matches [errors.ErrUnsupported].
type UnsupportedError struct {
	Err error
}

func (e *UnsupportedError) Error() string { return e.Err.Error() }
func (e *UnsupportedError) Unwrap() error { return e.Err }

// Is reports whether target is [errors.ErrUnsupported].
func (e *UnsupportedError) Is(target error) bool { return target == errors.ErrUnsupported }

// Unsupported is [fmt.Errorf] for an [UnsupportedError].
func Unsupported(format string, args ...any) error {
	return &UnsupportedError{fmt.Errorf(format, args...)}
}

// A RowError says that one row of the data does not fit the model or the options.
type RowError struct {
	Row int // its place in the data, from 0
	Err error
}

func (e *RowError) Error() string { return e.Err.Error() }
func (e *RowError) Unwrap() error { return e.Err }

// BadRow returns a [RowError]. Its message is "row N", followed at once by the formatted text.
func BadRow(row int, format string, args ...any) error {
	return &RowError{row, fmt.Errorf("row %d%w", row, fmt.Errorf(format, args...))}
}

// An InternalError says that the program caught a fault of its own, and has no answer.
type InternalError struct {
	Err error
}

func (e *InternalError) Error() string {
	return "internal error: " + e.Err.Error() + ". No result can be trusted for this input; please report it, with the model and the options"
}

func (e *InternalError) Unwrap() error { return e.Err }

// Internal returns an [InternalError].
func Internal(err error) error { return &InternalError{err} }

// A MismatchError says that results, shards or kept rows do not belong together.
type MismatchError struct {
	Err error
}

func (e *MismatchError) Error() string { return e.Err.Error() }
func (e *MismatchError) Unwrap() error { return e.Err }
