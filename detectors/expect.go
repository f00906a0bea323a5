package detectors

import "math"

// expect fills s.expected with what each detector expects of the target rows,
// and s.deviations with the harmful part of how far they are from that.
func (m *Model) expect(s *Scratch, targets []int) {
	m.describe(s, targets)
	s.expected[LSTM] = m.LSTM.Predict(&s.lstm, s.shown, targets)
	s.expected[RBM] = m.RBM.Reconstruct(&s.rbm, s.points)
	s.expected[KMeans].Resize(len(targets), s.points.Cols)
	for i, match := range m.KMeans.Nearest(&s.kmeans, s.points) {
		copy(s.expected[KMeans].Row(i), m.KMeans.Centroid(match.Cluster))
	}

	for d := range Count {
		s.deviations[d].Resize(len(targets), len(m.Inputs))
		for i, row := range targets {
			actual, expected, deviations := s.actual.Row(row), s.expected[d].Row(i), s.deviations[d].Row(i)
			move := len(m.Inputs)
			for j := range deviations {
				harm := m.Inputs[j].Harm
				deviations[j] = harm.deviation(actual[j], expected[j])
				if harm == Change && d != LSTM {
					deviations[j] = float32(math.Hypot(float64(deviations[j]), float64(s.points.Row(i)[move]-expected[move])))
					move++
				}
			}
		}
	}
}

// describe fills s.points with the target rows as the RBM and k-means see
// them. They have no memory, so a row is followed by the latest move of each
// input in which any change counts.
func (m *Model) describe(s *Scratch, targets []int) {
	s.points.Resize(len(targets), m.pointWidth())
	for i, row := range targets {
		now, before := s.actual.Row(row), s.actual.Row(row-1)
		point := s.points.Row(i)[:0]
		point = append(point, s.shown.Row(row)...)
		for j, in := range m.Inputs {
			if in.Harm != Change {
				continue
			}
			var move float32
			if !absent(now[j] - before[j]) {
				move = s.shown.Row(row)[j] - s.shown.Row(row - 1)[j]
			}
			point = append(point, move)
		}
	}
}

func (m *Model) pointWidth() int {
	width := len(m.Inputs)
	for _, in := range m.Inputs {
		if in.Harm == Change && m.Published == nil {
			width++
		}
	}
	return width
}

// deviation is the harmful part of the gap between two values.
func (h Harm) deviation(actual, expected float32) float32 {
	gap := actual - expected
	switch {
	case h == Harmless || absent(gap):
		return 0
	case h == Change:
		return max(gap, -gap)
	default:
		return max(gap, 0) // its sign is a toss-up, so a branch would cost more
	}
}
