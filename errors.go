package tubular

import "github.com/tubular/tubular/internal/message"

// An OptionError says that an option is missing or wrong. Its field Option names it.
type OptionError = message.OptionError

// A FileError says that the file called Name cannot be opened or used.
type FileError = message.FileError

// An UnsupportedError says that a model is valid, but computes something that
// cannot be analysed. It matches [errors.ErrUnsupported].
type UnsupportedError = message.UnsupportedError

// A RowError says that the row numbered Row does not fit the model or the options.
type RowError = message.RowError

// An InternalError says that two proofs contradict each other, which is a fault of
// this library. The call stops rather than report either.
type InternalError = message.InternalError

// A MismatchError says that the results given to [Merge] or [Compare] do not belong
// together, or that the file of [DistanceOptions.Resume], or its certificate, is from another run.
type MismatchError = message.MismatchError
