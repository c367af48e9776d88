package expr

import "slices"

// MaxCases limits the alternatives of a system, once every "and" is multiplied out.
const MaxCases = 16

// A comparison says that a difference is positive or, unless strict, zero.
type comparison struct {
	difference *node
	strict     bool
}

var (
	relations = []string{"<", "<=", ">", ">="}
	andWords  = []string{"and", "&&", "&", ","}
	orWords   = []string{"or", "||", "|"}
)

// conditions reads
//
//	either  = all {"or" all}
//	all     = compare {"and" compare}
//	compare = "(" either ")" | sum relation sum {relation sum}
func (p *parser) conditions() (err error) {
	if p.cases, err = p.either(); err != nil {
		return err
	}
	return p.end()
}

func (p *parser) either() ([][]int, error) {
	cases, err := p.all()
	for err == nil && slices.Contains(orWords, p.peek().text) {
		word := p.next()
		var more [][]int
		if more, err = p.all(); err == nil && len(cases)+len(more) > MaxCases {
			err = p.tooManyCases(word)
		}
		cases = append(cases, more...)
	}
	return cases, err
}

func (p *parser) all() ([][]int, error) {
	cases, err := p.compare()
	for err == nil && slices.Contains(andWords, p.peek().text) {
		word := p.next()
		var more [][]int
		if more, err = p.compare(); err == nil {
			cases, err = p.both(word, cases, more)
		}
	}
	return cases, err
}

// both multiplies two lists of alternatives out.
func (p *parser) both(at token, left, right [][]int) (cases [][]int, err error) {
	if len(left)*len(right) > MaxCases {
		return nil, p.tooManyCases(at)
	}
	for _, a := range left {
		for _, b := range right {
			cases = append(cases, slices.Concat(a, b))
		}
	}
	return cases, nil
}

func (p *parser) tooManyCases(at token) error {
	return p.fail(at, "the conditions may have at most %d alternatives", MaxCases)
}

func (p *parser) compare() ([][]int, error) {
	if p.opensCondition() {
		return p.nestedCondition()
	}
	left, err := p.sum()
	if err != nil {
		return nil, err
	}
	var indices []int
	for slices.Contains(relations, p.peek().text) {
		relation := p.next().text
		right, err := p.sum()
		if err != nil {
			return nil, err
		}
		larger, smaller := left, right
		if relation[0] == '<' {
			larger, smaller = right, left
		}
		indices, left = append(indices, len(p.comparisons)), right
		p.comparisons = append(p.comparisons, comparison{p.graph.difference(larger, smaller), len(relation) == 1})
	}
	if t := p.peek(); indices == nil && (t.kind == tokenEnd || t.is("=") || t.is("!=")) {
		return nil, p.fail(t, "a condition compares two sides with <, <=, > or >=, as in x > 0")
	} else if indices == nil {
		return nil, p.unexpected(t)
	}
	return [][]int{indices}, nil
}

// opensCondition reports whether the next token is a parenthesis around a comparison.
func (p *parser) opensCondition() bool {
	return p.peek().is("(") && slices.ContainsFunc(p.tokens[:groupEnd(p.tokens)], func(t token) bool {
		return slices.Contains(relations, t.text)
	})
}

func (p *parser) nestedCondition() ([][]int, error) {
	if err := p.descend(); err != nil {
		return nil, err
	}
	defer p.ascend()
	open := p.next()
	cases, err := p.either()
	if err != nil {
		return nil, err
	}
	return cases, p.close(open)
}
