package table

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// roles says what each column of a file is for.
type roles struct {
	names     []string // of all columns; empty strings without a header
	features  []int
	label, id int // -1 if none
	kept      map[string]int
	index     []int // the columns that only number or name the rows
	others    []int // all but the features and the label
	notes     []string
}

var (
	indexName = regexp.MustCompile(`^Unnamed: \d+(\.\d+)?$`)
	// labelName is taken for the label only if that makes the columns fit.
	labelName = regexp.MustCompile(`(?i)^(labels?|target|class|y)$`)
)

// assign gives each column its role. The sample is the first rows, as text, and
// index lists any columns that the file itself calls an index.
func assign(names []string, sample []record, index []int, o Options) (*roles, error) {
	r := &roles{names: names, features: indices(len(names)), label: -1, id: -1, index: index, kept: map[string]int{}}
	var err error
	if found := locate(names, r.features, o.Like); o.Like != nil && !slices.Contains(found, -1) {
		r.features, err = found, r.checkOrder(found, o)
	} else if err = r.takeNamed(sample, o); err == nil {
		err = r.chooseFeatures(sample, o)
	}
	if err != nil {
		return nil, err
	}
	if len(r.features) != o.features() {
		return nil, r.misfit(sample, o.features())
	}
	features := slices.Sorted(slices.Values(r.features))
	r.others = where(len(names), func(j int) bool {
		_, isFeature := slices.BinarySearch(features, j)
		return !isFeature && j != r.label
	})
	return r, nil
}

// takeNamed gives their roles to the columns that the options name.
func (r *roles) takeNamed(sample []record, o Options) error {
	names := r.names
	for _, ref := range o.Keep {
		j, err := r.one("`Keep`", ref)
		if err != nil {
			return err
		}
		r.kept[ref] = j
	}
	for _, ref := range o.Ignore {
		found, err := Select(names, ref)
		if err != nil {
			return fmt.Errorf("`Ignore`: %w", err)
		}
		r.drop(found...)
	}
	var err error
	if r.id, err = r.take("`ID`", o.ID); err != nil {
		return err
	}
	label := o.Label
	if label == "" && r.find(func(j int) bool { return strings.EqualFold(names[j], "label") }) != nil && !namesLabel(o) {
		label = "label"
	}
	if r.label, err = r.take("`Label`", label); err != nil {
		return err
	}
	if r.label >= 0 && o.Class != nil && len(sample) > 1 && every(sample, r.label, isEmpty) {
		return fmt.Errorf("%s holds no labels; to go on without them, give it to `Ignore`", r.column(r.label))
	}
	return nil
}

// namesLabel reports whether a column named label is wanted as a feature.
func namesLabel(o Options) bool {
	return slices.ContainsFunc(o.Columns, func(name string) bool { return strings.EqualFold(name, "label") })
}

// chooseFeatures narrows the columns without a role to the features, in order.
func (r *roles) chooseFeatures(sample []record, o Options) error {
	if o.Columns != nil {
		return r.arrange(o.Columns)
	}
	r.dropBookkeeping(sample, o.features())
	r.dropKept(sample, o)
	if len(r.features) == o.features()+1 && r.label < 0 {
		r.inferLabel(sample, o)
	}
	if found := locate(r.names, r.features, o.Inputs); o.Inputs != nil && !slices.Contains(found, -1) {
		r.features = found
		return nil
	}
	r.dropRemarks(sample, o)
	r.noteDisorder()
	r.noteStrays(sample)
	return r.checkPlaces(o.Inputs)
}

// arrange makes the features those that refs mean. If it fails, nothing changes.
func (r *roles) arrange(refs []string) error {
	free := map[int]bool{}
	for _, j := range r.features {
		free[j] = true
	}
	var features []int
	for _, ref := range refs {
		found, err := Select(r.names, ref)
		if err != nil {
			return fmt.Errorf("`Columns`: %w", err)
		}
		for _, j := range found {
			if !free[j] {
				return fmt.Errorf("`Columns`: %s is listed twice, or is not a feature", r.column(j))
			}
			features, free[j] = append(features, j), false
		}
	}
	r.features = features
	return nil
}

func (r *roles) drop(columns ...int) {
	r.features = slices.DeleteFunc(r.features, func(j int) bool {
		_, found := slices.BinarySearch(columns, j)
		return found
	})
}

// find returns the columns, of those still without a role, for which holds is true.
func (r *roles) find(holds func(j int) bool) []int {
	var found []int
	for _, j := range r.features {
		if holds(j) {
			found = append(found, j)
		}
	}
	return found
}

// take removes the one column that ref means from the features.
func (r *roles) take(flag, ref string) (int, error) {
	if ref == "" {
		return -1, nil
	}
	j, err := r.one(flag, ref)
	r.drop(j)
	return j, err
}

// one returns the one column that ref means.
func (r *roles) one(flag, ref string) (int, error) {
	found, err := Select(r.names, ref)
	if err != nil {
		return -1, fmt.Errorf("%s: %w", flag, err)
	}
	if len(found) > 1 {
		return -1, fmt.Errorf("%s: columns %d and %d are both %s; give the index of one", flag, found[0], found[1], quote(ref))
	}
	return found[0], nil
}

// dropBookkeeping removes pandas' index, a spreadsheet's empty margins, and
// the row, distance and ID that a file of witnesses starts with.
func (r *roles) dropBookkeeping(sample []record, want int) {
	first := slices.IndexFunc(r.names, func(name string) bool { return name != "" })
	r.index = append(r.index, r.find(func(j int) bool { return j < first || indexName.MatchString(r.names[j]) && j == first })...)
	slices.Sort(r.index)
	r.drop(r.index...)
	if len(r.features) > want {
		r.drop(r.find(func(j int) bool { return r.names[j] == "" && every(sample, j, isEmpty) })...)
	}
	extra := len(r.names) - want
	if extra < 2 || !strings.HasSuffix(r.names[0], "row") || !strings.HasSuffix(r.names[1], "distance") {
		return
	}
	if len(r.features) == want+3 && extra == 3 {
		r.drop(2)
		r.notes = append(r.notes, r.column(2)+" is taken for the IDs of a file of witnesses")
	}
	if len(r.features) == want+2 {
		r.drop(0, 1)
	}
}

// dropKept explains columns too many as those that were named only for their text.
func (r *roles) dropKept(sample []record, o Options) {
	inputs := locate(r.names, r.features, o.Inputs)
	kept := r.find(func(j int) bool {
		return slices.Contains(slices.Collect(maps.Values(r.kept)), j) && !slices.Contains(inputs, j) && !labelName.MatchString(r.names[j])
	})
	// Columns of text and labels are no features either, so they are counted out first.
	spare := len(r.features) - o.features() - len(r.find(func(j int) bool {
		return !slices.Contains(inputs, j) && (every(sample, j, isText) || r.label < 0 && labelName.MatchString(r.names[j]))
	}))
	for _, j := range kept {
		switch {
		case len(r.features) <= o.features():
		case every(sample, j, isText):
			r.drop(j)
		case spare > 0:
			spare--
			r.drop(j)
			r.notes = append(r.notes, fmt.Sprintf("there is a column too many, so %s is not given to the model", r.column(j)))
		}
	}
}

// dropRemarks explains columns too many as those of text, which no feature holds.
// While the labels are not found, text could be labels of another spelling.
func (r *roles) dropRemarks(sample []record, o Options) {
	if r.label < 0 && o.Class != nil || slices.Contains(o.Kinds, Category) {
		return
	}
	text := r.find(func(j int) bool {
		return !every(sample, j, isMissing) && every(sample, j, func(cell string) bool { return isText(cell) || isMissing(cell) })
	})
	if len(text) > 0 && len(r.features)-len(text) == o.features() && r.stray(sample) < 0 {
		r.drop(text...)
		for _, j := range text {
			r.notes = append(r.notes, r.column(j)+" holds text, and is not given to the model")
		}
	}
}

// numeric lists the columns of the features that hold numbers.
func (r *roles) numeric(o Options) (columns []int) {
	for k, j := range r.features {
		if o.kind(k) != Category {
			columns = append(columns, j)
		}
	}
	return columns
}

// inferLabel explains one column too many as the label, where nothing else could.
func (r *roles) inferLabel(sample []record, o Options) {
	const enough = 10 // rows, for whole numbers not to be chance
	inputs := locate(r.names, r.features, o.Inputs)
	if slices.Contains(inputs, -1) {
		inputs = nil // the header does not have the model's names
	}
	found := r.find(func(j int) bool { return labelName.MatchString(r.names[j]) && !slices.Contains(inputs, j) })
	if len(found) != 1 {
		found = r.find(func(j int) bool { return every(sample, j, isText) && !slices.Contains(inputs, j) })
	}
	if len(found) == 0 && len(sample) >= enough {
		found = r.find(func(j int) bool { return every(sample, j, isWhole) && !slices.Contains(inputs, j) })
	}
	isClass := func(cell string) bool {
		if o.Class == nil {
			return true
		}
		_, err := o.Class(cell)
		return err == nil
	}
	if len(found) == 1 && every(sample, found[0], isClass) {
		r.label = found[0]
		r.drop(r.label)
		r.notes = append(r.notes, fmt.Sprintf("%s is taken for the label, not for a feature", r.column(r.label)))
	}
}

func (r *roles) misfit(sample []record, want int) error {
	have := fmt.Sprintf("the model takes %d features, but the file has %d%s", want, len(r.features), listed(r.featureNames()))
	if len(r.features) < want {
		if r.label >= 0 {
			return fmt.Errorf("%s; the label is %s", have, r.column(r.label))
		}
		return errors.New(have)
	}
	if text := r.find(func(j int) bool { return every(sample, j, isText) }); text != nil {
		if name := r.names[text[0]]; name != "" && len(r.features) == want+1 {
			return fmt.Errorf("%s; %s holds text. If it is no feature, add `Ignore` %s or `ID` %[3]s", have, r.column(text[0]), quote(name))
		}
		have += fmt.Sprintf("; %s holds text", r.column(text[0]))
	}
	return fmt.Errorf("%s\nName the others with `Label`, `ID` or `Ignore`, by name or by index from 0 (-1 is the last)", have)
}

// column names column j in a message.
func (r *roles) column(j int) string {
	if j < len(r.names) && r.names[j] != "" {
		return "column " + quote(r.names[j])
	}
	return fmt.Sprintf("column %d (from 0)", j)
}

// featureNames returns nil if the file names no feature.
func (r *roles) featureNames() []string {
	if r.find(func(j int) bool { return r.names[j] != "" }) == nil {
		return nil
	}
	names := make([]string, len(r.features))
	for i, j := range r.features {
		names[i] = r.names[j]
	}
	return names
}

// every reports whether there are rows, and column j of each satisfies holds.
func every(sample []record, j int, holds func(string) bool) bool {
	return len(sample) > 0 && !slices.ContainsFunc(sample, func(r record) bool { return !holds(r.cell(j)) })
}

func isEmpty(cell string) bool { return cell == "" }

func isWhole(cell string) bool {
	x, ok := plainNumber(cell)
	return ok && x == float64(int64(x))
}
