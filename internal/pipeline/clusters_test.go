package pipeline_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/foreshock/foreshock/internal/result"
	"github.com/foreshock/foreshock/internal/task"
	"github.com/foreshock/foreshock/internal/verdict"
	modelstore "github.com/foreshock/foreshock/model-store"
	"github.com/foreshock/foreshock/topology"
)

// recogniseClusters restarts Foreshock, which then finds each JVM in the cluster that its name begins with.
func (w *world) recogniseClusters() {
	w.shutDown()
	w.restart()
	for _, j := range w.jvms {
		j.Cluster, _, _ = strings.Cut(j.Instance, "-")
	}
}

func (l timeline) inCluster(name string) timeline {
	return l.where(func(r result.Entity) bool { return r.ID.Workload.Cluster == name })
}

func shopIn(cluster string) topology.Group {
	g := shop
	g.Workload.Cluster = cluster
	return g
}

func TestNewlyRecognisedClustersKeepTheModelAndOnlyTheirOwnWarnings(t *testing.T) {
	w := newWorld(t, 15*time.Second, storedIn(t.TempDir()))
	j := w.start("prod-1")
	w.start("staging-1")
	w.learn()
	leak := w.grow(&j.Live, 500*mib, 2*time.Hour)
	require.Equal(t, verdict.HeapLeak, w.run(time.Hour, leak).of("prod-1").last().Warning)
	w.recogniseClusters()
	inherited, err := w.store.LoadModel(t.Context(), shop)
	require.NoError(t, err)

	w.events = nil
	after := w.run(10*time.Minute, leak)
	prod, staging := after.inCluster("prod"), after.inCluster("staging")
	assert.Len(t, prod.warned(), len(after)/2)
	assert.Empty(t, staging.causes())
	assert.Empty(t, w.events)
	assert.Empty(t, after.in(result.Learning))
	assert.Equal(t, result.Scoring, staging.last().State)

	w.stop(j)
	assert.Empty(t, w.run(7*time.Hour, w.polling).causes())
	for _, job := range w.tasks {
		assert.NoError(t, job.Err)
	}
	own, err := w.store.LoadModel(t.Context(), shopIn("staging"))
	require.NoError(t, err)
	assert.True(t, own.To.After(inherited.To))
	assert.False(t, own.From.After(inherited.To), "it was trained on the inherited samples too")
	untouched, err := w.store.LoadModel(t.Context(), shop)
	require.NoError(t, err)
	assert.True(t, untouched.Same(inherited))
}

func TestRollingBackReachesInheritedModelsInEveryClusterOrInOne(t *testing.T) {
	w := newWorld(t, 15*time.Second, storedIn(t.TempDir()))
	w.start("prod-1").Namespace, w.start("staging-1").Namespace = "web", "web"
	w.learn()
	w.run(3 * time.Hour)
	w.recogniseClusters()
	former := shop
	former.Workload.Namespace = "web"
	previous, err := w.store.LoadPreviousModel(t.Context(), former)
	require.NoError(t, err)

	rolledBackBy := func(entry string) (clusters []string) {
		w.settings.Learning.RollBack = []string{entry}
		w.restart()
		w.run(time.Minute)
		for _, job := range w.tasks {
			if job.Work == task.Load && job.Model != nil && previous.Same((*modelstore.Model)(job.Model)) {
				clusters = append(clusters, job.Group.Workload.Cluster)
			}
		}
		return clusters
	}
	assert.ElementsMatch(t, []string{"prod", "staging"}, rolledBackBy("web/shop"))
	assert.Equal(t, []string{"staging"}, rolledBackBy("staging/web/shop"))
}

func TestAFrozenModelWithoutAClusterScoresInAny(t *testing.T) {
	directory := t.TempDir()
	w := newWorld(t, 15*time.Second, storedIn(directory))
	w.start("prod-1")
	w.learn()
	w.recogniseClusters()
	w.settings.Learning.Frozen = true
	w.restart()
	assert.Equal(t, result.Scoring, w.run(time.Hour, w.polling).inCluster("prod").last().State)

	entries, err := os.ReadDir(directory)
	require.NoError(t, err)
	assert.False(t, slices.ContainsFunc(entries, func(e os.DirEntry) bool {
		return strings.Contains(e.Name(), ".prod.") && !strings.HasSuffix(e.Name(), modelstore.StateSuffix)
	}))
}

func TestNewlyRecognisedClustersAreEachSizedByTheirOwnDemand(t *testing.T) {
	w := newWorld(t, time.Minute, undetected, storedIn(t.TempDir()), func(w *world) { w.settings.Replicas.SeesAll = true })
	for i := range 9 {
		w.start(fmt.Sprint("prod-", i)).Load = 220
	}
	w.start("staging-1").Load = 150
	w.run(5 * time.Hour)
	w.recogniseClusters()

	counts := map[string][]int{}
	w.run(2*time.Hour, func() {
		_, workloads := w.report()
		for _, r := range workloads {
			if r.Advice.Recommended > 0 {
				counts[r.ID.Cluster] = append(counts[r.ID.Cluster], r.Advice.Recommended)
			}
		}
	})
	require.Equal(t, []int{1}, slices.Compact(counts["staging"]))
	assert.InDelta(t, 9, slices.Min(counts["prod"]), 1)
	assert.InDelta(t, 9, slices.Max(counts["prod"]), 1)

	w.shutDown()
	for cluster, cores := range map[string]float32{"prod": 9 * 0.66, "staging": 0.45} {
		d, err := w.store.LoadDemand(t.Context(), shopIn(cluster).Workload)
		require.NoError(t, err)
		require.Greater(t, len(d.State.Demand.Values), 6*60, "the record goes back to before")
		root := d.State.Demand.Values[60]
		assert.InEpsilon(t, cores, root*root, 0.25, cluster)
	}
}
