package detectors

import (
	"math"

	"github.com/foreshock/foreshock/internal/nan"
)

// expect fills s.expected with what each algorithm expects of the target rows,
// and s.deviations with the harmful part of how far they are from that.
func (e *Ensemble) expect(s *Scratch, targets []int) {
	e.describePoints(s, targets)
	s.expected[LSTM] = e.LSTM.Predict(&s.lstm, s.shown, targets)
	s.expected[RBM] = e.RBM.Reconstruct(&s.rbm, s.points)
	s.expected[KMeans].Resize(len(targets), s.points.Cols)
	for i, match := range e.KMeans.Nearest(&s.kmeans, s.points) {
		copy(s.expected[KMeans].Row(i), e.KMeans.Centroid(match.Cluster))
	}

	for a := range AlgorithmCount {
		s.deviations[a].Resize(len(targets), len(e.Inputs))
		for i, row := range targets {
			actual, expected, deviations := s.actual.Row(row), s.expected[a].Row(i), s.deviations[a].Row(i)
			move := len(e.Inputs)
			for j := range deviations {
				harm := e.Inputs[j].Harm
				deviations[j] = harm.deviation(actual[j], expected[j])
				if harm == Change && a != LSTM {
					deviations[j] = float32(math.Hypot(float64(deviations[j]), float64(s.points.Row(i)[move]-expected[move])))
					move++
				}
			}
		}
	}
}

// describePoints fills s.points with the target rows as the RBM and k-means see
// them. They see one row at a time, so a row is followed by the latest move of each
// input in which any change counts.
func (e *Ensemble) describePoints(s *Scratch, targets []int) {
	s.points.Resize(len(targets), e.pointWidth())
	for i, row := range targets {
		now, before := s.actual.Row(row), s.actual.Row(row-1)
		point := s.points.Row(i)[:0]
		point = append(point, s.shown.Row(row)...)
		for j, in := range e.Inputs {
			if in.Harm != Change {
				continue
			}
			var move float32
			if !nan.Is(now[j] - before[j]) {
				move = s.shown.Row(row)[j] - s.shown.Row(row - 1)[j]
			}
			point = append(point, move)
		}
	}
}

func (e *Ensemble) pointWidth() int {
	width := len(e.Inputs)
	for _, in := range e.Inputs {
		if in.Harm == Change {
			width++
		}
	}
	return width
}

// deviation is the harmful part of the gap between two values.
func (h Harm) deviation(actual, expected float32) float32 {
	gap := actual - expected
	switch {
	case h == Harmless || nan.Is(gap):
		return 0
	case h == Change:
		return max(gap, -gap)
	default:
		return max(gap, 0) // its sign is a toss-up, so a branch would cost more
	}
}
