package detectors

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/foreshock/foreshock/detectors/lstm"
	"github.com/foreshock/foreshock/detectors/matrix"
)

// FormerEnsemble is an Ensemble as version 1 of the stored format has it. It
// cannot score, only be migrated.
//
// Its scales are of values that are not compressed, and are net of their cost of
// load. Its LSTM predicts every input from the rows before. A centroid is a row,
// followed by the latest move of each input in which any change counts.
type FormerEnsemble struct {
	Parts
	Costs      NetOfLoad
	Tolerances [AlgorithmCount][]float32
}

// Validate reports whether an ensemble read from a file is safe to migrate.
func (f *FormerEnsemble) Validate() error {
	var r roles
	r.assign(f.Inputs)
	width := len(f.Inputs)
	if err := f.validate(width, width+len(r.changing), width+len(r.changing)); err != nil {
		return err
	}
	if !slices.Equal(f.LSTM.Heads, upTo(width)) {
		return errors.New("lstm: it does not predict every input")
	}
	if err := f.Costs.validate(&f.Parts); err != nil {
		return err
	}
	for a, tolerances := range f.Tolerances {
		if err := f.validateTolerances(Algorithm(a), tolerances); err != nil {
			return err
		}
	}
	return nil
}

// SuccessorInputs returns its inputs with slacks of today's meaning. A former
// slack was the whole rise that mattered at the healthy peak.
func (f *FormerEnsemble) SuccessorInputs() []Input {
	const leastKept = 0.25
	inputs := slices.Clone(f.Inputs)
	_, high := f.bounds()
	for j := range inputs {
		if in := &inputs[j]; in.Harm == Rise {
			in.Slack = max(in.Slack-RelativeSlack*max(high[j], 0), leastKept*in.Slack)
		}
	}
	return inputs
}

// Migrate trains an Ensemble on made-up rows like those that f learned from, and
// always gives the same result. f must be valid. inputs are SuccessorInputs, in
// which the caller may change names, slacks and what follows load.
func (f *FormerEnsemble) Migrate(ctx context.Context, inputs []Input) (*Ensemble, error) {
	const seed = 1
	data := f.recall(rand.New(rand.NewPCG(seed, 0)))
	if data.Inputs = inputs; f.Load != nil {
		data.Load = inputs[f.Load.Input].Name
	}
	e, err := TrainEnsemble(ctx, data, EnsembleSettings(), seed)
	if err != nil {
		return nil, err
	}
	// Real series have spikes that made-up ones lack, and where any change counts
	// the tolerance is all that keeps those from being warned of.
	for a := range AlgorithmCount {
		for j, in := range inputs {
			if in.Harm == Change {
				e.Tolerances[a][j] = max(e.Tolerances[a][j], f.Tolerances[a][j]*f.Scales[j].Spread/e.Scales[j].Spread)
			}
		}
	}
	return validated(e)
}

// recall makes up healthy rows, in short runs that each begin near a centroid. An
// input in which any change counts moves on from there as the LSTM predicts.
func (f *FormerEnsemble) recall(rng *rand.Rand) *Data {
	const runs, length = 768, 8
	width, steps := len(f.Inputs), f.LSTM.Shape.Steps
	aroundCentroid, aroundPrediction := f.scatter(KMeans), f.scatter(LSTM)
	draw := func(j int, mean float32, scatter []float32) float32 {
		s := f.Scales[j]
		return clamp(orZero(mean)+scatter[j]*float32(rng.NormFloat64()), s.apply(s.Low), s.apply(s.High))
	}

	// The bounds are runs of one row, so they give the ranges and teach nothing else.
	low, high := f.bounds()
	data := &Data{Rows: matrix.Dense{Rows: 2 + runs*length, Cols: width, Data: slices.Concat(low, high)}, Runs: []int{1, 1}}
	var scratch lstm.Scratch
	scaled := matrix.New(steps+length, width)
	for run := range runs {
		centroid := f.KMeans.Centroid(run % f.KMeans.K)
		for j := range width {
			scaled.Data[j] = draw(j, centroid[j], aroundCentroid)
		}
		for i := 1; i < scaled.Rows; i++ {
			row := scaled.Row(i)
			if copy(row, scaled.Row(0)); i < steps {
				continue
			}
			predicted := f.LSTM.Predict(&scratch, scaled, []int{i}).Row(0)
			for j, in := range f.Inputs {
				switch in.Harm {
				case Change:
					row[j] = draw(j, predicted[j], aroundPrediction)
				case Rise:
					row[j] = draw(j, centroid[j], aroundCentroid)
				case Harmless:
				}
			}
			data.Rows.Data = append(data.Rows.Data, f.unscale(row, low, high)...)
		}
		data.Runs = append(data.Runs, length)
	}
	return data
}

// scatter returns, per input and in scaled units, the standard deviation of healthy
// rows around what an algorithm expected. It undoes the calibration, in which
//
//	tolerance = factor * (usual deviation + least tolerance + slack)
func (f *FormerEnsemble) scatter(a Algorithm) []float32 {
	const (
		formerLeastTolerance = 0.1
		usualDeviation       = 1.5 // standard deviations
		// Context had no deviations. This much fills the space between centroids.
		ofContext = 0.3
	)
	floor := func(j int) float32 { return formerLeastTolerance + f.Inputs[j].Slack/f.Scales[j].Spread }
	factor := float32(math.MaxFloat32) // which the calmest input gives away
	for j, tolerance := range f.Tolerances[a] {
		factor = max(1, min(factor, tolerance/floor(j)))
	}
	scatter := make([]float32, len(f.Inputs))
	for j, in := range f.Inputs {
		if scatter[j] = max(0, f.Tolerances[a][j]/factor-floor(j)) / usualDeviation; in.Harm == Harmless {
			scatter[j] = ofContext
		}
	}
	return scatter
}

// bounds returns each input's healthy range, with its cost of load.
func (f *FormerEnsemble) bounds() (low, high []float32) {
	for _, s := range f.Scales {
		low, high = append(low, s.Low), append(high, s.High)
	}
	f.addCosts(low)
	f.addCosts(high)
	return low, high
}

// unscale returns a row in the inputs' own units, and within bounds in spite of rounding.
func (f *FormerEnsemble) unscale(scaled, low, high []float32) []float32 {
	row := make([]float32, len(scaled))
	for j, s := range f.Scales {
		row[j] = s.Centre + s.Spread*scaled[j]
	}
	f.addCosts(row)
	for j := range row {
		row[j] = clamp(row[j], low[j], high[j])
	}
	return row
}

func (f *FormerEnsemble) addCosts(row []float32) {
	for j, in := range f.Inputs {
		if f.Load != nil && in.FollowsLoad {
			row[j] = max(0, row[j]+f.Costs[j]*row[f.Load.Input])
		}
	}
}
