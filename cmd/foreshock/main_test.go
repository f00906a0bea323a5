package main

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const recording = "../../examples/recording/search.jsonl.gz"

func run(t *testing.T, args ...string) (stdout string, err error) {
	var out bytes.Buffer
	cmd := newCommand()
	cmd.SetArgs(args)
	cmd.SetOut(&out)
	cmd.SetErr(t.Output())
	err = cmd.ExecuteContext(t.Context())
	return out.String(), err
}

// rows runs a command that must succeed, and returns its CSV by column name.
func rows(t *testing.T, args ...string) (table []map[string]string) {
	out, err := run(t, args...)
	require.NoError(t, err)
	records, err := csv.NewReader(strings.NewReader(out)).ReadAll()
	require.NoError(t, err)
	for i := 1; i < len(records); i++ {
		row := map[string]string{}
		for j, name := range records[0] {
			row[name] = records[i][j]
		}
		table = append(table, row)
	}
	return table
}

func write(t *testing.T, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

// queueTable has a row a minute, and jumps from row faultAt on.
func queueTable(t *testing.T, name string, length, faultAt int) string {
	content := "timestamp,depth,=rate\n"
	for i := range length {
		depth := 50 + 10*math.Sin(float64(i)/5)
		if i >= faultAt {
			depth += 200 * float64(1+i%2)
		}
		content += fmt.Sprintf("%d,%.2f,%d\n", 1_800_000_000+60*i, depth, 5+i%2)
	}
	return write(t, name, content)
}

func TestReplayLearnsByItselfAndWarnsOfTheLeakAlone(t *testing.T) {
	warnings, table := map[string]bool{}, rows(t, "replay", recording)
	for _, row := range table {
		if row["warning"] != "" {
			warnings[row["entity"]+" "+row["warning"]] = true
		}
	}
	assert.Equal(t, map[string]bool{"search-3 heap_leak": true}, warnings)
	assert.Equal(t, "learning", table[0]["state"])
	assert.Empty(t, table[0]["score"])
}

func TestTrainThenReplayAndInspect(t *testing.T) {
	for _, preset := range []string{"default", "published"} {
		models := t.TempDir()
		rows(t, "train", "--preset", preset, "--models", models, queueTable(t, "queue.train.csv", 300, 300))
		before, err := run(t, "inspect", models)
		require.NoError(t, err)
		assert.Regexp(t, `(?s)custom queue\n.*preset +`+preset+`\n.*step +1m0s\n.*depth +40 +60 `, before)

		table := rows(t, "replay", "--models", models, queueTable(t, "queue.test.csv", 100, 70))
		require.Len(t, table, 100)
		assert.Equal(t, "2027-01-15T08:00:00Z", table[0]["timestamp"])
		assert.Equal(t, "scoring", table[60]["state"])
		assert.Empty(t, table[60]["warning"], preset)
		assert.Equal(t, "unknown", table[90]["warning"])
		assert.Equal(t, "depth", table[90]["top_feature"])
		for _, detector := range []string{"score", "lstm", "rbm", "kmeans"} {
			score, _ := strconv.ParseFloat(table[90][detector], 64)
			assert.Greater(t, score, 1.0, "%s %s", preset, detector)
		}

		after, _ := run(t, "inspect", models)
		assert.Equal(t, before, after)
	}
}

func TestOfflineCommandsTakeTheConnectorsSettings(t *testing.T) {
	config := write(t, "collector.yaml", "receivers: {unknown_here: }\nconnectors: {foreshock/a: {learning: {min_samples: 500}}}")
	table := queueTable(t, "queue.csv", 100, 100)
	assert.Equal(t, "scoring", rows(t, "replay", table)[99]["state"])
	assert.Equal(t, "learning", rows(t, "replay", "--config", config, table)[99]["state"])
}

func TestFeaturesKeepsNamesAsText(t *testing.T) {
	table := rows(t, "features", queueTable(t, "@queue.csv", 1, 1))
	require.Len(t, table, 2)
	assert.Equal(t, map[string]string{
		"timestamp": "2027-01-15T08:00:00Z", "kind": "custom", "namespace": "", "cluster": "", "workload": "'@queue", "entity": "'@queue",
		"feature": "'=rate", "value": "5",
	}, table[0])
}

func TestMistakesGetAMessage(t *testing.T) {
	damaged, short := write(t, "jvm.shop.model.msgpack", "junk"), queueTable(t, "queue.csv", 20, 20)
	for want, args := range map[string][]string{
		"name at least one INPUT":             {"replay"},
		"--models DIR":                        {"train", short},
		"enough samples":                      {"train", "--models", t.TempDir(), short},
		"holds no models":                     {"replay", "--models", t.TempDir(), short},
		`preset is "paper"`:                   {"replay", "--preset", "paper", short},
		"missing.csv":                         {"features", "missing.csv"},
		"found no JVM":                        {"features", write(t, "other.prom", "up 1\n")},
		damaged + ": the file is damaged":     {"replay", "--models", filepath.Dir(damaged), short},
		"shop.model.msgpack: the file is":     {"inspect", damaged},
		"--listen changes the built-in":       {"--config", "x.yaml", "--listen", ":1"},
		"target is 70; it must be above 0 an": {"validate", "--config", "../../otelcol-config/gateway.yaml", "--set", "connectors.foreshock.replicas.target=70"},
	} {
		out, err := run(t, args...)
		assert.ErrorContains(t, err, want)
		assert.Empty(t, out)
	}
}

func TestTheShippedConfigsAreValid(t *testing.T) {
	for _, name := range []string{"sidecar", "gateway"} {
		_, err := run(t, "validate", "--config", "../../otelcol-config/"+name+".yaml")
		assert.NoError(t, err, name)
	}
}
