package signals

import (
	"slices"

	"github.com/foreshock/foreshock/detectors"
	"github.com/foreshock/foreshock/detectors/matrix"
	"github.com/foreshock/foreshock/internal/nan"
	"github.com/foreshock/foreshock/topology"
)

// Table is healthy rows under a schema's columns.
type Table struct {
	Names []string
	Rows  matrix.Dense
	Times []float64 // per row, in seconds since 1970
	Runs  []int     // the lengths of the stretches without a gap
}

// watched lists the signals that the detectors watch in a kind of entity.
func watched(kind topology.Kind) (list []Signal) {
	switch kind {
	case topology.Container, topology.Node:
		return []Signal{CPU, Memory}
	case topology.JVM: // whose memory is better watched part by part
		for s := FirstActivity; s < Memory; s++ {
			list = append(list, s)
		}
	}
	return list
}

// Data picks the detectors' inputs from a table: whichever columns it has
// enough of. It may overwrite the table, and reads nothing of s that changes.
func (s *Schema) Data(t Table) *detectors.Data {
	data := &detectors.Data{Times: t.Times, Runs: t.Runs}
	peak, common := survey(t.Rows)
	var columns []int
	use := func(column int, in detectors.Input) bool {
		if common[column] {
			in.Name = t.Names[column]
			data.Inputs, columns = append(data.Inputs, in), append(columns, column)
		}
		return common[column]
	}

	if s.kind == topology.JVM {
		boundLiveSet(t.Rows, peak, common)
		for _, load := range []Signal{Requests, Allocation} {
			// A JVM that only answers probes has requests, but they are always zero.
			if peak[load] > 0 && use(int(load), detectors.Input{Slack: peak[load] / 50}) {
				data.Load = load.String()
				break
			}
		}
	}
	if s.kind == topology.JVM || s.kind == topology.Container {
		const aboutAMinute = 60 * detectors.RelativeSlack // past which only the order of its age matters
		use(int(Age), detectors.Input{Slack: aboutAMinute})
	}
	var sizes Levels
	copy(sizes[:], peak[:s.signals])
	for _, signal := range watched(s.kind) {
		if signal.String() != data.Load {
			use(int(signal), signal.Input(&sizes))
		}
	}
	for column := s.signals; column < len(t.Names); column++ {
		const negligible = 0.02
		use(column, detectors.Input{Harm: detectors.Change, Slack: negligible * peak[column]})
	}
	if !slices.ContainsFunc(data.Inputs, func(in detectors.Input) bool { return in.Harm != detectors.Harmless }) {
		return &detectors.Data{}
	}
	// Before a cycle has repeated, the time would only memorise what happened at it.
	for _, c := range cycles {
		if !s.IsRaw() && slices.Max(t.Times)-slices.Min(t.Times) >= 2*float64(c.period) {
			use(int(c.sine), detectors.Input{})
			use(int(c.sine+1), detectors.Input{})
		}
	}

	data.Rows = matrix.New(t.Rows.Rows, len(columns))
	for i := range t.Rows.Rows {
		from, to := t.Rows.Row(i), data.Rows.Row(i)
		for j, column := range columns {
			to[j] = from[column]
		}
	}
	return data
}

// survey returns each column's largest magnitude, and whether the column is
// present often enough to learn from.
func survey(rows matrix.Dense) (peak []float32, common []bool) {
	peak, common = make([]float32, rows.Cols), make([]bool, rows.Cols)
	counts := make([]int, rows.Cols)
	for i := range rows.Rows {
		for j, x := range rows.Row(i) {
			if !nan.Is(x) {
				peak[j], counts[j] = max(peak[j], x, -x), counts[j]+1
			}
		}
	}
	for j, count := range counts {
		common[j] = count > rows.Rows/10
	}
	return peak, common
}

// boundLiveSet lets the old generation's use stand in for a live set that was
// hardly ever read. It is an upper bound, so a later reading above it is real.
func boundLiveSet(rows matrix.Dense, peak []float32, common []bool) {
	if common[LiveSet] {
		return
	}
	for i := range rows.Rows {
		rows.Row(i)[LiveSet] = rows.Row(i)[OldUsed]
	}
	peak[LiveSet], common[LiveSet] = peak[OldUsed], common[OldUsed]
}
