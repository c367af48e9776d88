package table

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// measurements returns n rows of three fractions, each between two texts in which # is its number.
func measurements(n int, before, after string) string {
	var b strings.Builder
	for i := range n {
		number := strings.NewReplacer("#", fmt.Sprint(i), "%", fmt.Sprint(i%2))
		fmt.Fprintf(&b, "%s%d.5,%d.25,%d.5%s\n", number.Replace(before), 5+i%4, 1+i%3, 7+i%5, number.Replace(after))
	}
	return b.String()
}

func TestNoRowIsDroppedOrAddedInSilence(t *testing.T) {
	plain, indexed, labelled := measurements(20, "", ""), measurements(20, "#,", ""), measurements(20, "", ",%")
	const sums, means = "140,44,190", "7.0,2.20,9.50"
	for name, c := range map[string]struct {
		text string
		rows int
		note string // "" for none
		Options
	}{
		"no header":                {text: plain, rows: 20},
		"missing values":           {text: "a,b,c\n1,2,3\n,,\n4,5,6\n", rows: 2, note: "line 3"},
		"missing values first":     {text: ",,\n1,2,4\n", rows: 1, note: "line 1"},
		"missing values with tabs": {text: "a\tb\tc\n\t\t\n1\t2\t3\n", rows: 1, note: "line 2"},
		"blank rows around":        {text: ",,\na,b,c\n1,2,3\n\n4,5,6\n,,\n,,\n", rows: 2, note: "after the last row: line 6, line 7"},
		"missing values last":      {text: strings.Repeat(plain, 11) + ",,\n", rows: 220, note: "after the last row: line 221"},
		"empty lines last":         {text: plain + "\n \n\t\n", rows: 20},
		"described":                {text: ",a,b,c\n" + indexed + "count,20,20,20\nmean,7,2,9\nstd,1,1,1\nmin,5,1,7\n2.5%,5,1,7\n50%,7,2,9\n75%,8,3,9\nmax,9,4,12\n", rows: 20, note: "line 22"},
		"extremes":                 {text: "id,a,b,c\n" + indexed + "Min,5.5,1.25,7.5\nMax,8.5,3.25,11.5\n", rows: 20, note: "line 22, line 23", Options: Options{ID: "id"}},
		"margins":                  {text: ",a,b,c\n" + indexed + "All," + means + "\n", rows: 20, note: "left out: line 22"},
		"total first":              {text: "id,a,b,c\nTotal," + sums + "\n" + indexed, rows: 21, note: "taken for a row: line 2", Options: Options{ID: "id"}},
		"doses":                    {text: "id,a,b,c\n" + indexed + "25%,7,2,9\n50%,7,2,8\n", rows: 22, Options: Options{ID: "id"}},
		"a damaged first row":      {text: "k7,1.5,,\n" + measurements(20, "k#,", ""), rows: 20, note: "line 1 is taken for a title", Options: Options{ID: "0"}},
		"joined frames":            {text: "0,1,2,0\n" + labelled, rows: 20, note: "line 1 only numbers"},
		"numbers and y":            {text: "0,1,2,y\n" + labelled, rows: 20, note: "taken for the label"},
		"numbers and a name":       {text: "0,1,2,sort\n" + labelled, rows: 20, note: "line 1 only numbers"},
		"wavelengths and target":   {text: "450,550,650,target\n" + labelled, rows: 20, note: "taken for the label"},
		"wavelengths":              {text: "450,550,650\n" + plain, rows: 21, note: "far from the others"},
		"whole numbers in range":   {text: "7,2,9\n" + plain, rows: 21, note: "whole numbers"},
		"told of the header":       {text: "450,550,650\n" + plain, rows: 20, Options: Options{Header: HasHeader}},
		"told of none":             {text: "0,1,2\n" + plain, rows: 21, Options: Options{Header: NoHeader}},
		"numbered header again":    {text: ",0,1,2\n" + indexed + ",0,1,2\n" + indexed, rows: 40, note: "header, and left out: line 22"},
		"short header again":       {text: "0,1,2\n" + plain + "0,1,2\n", rows: 21, note: "taken for a row: line 22"},
		"total":                    {text: ",a,b,c\n" + indexed + "Total," + sums + "\n", rows: 20, note: "left out: line 22"},
		"several summaries":        {text: "id,a,b,c\n" + indexed + "Median,7,2,9\nstd,1,1,1\n", rows: 20, note: "line 22, line 23", Options: Options{ID: "id"}},
		"unnamed total":            {text: "a,b,c\n" + plain + sums + "\n", rows: 20, note: "left out: line 22"},
		"unnamed mean":             {text: "a,b,c\n" + plain + means + "\n", rows: 21, note: "line 22 is the mean"},
		"unnamed mean and spread":  {text: "a,b,c\n" + plain + means + "\n1,1,1\n", rows: 22, note: "line 22 is the mean"},
		"unnamed sum and mean":     {text: "a,b,c\n" + plain + sums + "\n" + means + "\n", rows: 22, note: "line 22 is the sum"},
		"mean among the rows":      {text: "a,b,c\n" + plain + means + "\n" + plain, rows: 41},
		"mean in a remark":         {text: "a,b,c,n\n" + measurements(20, "", ",x") + means + ",Average\n", rows: 20, note: "line 22", Options: Options{Ignore: []string{"n"}}},
		"average as a remark":      {text: "a,b,c,n\n" + measurements(20, "", ",average"), rows: 20, Options: Options{Ignore: []string{"n"}}},
		"a person named Max":       {text: "id,a,b,c\n" + indexed + "Max,7,2,9\n", rows: 21, Options: Options{ID: "id"}},
		"square array":             {text: npyFile("<f8", false, "(3, 1)", []float64{1, 2, 3}), rows: 1, note: "one row of 3 features"},
		"one of two arrays":        {text: npzFile("x", plainArray, "mean", npyFile("<f8", false, "(3,)", []float64{1, 2, 3})), rows: 2, note: `Not read: "mean"`},
	} {
		got, err := readAll(strings.NewReader(c.text), pets(c.Options))
		notes := strings.Join(got.Notes, "\n")
		if err != nil || len(got.Rows) != c.rows || !strings.Contains(notes, c.note) || c.note == "" && notes != "" {
			t.Errorf("%s: %d rows, notes %q, error %v", name, len(got.Rows), notes, err)
		}
	}
}

func TestHeaderOfFourNumbersIsDoubted(t *testing.T) {
	for header, want := range map[string]string{"0,1,0,1": "whole numbers", "1.5,3,6,12": "by one factor"} {
		got, err := readAll(strings.NewReader(header+"\n"+measurements(20, "#.5,", "")), Options{Shape: []int{4}})
		if err != nil || !strings.Contains(strings.Join(got.Notes, ""), want) {
			t.Errorf("%s: notes %q, error %v", header, got.Notes, err)
		}
	}
}

func TestEmptyLineInOneColumnIsNoted(t *testing.T) {
	for _, text := range []string{"x\n1\n\n2\n", "x\n1\n\"\"\n2\n", "x\n1\n\"\"\n"} {
		got, err := readAll(strings.NewReader(text), Options{Shape: []int{1}})
		if err != nil || len(got.Notes) != 1 || !strings.Contains(got.Notes[0], "line 3") {
			t.Errorf("%q: notes %q, error %v", text, got.Notes, err)
		}
	}
}

func TestDoubtfulChoicesAreRefused(t *testing.T) {
	small := npyFile("<i8", false, "(3,)", []int64{1, 2, 3})
	large := npyFile("<f8", false, "(5, 4)", make([]float64, 20))
	for text, want := range map[string]string{
		"a,b,c\n1,2,3\nb,a,c\n2,1,3\n":                          "line 3 repeats the header in another order",
		",,,cat\n,,,cat\n":                                      "missing",
		"450,550,650,750\n1.5,2.5,3.5,4.5\n":                    "`Header: yes`",
		npzFile("data", large, "shape", small, "format", small): "sparse matrix",
		npzFile("x", large, "mean", small):                      `"x" is larger`,
		npzFile("x", large, "few", plainArray):                  `"x" is larger`,
	} {
		if _, err := readAll(strings.NewReader(text), pets(Options{SkipBad: true, Label: map[bool]string{true: "3"}[text[0] == ',']})); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: error %v, want one with %q", text, err, want)
		}
	}
}

func TestLabelsMustFollowTheIDs(t *testing.T) {
	o := pets(Options{ID: "app"})
	for labels, fits := range map[string]bool{"app,label\n7,cat\n8.0,dog\n": true, "app,label\n8,dog\n7,cat\n": false} {
		got, err := Read(strings.NewReader("app,a,b,c\n7,1,2,3\n8,4,5,6\n"), o)
		if err == nil {
			err = got.ReadLabels(strings.NewReader(labels), o)
		}
		if (err == nil) != fits {
			t.Errorf("%q: error %v", labels, err)
		}
	}
}

func TestKeptColumns(t *testing.T) {
	for text, want := range map[string][]string{
		"a,g,c,label\n1,2.0,3,cat\n4,5,6,dog\n":           {"2.0", "5"},
		"a,b,g,c,target\n1,2,north,3,cat\n4,5,,6,dog\n":   {"north", ""},
		"a,b,c,g,target\n1,2,3,0,cat\n4,5,6,1,dog\n":      {"0", "1"},
		"a,g,c,target\n1,2,3,1\n4,5,6,0\n":                {"2", "5"},
		"a,b,c,g,pet\n1,2,3,north,cat\n4,5,6,south,dog\n": {"north", "south"},
	} {
		got, err := readAll(strings.NewReader(text), pets(Options{Keep: []string{"g"}}))
		if err != nil || !slices.Equal(got.Texts["g"], want) || !reflect.DeepEqual(got.Rows, [][]float64{{1, 2, 3}, {4, 5, 6}}) || got.Truth == nil {
			t.Errorf("%q: %v, %q, %v", text, got.Rows, got.Texts, err)
		}
	}
}

func TestCategoriesAndMissingValues(t *testing.T) {
	o := pets(Options{Kinds: []Kind{Category, Optional, Category}, Inputs: []string{"job", "hours", "zip"}})
	got, err := readAll(strings.NewReader("zip,job,hours,pet\n010,cook,,cat\n?,clerk,1.5,dog\n010,cook,NA,cat\n"), o)
	if err != nil || !reflect.DeepEqual(got.Categories, [][]string{{"cook", "clerk"}, nil, {"010", "?"}}) {
		t.Fatalf("%q, %v", got.Categories, err)
	}
	if !slices.Equal(got.Rows[1], []float64{1, 1.5, 1}) || !math.IsNaN(got.Rows[0][1]) || got.Rows[2][0] != 0 || !slices.Equal(got.Truth, []int{0, 1, 0}) {
		t.Errorf("rows %v, classes %v", got.Rows, got.Truth)
	}
}
