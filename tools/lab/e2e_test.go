//go:build e2e

package main

import (
	"compress/gzip"
	"encoding/csv"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/foreshock/foreshock/config"
	"github.com/foreshock/foreshock/internal/input"
	"github.com/foreshock/foreshock/internal/sample"
)

const tinyPlan = `
concurrency: 3
training: 8s
normal: 8s
onset: {from: 6s, to: 6s}
course: {from: 30s, to: 30s}
services:
  - name: lab-test
    program: shop
    jdk: %d
    flags: -Xmx48m -XX:MaxDirectMemorySize=8m -Dsession.kb=8
    load: 10
    cpu_limit: 4
    training_replicas: 1
    fatal: {directleak: 100}
    runs: [directleak, normal]
`

const callsPlan = `
concurrency: 1
training: 8s
normal: 8s
onset: {from: 6s, to: 6s}
course: {from: 30s, to: 30s}
services:
  - name: lab-calls
    program: shop
    jdk: %d
    flags: -Xmx48m -XX:MaxMetaspaceSize=24m -Dconnections=3 -Ddependency.ms=5
    load: 10
    cpu_limit: 4
    fatal: {connleak: 300, slowcall: 15000, loaderleak: 20000}
    runs: [connleak, slowcall, loaderleak]
`

// recordOnPath records a plan with the JDK on PATH.
func recordOnPath(t *testing.T, plan string) options {
	t.Helper()
	jdks, err := findJDKs(t.Context(), "")
	require.NoError(t, err)
	require.Len(t, jdks, 1, "this test needs a JDK on PATH")
	o := options{root: "../..", only: "*", out: t.TempDir(), plan: filepath.Join(t.TempDir(), "plan.yaml")}
	require.NoError(t, os.WriteFile(o.plan, fmt.Appendf(nil, plan, slices.Collect(maps.Keys(jdks))[0]), 0o600))
	require.NoError(t, recordPlan(t.Context(), o))
	return o
}

func TestRecordsRealJVMsFromInsideAndOutside(t *testing.T) {
	o := recordOnPath(t, tinyPlan)
	for _, name := range []string{"lab-test", "lab-test-sidecar"} {
		dir := filepath.Join(o.out, name)
		files, err := os.ReadDir(dir)
		require.NoError(t, err)
		assert.Len(t, files, 4, "three recordings and their labels")

		rows := readLabels(t, dir)
		require.Len(t, rows, 3)
		assert.Equal(t, []string{"run00.jsonl.gz", name + ".run00", "directleak", "native_leak"}, rows[1][:4])
		assert.Equal(t, []string{"run01.jsonl.gz", name + ".run01", "normal", "", "", ""}, rows[2])
		onset, err := time.Parse(time.RFC3339, rows[1][4])
		require.NoError(t, err)
		failure, err := time.Parse(time.RFC3339, rows[1][5])
		require.NoError(t, err)
		assert.True(t, failure.After(onset))

		lines := unzip(t, filepath.Join(dir, "run00.jsonl.gz"))
		assert.Equal(t, strings.Count(lines, "\n"), strings.Count(lines, `"`+name+`.run00"`), "each line is this JVM's")
		assert.Contains(t, lines, "jvm.memory.used")
		assert.Equal(t, name == "lab-test", strings.Contains(lines, "container."), "only the nominal limit is a container's")
	}
	assert.ErrorContains(t, recordPlan(t.Context(), o), "has recordings already")
}

func TestRecordsPoolsCallsAndCommittedMetaspace(t *testing.T) {
	dir := filepath.Join(recordOnPath(t, callsPlan).out, "lab-calls")
	rows := readLabels(t, dir)[1:]
	require.Len(t, rows, 3)
	for i, cause := range []string{"pool_exhaustion", "slow_dependency", "class_leak"} {
		assert.Equal(t, cause, rows[i][3])
		assert.Greater(t, rows[i][5], rows[i][4], "%s fails after its onset", cause)
	}

	exhausted := peaks(t, filepath.Join(dir, rows[0][0]))
	assert.EqualValues(t, 3, exhausted[sample.ConnectionsLimit])
	assert.EqualValues(t, 3, exhausted[sample.ConnectionsUsed])
	assert.EqualValues(t, 8, exhausted[sample.WorkersLimit])
	for _, feature := range []sample.Feature{sample.ConnectionsWaiting, sample.WorkersBusy, sample.WorkersWaiting, sample.Errors} {
		assert.Positive(t, exhausted[feature], feature)
	}

	slow := peaks(t, filepath.Join(dir, rows[1][0]))
	assert.Positive(t, slow[sample.Calls])
	assert.Greater(t, slow[sample.CallTime], 1.0, "calls pile up")

	leaked := peaks(t, filepath.Join(dir, rows[2][0]))
	assert.Less(t, leaked[sample.MetaspaceUsed], 0.6*leaked[sample.MetaspaceLimit])
	assert.Greater(t, leaked[sample.MetaspaceCommitted], 1.5*leaked[sample.MetaspaceUsed])
}

// peaks returns the highest value of each feature that Foreshock reads from a recording.
func peaks(t *testing.T, path string) (highest sample.Values) {
	t.Helper()
	_, err := input.Read(t.Context(), []string{path}, config.Input{}, func(batch sample.Batch) error {
		for _, s := range batch.Samples {
			for feature, value := range s.Values {
				if value > highest[feature] {
					highest[feature] = value
				}
			}
		}
		return nil
	})
	require.NoError(t, err)
	return highest
}

func readLabels(t *testing.T, dir string) [][]string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(dir, "runs.csv"))
	require.NoError(t, err)
	rows, err := csv.NewReader(strings.NewReader(string(text))).ReadAll()
	require.NoError(t, err)
	return rows
}

func unzip(t *testing.T, path string) string {
	t.Helper()
	file, err := os.Open(path)
	require.NoError(t, err)
	defer file.Close()
	lines, err := gzip.NewReader(file)
	require.NoError(t, err)
	text, err := io.ReadAll(lines)
	require.NoError(t, err)
	return string(text)
}
