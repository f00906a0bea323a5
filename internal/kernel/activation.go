package kernel

import "math"

// Past 2 to the power of ±saturated the activations are flat, and going further
// would only breed denormal numbers, which are slow.
const saturated = 43

// Sigmoid computes dst[i] = 1 / (1 + exp(-x[i])).
func Sigmoid(dst, x []float32) { active.logistic(dst, x[:len(dst)], -math.Log2E, 1, 0, saturated) }

// Tanh computes dst[i] = tanh(x[i]).
func Tanh(dst, x []float32) { active.logistic(dst, x[:len(dst)], -2*math.Log2E, 2, -1, saturated) }

// logistic computes dst[i] = floor + height / (1 + 2^(steepness * x[i])). The
// power's whole part goes into the exponent bits, and its fraction into a
// Taylor series.
func logistic(dst, x []float32, steepness, height, floor, limit float32) {
	const bias, mantissaBits = 127, 23 // of a float32
	for i, v := range x[:len(dst)] {
		power := steepness * v
		if power > limit {
			power = limit
		} else if power < -limit {
			power = -limit
		}
		biased := int32(power + (bias + 0.5))
		r := (power - float32(biased-bias)) * math.Ln2
		r2 := r * r
		series := (1 + r) + r2*((1./2+r*(1./6))+r2*(1./24+r*(1./120)+r2*(1./720)))
		dst[i] = floor + height/(1+series*math.Float32frombits(uint32(biased)<<mantissaBits))
	}
}

// SigmoidGradient carries a gradient back through a sigmoid whose output was
// y: grad[i] *= y[i] * (1 - y[i]).
func SigmoidGradient(grad, y []float32) { active.sigmoidGradient(grad, y[:len(grad)]) }

func sigmoidGradient(grad, y []float32) {
	for i, v := range y[:len(grad)] {
		grad[i] *= v * (1 - v)
	}
}

// TanhGradient carries a gradient back through a tanh whose output was y:
// grad[i] *= 1 - y[i]².
func TanhGradient(grad, y []float32) { active.tanhGradient(grad, y[:len(grad)]) }

func tanhGradient(grad, y []float32) {
	for i, v := range y[:len(grad)] {
		grad[i] *= 1 - v*v
	}
}
