package expr

import (
	"slices"
	"strings"
)

// longestSuggestion limits the sources that a message spells out again.
const longestSuggestion = 300

// suggest adds our spelling to a fault, if the source is written as in a
// textbook, in LaTeX or in another language. It is shown and never assumed,
// since 1/2x can mean two things.
func suggest(fault *Error, names *coordinates, read rule) *Error {
	if len(fault.Source) > longestSuggestion {
		return fault
	}
	r := respeller{names: names}
	text := r.respell(r.plain(words(fault.Source)))
	fresh, err := System{Equations: []string{text}}.coordinates()
	if names.declared {
		fresh = names
	}
	if err == nil && text != strings.Join(strings.Fields(fault.Source), "") {
		p := newParser(text, fresh, Domain{})
		if p.unproved = true; read(p) == nil {
			fault.Suggestion = text
		}
	}
	return fault
}

type respeller struct {
	names *coordinates
	bars  int // those of |x| met so far
}

// foreignWords translates LaTeX's commands. Those with no translation are dropped.
var foreignWords = map[string]string{`\`: "", "left": "", "right": "", "mathrm": "", "operatorname": "",
	"cdot": "*", "times": "*", "[": "(", "{": "(", "]": ")", "}": ")"}

var modules = []string{"np", "numpy", "math", "torch", "sp", "sympy", "scipy", "special", "mpmath"}

// plain makes the changes that need no knowledge of the nesting.
func (r *respeller) plain(tokens []token) (out []token) {
	for i := 0; i < len(tokens); i++ {
		t, rest := tokens[i], tokens[i+1:]
		word, foreign := foreignWords[t.text]
		switch {
		case foreign:
			out = append(out, words(word)...)
		case slices.Contains(modules, t.text) && len(rest) > 0 && rest[0].is("."):
			i++
		case t.kind == tokenName && !reserved(t.text) && isSubscript(rest):
			out, i = append(out, words(t.typed+rest[1].text)...), i+3
		case t.kind == tokenName && !reserved(t.text) && r.names.joined(t.typed) != nil:
			out = append(out, words(strings.Join(r.names.joined(t.typed), " "))...)
		case t.is("|"):
			out = append(out, words([]string{"abs(", ")"}[r.bars%2])...)
			r.bars++
		default:
			out = append(out, t)
		}
	}
	return out
}

func isSubscript(tokens []token) bool {
	return len(tokens) >= 3 && (tokens[0].is("[") || tokens[0].is("{")) && tokens[1].kind == tokenNumber && (tokens[2].is("]") || tokens[2].is("}"))
}

// respell writes the tokens out, with * between operands that have no operator.
func (r *respeller) respell(tokens []token) string {
	var text strings.Builder
	for afterOperand := false; len(tokens) > 0; {
		t := tokens[0]
		if !startsOperand(tokens) {
			if t.kind == tokenName {
				t.text = " " + t.text + " "
			}
			text.WriteString(t.text)
			tokens, afterOperand = tokens[1:], false
			continue
		}
		if afterOperand {
			text.WriteString("*")
		}
		var operand string
		operand, tokens = r.operand(tokens)
		text.WriteString(operand)
		afterOperand = true
	}
	return text.String()
}

func startsOperand(tokens []token) bool {
	if len(tokens) == 0 {
		return false
	}
	t := tokens[0]
	return t.is("(") || t.kind == tokenNumber || t.kind == tokenName && t.text != "and" && t.text != "or"
}

// operand respells the operand at the start of tokens, and returns what is left.
func (r *respeller) operand(tokens []token) (string, []token) {
	t, rest := tokens[0], tokens[1:]
	switch {
	case t.is("("):
		end := groupEnd(tokens)
		return "(" + r.respell(tokens[1:end]) + ")", tokens[min(end+1, len(tokens)):]
	case t.text == "frac" && startsOperand(rest):
		top, rest := r.operand(rest)
		if !startsOperand(rest) {
			return top, rest
		}
		bottom, rest := r.operand(rest)
		return top + "/" + bottom, rest
	case (t.text == "pow" || t.text == "power") && len(rest) > 0 && rest[0].is("("):
		arguments, rest := r.operand(rest)
		return strings.Replace(arguments, ",", ")^(", 1), rest
	case t.kind == tokenName && isFunction(t.text):
		return r.call(t.text, rest)
	case reserved(t.text):
		return t.text, rest
	case t.kind == tokenName && len(rest) > 0 && rest[0].is("(") && len(t.text) > 1 && !r.names.isFactor(t.typed):
		return r.call(t.text, rest) // an unknown function, rather than a factor
	}
	return t.typed, rest
}

// call respells sin^2(x) as sin(x)^2, and sin 2x as sin(2*x).
func (r *respeller) call(name string, rest []token) (string, []token) {
	power := ""
	if len(rest) > 1 && rest[0].is("^") && rest[1].kind == tokenNumber {
		power, rest = "^"+rest[1].text, rest[2:]
	}
	if len(rest) > 0 && rest[0].is("(") {
		argument, rest := r.operand(rest)
		return name + argument + power, rest
	}
	end := 0
	for end < len(rest) && (rest[end].is("^") || rest[end].kind != tokenSymbol && !isFunction(rest[end].text)) {
		end++
	}
	return name + "(" + r.respell(rest[:end]) + ")" + power, rest[end:]
}

// groupEnd returns the position of the parenthesis that closes the first token,
// or the number of tokens.
func groupEnd(tokens []token) int {
	depth := 0
	for i, t := range tokens {
		if t.is("(") {
			depth++
		} else if t.is(")") {
			depth--
		}
		if depth == 0 {
			return i
		}
	}
	return len(tokens)
}
