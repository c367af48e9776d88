// Asmgen writes the assembly of package kernel, one set at a time. It is a module
// of its own so that the program does not depend on avo. Run go generate in the
// parent folder.
//
// Each kernel does what its portable twin does, and is documented there.
// An elementwise kernel needs only a body for the function elementwise.
package main

import (
	"flag"
	"fmt"
	"log"
	"strings"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func main() {
	name := flag.String("set", "", "the kernel set to write: avx2 or avx512")
	flag.Parse()
	var known bool
	if isa, known = instructionSets[*name]; !known {
		log.Fatalf("unknown set %q", *name)
	}
	ConstraintExpr("!purego")
	declareMasks()
	for _, elem = range []precision{single, double} {
		strip()
		packWhole()
		if !isa.wide {
			transpose()
		}
		dot()
		absSum()
		mulVec()
		axpy()
		addRows()
	}
	elementwise("exp", exp)
	elementwise("tanh", tanh)
	elementwise("sigmoid", sigmoid)
	addLinked()
	bySign()
	if !isa.wide {
		piecewise()
	}
	Generate()
}

// begin starts the twin of the named portable routine.
func begin(name, signature string) {
	TEXT(name+isa.name, NOSPLIT, signature)
	Pragma("noescape")
}

// beginTyped is begin for a routine of both precisions, whose signature calls the element type T.
func beginTyped(name, signature string) {
	bits := fmt.Sprint(8 * elem.bytes)
	begin(name+bits, strings.ReplaceAll(signature, "T", "float"+bits))
}

func end() {
	VZEROUPPER()
	RET()
}

func param(name string) reg.Register { return Load(Param(name), GP64()) }

// step loads a distance in floats, as bytes.
func step(name string) reg.Register {
	r := param(name)
	SHLQ(U8(elem.shift), r)
	return r
}

func base(slice string) reg.Register   { return Load(Param(slice).Base(), GP64()) }
func length(slice string) reg.Register { return Load(Param(slice).Len(), GP64()) }

func clone(r reg.Register) reg.Register {
	c := GP64()
	MOVQ(r, c)
	return c
}

func zero() reg.Register {
	r := GP64()
	XORQ(r, r)
	return r
}

func zeroVector() reg.VecVirtual {
	v := vector()
	VXORPD(v, v, v)
	return v
}

var labels int

func newLabel(name string) string {
	labels++
	return fmt.Sprintf("%s%d", name, labels)
}

// countDown repeats body while count is at least size, taking size off each time.
func countDown(count reg.Register, size int, body func()) {
	loop, done := newLabel("loop"), newLabel("done")
	CMPQ(count, U8(size))
	JL(LabelRef(done))
	Label(loop)
	body()
	SUBQ(U8(size), count)
	CMPQ(count, U8(size))
	JGE(LabelRef(loop))
	Label(done)
}

// unless emits body, to be skipped if the conditional jump is taken.
func unless(jump func(Op), body func()) {
	skip := newLabel("skip")
	jump(LabelRef(skip))
	body()
	Label(skip)
}

// either emits two branches: taken runs if the conditional jump is taken.
func either(jump func(Op), taken, otherwise func()) {
	done := newLabel("done")
	unless(jump, func() {
		otherwise()
		JMP(LabelRef(done))
	})
	taken()
	Label(done)
}

// A rowSet addresses up to eight rows that are a fixed distance apart.
type rowSet struct {
	bases           []reg.Register // rows 0 and 4
	stride, tripled reg.Register
}

// rowsAt addresses n rows from start, which it leaves unchanged.
func rowsAt(start, stride reg.Register, n int) rowSet {
	r := rowSet{bases: []reg.Register{clone(start)}, stride: stride, tripled: GP64()}
	if n > 3 {
		LEAQ(Mem{Base: stride, Index: stride, Scale: 2}, r.tripled)
	}
	if n > 4 {
		r.bases = append(r.bases, GP64())
		LEAQ(Mem{Base: start, Index: stride, Scale: 4}, r.bases[1])
	}
	return r
}

func (r rowSet) row(i int) Mem {
	m := Mem{Base: r.bases[i/4]}
	switch i % 4 {
	case 1, 2:
		m.Index, m.Scale = r.stride, uint8(i%4)
	case 3:
		m.Index, m.Scale = r.tripled, 1
	}
	return m
}

func (r rowSet) advance(bytes Op) {
	for _, b := range r.bases {
		ADDQ(bytes, b)
	}
}
