package modelstore

import (
	"fmt"
	"time"

	"github.com/foreshock/foreshock/detectors"
	"github.com/foreshock/foreshock/detectors/kmeans"
	"github.com/foreshock/foreshock/detectors/lstm"
	"github.com/foreshock/foreshock/detectors/rbm"
)

// EncodeModel returns the content of m's file.
func EncodeModel(m *Model) ([]byte, error) {
	d := m.Detectors
	shape := d.LSTM.Shape
	w := wireModel{
		Key: wireKey(m.Key), Step: int64(m.Step), From: m.From.UnixMilli(), To: m.To.UnixMilli(), Samples: m.Samples,

		Load:   (*wireLoad)(d.Load),
		LSTM:   wireLSTM{shape.Steps, shape.Layers, shape.Cells, d.LSTM.Heads, d.LSTM.Weights, d.Tolerances[detectors.LSTM]},
		RBM:    wireRBM{d.RBM.Visible, d.RBM.Hidden, d.RBM.Gaussian, d.RBM.Weights, d.Tolerances[detectors.RBM]},
		KMeans: wireKMeans{d.KMeans.K, d.KMeans.Dimensions, d.KMeans.Centroids, d.Tolerances[detectors.KMeans]},
	}
	for j, in := range d.Inputs {
		s := d.Scales[j]
		w.Inputs = append(w.Inputs, wireInput{in.Name, uint8(in.Harm), in.Slack, in.FollowsLoad, s.Centre, s.Spread, s.Low, s.High})
	}
	if p := d.Published; p != nil {
		w.Published = &wirePublished{wireMotion(p.Motion), p.Moving, wireBand(p.Energy), p.Nearest, p.Farthest}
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
	d := &detectors.Model{
		Load: (*detectors.Load)(w.Load),
		LSTM: &lstm.Network{
			Shape:  lstm.Shape{Steps: w.LSTM.Steps, Layers: w.LSTM.Layers, Cells: w.LSTM.Cells},
			Inputs: len(w.Inputs), Heads: w.LSTM.Heads, Weights: w.LSTM.Weights,
		},
		RBM:        &rbm.Machine{Visible: w.RBM.Visible, Hidden: w.RBM.Hidden, Gaussian: w.RBM.Gaussian, Weights: w.RBM.Weights},
		KMeans:     &kmeans.Clusters{K: w.KMeans.K, Dimensions: w.KMeans.Dimensions, Centroids: w.KMeans.Centroids},
		Tolerances: [detectors.Count][]float32{w.LSTM.Tolerances, w.RBM.Tolerances, w.KMeans.Tolerances},
	}
	for _, in := range w.Inputs {
		d.Inputs = append(d.Inputs, detectors.Input{Name: in.Name, Harm: detectors.Harm(in.Harm), Slack: in.Slack, FollowsLoad: in.FollowsLoad})
		d.Scales = append(d.Scales, detectors.Scale{Centre: in.Centre, Spread: in.Spread, Low: in.Low, High: in.High})
	}
	if p := w.Published; p != nil {
		d.Published = &detectors.Published{
			Motion: kmeans.Motion(p.Motion), Moving: p.Moving,
			Energy: detectors.Band(p.Energy), Nearest: p.Nearest, Farthest: p.Farthest,
		}
	}
	if err := d.Validate(); err != nil {
		return nil, damaged(err)
	}
	if w.Step <= 0 {
		return nil, damaged(fmt.Errorf("its step is %v", time.Duration(w.Step)))
	}
	return &Model{
		Key: Key(w.Key), Detectors: d, Step: time.Duration(w.Step),
		From: time.UnixMilli(w.From).UTC(), To: time.UnixMilli(w.To).UTC(), Samples: w.Samples,
	}, nil
}
