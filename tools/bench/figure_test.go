package main

import (
	"os/exec"
	"regexp"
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
	memory := ours
	memory.unit = "MiB"
	rows := []target{{"work", ours, printing("peer", cpuTime, "4.936e3 cpu-ns/op"), "2x"}, {"memory", memory, figure{}, "55"}, {work: "unwanted"}}
	require.NoError(t, printTable(&table, regexp.MustCompile("work|memory"), rows, "A", "B"))
	assert.Equal(t, "\n| A | B |\n|-|-|\n| work | 1.23µs | 4.94µs (peer) | 4.0x | 2x |\n| memory | 41 MiB |  |  | 55 |\n", table.String())
}

// A renamed benchmark matches nothing, and go test calls that a pass.
func TestAMissingFigureIsAnError(t *testing.T) {
	_, err := printing("", cpuTime, "PASS").once()
	assert.ErrorContains(t, err, "printed no cpu-ns/op")
}
