package expr

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tubular/tubular/internal/message"
)

// coordinates gives each variable of a system its place.
type coordinates struct {
	list  []string
	index map[string]int
	// declared is set if the user gave the list, so that no name is in doubt.
	declared bool
}

var (
	numbered = regexp.MustCompile(`^[xX]_?(\d+)$`)
	letters  = []string{"x", "y", "z"}
)

// variableName returns the spelling that identifies a variable. Only x, y, z and
// x1..xn may be written in several ways.
func variableName(typed string) string {
	if match := numbered.FindStringSubmatch(typed); match != nil {
		return "x" + cmp.Or(strings.TrimLeft(match[1], "0"), "0")
	}
	if lower := strings.ToLower(typed); slices.Contains(letters, lower) {
		return lower
	}
	return typed
}

// mentions returns the tokens of a source that can only be variables.
func mentions(source string) (found []token) {
	tokens := lex(source)
	for i, t := range tokens {
		if t.kind == tokenName && !reserved(t.text) && !tokens[i+1].is("(") {
			found = append(found, t)
		}
	}
	return found
}

func (s System) coordinates() (*coordinates, error) {
	sources := slices.Concat(s.Equations, s.Where)
	for _, source := range sources {
		if utf8.RuneCountInString(source) > MaxLength {
			return nil, &Error{Source: source, Column: MaxLength + 1, Reason: fmt.Sprintf("a formula may have at most %d characters", MaxLength)}
		}
	}
	if s.Dim < 0 || s.Dim > MaxVariables {
		return nil, message.BadOption("`Dim` %d: the number of variables must be from 1 to %d", s.Dim, MaxVariables)
	}
	c, err := declaredCoordinates(s.Variables)
	if s.Variables == nil {
		c, err = inferredCoordinates(sources)
	}
	switch {
	case err != nil:
		return nil, err
	case len(c.list) > MaxVariables:
		return nil, fmt.Errorf("there may be at most %d variables", MaxVariables)
	case s.Dim > 0 && s.Dim < len(c.list):
		return nil, message.BadOption("`Dim` %d: the formula uses %s, so it has at least %d variables", s.Dim, c.list[len(c.list)-1], len(c.list))
	}
	c.extend(max(s.Dim, 1))
	return c, nil
}

func (c *coordinates) add(name string) {
	c.index[name], c.list = len(c.list), append(c.list, name)
}

// extend names unused coordinates, in the style of the others, until there are n.
func (c *coordinates) extend(n int) {
	for i := len(c.list); i < n; i++ {
		name := "x" + strconv.Itoa(i+1)
		if i < len(letters) && slices.Equal(c.list, letters[:i]) {
			name = letters[i]
		}
		for c.has(name) && c.index[name] != i {
			name += "_"
		}
		c.add(name)
	}
}

func (c *coordinates) has(name string) bool {
	_, ok := c.index[name]
	return ok
}

func declaredCoordinates(names []string) (*coordinates, error) {
	c := &coordinates{index: map[string]int{}, declared: true}
	for _, typed := range names {
		tokens := lex(typed)
		if len(tokens) != 2 || tokens[0].kind != tokenName || reserved(tokens[0].text) && tokens[0].text != "e" {
			return nil, message.BadOption("`Variables`: %.40q cannot name a variable", typed)
		}
		name := variableName(tokens[0].typed)
		if c.has(name) {
			return nil, message.BadOption("`Variables`: %s is there twice", name)
		}
		c.add(name)
	}
	return c, nil
}

// inferredCoordinates gives x, y, z and x1..xn their own places, if there are no
// other names. Otherwise the names are put in order, with x, y and z first.
func inferredCoordinates(sources []string) (*coordinates, error) {
	places, standard := map[string]int{}, true
	for _, source := range sources {
		for _, t := range mentions(source) {
			name := variableName(t.typed)
			places[name] = StandardPlace(name)
			standard = standard && places[name] >= 0
		}
	}
	if standard {
		return standardCoordinates(sources, places)
	}
	c := &coordinates{index: map[string]int{}}
	for _, name := range slices.SortedFunc(maps.Keys(places), compareNames) {
		c.add(name)
	}
	return c, nil
}

// StandardPlace returns the coordinate of x, y, z or x1..xn, and otherwise −1.
func StandardPlace(name string) int {
	if !numbered.MatchString(name) {
		return slices.Index(letters, name)
	}
	if i, err := strconv.Atoi(name[1:]); err == nil {
		return i - 1
	}
	return MaxVariables
}

func standardCoordinates(sources []string, places map[string]int) (*coordinates, error) {
	c, n := &coordinates{index: places}, 0
	for _, source := range sources {
		found := mentions(source)
		for _, t := range found {
			name, reason := variableName(t.typed), ""
			if places[name] >= MaxVariables {
				reason = fmt.Sprintf("variables are numbered from x1 to x%d", MaxVariables)
			} else if numbered.MatchString(name) != numbered.MatchString(found[0].typed) {
				reason = "use either x, y, z or x1..xn, not both, or give their order with `Variables`"
			}
			if reason != "" {
				return nil, &Error{Source: source, Column: t.column, Reason: reason}
			}
			if n = max(n, places[name]+1); c.list == nil && numbered.MatchString(name) {
				c.add("x1")
			}
		}
	}
	c.extend(n)
	return c, nil
}

// compareNames puts x, y and z first, and then follows the alphabet, with a2 before a10.
func compareNames(a, b string) int {
	rank := func(name string) uint { return uint(slices.Index(letters, name)) } // −1 is the largest
	stem := func(name string) string { return strings.ToLower(strings.TrimRight(name, "0123456789")) }
	return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(stem(a), stem(b)), cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
}

// longestJoinedName limits the names that are examined for a missing operator.
const longestJoinedName = 16

// joined returns the parts of a name that looks like a product or a call without
// its punctuation, such as xy or sinx, and otherwise nil.
func (c *coordinates) joined(name string) []string {
	if c.declared || len(name) > longestJoinedName {
		return nil
	}
	for i := 1; i < len(name); i++ {
		head, rest := name[:i], name[i:]
		if !c.isFactor(head) && !isFunction(strings.ToLower(head)) {
			continue
		}
		if c.isFactor(rest) {
			return []string{head, rest}
		}
		if parts := c.joined(rest); parts != nil {
			return append([]string{head}, parts...)
		}
	}
	return nil
}

func (c *coordinates) isFactor(part string) bool {
	name := variableName(part)
	return c.has(name) || StandardPlace(name) >= 0 || name == "pi"
}
