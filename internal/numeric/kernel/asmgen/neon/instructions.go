package main

import "fmt"

const vectorBytes = 16

type precision struct {
	bytes, shift int
	arrangement  string
	moveOne      string
	sizeBit      uint32 // of an instruction's encoding
}

var (
	single = precision{4, 2, "S4", "FMOVS", 0}
	double = precision{8, 3, "D2", "FMOVD", 1 << 22}
)

func lanes() int { return vectorBytes / elem.bytes }

// A vector is a vector register. It prints as a vector of elements.
type vector int

func (v vector) String() string { return fmt.Sprintf("V%d.%s", int(v), elem.arrangement) }
func (v vector) bits() string   { return fmt.Sprintf("V%d.B16", int(v)) }
func (v vector) scalar() string { return fmt.Sprint("F", int(v)) }

func zero(v vector) { emit("VEOR %[1]s, %[1]s, %[1]s", v.bits()) }

// mulAdd adds a·b to sum, and mulSub takes it away, with one rounding.
func mulAdd(sum, a, b vector) { emit("VFMLA %v, %v, %v", a, b, sum) }
func mulSub(sum, a, b vector) { emit("VFMLS %v, %v, %v", a, b, sum) }

// An encoded is an instruction that Go's assembler lacks, by its name and its
// encoding in the Arm architecture, for a full vector of float32.
type encoded struct {
	name string
	word uint32
}

var (
	add      = encoded{"FADD", 0x4e20d400}
	sub      = encoded{"FSUB", 0x4ea0d400}
	mul      = encoded{"FMUL", 0x6e20dc00}
	div      = encoded{"FDIV", 0x6e20fc00}
	larger   = encoded{"FMAX", 0x4e20f400} // NaN passes through
	smaller  = encoded{"FMIN", 0x4ea0f400}
	addPairs = encoded{"FADDP", 0x6e20d400}
	abs      = encoded{"FABS", 0x4ea0f800}
	negate   = encoded{"FNEG", 0x6ea0f800}
	negative = encoded{"FCMLT", 0x4ea0e800} // sets every bit of the lanes that are below 0
)

// of sets to = a op b.
func (op encoded) of(to, a, b vector) {
	emit("WORD $%#08x // %s %v, %v, %v", op.word|elem.sizeBit|uint32(b<<16|a<<5|to), op.name, b, a, to)
}

// ofOne sets to = op a.
func (op encoded) ofOne(to, a vector) {
	emit("WORD $%#08x // %s %v, %v", op.word|elem.sizeBit|uint32(a<<5|to), op.name, a, to)
}

// A span is a stretch of memory that fills some consecutive vectors, or is one
// element. Loading one element clears the other lanes.
type span struct {
	vectors int
	one     bool
}

var oneElement = span{vectors: 1, one: true}

func (s span) elements() int {
	if s.one {
		return 1
	}
	return s.vectors * lanes()
}

func (s span) load(from general, to vector) {
	s.each(from, to, func(memory, registers, op string) { emit("%s %s, %s", op, memory, registers) }, "FLDPQ")
}

func (s span) store(from vector, to general) {
	s.each(to, from, func(memory, registers, op string) { emit("%s %s, %s", op, registers, memory) }, "FSTPQ")
}

// each cuts the span into moves, of pairs of vectors where it can.
func (s span) each(at general, first vector, move func(memory, registers, op string), pairOp string) {
	for i := 0; i < s.vectors; i += 2 {
		memory, v := fmt.Sprintf("%d(%v)", i*vectorBytes, at), first+vector(i)
		switch {
		case s.one:
			move(memory, v.scalar(), elem.moveOne)
		case i+1 == s.vectors:
			move(memory, v.scalar(), "FMOVQ")
		default:
			move(memory, fmt.Sprintf("(%s, %s)", v.scalar(), (v+1).scalar()), pairOp)
		}
	}
}

// pass moves the pointers to the end of the span.
func (s span) pass(pointers ...general) {
	for _, p := range pointers {
		emit("ADD $%d, %v", s.elements()*elem.bytes, p)
	}
}

// cover runs body on spans of many vectors, of one vector and of one element,
// until left elements are done.
func cover(left general, many int, body func(span)) {
	for _, s := range []span{{vectors: many}, {vectors: 1}, oneElement} {
		countDown(left, s.elements(), func() { body(s) })
	}
}
