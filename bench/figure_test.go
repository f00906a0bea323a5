package main

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func printing(by, unit, output string) figure {
	return figure{by, unit, func() *exec.Cmd { return exec.Command("echo", output) }}
}

func TestARowShowsBothFiguresAndTheirRatio(t *testing.T) {
	var table strings.Builder
	ours := printing("", cpuTime, "BenchmarkWork 10 9999 ns/op 1234 cpu-ns/op 41.26 MiB")
	require.NoError(t, row{"work", ours, printing("peer", cpuTime, "4.936e3 cpu-ns/op"), "2x"}.print(&table))
	ours.unit = "MiB"
	require.NoError(t, row{"memory", ours, figure{}, "55 MiB"}.print(&table))
	assert.Equal(t, "| work | 1.23µs | 4.94µs (peer) | 4.0x | 2x |\n| memory | 41.3 MiB |  |  | 55 MiB |\n", table.String())
}

// A renamed benchmark matches nothing, and go test calls that a pass.
func TestAMissingFigureIsAnError(t *testing.T) {
	_, err := printing("", cpuTime, "PASS").measure()
	assert.ErrorContains(t, err, "printed no cpu-ns/op")
}
