package modelstore

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/foreshock/foreshock/detectors"
	"github.com/foreshock/foreshock/detectors/kmeans"
	"github.com/foreshock/foreshock/detectors/lstm"
	"github.com/foreshock/foreshock/detectors/rbm"
	"github.com/foreshock/foreshock/topology"
)

// The endings of the files that hold a Model.
const (
	ModelSuffix    = ".model.msgpack"
	PreviousSuffix = ".previous.msgpack" // the model that the latest one replaced
)

// Model is a group's detector, and what that was trained on.
type Model struct {
	Group    topology.Group
	Detector detectors.Detector // required: an Ensemble or a Published
	Step     time.Duration      // required: the time between the samples that it was trained on
	From, To time.Time          // the first and the last of them
	Samples  int
}

// Same reports whether two models, either of which may be nil, came from the same training.
func (m *Model) Same(other *Model) bool {
	if m == nil || other == nil {
		return m == other
	}
	return m.From.Equal(other.From) && m.To.Equal(other.To) && m.Samples == other.Samples &&
		slices.Equal(m.Detector.Structure().LSTM.Weights, other.Detector.Structure().LSTM.Weights)
}

// LoadModel returns the group's model, or nil if there is none. One of an earlier
// format version is migrated in memory, and its file stays as it is.
func (s *Store) LoadModel(ctx context.Context, g topology.Group) (*Model, error) {
	return loadOrInherit(ctx, s.backend, g, ModelSuffix, s.modelDecoder(ctx))
}

// LoadPreviousModel returns the model that the group's latest one replaced, or
// nil if there is none.
func (s *Store) LoadPreviousModel(ctx context.Context, g topology.Group) (*Model, error) {
	// A model of the group's own did not replace the inherited previous one.
	if own, err := s.hasOwnModel(ctx, g); own || err != nil {
		m, err := load(ctx, s.backend, stem(g)+PreviousSuffix, s.modelDecoder(ctx))
		if m != nil {
			m.passTo(g) // it may be a copy of the inherited one
		}
		return m, err
	}
	return loadOrInherit(ctx, s.backend, g, PreviousSuffix, s.modelDecoder(ctx))
}

// SaveModel stores m for its group, and keeps the model that it replaces, which may be an inherited one.
func (s *Store) SaveModel(ctx context.Context, m *Model) error {
	var replaced []byte
	previous, err := loadOrInherit(ctx, s.backend, m.Group, ModelSuffix, func(content []byte) (*Model, error) {
		replaced = content
		return decodeModel(ctx, content, &s.migrations)
	})
	if err != nil {
		return err
	}
	if previous.Same(m) {
		if own, err := s.hasOwnModel(ctx, m.Group); own || err != nil {
			return err
		}
	}
	// In this order a crash loses neither, and trouble with the old one does not hold up the new.
	if previous != nil {
		// Its file is copied, so that the release that wrote it can still roll back to it.
		asItWas := func(*Model) ([]byte, error) { return replaced, nil }
		err = save(ctx, s.backend, m.Group, PreviousSuffix, previous, asItWas, s.modelDecoder(ctx))
	}
	return errors.Join(err, write(ctx, s.backend, stem(m.Group)+ModelSuffix, m, EncodeModel, DecodeModel))
}

// EncodeModel returns the content of m's file.
func EncodeModel(m *Model) ([]byte, error) {
	p := m.Detector.Structure()
	shape := p.LSTM.Shape
	w := wireModel{
		Key: encodeKey(m.Group), Step: int64(m.Step), From: m.From.UnixMilli(), To: m.To.UnixMilli(), Samples: m.Samples,

		LSTM:   wireLSTM{Steps: shape.Steps, Layers: shape.Layers, Cells: shape.Cells, Heads: p.LSTM.Heads, Weights: p.LSTM.Weights},
		RBM:    wireRBM{Visible: p.RBM.Visible, Hidden: p.RBM.Hidden, Gaussian: p.RBM.Gaussian, Weights: p.RBM.Weights},
		KMeans: wireKMeans{K: p.KMeans.K, Dimensions: p.KMeans.Dimensions, Centroids: p.KMeans.Centroids},
	}
	if p.Load != nil {
		w.Load = &wireLoad{Input: p.Load.Input, Peak: p.Load.Peak}
	}
	for j, in := range p.Inputs {
		s := p.Scales[j]
		w.Inputs = append(w.Inputs, wireInput{in.Name, uint8(in.Harm), in.Slack, in.FollowsLoad, s.Centre, s.Spread, s.Low, s.High})
	}
	version := 2
	switch d := m.Detector.(type) {
	case *detectors.Ensemble:
		w.LSTM.Tolerances, w.RBM.Tolerances, w.KMeans.Tolerances = d.Tolerances[detectors.LSTM], d.Tolerances[detectors.RBM], d.Tolerances[detectors.KMeans]
	case *detectors.Published:
		version = 1
		if w.Load != nil {
			w.Load.Costs = d.Costs
		}
		w.LSTM.Tolerances, w.Published = d.Thresholds, &wirePublished{wireMotion(d.Motion), d.Moving, wireBand(d.Energy), d.Nearest, d.Farthest}
	default:
		return nil, fmt.Errorf("there is no stored form of a %T", d)
	}
	return seal(modelFormat, version, &w)
}

// DecodeModel reads the content of a model file. What it returns is safe to
// score with. A default-preset model of version 1 is migrated, which takes about
// as long as a training.
func DecodeModel(content []byte) (*Model, error) {
	return decodeModel(context.Background(), content, new(migrations))
}

// IsMigrated reports whether DecodeModel migrates the model in a file's content.
func IsMigrated(content []byte) bool {
	var w wireModel
	version, err := unseal(content, modelFormat, &w)
	return err == nil && w.isFormer(version)
}

func (w *wireModel) isFormer(version int) bool { return version == 1 && w.Published == nil }

func (s *Store) modelDecoder(ctx context.Context) func([]byte) (*Model, error) {
	return func(content []byte) (*Model, error) { return decodeModel(ctx, content, &s.migrations) }
}

func decodeModel(ctx context.Context, content []byte, migrated *migrations) (*Model, error) {
	var w wireModel
	version, err := unseal(content, modelFormat, &w)
	if err != nil {
		return nil, err
	}
	if w.Step <= 0 {
		return nil, damaged(fmt.Errorf("its step is %v", time.Duration(w.Step)))
	}
	var d detectors.Detector
	if w.isFormer(version) {
		d, err = migrated.ensemble(ctx, content, &w)
	} else {
		d = w.detector()
		err = damaged(d.Validate())
	}
	if err != nil {
		return nil, err
	}
	return &Model{
		Group: w.Key.decode(), Detector: d, Step: time.Duration(w.Step),
		From: time.UnixMilli(w.From).UTC(), To: time.UnixMilli(w.To).UTC(), Samples: w.Samples,
	}, nil
}

func (w *wireModel) parts() detectors.Parts {
	parts := detectors.Parts{
		LSTM: &lstm.Network{
			Shape:  lstm.Shape{Steps: w.LSTM.Steps, Layers: w.LSTM.Layers, Cells: w.LSTM.Cells},
			Inputs: len(w.Inputs), Heads: w.LSTM.Heads, Weights: w.LSTM.Weights,
		},
		RBM:    &rbm.Machine{Visible: w.RBM.Visible, Hidden: w.RBM.Hidden, Gaussian: w.RBM.Gaussian, Weights: w.RBM.Weights},
		KMeans: &kmeans.Clusters{K: w.KMeans.K, Dimensions: w.KMeans.Dimensions, Centroids: w.KMeans.Centroids},
	}
	if w.Load != nil {
		parts.Load = &detectors.Load{Input: w.Load.Input, Peak: w.Load.Peak}
	}
	for _, in := range w.Inputs {
		parts.Inputs = append(parts.Inputs, detectors.Input{Name: in.Name, Harm: detectors.Harm(in.Harm), Slack: in.Slack, FollowsLoad: in.FollowsLoad})
		parts.Scales = append(parts.Scales, detectors.Scale{Centre: in.Centre, Spread: in.Spread, Low: in.Low, High: in.High})
	}
	return parts
}

func (w *wireModel) costs() detectors.NetOfLoad {
	if w.Load == nil {
		return nil
	}
	return w.Load.Costs
}

func (w *wireModel) tolerances() [detectors.AlgorithmCount][]float32 {
	return [...][]float32{w.LSTM.Tolerances, w.RBM.Tolerances, w.KMeans.Tolerances}
}

func (w *wireModel) detector() detectors.Detector {
	parts := w.parts()
	if p := w.Published; p != nil {
		return &detectors.Published{
			Parts: parts, Costs: w.costs(), Thresholds: w.LSTM.Tolerances, Motion: kmeans.Motion(p.Motion), Moving: p.Moving,
			Energy: detectors.Band(p.Energy), Nearest: p.Nearest, Farthest: p.Farthest,
		}
	}
	parts.LSTM.Inputs = w.lstmInputs()
	return &detectors.Ensemble{Parts: parts, Tolerances: w.tolerances()}
}

// lstmInputs is the width of what an Ensemble's LSTM reads: all but the inputs of which only a rise counts.
func (w *wireModel) lstmInputs() (width int) {
	for _, in := range w.Inputs {
		if detectors.Harm(in.Harm) != detectors.Rise {
			width++
		}
	}
	return max(width, 1)
}
