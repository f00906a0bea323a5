// Command kernels writes the AVX2 kernels of package kernel. Each does what the Go function
// of the same name, less the suffix, does.
//
// Operands are in Go's order, with the destination last:
//
//	VSUBPS(a, b, c)       c = b - a
//	VDIVPS(a, b, c)       c = b / a
//	VFMADD231PS(a, b, c)  c += a*b
//	VFMADD213PS(a, b, c)  c = c*b + a
package main

import . "github.com/mmcloughlin/avo/build" //nolint:revive,staticcheck // so that it reads as assembly

func main() {
	ConstraintExpr("amd64,!purego")
	declareMasks()

	strip("narrowStrip", 1, true)
	strip("singleStrip", 1, false)
	strip("doubleStrip", 2, false)
	transpose()
	nearest()

	addScaled()
	product()
	addProduct()
	logistic()
	sigmoidGradient()
	tanhGradient()
	adamStep()

	Generate()
}
