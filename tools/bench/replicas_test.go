//go:build unix

package main

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/foreshock/foreshock/replicas/regress"
)

// BenchmarkBoost predicts the first column of each row from the row before it.
func BenchmarkBoost(b *testing.B) {
	const rows = 19_440
	all := series(rows+1, 12)
	data := regress.Data{X: all.Slice(0, rows)}
	for i := range rows {
		data.Y = append(data.Y, all.Row(i + 1)[0])
	}
	timed(b, 1, func() {
		_, err := regress.Params{Kind: regress.Boosting, Trees: 15, Rate: 0.4, Depth: 3}.Fit(b.Context(), data)
		require.NoError(b, err)
	})
}
