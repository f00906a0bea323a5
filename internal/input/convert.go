package input

import (
	"slices"
	"time"

	"github.com/foreshock/foreshock/internal/features"
	"github.com/foreshock/foreshock/internal/input/stray"
	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/topology"
)

// A converter turns records into samples and counts them.
type converter struct {
	extractor *features.Extractor
	leavesOut func(time.Time) bool
	emit      func(sample.Batch) error
	strays    stray.Count

	// Tables need no extractor, but two of them may describe one entity.
	lastRow           map[topology.Entity]time.Time
	cells, duplicates uint64
}

func (c *converter) convert(r record) error {
	c.strays.Add(r.strays)
	if r.row == nil {
		return c.send(c.extractor.Add(r.metrics, time.Time{}))
	}
	if !r.time.After(c.lastRow[r.row.Entity]) {
		c.duplicates += uint64(len(r.row.Custom))
		return nil
	}
	c.lastRow[r.row.Entity] = r.time
	c.cells += uint64(len(r.row.Custom))
	return c.send(sample.Batch{Samples: []sample.Sample{*r.row}})
}

func (c *converter) send(batch sample.Batch) error {
	batch.Samples = slices.DeleteFunc(batch.Samples, func(s sample.Sample) bool { return c.leavesOut(s.Time) })
	batch.Scales = slices.DeleteFunc(batch.Scales, func(s sample.Scale) bool { return c.leavesOut(s.Time) })
	if len(batch.Samples) == 0 && len(batch.Scales) == 0 {
		return nil
	}
	return c.emit(batch)
}

func (c *converter) stats() features.Stats {
	stats := c.extractor.Stats()
	stats.Accepted += c.cells
	stats.Skipped[features.Duplicate] += c.duplicates
	stats.Skipped[features.Future] += c.strays.Ahead
	stats.Skipped[features.Late] += c.strays.Behind
	stats.Entities += len(c.lastRow)
	return stats
}
