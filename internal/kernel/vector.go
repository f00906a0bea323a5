package kernel

// AddScaled computes dst[i] += scale * x[i].
func AddScaled(dst []float32, scale float32, x []float32) { active.addScaled(dst, scale, x[:len(dst)]) }

func addScaled(dst []float32, scale float32, x []float32) {
	for i, v := range x[:len(dst)] {
		dst[i] += scale * v
	}
}

// Product computes dst[i] = a[i] * b[i].
func Product(dst, a, b []float32) { active.product(dst, a[:len(dst)], b[:len(dst)]) }

func product(dst, a, b []float32) {
	a, b = a[:len(dst)], b[:len(dst)]
	for i := range dst {
		dst[i] = a[i] * b[i]
	}
}

// AddProduct computes dst[i] += a[i] * b[i].
func AddProduct(dst, a, b []float32) { active.addProduct(dst, a[:len(dst)], b[:len(dst)]) }

func addProduct(dst, a, b []float32) {
	a, b = a[:len(dst)], b[:len(dst)]
	for i := range dst {
		dst[i] += a[i] * b[i]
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
