// Package vnnlib reads properties in VNN-LIB 1, and in VNN-LIB 2 for one network, and
// states them as questions about a graph. A property describes the unsafe case.
//
// Numbers are kept as exact fractions until a question is posed, and are then
// enclosed: see docs/proofs/properties.md.
package vnnlib

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tubular/tubular/internal/message"
)

// The limits, which docs/verify.md states too.
const (
	maxBytes     = 128 << 20 // of text, after unzipping
	maxDepth     = 200       // of parentheses
	maxItems     = 1 << 22   // words and lists in one command
	maxVariables = 1 << 22   // inputs, and outputs
	maxAtoms     = 1 << 21   // different comparisons
	maxCases     = 1 << 16   // alternatives in the normal form
	maxEntries   = 1 << 25   // comparisons written while multiplying out
	maxDigits    = 1200      // in a number, and in its exponent's value
	maxBits      = 1 << 13   // in a fraction's numerator or denominator
	maxMagnitude = 1e300     // of a bound or a threshold
)

// A Property is an "or" of boxes, each with an "or" of "ands" of linear conditions.
// It is immutable.
type Property struct {
	Name, SHA256 string
	// Version is 1 or 2.
	Version int
	// Inputs and Outputs are the declared tensors. In version 1 each side is one vector.
	Inputs, Outputs []Tensor

	atoms []atom
	// common holds the bounds that all boxes share, for each input.
	common []side
	boxes  []box
}

// A box is the common bounds, narrowed on some inputs, and what is unsafe inside it.
type box struct {
	narrowed map[int]side
	clauses  []conjunction
}

// Boxes is the number of boxes that are not empty.
func (p *Property) Boxes() int { return len(p.boxes) }

// Load reads the property in a file, which may be gzipped.
func Load(path string) (*Property, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, message.InFile(path, err)
	}
	defer func() { _ = f.Close() }() // nothing was written
	content, err := readLimited(f)
	if err != nil {
		return nil, message.InFile(path, err)
	}
	return Parse(path, content)
}

// Parse reads the contents of a file. An error names the file, the line and the cause.
func Parse(name string, content []byte) (*Property, error) {
	text, err := decode(content)
	if err != nil {
		return nil, message.InFile(name, err)
	}
	p, err := parse(string(text))
	if err != nil {
		return nil, message.InFile(name, err)
	}
	sum := sha256.Sum256(content)
	p.Name, p.SHA256 = name, hex.EncodeToString(sum[:])
	return p, nil
}

func decode(content []byte) (text []byte, err error) {
	if bytes.HasPrefix(content, []byte("\x1f\x8b")) {
		unzipped, err := gzip.NewReader(bytes.NewReader(content))
		if err == nil {
			content, err = readLimited(unzipped)
		}
		if err != nil {
			return nil, fmt.Errorf("it is compressed with gzip, and cannot be unpacked: %w", err)
		}
	}
	return readLimited(transform.NewReader(bytes.NewReader(content), unicode.BOMOverride(transform.Nop)))
}

func readLimited(r io.Reader) ([]byte, error) {
	content, err := io.ReadAll(io.LimitReader(r, maxBytes+1))
	if len(content) > maxBytes {
		return nil, fmt.Errorf("the property is too large: the limit is %d MiB", maxBytes>>20)
	}
	return content, err
}
