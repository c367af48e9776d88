package table

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"codeberg.org/sbinet/npyio/npy"
	"gonum.org/v1/gonum/mat"
)

func npyFile[T any](descr string, fortran bool, shape string, values []T) string {
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': %s, }\n",
		descr, map[bool]string{true: "True", false: "False"}[fortran], shape)
	var order binary.ByteOrder = binary.LittleEndian
	if descr[0] == '>' {
		order = binary.BigEndian
	}
	file := binary.LittleEndian.AppendUint16([]byte("\x93NUMPY\x01\x00"), uint16(len(header)))
	file, _ = binary.Append(append(file, header...), order, values)
	return string(file)
}

func npzFile(namesAndFiles ...string) string {
	var b bytes.Buffer
	z := zip.NewWriter(&b)
	for pair := range slices.Chunk(namesAndFiles, 2) {
		w, _ := z.Create(pair[0] + ".npy")
		_, _ = w.Write([]byte(pair[1]))
	}
	_ = z.Close()
	return b.String()
}

var plainArray = npyFile("<f4", false, "(2, 3)", []float32{1, -2, 3, 4, 5, 6})

func TestArraysOfEveryLayout(t *testing.T) {
	var library bytes.Buffer
	if err := npy.Write(&library, mat.NewDense(2, 3, []float64{1, -2, 3, 4, 5, 6})); err != nil {
		t.Fatal(err)
	}
	for name, file := range map[string]string{
		"float32":    plainArray,
		"npyio":      library.String(),
		"gzip":       gzipped(plainArray),
		"big-endian": npyFile(">f8", false, "(2, 3)", []float64{1, -2, 3, 4, 5, 6}),
		"float16":    npyFile("<f2", false, "(2, 3)", []uint16{0x3c00, 0xc000, 0x4200, 0x4400, 0x4500, 0x4600}),
		"int8":       npyFile("|i1", false, "(2, 1, 3)", []int8{1, -2, 3, 4, 5, 6}),
		"fortran":    npyFile(">i2", true, "(2, 3, 1)", []int16{1, 4, -2, 5, 3, 6}),
		"archive":    npzFile("ids", npyFile("<i8", false, "(2,)", []int64{7, 8}), "data", plainArray),
	} {
		got, err := readAll(strings.NewReader(file), pets(Options{}))
		if err != nil || !reflect.DeepEqual(got.Rows, [][]float64{{1, -2, 3}, {4, 5, 6}}) {
			t.Errorf("%s: %v, %v", name, got, err)
		}
	}
}

func TestFortranOrderInThreeAxes(t *testing.T) {
	file := npyFile("|u1", true, "(2, 2, 3)", []uint8{0, 6, 3, 9, 1, 7, 4, 10, 2, 8, 5, 11})
	got, err := readAll(strings.NewReader(file), Options{Shape: []int{2, 3}})
	if err != nil || !reflect.DeepEqual(got.Rows, [][]float64{{0, 1, 2, 3, 4, 5}, {6, 7, 8, 9, 10, 11}}) {
		t.Errorf("%v, %v", got, err)
	}
	if _, err := readAll(strings.NewReader(file), Options{Shape: []int{3, 2}}); err == nil {
		t.Error("rows of shape (2, 3) were taken for (3, 2)")
	}
}

func TestArchivePairsRowsWithTheirLabels(t *testing.T) {
	file := npzFile("x_train", plainArray, "y_train", npyFile("<i8", false, "(2,)", []int64{0, 0}),
		"x_test", plainArray, "y_test", npyFile("<i8", false, "(2,)", []int64{1, 0}))
	if _, err := readAll(strings.NewReader(file), pets(Options{})); err == nil || !strings.Contains(err.Error(), "`Array`") {
		t.Errorf("two arrays fit, error %v", err)
	}
	got, err := readAll(strings.NewReader(file), pets(Options{Array: "x_test"}))
	if err != nil || !slices.Equal(got.Truth, []int{1, 0}) {
		t.Errorf("%v, %v", got, err)
	}
}

func TestArchiveFindsLabelsByTheirName(t *testing.T) {
	for rows, labels := range map[string]string{"test_images": "test_labels", "test_x": "test_y", "X": "Y", "data": "target", "arr_0": "labels"} {
		got, err := readAll(strings.NewReader(npzFile(rows, plainArray, labels, npyFile("<i8", false, "(2,)", []int64{1, 0}))), pets(Options{}))
		if err != nil || !slices.Equal(got.Truth, []int{1, 0}) {
			t.Errorf("%s and %s: %v, %v", rows, labels, got, err)
		}
	}
}

func TestBadArraysAreRefusedWithTheCause(t *testing.T) {
	for file, want := range map[string]string{
		plainArray[:20]:                                            "header",
		plainArray[:len(plainArray)-1]:                             "truncated",
		plainArray + plainArray:                                    "more data",
		"\x93NUMPY\x02\x00\xff\xff\xff\xff":                        "header",
		npyFile("<f8", false, "(1000000, 1000000)", []float64{1}):  "limit",
		npyFile("<f8", false, "(10000000, 3)", []float64{1}):       "truncated",
		npyFile("<f8", false, "(3,)", []float64{1, math.NaN(), 3}): "row 0, column 1",
		npyFile("<f8", false, "(3, 2)", make([]float64, 6)):        "transpose",
		npyFile("<f8", false, "(0, 3)", []float64{}):               "no rows",
		npyFile("|O", false, "(3,)", []byte{}):                     "pickled",
		npyFile("<c8", false, "(3,)", []byte{}):                    "c8",
		npzFile("x", plainArray)[:60]:                              "truncated",
	} {
		if _, err := readAll(strings.NewReader(file), pets(Options{})); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: error %v, want one with %q", file, err, want)
		}
	}
}

func TestWrittenPointsReadBack(t *testing.T) {
	var b bytes.Buffer
	p := Points{Rows: []int64{4, 9}, Distances: []float64{1, 2}, Values: [][]float64{{1, 2, 3}, {4, 5, 0.1}}, Columns: []string{"a", "row", "y"}}
	if err := WriteNPZ(&b, p); err != nil {
		t.Fatal(err)
	}
	got, err := readAll(&b, pets(Options{}))
	if err != nil || !reflect.DeepEqual(got.Rows, p.Values) {
		t.Errorf("%v, %v", got, err)
	}
}

func FuzzNPY(f *testing.F) {
	for _, seed := range []string{
		plainArray, npyFile(">U1", true, "(2, 1)", []rune("01")), npyFile("<f2", true, "(1,3,1)", []uint16{1, 2, 3}),
		npzFile("x", plainArray, "y", npyFile("|b1", false, "(2,)", []uint8{0, 1})),
	} {
		f.Add([]byte(seed), uint8(2), true)
	}
	f.Fuzz(checkWhole)
}
