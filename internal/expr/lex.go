package expr

import (
	"cmp"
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
	// Suggestion is the source in a spelling that is taken, if one was found.
	Suggestion string
	// NeedsDomain is set if the formula may be analytic on a smaller domain.
	NeedsDomain bool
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
	report := fmt.Sprintf("formula, column %d: %s\n  %s\n  %s^", e.Column, e.Reason, excerpt, strings.Repeat(" ", at-from))
	if e.Suggestion != "" {
		report += "\nDid you mean " + e.Suggestion
	}
	return report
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
	typed  string // a name or a number as it was typed
	column int
}

var (
	numberPattern      = regexp.MustCompile(`^(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?`)
	namePattern        = regexp.MustCompile(`^[^\PLπ](?:[^\PLπ]|[0-9_₀-₉])*`)
	pairPattern        = regexp.MustCompile(`^([<>!]=|&&|\|\|)`)
	superscriptPattern = regexp.MustCompile(`^⁻?[⁰¹²³⁴-⁹]+`)

	superscripts = strings.NewReplacer("⁻", "-", "⁰", "0", "¹", "1", "²", "2", "³", "3", "⁴", "4", "⁵", "5", "⁶", "6", "⁷", "7", "⁸", "8", "⁹", "9")
	subscripts   = strings.NewReplacer("₀", "0", "₁", "1", "₂", "2", "₃", "3", "₄", "4", "₅", "5", "₆", "6", "₇", "7", "₈", "8", "₉", "9")
)

// spellings translates what arrives from programs, or by pasting from a paper.
var spellings = map[string]string{
	"**": "^", "==": "=", "−": "-", "–": "-", "·": "*", "⋅": "*", "×": "*", "÷": "/",
	"π": "pi", "√": "sqrt", "≤": "<=", "≥": ">=", "≠": "!=",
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

// words returns the tokens of a text, without the end.
func words(text string) []token {
	tokens := lex(text)
	return tokens[:len(tokens)-1]
}

func leadingTokens(s string) (found []token, size int) {
	if text := numberPattern.FindString(s); text != "" {
		return []token{{kind: tokenNumber, text: strings.ToLower(text), typed: text}}, len(text)
	}
	if text := namePattern.FindString(s); text != "" {
		name := subscripts.Replace(text)
		return []token{{kind: tokenName, text: strings.ToLower(name), typed: name}}, len(text)
	}
	if text := pairPattern.FindString(s); text != "" {
		return []token{{kind: tokenSymbol, text: text}}, len(text)
	}
	if text := superscriptPattern.FindString(s); text != "" {
		return words("^" + superscripts.Replace(text)), len(text)
	}
	r, size := utf8.DecodeRuneInString(s)
	if unicode.IsSpace(r) || r == '\uFEFF' {
		return nil, size
	}
	for _, other := range []string{s[:size], s[:min(len(s), 2)]} {
		if plain, ok := spellings[other]; ok {
			return words(plain), len(other)
		}
	}
	return []token{{kind: tokenSymbol, text: string(r)}}, size
}

func (t token) is(symbol string) bool { return t.kind == tokenSymbol && t.text == symbol }

func (t token) String() string {
	if t.kind == tokenEnd {
		return "the end of the formula"
	}
	return fmt.Sprintf("%.40q", cmp.Or(t.typed, t.text))
}
