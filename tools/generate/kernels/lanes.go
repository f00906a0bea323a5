package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build" //nolint:revive,staticcheck // so that it reads as assembly
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	width = 8 // numbers in a vector
	size  = 4 // bytes in a number
)

type (
	vector = reg.VecVirtual
	mem    = operand.Mem
)

// function emits one kernel.
func function(name, parameters string, body func()) {
	TEXT(name+"AVX2", NOSPLIT, "func("+parameters+")")
	Pragma("noescape")
	body()
	VZEROUPPER()
	RET()
}

func base(slice string) reg.Register   { return Load(Param(slice).Base(), GP64()) }
func length(slice string) reg.Register { return Load(Param(slice).Len(), GP64()) }
func integer(name string) reg.Register { return Load(Param(name), GP64()) }

// inBytes turns a count of numbers into a count of bytes.
func inBytes(count reg.Register) reg.Register {
	SHLQ(operand.U8(2), count)
	return count
}

func clone(r reg.Register) reg.Register {
	c := GP64()
	MOVQ(r, c)
	return c
}

// inFrame addresses a parameter where the caller put it, which saves a register.
func inFrame(name string) mem {
	parameter, err := Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	return parameter.Addr
}

// apply returns the result of an instruction in a new register.
func apply(instruction func(...operand.Op), operands ...operand.Op) vector {
	v := YMM()
	instruction(append(operands, v)...)
	return v
}

func broadcast(from mem) vector { return apply(VBROADCASTSS, from) }

func zero() vector {
	v := YMM()
	VXORPS(v, v, v)
	return v
}

var constants = map[float32]mem{}

// constant puts x in every lane.
func constant(x float32) vector {
	if _, declared := constants[x]; !declared {
		constants[x] = GLOBL(fmt.Sprint("constant", len(constants)), RODATA|NOPTR)
		DATA(0, operand.U32(math.Float32bits(x)))
	}
	return broadcast(constants[x])
}

var labels int

func newLabel(name string) operand.LabelRef {
	labels++
	return operand.LabelRef(fmt.Sprint(name, labels))
}

// countDown runs body for as long as step can be taken from count, and leaves
// the remainder there.
func countDown(count reg.Register, step int, body func()) {
	loop, done := newLabel("loop"), newLabel("done")
	CMPQ(count, operand.U8(step))
	JL(done)
	Label(string(loop))
	body()
	SUBQ(operand.U8(step), count)
	CMPQ(count, operand.U8(step))
	JGE(loop)
	Label(string(done))
}

func unlessZero(r reg.Register, body func()) {
	skip := newLabel("skip")
	TESTQ(r, r)
	JZ(skip)
	body()
	Label(string(skip))
}

// lanes is the part of a vector that may touch memory: all of it, or the lanes
// of a mask. The arithmetic is the same either way, so a result does not depend
// on where in a slice it lies.
type lanes struct {
	mask  vector
	index reg.Register // within each, of the first lane
}

// masks is a vector of ones and then a vector of zeros.
var masks mem

func declareMasks() {
	masks = GLOBL("masks", RODATA|NOPTR)
	for i := range width {
		DATA(i*size, operand.I32(-1))
	}
	for i := range width {
		DATA((width+i)*size, operand.I32(0))
	}
}

// firstLanes returns the mask of the first n lanes.
func firstLanes(n reg.Register) vector {
	zeros, back := GP64(), clone(n)
	LEAQ(masks.Offset(width*size), zeros)
	NEGQ(back)
	return apply(VMOVUPS, mem{Base: zeros, Index: back, Scale: size})
}

func (l lanes) read(from mem) vector {
	v := YMM()
	if l.mask == nil {
		VMOVUPS(from, v)
	} else {
		VMASKMOVPS(from, l.mask, v)
	}
	return v
}

func (l lanes) write(to mem, v vector) {
	if l.mask == nil {
		VMOVUPS(v, to)
	} else {
		VMASKMOVPS(v, l.mask, to)
	}
}

func (l lanes) of(slice reg.Register) mem          { return mem{Base: slice, Index: l.index, Scale: size} }
func (l lanes) load(slice reg.Register) vector     { return l.read(l.of(slice)) }
func (l lanes) store(slice reg.Register, v vector) { l.write(l.of(slice), v) }

// each runs body over the length of a slice: on whole vectors, and then once
// on what is left.
func each(slice string, body func(lanes)) {
	left, index := length(slice), GP64()
	XORQ(index, index)
	countDown(left, width, func() {
		body(lanes{index: index})
		ADDQ(operand.U8(width), index)
	})
	unlessZero(left, func() { body(lanes{firstLanes(left), index}) })
}
