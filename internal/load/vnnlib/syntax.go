package vnnlib

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// An item is a word, or a list in parentheses.
type item struct {
	line   int32
	isList bool
	// word may end in an index or a shape, as in X[0,1].
	word string
	list []item
}

// head returns the word that opens a list, or "".
func (it item) head() string {
	if len(it.list) == 0 {
		return ""
	}
	return it.list[0].word
}

// String quotes the item's start, for a message.
func (it item) String() string {
	if it.isList {
		return fmt.Sprintf(`"(%.40s ..)"`, it.head())
	}
	return fmt.Sprintf("%.40q", it.word)
}

// A refusal unwinds the parser, which turns it into its error.
type refusal struct{ error }

func (it item) refuse(format string, args ...any) {
	panic(refusal{fmt.Errorf("line %d: %s", it.line, fmt.Sprintf(format, args...))})
}

// operands returns what follows a list's head, which must be at least that many items.
func (it item) operands(least int) []item {
	if len(it.list) <= least {
		it.refuse("%s needs at least %d after %s, and has %d", it, least, it.head(), len(it.list)-1)
	}
	return it.list[1:]
}

// exactly is operands for a fixed number. The example shows the right form.
func (it item) exactly(n int, example string) []item {
	if len(it.list) != n+1 {
		it.refuse("%s must have the form %s", it, example)
	}
	return it.list[1:]
}

// indexed splits a word such as X[0,1]. The numbers are nil without brackets.
func (it item) indexed() (name string, numbers []int) {
	name, rest, found := strings.Cut(it.word, "[")
	if !found {
		return name, nil
	}
	numbers = []int{}
	if rest = strings.TrimSpace(strings.TrimSuffix(rest, "]")); rest != "" {
		for field := range strings.SplitSeq(rest, ",") {
			n, err := strconv.Atoi(strings.TrimSpace(field))
			if err != nil || n < 0 {
				it.refuse("the brackets of %s must hold whole numbers from 0, with commas between them", it)
			}
			numbers = append(numbers, n)
		}
	}
	return strings.TrimSpace(name), numbers
}

// A scanner reads a text's commands, one at a time.
type scanner struct {
	text  string // what is left
	line  int32
	items int // in the present command
}

func (s *scanner) here() item { return item{line: s.line} }

// more passes spaces and comments, and reports whether any text is left.
func (s *scanner) more() bool {
	for s.text != "" {
		r, size := utf8.DecodeRuneInString(s.text)
		switch {
		case r == ';':
			if size = strings.IndexAny(s.text, "\r\n"); size < 0 {
				size = len(s.text)
			}
		case r == '\n' || r == '\r' && !strings.HasPrefix(s.text, "\r\n"):
			s.line++
		case !unicode.IsSpace(r):
			return true
		}
		s.text = s.text[size:]
	}
	return false
}

func (s *scanner) command() item {
	s.items = 0
	return s.item(0)
}

func (s *scanner) item(depth int) item {
	it := s.here()
	if s.items++; s.items > maxItems {
		it.refuse("one command has more than %d parts, which is the limit", maxItems)
	}
	switch {
	case s.text[0] == ')':
		it.refuse("this ) closes nothing")
	case s.text[0] != '(':
		it.word = s.word()
		return it
	case depth == maxDepth:
		it.refuse("parentheses are nested more than %d deep, which is the limit", maxDepth)
	}
	it.isList, s.text = true, s.text[1:]
	for s.more() {
		if s.text[0] == ')' {
			s.text = s.text[1:]
			return it
		}
		it.list = append(it.list, s.item(depth+1))
	}
	it.refuse("the ( of %s is never closed", it)
	return it
}

// word reads a quoted string, or a word with any brackets after it.
func (s *scanner) word() string {
	if quote := s.text[0]; quote == '"' || quote == '|' {
		return s.take(1, quote)
	}
	end := strings.IndexFunc(s.text, func(r rune) bool {
		if r == utf8.RuneError || unicode.IsControl(r) && !unicode.IsSpace(r) {
			s.here().refuse("this is not text, so the file is not a VNN-LIB property")
		}
		return r == '(' || r == ')' || r == ';' || r == '[' || unicode.IsSpace(r)
	})
	if end < 0 {
		end = len(s.text)
	}
	if strings.HasPrefix(strings.TrimLeft(s.text[end:], " \t"), "[") {
		return s.take(end, ']')
	}
	word := s.text[:end]
	s.text = s.text[end:]
	return word
}

// take returns the text up to the first closer after from.
func (s *scanner) take(from int, closer byte) string {
	n := strings.IndexByte(s.text[from:], closer)
	if n < 0 {
		s.here().refuse("a closing %c is missing", closer)
	}
	word := s.text[:from+n+1]
	s.text, s.line = s.text[len(word):], s.line+int32(strings.Count(word, "\n"))
	return word
}
