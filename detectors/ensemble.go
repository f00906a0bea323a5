package detectors

import (
	"context"
	"errors"
	"slices"

	"github.com/foreshock/foreshock/detectors/descent"
	"github.com/foreshock/foreshock/detectors/kmeans"
	"github.com/foreshock/foreshock/detectors/lstm"
	"github.com/foreshock/foreshock/detectors/matrix"
	"github.com/foreshock/foreshock/detectors/rbm"
)

// Ensemble is the default Detector. Each algorithm says what it expected a row
// to be: the LSTM from the rows before it, the RBM by reconstruction, k-means by
// the nearest centroid. A score measures how far the row lies from that, in the
// direction that does harm, against how far healthy rows did.
type Ensemble struct {
	Parts
	// Tolerances holds, per algorithm and input, the scaled deviation that by itself scores 1.
	Tolerances [AlgorithmCount][]float32
}

// EnsembleSettings returns the settings that measure best.
func EnsembleSettings() Settings {
	schedule := descent.Schedule{Epochs: 40, MaxUpdates: 1500, Batch: 32, Rate: 0.01, Anneal: true}
	return Settings{
		LSTM:   lstm.Settings{Shape: lstm.Shape{Steps: 4, Layers: 1, Cells: 16}, Schedule: schedule},
		RBM:    rbm.Settings{Hidden: 32, Gaussian: true, Schedule: schedule},
		KMeans: kmeans.Settings{K: 32},
	}
}

// TrainEnsemble fits and calibrates an Ensemble. The same arguments give the same result.
func TrainEnsemble(ctx context.Context, data *Data, settings Settings, seed uint64) (*Ensemble, error) {
	targets, err := data.targets(settings.LSTM.Shape.Steps)
	if err != nil {
		return nil, err
	}
	e := &Ensemble{Parts: Parts{Inputs: data.Inputs, Load: fitLoad(data)}}
	var s Scratch
	e.Load.remove(&s.actual, data.Rows, e.Inputs)
	for j, in := range e.Inputs {
		e.Scales = append(e.Scales, centredScale(s.actual, j, in.Slack))
	}
	e.scale(&s, data.Rows)
	trainedOn := withoutHoldout(targets)
	e.describePoints(&s, trainedOn)

	all := examples{series: s.shown, targets: trainedOn, heads: upTo(len(e.Inputs)), forRBM: s.points, forKMeans: s.points}
	if err := e.fit(ctx, all, widen(settings, e.pointWidth()), seed); err != nil {
		return nil, err
	}
	e.calibrate(&s, targets)
	return validated(e)
}

// centredScale maps a column's range to about ±3 around its mean. Going by range
// rather than variance keeps a rare but healthy spike from drowning out every other input.
func centredScale(rows matrix.Dense, column int, slack float32) Scale {
	return fitScale(rows, column, func(low, mean, high float32) (centre, spread float32) {
		return mean, max(high/6-low/6, slack/3)
	})
}

// scale shows the algorithms each value held inside its healthy range. Otherwise
// they would follow a slow leak out of it, and expect more.
func (e *Ensemble) scale(s *Scratch, rows matrix.Dense) {
	s.set(&e.Parts, rows, func(sc Scale) (low, high float32) { return sc.apply(sc.Low), sc.apply(sc.High) })
}

// withoutHoldout leaves out every fifth block of rows, so that calibration
// also meets rows that training has not seen. Single rows would not do: their
// neighbours give them away.
func withoutHoldout(targets []int) (kept []int) {
	const block = 32
	for i, row := range targets {
		if i/block%5 != 2 {
			kept = append(kept, row)
		}
	}
	return kept
}

// widen gives wide tables more room and more time than a JVM's dozen signals need.
func widen(s Settings, width int) Settings {
	const narrow = 24
	if width > narrow {
		s.LSTM.Schedule.MaxUpdates *= 3
		s.RBM.Schedule.MaxUpdates *= 3
		s.RBM.Hidden *= 2
		s.KMeans.K *= 3
	}
	return s
}

// Lookback is the length of the LSTM's input.
func (e *Ensemble) Lookback() int { return e.LSTM.Shape.Steps }

// Score takes the mean of the voters' scores, so that one alone must be very
// sure to carry the vote.
func (e *Ensemble) Score(s *Scratch, rows matrix.Dense, subjects []Subject, vote Vote) []Score {
	e.scale(s, rows)
	s.begin(len(subjects), e.Lookback(), len(e.Inputs))
	e.expect(s, s.targets)
	for i, subject := range subjects {
		e.scoreDeviations(s, i, subject.Smoother, vote)
		e.Load.restore(s.scores[i].Expected, rows.Row(s.targets[i]), e.Inputs)
	}
	return s.scores
}

// scoreDeviations scores subject i. An algorithm's score is the Euclidean length
// of its smoothed deviations, each in units of its tolerance.
func (e *Ensemble) scoreDeviations(s *Scratch, i int, smoother *Smoother, vote Vote) {
	// With this cap on what is carried over, the score is back below 1 within a
	// window of even the largest fault's end.
	const largestSquare = 3 * 3
	width := len(e.Inputs)
	if len(smoother.squares) != int(AlgorithmCount)*width {
		smoother.squares = make([]float32, int(AlgorithmCount)*width)
	}
	score := &s.scores[i]
	inputs, consensus := score.Inputs, score.Expected
	for a := range AlgorithmCount {
		expected, squares, tolerances := s.expected[a].Row(i), smoother.squares[int(a)*width:], e.Tolerances[a]
		share := vote.share(a)
		var total float32
		for j, deviation := range s.deviations[a].Row(i) {
			square := smooth(squares[j], deviation/(tolerances[j]*vote.Threshold))
			squares[j] = clamp(square, 0, largestSquare)
			total += square
			inputs[j] += share * root(square)
			consensus[j] += share * expected[j]
		}
		score.ByAlgorithm[a] = root(total)
		score.Combined += share * root(total)
	}
	for j, scale := range e.Scales {
		consensus[j] = clamp(scale.Centre+scale.Spread*consensus[j], scale.Low, scale.High)
	}
}

// Validate checks every size against the others, and every number for being finite.
func (e *Ensemble) Validate() error {
	if err := e.validate(e.pointWidth(), e.pointWidth()); err != nil {
		return err
	}
	if !slices.Equal(e.LSTM.Heads, upTo(len(e.Inputs))) {
		return errors.New("lstm: it does not predict every input")
	}
	for a, tolerances := range e.Tolerances {
		if err := e.validateTolerances(Algorithm(a), tolerances); err != nil {
			return err
		}
	}
	return nil
}
