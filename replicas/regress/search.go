package regress

import (
	"context"
	"math"
	"slices"
)

// grid spans the ranges that ADApt searches, at the points that are cheap
// enough to try for every workload. The first is the paper's own choice.
var grid = []Params{
	{Kind: Boosting, Trees: 15, Rate: 0.4, Depth: 3},
	{Kind: Boosting, Trees: 40, Rate: 0.15, Depth: 4},
	{Kind: Bagging, Trees: 10, Share: 0.5, Depth: 5},
	{Kind: Bagging, Trees: 20, Share: 0.3, Depth: 7},
	{Kind: MLP, Hidden: 8, Epochs: 10},
	{Kind: MLP, Hidden: 24, Epochs: 15},
}

// Grid returns the hyperparameters to try for a kind, or for all if it is empty.
func Grid(kind Kind) []Params {
	return slices.DeleteFunc(slices.Clone(grid), func(p Params) bool { return kind != "" && p.Kind != kind })
}

// Search fits each candidate to the first three quarters of d and returns the
// one with the least squared error on the rest. The split is in time order:
// shuffled, a model would be tested on its own examples' neighbours.
func Search(ctx context.Context, candidates []Params, d Data) (Params, error) {
	if len(candidates) == 1 {
		return candidates[0], nil
	}
	cut := len(d.Y) * 3 / 4
	past, future := d.Slice(0, cut), d.Slice(cut, len(d.Y))
	best, least := candidates[0], math.Inf(1)
	for _, p := range candidates {
		m, err := p.Fit(ctx, past)
		if err != nil {
			return best, err
		}
		var squares float64
		for i, y := range future.Y {
			miss := float64(m.Predict(future.X.Row(i)) - y)
			squares += miss * miss
		}
		if squares < least {
			best, least = p, squares
		}
	}
	return best, nil
}
