package report

import (
	"fmt"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tubular/tubular"
	"github.com/tubular/tubular/internal/view/phrase"
)

// A commandLine repeats a run. It is spelled from the stored options, so that
// merged shards and a stored result give the page of the run itself.
type commandLine struct {
	words  []string
	redact bool
}

// elided stands for a value that is too long, or must not be shown.
const elided = "…"

var (
	// unspelled lists the options whose values are the default, or leave the result as it is.
	unspelled = []string{"applied", "figures", "effort=normal", "norm=2", "confidence=0.999"}
	// revealing lists the options that may hold feature values.
	revealing = []string{"center", "domain", "ranges"}
	// repeated lists the options that take a flag for each item.
	repeated  = []string{"one_hot", "require"}
	flagOf    = map[string]string{"domain_by": "domain", "ranges": "domain", "scale_by": "scale", "row_list": "rows"}
	plainWord = regexp.MustCompile(`^[\pL\pN_%+,./:=@…-]+$`)
)

// command adds the command line of a subject's run with these structs of options.
func (p *page) command(s tubular.SubjectInfo, options ...any) {
	c := commandLine{words: []string{"tubular", p.Command}, redact: p.Redact}
	if s.Formula != "" {
		for equation := range strings.SplitSeq(s.Formula, "; ") {
			c.flag("expr", equation)
		}
		if s.Variables != nil {
			c.flag("vars", strings.Join(s.Variables, ","))
		} else {
			c.flag("dim", strconv.Itoa(s.Inputs))
		}
	}
	for _, f := range p.Files {
		switch f.Role {
		case "model", "data", "property":
			c.words = append(c.words, shellWord(f.Name))
		case "labels":
			c.flag("labels", f.Name)
		case "scale":
			c.flag("scale-from", f.Name)
		}
	}
	for _, o := range append(options, s.Options) {
		c.fields(reflect.ValueOf(o))
	}
	p.CommandLine = strings.Join(c.words, " ")
}

func (c *commandLine) flag(name, value string) {
	c.words = append(c.words, "--"+name, shellWord(value))
}

func shellWord(s string) string {
	if plainWord.MatchString(s) {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}

// fields spells each option that is set as the flag that is named like its JSON key.
func (c *commandLine) fields(options reflect.Value) {
	switch o := options.Interface().(type) {
	case tubular.Metric:
		o.Scale = typedScale(o)
		options = reflect.ValueOf(o)
	case tubular.DistanceOptions:
		o.Domain = typedDomain(o)
		options = reflect.ValueOf(o)
	}
	for field, value := range options.Fields() {
		key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch {
		case key == "-" || !field.IsExported() || value.IsZero():
		case field.Anonymous || field.Type == reflect.TypeFor[tubular.Distribution]():
			c.fields(value)
		default:
			c.option(key, value)
		}
	}
}

func (c *commandLine) option(key string, value reflect.Value) {
	name, text := strings.ReplaceAll(key, "_", "-"), spell(value)
	if irregular, ok := flagOf[key]; ok {
		name = irregular
	}
	switch {
	case slices.Contains(unspelled, key) || slices.Contains(unspelled, key+"="+text) || text == "":
	case value.Kind() == reflect.Bool:
		c.words = append(c.words, "--"+name)
	case c.redact && slices.Contains(revealing, key):
		c.flag(name, elided)
	case slices.Contains(repeated, key):
		for _, item := range value.Seq2() {
			c.flag(name, spell(item))
		}
	default:
		c.flag(name, text)
	}
}

// typedScale undoes the filling in of units: from the data, and with 0 for frozen features.
func typedScale(m tubular.Metric) []float64 {
	units := slices.Compact(slices.DeleteFunc(slices.Clone(m.Scale), func(unit float64) bool { return unit == 0 }))
	switch {
	case m.ScaleBy != "" || len(units) == 0 || len(units) == 1 && units[0] == 1:
		return nil
	case len(units) == 1:
		return units
	}
	units = slices.Clone(m.Scale)
	for j, unit := range units {
		if unit == 0 {
			units[j] = 1
		}
	}
	return units
}

// typedDomain drops a box that holds no more than the effect of the data's ranges, and of those by name.
func typedDomain(o tubular.DistanceOptions) tubular.Box {
	named := map[string]bool{}
	for _, r := range o.Ranges {
		named[r.Columns] = true
	}
	bounded := slices.DeleteFunc(slices.Clone(o.Domain), func(side tubular.Range) bool {
		return side.Lo <= -math.MaxFloat64 && side.Hi >= math.MaxFloat64
	})
	if o.DomainBy != "" || len(named) > 0 && len(bounded) <= len(named) {
		return nil
	}
	return o.Domain
}

// spell writes a value as its flag reads it.
func spell(value reflect.Value) string {
	const longestList = 64
	switch v := value.Interface().(type) {
	case float64:
		return strings.Replace(phrase.Exactly(v), phrase.Exactly(math.MaxFloat64), "inf", 1)
	case tubular.Range:
		return spell(reflect.ValueOf(v.Lo)) + ":" + spell(reflect.ValueOf(v.Hi))
	case tubular.ColumnRange:
		return v.Columns + "=" + spell(reflect.ValueOf(v.Range))
	case tubular.Switch:
		return v.Columns + ":" + phrase.Exactly(v.Cost)
	case tubular.OneHot:
		if v.Reference != "" {
			v.Columns = append(slices.Clip(v.Columns), "else="+v.Reference)
		}
		return spell(reflect.ValueOf(v.Columns))
	case tubular.Requirement:
		return spellRequirement(v)
	case tubular.RowRange:
		if v.End == 0 {
			return fmt.Sprintf("%d:", v.Start)
		}
		return fmt.Sprintf("%d:%d", v.Start, v.End)
	case fmt.Stringer:
		return v.String()
	}
	switch kind := value.Kind(); {
	case kind == reflect.Pointer && !value.IsNil():
		return spell(value.Elem())
	case kind == reflect.Struct || kind == reflect.Map || kind == reflect.Slice && value.Len() > longestList:
		return elided
	case kind == reflect.Slice:
		items := make([]string, value.Len())
		for i := range items {
			if items[i] = spell(value.Index(i)); strings.ContainsAny(items[i], `,"`) {
				items[i] = `"` + strings.ReplaceAll(items[i], `"`, `""`) + `"`
			}
		}
		return strings.Join(items, ",")
	}
	return fmt.Sprint(value.Interface())
}

func spellRequirement(need tubular.Requirement) string {
	text := phrase.Exactly(need.Eps) + ":" + phrase.Exactly(need.Share)
	switch {
	case need.Column != "":
		return text + ":" + need.Column + "=" + need.Value
	case need.Class != "":
		return text + ":" + need.Class
	}
	return text
}
