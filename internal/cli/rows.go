package cli

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tubular/tubular"
)

// rowFlags are the flags that audit and distance share.
type rowFlags struct {
	model     modelFlags
	data      dataFlags
	metric    metricFlags
	options   tubular.DistanceOptions
	witnesses string
}

func (a *app) addRowFlags(cmd *cobra.Command, f *rowFlags) {
	flags, o := cmd.Flags(), &f.options
	flags.SortFlags = false
	flags.StringVar((*string)(&o.Effort), "effort", "normal", "the `WORK` for each row: fast, normal or max")
	flags.StringVar(&f.witnesses, "witnesses", "", "write the points that change class to a CSV, NPZ or NPY `FILE`")
	f.metric.add(cmd)
	flags.Var((*domainFlag)(&o.Domain), "domain", "count only points inside this box; an end may be inf")
	flags.StringVar((*string)(&o.Norm), "norm", "2", "the `NORM`: 2, or inf for the largest change in any feature")
	flags.Var((*namesFlag)(&o.To), "to", "measure to where one of these `CLASSES` wins")
	f.model.add(cmd)
	flags.Var((*rowsFlag)(&o.Rows), "rows", "only rows A to B, from 0, with B excluded")
	flags.StringVar(&f.data.Labels, "labels", "", "read the true classes from this `FILE`")
	f.data.add(cmd)
	a.addShardFlag(cmd)
}

// loadRows reads MODEL and DATA, and completes f.options.
func (a *app) loadRows(f *rowFlags, args []string) (*tubular.Model, *tubular.Data, error) {
	if err := a.declareWitnesses(f.witnesses); err != nil {
		return nil, nil, err
	}
	m, err := f.model.load(args[0])
	if err != nil {
		return nil, nil, err
	}
	data, err := a.loadData(args[1], m, f.data.DataOptions)
	if err != nil {
		return nil, nil, err
	}
	o, alike := &f.options, f.data.DataOptions
	alike.Like = data
	if o.Metric, err = a.metric(f.metric, m, alike); err != nil {
		return nil, nil, err
	}
	spellings := map[string]tubular.Norm{"l2": tubular.NormEuclidean, "linf": tubular.NormMax, "max": tubular.NormMax}
	norm := strings.ToLower(string(o.Norm))
	o.Norm = cmp.Or(spellings[norm], tubular.Norm(norm))
	o.Witnesses, o.Run = f.witnesses != "", a.run("rows")
	return m, data, nil
}

// warnSkipped lists the rows that were skipped.
func (a *app) warnSkipped(skipped []tubular.SkippedRow) {
	const listed = 20
	shown := slices.CompactFunc(slices.Clone(skipped), func(a, b tubular.SkippedRow) bool { return a.Reason == b.Reason })
	shown = shown[:min(len(shown), listed)]
	for _, row := range shown {
		a.warn("skipped row %d: %s", row.Row, row.Reason)
	}
	if len(skipped) > len(shown) {
		a.warn("skipped %d more; --json lists them all", len(skipped)-len(shown))
	}
}

// A rowsFlag is A:B, where either end may be left out, or one row's number.
type rowsFlag tubular.RowRange

func (f *rowsFlag) Type() string { return "A:B" }

func (f *rowsFlag) String() string {
	if *f == (rowsFlag{}) {
		return ""
	}
	return fmt.Sprintf("%d:%d", f.Start, f.End)
}

func (f *rowsFlag) Set(s string) error {
	first, last, isRange := strings.Cut(s, ":")
	start, errStart := strconv.Atoi(cmp.Or(first, "0"))
	end, errEnd := strconv.Atoi(cmp.Or(last, "0"))
	if !isRange {
		end = start + 1
	}
	switch {
	case s == "" || errStart != nil || errEnd != nil || start < 0:
		return errors.New("give A:B, such as 0:100; rows count from 0")
	case last != "" && end <= start:
		return errors.New("that holds no row: B is excluded, so it must be above A")
	}
	*f = rowsFlag{Start: start, End: end}
	return nil
}

// A domainFlag is a box whose ends may be infinite. The largest float stands
// for such an end, since no input lies beyond it.
type domainFlag tubular.Box

var largestFloat = strconv.FormatFloat(math.MaxFloat64, 'g', -1, 64)

func (f *domainFlag) Type() string { return (*boxFlag)(f).Type() }

func (f *domainFlag) String() string {
	return strings.ReplaceAll((*boxFlag)(f).String(), largestFloat, "inf")
}

func (f *domainFlag) Set(s string) error {
	items, err := splitList(s)
	if err != nil {
		return err
	}
	return (*boxFlag)(f).Set(strings.ReplaceAll(strings.ToLower(strings.Join(items, ",")), "inf", largestFloat))
}

// rowName is a row's number, with its ID if it has one.
func rowName(row int, id string) string {
	if id == "" {
		return strconv.Itoa(row)
	}
	return fmt.Sprintf("%d %s", row, id)
}

// className returns "" for no class.
func className(set *tubular.RowSet, class *int) string {
	if class == nil {
		return ""
	}
	return set.Subject.ClassNames[*class]
}
