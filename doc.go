// Package tubular tells how close a classifier's inputs are to its decision
// boundary, with proof.
//
// [Load] reads an ONNX model and [LoadData] a table of inputs. [Distance] gives
// each row a proved bracket on its distance to the boundary, and [Audit] sums
// the brackets up. [Compare] tells what changed from one result to another. A
// [Solver] serves rows that arrive one at a time.
//
// Long calls take a context and an options struct whose zero value works. When
// the context ends they return the finished part, with [Header.Partial] set,
// and no error. Every result marshals to the JSON that the tubular command
// prints, and [ReadResult] reads it back.
//
// Packages [prob], [geometry] and [theory] answer questions about the boundary
// itself, and package [result] reads and merges stored results.
//
// An error that a program may want to tell apart is a [*FileError], an
// [*OptionError], a [*RowError], an [*UnsupportedError] or a [*MismatchError].
// Messages name an option by its field, in backticks.
//
// "Proved" means true of the real-valued function that the model file defines,
// with all rounding in this package accounted for.
package tubular
