// Package baseline holds the two methods that the LSTM paper compares itself
// with. They serve evaluation only, and their thresholds need labels.
package baseline

import (
	"math"

	"github.com/foreshock/foreshock/internal/kernel"
	"github.com/foreshock/foreshock/internal/sample"
)

// Scorer gives each sample a score, on a scale where 1 is a fair first guess
// at a threshold.
type Scorer func([]sample.Sample) []float32

// table returns the given features of JVM samples, or all series of custom
// ones, with absent values as zero.
func table(samples []sample.Sample, features []sample.Feature, width int) kernel.Matrix {
	m := kernel.NewMatrix(len(samples), width)
	for i := range samples {
		s, row := &samples[i], m.Row(i)
		for j := range row {
			switch {
			case s.Entity.Kind == sample.Custom && j < len(s.Extra):
				row[j] = float32(s.Extra[j].Value)
			case j < len(features) && s.Values.Has(features[j]):
				row[j] = float32(s.Values[features[j]])
			}
		}
	}
	return m
}

// scaler returns a function that tabulates samples with each column's healthy
// range mapped to 0..1.
func scaler(healthy []sample.Sample, features []sample.Feature) func([]sample.Sample) kernel.Matrix {
	width := len(features)
	if healthy[0].Entity.Kind == sample.Custom {
		width = len(healthy[0].Extra)
	}
	low, high := make([]float32, width), make([]float32, width)
	for at, x := range table(healthy, features, width).Data {
		if j := at % width; at < width {
			low[j], high[j] = x, x
		} else {
			low[j], high[j] = min(low[j], x), max(high[j], x)
		}
	}
	return func(samples []sample.Sample) kernel.Matrix {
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
