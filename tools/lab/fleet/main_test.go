package main

import (
	"encoding/csv"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/foreshock/foreshock/config"
	"github.com/foreshock/foreshock/internal/input"
	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/internal/scorecard"
)

// small is a workload of the first seed with one replica, a step of a minute and a fault on its first day.
const small = "8"

func TestARecordingHasTheSamplesAndFaultsThatAreScored(t *testing.T) {
	folder := t.TempDir()
	var out strings.Builder
	require.NoError(t, run(t.Context(), []string{"-only", small, "-days", "1", "-all", "-methods", "foreshock", "-csv", filepath.Join(folder, "samples.csv")}, &out))
	require.NoError(t, run(t.Context(), []string{"-only", small, "-days", "1", "-record", folder}, &out))

	file, err := os.Open(filepath.Join(folder, "samples.csv"))
	require.NoError(t, err)
	defer file.Close()
	rows, err := csv.NewReader(file).ReadAll()
	require.NoError(t, err)
	samples, stem := 0, filepath.Join(folder, "app"+small)
	_, err = input.Read(t.Context(), []string{stem + scorecard.RecordingSuffix}, config.Input{}, func(b sample.Batch) error {
		samples += len(b.Samples)
		return nil
	})
	require.NoError(t, err)
	assert.Equal(t, len(rows)-1, samples)

	labels, err := scorecard.ReadLabels(stem + scorecard.LabelsSuffix)
	require.NoError(t, err)
	require.NotEmpty(t, labels.Faults)
	assert.Regexp(t, `\nfaults +`+strconv.Itoa(len(labels.Faults))+`\n`, out.String())
	for _, f := range labels.Faults {
		assert.Contains(t, out.String(), f.What)
		assert.True(t, slices.ContainsFunc(rows, func(row []string) bool { return row[slices.Index(rows[0], "fault")] == f.Causes[0] }), f.What)
	}
}

func TestBadFlagsAreRefused(t *testing.T) {
	for want, args := range map[string][]string{
		"-csv needs -only": {"-csv", "x"}, "at least 1": {"-workloads", "0"}, `no method "svm"`: {"-methods", "svm"}, "unexpected": {"7"},
	} {
		assert.ErrorContains(t, run(t.Context(), args, new(strings.Builder)), want)
	}
}
