package kernel

import "math"

// Adam is the optimiser of Kingma and Ba, with their constants.
type Adam struct {
	mean, square           []float32 // running moments of the gradient
	meanDecay, squareDecay float64   // β₁ᵗ and β₂ᵗ
}

const (
	beta1   = 0.9
	beta2   = 0.999
	epsilon = 1e-8
	// nudge keeps the moments of a weight that gets no gradient from decaying
	// into denormal numbers, which are slow.
	nudge = 1e-15
)

// NewAdam returns an optimiser for n weights.
func NewAdam(n int) *Adam {
	return &Adam{make([]float32, n), make([]float32, n), 1, 1}
}

// Step moves the weights against the gradient, by about rate each.
func (a *Adam) Step(weights, gradient []float32, rate float32) {
	a.meanDecay *= beta1
	a.squareDecay *= beta2
	rate *= float32(math.Sqrt(1-a.squareDecay) / (1 - a.meanDecay))
	n := len(weights)
	active.adamStep(weights, gradient[:n], a.mean[:n], a.square[:n], rate, 1-beta1, 1-beta2, epsilon, nudge)
}

func adamStep(weights, gradient, mean, square []float32, rate, meanGain, squareGain, epsilon, nudge float32) {
	mean, square = mean[:len(weights)], square[:len(weights)]
	for i, g := range gradient[:len(weights)] {
		g += nudge
		mean[i] += meanGain * (g - mean[i])
		square[i] += squareGain * (g*g - square[i])
		weights[i] -= rate * mean[i] / (float32(math.Sqrt(float64(square[i]))) + epsilon)
	}
}
