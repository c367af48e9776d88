package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// What is being written. Like avo's own state, it is global.
var (
	isa  instructionSet
	elem precision
)

type instructionSet struct {
	name        string
	wide        bool // it has 32 vector registers, and mask registers
	vectorBytes int
	tileRows    int // as in package kernel
	unroll      int // terms in one turn of a strip's loop
}

var instructionSets = map[string]instructionSet{
	"avx2":   {name: "AVX2", vectorBytes: 32, tileRows: 4, unroll: 4},
	"avx512": {name: "AVX512", wide: true, vectorBytes: 64, tileRows: 8, unroll: 2},
}

// register returns the vector register with this number.
func (s instructionSet) register(i int) reg.Register {
	size := reg.S256
	if s.wide {
		size = reg.S512
	}
	return reg.LookupPhysical(reg.KindVector, reg.Index(i), size)
}

// A precision holds the instructions that depend on the type of an element.
type precision struct {
	bytes, shift                               int
	signBits                                   uint64
	add, mulAdd, broadcast, moveOne, mulAddOne func(...Op)
}

var (
	single = precision{4, 2, signBit | signBit>>32, VADDPS, VFMADD231PS, VBROADCASTSS, VMOVSS, VFMADD231SS}
	double = precision{8, 3, signBit, VADDPD, VFMADD231PD, VBROADCASTSD, VMOVSD, VFMADD231SD}
)

func lanes() int { return isa.vectorBytes / elem.bytes }

// vector returns a new register of full width.
func vector() reg.VecVirtual {
	if isa.wide {
		return ZMM()
	}
	return YMM()
}

// part returns the narrowest form of v that holds this many bytes.
func part(v reg.VecVirtual, bytes int) reg.Register {
	switch {
	case bytes > 32:
		return v.AsZ()
	case bytes > 16:
		return v.AsY()
	}
	return v.AsX()
}

// selectBySign replaces x by negative where its sign bit is set, and by positive elsewhere.
func selectBySign(x, negative, positive Op) {
	if !isa.wide {
		VBLENDVPD(x, negative, positive, x)
		return
	}
	VPMOVQ2M(x, reg.K2)
	VBLENDMPD(negative, positive, reg.K2, x)
}

// masks is the table that maskFor reads. Masks count words of 32 bits in both precisions.
var masks Mem

const wordBytes = 4

func declareMasks() {
	masks = GLOBL("masks", RODATA|NOPTR)
	words := isa.vectorBytes / wordBytes
	if isa.wide { // entry i has i bits set
		for i := range words + 1 {
			DATA(i*wordBytes, U32(1<<i-1))
		}
		return
	}
	for i := range 2 * words { // a vector of set words, then one of clear words
		DATA(i*wordBytes, U32(math.MaxUint32*uint32(1-i/words)))
	}
}

// A mask selects the first lanes of a vector. With AVX-512 it is always K1.
type mask struct {
	from     Mem
	register reg.Register
	reload   bool // the register has other uses too
}

// maskFor selects count lanes, from none to all. It needs held or through before use.
func maskFor(count reg.Register) mask {
	at, offset := GP64(), clone(count)
	LEAQ(masks, at)
	entry := Mem{Base: at, Index: offset, Scale: uint8(elem.bytes)}
	if isa.wide {
		KMOVW(entry, reg.K1)
		return mask{}
	}
	NEGQ(offset)
	LEAQ(entry.Offset(isa.vectorBytes), at)
	return mask{from: Mem{Base: at}}
}

// held keeps the mask in a register of its own.
func (m mask) held() mask {
	if !isa.wide {
		m.register = YMM()
		VMOVUPD(m.from, m.register)
	}
	return m
}

// through loads the mask into spare at each use.
func (m mask) through(spare reg.Register) mask {
	m.register, m.reload = spare, true
	return m
}

// load clears the other lanes of to.
func (m mask) load(from Mem, to Op) {
	if isa.wide {
		VMOVUPS_Z(from, reg.K1, to)
		return
	}
	VMASKMOVPS(from, m.ready(), to)
}

func (m mask) store(from Op, to Mem) {
	if isa.wide {
		VMOVUPS(from, reg.K1, to)
		return
	}
	VMASKMOVPS(from, m.ready(), to)
}

func (m mask) ready() reg.Register {
	if m.reload {
		VMOVUPD(m.from, m.register)
	}
	return m.register
}
