package cli

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tubular/tubular"
)

// A rowsFlag is a list of rows and ranges. One of them sets only, and several set list.
type rowsFlag struct {
	only *tubular.RowRange
	list *[]tubular.RowRange
	text string
}

func addRowsFlag(cmd *cobra.Command, only *tubular.RowRange, list *[]tubular.RowRange) {
	cmd.Flags().Var(&rowsFlag{only: only, list: list}, "rows", "only these rows, from 0, such as 3,17,20:30; a range leaves out its end")
}

func (f *rowsFlag) Type() string   { return "LIST" }
func (f *rowsFlag) String() string { return f.text }

func (f *rowsFlag) Set(s string) error {
	items, err := splitList(s)
	if err != nil {
		return err
	}
	list := make([]tubular.RowRange, len(items))
	for i, item := range items {
		if list[i], err = parseRows(strings.Trim(item, "[] ")); err != nil {
			return err
		}
	}
	if len(list) == 1 {
		*f.only, *f.list = list[0], nil
	} else {
		*f.only, *f.list = tubular.RowRange{}, list
	}
	f.text = s
	return nil
}

// parseRows reads A:B, where either end may be left out, or one row's number.
func parseRows(s string) (tubular.RowRange, error) {
	first, last, isRange := strings.Cut(s, ":")
	start, errStart := strconv.Atoi(cmp.Or(first, "0"))
	end, errEnd := strconv.Atoi(cmp.Or(last, "0"))
	if !isRange {
		end = start + 1
	}
	switch {
	case s == "" || errStart != nil || errEnd != nil || start < 0:
		return tubular.RowRange{}, fmt.Errorf("%.40q is not a row or a range: give A:B, such as 0:100; rows count from 0", s)
	case last != "" && end <= start:
		return tubular.RowRange{}, fmt.Errorf("%s holds no row: B is excluded, so it must be above A", s)
	}
	return tubular.RowRange{Start: start, End: end}, nil
}
