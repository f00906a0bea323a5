package scorecard

import (
	"math"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/foreshock/foreshock/internal/result"
	"github.com/foreshock/foreshock/internal/verdict"
	"github.com/foreshock/foreshock/topology"
)

const minutesPerDay = 24 * 60

func at(minute int) time.Time { return time.Date(2026, 6, 1, 0, minute, 0, 0, time.UTC) }

// watch logs a day of an entity, each minute. say fills in the result.
func watch(l *Log, kind topology.Kind, name string, say ...func(minute int, r *result.Entity)) {
	for minute := range minutesPerDay + 1 {
		r := result.Entity{ID: topology.Entity{Group: topology.Group{Kind: kind}, Name: name}, Time: at(minute), State: result.Scoring}
		for _, s := range say {
			s(minute, &r)
		}
		l.Add(&r)
	}
}

func warns(cause verdict.Cause, from, to int) func(int, *result.Entity) {
	return func(minute int, r *result.Entity) {
		if from <= minute && minute <= to {
			r.Warning = cause
		}
	}
}

// urgently makes the warning at one minute a page.
func urgently(when int) func(int, *result.Entity) {
	return func(minute int, r *result.Entity) {
		r.Urgent = minute == when
	}
}

// fault is one of the replica a.
func fault(onset, end int, causes ...string) Fault {
	return Fault{Causes: causes, Spans: []Span{{Replica: "a", Onset: at(onset), End: at(end)}}}
}

func TestFalseWarningsAreEpisodesOfAReplica(t *testing.T) {
	var l Log
	watch(&l, topology.JVM, "a", warns("slowdown", 100, 110), warns("cpu_spin", 160, 170), warns("slowdown", 201, 201))
	watch(&l, topology.Container, "a/app", warns("memory_leak", 135, 136), urgently(136)) // bridges the first two
	watch(&l, topology.JVM, "b", warns("deadlock", 105, 106))                             // no cause is a page by itself
	watch(&l, topology.Container, "c/app")
	c := l.Judge(&Labels{About: "shop", Activities: []Activity{
		{What: "nightly job", Start: at(90), End: at(120)}, {What: "leader", Replica: "b", Start: at(0), End: at(999)},
	}})

	s := c.Summarize()
	assert.InDelta(t, 2, c.JVMDays, 1e-9)
	assert.InDelta(t, 1, c.ContainerDays, 1e-9)
	assert.Equal(t, []int{3, 1, 2, 3}, []int{s.False, s.FalsePages, c.Incidents, s.Errors})
	assert.InDelta(t, 150, s.FalseRate, 1e-6)
	assert.InDelta(t, 50, s.FalsePageRate, 1e-6)
	assert.Equal(t, []string{
		"false page | shop | jvm a | 2026-06-01T01:40:00Z for 70m | slowdown | during: nightly job",
		"false warning | shop | jvm b | 2026-06-01T01:45:00Z for 1m | deadlock | during: nightly job, leader",
		"false warning | shop | jvm a | 2026-06-01T03:21:00Z for 0m | slowdown | during: nothing special",
	}, c.Findings(false))
}

func TestAWarningIsFalseBeforeItsFaultAndAfterTheGrace(t *testing.T) {
	for _, test := range []struct{ from, to, caught, false int }{{100, 215, 1, 0}, {99, 150, 1, 1}, {150, 216, 1, 1}, {202, 210, 1, 0}, {203, 210, 0, 0}} {
		var l Log
		watch(&l, topology.JVM, "a", warns("errors", test.from, test.to))
		c := l.Judge(&Labels{Faults: []Fault{fault(100, 200, "errors")}})
		s := c.Summarize()
		assert.Equal(t, []int{test.caught, test.false}, []int{s.Caught, s.False}, "%+v", test)
		assert.InDelta(t, minutesPerDay-116, c.JVMDays*minutesPerDay, 1e-6)
	}
}

func TestFaultsAreMissedMisnamedOrCaught(t *testing.T) {
	var l Log
	watch(&l, topology.JVM, "a", warns("gc_pressure", 125, 130), warns("heap_leak", 131, 200), warns("file_leak", 500, 530), warns("errors", 531, 540),
		warns("stalled", 700, 710), func(minute int, r *result.Entity) {
			if minute > 150 && minute < 200 {
				r.Forecasts = []verdict.Forecast{{Seconds: 1.3 * 60 * float64(200-minute)}}
			}
		})
	watch(&l, topology.Container, "a/app", warns("memory_leak", 125, 200))
	leak := fault(100, 205, "heap_leak")
	leak.Spans[0].Failure = at(200)
	c := l.Judge(&Labels{Faults: []Fault{leak, fault(300, 400, "cpu_spin"), fault(500, 600, "errors"), fault(700, 800, "pool_exhaustion", "stalled")}})

	s := c.Summarize()
	assert.Equal(t, []int{4, 3, 1, 0, 2, 1, 1}, []int{s.Faults, s.Caught, s.Misnamed, s.False, s.Errors, s.Forecast, s.Failed})
	assert.InDeltaSlice(t, []float64{0.75, 2.0 / 3, 0.75, 0.3}, []float64{s.Recall, s.RightCause, s.LeadShare, s.ForecastError}, 1e-6)
	findings := c.Findings(false)
	require.Len(t, findings, 2)
	assert.Regexp(t, "^missed .* cpu_spin", findings[0])
	assert.Regexp(t, "^misnamed .* errors.* called file_leak", findings[1])
}

func TestAveragePrecisionPoolsWorkloads(t *testing.T) {
	// A short fault scores 3, ten healthy samples 2, and a long fault 1.
	var first, second Log
	watch(&first, topology.JVM, "a", func(minute int, r *result.Entity) {
		switch {
		case minute < 10:
			r.Score = 2
		case minute >= 100 && minute < 110:
			r.Score, r.Detectors[0] = 3, 1
		}
	})
	watch(&second, topology.JVM, "a", func(minute int, r *result.Entity) {
		if minute >= 100 && minute < 130 {
			r.Score, r.Detectors[0] = 1, 1
		}
	})
	c := first.Judge(&Labels{Faults: []Fault{fault(100, 109, "errors")}})
	c.Add(second.Judge(&Labels{Faults: []Fault{fault(100, 129, "errors")}}))

	s := c.Summarize()
	assert.InDelta(t, 0.25+0.75*40/50, s.Precision[0], 1e-9)
	assert.InDelta(t, 0.5+0.5*40/50, s.PrecisionByFault[0], 1e-9)
	assert.InDelta(t, 1, s.Precision[1], 1e-9)
	assert.InDelta(t, 40.0/(2*(minutesPerDay+1-15)), s.Precision[2], 1e-9, "a constant score has the share of faulty samples")
	assert.True(t, math.IsNaN((&Card{}).Summarize().Precision[0]))
}

func TestFlawedLabelsAreRefused(t *testing.T) {
	for content, want := range map[string]string{
		`{"faults": [{"what": "leak", "causes": ["heap_leak"]}]}`:              `the fault "leak" needs`,
		`{"faults": [{"causes": ["heap_leak"], "spans": [{"replica": "a"}]}]}`: "an onset",
		`{"faults": 1}`: "a.labels.json",
	} {
		path := filepath.Join(t.TempDir(), "a"+LabelsSuffix)
		require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
		_, err := ReadLabels(path)
		assert.ErrorContains(t, err, want)
	}
}
