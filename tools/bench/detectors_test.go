//go:build unix

package main

import (
	"fmt"
	"math/rand/v2"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/foreshock/foreshock/detectors"
	"github.com/foreshock/foreshock/detectors/kmeans"
	"github.com/foreshock/foreshock/detectors/lstm"
	"github.com/foreshock/foreshock/detectors/matrix"
	"github.com/foreshock/foreshock/detectors/rbm"
)

// timed runs work, which does so many operations, and reports the CPU time of one.
func timed(b *testing.B, operations int, work func()) {
	used := func() int64 {
		var usage syscall.Rusage
		require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
		return usage.Utime.Nano() + usage.Stime.Nano()
	}
	start := used()
	for b.Loop() {
		work()
	}
	b.ReportMetric(float64(used()-start)/float64(b.N*operations), cpuTime)
}

// shape is a set of detectors and the size of what they learn from.
type shape struct {
	name string
	detectors.Settings
	rows, inputs, heads int
}

func eachShape(b *testing.B, run func(b *testing.B, s shape, data matrix.Dense)) {
	for _, s := range []shape{
		{"published", detectors.PublishedSettings(), 45_801, 12, 3},
		{"container", detectors.EnsembleSettings(), 4000, 3, 3},
		{"jvm", detectors.EnsembleSettings(), 4000, 10, 10},
		{"table", detectors.EnsembleSettings(), 4000, 38, 38},
	} {
		b.Run(s.name, func(b *testing.B) { run(b, s, series(s.rows, s.inputs)) })
	}
}

func between(from, to int) (numbers []int) {
	for i := from; i < to; i++ {
		numbers = append(numbers, i)
	}
	return numbers
}

func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

func (s shape) trainLSTM(b *testing.B, data matrix.Dense) *lstm.Network {
	n, err := lstm.Train(b.Context(), data, between(s.LSTM.Shape.Steps, data.Rows), between(0, s.heads), s.LSTM, seeded())
	require.NoError(b, err)
	return n
}

func BenchmarkPredict(b *testing.B) {
	eachShape(b, func(b *testing.B, s shape, data matrix.Dense) {
		n, steps := s.trainLSTM(b, data.Slice(0, 100)), s.LSTM.Shape.Steps
		for _, batch := range []int{1, 50, 1000} {
			b.Run(fmt.Sprint(batch), func(b *testing.B) {
				scratch, targets := new(lstm.Scratch), between(steps, steps+batch)
				timed(b, batch, func() { n.Predict(scratch, data, targets) })
			})
		}
	})
}

// BenchmarkExpect is the RBM's and k-means' share of scoring a row.
func BenchmarkExpect(b *testing.B) {
	eachShape(b, func(b *testing.B, s shape, data matrix.Dense) {
		machine, err := rbm.Train(b.Context(), data, between(0, 100), s.RBM, seeded())
		require.NoError(b, err)
		clusters, err := kmeans.Train(b.Context(), data.Slice(0, 100), s.KMeans, seeded())
		require.NoError(b, err)
		for _, batch := range []int{1, 50} {
			points := data.Slice(0, batch)
			b.Run(fmt.Sprint("rbm/", batch), func(b *testing.B) {
				var scratch rbm.Scratch
				timed(b, batch, func() { machine.Reconstruct(&scratch, points) })
			})
			b.Run(fmt.Sprint("kmeans/", batch), func(b *testing.B) {
				var scratch kmeans.Scratch
				timed(b, batch, func() { clusters.Nearest(&scratch, points) })
			})
		}
	})
}

func BenchmarkTrainLSTM(b *testing.B) {
	eachShape(b, func(b *testing.B, s shape, data matrix.Dense) {
		timed(b, 1, func() { s.trainLSTM(b, data) })
	})
}

func BenchmarkTrainRBM(b *testing.B) {
	eachShape(b, func(b *testing.B, s shape, data matrix.Dense) {
		rows := between(0, data.Rows)
		timed(b, 1, func() {
			_, err := rbm.Train(b.Context(), data, rows, s.RBM, seeded())
			require.NoError(b, err)
		})
	})
}

func BenchmarkTrainKMeans(b *testing.B) {
	eachShape(b, func(b *testing.B, s shape, data matrix.Dense) {
		if s.KMeans.Elbow {
			data = series(3600, 6)
		}
		timed(b, 1, func() {
			_, err := kmeans.Train(b.Context(), data, s.KMeans, seeded())
			require.NoError(b, err)
		})
	})
}
