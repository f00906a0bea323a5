package verdict_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/internal/verdict"
	"github.com/foreshock/foreshock/topology"
)

// until plays a script for so many minutes, after which all is healthy.
func until(minutes float64, s script) script {
	return func(m float64) features {
		if m < minutes {
			return s(m)
		}
		return nil
	}
}

func TestHealthyLookAlikesStayQuiet(t *testing.T) {
	working := steady(features{sample.CPU: 4, sample.Allocation: 300 * mb})
	for name, c := range map[string]struct {
		kind    topology.Kind
		prepare func(*process)
		script  script
	}{
		"a job that allocates": {script: until(60, working)},
		"a leader":             {prepare: func(p *process) { p.hasPeers = true }, script: working},
		"a drain":              {script: steady(features{sample.Requests: 0})},
		"a surge":              {script: steady(features{sample.Requests: 400})},
		"a blip of latency":    {script: until(1.5, slowCalls)},
		"a blip of errors":     {script: until(1.5, failures)},
		"a blip of contention": {script: until(1.5, steady(features{sample.ThreadsBlocked: 30}))},
		"a burst of CPU":       {script: until(3, spin)},
		"a long collection":    {script: until(1, steady(features{sample.GCTime: 0.8, sample.OldUsed: 960 * mb}))},
		"a costlier release":   {prepare: (*process).restart, script: spin},
		"a pool that grew":     {script: steady(features{sample.Threads: 160, sample.OpenFiles: 600, sample.ConnectionsUsed: 20})},
		"a small cache that fills": {script: func(m float64) features {
			return features{sample.OldUsed: (360 - 60*math.Exp(-m/15)) * mb}
		}},
		"a rare request that fails": {script: steady(features{sample.Requests: 0.02, sample.Errors: 0.02, sample.RequestTime: 0.1})},
		"two restarts":              {script: func(m float64) features { return features{sample.Restarts: min(math.Floor(m/3), 2)} }},
		"page cache beside a JVM":   {script: steady(features{sample.MemoryResident: math.NaN(), sample.MemoryWorkingSet: 2990 * mb})},
		"features that go missing": {script: func(float64) features {
			missing := features{}
			for f := range sample.FeatureCount {
				missing[f] = math.NaN()
			}
			return missing
		}},
		"a batch container at its CPU limit": {
			kind: topology.Container, prepare: func(p *process) { p.noModel = true }, script: steady(features{sample.CPU: 4, sample.Throttled: 0.9}),
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := settledJVM()
			if c.kind != "" {
				p = settled(c.kind, p.step)
			}
			if c.prepare != nil {
				c.prepare(p)
			}
			h := p.run(2*time.Hour, c.script)
			assert.Empty(t, h.warnings())
			assert.True(t, h.last().Healthy)
		})
	}
}

func TestACacheThatLevelledOffIsAHabit(t *testing.T) {
	p, cache := settledJVM(), grows(sample.OldUsed, 300*mb, 4*mb, 700*mb)
	h := p.run(4*time.Hour, cache)
	require.Equal(t, []verdict.Cause{verdict.HeapLeak, verdict.None}, h.warnings(), "the first time, it looks like a leak")
	assert.Zero(t, h.pages())

	p.restart()
	p.run(time.Hour, healthy)
	assert.Empty(t, p.run(4*time.Hour, cache).warnings())

	p.restart()
	p.run(time.Hour, healthy)
	assert.Equal(t, verdict.HeapLeak, p.run(150*time.Minute, grows(sample.OldUsed, 300*mb, 4*mb, 990*mb)).last().Warning, "it goes beyond the habit")
}

func TestASpellOfCPUThatPassedIsAHabit(t *testing.T) {
	p := settledJVM()
	require.Equal(t, []verdict.Cause{verdict.CPUSpin, verdict.None}, p.run(2*time.Hour, until(30, spin)).warnings())
	assert.Empty(t, p.run(2*time.Hour, until(30, spin)).warnings())
	assert.Equal(t, verdict.CPUSpin, p.run(3*time.Hour, spin).last().Warning, "it outlasts the habit")
}

func TestTheRootIsKeptThroughItsSymptoms(t *testing.T) {
	for cause, s := range map[verdict.Cause]script{
		verdict.HeapLeak: func(m float64) features {
			if m < 70 {
				return features{sample.OldUsed: (300 + 9.5*m) * mb}
			}
			return features{sample.OldUsed: 965 * mb, sample.GCTime: 0.8, sample.CPU: 7.9, sample.RequestTime: 200, sample.Errors: 30}
		},
		verdict.SlowDependency: func(m float64) features {
			f := features{sample.CallTime: 190, sample.RequestTime: 195}
			if m > 10 {
				f[sample.WorkersBusy], f[sample.ThreadsBlocked], f[sample.Errors] = 200, 40, 30
				f[sample.OpenFiles], f[sample.OldUsed] = 200+20*m, (300+3*m)*mb
			}
			return f
		},
	} {
		h := settledJVM().run(2*time.Hour, s)
		assert.Equal(t, []verdict.Cause{cause}, h.warnings())
		assert.Equal(t, 1, h.pages(), cause)
	}
}

func TestALeakIsForecastToTheEndOfService(t *testing.T) {
	forecasts := settledJVM().run(3*time.Hour, fileLeak).last().Forecasts
	require.Len(t, forecasts, 1)
	assert.Equal(t, "file_descriptors", forecasts[0].Resource)
	assert.InEpsilon(t, 200*60, forecasts[0].Seconds, 0.1)
}

func TestACustomSeriesThatIsOffIsAdoptedInTheEnd(t *testing.T) {
	p := settled(topology.Container, time.Minute)
	p.custom = 5
	assert.Equal(t, []verdict.Cause{verdict.Unknown}, p.run(settings.AdoptAfter/2, healthy).warnings())
	last := p.run(settings.AdoptAfter, healthy).last()
	assert.Equal(t, verdict.None, last.Warning)
	assert.True(t, last.Healthy)
}

func TestAJVMThatFallsSilent(t *testing.T) {
	for name, c := range map[string]struct {
		before script
		span   time.Duration
		want   verdict.Cause
	}{
		"in health":                 {healthy, time.Minute, verdict.None},
		"while its users were hurt": {failures, 5 * time.Minute, verdict.Stalled},
		"with a warning":            {heapLeak, 5 * time.Hour, verdict.HeapLeak},
	} {
		p := settledJVM()
		p.run(c.span, c.before)
		assert.Equal(t, c.want, p.judge.Unanswered(p.now.Add(p.step)).Warning, name)
		later := p.judge.Unanswered(p.now.Add(15 * time.Minute))
		assert.Equal(t, c.want, later.Warning, name)
		assert.Equal(t, c.want != verdict.None, later.Urgent, name)
	}
}

func TestAnotherJudgeGoesOnWithAWarning(t *testing.T) {
	rest := grows(sample.OpenFiles, 1400, 10, 4000)
	p := settledJVM()
	p.run(2*time.Hour, fileLeak)
	before := p.judge.State()
	require.Equal(t, verdict.FileLeak, before.Warning)

	p.handOver(rest)
	assert.Equal(t, before, p.judge.State())
	h := p.run(20*time.Minute, rest)
	assert.Equal(t, verdict.FileLeak, h[0].Warning)
	assert.Equal(t, []verdict.Cause{verdict.FileLeak}, h.warnings())
	assert.Equal(t, before.Since, p.judge.State().Since)
	require.Len(t, h.last().Forecasts, 1)
	assert.InEpsilon(t, 240*60, h.last().Forecasts[0].Seconds, 0.1)
}

func TestAResumedWarningEndsIfItsFaultHasPassed(t *testing.T) {
	p := settledJVM()
	p.run(30*time.Minute, spin)
	p.handOver(healthy)
	assert.Equal(t, []verdict.Cause{verdict.CPUSpin, verdict.None}, p.run(30*time.Minute, healthy).warnings())
}
