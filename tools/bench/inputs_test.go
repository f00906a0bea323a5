package main

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/klauspost/compress/gzip"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/pmetric"

	"github.com/foreshock/foreshock/internal/testkit/fakejvm"
)

const (
	step = 15 * time.Second
	day  = 24 * time.Hour
)

var epoch = time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)

// gzipped writes a file and returns its path.
func gzipped(b *testing.B, path string, content func(io.Writer)) string {
	require.NoError(b, os.MkdirAll(filepath.Dir(path), 0o700))
	file, err := os.Create(path)
	require.NoError(b, err)
	packed := gzip.NewWriter(file)
	buffered := bufio.NewWriter(packed) // which keeps the first error
	content(buffered)
	require.NoError(b, buffered.Flush())
	require.NoError(b, packed.Close())
	require.NoError(b, file.Close())
	return path
}

// recording writes a fleet's metrics as the Collector's file exporter does. Each
// JVM leaks so many bytes a step.
func recording(b *testing.B, path string, fleet fakejvm.Fleet, span time.Duration, leak float64) string {
	return gzipped(b, path, func(w io.Writer) {
		for at := step; at <= span; at += step {
			for _, j := range fleet {
				j.Live += leak
			}
			line, err := new(pmetric.JSONMarshaler).MarshalMetrics(fleet.Read(epoch.Add(at)))
			require.NoError(b, err)
			fmt.Fprintf(w, "%s\n", line)
		}
	})
}

// table writes a row for each minute.
func table(b *testing.B, span time.Duration, columns int, value func(minute, column int) float64) string {
	return gzipped(b, filepath.Join(b.TempDir(), "table.csv.gz"), func(w io.Writer) {
		fmt.Fprint(w, "timestamp")
		for column := range columns {
			fmt.Fprint(w, ",series", column)
		}
		for minute := range int(span.Minutes()) {
			fmt.Fprint(w, "\n", epoch.Unix()+60*int64(minute))
			for column := range columns {
				fmt.Fprintf(w, ",%.5g", value(minute, column))
			}
		}
	})
}

// labelled writes services for eval: each has three healthy replicas, and runs of which every other leaks.
func labelled(b *testing.B, services, runs int) string {
	const healthy, run = 2 * time.Hour, time.Hour
	root := b.TempDir()
	for s := range services {
		folder := filepath.Join(root, fmt.Sprint("service-", s))
		fleet := fakejvm.NewFleet(1, 3+runs, epoch)
		recording(b, filepath.Join(folder, "train.jsonl.gz"), fleet[:3], healthy, 0)
		labels := "file,cause,onset,failure\n"
		for r := range runs {
			name, leak, fault := fmt.Sprint(r, ".jsonl.gz"), 0.0, ",,"
			if r%2 == 0 {
				leak, fault = 2*fakejvm.MiB, "heap_leak,"+epoch.Format(time.RFC3339)+","+epoch.Add(run).Format(time.RFC3339)
			}
			recording(b, filepath.Join(folder, name), fleet[3+r:][:1], run, leak)
			labels += name + "," + fault + "\n"
		}
		require.NoError(b, os.WriteFile(filepath.Join(folder, "runs.csv"), []byte(labels), 0o600))
	}
	return root
}

// demand is a workload's cores: a daily wave with noise.
func demand(minute int) float64 {
	noise := rand.New(rand.NewPCG(uint64(minute), 0)).NormFloat64()
	return (15 + 5*math.Sin(2*math.Pi*float64(minute)/day.Minutes())) * (1 + noise/20)
}
