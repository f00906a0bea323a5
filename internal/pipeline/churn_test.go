package pipeline_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/pmetric"

	"github.com/foreshock/foreshock/config"
	"github.com/foreshock/foreshock/internal/features"
	"github.com/foreshock/foreshock/internal/pipeline"
	"github.com/foreshock/foreshock/internal/series"
	"github.com/foreshock/foreshock/internal/testkit/fakejvm"
	"github.com/foreshock/foreshock/internal/testkit/soak"
	modelstore "github.com/foreshock/foreshock/model-store"
)

// connector is the real one on a simulated clock, and the exporter after it.
type connector struct {
	t         *testing.T
	now       time.Time
	extractor *features.Extractor
	pipeline  *pipeline.Pipeline
	builder   series.Builder
	served    map[string]map[string]string // each series' attributes
}

func newConnector(t *testing.T, input config.Input, store *modelstore.Store) *connector {
	return &connector{
		t: t, now: time.Date(2027, 3, 1, 0, 0, 0, 0, time.UTC), served: map[string]map[string]string{},
		extractor: features.NewExtractor(input), pipeline: pipeline.New(config.DefaultPipeline(), store),
	}
}

func (p *connector) consume(md pmetric.Metrics) {
	p.pipeline.Observe(p.extractor.Add(md, p.now), p.now, nil)
	p.pipeline.Observe(p.extractor.Tick(p.now), p.now, nil)
	p.pipeline.Maintain(p.now)
	for job := p.pipeline.Tasks.Next(); job != nil; job = p.pipeline.Tasks.Next() {
		job.Run(p.t.Context())
		job.Finish()
	}
	eachNumber(joined(p.builder.Build(p.pipeline.Snapshot(p.now))), func(metric string, point pmetric.NumberDataPoint) {
		key := []byte(metric)
		for _, value := range point.Attributes().All() {
			key = append(append(key, ' '), value.Str()...)
		}
		if point.Flags().NoRecordedValue() {
			delete(p.served, string(key))
		} else if p.served[string(key)] == nil {
			labels := map[string]string{"": metric}
			for name, value := range point.Attributes().All() {
				labels[name] = value.Str()
			}
			p.served[string(key)] = labels
		}
	})
}

// values returns the set of values that a label has among the served series.
// The empty label is the metric's name.
func (p *connector) values(label string) map[string]bool {
	set := map[string]bool{}
	for _, labels := range p.served {
		if value, ok := labels[label]; ok {
			set[value] = true
		}
	}
	return set
}

// unsynced spares a simulated week the waiting for a real disk.
type unsynced struct{ modelstore.Directory }

func (d unsynced) Set(_ context.Context, name string, content []byte) error {
	return os.WriteFile(filepath.Join(string(d.Directory), name), content, 0o600)
}

func liveHeap() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // which empties the pools
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

// Not parallel, since it weighs the heap.
func TestMemoryLevelsOffWhilePodNamesComeAndGo(t *testing.T) {
	const step, longLife, shortLife = time.Minute, 40, 4 // lives are in steps, in the long form
	span, born := soak.Choose(14*time.Hour, 7*day), soak.Choose(1, 10)
	steps := int(span / step)
	p := newConnector(t, config.Input{}, modelstore.New(unsynced{modelstore.Directory(t.TempDir())}))
	var (
		lasting, brief fakejvm.Fleet
		names          int
		heaps          []float64
		goroutines     = runtime.NumGoroutine()
		heapAtOutset   = liveHeap()
	)
	for i := 1; i <= steps; i++ {
		for range born {
			// Some pods stay long enough to teach, and one in twenty is a job with a workload of its own.
			j := fakejvm.New(fmt.Sprint("service", names%3), fmt.Sprint("pod", names), p.now)
			if j.Namespace = "prod"; names%20 == 1 {
				j.Workload = fmt.Sprint("job", names)
			}
			if names%soak.Choose(2, 10) == 0 {
				lasting = append(lasting, j)
			} else {
				brief = append(brief, j)
			}
			names++
		}
		lasting, brief = lasting[max(0, len(lasting)-longLife):], brief[max(0, len(brief)-shortLife*born):]
		fleet := slices.Concat(lasting, brief)
		p.now = p.now.Add(step)
		md := fleet.Read(p.now)
		fleet.Cluster(md, p.now)
		p.consume(md)
		if i%(steps/7) == 0 {
			heaps = append(heaps, (liveHeap()-heapAtOutset)/mib)
		}
	}
	t.Logf("%d pod names; MiB of live heap after each seventh of %v: %.1f", names, span, heaps)
	assert.Less(t, heaps[6], 1.1*max(heaps[2], heaps[3]))
	assert.LessOrEqual(t, runtime.NumGoroutine(), goroutines)
	assert.Contains(t, p.values("state"), "scoring")
	assert.LessOrEqual(t, len(p.values("entity")), 2*(longLife+(shortLife+6)*born), "a JVM and a container for each pod that lives or has just died")

	for range 2 * time.Hour / step {
		p.now = p.now.Add(step)
		p.consume(pmetric.NewMetrics())
	}
	assert.Empty(t, p.served, "every series has ended")
	assert.Zero(t, p.extractor.Stats().Entities)
	assert.Less(t, (liveHeap()-heapAtOutset)/mib, heaps[6]/2)
	runtime.KeepAlive(p)
}

func TestAtTheCapIdlePodsGiveWayToNewOnes(t *testing.T) {
	t.Parallel()
	p := newConnector(t, config.Input{MaxSources: 30}, nil)
	for _, generation := range []string{"old", "new"} {
		fleet := fakejvm.NewFleet(1, 20, p.now)
		for _, j := range fleet {
			j.Instance = generation + j.Instance
		}
		for range 12 {
			p.now = p.now.Add(15 * time.Second)
			p.consume(fleet.Read(p.now))
		}
		require.NotEmpty(t, p.values("entity"))
		for name := range p.values("entity") {
			assert.Contains(t, name, generation)
		}
	}
	assert.NotZero(t, p.extractor.Stats().Skipped[features.OverLimit])
}
