package model

import "github.com/tubular/tubular/result"

// A Subject has a boundary. It is a [*Model], whose boundary is where the two
// leading classes tie, or a [*Formula], whose boundary is where it is 0.
type Subject interface {
	// Inputs is the number of coordinates of a point.
	Inputs() int

	files() []result.File
	info() SubjectInfo
}

// Files identifies the files that a subject was read from.
func Files(s Subject) []result.File { return s.files() }

// Info describes a subject for a result.
func Info(s Subject) SubjectInfo { return s.info() }

// SubjectInfo records in a result what it is about.
type SubjectInfo struct {
	Inputs  int    `json:"inputs"`
	Formula string `json:"formula,omitempty"`
	// Variables names the coordinates, unless they are x, y, z or x1..xn.
	Variables []string `json:"variables,omitempty"`
	// The rest describes a model.
	ClassNames []string     `json:"class_names,omitempty"`
	Reading    string       `json:"reading,omitempty"` // what its output was taken to be, in words
	Rule       string       `json:"rule,omitempty"`    // how the class is decided, in words
	Options    ModelOptions `json:"options,omitzero"`
}
