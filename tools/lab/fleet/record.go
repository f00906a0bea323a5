package main

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"

	"github.com/klauspost/compress/gzip"
	"go.opentelemetry.io/collector/pdata/pmetric"

	"github.com/foreshock/foreshock/internal/scorecard"
	"github.com/foreshock/foreshock/tools/lab/fleet/sim"
)

// record writes each workload as OTLP JSON, with its labels beside it.
func record(ctx context.Context, fleet []*sim.Workload, folder string) error {
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	for _, w := range fleet {
		if err := recordOne(ctx, w, filepath.Join(folder, w.Name())); err != nil {
			return err
		}
	}
	return nil
}

func recordOne(ctx context.Context, w *sim.Workload, stem string) error {
	file, err := os.Create(stem + scorecard.RecordingSuffix)
	if err != nil {
		return err
	}
	zipped := gzip.NewWriter(file)
	var marshaler pmetric.JSONMarshaler
	labels, err := w.Run(func(md pmetric.Metrics) error {
		line, err := marshaler.MarshalMetrics(md)
		if err == nil {
			_, err = zipped.Write(append(line, '\n'))
		}
		return errors.Join(err, ctx.Err())
	})
	if err := errors.Join(err, zipped.Close(), file.Close()); err != nil {
		return err
	}
	text, err := json.MarshalIndent(labels, "", " ")
	if err != nil {
		return err
	}
	return os.WriteFile(stem+scorecard.LabelsSuffix, text, 0o644)
}
