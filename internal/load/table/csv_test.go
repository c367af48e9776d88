package table

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

// A loaded table has all of its rows at hand.
type loaded struct {
	*Table
	Rows [][]float64
}

func readAll(r io.Reader, o Options) (loaded, error) { return load(Read(r, o)) }

func load(t *Table, err error) (loaded, error) {
	if err != nil {
		return loaded{Table: &Table{}}, err
	}
	rows, err := t.All()
	return loaded{t, rows}, err
}

func petClass(label string) (int, error) {
	if i := slices.Index([]string{"cat", "dog", "0", "1"}, strings.ToLower(label)); i >= 0 {
		return i % 2, nil
	}
	return 0, fmt.Errorf("%q is no class", label)
}

func pets(o Options) Options {
	o.Shape, o.Class = []int{3}, petClass
	return o
}

const cleanPets = "a,b,c,label\n1.5,-2,1230.25,cat\n0.125,4,5,dog\n"

func gzipped(s string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, _ = w.Write([]byte(s))
	_ = w.Close()
	return b.String()
}

func TestSavedFormsGiveTheCleanTable(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(cleanPets, ",", "\t"))
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		text string
		Options
	}{
		"clean":           {text: cleanPets},
		"no last newline": {text: strings.TrimSpace(cleanPets)},
		"crlf and bom":    {text: "\ufeff" + strings.ReplaceAll(cleanPets, "\n", "\r\n")},
		"cr":              {text: strings.ReplaceAll(cleanPets, "\n", "\r")},
		"utf-16 tabs":     {text: utf16},
		"gzip":            {text: gzipped(cleanPets)},
		"spaces":          {text: "# a b c label\n 1.5  -2 1230.25 cat \n0.125 4 5 dog\n"},
		"decimal commas":  {text: "a;b;c;label\n1,5;-2;1.230,25;cat\n0,125;4;5;dog\n"},
		"quoted commas":   {text: "a,b,c,label\n\"1,5\",−2,\"1 230,25\",cat\n\"0,125\",4,5,dog\n"},
		"thousands":       {text: "a,b,c,label\n1.5,-2,\"1,230.25\",cat\n0.125,4,5,dog\n"},
		"excel hint":      {text: "sep=;\r\na;b;c;label\n1.5;-2;1230.25;cat\n0.125;4;5;dog\n"},
		"padded quotes":   {text: "\"a\" , \"b\", \"c\", \"label\"\n \"1.5\" , -2 , 1230.25, \"cat\" \n0.125, 4, 5, dog\n"},
		"titles":          {text: "Pets,,,\nExported, 2024\n,,,\n" + cleanPets + ",,,\n\n"},
		"margins":         {text: ",a,b,c,label,,\n,1.5,-2,1230.25,cat,,\n,0.125,4,5,dog,,\n"},
		"pandas index":    {text: "\ta\tb\tc\tlabel\n0\t1.5\t-2\t1230.25\tcat\n1\t0.125\t4\t5\tdog\n"},
		"pandas twice":    {text: ",Unnamed: 0,a,b,c,label\n0,0,1.5,-2,1230.25,cat\n1,1,0.125,4,5,dog\n"},
		"pandas numbers":  {text: "0,1,2,label\n1.5,-2,1230.25,cat\n0.125,4,5,dog\n"},
		"R row names":     {text: "a,b,c,label\n\"1\",1.5,-2,1230.25,cat\n\"2\",0.125,4,5,dog\n"},
		"remarks":         {text: "a,note,b,c,label\n1.5,,-2,1230.25,cat\n0.125,old,4,5,dog\n"},
		"label first":     {text: "LABEL,a,b,c\nCat,1.5,-2,1230.25\n1,0.125,4,5\n"},
		"label as text":   {text: "a,b,pet,c\n1.5,-2,cat,1230.25\n0.125,4,dog,5\n"},
		"no header":       {text: "1.5,-2,1230.25,cat\n0.125,4,5,dog\n"},
		"joined files":    {text: "a,b,c,label\n1.5,-2,1230.25,cat\na,b,c,label\n0.125,4,5,dog\n"},
		"label by index":  {"1.5,-2,1230.25,0\n0.125,4,5,1\n", Options{Label: "-1"}},
		"told mark":       {"a;b;c;label\n1,500;-2;1.230,25;cat\n0,125;4;5;dog\n", Options{Decimal: ','}},
		"chosen columns":  {"label,c,z,b,a\ncat,1230.25,9,-2,1.5\ndog,5,9,4,0.125\n", Options{Columns: []string{"a", "3", "C"}}},
		"model's names":   {"label,c,b,a\ncat,1230.25,-2,1.5\ndog,5,4,0.125\n", Options{Inputs: []string{"a", "b", "c"}}},
		"other names":     {cleanPets, Options{Inputs: []string{"a", "y", "z"}}},
		"exported names":  {"label,c,B (cm),a\ncat,1230.25,-2,1.5\ndog,5,4,0.125\n", Options{Inputs: []string{"a", "b__cm_", "c"}}},
		"numbers, target": {text: "0,1,2,target\n1.5,-2,1230.25,cat\n0.125,4,5,dog\n"},
		"id and remarks": {
			"key,a,b,note 1,c,note 2,label\n7,1.5,-2,\"x;\ny\",1230.25,,cat\n8,0.125,4,,5,z,dog\n",
			Options{ID: "KEY", Ignore: []string{"note*"}},
		},
	} {
		got, err := readAll(strings.NewReader(c.text), pets(c.Options))
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if !reflect.DeepEqual(got.Rows, [][]float64{{1.5, -2, 1230.25}, {0.125, 4, 5}}) || !slices.Equal(got.Truth, []int{0, 1}) {
			t.Errorf("%s: rows %v, classes %v", name, got.Rows, got.Truth)
		}
	}
}

func TestDoubtfulTablesAreRefusedWithTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"":                                      "empty",
		"\n \n,,\n":                             "empty",
		"id,a,b,c,label\n1,2,3,4 cm,1\n":        "holds text",
		"a,b,c\n":                               "no rows",
		"a\x00,\x00b":                           "not a CSV",
		"a,b\n1,2\n":                            "takes 3 features, but the file has 2",
		"a,b,c,d\n1,2,3,1\n":                    "`Label`",
		",a,b\n0,1,2\n":                         "the file has 2",
		"a,b,c\n1,,3\n":                         `line 2, column "b": the value is missing`,
		"a\tb\tc\n1\t2\t3\n1\t\t3\n":            `line 3, column "b": the value is missing`,
		"NaN,NaN,NaN\n1,2,3\n":                  "line 1, column 0 (from 0): the value is missing",
		"oops,2,3\n1,2,3\n":                     `line 1, column 0 (from 0): "oops" is not a number`,
		"a,b,c\nx,y,z\n1,2,3\n":                 `line 2, column "a": "x" is not a number`,
		"a,b,c\n1,inf,3\n":                      "not a finite number",
		"a,b,c\n1,1e999,3\n":                    "not a finite number",
		"a,b,c\n1,0x1p2,3\n":                    "number",
		"a,b,c\n1,2,3\n1,2,3\n1,2,3,4\n":        "line 4: the table has 3 columns, but this line has 4",
		"a,b,c\n1,2,3\n1,2,3\n1,2\n":            "this line has 2",
		"a,b,c,label\n1,2,3,\n4,5,6,\n":         "holds no labels",
		"a,b,c,label\ncm,cm,cm,\n4,5,6,1\n":     `"cm" is not a number`,
		"a,b,c,note\n1,2,3,ok\n":                "`Ignore` \"note\"",
		"a;b;c\n1.234;2;3\n":                    "could be 1.234 or 1234",
		"a;b;c\n1,5;2.345;3\n":                  "could be 2.345 or 2345",
		"a,b,c\n1.5,\"2,345\",3\n":              "could be 2345 or 2.345",
		"a;b;c\n1,5;2,5;3.5\n":                  "does not fit the decimal mark",
		"a,b,c,label\n1,2,3,cow\n":              `column "label": "cow" is no class`,
		"label,a,b,c,label\n0,1,2,3,1\n":        "columns 0 and 4",
		"a,b,c,label\n1,2,3,\"cat\n1,2,3,dog\n": "line 2",
		gzipped(cleanPets)[:40]:                 "truncated",
	} {
		if _, err := readAll(strings.NewReader(text), pets(Options{})); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: error %v, want one with %q", text, err, want)
		}
	}
}

func TestSkippedRowsKeepTheirNumbers(t *testing.T) {
	got, err := readAll(strings.NewReader("a,b,c,label\n1,NA,3,cat\n4,5,6,dog\n7,8,9,\n"), pets(Options{SkipBad: true}))
	if err != nil {
		t.Fatal(err)
	}
	if !reflect.DeepEqual(got.Rows, [][]float64{nil, {4, 5, 6}, nil}) || len(got.Skipped) != 2 || got.Skipped[2] == "" {
		t.Errorf("rows %v, skipped %v", got.Rows, got.Skipped)
	}
}

func TestDoubtfulHeadersAreNoted(t *testing.T) {
	for header, notes := range map[string]int{"x1,x10,x2": 1, "id,a,b": 1, "a,b,Target": 1, "x,y,z": 0, "0,1,2": 1, "x1,x2,x10": 0, "a2,b1,c0": 0} {
		if got, err := readAll(strings.NewReader(header+"\n1,2,3\n"), pets(Options{})); err != nil || len(got.Notes) != notes {
			t.Errorf("%s: %+v, %v", header, got, err)
		}
	}
}

func TestNamesOutOfPlaceAreRefused(t *testing.T) {
	_, err := readAll(strings.NewReader(cleanPets), pets(Options{Inputs: []string{"b", "a", "z"}}))
	if err == nil || !strings.Contains(err.Error(), `no column is named "z"`) {
		t.Errorf("error %v", err)
	}
}

func TestTableLikeAnother(t *testing.T) {
	o := Options{Shape: []int{2}, Like: []string{"a (cm)", "b"}, Label: "absent"}
	got, err := readAll(strings.NewReader("A（cm）,note,B\n1,hi,2\n"), o)
	if err != nil || !slices.Equal(got.Rows[0], []float64{1, 2}) {
		t.Errorf("%+v, %v", got, err)
	}
	const swapped = "B,note,A（cm）\n2,hi,1\n"
	if _, err = readAll(strings.NewReader(swapped), o); err == nil || !strings.Contains(err.Error(), `"B" comes before "A（cm）" here`) {
		t.Errorf("two orders, and neither known to be the model's: error %v", err)
	}
	byModel, byUser := o, o
	byModel.Inputs, byUser.Columns = o.Like, o.Like
	for _, o := range []Options{byModel, byUser} {
		if got, err = readAll(strings.NewReader(swapped), o); err != nil || !slices.Equal(got.Rows[0], []float64{1, 2}) {
			t.Errorf("%+v, %v", got, err)
		}
	}
}

func TestOneHotColumnsAreClassesInOrder(t *testing.T) {
	names := []string{"1", "2", "3"}
	o := Options{Names: names, Class: func(label string) (int, error) { return slices.Index(names, label), nil }}
	table := Table{rows: 2}
	err := table.ReadLabels(strings.NewReader(npyFile("|u1", false, "(2, 3)", []uint8{0, 1, 0, 0, 0, 1})), o)
	if err != nil || !slices.Equal(table.Truth, []int{1, 2}) {
		t.Errorf("classes %v, error %v", table.Truth, err)
	}
}

func TestHeaderLongerThanTheSniffedPart(t *testing.T) {
	const n = sniffBytes / 8
	text := strings.Repeat("a long name;", n) + "\n" + strings.Repeat("0,5;", n) + "\n"
	if got, err := readAll(strings.NewReader(text), Options{Shape: []int{n}}); err != nil || got.Rows[0][n-1] != 0.5 {
		t.Errorf("error %v", err)
	}
}

func TestOneColumnOfDecimalCommasIsNotTwo(t *testing.T) {
	if got, err := readAll(strings.NewReader("x\n1,5\n2,25\n"), Options{Shape: []int{1}}); err == nil {
		t.Errorf("read as %v", got.Rows)
	}
}

func TestCountingLineIsAHeaderOnlyBeyondChance(t *testing.T) {
	for text, rows := range map[string]int{
		"1,2\n" + strings.Repeat("0.5,2\n", 9): 9,
		"0,1\n" + strings.Repeat("0.5,2\n", 9): 9, "0,1\n0.5,0.25\n": 2, "0,1\n" + strings.Repeat("5,2\n", 9): 10,
	} {
		if got, err := readAll(strings.NewReader(text), Options{Shape: []int{2}}); err != nil || len(got.Rows) != rows {
			t.Errorf("%q: %+v, %v", text, got, err)
		}
	}
}

func TestEndlessLineIsRefused(t *testing.T) {
	if _, err := readAll(strings.NewReader(strings.Repeat(",", maxColumns+9)), pets(Options{})); err == nil || !strings.Contains(err.Error(), "limit") {
		t.Errorf("error %v", err)
	}
}

func TestSelect(t *testing.T) {
	names := []string{"Age", "age", "0", "od/x (cm)", "pixel_1"}
	for ref, want := range map[string][]int{
		"age": {1}, "AGE": {0, 1}, "0": {2}, "1": {1}, "-1": {4}, "1:3": {1, 2}, "*(cm)": {3}, "pixel_?": {4},
		"5": nil, "3:9": nil, "pixel": nil,
	} {
		if got, _ := Select(names, ref); !slices.Equal(got, want) {
			t.Errorf("Select(%q) = %v, want %v", ref, got, want)
		}
	}
}

func TestLabelFiles(t *testing.T) {
	for _, text := range []string{
		"cat\ndog\n", "0,1", "label\n0\n1\n", ",0\n0,cat\n1,dog\n", "id;Label\n7;0\n8;1\n", "Pets\n# of 2024\n\nlabel\n0\n1\n",
		npyFile("<i8", false, "(2,)", []int64{0, 1}),
		npyFile("|u1", false, "(2, 2)", []uint8{1, 0, 0, 1}),
		npyFile(">U3", false, "(2, 1)", []rune("catdog")),
	} {
		table := Table{rows: 2}
		if err := table.ReadLabels(strings.NewReader(text), pets(Options{})); err != nil || !slices.Equal(table.Truth, []int{0, 1}) {
			t.Errorf("%q: classes %v, error %v", text, table.Truth, err)
		}
	}
	for _, text := range []string{"0\n1\n0\n", "0\nlabel\n1\n0\n", "label\n0\n1\n0\n", "0\n", "0,1\n1,0\n", "cat\ncow\n"} {
		table := Table{rows: 2}
		if table.ReadLabels(strings.NewReader(text), pets(Options{})) == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}

// checkWhole fails unless whatever is read from content is a whole, finite table.
func checkWhole(t *testing.T, content []byte, features uint8, skip bool) {
	o := Options{Shape: []int{1 + int(features%6)}, Class: petClass, SkipBad: skip}
	_ = (&Table{rows: 2, Skipped: map[int]string{}}).ReadLabels(bytes.NewReader(content), o)
	table, err := readAll(bytes.NewReader(content), o)
	if err != nil {
		return
	}
	if table.Truth != nil && len(table.Truth) != len(table.Rows) {
		t.Fatalf("%d labels for %d rows", len(table.Truth), len(table.Rows))
	}
	skipped := 0
	for _, x := range table.Rows {
		if x == nil {
			skipped++
		} else if len(x) != o.features() || slices.ContainsFunc(x, func(v float64) bool { return math.IsNaN(v - v) }) {
			t.Fatalf("row %v", x)
		}
	}
	if skipped != len(table.Skipped) {
		t.Fatalf("%d rows are missing and %d listed", skipped, len(table.Skipped))
	}
}

func FuzzCSV(f *testing.F) {
	for _, seed := range []string{cleanPets, gzipped(cleanPets), "sep=;\nT\n;a;b;c\n0;1,5;\"2\";1.000,5\r\n", "# a b c\n1 2 3\n", "0,1,2\n.1,.2,.3"} {
		f.Add([]byte(seed), uint8(2), true)
	}
	f.Fuzz(checkWhole)
}
