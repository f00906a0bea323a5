//go:build e2e

package e2e

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/foreshock/foreshock/internal/testkit/fakejvm"
	"github.com/foreshock/foreshock/internal/testkit/soak"
	modelstore "github.com/foreshock/foreshock/model-store"
	"github.com/foreshock/foreshock/topology"
)

// readStore decodes every file, and returns how far each workload's model reaches.
func readStore(t *testing.T, directory string, workloads []string) map[string]time.Time {
	store, reach := modelstore.New(modelstore.Directory(directory)), map[string]time.Time{}
	for _, name := range workloads {
		key := topology.Group{Workload: topology.Workload{Name: name}, Kind: topology.JVM}
		m, err := store.LoadModel(t.Context(), key)
		require.NoError(t, err)
		if m != nil {
			reach[name] = m.To
		}
		_, err = store.LoadPreviousModel(t.Context(), key)
		require.NoError(t, err)
		_, err = store.LoadTrainingSet(t.Context(), key)
		require.NoError(t, err)
		_, err = store.LoadState(t.Context(), key)
		require.NoError(t, err)
		_, err = store.LoadDemand(t.Context(), key.Workload)
		require.NoError(t, err)
	}
	return reach
}

func TestKillsLoseNoModelAndScoringResumesWithinAWindow(t *testing.T) {
	t.Parallel()
	for seed := range soak.Choose[uint64](1, 4) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			killRepeatedly(t, seed, soak.Choose(6, 50))
		})
	}
}

func killRepeatedly(t *testing.T, seed uint64, kills int) {
	models, random, now := t.TempDir(), rand.New(rand.NewPCG(seed, 0)), playedFrom
	fleet, workloads := fakejvm.NewFleet(3, 1, now), []string{"service-0", "service-1", "service-2"}
	var c *collector
	restart := func() {
		// It trains as often as it can.
		c = launchScorer(t, []string{foreshock}, models,
			"learning.min_samples=64", "learning.min_span=1m", "learning.retrain_every=1m", "learning.cpu_budget=1")
	}
	play := func(steps int) {
		for range steps {
			now = now.Add(playedStep)
			c.send(fleet.Read(now))
		}
	}
	halfWritten := func() int {
		names, _ := filepath.Glob(filepath.Join(models, ".*"))
		return len(names)
	}

	restart()
	c.until("the first models", func() bool {
		play(5)
		return len(readStore(t, models, workloads)) == len(workloads)
	})
	first := readStore(t, models, workloads)
	var inTraining, litter int
	for kill := range kills {
		play(random.IntN(window))
		saved := readStore(t, models, workloads)
		switch kill % 3 {
		case 0:
			time.Sleep(time.Duration(random.IntN(300)) * time.Millisecond)
		case 1:
			// Loads and saves go first, so work that still waits a moment after the input is behind a training.
			play(window)
			time.Sleep(time.Duration(20+random.IntN(20)) * time.Millisecond)
			if c.count("foreshock_waiting_tasks") > 0 {
				inTraining++
			}
		case 2:
			c.until("a write", func() bool {
				play(1)
				for range 100 {
					if halfWritten() > litter {
						return true
					}
					time.Sleep(100 * time.Microsecond)
				}
				return false
			})
		}
		c.kill()
		litter = halfWritten()

		left := readStore(t, models, workloads)
		for name, reach := range saved {
			require.False(t, left[name].Before(reach), "kill %d lost the model of %s", kill, name)
		}
		restart()
		play(1)
		c.until("the stored models", func() bool {
			loaded := 0
			for _, s := range c.page().Select("foreshock_learning_progress_ratio") {
				loaded += int(s.Value)
			}
			return loaded == len(workloads)
		})
		play(window - 1)
		c.until("scores", func() bool { return len(c.page().Select("foreshock_anomaly_score")) == len(fleet) })
		require.Zero(t, c.count("foreshock_task_duration_count", "outcome", "failure", "work", "load"))
	}
	t.Logf("%d kills, of which at least %d with trainings queued and %d in mid-write", kills, inTraining, litter)
	if soak.Choose(false, true) {
		assert.NotZero(t, inTraining)
		assert.NotZero(t, litter)
		assert.NotEqual(t, first, readStore(t, models, workloads), "it went on learning")
	}
	entries, err := os.ReadDir(models)
	require.NoError(t, err)
	assert.LessOrEqual(t, len(slices.DeleteFunc(entries, func(e os.DirEntry) bool { return strings.HasPrefix(e.Name(), ".") })), 5*len(workloads))
}
