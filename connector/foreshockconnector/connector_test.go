package foreshockconnector_test

import (
	"context"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/component/componentstatus"
	"go.opentelemetry.io/collector/consumer/consumererror"
	"go.opentelemetry.io/collector/extension/xextension/storage"
	"go.opentelemetry.io/collector/pdata/pmetric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"
)

func TestAWarningComesAndEndsAndSoDoesItsPod(t *testing.T) {
	h, jvm := newHarness(t, settings{"replicas": settings{"sees_all": true}}).start(), newRecorder()
	healthy := []string{
		"foreshock.anomaly.score", "foreshock.detector.score kmeans", "foreshock.detector.score lstm", "foreshock.detector.score rbm",
		"foreshock.entity.state scoring", "foreshock.learning.progress",
		"foreshock.replicas.current", "foreshock.replicas.reason cpu_limit", "foreshock.replicas.recommended",
	}
	assert.Equal(t, healthy, slices.Sorted(maps.Keys(jvm.teach(h))))

	jvm.Blocked = 10
	jvm.play(h, 60)
	series := h.awaitSeries("foreshock.warning deadlock")
	assert.Greater(t, series["foreshock.anomaly.score"], 1.0)
	assert.Equal(t, 10.0, series["foreshock.feature.observed threads_blocked"])
	assert.Contains(t, series, "foreshock.feature.expected threads_blocked")

	jvm.Blocked = 0
	jvm.play(h, 60)
	h.await("recovery", func(series map[string]float64) bool { return slices.Equal(healthy, slices.Sorted(maps.Keys(series))) })

	series = h.awaitSeries("foreshock.replicas.reason stale")
	assert.NotContains(t, series, "foreshock.anomaly.score")
	assert.Equal(t, 1.0, series["foreshock.replicas.recommended"])
}

// memoryStorage is a storage extension and its client.
type memoryStorage struct {
	component.StartFunc
	component.ShutdownFunc
	storage.Client
	values sync.Map
}

func (m *memoryStorage) GetClient(context.Context, component.Kind, component.ID, string) (storage.Client, error) {
	return m, nil
}

func (m *memoryStorage) Get(_ context.Context, key string) ([]byte, error) {
	value, _ := m.values.Load(key)
	content, _ := value.([]byte)
	return content, nil
}

func (m *memoryStorage) Set(_ context.Context, key string, value []byte) error {
	m.values.Store(key, value)
	return nil
}

func (m *memoryStorage) Close(context.Context) error { return nil }

func TestModelsOutliveTheConnector(t *testing.T) {
	extensions := map[component.ID]component.Component{component.MustNewID("memory"): &memoryStorage{Client: storage.NewNopClient()}}
	for _, models := range []settings{{"directory": t.TempDir()}, {"storage": "memory", "directory": ""}} {
		jvm := newRecorder()
		first := newHarness(t, settings{"models": models})
		first.extensions = extensions
		jvm.teach(first.start())
		first.stop()

		second := newHarness(t, settings{"models": models, "learning": settings{"frozen": true}})
		second.extensions = extensions
		jvm.play(second.start(), 1)
		second.await("the stored model", func(series map[string]float64) bool { return series["foreshock.learning.progress"] == 1 })
		jvm.play(second, 30)
		second.awaitSeries("foreshock.entity.state scoring")
	}
}

func TestAMissingStorageExtensionStopsStartUp(t *testing.T) {
	h := newHarness(t, settings{"models": settings{"storage": "file_storage"}})
	assert.ErrorContains(t, h.connector.Start(t.Context(), h), `models::storage is "file_storage"`)
}

func TestScoringGoesOnWhenModelsCannotBeSaved(t *testing.T) {
	blocked := filepath.Join(t.TempDir(), "a-file")
	require.NoError(t, os.WriteFile(blocked, nil, 0o600))
	h := newHarness(t, settings{"models": settings{"directory": blocked}}).start()
	newRecorder().teach(h)
	h.stop()
	assert.Equal(t, componentstatus.StatusRecoverableError, h.status.Load().Status())
	assert.ErrorContains(t, h.status.Load().Err(), "a-file")
}

func TestBadPointsAreCountedAndSkipped(t *testing.T) {
	h, jvm := newHarness(t, nil).start(), newRecorder()
	jvm.Direct = math.NaN()
	jvm.play(h, 3)
	h.awaitSeries("foreshock.entity.state learning")

	skipped, err := h.telemetry.GetMetric("otelcol_foreshock_skipped_points")
	require.NoError(t, err)
	counts := map[string]int64{}
	for _, point := range skipped.Data.(metricdata.Sum[int64]).DataPoints {
		reason, _ := point.Attributes.Value("reason")
		counts[reason.AsString()] = point.Value
	}
	assert.EqualValues(t, 6, counts["non_finite"], "direct memory, and the resident memory that includes it")
}

func TestAPanicDoesNotLeaveTheConnector(t *testing.T) {
	h, jvm := newHarness(t, nil).start(), newRecorder()
	jvm.teach(h)
	assert.True(t, consumererror.IsPermanent(h.connector.ConsumeMetrics(t.Context(), pmetric.Metrics{})), "unusable metrics")

	jvm.Blocked = 10
	h.await("a warning from the stored model", func(series map[string]float64) bool {
		jvm.play(h, 1)
		return series["foreshock.warning deadlock"] == 1
	})
}

func TestAnExporterThatHangsStallsNothing(t *testing.T) {
	directory := t.TempDir()
	h, jvm := newHarness(t, settings{"models": settings{"directory": directory}}).start(), newRecorder()
	h.mu.Lock() // which the next consumer waits for
	defer h.mu.Unlock()
	require.Eventually(t, func() bool {
		jvm.play(h, 10)
		models, _ := filepath.Glob(filepath.Join(directory, "*.model.msgpack"))
		return len(models) == 1
	}, 2*time.Minute, 5*time.Millisecond)

	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	assert.ErrorIs(t, h.connector.Shutdown(ctx), context.DeadlineExceeded)
}

// hungStorage is a storage extension whose reads ignore their context, as a lost network disk does.
type hungStorage struct {
	memoryStorage
	reading, released chan struct{}
}

func (s *hungStorage) GetClient(context.Context, component.Kind, component.ID, string) (storage.Client, error) {
	return s, nil
}

func (s *hungStorage) Get(context.Context, string) ([]byte, error) {
	select {
	case s.reading <- struct{}{}:
	case <-s.released:
	}
	<-s.released
	return nil, nil
}

func TestADiskThatHangsStallsNeitherInputNorShutdown(t *testing.T) {
	disk := &hungStorage{reading: make(chan struct{}), released: make(chan struct{})}
	defer close(disk.released)
	h, jvm := newHarness(t, settings{"models": settings{"storage": "hung"}}), newRecorder()
	h.extensions = map[component.ID]component.Component{component.MustNewID("hung"): disk}
	jvm.play(h.start(), 1)
	<-disk.reading
	jvm.play(h, 30)
	h.awaitSeries("foreshock.entity.state learning")

	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	assert.ErrorIs(t, h.connector.Shutdown(ctx), context.DeadlineExceeded)
}

func TestShutdownIsSafeUnstartedAndRepeated(t *testing.T) {
	newHarness(t, nil).stop()
	h := newHarness(t, nil).start()
	assert.False(t, h.connector.Capabilities().MutatesData)
	h.stop()
	h.stop()
}

func TestAWrongSettingIsNamedWithWhatIsAllowed(t *testing.T) {
	for want, s := range map[string]settings{
		`preset is "paper"; it must be "default" or "published"`:       {"preset": "paper"},
		"emit_interval is 5ns; it must be a duration":                  {"emit_interval": 5},
		"expire_after is -1s; it must be":                              {"expire_after": "-1s"},
		"learning: min_samples is 3; it must be from 32 to 2048":       {"learning": settings{"min_samples": 3}},
		"min_span is 600ns; it must be a duration":                     {"learning": settings{"min_span": 600}},
		"replicas: target is 70; it must be above 0 and at most":       {"replicas": settings{"target": 70}},
		"max is 2; it must be at least min":                            {"replicas": settings{"min": 3, "max": 2}},
		"retrain_every is 1m0s; it must be a duration of at least 10m": {"learning": settings{"retrain_every": "1m"}},
		"directory is empty":                                           {"models": settings{"directory": ""}},
		`detectors has "svm"; it may list only`:                        {"detectors": []any{"svm"}},
		"threshold is 0; it must be from":                              {"threshold": 0},
		"cpu_budget is 25; it must be from":                            {"learning": settings{"cpu_budget": 25}},
		"invalid keys: treshold":                                       {"treshold": 2},
	} {
		_, err := configure(s)
		assert.ErrorContains(t, err, want)
	}
}
