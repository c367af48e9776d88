package table

import (
	"encoding/binary"
	"encoding/hex"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// A parquetColumn gives values the meaning of their logical type.
type parquetColumn struct {
	*parquet.Column
	// number is nil unless values are binary numbers. Others are read from their text.
	number func(parquet.Value) float64
	format func(parquet.Value) string
}

func (c parquetColumn) text(v parquet.Value) string { return strings.TrimSpace(c.exact(v)) }

// exact is text with the space around it.
func (c parquetColumn) exact(v parquet.Value) string {
	if v.IsNull() {
		return ""
	}
	return c.format(v)
}

// halfColumns finds the columns of float16, which the library takes for bytes.
func halfColumns(file *parquet.File) map[string]bool {
	halves := map[string]bool{}
	for _, e := range file.Metadata().Schema {
		if _, ok := e.LogicalType.Value.(*format.Float16Type); ok {
			halves[e.Name] = true
		}
	}
	return halves
}

func newParquetColumn(column *parquet.Column, isHalf bool) parquetColumn {
	c := parquetColumn{Column: column, format: parquet.Value.String}
	if !c.Leaf() {
		return c
	}
	var logical format.LogicalTypeValue
	if t := c.Type().LogicalType(); t != nil {
		logical = t.Value
	}
	switch t := logical.(type) {
	case nil:
		c.setPhysical(isHalf)
	case *format.IntType:
		if c.setPhysical(false); !t.IsSigned {
			c.number = func(v parquet.Value) float64 { return float64(unsigned(v)) }
			c.format = func(v parquet.Value) string { return strconv.FormatUint(unsigned(v), 10) }
		}
	case *format.DecimalType:
		c.number = func(v parquet.Value) float64 {
			x, _ := strconv.ParseFloat(unscaled(v).String()+"e"+strconv.Itoa(-int(t.Scale)), 64) // out of range is infinite
			return x
		}
		c.format = func(v parquet.Value) string { return decimalText(unscaled(v), int(t.Scale)) }
	case *format.DateType:
		c.format = func(v parquet.Value) string {
			return time.Unix(0, 0).UTC().AddDate(0, 0, int(v.Int32())).Format(time.DateOnly)
		}
	case *format.TimestampType:
		c.format = func(v parquet.Value) string { return moment(v, t.Unit).Format(time.DateTime + ".999999999") }
	case *format.TimeType:
		c.format = func(v parquet.Value) string { return moment(v, t.Unit).Format(time.TimeOnly + ".999999999") }
	case *format.UUIDType:
		c.format = func(v parquet.Value) string { return hex.EncodeToString(v.ByteArray()) }
	}
	return c
}

// setPhysical reads a column that has no logical type.
func (c *parquetColumn) setPhysical(isHalf bool) {
	switch kind := c.Type().Kind(); {
	case kind == parquet.Boolean, kind == parquet.Int32, kind == parquet.Int64:
		c.number = func(v parquet.Value) float64 { return float64(signed(v)) }
	case kind == parquet.Float:
		c.number = func(v parquet.Value) float64 { return float64(v.Float()) }
		c.format = func(v parquet.Value) string { return strconv.FormatFloat(float64(v.Float()), 'f', -1, 32) }
	case kind == parquet.Double:
		c.number = parquet.Value.Double
		c.format = func(v parquet.Value) string { return strconv.FormatFloat(v.Double(), 'f', -1, 64) }
	case kind == parquet.Int96:
		c.format = func(v parquet.Value) string { return "timestamp " + v.String() }
	case kind == parquet.FixedLenByteArray && isHalf:
		number := func(v parquet.Value) float64 { return half(binary.LittleEndian.Uint16(v.ByteArray())) }
		c.number, c.format = number, func(v parquet.Value) string { return strconv.FormatFloat(number(v), 'f', -1, 32) }
	}
}

func signed(v parquet.Value) int64 {
	if v.Kind() == parquet.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}

func unsigned(v parquet.Value) uint64 {
	if v.Kind() == parquet.Int32 {
		return uint64(v.Uint32())
	}
	return v.Uint64()
}

// unscaled returns the digits of a decimal, whose bytes are big-endian two's complement.
func unscaled(v parquet.Value) *big.Int {
	if v.Kind() == parquet.Int32 || v.Kind() == parquet.Int64 {
		return big.NewInt(signed(v))
	}
	b := v.ByteArray()
	n := new(big.Int).SetBytes(b)
	if len(b) > 0 && b[0] >= 0x80 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(b))))
	}
	return n
}

func decimalText(digits *big.Int, scale int) string {
	const largestScale = 76 // of Arrow's widest decimal
	if scale < 0 || scale > largestScale {
		return digits.String() + "e" + strconv.Itoa(-scale)
	}
	return new(big.Rat).SetFrac(digits, new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)).FloatString(scale)
}

func moment(v parquet.Value, unit format.TimeUnit) time.Time {
	switch unit.Value.(type) {
	case *format.MilliSeconds:
		return time.UnixMilli(signed(v)).UTC()
	case *format.MicroSeconds:
		return time.UnixMicro(signed(v)).UTC()
	}
	return time.Unix(0, signed(v)).UTC()
}
