package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build" //nolint:revive,staticcheck // so that it reads as assembly
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// strip emits the matrix product for a few columns, from top to bottom. A
// masked strip is narrower than a vector. In a strip of two vectors the second
// ends at the last column and may overlap the first, which spares such widths
// the masked store, a slow instruction on AMD processors.
func strip(name string, vectors int, masked bool) {
	// Eight sums at a time hide the latency of two FMA units.
	const sumsInFlight = 8

	function(name, "c, start, a, b *float32, rows, inner, cols, stride, startStride, rowStride, innerStride int", func() {
		c, start, a, rows := integer("c"), integer("start"), integer("a"), integer("rows")
		stride, startStride := inBytes(integer("stride")), inBytes(integer("startStride"))
		innerStride, rowsOfA := inBytes(integer("innerStride")), newSpacing(inBytes(integer("rowStride")))
		var l lanes
		if masked {
			l.mask = firstLanes(integer("cols"))
		}
		columns := []mem{{}}
		if vectors == 2 {
			columns = append(columns, mem{Index: integer("cols"), Scale: size, Disp: -width * size})
		}
		readRow := func(row, step reg.Register) (vs []vector) {
			for _, column := range columns {
				column.Base = row
				vs = append(vs, l.read(column))
			}
			ADDQ(step, row)
			return vs
		}

		for height := sumsInFlight / vectors; height > 0; height /= 2 {
			Commentf("Rows, %d at a time.", height)
			countDown(rows, height, func() {
				sums := make([][]vector, height)
				for i := range sums {
					sums[i] = readRow(start, startStride)
				}
				left, b := clone(a), integer("b")
				countDown(integer("inner"), 1, func() {
					right := readRow(b, stride)
					rowsOfA.visit(left, height, func(i int, element mem) {
						x := broadcast(element)
						for j, y := range right {
							VFMADD231PS(x, y, sums[i][j])
						}
					})
					ADDQ(innerStride, left)
				})
				for _, row := range sums {
					for j, column := range columns {
						column.Base = c
						l.write(column, row[j])
					}
					ADDQ(stride, c)
				}
				LEAQ(mem{Base: a, Index: rowsOfA.one, Scale: uint8(height)}, a)
			})
		}
	})
}

// spacing is the distance between rows, in the multiples that addresses need.
type spacing struct{ one, three reg.Register }

func newSpacing(bytes reg.Register) spacing {
	three := GP64()
	LEAQ(mem{Base: bytes, Index: bytes, Scale: 2}, three)
	return spacing{bytes, three}
}

// visit gives body the address of each of n rows.
func (s spacing) visit(first reg.Register, n int, body func(i int, row mem)) {
	for i := range n {
		if i > 0 && i%4 == 0 {
			next := GP64()
			LEAQ(mem{Base: first, Index: s.one, Scale: 4}, next)
			first = next
		}
		row := [4]mem{{}, {Index: s.one, Scale: 1}, {Index: s.one, Scale: 2}, {Index: s.three, Scale: 1}}[i%4]
		row.Base = first
		body(i, row)
	}
}

// transpose emits the transposition of eight rows, four columns at a time.
func transpose() {
	function("transposeBand", "dst, src *float32, dstStride, cols int", func() {
		dst, src, cols := integer("dst"), integer("src"), integer("cols")
		dstRows, srcRows := newSpacing(inBytes(integer("dstStride"))), newSpacing(inBytes(clone(cols)))
		block := func() {
			// Each half of a vector is transposed by itself.
			var rows [4]vector
			srcRows.visit(src, width, func(i int, row mem) {
				if i < len(rows) {
					rows[i] = YMM()
					VMOVUPS(row, rows[i].AsX())
				} else {
					VINSERTF128(operand.U8(1), row, rows[i%4], rows[i%4])
				}
			})
			for range 2 {
				rows = [4]vector{
					apply(VUNPCKLPS, rows[2], rows[0]), apply(VUNPCKHPS, rows[2], rows[0]),
					apply(VUNPCKLPS, rows[3], rows[1]), apply(VUNPCKHPS, rows[3], rows[1]),
				}
			}
			dstRows.visit(dst, len(rows), func(i int, row mem) { VMOVUPS(rows[i], row) })
		}
		countDown(cols, 4, func() {
			block()
			ADDQ(operand.U8(4*size), src)
			LEAQ(mem{Base: dst, Index: dstRows.one, Scale: 4}, dst)
		})
		unlessZero(cols, func() {
			Comment("Step back, so that a last block ends at the last column.")
			SUBQ(operand.U8(4), cols)
			LEAQ(mem{Base: src, Index: cols, Scale: size}, src)
			IMULQ(dstRows.one, cols)
			ADDQ(cols, dst)
			block()
		})
	})
}

// nearest keeps a point in each lane, so that finding the least distance takes
// no work across lanes.
func nearest() {
	function("nearest", "index []int32, distance, points, centres []float32, count, dimensions int", func() {
		index, distance, points := base("index"), base("distance"), base("points")
		stride, minusOne := inBytes(length("distance")), apply(VMOVUPS, masks)
		infinity := constant(float32(math.Inf(1)))
		each("distance", func(l lanes) {
			least, best, k := apply(VMOVAPS, infinity), zero(), zero()
			centre := base("centres")
			// Several centres at a time, so that no sum waits for its last term.
			centres, count := newSpacing(inBytes(integer("dimensions"))), integer("count")
			for _, together := range []int{4, 1} {
				countDown(count, together, func() {
					sums, coordinates, first := make([]vector, together), GP64(), clone(centre)
					for i := range sums {
						sums[i] = zero()
					}
					LEAQ(l.of(points), coordinates)
					countDown(integer("dimensions"), 1, func() {
						x := l.read(mem{Base: coordinates})
						centres.visit(first, together, func(i int, coordinate mem) {
							gap := apply(VSUBPS, x, broadcast(coordinate))
							VFMADD231PS(gap, gap, sums[i])
						})
						ADDQ(stride, coordinates)
						ADDQ(operand.U8(size), first)
					})
					for _, sum := range sums {
						const less = 1
						closer := YMM()
						VCMPPS(operand.U8(less), least, sum, closer)
						VBLENDVPS(closer, k, best, best)
						VMINPS(least, sum, least)
						VPSUBD(minusOne, k, k)
					}
					LEAQ(mem{Base: centre, Index: centres.one, Scale: uint8(together)}, centre)
				})
			}
			l.store(distance, least)
			unlessZero(index, func() { l.store(index, best) })
		})
	})
}
