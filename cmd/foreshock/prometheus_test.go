package main

import (
	"encoding/pem"
	"fmt"
	"math"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/foreshock/foreshock/internal/testkit/promqltest"
)

var noon = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

func TestAServersHistoryIsReadInPagesThatItCanLoad(t *testing.T) {
	prometheus := &promqltest.Server{Now: noon, Authorization: "Bearer sesame", Longest: 10 * time.Minute}
	server := httptest.NewTLSServer(prometheus)
	defer server.Close()
	ca := write(t, "ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	settings := write(t, "http.yaml", fmt.Sprintf("authorization: {credentials: sesame}\ntls_config: {ca_file: %q}", ca))

	table := rows(t, "features", "--http-config", settings, "--labels", `{cluster="eu"}`, "--from", "2026-03-01T10:00", server.URL)
	require.Len(t, table, 2*60*4, "a rate for each sample but the first")
	for i, row := range table {
		require.Equal(t, noon.Add(time.Duration(i+1-len(table))*promqltest.Step).Format(time.RFC3339), row["timestamp"])
		require.Equal(t, "0.5", row["value"])
	}
	assert.Contains(t, prometheus.Query, `{__name__=~"jvm_cpu_time_seconds_total|target_info",cluster="eu"}`)
}

func TestAReplayTakesPartialAnswersOnlyIfTheAddressSaysSo(t *testing.T) {
	far := promqltest.CPU("far")
	far.StoreDown = true
	server := httptest.NewServer(&promqltest.Server{Kind: promqltest.Thanos, Now: noon, Series: []promqltest.Series{promqltest.CPU("shop"), far}})
	defer server.Close()
	_, err := run(t, "features", "--from", "2026-03-01T11:00", server.URL)
	require.ErrorContains(t, err, "a store is unavailable; to go on without it, add ?partial_response=true")
	assert.Len(t, rows(t, "features", "--from", "2026-03-01T11:00", server.URL+"?partial_response=true"), 60*4)
}

func TestMistakesWithAServerGetAMessage(t *testing.T) {
	open, locked := httptest.NewServer(&promqltest.Server{Now: noon}), httptest.NewServer(&promqltest.Server{Now: noon, Authorization: "Bearer sesame"})
	defer open.Close()
	defer locked.Close()
	for want, args := range map[string][]string{
		"wants credentials":           {"features", strings.Replace(locked.URL, "//", "//me:secret@", 1)},
		"pipe it in with curl":        {"features", open.URL + "/metrics"},
		"must be label matchers":      {"features", "--labels", `a="b"} or up{c="d"`, open.URL},
		`"yesterday" is no time`:      {"features", "--from", "yesterday", open.URL},
		"write FROM..TO":              {"train", "--exclude", "2026-03-01", open.URL},
		"earlier time comes first":    {"train", "--exclude", "1h..2h", open.URL},
		"nothing in the period":       {"features", "--from", "2026-03-01T11:00", "--exclude", "2026-01-01..", open.URL},
		"--prometheus: the Prometheu": {"--prometheus", "me:secret@prometheus:9090"},
		"--history needs --prometheu": {"--history", "1h"},
	} {
		_, err := run(t, args...)
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "secret")
	}
}

func TestAnIncidentLeftOutOfTrainingIsFlaggedWhenItRepeats(t *testing.T) {
	const start, incident, length = 1_800_000_000, 600, 300 // in minutes
	record := func(name string) string {
		var content strings.Builder
		content.WriteString("timestamp,depth\n")
		for i := range 1500 {
			depth := 50 + 10*math.Sin(float64(i)/5)
			if i >= incident && i < incident+length {
				depth += 200
			}
			fmt.Fprintf(&content, "%d,%.2f\n", start+60*i, depth)
		}
		return write(t, name, content.String())
	}
	at := func(minute int) string { return time.Unix(int64(start+60*minute), 0).UTC().Format(time.RFC3339) }
	warned := func(options ...string) (minutes int) {
		models := t.TempDir()
		_, err := run(t, append([]string{"train", "--models", models, record("queue.csv")}, options...)...)
		require.NoError(t, err)
		for _, row := range rows(t, "replay", "--models", models, record("queue.repeat.csv"))[incident : incident+length] {
			if row["warning"] != "" {
				minutes++
			}
		}
		return minutes
	}
	assert.Less(t, warned(), length/4, "an incident that is trained on passes for normal")
	assert.Greater(t, warned("--exclude", at(incident)+".."+at(incident+length)), length*3/4)
}

func TestTheScorerConfigIsValid(t *testing.T) {
	_, err := run(t, "validate", "--config", "../../otelcol-config/scale-out-scorer.yaml")
	assert.NoError(t, err)
}
