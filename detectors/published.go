package detectors

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/foreshock/foreshock/detectors/kmeans"
	"github.com/foreshock/foreshock/internal/kernel"
)

// Published is what the papers' scoring rules need:
//
//	LSTM     a head's error over its threshold, for the worst head
//	RBM      |free energy - its trend line| over 3 standard deviations
//	k-means  the distance to a centroid, scaled by its range in training
//
// The LSTM paper picks thresholds with labelled failures. Without any, each is
// the head's largest healthy error.
type Published struct {
	Motion kmeans.Motion
	Moving []int // the inputs whose motion is clustered

	Energy            Band
	Nearest, Farthest float32 // healthy distances to a centroid
}

// Band is a trend line with a margin on both sides.
type Band struct {
	Origin       float64 // seconds since 1970
	Level, Slope float64 // at the origin, and per second
	Margin       float64
}

// narrowest stands in for a threshold of zero, which constant data gives.
const narrowest = 1e-3

func (m *Model) scorePublished(s *Scratch, subjects []Subject, vote Vote) {
	p := m.Published
	predicted := m.LSTM.Predict(&s.lstm, s.shown, s.targets)
	for i, row := range s.targets {
		score := &s.scores[i]
		for head, j := range m.LSTM.Heads {
			expected := predicted.Row(i)[head]
			score.Inputs[j] = Change.deviation(s.actual.Row(row)[j], expected) / m.Tolerances[LSTM][j]
			score.Expected[j] = m.Scales[j].Centre + m.Scales[j].Spread*expected
		}
		score.Detectors[LSTM] = slices.Max(score.Inputs)
	}
	for i, energy := range m.freeEnergies(s, s.targets) {
		normal := p.Energy.Level + p.Energy.Slope*(subjects[i].Time-p.Energy.Origin)
		s.scores[i].Detectors[RBM] = float32(math.Abs(float64(energy)-normal) / p.Energy.Margin)
	}
	for i, distance := range m.motionDistances(s, s.targets) {
		score := &s.scores[i]
		score.Detectors[KMeans] = Change.deviation(distance, p.Nearest) / (p.Farthest - p.Nearest)
		for d, votes := range vote.Voters {
			if score.Detectors[d] /= vote.Threshold; votes {
				score.Combined = max(score.Combined, score.Detectors[d]) // each paper's detector warns by itself
			}
		}
	}
}

func (m *Model) calibratePublished(s *Scratch, targets []int, times []float64) {
	largest := slices.Repeat([]float32{narrowest}, len(m.Inputs))
	for block := range slices.Chunk(targets, calibrationBlock) {
		predicted := m.LSTM.Predict(&s.lstm, s.shown, block)
		for i, row := range block {
			for head, j := range m.LSTM.Heads {
				largest[j] = max(largest[j], Change.deviation(s.actual.Row(row)[j], predicted.Row(i)[head]))
			}
		}
	}
	m.Tolerances[LSTM] = largest

	p := m.Published
	p.Energy.Origin = times[targets[0]]
	elapsed, energies := make([]float64, len(targets)), make([]float64, len(targets))
	for i, energy := range m.freeEnergies(s, targets) {
		elapsed[i], energies[i] = times[targets[i]]-p.Energy.Origin, float64(energy)
	}
	p.Energy.Level, p.Energy.Slope = stat.LinearRegression(elapsed, energies, nil, false)
	p.Energy.Margin = max(3*stat.PopStdDev(energies, nil), narrowest)

	distances := m.motionDistances(s, targets)
	p.Nearest = slices.Min(distances)
	p.Farthest = max(slices.Max(distances), p.Nearest+narrowest)
}

func (m *Model) freeEnergies(s *Scratch, targets []int) []float32 {
	s.points.Gather(s.shown, targets)
	s.raw = slices.Grow(s.raw[:0], len(targets))[:len(targets)]
	m.RBM.FreeEnergy(&s.rbm, s.raw, s.points)
	return s.raw
}

func (m *Model) motionDistances(s *Scratch, targets []int) []float32 {
	m.Published.Motion.Describe(&s.points, s.shown, targets, m.Published.Moving)
	s.raw = s.raw[:0]
	for _, match := range m.KMeans.Nearest(&s.kmeans, s.points) {
		s.raw = append(s.raw, root(match.SquaredDistance))
	}
	return s.raw
}

func (p *Published) validate(width int) error {
	motion, band := p.Motion, p.Energy
	switch {
	case min(motion.Difference, motion.Smooth) < 1 || motion.Lags < 0 || max(motion.Difference, motion.Smooth, motion.Lags) > MaxHistory:
		return errors.New("kmeans: its preprocessing is out of range")
	case len(p.Moving) == 0 || slices.Min(p.Moving) < 0 || slices.Max(p.Moving) >= width:
		return errors.New("kmeans: it watches an input that does not exist")
	case !kernel.Finite([]float32{p.Nearest, p.Farthest}) || p.Farthest <= p.Nearest:
		return errors.New("kmeans: its range of distances is empty")
	case !kernel.Finite([]float32{float32(band.Origin), float32(band.Level), float32(band.Slope), float32(band.Margin)}) || band.Margin <= 0:
		return errors.New("rbm: its band of normal energies is empty")
	}
	return nil
}
