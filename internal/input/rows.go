package input

import (
	"io"
	"iter"
	"math"

	"github.com/foreshock/foreshock/internal/input/table"
	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/topology"
)

// tableRecords reads a table as the samples of one custom entity.
func tableRecords(text io.Reader, name string) (iter.Seq2[record, error], error) {
	whole, err := newLines(text, maxTextLine).appendRest(nil)
	if err != nil {
		return nil, err
	}
	t, err := table.Parse(whole, "label") // the answers of a labelled data set are no feature
	if err != nil {
		return nil, err
	}
	entity := topology.Entity{Group: topology.Group{Workload: topology.Workload{Name: name}, Kind: topology.Custom}, Name: name}

	return func(yield func(record, error) bool) {
		for _, row := range t.Rows {
			s := &sample.Sample{Entity: entity, Replica: name, Time: row.Time, Values: sample.NoValues()}
			s.Custom = make([]sample.CustomValue, 0, len(row.Values))
			for i, value := range row.Values {
				if !math.IsNaN(value) {
					s.Custom = append(s.Custom, sample.CustomValue{Name: t.Columns[i], Value: value})
				}
			}
			if len(s.Custom) > 0 && !yield(record{time: row.Time, row: s}, nil) {
				return
			}
		}
	}, nil
}
