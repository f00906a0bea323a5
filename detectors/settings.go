package detectors

import (
	"github.com/foreshock/foreshock/detectors/descent"
	"github.com/foreshock/foreshock/detectors/kmeans"
	"github.com/foreshock/foreshock/detectors/lstm"
	"github.com/foreshock/foreshock/detectors/rbm"
)

// Settings says what to train.
type Settings struct {
	LSTM   lstm.Settings
	RBM    rbm.Settings
	KMeans kmeans.Settings
	Papers *PaperSettings // nil in the default form
}

// PaperSettings is what only the published form has. Where none of the named
// inputs exists, all inputs take their place.
type PaperSettings struct {
	Predicted []string // the inputs that get an LSTM head
	Moving    []string // the inputs whose motion is clustered
	Motion    kmeans.Motion
}

// DefaultSettings returns the settings that measure best.
func DefaultSettings() Settings {
	schedule := descent.Schedule{Epochs: 40, MaxUpdates: 1500, Batch: 32, Rate: 0.01, Anneal: true}
	return Settings{
		LSTM:   lstm.Settings{Shape: lstm.Shape{Steps: 4, Layers: 1, Cells: 16}, Schedule: schedule},
		RBM:    rbm.Settings{Hidden: 32, Gaussian: true, Schedule: schedule},
		KMeans: kmeans.Settings{K: 32},
	}
}

// forWidth gives wide tables more room and more time than a JVM's dozen signals need.
func (s Settings) forWidth(width int) Settings {
	const narrow = 24
	if s.Papers == nil && width > narrow {
		s.LSTM.Schedule.MaxUpdates *= 3
		s.RBM.Schedule.MaxUpdates *= 3
		s.RBM.Hidden *= 2
		s.KMeans.K *= 3
	}
	return s
}

// PublishedSettings returns the papers' settings.
func PublishedSettings() Settings {
	return Settings{
		LSTM: lstm.Settings{
			Shape:    lstm.Shape{Steps: 4, Layers: 2, Cells: 8},
			Schedule: descent.Schedule{Epochs: 20, Batch: 8, Rate: 0.001},
		},
		RBM:    rbm.Settings{Schedule: descent.Schedule{Epochs: 20, Batch: 10, Rate: 0.01}},
		KMeans: kmeans.Settings{K: 10, Elbow: true},
		Papers: &PaperSettings{
			Predicted: []string{"cpu", "old_used", "threads"},
			Moving:    []string{"cpu", "heap_used", "memory_working_set"},
			Motion:    kmeans.Motion{Difference: 1, Smooth: 3, Lags: 5},
		},
	}
}
