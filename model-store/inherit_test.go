package modelstore_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	modelstore "github.com/foreshock/foreshock/model-store"
	"github.com/foreshock/foreshock/topology"
)

func inCluster(name string, g topology.Group) topology.Group {
	g.Workload.Cluster = name
	return g
}

func contents(t *testing.T, directory string) map[string]string {
	entries, err := os.ReadDir(directory)
	require.NoError(t, err)
	all := map[string]string{}
	for _, entry := range entries {
		content, err := os.ReadFile(filepath.Join(directory, entry.Name()))
		require.NoError(t, err)
		all[entry.Name()] = string(content)
	}
	return all
}

func TestAClusterInheritsModelsUntilItHasItsOwn(t *testing.T) {
	directory, trained := t.TempDir(), train(t, "default")
	store, prod, staging := modelstore.New(modelstore.Directory(directory)), inCluster("prod", key), inCluster("staging", key)
	save := func(g topology.Group, samples int) {
		m := *trained
		m.Group, m.Samples = g, samples
		require.NoError(t, store.SaveModel(t.Context(), &m))
	}
	previousAndLatest := func(g topology.Group) [2]int {
		previous, err := store.LoadPreviousModel(t.Context(), g)
		require.NoError(t, err)
		latest, err := store.LoadModel(t.Context(), g)
		require.NoError(t, err)
		assert.Equal(t, [2]topology.Group{g, g}, [2]topology.Group{previous.Group, latest.Group})
		return [2]int{previous.Samples, latest.Samples}
	}
	save(key, 1)
	save(key, 2)
	before := contents(t, directory)
	assert.Equal(t, [2]int{1, 2}, previousAndLatest(prod))

	save(prod, 3)
	assert.Equal(t, [2]int{2, 3}, previousAndLatest(prod))
	assert.Equal(t, [2]int{1, 2}, previousAndLatest(staging))
	assert.Subset(t, contents(t, directory), before)

	save(staging, 2)
	for name := range before {
		require.NoError(t, os.Remove(filepath.Join(directory, name)))
	}
	assert.Equal(t, [2]int{2, 2}, previousAndLatest(staging), "a model like the inherited one is stored all the same")
}

func TestAnInheritedPreviousModelGoesOnlyWithTheInheritedLatest(t *testing.T) {
	store, m, prod := modelstore.New(modelstore.Directory(t.TempDir())), train(t, "default"), inCluster("prod", key)
	for i, g := range []topology.Group{prod, key, key} {
		m.Group, m.Samples = g, i+1
		require.NoError(t, store.SaveModel(t.Context(), m))
	}
	previous, err := store.LoadPreviousModel(t.Context(), prod)
	require.NoError(t, err)
	assert.Nil(t, previous)
}

// A server's history is played first, and what is saved then must not hide the inheritance.
func TestAnInheritedDemandIsHiddenOnlyByALaterOne(t *testing.T) {
	directory, d := t.TempDir(), someDemand()
	store := modelstore.New(modelstore.Directory(directory))
	require.NoError(t, store.SaveDemand(t.Context(), d))
	prod := inCluster("prod", topology.Group{Workload: d.Workload}).Workload

	inherited, err := store.LoadDemand(t.Context(), prod)
	require.NoError(t, err)
	assert.Equal(t, prod, inherited.Workload)
	assert.True(t, inherited.State.Shared)
	require.NoError(t, store.SaveDemand(t.Context(), inherited))

	d.Workload, d.State.Measured = prod, d.State.Measured.Add(-time.Hour)
	assert.ErrorIs(t, store.SaveDemand(t.Context(), d), modelstore.ErrSuperseded)
	assert.Len(t, contents(t, directory), 1)

	d.State.Measured = d.State.Measured.Add(2 * time.Hour)
	require.NoError(t, store.SaveDemand(t.Context(), d))
	own, err := store.LoadDemand(t.Context(), prod)
	require.NoError(t, err)
	assert.False(t, own.State.Shared)
}
