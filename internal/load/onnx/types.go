package onnx

import (
	"fmt"
	"math"
)

// Type is the element type of a tensor, numbered as in the ONNX format.
type Type int

// The floating-point types in which a model may compute.
const (
	Float32  Type = 1
	Float16  Type = 10
	Float64  Type = 11
	BFloat16 Type = 16
)

const (
	typeUint8  Type = 2
	typeInt8   Type = 3
	typeUint16 Type = 4
	typeInt16  Type = 5
	typeInt32  Type = 6
	typeInt64  Type = 7
	typeString Type = 8
	typeBool   Type = 9
	typeUint32 Type = 12
	typeUint64 Type = 13
)

// typeInfo describes how a type is stored and which numbers it holds.
type typeInfo struct {
	name   string
	size   int     // bytes in raw data
	digits int     // bits of the significand; 0 unless floating-point
	minExp int     // the smallest positive value is 2^minExp
	lo, hi float64 // the finite range
}

var types = map[Type]typeInfo{
	Float16:    {"float16", 2, 11, -24, -65504, 65504},
	BFloat16:   {"bfloat16", 2, 8, -133, -0x1.fep127, 0x1.fep127},
	Float32:    {"float32", 4, 24, -149, -math.MaxFloat32, math.MaxFloat32},
	Float64:    {"float64", 8, 53, -1074, -math.MaxFloat64, math.MaxFloat64},
	typeBool:   {name: "bool", size: 1, hi: 1},
	typeInt8:   {name: "int8", size: 1, lo: math.MinInt8, hi: math.MaxInt8},
	typeInt16:  {name: "int16", size: 2, lo: math.MinInt16, hi: math.MaxInt16},
	typeInt32:  {name: "int32", size: 4, lo: math.MinInt32, hi: math.MaxInt32},
	typeInt64:  {name: "int64", size: 8, lo: math.MinInt64, hi: math.MaxInt64},
	typeUint8:  {name: "uint8", size: 1, hi: math.MaxUint8},
	typeUint16: {name: "uint16", size: 2, hi: math.MaxUint16},
	typeUint32: {name: "uint32", size: 4, hi: math.MaxUint32},
	typeUint64: {name: "uint64", size: 8, hi: math.MaxUint64},
	typeString: {name: "string"},
}

// String returns the type's name as NumPy spells it.
func (t Type) String() string {
	if info, ok := types[t]; ok {
		return info.name
	}
	return fmt.Sprintf("ONNX type %d", int(t))
}

// IsFloat reports whether t is a floating-point type.
func (t Type) IsFloat() bool {
	return t == Float32 || t == Float64 || t == Float16 || t == BFloat16
}

// Unit returns the largest relative error of rounding to a floating-point type.
func (t Type) Unit() float64 { return math.Ldexp(1, -types[t].digits) }

// Round returns the finite value of the type that is nearest to x.
func (t Type) Round(x float64) float64 {
	info := types[t]
	x = min(max(x, info.lo), info.hi)
	if info.digits == 0 {
		return math.RoundToEven(x)
	}
	_, exp := math.Frexp(x)
	step := max(exp-info.digits, info.minExp)
	return math.Ldexp(math.RoundToEven(math.Ldexp(x, -step)), step)
}

// cast is Round for a floating-point type, with overflow to infinity.
func (t Type) cast(x float64) float64 {
	if _, exp := math.Frexp(types[t].hi); math.Abs(x) >= math.Ldexp(1-t.Unit()/2, exp) {
		return math.Inf(int(math.Copysign(1, x)))
	}
	return t.Round(x)
}

// fromBits decodes one stored element from its little-endian bits.
func (t Type) fromBits(b uint64) float64 {
	switch t {
	case Float16:
		return halfFromBits(uint16(b))
	case BFloat16:
		return float64(math.Float32frombits(uint32(b) << 16))
	case Float32:
		return float64(math.Float32frombits(uint32(b)))
	case Float64:
		return math.Float64frombits(b)
	case typeBool:
		return float64(min(b, 1))
	case typeInt8, typeInt16, typeInt32, typeInt64:
		unused := 64 - 8*types[t].size
		return float64(int64(b<<unused) >> unused)
	}
	return float64(b)
}

func halfFromBits(b uint16) float64 {
	exp, frac := int(b>>10&31), float64(b&1023)
	x := math.Ldexp(1024+frac, exp-25)
	switch {
	case exp == 0:
		x = math.Ldexp(frac, -24)
	case exp == 31 && frac == 0:
		x = math.Inf(1)
	case exp == 31:
		x = math.NaN()
	}
	if b>>15 == 1 {
		return -x
	}
	return x
}
