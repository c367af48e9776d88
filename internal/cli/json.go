package cli

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/tubular/tubular"
	"github.com/tubular/tubular/internal/request"
)

// longRun is the most rows that are printed in their place, with a line for each
// key. More go first in the JSON, a line each, so that they need not be held.
const longRun = 10_000

// printJSON prints a result, or the rest of one whose rows have been streamed.
func (a *app) printJSON(result tubular.Result) error {
	switch r := result.(type) {
	case *tubular.AuditResult:
		return printWithRows(a, r, &r.Rows, &r.Skipped)
	case *tubular.DistanceResult:
		return printWithRows(a, r, &r.Rows, &r.Skipped)
	case *tubular.PredictResult:
		return printWithRows(a, r, &r.Rows, &r.Skipped)
	}
	return indented(a.stdout, result)
}

func indented(w io.Writer, result tubular.Result) error {
	out := json.NewEncoder(w)
	out.SetIndent("", "  ")
	out.SetEscapeHTML(false)
	return out.Encode(result)
}

// printWithRows is printJSON for a result that has these two fields.
func printWithRows[R any](a *app, result tubular.Result, rowsField *[]R, skippedField *[]tubular.SkippedRow) error {
	rows, skipped := *rowsField, *skippedField
	if !a.streaming {
		if max(len(rows), len(skipped)) <= longRun {
			return indented(a.stdout, result)
		}
		if err := printRows(a, rows); err != nil {
			return err
		}
	}
	if len(skipped) > 0 {
		if err := printList(a, "\n  ],\n  \"skipped\": [", skipped); err != nil {
			return err
		}
	}
	var rest bytes.Buffer
	*rowsField, *skippedField = []R{}, nil
	err := indented(&rest, result)
	*rowsField, *skippedField = rows, skipped
	if err != nil {
		return err
	}
	// No string holds a line break, so this is the key of the outermost object.
	before, after, _ := bytes.Cut(rest.Bytes()[1:], []byte(",\n  \"rows\": []"))
	_, err = fmt.Fprintf(a.stdout, "\n  ],%s%s", before, after)
	return err
}

// printRows adds rows to the JSON of a long run, which it starts if need be.
func printRows[R any](a *app, rows []R) error {
	if a.streaming {
		return printList(a, "", rows)
	}
	a.streaming = true
	return printList(a, "{\n  \"rows\": [", rows)
}

// printList prints rows after the opening of a list or, if that is empty, after other rows.
func printList[R any](a *app, opening string, rows []R) error {
	const share = 512 // rows for one thread at a time
	_, err := io.WriteString(a.stdout, opening)
	for start := 0; start < len(rows) && err == nil; start += longRun {
		parts := slices.Collect(slices.Chunk(rows[start:min(start+longRun, len(rows))], share))
		texts, failures := make([][]byte, len(parts)), make([]error, len(parts))
		request.Each(tubular.Run{Threads: a.threads}, len(parts), func() func(int) {
			return func(k int) { texts[k], failures[k] = encodeRows(parts[k]) }
		})
		if err = cmp.Or(failures...); err == nil && start == 0 && opening != "" {
			texts[0] = texts[0][1:] // the first row needs no comma
		}
		for k := 0; k < len(texts) && err == nil; k++ {
			_, err = a.stdout.Write(texts[k])
		}
	}
	return err
}

// encodeRows puts a comma and a new line before each row.
func encodeRows[R any](rows []R) ([]byte, error) {
	var text bytes.Buffer
	out := json.NewEncoder(&text)
	out.SetEscapeHTML(false)
	for i := range rows {
		text.WriteString(",\n    ")
		if err := out.Encode(&rows[i]); err != nil {
			return nil, err
		}
		text.Truncate(text.Len() - 1)
		if i == 0 {
			text.Grow(len(rows) * text.Len())
		}
	}
	return text.Bytes(), nil
}
