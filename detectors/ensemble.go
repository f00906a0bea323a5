package detectors

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/foreshock/foreshock/detectors/descent"
	"github.com/foreshock/foreshock/detectors/kmeans"
	"github.com/foreshock/foreshock/detectors/lstm"
	"github.com/foreshock/foreshock/detectors/matrix"
	"github.com/foreshock/foreshock/detectors/rbm"
)

// Ensemble is the default Detector. Each algorithm says what it expects of each
// watched input, without being shown that value:
//
//	LSTM     from the context of this row and those before it, such as load and time
//	RBM      from the rest of the row
//	k-means  from the mode, or centroid, that the rest of the row is nearest to
//
// Inputs in which any change counts, or changing inputs, often go wrong together
// and would vouch for each other. So none of them is shown for the row that is
// judged: the LSTM and k-means go by their past, and the RBM by the context.
//
// So a value inside its healthy range can still be wrong for its moment. A score
// measures how far the row lies from what was expected, in the direction that
// does harm, against how far healthy rows did.
type Ensemble struct {
	Parts
	// Tolerances holds, per algorithm and input, the scaled deviation that by itself scores 1.
	Tolerances [AlgorithmCount][]float32
}

// EnsembleSettings returns the settings that measure best.
func EnsembleSettings() Settings {
	schedule := descent.Schedule{Epochs: 100, MaxUpdates: 500, Batch: 32, Rate: 0.02, Anneal: true}
	return Settings{
		LSTM:   lstm.Settings{Shape: lstm.Shape{Steps: 4, Layers: 1, Cells: 16}, Schedule: schedule},
		RBM:    rbm.Settings{Hidden: 32, Gaussian: true, Schedule: schedule},
		KMeans: kmeans.Settings{K: 32},
	}
}

// TrainEnsemble fits and calibrates an Ensemble. The same arguments give the same result.
func TrainEnsemble(ctx context.Context, data *Data, settings Settings, seed uint64) (*Ensemble, error) {
	var s Scratch
	e, targets, err := prepareEnsemble(&s, data, settings.LSTM.Shape.Steps)
	if err != nil {
		return nil, err
	}
	trainedOn, rng := withoutHoldout(targets), rand.New(rand.NewPCG(seed, 0))
	settings = suit(settings, len(e.Inputs)+len(s.changing), len(trainedOn))
	if e.LSTM, err = lstm.TrainOn(ctx, s.series, s.answers(), trainedOn, slices.Clone(s.watched), settings.LSTM, rng); err != nil {
		return nil, err
	}
	s.points.Gather(s.actual, trainedOn)
	settings.RBM.Unseen = s.unseenByRBM()
	if e.RBM, err = rbm.TrainToInfer(ctx, s.points, s.watched, settings.RBM, rng); err != nil {
		return nil, err
	}
	s.points.Gather(s.shown, trainedOn)
	blank(s.points, s.unseenByKMeans())
	if e.KMeans, err = kmeans.Train(ctx, s.points, settings.KMeans, rng); err != nil {
		return nil, err
	}
	e.calibrate(&s, targets, e.expect)
	return validated(e)
}

// withoutHoldout leaves out every fifth block of rows, so that calibration
// also meets rows that training has not seen. Single rows would not do: their
// neighbours give them away.
func withoutHoldout(targets []int) (kept []int) {
	const longestBlock, parts = 32, 5
	block := min(longestBlock, 1+len(targets)/parts)
	for i, row := range targets {
		if i/block%parts != parts/2 {
			kept = append(kept, row)
		}
	}
	return kept
}

// suit gives wide tables more room and more time than a JVM's signals need, and
// keeps a few rows from each having a centroid to itself.
func suit(s Settings, width, rows int) Settings {
	const narrow, rowsPerCluster = 32, 12
	if width > narrow {
		s.LSTM.Schedule.MaxUpdates *= 9
		s.RBM.Schedule.MaxUpdates *= 3
		s.RBM.Hidden *= 2
		s.KMeans.K *= 3
	}
	s.KMeans.K = min(s.KMeans.K, 1+rows/rowsPerCluster)
	return s
}

// Lookback is the length of the LSTM's input.
func (e *Ensemble) Lookback() int { return e.LSTM.Shape.Steps }

// Score lets the voters decide together, so that one alone must be very sure to carry the vote.
func (e *Ensemble) Score(s *Scratch, rows matrix.Dense, subjects []Subject, vote Vote) []Score {
	return e.score(s, rows, subjects, vote, e.expect)
}

// An expecter fills s.expected with what each algorithm expects of the target
// rows, scaled, with a column for each watched input.
type expecter func(s *Scratch, targets []int)

func (e *Ensemble) expect(s *Scratch, targets []int) {
	s.expected[LSTM] = e.LSTM.Predict(&s.lstm, s.series, targets)
	for i, row := range targets {
		for w, j := range s.watched {
			if e.Inputs[j].Harm == Change {
				s.expected[LSTM].Row(i)[w] += persistence * s.shown.Row(row - 1)[j]
			}
		}
	}
	s.expected[RBM] = e.RBM.Infer(&s.rbm, s.describePoints(targets, s.unseenByRBM()), s.watched)
	s.expected[KMeans] = e.KMeans.Infer(&s.kmeans, s.describePoints(targets, s.unseenByKMeans()), s.watched, s.changing...)
}

func (e *Ensemble) score(s *Scratch, rows matrix.Dense, subjects []Subject, vote Vote, expect expecter) []Score {
	s.begin(len(subjects), rows.Rows/max(len(subjects), 1)-1, len(e.Inputs))
	e.scale(s, rows, s.targets)
	expect(s, s.targets)
	for i, subject := range subjects {
		e.scoreDeviations(s, i, subject, vote)
		overload := e.overload(rows.Row(s.targets[i]))
		for _, j := range s.watched {
			in, scale, expected := &e.Inputs[j], &e.Scales[j], &s.scores[i].Expected[j]
			if *expected = clamp(in.expand(scale.Centre+scale.Spread**expected), scale.Low, scale.High); in.FollowsLoad {
				*expected *= overload
			}
		}
	}
	return s.scores
}

// scoreDeviations scores subject i. An algorithm's score is the Euclidean length
// of its deviations, each in units of its tolerance. The vote is their mean. But
// a rise that one voter can account for, as a job's is by the mode that it is in,
// is probably no fault, so in the combined score the lowest voice counts for half.
func (e *Ensemble) scoreDeviations(s *Scratch, i int, subject Subject, vote Vote) {
	weight := subject.Smoother.advance(e, int(AlgorithmCount)*len(s.changing), subject.Time)
	score, tracks := &s.scores[i], subject.Smoother.tracks
	actual, shown := s.actual.Row(s.targets[i]), s.shown.Row(s.targets[i])
	var shares, squares, changeSquares [AlgorithmCount]float32
	for a := range AlgorithmCount {
		shares[a] = vote.share(a)
	}
	var riseSquare, change float32
	for w, j := range s.watched {
		harm, lowest := e.Inputs[j].Harm, float32(math.MaxFloat32)
		for a := range AlgorithmCount {
			expected, tolerance := s.expected[a].Data[i*s.expected[a].Cols+w], e.Tolerances[a][j]*vote.Threshold
			deviation := harm.deviation(actual[j], expected) / tolerance
			if harm == Change {
				expected += tracks[0].offset
				deviation = tracks[0].follow(surprise(actual[j], shown[j], expected), tolerance, weight)
				changeSquares[a], tracks = changeSquares[a]+deviation*deviation, tracks[1:]
			}
			if vote.Voters[a] {
				lowest = min(lowest, deviation)
			}
			squares[a] += deviation * deviation
			score.Inputs[j] += shares[a] * deviation
			score.Expected[j] += shares[a] * expected
		}
		if harm == Rise {
			rise := (score.Inputs[j] + lowest) / 2
			riseSquare += rise * rise
		}
	}
	for a := range AlgorithmCount {
		score.ByAlgorithm[a], change = root(squares[a]), change+shares[a]*root(changeSquares[a])
	}
	score.Combined = root(riseSquare + change*change)
}

// Validate checks every size against the others, and every number for being finite.
func (e *Ensemble) Validate() error {
	var r roles
	r.assign(e.Inputs)
	if err := e.validate(r.seriesWidth(), len(e.Inputs), len(e.Inputs)); err != nil {
		return err
	}
	if !slices.Equal(e.LSTM.Heads, r.watched) {
		return errors.New("lstm: it does not predict each watched input")
	}
	for a, tolerances := range e.Tolerances {
		if err := e.validateTolerances(Algorithm(a), tolerances); err != nil {
			return err
		}
	}
	return nil
}
