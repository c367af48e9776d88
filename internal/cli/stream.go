package cli

import "github.com/tubular/tubular"

// streamRows sets o.Stream so that a long run prints its rows as they are solved,
// unless something needs them all at the end, as a text that lists them does.
// The function that it returns gives a short run's rows back to its result.
func (a *app) streamRows(o *tubular.DistanceOptions, textListsRows bool) (restore func(*tubular.RowSet)) {
	var held []tubular.Row
	switch {
	case o.Witnesses || a.wantsFigures():
	case a.json || a.csv:
		o.Stream = func(r tubular.Result, rows []tubular.Row) error {
			if !a.streaming {
				if held = append(held, rows...); len(held) <= longRun {
					return nil
				}
				rows, held = held, nil
			}
			if a.csv {
				return a.streamCSV(r, rows)
			}
			return printRows(a, rows)
		}
	case !textListsRows:
		o.Stream = func(tubular.Result, []tubular.Row) error { return nil }
	}
	return func(set *tubular.RowSet) {
		if held != nil {
			set.Rows = held
		}
	}
}
