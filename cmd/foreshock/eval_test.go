package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A constant score, like flagging everything, has the share of anomalous rows
// as its average precision: a tenth here.
func TestEachDetectorBeatsAConstantScore(t *testing.T) {
	dir, rng := t.TempDir(), rand.New(rand.NewPCG(1, 2))
	for _, part := range []string{"train", "test"} {
		content := "time,in,out,label\n"
		for i := range 600 {
			in, label := math.Sin(float64(i)/9), 0
			out := in + 0.05*rng.NormFloat64()
			if part == "test" && i%200 >= 180 {
				out, label = 2*rng.Float64()-1, 1 // still within its usual range
			}
			content += fmt.Sprintf("%d,%.3f,%.3f,%d\n", 1_800_000_000+60*i, in, out, label)
		}
		require.NoError(t, os.WriteFile(filepath.Join(dir, "server."+part+".csv"), []byte(content), 0o600))
	}
	table := rows(t, "eval", dir, "--methods", "foreshock,lstm,rbm,kmeans")
	require.Len(t, table, 4)
	for _, row := range table {
		precision, _ := strconv.ParseFloat(row["average_precision"], 64)
		assert.Greater(t, precision, 0.6, row["method"])
	}
	plain, err := strconv.ParseFloat(rows(t, "eval", dir, "--methods", "range")[0]["average_precision"], 64)
	require.NoError(t, err)
	assert.Less(t, plain, 0.3, "a range cannot see what stays within it")
	assert.Equal(t, "server.test.csv", rows(t, "eval", dir, "--methods", "som", "--runs")[0]["file"])

	for want, args := range map[string][]string{
		`no method "svm"`:  {dir, "--methods", "svm"},
		`no feature "ram"`: {dir, "--without", "ram"},
		"holds neither":    {t.TempDir()},
	} {
		_, err := run(t, append([]string{"eval"}, args...)...)
		assert.ErrorContains(t, err, want)
	}
}

func TestEverySettingOfDetectionChangesAReplay(t *testing.T) {
	// A level that is held from half-way on gives the settings of adoption something to do.
	shifted := queueTable(t, "queue.csv", 1400, 700)
	replay := func(input, setting string) string {
		out, err := run(t, "replay", "--config", write(t, "config.yaml", "connectors: {foreshock: {"+setting+"}}"), input)
		require.NoError(t, err)
		return out
	}
	for input, settings := range map[string][]string{
		recording: {"threshold: 2", "detectors: [rbm]", "forecasts: false", "learning: {warm_up: 1m}", "learning: {min_span: 12m}"},
		shifted:   {"preset: published", "learning: {min_samples: 200}", "learning: {retrain_every: 1h}", "learning: {adopt_after: 2h}"},
	} {
		usual := replay(input, "")
		require.True(t, strings.Contains(usual, "scoring"))
		for _, setting := range settings {
			assert.False(t, usual == replay(input, setting), setting)
		}
	}
}
