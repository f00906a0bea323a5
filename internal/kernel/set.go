package kernel

// set is one implementation of every kernel. Kernels trust their arguments: the
// exported functions check them. Within a set, an element's result depends on
// neither its position nor the size of the batch. Between sets, the last bits
// may differ.
type set struct {
	multiply  func(d Dims, s strides, c, start, a, b []float32)
	transpose func(dst, src []float32, rows, cols int)
	nearest   func(index []int32, distance, points, centres []float32, count, dimensions int)

	addScaled                     func(dst []float32, scale float32, x []float32)
	product, addProduct           func(dst, a, b []float32)
	logistic                      func(dst, x []float32, steepness, height, floor, limit float32)
	sigmoidGradient, tanhGradient func(grad, y []float32)
	adamStep                      func(weights, gradient, mean, square []float32, rate, meanGain, squareGain, epsilon, nudge float32)
}

var portable = set{multiply, transpose, nearest, addScaled, product, addProduct, logistic, sigmoidGradient, tanhGradient, adamStep}

// active is the fastest set that this processor runs.
var active = portable

var accelerated bool

// Accelerated reports whether the kernels run as assembly.
func Accelerated() bool { return accelerated }
