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

// LoadModel returns the group's model, or nil if there is none.
func (s *Store) LoadModel(ctx context.Context, g topology.Group) (*Model, error) {
	return loadOrInherit(ctx, s.backend, g, ModelSuffix, DecodeModel)
}

// LoadPreviousModel returns the model that the group's latest one replaced, or
// nil if there is none.
func (s *Store) LoadPreviousModel(ctx context.Context, g topology.Group) (*Model, error) {
	// A model of the group's own did not replace the inherited previous one.
	if own, err := s.hasOwnModel(ctx, g); own || err != nil {
		return load(ctx, s.backend, stem(g)+PreviousSuffix, DecodeModel)
	}
	return loadOrInherit(ctx, s.backend, g, PreviousSuffix, DecodeModel)
}

// SaveModel stores m for its group, and keeps the model that it replaces, which may be an inherited one.
func (s *Store) SaveModel(ctx context.Context, m *Model) error {
	previous, err := s.LoadModel(ctx, m.Group)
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
		err = save(ctx, s.backend, m.Group, PreviousSuffix, previous, EncodeModel, DecodeModel)
	}
	return errors.Join(err, write(ctx, s.backend, stem(m.Group)+ModelSuffix, m, EncodeModel, DecodeModel))
}

// EncodeModel returns the content of m's file.
func EncodeModel(m *Model) ([]byte, error) {
	p := m.Detector.Structure()
	shape := p.LSTM.Shape
	w := wireModel{
		Key: encodeKey(m.Group), Step: int64(m.Step), From: m.From.UnixMilli(), To: m.To.UnixMilli(), Samples: m.Samples,

		Load:   (*wireLoad)(p.Load),
		LSTM:   wireLSTM{Steps: shape.Steps, Layers: shape.Layers, Cells: shape.Cells, Heads: p.LSTM.Heads, Weights: p.LSTM.Weights},
		RBM:    wireRBM{Visible: p.RBM.Visible, Hidden: p.RBM.Hidden, Gaussian: p.RBM.Gaussian, Weights: p.RBM.Weights},
		KMeans: wireKMeans{K: p.KMeans.K, Dimensions: p.KMeans.Dimensions, Centroids: p.KMeans.Centroids},
	}
	for j, in := range p.Inputs {
		s := p.Scales[j]
		w.Inputs = append(w.Inputs, wireInput{in.Name, uint8(in.Harm), in.Slack, in.FollowsLoad, s.Centre, s.Spread, s.Low, s.High})
	}
	switch d := m.Detector.(type) {
	case *detectors.Ensemble:
		w.LSTM.Tolerances, w.RBM.Tolerances, w.KMeans.Tolerances = d.Tolerances[detectors.LSTM], d.Tolerances[detectors.RBM], d.Tolerances[detectors.KMeans]
	case *detectors.Published:
		w.LSTM.Tolerances, w.Published = d.Thresholds, &wirePublished{wireMotion(d.Motion), d.Moving, wireBand(d.Energy), d.Nearest, d.Farthest}
	default:
		return nil, fmt.Errorf("there is no stored form of a %T", d)
	}
	return seal(modelFormat, &w)
}

// DecodeModel reads the content of a model file. What it returns is safe to
// score with.
func DecodeModel(content []byte) (*Model, error) {
	var w wireModel
	if err := unseal(content, modelFormat, &w); err != nil {
		return nil, err
	}
	d := w.detector()
	if err := d.Validate(); err != nil {
		return nil, damaged(err)
	}
	if w.Step <= 0 {
		return nil, damaged(fmt.Errorf("its step is %v", time.Duration(w.Step)))
	}
	return &Model{
		Group: w.Key.decode(), Detector: d, Step: time.Duration(w.Step),
		From: time.UnixMilli(w.From).UTC(), To: time.UnixMilli(w.To).UTC(), Samples: w.Samples,
	}, nil
}

func (w *wireModel) detector() detectors.Detector {
	parts := detectors.Parts{
		Load: (*detectors.Load)(w.Load),
		LSTM: &lstm.Network{
			Shape:  lstm.Shape{Steps: w.LSTM.Steps, Layers: w.LSTM.Layers, Cells: w.LSTM.Cells},
			Inputs: len(w.Inputs), Heads: w.LSTM.Heads, Weights: w.LSTM.Weights,
		},
		RBM:    &rbm.Machine{Visible: w.RBM.Visible, Hidden: w.RBM.Hidden, Gaussian: w.RBM.Gaussian, Weights: w.RBM.Weights},
		KMeans: &kmeans.Clusters{K: w.KMeans.K, Dimensions: w.KMeans.Dimensions, Centroids: w.KMeans.Centroids},
	}
	for _, in := range w.Inputs {
		parts.Inputs = append(parts.Inputs, detectors.Input{Name: in.Name, Harm: detectors.Harm(in.Harm), Slack: in.Slack, FollowsLoad: in.FollowsLoad})
		parts.Scales = append(parts.Scales, detectors.Scale{Centre: in.Centre, Spread: in.Spread, Low: in.Low, High: in.High})
	}
	if p := w.Published; p != nil {
		return &detectors.Published{
			Parts: parts, Thresholds: w.LSTM.Tolerances, Motion: kmeans.Motion(p.Motion), Moving: p.Moving,
			Energy: detectors.Band(p.Energy), Nearest: p.Nearest, Farthest: p.Farthest,
		}
	}
	return &detectors.Ensemble{Parts: parts, Tolerances: [detectors.AlgorithmCount][]float32{w.LSTM.Tolerances, w.RBM.Tolerances, w.KMeans.Tolerances}}
}
