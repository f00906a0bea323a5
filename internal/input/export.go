package input

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/prometheus/common/model"

	"github.com/foreshock/foreshock/internal/input/promql"
	"github.com/foreshock/foreshock/internal/input/resample"
	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/topology"
)

// An export is a table or the saved answers of queries. Its known series are
// read as such, and the rest as a custom entity that has the file's name.
type export struct {
	path, name string
	known      []*resample.Series
	rows       func(withKnown bool) iter.Seq2[time.Time, []sample.CustomValue]
	note       string
}

const bareNamesAdvice = "To have a JVM or container recognised, query the metrics that docs/inputs.md lists by their bare names."

// withJob drops empty labels, as Prometheus does, and names the job unless the labels do.
func withJob(labels model.Metric, job string) model.Metric {
	maps.DeleteFunc(labels, func(_ model.LabelName, value model.LabelValue) bool { return value == "" })
	labels[model.JobLabel] = cmp.Or(labels[model.JobLabel], model.LabelValue(job))
	return labels
}

// exportStreams returns one stream of the known series of all the exports, since
// each may be one panel of a dashboard, and one for the rest of each. If there
// is no other input and the known series describe nobody, as those of up do not,
// they are read with the rest.
func exportStreams(exports []*export, alone bool, o *Options) (streams []stream) {
	slices.SortFunc(exports, func(a, b *export) int { return cmp.Compare(a.path, b.path) })
	var known []*resample.Series
	for _, e := range exports {
		known = append(known, e.known...)
	}
	matrix := resample.Restore(known)
	describesNobody := len(matrix) == 0 || alone && len(subjectsOf(matrix, o.Features.Series).entities) == 0
	if !describesNobody {
		streams = append(streams, stream{exports[0].path, matrixRecords(matrix, promql.RequestSpan, 0)})
	}
	for _, e := range exports {
		if e.note != "" {
			o.note(e.path + ": " + e.note)
		}
		streams = append(streams, stream{e.path, e.customRecords(describesNobody)})
	}
	return streams
}

func (e *export) customRecords(withKnown bool) iter.Seq2[record, error] {
	entity := topology.Entity{Group: topology.Group{Workload: topology.Workload{Name: e.name}, Kind: topology.Custom}, Name: e.name}
	return func(yield func(record, error) bool) {
		for at, values := range e.rows(withKnown) {
			s := &sample.Sample{Entity: entity, Replica: e.name, Time: at, Values: sample.NoValues(), Custom: values}
			if !yield(record{time: at, row: s}, nil) {
				return
			}
		}
	}
}
