package detectors

// quantile returns the value that sorting would put at the share q of x, which
// it reorders. It narrows in on that place as quicksort would, and so takes
// linear time on average.
func quantile(x []float32, q float64) float32 {
	place := int(q * float64(len(x)))
	for low, high := 0, len(x)-1; low < high; {
		pivot, i, j := x[place], low, high
		for i <= j {
			for x[i] < pivot {
				i++
			}
			for x[j] > pivot {
				j--
			}
			if i <= j {
				x[i], x[j], i, j = x[j], x[i], i+1, j-1
			}
		}
		if j < place {
			low = i
		}
		if place < i {
			high = j
		}
	}
	return x[place]
}
