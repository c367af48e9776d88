package table

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
	"github.com/xuri/excelize/v2"

	"github.com/tubular/tubular/internal/testenv"
)

var petRows = [][]float64{{1.5, -2, 1230.25}, {0.125, 4, 5}}

func readPath(path string, o Options) (loaded, error) {
	f, err := os.Open(path)
	if err != nil {
		return loaded{Table: &Table{}}, err
	}
	defer f.Close()
	return load(ReadFile(f, o))
}

func TestHeadersAsOtherWritersSpellThem(t *testing.T) {
	values := []float64{1.5, -2, 1230.25, 0.125, 4, 5}
	spaced := npyFile("<f8", false, "(2, 3)", values)
	spaced = strings.ReplaceAll(spaced, "': ", "' :")
	for _, file := range []string{npyFile("<d", false, "(2, 3)", values), npyFile("float64", false, "(2,3,)", values), spaced} {
		if got, err := readAll(strings.NewReader(file), pets(Options{})); err != nil || !reflect.DeepEqual(got.Rows, petRows) {
			t.Errorf("%q: %v, %v", file, got.Rows, err)
		}
	}
}

// types.parquet was written by pyarrow from a data frame with the index "key". Each
// column holds two values of the type that it is named after.
func TestParquetTypes(t *testing.T) {
	const path = "testdata/types.parquet"
	for column, want := range map[string][2]float64{
		"float64": {0.1, -2}, "float32": {float64(float32(0.1)), -2}, "float16": {0.5, -2}, "int8": {-128, 7}, "uint32": {4e9, 7},
		"uint64": {1e19, 7}, "bool": {1, 0}, "decimal": {-12.34, 0.1}, "digits": {1.5, -2},
	} {
		got, err := readPath(path, Options{Shape: []int{1}, Columns: []string{column}})
		if err != nil || !reflect.DeepEqual(got.Rows, [][]float64{{want[0]}, {want[1]}}) {
			t.Errorf("%s: %v, %v", column, got.Rows, err)
		}
	}
	for column, want := range map[string]string{
		"gap": `row 1, column "gap": the value is missing`, "date": `"2024-02-29" is not a number`, "time": "is not a number", "list": "lists",
	} {
		if _, err := readPath(path, Options{Shape: []int{1}, Columns: []string{column}}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: error %v", column, err)
		}
	}
	got, err := readPath(path, pets(Options{
		Columns: []string{"gap", "bool", "int8"}, Label: "category", ID: "key", Keep: []string{"time", "decimal"}, SkipBad: true,
	}))
	texts := map[string][]string{"time": {"2024-02-29 12:30:00", "1969-12-31 23:59:59.5"}, "decimal": {"-12.34", "0.10"}}
	if err != nil || got.Rows[1] != nil || !slices.Equal(got.Truth, []int{1, 0}) || got.IDs[0] != "9007199254740993" || !reflect.DeepEqual(got.Texts, texts) {
		t.Errorf("%+v, %v", got.Table, err)
	}
	if _, err := readPath(path, Options{Shape: []int{2}, Ignore: []string{"2:14"}}); err != nil {
		t.Errorf("the index is no feature: %v", err)
	}
}

func TestDamagedParquetIsRefused(t *testing.T) {
	whole, err := os.ReadFile("testdata/types.parquet")
	if err != nil {
		t.Fatal(err)
	}
	o := Options{Shape: []int{1}, Columns: []string{"float64"}}
	if _, err := readAll(bytes.NewReader(whole[:len(whole)-9]), o); err == nil || !strings.Contains(err.Error(), "truncated") {
		t.Errorf("error %v", err)
	}
	for i := len(parquetMagic); i < len(whole); i += 23 {
		damaged := slices.Clone(whole)
		damaged[i] ^= 0x55
		if got, err := readAll(bytes.NewReader(damaged), o); err == nil && len(got.Rows) != 2 {
			t.Errorf("byte %d: %d rows", i, len(got.Rows))
		}
	}
}

func TestParquetPagesThatClaimTooMuchAreRefused(t *testing.T) {
	type row struct {
		X float64 `parquet:"x,zstd,dict"`
	}
	var b bytes.Buffer
	rows := make([]row, 40)
	for i := range rows {
		rows[i].X = math.Sqrt(float64(i))
	}
	if err := parquet.Write(&b, rows); err != nil {
		t.Fatal(err)
	}
	file, err := parquet.OpenFile(bytes.NewReader(b.Bytes()), int64(b.Len()))
	if err != nil {
		t.Fatal(err)
	}
	chunk := file.Metadata().RowGroups[0].Columns[0].MetaData
	const huge = math.MaxInt32
	for want, c := range map[string]struct {
		at    int64
		forge func(*format.PageHeader)
	}{
		"claims to take":      {chunk.DataPageOffset, func(h *format.PageHeader) { h.CompressedPageSize = huge }},
		"claims to unpack":    {chunk.DictionaryPageOffset, func(h *format.PageHeader) { h.UncompressedPageSize = huge }},
		"2147483647 values":   {chunk.DictionaryPageOffset, func(h *format.PageHeader) { h.DictionaryPageHeader.V.NumValues = huge }},
		"values, for 40 rows": {chunk.DataPageOffset, func(h *format.PageHeader) { h.DataPageHeaderV2.V.NumValues, h.CompressedPageSize = huge, 1 }},
	} {
		forged := slices.Clone(b.Bytes())
		var header format.PageHeader
		err := thrift.NewDecoder(new(thrift.CompactProtocol).NewReaderFromBytes(b.Bytes()[c.at:])).Decode(&header)
		c.forge(&header)
		encoded, failure := thrift.Marshal(new(thrift.CompactProtocol), &header)
		if err != nil || failure != nil {
			t.Fatal(err, failure)
		}
		copy(forged[c.at:], encoded)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err = readAll(bytes.NewReader(forged), Options{Shape: []int{1}})
		if runtime.ReadMemStats(&after); !strings.Contains(fmt.Sprint(err), want) || after.TotalAlloc-before.TotalAlloc > 16<<20 {
			t.Errorf("got %v, having allocated %d bytes; want %q", err, after.TotalAlloc-before.TotalAlloc, want)
		}
	}
}

func TestParquetPagesHoldNoMoreThanTheyClaim(t *testing.T) {
	type row struct{ X float64 }
	for _, codec := range []compress.Codec{&parquet.Snappy, &parquet.Gzip, &parquet.Brotli, &parquet.Zstd, &parquet.Lz4Raw} {
		var b bytes.Buffer
		if err := parquet.Write(&b, make([]row, 1000), parquet.Compression(codec)); err != nil {
			t.Fatal(err)
		}
		if got, err := readAll(bytes.NewReader(b.Bytes()), Options{Shape: []int{1}}); err != nil || len(got.Rows) != 1000 {
			t.Fatalf("%v: %d rows, %v", codec, len(got.Rows), err)
		}
		page := b.Bytes()[len("PAR1"):]
		var header format.PageHeader
		err := thrift.NewDecoder(new(thrift.CompactProtocol).NewReaderFromBytes(page)).Decode(&header)
		header.UncompressedPageSize = 100 // which is spelt in as many bytes
		encoded, failure := thrift.Marshal(new(thrift.CompactProtocol), &header)
		if copy(page, encoded); err != nil || failure != nil {
			t.Fatal(err, failure)
		}
		if _, err := readAll(&b, Options{Shape: []int{1}}); !strings.Contains(fmt.Sprint(err), "does not unpack to the 100 bytes") {
			t.Errorf("%v: got %v", codec, err)
		}
	}
}

func TestParquetRowNamedAsATotalIsNoted(t *testing.T) {
	type row struct {
		Name string
		X    float64
	}
	var b bytes.Buffer
	if err := parquet.Write(&b, []row{{"a", 1}, {"b", 2}, {"mean", 1.5}}); err != nil {
		t.Fatal(err)
	}
	got, err := readAll(&b, Options{Shape: []int{1}, ID: "Name"})
	if err != nil || len(got.Rows) != 3 || !strings.Contains(strings.Join(got.Notes, ""), "row 2 (mean)") {
		t.Errorf("%d rows, notes %q, error %v", len(got.Rows), got.Notes, err)
	}
}

// workbook has a sheet for each list of rows, named S0, S1 and so on.
func workbook(t testing.TB, sheets ...[][]any) *bytes.Buffer {
	book := excelize.NewFile()
	oneDecimal, err := book.NewStyle(&excelize.Style{CustomNumFmt: new("0.0")})
	for k, rows := range sheets {
		name := fmt.Sprint("S", k)
		if _, err := book.NewSheet(name); err != nil {
			t.Fatal(err)
		}
		for i := 0; i < len(rows) && err == nil; i++ {
			err = book.SetSheetRow(name, fmt.Sprint("B", i+1), &rows[i])
		}
		if err == nil {
			err = book.SetCellStyle(name, "D1", "D9", oneDecimal)
		}
	}
	var b bytes.Buffer
	if err != nil || book.Write(&b) != nil {
		t.Fatal(err)
	}
	return &b
}

func TestWorkbooks(t *testing.T) {
	data := [][]any{{"Pets"}, {}, {"a", "b", "c", "label"}, {1.5, -2, 1230.25, "cat"}, {}, {0.125, "4", 5, "dog"}}
	remarks := [][]any{{"Measured in May"}}
	got, err := readAll(workbook(t, remarks, data), pets(Options{}))
	if err != nil || !reflect.DeepEqual(got.Rows, petRows) || !slices.Equal(got.Truth, []int{0, 1}) {
		t.Fatalf("%v, %v", got.Rows, err)
	}
	if notes := strings.Join(got.Notes, "\n"); !strings.Contains(notes, `only "S1" fits`) || !strings.Contains(notes, "line 5") {
		t.Errorf("notes %q", notes)
	}
	if _, err := readAll(workbook(t, data, data), pets(Options{})); err == nil || !strings.Contains(err.Error(), "`Sheet`") {
		t.Errorf("two sheets fit: error %v", err)
	}
	if got, err := readAll(workbook(t, data, data[:4]), pets(Options{Sheet: "s1"})); err != nil || len(got.Rows) != 1 {
		t.Errorf("%v, %v", got.Rows, err)
	}
	data[3][1] = time.Date(2024, time.August, 5, 0, 0, 0, 0, time.UTC) // what a spreadsheet may make of 5.8
	if _, err := readAll(workbook(t, data), pets(Options{})); err == nil || !strings.Contains(err.Error(), `line 4, column "b"`) {
		t.Errorf("a date as a feature: error %v", err)
	}
	labelled := Table{rows: 2}
	if err := labelled.ReadLabels(workbook(t, [][]any{{"label"}, {"dog"}, {0}}), pets(Options{})); err != nil || !slices.Equal(labelled.Truth, []int{1, 0}) {
		t.Errorf("%v, %v", labelled.Truth, err)
	}
}

// largeFiles writes, in each binary form, a table whose cell i, j is i + j/64.
func largeFiles(t *testing.T, rows, columns int) map[string]string {
	byRow, byColumn := make([]float64, rows*columns), make([]float64, rows*columns)
	group := parquet.Group{}
	for j := range columns {
		group[fmt.Sprintf("x%02d", j)] = parquet.Leaf(parquet.DoubleType)
	}
	var b bytes.Buffer
	w, row := parquet.NewWriter(&b, parquet.NewSchema("table", group), parquet.MaxRowsPerRowGroup(int64(rows/3))), make(parquet.Row, columns)
	for i := range rows {
		for j := range columns {
			v := float64(i) + float64(j)/64
			byRow[i*columns+j], byColumn[j*rows+i], row[j] = v, v, parquet.DoubleValue(v).Level(0, 0, j)
		}
		if _, err := w.WriteRows([]parquet.Row{row}); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	shape, paths := fmt.Sprintf("(%d, %d)", rows, columns), map[string]string{}
	for name, content := range map[string]string{
		"npy": npyFile("<f8", false, shape, byRow), "fortran": npyFile("<f8", true, shape, byColumn), "parquet": b.String(),
	} {
		paths[name] = filepath.Join(t.TempDir(), name)
		if err := os.WriteFile(paths[name], []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return paths
}

func liveBytes() int {
	var m runtime.MemStats
	runtime.GC()
	runtime.GC() // the second empties the pools
	runtime.ReadMemStats(&m)
	return int(m.HeapAlloc)
}

func TestRowsAreReadOnDemand(t *testing.T) {
	const rows, columns = 8191, 64 // 4 MiB
	defer func(scratch, block int) { scratchMemory, columnBlockBytes = scratch, block }(scratchMemory, columnBlockBytes)
	scratchMemory, columnBlockBytes = 1<<16, 1<<18
	for name, path := range largeFiles(t, rows, columns) {
		for _, inPlace := range []bool{true, false} {
			f, err := os.Open(path)
			if err != nil {
				t.Fatal(err)
			}
			before, o := liveBytes(), Options{Shape: []int{columns}}
			var table *Table
			if inPlace {
				table, err = ReadFile(f, o)
			} else {
				table, err = Read(f, o)
			}
			if err != nil {
				t.Fatal(name, err)
			}
			for _, i := range []int{rows - 1, 0, 511, 512, 5000} {
				if x, err := table.Row(i, nil); err != nil || x[0] != float64(i) || x[48] != float64(i)+0.75 {
					t.Errorf("%s: row %d is %v, %v", name, i, x, err)
				}
			}
			if held := liveBytes() - before; held > 1<<20 {
				t.Errorf("%s: %d bytes are held", name, held)
			}
			if table.Close() != nil || f.Close() != nil {
				t.Errorf("%s cannot be closed", name)
			}
		}
	}
}

func TestChangedFileIsNotRead(t *testing.T) {
	const rows = 1 << 16 // more than a block
	path := filepath.Join(t.TempDir(), "x.npy")
	write := func(n int) {
		if err := os.WriteFile(path, []byte(npyFile("<f8", false, fmt.Sprintf("(%d,)", n), slices.Repeat([]float64{math.Sqrt(float64(n))}, n))), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	write(rows)
	f, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	table, err := ReadFile(f, Options{Shape: []int{1}})
	if err != nil {
		t.Fatal(err)
	}
	write(rows + 1)
	if x, err := table.Row(0, nil); err == nil || !strings.Contains(err.Error(), "changed") {
		t.Errorf("%v, %v", x, err)
	}
}

func FuzzParquetAndWorkbook(f *testing.F) {
	f.Add(workbook(f, [][]any{{"a", "label"}, {1.5, "cat"}}).Bytes(), uint8(0), true)
	for _, path := range []string{"testdata/types.parquet", testenv.Data(f, "tables/iris.parquet")} {
		content, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(content, uint8(3), true)
	}
	f.Fuzz(checkWhole)
}

func TestSpaceTellsCategoriesApart(t *testing.T) {
	type row struct {
		Job string
		X   float64
	}
	cells := []string{"clerk", "clerk ", " clerk", " ", " nurse", "nurse"}
	text, sheet, rows := "Job,X\n", [][]any{{"Job", "X"}}, []row{}
	for _, cell := range cells {
		text, sheet, rows = text+cell+", 7\n", append(sheet, []any{cell, 7}), append(rows, row{cell, 7})
	}
	var columns bytes.Buffer
	if err := parquet.Write(&columns, rows); err != nil {
		t.Fatal(err)
	}
	o := Options{Shape: []int{2}, Kinds: []Kind{Category, Number}, Known: []Known{{Names: cells[:5]}, {}}, Inputs: []string{"Job", "X"}}
	for format, file := range map[string]*bytes.Buffer{"CSV": bytes.NewBufferString(text), "xlsx": workbook(t, sheet), "Parquet": &columns} {
		want, notes := [][]float64{{0, 7}, {1, 7}, {2, 7}, {3, 7}, {4, 7}, {5, 7}}, 0
		if format == "CSV" { // here the space may be layout, so the last cell is the known category
			want[5][0], notes = 4, 1
		}
		if got, err := readAll(file, o); err != nil || !reflect.DeepEqual(got.Rows, want) || strings.Count(strings.Join(got.Notes, ""), "spaces") != notes {
			t.Errorf("%s: rows %v, notes %q, error %v", format, got.Rows, got.Notes, err)
		}
	}
}
