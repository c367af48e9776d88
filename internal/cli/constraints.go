package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tubular/tubular"
	"github.com/tubular/tubular/internal/view/phrase"
)

// addConstraintFlags adds the flags that say which points are valid.
func addConstraintFlags(cmd *cobra.Command, o *tubular.DistanceOptions) {
	flags := cmd.Flags()
	flags.Var(rowDomainFlag{o}, "domain", "count only points in this `BOX`: LO:HI[,..], NAME=LO:HI[,..], or data for the ranges seen; an end may be inf")
	flags.Var((*namesFlag)(&o.Integer), "integer", "these `COLUMNS` move by whole numbers")
	flags.Var((*namesFlag)(&o.Increase), "increase", "these `COLUMNS` may only rise")
	flags.Var((*namesFlag)(&o.Decrease), "decrease", "these `COLUMNS` may only fall")
	flags.Var((*oneHotFlag)(&o.OneHot), "one-hot", "the 0/1 columns of this `PATTERN` are one category; add ,else=NAME if one was dropped; may be repeated")
	flags.Var((*switchFlag)(&o.Switch), "switch", "these categories, `COLUMNS[:COST]`, may change, each at COST (default 1); others are held")
}

// A rowDomainFlag is a box, ranges by name, or the word data.
type rowDomainFlag struct{ *tubular.DistanceOptions }

func (f rowDomainFlag) Type() string   { return "BOX" }
func (f rowDomainFlag) String() string { return (*domainFlag)(&f.Domain).String() }

func (f rowDomainFlag) Set(s string) error {
	items, err := splitList(s)
	for i := 0; i < len(items) && err == nil; i++ {
		err = f.add(items[i])
	}
	if err == nil && f.DomainBy != "" && f.Domain != nil {
		return errors.New("data gives every feature a range; to change one, give it by name, as in data,age=18:90")
	}
	return err
}

func (f rowDomainFlag) add(item string) error {
	cut := strings.LastIndexByte(item, '=')
	switch {
	case strings.EqualFold(item, "data"):
		f.DomainBy = "data"
		return nil
	case cut < 0:
		return (*domainFlag)(&f.Domain).Set(item)
	}
	var side domainFlag
	if err := side.Set(item[cut+1:]); err != nil || len(side) != 1 {
		return fmt.Errorf("%q is not NAME=LO:HI, such as age=18:90 or debt=0:inf", item)
	}
	f.Ranges = append(f.Ranges, tubular.ColumnRange{Columns: strings.TrimSpace(item[:cut]), Range: side[0]})
	return nil
}

// A oneHotFlag takes one set of columns each time that it is given.
type oneHotFlag []tubular.OneHot

func (f *oneHotFlag) Type() string { return "PATTERN" }

func (f *oneHotFlag) String() string {
	return phrase.Joined(*f, " ", func(set tubular.OneHot) string { return strings.Join(set.Columns, ",") })
}

func (f *oneHotFlag) Set(s string) error {
	items, err := splitList(s)
	if err != nil {
		return err
	}
	var set tubular.OneHot
	for _, item := range items {
		if name, ok := strings.CutPrefix(item, "else="); !ok {
			set.Columns = append(set.Columns, item)
		} else if set.Reference = name; name == "" {
			return errors.New("else= needs the name of the category that was dropped")
		}
	}
	*f = append(*f, set)
	return nil
}

// A switchFlag is COLUMNS[:COST],.. A cost holds for the columns since the cost before it.
type switchFlag []tubular.Switch

func (f *switchFlag) Type() string { return "COLUMNS[:COST]" }

func (f *switchFlag) String() string {
	return phrase.Joined(*f, ",", func(s tubular.Switch) string { return s.Columns + ":" + phrase.Exactly(s.Cost) })
}

func (f *switchFlag) Set(s string) error {
	items, err := splitList(s)
	unpriced := len(*f)
	for _, item := range items {
		cut := strings.LastIndexByte(item, ':')
		cost, notCost := parseNumber(item[cut+1:])
		if cut < 0 || notCost != nil { // a name may hold a colon
			*f = append(*f, tubular.Switch{Columns: item, Cost: 1})
			continue
		}
		*f = append(*f, tubular.Switch{Columns: strings.TrimSpace(item[:cut])})
		for ; unpriced < len(*f); unpriced++ {
			(*f)[unpriced].Cost = cost
		}
	}
	return err
}
