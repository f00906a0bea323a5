package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build" //nolint:revive,staticcheck // so that it reads as assembly
	"github.com/mmcloughlin/avo/operand"
)

func addScaled() {
	function("addScaled", "dst []float32, scale float32, x []float32", func() {
		dst, scale, x := base("dst"), broadcast(inFrame("scale")), base("x")
		each("dst", func(l lanes) {
			sum := l.load(dst)
			VFMADD231PS(l.load(x), scale, sum)
			l.store(dst, sum)
		})
	})
}

func product() {
	function("product", "dst, a, b []float32", func() {
		dst, a, b := base("dst"), base("a"), base("b")
		each("dst", func(l lanes) { l.store(dst, apply(VMULPS, l.load(a), l.load(b))) })
	})
}

func addProduct() {
	function("addProduct", "dst, a, b []float32", func() {
		dst, a, b := base("dst"), base("a"), base("b")
		each("dst", func(l lanes) {
			sum := l.load(dst)
			VFMADD231PS(l.load(a), l.load(b), sum)
			l.store(dst, sum)
		})
	})
}

func logistic() {
	function("logistic", "dst, x []float32, steepness, height, floor, limit float32", func() {
		dst, x := base("dst"), base("x")
		steepness, height, floor := broadcast(inFrame("steepness")), broadcast(inFrame("height")), broadcast(inFrame("floor"))
		highest := broadcast(inFrame("limit"))
		lowest := apply(VSUBPS, highest, zero())
		var taylor [7]vector // of 2ˣ
		for i := range taylor {
			taylor[i] = constant(float32(math.Pow(math.Ln2, float64(i)) / math.Gamma(float64(i+1))))
		}
		one := taylor[0]

		each("dst", func(l lanes) {
			// With the limits second, NaN passes through.
			power := apply(VMULPS, l.load(x), steepness)
			VMINPS(power, highest, power)
			VMAXPS(power, lowest, power)

			whole := YMM()
			VCVTPS2DQ(power, whole)
			fraction := apply(VSUBPS, apply(VCVTDQ2PS, whole), power)
			series := apply(VMOVAPS, taylor[len(taylor)-1])
			for i := len(taylor) - 2; i >= 0; i-- {
				VFMADD213PS(taylor[i], fraction, series)
			}
			const mantissaBits = 23
			VPSLLD(operand.U8(mantissaBits), whole, whole)
			VPADDD(one, whole, whole)
			VFMADD213PS(one, whole, series)
			l.store(dst, apply(VADDPS, floor, apply(VDIVPS, series, height)))
		})
	})
}

func sigmoidGradient() {
	function("sigmoidGradient", "grad, y []float32", func() {
		grad, y, one := base("grad"), base("y"), constant(1)
		each("grad", func(l lanes) {
			v := l.load(y)
			slope := apply(VMULPS, v, apply(VSUBPS, v, one))
			l.store(grad, apply(VMULPS, slope, l.load(grad)))
		})
	})
}

func tanhGradient() {
	function("tanhGradient", "grad, y []float32", func() {
		grad, y, one := base("grad"), base("y"), constant(1)
		each("grad", func(l lanes) {
			v := l.load(y)
			slope := apply(VSUBPS, apply(VMULPS, v, v), one)
			l.store(grad, apply(VMULPS, slope, l.load(grad)))
		})
	})
}

func adamStep() {
	function("adamStep", "weights, gradient, mean, square []float32, rate, meanGain, squareGain, epsilon, nudge float32", func() {
		weights, gradient, mean, square := base("weights"), base("gradient"), base("mean"), base("square")
		rate, epsilon, nudge := broadcast(inFrame("rate")), broadcast(inFrame("epsilon")), broadcast(inFrame("nudge"))
		meanGain, squareGain := broadcast(inFrame("meanGain")), broadcast(inFrame("squareGain"))
		each("weights", func(l lanes) {
			g := apply(VADDPS, nudge, l.load(gradient))
			m, s, w := l.load(mean), l.load(square), l.load(weights)
			VFMADD231PS(apply(VSUBPS, m, g), meanGain, m)
			VFMADD231PS(apply(VSUBPS, s, apply(VMULPS, g, g)), squareGain, s)
			root := YMM()
			VSQRTPS(s, root)
			VFNMADD231PS(apply(VDIVPS, apply(VADDPS, epsilon, root), m), rate, w)
			l.store(mean, m)
			l.store(square, s)
			l.store(weights, w)
		})
	})
}
