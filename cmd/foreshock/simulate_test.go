package main

import (
	"encoding/csv"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// simulateTable runs simulate on a table with a row a minute.
func simulateTable(t *testing.T, columns, cells string, minutes int, flags ...string) ([][]string, error) {
	table := "time," + columns + "\n"
	for minute := range minutes {
		table += fmt.Sprintf("%d,%s\n", 1_700_000_000+60*minute, cells)
	}
	path := filepath.Join(t.TempDir(), "trace.csv")
	require.NoError(t, os.WriteFile(path, []byte(table), 0o600))

	var out strings.Builder
	cmd := newSimulateCommand()
	cmd.SetArgs(append(flags, path))
	cmd.SetOut(&out)
	cmd.SetErr(io.Discard)
	if err := cmd.ExecuteContext(t.Context()); err != nil {
		return nil, err
	}
	return csv.NewReader(strings.NewReader(out.String())).ReadAll()
}

func TestSimulateSetsForeshockBesideTheHPA(t *testing.T) {
	rows, err := simulateTable(t, "errors,requests", "0,500", 91, "--series", "requests", "--peak", "21")
	require.NoError(t, err)
	require.Len(t, rows, 17)
	assert.Equal(t, []string{"policy", "target", "pod_minutes", "unserved_ratio", "changes"}, rows[0])
	assert.Equal(t, []string{"foreshock", "0.7", "1800", "0.0000000000", "0"}, rows[1], "30 pods for the last hour")
	assert.Equal(t, []string{"hpa", "0.3", "4200", "0.0000000000", "0"}, rows[3])
	assert.Equal(t, "0.95", rows[16][1])
}

func TestSimulateSaysWhatIsWrong(t *testing.T) {
	for message, c := range map[string]struct {
		columns, cells string
		minutes        int
		flags          []string
	}{
		`--series, from ["a" "b"]`: {"a,b", "1,2", 60, nil},
		"cannot be negative":       {"a", "-1", 60, nil},
		"no load to scale for":     {"a", "0", 60, nil},
		"from 10 minutes":          {"a", "1", 3, nil},
		"peak is 0":                {"a", "1", 60, []string{"--peak", "0"}},
		"rollout is 1s":            {"a", "1", 60, []string{"--rollout", "1s"}},
	} {
		_, err := simulateTable(t, c.columns, c.cells, c.minutes, c.flags...)
		assert.ErrorContains(t, err, message)
	}
}
