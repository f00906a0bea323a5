package sim

import (
	"hash/crc32"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/pmetric"

	"github.com/foreshock/foreshock/config"
	"github.com/foreshock/foreshock/internal/features"
	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/internal/scorecard"
	"github.com/foreshock/foreshock/topology"
)

// find returns the first workload that suits, cut down to half a day without faults.
func find(t *testing.T, suits func(*Workload) bool) *Workload {
	for index := range 1000 {
		if w := drawWorkload(1, index); suits(w) {
			w.length, w.step, w.age, w.deployGap = 12*hour, minute, day, 1000*day
			return w
		}
	}
	require.FailNow(t, "no workload suits")
	return nil
}

// watch returns the samples of the workload's JVMs, or else of its containers.
func watch(t *testing.T, w *Workload) (samples []sample.Sample, labels *scorecard.Labels) {
	extractor := features.NewExtractor(config.Input{})
	labels, err := w.Run(func(md pmetric.Metrics) error {
		for _, s := range extractor.Add(md, time.Time{}).Samples {
			if w.isJVM() == (s.Entity.Kind == topology.JVM) {
				samples = append(samples, s)
			}
		}
		return nil
	})
	require.NoError(t, err)
	return samples, labels
}

// mean is over the samples of a replica, or with "" of all, that have the feature.
func mean(samples []sample.Sample, f sample.Feature, replica string, from, to time.Time) float64 {
	var sum, count float64
	for i := range samples {
		if s := &samples[i]; s.Values.Has(f) && s.Time.After(from) && s.Time.Before(to) && (replica == "" || scorecard.ReplicaOf(s.Entity.Name) == replica) {
			sum, count = sum+s.Values[f], count+1
		}
	}
	return sum / count
}

func TestASeedDecidesEverything(t *testing.T) {
	digest := func(seed uint64, fleetSize int) uint32 {
		w, sum := Fleet(seed, fleetSize, nil)[1], crc32.NewIEEE()
		w.length = 6 * hour
		_, err := w.Run(func(md pmetric.Metrics) error {
			content, err := new(pmetric.ProtoMarshaler).MarshalMetrics(md)
			sum.Write(content)
			return err
		})
		require.NoError(t, err)
		return sum.Sum32()
	}
	assert.Equal(t, digest(1, 2), digest(1, 5))
	assert.NotEqual(t, digest(1, 2), digest(2, 2))
}

func TestASmallFleetHasEveryCause(t *testing.T) {
	for seed := range uint64(20) {
		planned := map[string]bool{}
		for _, w := range Fleet(seed, 12, nil) {
			for _, plan := range w.faultPlans {
				planned[plan.cause] = true
			}
		}
		for _, kind := range faultKinds {
			assert.True(t, planned[kind.cause], "seed %d lacks %s", seed, kind.cause)
		}
	}
}

func TestEachDialectGivesItsFeatures(t *testing.T) {
	const (
		ofJVM       = "cpu heap_used heap_limit old_used old_limit gc_time gc_full_rate metaspace_used metaspace_committed code_cache_limit classes threads threads_blocked "
		ofLoad      = "requests request_time errors calls call_time connections_used connections_waiting connections_limit workers_busy workers_limit "
		ofContainer = "cpu_limit cpu_throttled memory_resident memory_working_set memory_limit restarts "
		optional    = "direct_used open_files open_files_limit "
	)
	for dialect, names := range map[dialect]string{
		micrometer: ofJVM + ofLoad + ofContainer + optional + "up allocation compile_time",
		agent:      ofJVM + ofLoad + ofContainer + optional,
		jmx:        ofJVM + ofContainer + optional + "up threads_deadlocked",
		noJVM:      ofContainer + "cpu",
	} {
		for _, collector := range []*collector{&g1, &parallel, &serial, &zgc} {
			w := find(t, func(w *Workload) bool {
				return w.dialect == dialect && w.collector == collector && w.cpuQuota && !w.unlimited && w.calls*w.queryTime > 0
			})
			w.length, w.view = hour, view{dialect, true, true, true, true, true, true}
			samples, _ := watch(t, w)
			last := samples[len(samples)-1]
			for name := range strings.FieldsSeq(names) {
				f, _ := sample.FeatureNamed(name)
				assert.True(t, last.Values.Has(f), "%v lacks %s", w, name)
			}
			assert.Equal(t, w.showsLoad(), last.Values.Has(sample.Requests))
			assert.Equal(t, w.name, last.Entity.Workload.Name)
			if w.isJVM() {
				assert.InEpsilon(t, w.first.heap, last.Values[sample.HeapLimit], 0.05, w)
			}
		}
	}
}

func TestEachFaultShowsInTheFeatures(t *testing.T) {
	rises := map[string][]sample.Feature{
		"heap_leak": {sample.OldUsed, sample.GCTime}, "class_leak": {sample.MetaspaceUsed, sample.Classes},
		"native_leak": {sample.MemoryResident}, "memory_leak": {sample.MemoryWorkingSet}, "memory_limit": {sample.MemoryResident},
		"file_leak": {sample.OpenFiles}, "thread_leak": {sample.Threads}, "code_cache_full": {sample.CodeCacheUsed},
		"pool_exhaustion": {sample.ConnectionsUsed}, "deadlock": {sample.Threads, sample.WorkersBusy}, "stalled": {sample.WorkersBusy},
		"cpu_spin": {sample.CPU}, "slowdown": {sample.CPU}, "gc_pressure": {sample.GCTime}, "crash_loop": {sample.Restarts},
		"slow_dependency": {sample.RequestTime, sample.WorkersBusy}, "errors": {sample.Errors}, "cpu_saturation": {sample.CPU, sample.Throttled},
	}
	for _, kind := range faultKinds {
		t.Run(kind.what, func(t *testing.T) {
			w := find(t, func(w *Workload) bool {
				w.showsWorkers = w.showsLoad()
				return kind.shows(w) && w.cluster && (w.showsConnections || kind.cause == "memory_leak") && w.collector != &zgc && !w.first.pretouch && w.fewest == w.replicas
			})
			w.faultPlans = []faultPlan{{faultKind: kind, onset: 3 * hour, length: 2 * hour, severity: 0.5, withRelease: kind.rebuild != nil}}
			samples, labels := watch(t, w)
			require.Len(t, labels.Faults, 1)
			fault := labels.Faults[0]
			onset, failure, end := fault.Period()
			if kind.course == exhausts {
				assert.InDelta(t, 2, failure.Sub(onset).Hours(), 1.2, "hours to failure")
				end = failure
			}
			replica := fault.Spans[slices.IndexFunc(fault.Spans, func(s scorecard.Span) bool { return s.Failure.Equal(failure) })].Replica
			require.NotEmpty(t, rises[kind.cause])
			for _, f := range rises[kind.cause] {
				before, late := mean(samples, f, "", onset.Add(-time.Hour), onset), mean(samples, f, replica, end.Add(-8*time.Minute), end)
				assert.Greater(t, late, 1.2*before, f)
			}
		})
	}
}

// Otherwise a warning that is counted as false might be right.
func TestHealthyLifeDoesNoHarm(t *testing.T) {
	for index := range 2 * len(dialects) {
		w := drawWorkload(2, index)
		w.length, w.step, w.replicas, w.fewest, w.deployGap = 4*day, minute, min(w.replicas, 2), 1, day
		samples, labels := watch(t, w)
		assert.Empty(t, labels.Faults)
		strained := map[string]int{} // minutes in a row
		for _, s := range samples {
			v := &s.Values
			if strained[s.Entity.Name]++; !(v[sample.GCTime] > 0.15 || v[sample.Throttled] > 0.6 || v[sample.ConnectionsWaiting] > 10 ||
				v[sample.OldAfterGC] > 0.9*v[sample.OldLimit] || v[sample.MemoryResident] > 0.96*v[sample.MemoryLimit] || v[sample.Errors] > 0.1*v[sample.Requests]) {
				strained[s.Entity.Name] = 0
			}
			require.Less(t, strained[s.Entity.Name], 5, "%v at %v during %v: %v", w, s.Time, labels.Doing(s.Entity.Name, s.Time, s.Time), s.Values)
		}
	}
}

func TestLoadFollowsATrace(t *testing.T) {
	folder, table := t.TempDir(), "timestamp,value\n"
	for i := range 2*24*60 + 1 { // busy in every other hour
		table += strconv.Itoa(1_800_000_000+60*i) + "," + strconv.Itoa(20+80*(i/60%2)) + "\n"
	}
	require.NoError(t, os.WriteFile(filepath.Join(folder, "load.csv"), []byte(table), 0o600))
	traces, err := ReadTraces(t.Context(), folder)
	require.NoError(t, err)
	demand := Fleet(1, 1, traces)[0].drawShape()
	assert.InDelta(t, 0.6, demand.mean(-3*day, 10*day), 0.03)
	assert.InDelta(t, 0.8*(1-leastLoad), math.Abs(demand(hour)-demand(2*hour)), 0.01)

	_, err = ReadTraces(t.Context(), t.TempDir())
	assert.ErrorContains(t, err, "holds no traces")
}
