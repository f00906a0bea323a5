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

func TestRecordsRealJVMsFromInsideAndOutside(t *testing.T) {
	jdks, err := findJDKs(t.Context(), "")
	require.NoError(t, err)
	require.Len(t, jdks, 1, "this test needs a JDK on PATH")
	o := options{root: "../..", only: "*", out: t.TempDir(), plan: filepath.Join(t.TempDir(), "plan.yaml")}
	require.NoError(t, os.WriteFile(o.plan, fmt.Appendf(nil, tinyPlan, slices.Collect(maps.Keys(jdks))[0]), 0o600))
	require.NoError(t, recordPlan(t.Context(), o))

	for _, name := range []string{"lab-test", "lab-test-sidecar"} {
		dir := filepath.Join(o.out, name)
		files, err := os.ReadDir(dir)
		require.NoError(t, err)
		assert.Len(t, files, 4, "three recordings and their labels")

		text, err := os.ReadFile(filepath.Join(dir, "runs.csv"))
		require.NoError(t, err)
		rows, err := csv.NewReader(strings.NewReader(string(text))).ReadAll()
		require.NoError(t, err)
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
