package kmeans_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/foreshock/foreshock/detectors/kmeans"
	"github.com/foreshock/foreshock/detectors/matrix"
)

func TestInferPicksTheCentroidByTheOtherDimensions(t *testing.T) {
	c := &kmeans.Clusters{K: 3, Dimensions: 3, Centroids: []float32{
		0, 1, 10,
		2, 3, 50,
		4, 5, 90,
	}}
	points := matrix.Dense{Rows: 2, Cols: 3, Data: []float32{
		2, 3, 51,
		0, 1, 90, // nearest to the last centroid, but only by the value in question
	}}
	assert.Equal(t, []float32{
		50, 2,
		10, 4,
	}, c.Infer(new(kmeans.Scratch), points, []int{2, 0}).Data)
}

func TestAHintSettlesATieButDoesNotOutweighTheRest(t *testing.T) {
	c := &kmeans.Clusters{K: 3, Dimensions: 2, Centroids: []float32{
		0, 6, // a spike
		0, 0,
		3, 2,
	}}
	points := matrix.Dense{Rows: 2, Cols: 2, Data: []float32{0, 0, 3, 6}}
	assert.Equal(t, []float32{0, 2}, c.Infer(new(kmeans.Scratch), points, []int{1}, 1).Data)
}
