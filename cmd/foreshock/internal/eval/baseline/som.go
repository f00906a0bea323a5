package baseline

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/foreshock/foreshock/detectors/kmeans"
	"github.com/foreshock/foreshock/detectors/matrix"
	"github.com/foreshock/foreshock/internal/kernel"
	"github.com/foreshock/foreshock/internal/preset"
	"github.com/foreshock/foreshock/internal/sample"
)

const (
	side         = 32 // of the square of neurons
	radius       = 4  // of the neighbourhood that learns with the winner
	learningRate = 0.7
	updates      = 20_000
	usualArea    = 0.85 // the quantile that scores 1
)

// TrainMap returns a self-organising map (UBL). Healthy samples pull neurons
// together, so a sample scores by how far its winning neuron is from that
// neuron's neighbours.
func TrainMap(healthy []sample.Sample) Scorer {
	scale := scaler(healthy, preset.PublishedFeatures)
	rows, rng := scale(healthy), rand.New(rand.NewPCG(1, 0))
	// A neuron is a column, so that one kernel call gives all their distances.
	weights, distances := matrix.New(rows.Cols, side*side), matrix.New(1, side*side)
	for i := range weights.Data {
		weights.Data[i] = rng.Float32()
	}
	for range updates {
		at := rng.IntN(rows.Rows)
		kernel.SquaredDistances(distances, rows.Slice(at, at+1), weights)
		around(slices.Index(distances.Data, slices.Min(distances.Data)), radius, func(neuron, squaredGap int) {
			pull := float32(learningRate * math.Exp(-2*float64(squaredGap)/(radius*radius)))
			for j, x := range rows.Row(at) {
				weights.Row(j)[neuron] += pull * (x - weights.Row(j)[neuron])
			}
		})
	}

	var neurons matrix.Dense
	kernel.Transpose(&neurons, weights)
	areas := make([]float32, neurons.Rows)
	for neuron := range areas {
		around(neuron, 1, func(neighbour, _ int) { areas[neuron] += manhattan(neurons.Row(neuron), neurons.Row(neighbour)) })
	}
	usual := slices.Sorted(slices.Values(areas))[int(usualArea*float64(len(areas)))]

	winners := kmeans.Clusters{K: neurons.Rows, Dimensions: neurons.Cols, Centroids: neurons.Data}
	return func(samples []sample.Sample) (scores []float32) {
		for _, match := range winners.Nearest(new(kmeans.Scratch), scale(samples)) {
			scores = append(scores, areas[match.Cluster]/usual)
		}
		return scores
	}
}

// around visits the neurons within reach of one on the grid, itself included.
func around(neuron, reach int, visit func(neuron, squaredGap int)) {
	row, col := neuron/side, neuron%side
	for r := max(row-reach, 0); r <= min(row+reach, side-1); r++ {
		for c := max(col-reach, 0); c <= min(col+reach, side-1); c++ {
			if gap := (r-row)*(r-row) + (c-col)*(c-col); gap <= reach*reach {
				visit(r*side+c, gap)
			}
		}
	}
}
