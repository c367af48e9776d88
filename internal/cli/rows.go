package cli

import (
	"cmp"
	"errors"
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
	// keep, if not nil, names the columns whose text is needed.
	keep func(*tubular.Model) []string
}

func (a *app) addRowFlags(cmd *cobra.Command, f *rowFlags) {
	flags, o := cmd.Flags(), &f.options
	flags.SortFlags = false
	flags.StringVar((*string)(&o.Effort), "effort", "normal", "the `WORK` for each row: fast, normal, max, or full to go on until it is exact or settled")
	flags.StringVar(&f.witnesses, "witnesses", "", "write the points that change class to a CSV, NPZ or NPY `FILE`")
	addCertificateFlag(cmd, &o.Certificate)
	f.metric.add(cmd)
	addConstraintFlags(cmd, o)
	flags.StringVar((*string)(&o.Norm), "norm", "2", "the `NORM`: 2, inf for the largest change in any feature, or 1 for the sum of the changes")
	flags.Var((*namesFlag)(&o.To), "to", "measure to where one of these `CLASSES` wins")
	flags.Var((*numberFlag)(&f.model.Within), "within", "for a regressor: measure to where an output, or --output, has changed by `DELTA`")
	f.model.add(cmd)
	addRowsFlag(cmd, &o.Rows, &o.RowList)
	flags.StringVar(&o.Resume, "resume", "", "keep finished rows in this `FILE`, and skip them when run again")
	flags.StringVar(&f.data.Labels, "labels", "", "read the true classes from this `FILE`")
	f.data.add(cmd)
	a.addShardFlag(cmd)
}

// loadRows reads MODEL and DATA, and completes f.options.
func (a *app) loadRows(f *rowFlags, args []string) (*tubular.Model, *tubular.Data, error) {
	if err := cmp.Or(a.declareWitnesses(f.witnesses), a.files.write(f.options.Resume), a.files.write(f.options.Certificate)); err != nil {
		return nil, nil, err
	}
	if f.model.Within == 0 && f.model.cmd.Flags().Changed("within") {
		return nil, nil, errors.New("--within 0: the tolerance must be a positive number, in the output's own units")
	}
	m, err := f.model.load(args[0])
	if err != nil {
		return nil, nil, err
	}
	if err := checkWitnesses(f.witnesses, m); err != nil {
		return nil, nil, err
	}
	if f.keep != nil {
		f.data.Keep = f.keep(m)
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
	spellings := map[string]tubular.Norm{"l1": tubular.NormSum, "l2": tubular.NormEuclidean, "linf": tubular.NormMax, "max": tubular.NormMax}
	norm := strings.ToLower(string(o.Norm))
	o.Norm = cmp.Or(spellings[norm], tubular.Norm(norm))
	o.Witnesses, o.Run = f.witnesses != "", a.runAfterSetUp("rows")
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

// rowLine starts a line of [page.rows].
func rowLine(row int, id string, cells ...string) []string {
	return append([]string{strconv.Itoa(row), id}, cells...)
}

// rows adds a table of the data's rows, without the columns that are empty.
func (p *page) rows(header []string, lines [][]string) {
	lines = withoutEmptyColumns(append([][]string{append([]string{"row", "id"}, header...)}, lines...))
	p.table(lines[0], lines[1:])
}

// className returns "" for no class.
func className(set *tubular.RowSet, class *int) string {
	if class == nil {
		return ""
	}
	return set.Subject.ClassNames[*class]
}
