package cli

import (
	"bytes"
	"errors"
	"reflect"
	"slices"
	"testing"

	"github.com/tubular/tubular"
)

// A long run has its own layout, which must not depend on how its rows arrived.
func TestLongRunPrintsAlikeStreamedOrHeld(t *testing.T) {
	for _, csv := range []bool{false, true} {
		r := &tubular.DistanceResult{Header: tubular.Header{Schema: 1, Command: "distance"}, Warnings: []string{"a,\n  \"rows\": []"}}
		r.Subject.ClassNames, r.Skipped = []string{"<a>"}, []tubular.SkippedRow{{Row: 2 * longRun}, {Row: 2*longRun + 1}}
		for i := range 2 * longRun {
			r.Rows = append(r.Rows, tubular.Row{Row: i, ClassName: "<a>", Status: tubular.StatusExact})
		}
		var held, streamed bytes.Buffer
		err := (&app{json: !csv, csv: csv, stdout: &held}).print(r, nil)

		a, rest := &app{json: !csv, csv: csv, stdout: &streamed}, *r
		restore := a.streamRows(&rest.Options, true)
		rest.Rows = nil
		for batch := range slices.Chunk(r.Rows, 3000) {
			err = errors.Join(err, rest.Options.Stream(&rest, batch))
		}
		restore(&rest.RowSet)
		if err = errors.Join(err, a.print(&rest, nil)); err != nil || !bytes.Equal(held.Bytes(), streamed.Bytes()) {
			t.Fatalf("as CSV %v: the outputs differ, with the error %v", csv, err)
		}
		if !csv {
			if stored, err := tubular.ReadResult(&streamed); err != nil || !reflect.DeepEqual(stored, tubular.Result(r)) {
				t.Errorf("the JSON does not hold the result, with the error %v", err)
			}
		}
	}
}

func TestLongRunThatSkippedEveryRow(t *testing.T) {
	r := &tubular.PredictResult{Header: tubular.Header{Schema: 1, Command: "predict"}, Rows: []tubular.Prediction{}}
	r.Skipped = make([]tubular.SkippedRow, longRun+1)
	var out bytes.Buffer
	err := (&app{json: true, stdout: &out}).print(r, nil)
	if stored, errRead := tubular.ReadResult(&out); err != nil || errRead != nil || !reflect.DeepEqual(stored, tubular.Result(r)) {
		t.Errorf("the JSON does not hold the result, with the errors %v and %v", err, errRead)
	}
}
