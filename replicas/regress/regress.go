// Package regress holds ADApt's three regressors, gradient boosting, bagging
// and a multilayer perceptron, and the search for their hyperparameters. All
// minimise the squared error, and the same data always gives the same model.
package regress

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"

	"github.com/foreshock/foreshock/detectors/matrix"
)

// Kind names a regressor.
type Kind string

// The regressors.
const (
	Boosting Kind = "boosting"
	Bagging  Kind = "bagging"
	MLP      Kind = "mlp"
)

// Kinds lists the regressors.
var Kinds = []Kind{Boosting, Bagging, MLP}

// Model is a fitted regressor: a *Forest or a *Network.
type Model interface {
	Predict(x []float32) float32
	// Validate reports why the model is not safe to call with so many inputs.
	Validate(inputs int) error
}

// Data is examples in time order: Y[i] goes with row i of X. All are finite.
type Data struct {
	X matrix.Dense
	Y []float32
}

// Slice returns the examples from up to to, sharing d's storage.
func (d Data) Slice(from, to int) Data { return Data{d.X.Slice(from, to), d.Y[from:to]} }

// Params is a regressor with its hyperparameters.
type Params struct {
	Kind Kind

	Trees, Depth int
	Rate         float32 // boosting: how much of each tree counts
	Share        float32 // bagging: each tree's draw, as a share of the examples

	Hidden, Epochs int
}

// ErrNoData is returned where there are too few examples.
var ErrNoData = errors.New("too few examples")

// Fit trains the regressor on d.
func (p Params) Fit(ctx context.Context, d Data) (Model, error) {
	if len(d.Y) == 0 {
		return nil, ErrNoData
	}
	rng := rand.New(rand.NewPCG(1, 1))
	switch p.Kind {
	case Boosting:
		return boost(p, d), ctx.Err()
	case Bagging:
		return bag(p, d, rng), ctx.Err()
	case MLP:
		return fitNetwork(ctx, p, d, rng)
	default:
		return nil, fmt.Errorf("there is no regressor %q", p.Kind)
	}
}

func mean(x []float32) float32 {
	var sum float64
	for _, v := range x {
		sum += float64(v)
	}
	return float32(sum / float64(len(x)))
}
