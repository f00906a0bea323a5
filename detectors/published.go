package detectors

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/foreshock/foreshock/detectors/descent"
	"github.com/foreshock/foreshock/detectors/kmeans"
	"github.com/foreshock/foreshock/detectors/lstm"
	"github.com/foreshock/foreshock/detectors/matrix"
	"github.com/foreshock/foreshock/detectors/rbm"
	"github.com/foreshock/foreshock/internal/kernel"
)

// Published is the Detector of the papers, which score as follows:
//
//	LSTM     a head's error over its threshold, for the worst head
//	RBM      |free energy - its trend line| over 3 standard deviations
//	k-means  the distance to a centroid, scaled by its range in training
//
// The LSTM paper picks thresholds with labelled failures. Without any, each is
// the head's largest healthy error.
type Published struct {
	Parts
	Costs NetOfLoad // only in some stored models
	// Thresholds holds, per input, the LSTM's error that scores 1.
	Thresholds []float32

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

// PublishedSettings returns the papers' settings.
func PublishedSettings() Settings {
	return Settings{
		LSTM: lstm.Settings{
			Shape:    lstm.Shape{Steps: 4, Layers: 2, Cells: 8},
			Schedule: descent.Schedule{Epochs: 20, Batch: 8, Rate: 0.001},
		},
		RBM:    rbm.Settings{Schedule: descent.Schedule{Epochs: 20, Batch: 10, Rate: 0.01}},
		KMeans: kmeans.Settings{K: 10, Elbow: true},
	}
}

// TrainPublished fits and calibrates a Published. It takes no account of load.
// The same arguments give the same result.
func TrainPublished(ctx context.Context, data *Data, settings Settings, seed uint64) (*Published, error) {
	p := &Published{
		Parts:  Parts{Inputs: data.Inputs},
		Motion: kmeans.Motion{Difference: 1, Smooth: 3, Lags: 5},
		Moving: namedOrAll(data.Inputs, "cpu", "heap_used", "memory_working_set"),
	}
	targets, err := data.targets(max(settings.LSTM.Shape.Steps, p.Motion.Lookback()))
	if err != nil {
		return nil, err
	}
	if len(data.Times) != data.Rows.Rows {
		return nil, fmt.Errorf("there are %d times for %d rows", len(data.Times), data.Rows.Rows)
	}
	for j := range p.Inputs {
		p.Scales = append(p.Scales, fitScale(data.Rows, j, zeroToOne))
	}
	var s Scratch
	p.scale(&s, data.Rows)

	rng := rand.New(rand.NewPCG(seed, 0))
	if p.LSTM, err = lstm.Train(ctx, s.shown, targets, namedOrAll(p.Inputs, "cpu", "old_used", "threads"), settings.LSTM, rng); err != nil {
		return nil, err
	}
	if p.RBM, err = rbm.Train(ctx, s.shown, targets, settings.RBM, rng); err != nil {
		return nil, err
	}
	p.Motion.Describe(&s.points, s.shown, targets, p.Moving)
	if p.KMeans, err = kmeans.Train(ctx, s.points, settings.KMeans, rng); err != nil {
		return nil, err
	}
	p.calibrate(&s, targets, data.Times)
	return validated(p)
}

func zeroToOne(low, _, high float32) (centre, spread float32) { return low, high - low }

// scale shows the algorithms every value as it is, and an absent one as the lowest.
func (p *Published) scale(s *Scratch, rows matrix.Dense) {
	rows = p.Costs.apply(&p.Parts, rows)
	s.actual.Resize(rows.Rows, rows.Cols)
	s.shown.Resize(rows.Rows, rows.Cols)
	for at, x := range rows.Data {
		s.actual.Data[at] = p.Scales[at%rows.Cols].apply(x)
		s.shown.Data[at] = orZero(s.actual.Data[at])
	}
}

// namedOrAll returns the inputs that have one of the names, or else all of them.
func namedOrAll(inputs []Input, names ...string) (found []int) {
	for j, in := range inputs {
		if slices.Contains(names, in.Name) {
			found = append(found, j)
		}
	}
	if len(found) == 0 {
		return upTo(len(inputs))
	}
	return found
}

// Lookback covers the LSTM's input, and the rows behind a motion.
func (p *Published) Lookback() int { return max(p.LSTM.Shape.Steps, p.Motion.Lookback()) }

// CanReplace accepts any succession, since the papers know of none.
func (*Published) CanReplace(Detector) error { return nil }

// Score takes the highest of the voters' scores: each paper's detector warns by itself.
func (p *Published) Score(s *Scratch, rows matrix.Dense, subjects []Subject, vote Vote) []Score {
	p.scale(s, rows)
	s.begin(len(subjects), p.Lookback(), len(p.Inputs))
	predicted := p.LSTM.Predict(&s.lstm, s.shown, s.targets)
	for i, row := range s.targets {
		score := &s.scores[i]
		for head, j := range p.LSTM.Heads {
			expected := predicted.Row(i)[head]
			score.Inputs[j] = Change.deviation(s.actual.Row(row)[j], expected) / p.Thresholds[j]
			score.Expected[j] = p.Scales[j].Centre + p.Scales[j].Spread*expected
		}
		score.ByAlgorithm[LSTM] = slices.Max(score.Inputs)
	}
	for i, energy := range p.freeEnergies(s, s.targets) {
		normal := p.Energy.Level + p.Energy.Slope*(subjects[i].Time-p.Energy.Origin)
		s.scores[i].ByAlgorithm[RBM] = float32(math.Abs(float64(energy)-normal) / p.Energy.Margin)
	}
	for i, distance := range p.motionDistances(s, s.targets) {
		score := &s.scores[i]
		score.ByAlgorithm[KMeans] = Change.deviation(distance, p.Nearest) / (p.Farthest - p.Nearest)
		for a, votes := range vote.Voters {
			if score.ByAlgorithm[a] /= vote.Threshold; votes {
				score.Combined = max(score.Combined, score.ByAlgorithm[a])
			}
		}
	}
	return s.scores
}

func (p *Published) calibrate(s *Scratch, targets []int, times []float64) {
	largest := slices.Repeat([]float32{narrowest}, len(p.Inputs))
	for block := range slices.Chunk(targets, calibrationBlock) {
		predicted := p.LSTM.Predict(&s.lstm, s.shown, block)
		for i, row := range block {
			for head, j := range p.LSTM.Heads {
				largest[j] = max(largest[j], Change.deviation(s.actual.Row(row)[j], predicted.Row(i)[head]))
			}
		}
	}
	p.Thresholds = largest

	p.Energy.Origin = times[targets[0]]
	elapsed, energies := make([]float64, len(targets)), make([]float64, len(targets))
	for i, energy := range p.freeEnergies(s, targets) {
		elapsed[i], energies[i] = times[targets[i]]-p.Energy.Origin, float64(energy)
	}
	p.Energy.Level, p.Energy.Slope = stat.LinearRegression(elapsed, energies, nil, false)
	p.Energy.Margin = max(3*stat.PopStdDev(energies, nil), narrowest)

	distances := p.motionDistances(s, targets)
	p.Nearest = slices.Min(distances)
	p.Farthest = max(slices.Max(distances), p.Nearest+narrowest)
}

func (p *Published) freeEnergies(s *Scratch, targets []int) []float32 {
	s.points.Gather(s.shown, targets)
	s.measures = slices.Grow(s.measures[:0], len(targets))[:len(targets)]
	p.RBM.FreeEnergy(&s.rbm, s.measures, s.points)
	return s.measures
}

func (p *Published) motionDistances(s *Scratch, targets []int) []float32 {
	p.Motion.Describe(&s.points, s.shown, targets, p.Moving)
	s.measures = s.measures[:0]
	for _, match := range p.KMeans.Nearest(&s.kmeans, s.points) {
		s.measures = append(s.measures, root(match.SquaredDistance))
	}
	return s.measures
}

// Validate checks every size against the others, and every number for being finite.
func (p *Published) Validate() error {
	motion, band, width := p.Motion, p.Energy, len(p.Inputs)
	switch {
	case min(motion.Difference, motion.Smooth) < 1 || motion.Lags < 0 || max(motion.Difference, motion.Smooth, motion.Lags) > MaxLookback:
		return errors.New("kmeans: its preprocessing is out of range")
	case len(p.Moving) == 0 || slices.Min(p.Moving) < 0 || slices.Max(p.Moving) >= width:
		return errors.New("kmeans: it watches an input that does not exist")
	case !kernel.Finite([]float32{p.Nearest, p.Farthest}) || p.Farthest <= p.Nearest:
		return errors.New("kmeans: its range of distances is empty")
	case !kernel.Finite([]float32{float32(band.Origin), float32(band.Level), float32(band.Slope), float32(band.Margin)}) || band.Margin <= 0:
		return errors.New("rbm: its band of normal energies is empty")
	}
	if err := p.validate(width, width, motion.Dimensions(len(p.Moving))); err != nil {
		return err
	}
	return errors.Join(p.Costs.validate(&p.Parts), validateLookback(p.Lookback()), p.validateTolerances(LSTM, p.Thresholds))
}
