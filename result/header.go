package result

import "runtime/debug"

// Schema numbers the layout of the JSON. Keys may be added under one number.
const Schema = 1

// A Result is the answer of one command. Every result type embeds a [Header].
type Result interface {
	Head() *Header
}

// A Header says what made a result, and from what.
type Header struct {
	Schema  int    `json:"schema"`
	Command string `json:"command"`
	Version string `json:"version"`
	Files   []File `json:"files"`
	// Partial is set if the run was stopped early. The result still holds.
	Partial bool `json:"partial"`
	// Shard is the share of the work that was done; it is zero for all of it.
	Shard  Shard  `json:"shard,omitzero"`
	Timing Timing `json:"timing"`

	source string // the file that a stored result was loaded from
}

// Head returns the header itself, so that embedding it makes a [Result].
func (h *Header) Head() *Header { return h }

// A File identifies an input of a run.
type File struct {
	Role   string `json:"role"` // such as "model", "data" or "labels"
	Name   string `json:"name"`
	SHA256 string `json:"sha256"`
}

// Timing holds the only numbers of a result that differ from run to run.
type Timing struct {
	Seconds      float64 `json:"seconds"` // by the clock; summed over merged shards
	SetupSeconds float64 `json:"setup_seconds,omitempty"`
}

// version is set by the linker in release archives.
var version string

// Version returns the version of this module as the Go toolchain recorded it
// in the running program, or "devel" if it recorded none.
func Version() string {
	if version != "" {
		return version
	}
	const path = "github.com/tubular/tubular"
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append([]*debug.Module{&info.Main}, info.Deps...) {
			if m.Path == path && m.Version != "" && m.Version != "(devel)" {
				return m.Version
			}
		}
	}
	return "devel"
}
