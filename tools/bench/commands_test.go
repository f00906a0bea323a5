package main

import (
	"bytes"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/foreshock/foreshock/internal/testkit/fakejvm"
)

const builtBinary = "../../bin/foreshock"

// command runs the built binary to its end, and discards what it prints.
func command(b *testing.B, args ...string) {
	var messages bytes.Buffer
	cmd := exec.Command(builtBinary, args...)
	cmd.Stderr = &messages
	require.NoError(b, cmd.Run(), &messages)
}

func timeCommand(b *testing.B, args ...string) {
	for b.Loop() {
		command(b, args...)
	}
}

// eachSize runs a benchmark on a small and a large input.
func eachSize[T any](b *testing.B, small, large T, run func(b *testing.B, size T)) {
	b.Run("small", func(b *testing.B) { run(b, small) })
	b.Run("large", func(b *testing.B) { run(b, large) })
}

// eachRecording runs a benchmark on an hour of 3 JVMs, and on two hours of 100.
func eachRecording(b *testing.B, run func(b *testing.B, path string)) {
	type size struct {
		workloads, replicas int
		span                time.Duration
	}
	eachSize(b, size{1, 3, time.Hour}, size{20, 5, 2 * time.Hour}, func(b *testing.B, s size) {
		run(b, recording(b, filepath.Join(b.TempDir(), "fleet.jsonl.gz"), fakejvm.NewFleet(s.workloads, s.replicas, epoch), s.span, 0))
	})
}

func BenchmarkTrainCommand(b *testing.B) {
	eachRecording(b, func(b *testing.B, path string) { timeCommand(b, "train", "--models", b.TempDir(), path) })
}

func BenchmarkReplayModels(b *testing.B) {
	eachRecording(b, func(b *testing.B, path string) {
		models := b.TempDir()
		command(b, "train", "--models", models, path)
		timeCommand(b, "replay", "--models", models, path)
	})
}

func BenchmarkReplayReport(b *testing.B) {
	eachRecording(b, func(b *testing.B, path string) {
		timeCommand(b, "replay", "--html", filepath.Join(b.TempDir(), "report.html"), path)
	})
}

func BenchmarkReplayTable(b *testing.B) {
	type size struct {
		columns int
		span    time.Duration
	}
	eachSize(b, size{5, day}, size{40, 14 * day}, func(b *testing.B, s size) {
		values := series(int(s.span.Minutes()), s.columns)
		timeCommand(b, "replay", table(b, s.span, s.columns, func(minute, column int) float64 { return float64(values.Row(minute)[column]) }))
	})
}

func BenchmarkEvalCommand(b *testing.B) {
	type size struct{ services, runs int }
	eachSize(b, size{1, 4}, size{10, 20}, func(b *testing.B, s size) { timeCommand(b, "eval", labelled(b, s.services, s.runs)) })
}

func BenchmarkSimulateCommand(b *testing.B) {
	eachSize(b, 2*day, 90*day, func(b *testing.B, span time.Duration) {
		timeCommand(b, "simulate", table(b, span, 1, func(minute, _ int) float64 { return demand(minute) }))
	})
}
