package detectors

import (
	"gonum.org/v1/gonum/mat"

	"github.com/foreshock/foreshock/detectors/matrix"
	"github.com/foreshock/foreshock/internal/kernel"
	"github.com/foreshock/foreshock/internal/nan"
)

// Baseline is an Ensemble with something plainer in the place of all three
// algorithms, to measure what they add. It cannot be stored.
type Baseline struct {
	Ensemble
	weights matrix.Dense // from a row of the LSTM's input to the watched inputs
	bias    []float32
}

// TrainRange returns the Baseline that always expects the healthy mean.
func TrainRange(data *Data) (*Baseline, error) { return trainBaseline(data, false) }

// TrainLinear returns the Baseline that expects a linear function of the latest
// row of what the LSTM reads.
func TrainLinear(data *Data) (*Baseline, error) { return trainBaseline(data, true) }

func trainBaseline(data *Data, linear bool) (*Baseline, error) {
	var s Scratch
	e, targets, err := prepareEnsemble(&s, data, EnsembleSettings().LSTM.Shape.Steps)
	if err != nil {
		return nil, err
	}
	b := &Baseline{Ensemble: *e, weights: matrix.New(s.series.Cols, len(s.watched)), bias: make([]float32, len(s.watched))}
	for w, j := range s.watched {
		if linear {
			if err := b.fit(&s, withoutHoldout(targets), w, j); err != nil {
				return nil, err
			}
		}
	}
	b.calibrate(&s, targets, b.expect)
	return b, nil
}

// fit sets the weights of input j, the w-th that is watched, by ridge regression.
func (b *Baseline) fit(s *Scratch, targets []int, w, j int) error {
	width := s.series.Cols
	x, moment, gram := mat.NewVecDense(width+1, nil), mat.NewVecDense(width+1, nil), mat.NewSymDense(width+1, nil)
	for k := range width + 1 {
		gram.SetSym(k, k, 1)
	}
	x.SetVec(width, 1)
	for _, row := range targets {
		if y := s.actual.Row(row)[j]; !nan.Is(y) {
			for k, value := range s.series.Row(row - 1) {
				x.SetVec(k, float64(value))
			}
			gram.SymRankOne(gram, 1, x)
			moment.AddScaledVec(moment, float64(y), x)
		}
	}
	if err := x.SolveVec(gram, moment); err != nil {
		return err
	}
	for k := range width {
		b.weights.Row(k)[w] = float32(x.AtVec(k))
	}
	b.bias[w] = float32(x.AtVec(width))
	return nil
}

func (b *Baseline) expect(s *Scratch, targets []int) {
	s.points.Resize(len(targets), s.series.Cols)
	for i, row := range targets {
		copy(s.points.Row(i), s.series.Row(row-1))
	}
	s.fitted.Resize(len(targets), len(s.watched))
	kernel.Affine(s.fitted, s.points, b.weights, b.bias)
	s.expected = [AlgorithmCount]matrix.Dense{s.fitted, s.fitted, s.fitted}
}

// Lookback is that of an Ensemble, so that the two score the same rows.
func (*Baseline) Lookback() int { return EnsembleSettings().LSTM.Shape.Steps }

// Score scores as an Ensemble does.
func (b *Baseline) Score(s *Scratch, rows matrix.Dense, subjects []Subject, vote Vote) []Score {
	return b.score(s, rows, subjects, vote, b.expect)
}

// CanReplace refuses what an Ensemble would.
func (b *Baseline) CanReplace(inService Detector) error {
	if incumbent, ok := inService.(*Baseline); ok {
		return b.Ensemble.CanReplace(&incumbent.Ensemble)
	}
	return nil
}

// Validate has nothing to check, since a Baseline never comes from a file.
func (*Baseline) Validate() error { return nil }
