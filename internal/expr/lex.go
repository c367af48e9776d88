package expr

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Error is a fault in a formula.
type Error struct {
	Source string
	Column int // from 1, in characters
	Reason string
}

// Error names the column and the reason, and points at the place in an excerpt.
func (e *Error) Error() string {
	const margin = 35
	text := []rune(e.Source)
	at := min(e.Column-1, len(text))
	from, to := max(at-margin, 0), min(at+margin, len(text))
	excerpt := strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, string(text[from:to]))
	return fmt.Sprintf("formula, column %d: %s\n  %s\n  %s^", e.Column, e.Reason, excerpt, strings.Repeat(" ", at-from))
}

type tokenKind uint8

const (
	tokenEnd tokenKind = iota
	tokenNumber
	tokenName
	tokenSymbol
)

type token struct {
	kind   tokenKind
	text   string // names in lower case, symbols in their plain spelling
	column int
}

var (
	numberPattern = regexp.MustCompile(`^(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?`)
	namePattern   = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9_]*`)
)

// typeset gives the tokens for characters that arrive by pasting from a paper.
var typeset = map[rune][]token{
	'−': {{kind: tokenSymbol, text: "-"}},
	'–': {{kind: tokenSymbol, text: "-"}},
	'·': {{kind: tokenSymbol, text: "*"}},
	'×': {{kind: tokenSymbol, text: "*"}},
	'π': {{kind: tokenName, text: "pi"}},
	'²': {{kind: tokenSymbol, text: "^"}, {kind: tokenNumber, text: "2"}},
	'³': {{kind: tokenSymbol, text: "^"}, {kind: tokenNumber, text: "3"}},
}

// lex splits source into tokens, the last of which is the end. Any character
// that it does not know becomes a symbol, for the parser to refuse.
func lex(source string) []token {
	var tokens []token
	column := 1
	for source != "" {
		found, size := leadingTokens(source)
		for _, t := range found {
			t.column = column
			tokens = append(tokens, t)
		}
		column += utf8.RuneCountInString(source[:size])
		source = source[size:]
	}
	return append(tokens, token{kind: tokenEnd, column: column})
}

func leadingTokens(s string) (found []token, size int) {
	if text := numberPattern.FindString(s); text != "" {
		return []token{{kind: tokenNumber, text: strings.ToLower(text)}}, len(text)
	}
	if text := namePattern.FindString(s); text != "" {
		return []token{{kind: tokenName, text: strings.ToLower(text)}}, len(text)
	}
	if strings.HasPrefix(s, "**") {
		return []token{{kind: tokenSymbol, text: "^"}}, 2
	}
	r, size := utf8.DecodeRuneInString(s)
	if unicode.IsSpace(r) || r == '\uFEFF' {
		return nil, size
	}
	if found, ok := typeset[r]; ok {
		return found, size
	}
	return []token{{kind: tokenSymbol, text: string(r)}}, size
}

func (t token) is(symbol string) bool { return t.kind == tokenSymbol && t.text == symbol }

func (t token) String() string {
	if t.kind == tokenEnd {
		return "the end of the formula"
	}
	return fmt.Sprintf("%.40q", t.text)
}
