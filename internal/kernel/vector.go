package kernel

import "math"

// AddScaled computes dst[i] += scale * x[i].
func AddScaled(dst []float32, scale float32, x []float32) {
	for i, v := range x[:len(dst)] {
		dst[i] += scale * v
	}
}

// Product computes dst[i] = a[i] * b[i].
func Product(dst, a, b []float32) {
	a, b = a[:len(dst)], b[:len(dst)]
	for i := range dst {
		dst[i] = a[i] * b[i]
	}
}

// AddProduct computes dst[i] += a[i] * b[i].
func AddProduct(dst, a, b []float32) {
	a, b = a[:len(dst)], b[:len(dst)]
	for i := range dst {
		dst[i] += a[i] * b[i]
	}
}

// Sigmoid computes dst[i] = 1 / (1 + exp(-x[i])).
func Sigmoid(dst, x []float32) {
	for i, v := range x[:len(dst)] {
		dst[i] = 1 / (1 + exp(-v))
	}
}

// Tanh computes dst[i] = tanh(x[i]).
func Tanh(dst, x []float32) {
	for i, v := range x[:len(dst)] {
		dst[i] = 2/(1+exp(-2*v)) - 1
	}
}

// SigmoidGradient carries a gradient back through a sigmoid whose output was
// y: grad[i] *= y[i] * (1 - y[i]).
func SigmoidGradient(grad, y []float32) {
	for i, v := range y[:len(grad)] {
		grad[i] *= v * (1 - v)
	}
}

// TanhGradient carries a gradient back through a tanh whose output was y:
// grad[i] *= 1 - y[i]².
func TanhGradient(grad, y []float32) {
	for i, v := range y[:len(grad)] {
		grad[i] *= 1 - v*v
	}
}

// Finite reports whether x is free of NaN and infinities.
func Finite(x []float32) bool {
	for _, v := range x {
		if v-v != 0 {
			return false
		}
	}
	return true
}

// Past ±expLimit the activations are saturated, and going further would only
// breed denormal numbers, which are slow.
const expLimit = 30

// exp splits x into n·ln 2 + r, takes exp(r) from its Taylor series and puts n
// into the exponent bits.
func exp(x float32) float32 {
	if x > expLimit {
		x = expLimit
	} else if x < -expLimit {
		x = -expLimit
	}
	const bias = 127 // of a float32 exponent
	biased := int32(x*math.Log2E + (bias + 0.5))
	r := x - float32(biased-bias)*math.Ln2
	series := 1 + r*(1+r*(1./2+r*(1./6+r*(1./24+r*(1./120+r*(1./720))))))
	return series * math.Float32frombits(uint32(biased)<<23)
}
