package main

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func drawQuick(t *testing.T, only string, seed uint64) []run {
	t.Helper()
	p, err := loadPlan("plans/quick.yaml", only)
	require.NoError(t, err)
	return p.draw(seed)
}

func TestQuickPlanHasEveryScenario(t *testing.T) {
	scenarios, faults := map[string]int{}, 0
	for _, r := range drawQuick(t, "*", 1) {
		scenarios[r.scenario]++
		if r.isFault() {
			faults++
			assert.InDelta(t, 4, r.onset.Minutes(), 1, r.instance())
			assert.InDelta(t, 5, r.service.Fatal[r.scenario]/r.rate/60, 2, r.instance())
		}
	}
	assert.GreaterOrEqual(t, faults, 32)
	for scenario := range causes {
		assert.Positive(t, scenarios[scenario], scenario)
	}
}

func TestSlowPlanRunsAllAtOnce(t *testing.T) {
	p, err := loadPlan("plans/slow.yaml", "*")
	require.NoError(t, err)
	runs := p.draw(1)
	assert.LessOrEqual(t, len(runs), p.Concurrency)
	for _, r := range runs {
		assert.Greater(t, r.length, time.Hour, r.instance())
	}
}

func TestRunsDependOnTheSeedAlone(t *testing.T) {
	alone := drawQuick(t, "opensearch", 7)
	amongOthers := slices.DeleteFunc(drawQuick(t, "*", 7), func(r run) bool { return r.service.Name != "opensearch" })
	assert.Equal(t, alone, amongOthers)
	for i, other := range drawQuick(t, "opensearch", 8) {
		assert.NotEqual(t, alone[i].loadSeed, other.loadSeed)
	}
}

func TestWrongPlansAreRefused(t *testing.T) {
	quick, err := os.ReadFile("plans/quick.yaml")
	require.NoError(t, err)
	for _, test := range []struct{ from, to, want string }{
		{"stagger:", "staggered:", "staggered"},
		{"concurrency: 30", "concurrency: 0", "concurrency is 0"},
		{"training: 15m", "training: 15", "training is 15ns"},
		{"to: 5m", "to: 1m", "onset must run"},
		{"name: shop-17-g1", "name: ../up", `name is "../up"`},
		{"name: shop-17-g1", "name: opensearch", "must be unique"},
		{"program: shop", "program: kafka", "shop or opensearch"},
		{"runs: [leak,", "runs: [leek,", `runs has "leek"`},
		{"fatal: {leak:", "fatal: {leek:", "how much leak"},
		{"program: shop", "program: opensearch", "only shop can run poolhang"},
		{"-Dconnections=10", "", "flags must have -Dconnections=N for connleak"},
		{"-Ddependency.ms=20", "", "flags must have -Ddependency.ms=N for slowcall"},
	} {
		_, err := parsePlan([]byte(strings.Replace(string(quick), test.from, test.to, 1)))
		assert.ErrorContains(t, err, test.want)
	}
	_, err = loadPlan("plans/quick.yaml", "kafka")
	assert.ErrorContains(t, err, `no service that matches "kafka"`)
}
