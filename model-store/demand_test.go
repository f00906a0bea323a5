package modelstore_test

import (
	"math"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	modelstore "github.com/foreshock/foreshock/model-store"
	"github.com/foreshock/foreshock/replicas"
	"github.com/foreshock/foreshock/replicas/regress"
	"github.com/foreshock/foreshock/topology"
)

// fortnight returns all the demand that is kept, with a gap, and a regressor fitted to its end.
func fortnight(t *testing.T, p regress.Params) *modelstore.Demand {
	s := &replicas.State{Basis: "cores by cpu", Count: 7, Measured: time.UnixMilli(1e12).UTC(), Cost: 0.003}
	s.Errors.Model, s.Errors.Naive, s.Errors.Misses[2][40] = 0.1, 0.2, 0.3
	s.Demand = replicas.Minutes{End: 16_666_666, Values: make([]float32, 14*24*60)}
	for i := range s.Demand.Values {
		s.Demand.Values[i] = float32(2 + math.Sin(float64(i*i)))
	}
	s.Demand.Values[5] = float32(math.NaN())
	fitted, err := p.Fit(t.Context(), replicas.Examples(s.Demand.Values, 19_000, 3))
	require.NoError(t, err)
	s.Model = &replicas.Model{Params: p, Regressor: fitted, Low: -1, High: 2, Fitted: 20, Searched: 10}
	return &modelstore.Demand{Workload: topology.Workload{Cluster: "eu", Namespace: "shop", Name: "cart"}, State: s}
}

func TestDemandIsStoredWithEveryRegressor(t *testing.T) {
	for _, p := range regress.Grid("") {
		directory, want := t.TempDir(), fortnight(t, p)
		store := modelstore.New(modelstore.Directory(directory))
		require.NoError(t, store.SaveDemand(t.Context(), want))
		got, err := store.LoadDemand(t.Context(), want.Workload)
		require.NoError(t, err)

		assert.True(t, math.IsNaN(float64(got.State.Demand.Values[5])))
		assert.InEpsilonSlice(t, want.State.Demand.Values[6:], got.State.Demand.Values[6:], 0.004)
		got.State.Demand.Values, want.State.Demand.Values, got.State.Memory.Values = nil, nil, nil
		assert.Equal(t, want, got)

		files, _ := filepath.Glob(filepath.Join(directory, "*"+modelstore.DemandSuffix))
		content, err := os.ReadFile(files[0])
		require.NoError(t, err)
		assert.Less(t, len(content), 100<<10)
		content[len(content)/2]++
		_, err = modelstore.DecodeDemand(content)
		assert.ErrorIs(t, err, modelstore.ErrDamaged)
	}
}
