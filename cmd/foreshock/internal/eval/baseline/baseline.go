// Package baseline holds the two methods that the LSTM paper compares itself
// with. They serve evaluation only, and their thresholds need labels.
package baseline

import (
	"math"

	"github.com/foreshock/foreshock/detectors/matrix"
	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/topology"
)

// Scorer gives each sample a score, on a scale where 1 is a fair first guess
// at a threshold.
type Scorer func([]sample.Sample) []float32

// table returns the given features of JVM samples, or all series of custom
// ones, with absent values as zero.
func table(samples []sample.Sample, features []sample.Feature, width int) matrix.Dense {
	m := matrix.New(len(samples), width)
	for i := range samples {
		s, row := &samples[i], m.Row(i)
		for j := range row {
			switch {
			case s.Entity.Kind == topology.Custom && j < len(s.Custom):
				row[j] = float32(s.Custom[j].Value)
			case j < len(features) && s.Values.Has(features[j]):
				row[j] = float32(s.Values[features[j]])
			}
		}
	}
	return m
}

// scaler returns a function that tabulates samples with each column's healthy
// range mapped to 0..1.
func scaler(healthy []sample.Sample, features []sample.Feature) func([]sample.Sample) matrix.Dense {
	width := len(features)
	if healthy[0].Entity.Kind == topology.Custom {
		width = len(healthy[0].Custom)
	}
	low, high := make([]float32, width), make([]float32, width)
	for at, x := range table(healthy, features, width).Data {
		if j := at % width; at < width {
			low[j], high[j] = x, x
		} else {
			low[j], high[j] = min(low[j], x), max(high[j], x)
		}
	}
	return func(samples []sample.Sample) matrix.Dense {
		m := table(samples, features, width)
		for at := range m.Data {
			j := at % width
			if m.Data[at] -= low[j]; high[j] > low[j] {
				m.Data[at] /= high[j] - low[j]
			}
		}
		return m
	}
}

// TrainFixed returns fixed thresholds on CPU, old generation and threads: a
// sample scores 1 when any of them is at its healthy peak.
func TrainFixed(healthy []sample.Sample) Scorer {
	scale := scaler(healthy, []sample.Feature{sample.CPU, sample.OldUsed, sample.Threads})
	return func(samples []sample.Sample) []float32 {
		rows, scores := scale(samples), make([]float32, len(samples))
		for at, x := range rows.Data {
			scores[at/rows.Cols] = max(scores[at/rows.Cols], x)
		}
		return scores
	}
}

func manhattan(a, b []float32) (sum float32) {
	for i := range a {
		sum += float32(math.Abs(float64(a[i] - b[i])))
	}
	return sum
}
