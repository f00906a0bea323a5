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

// watch says how the detectors treat one signal.
type watch struct {
	signal      Signal
	followsLoad bool
	// slack is the smallest rise that matters, given each signal's healthy
	// peak (zero where it is absent).
	slack func(peak []float32) float32
}

const mebibyte = 1 << 20

var (
	watchCPU = watch{CPU, true, func(peak []float32) float32 {
		const oneBusyThread = 0.4 // well under the core that it takes
		if peak[CPUCapacity] == 0 {
			return oneBusyThread
		}
		return min(0.1*peak[CPUCapacity], oneBusyThread)
	}}
	watchMemory = watch{Memory, false, func(peak []float32) float32 {
		return max(0.1*peak[MemoryLimit], 0.15*peak[Memory], 16*mebibyte)
	}}

	watches = map[topology.Kind][]watch{
		topology.Container: {watchCPU, watchMemory},
		topology.Node:      {watchCPU, watchMemory},
		topology.JVM: {
			watchCPU,
			{Allocation, true, func(peak []float32) float32 { return max(peak[Allocation], mebibyte) }},
			{GCTime, true, func([]float32) float32 { return 0.05 }},
			{Blocked, false, func(peak []float32) float32 { return max(1.5, peak[Blocked]) }},
			{LiveSet, false, func(peak []float32) float32 { return max(0.1*peak[OldLimit], 0.15*peak[LiveSet]) }},
			{Threads, false, func(peak []float32) float32 { return max(5, 0.2*peak[Threads]) }},
			{Waiting, false, func(peak []float32) float32 { return max(5, 0.2*peak[Threads]) }},
			{Metaspace, false, func(peak []float32) float32 { return max(4*mebibyte, 0.2*peak[Metaspace]) }},
			{Direct, false, func(peak []float32) float32 { return max(0.1*peak[OldLimit], 0.5*peak[Direct], 8*mebibyte) }},
			{OpenFiles, true, func(peak []float32) float32 { return max(100, 0.5*peak[OpenFiles]) }},
			{Native, false, func(peak []float32) float32 {
				return max(0.1*peak[MemoryLimit], 0.15*peak[Memory], 32*mebibyte)
			}},
		},
	}
)

// Data picks the detectors' inputs from a table: whichever columns it has
// enough of. It may overwrite the table, and reads nothing of s that changes.
func (s *Schema) Data(t Table) *detectors.Data {
	data := &detectors.Data{Times: t.Times, Runs: t.Runs}
	if s.kind == topology.JVM {
		forgetYoungCPU(t.Rows)
	}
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
			if peak[load] > 0 && use(int(load), detectors.Input{}) {
				data.Load = load.String()
				break
			}
		}
	}
	for _, w := range watches[s.kind] {
		if w.signal.String() == data.Load {
			continue
		}
		use(int(w.signal), detectors.Input{Harm: detectors.Rise, Slack: w.slack(peak), FollowsLoad: w.followsLoad})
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

// forgetYoungCPU blanks the CPU of young JVMs, whose bursts of compilation
// would widen what is tolerated at any age, unless there is little else.
func forgetYoungCPU(rows matrix.Dense) {
	young := 0
	for i := range rows.Rows {
		if rows.Row(i)[Young] == 1 {
			young++
		}
	}
	for i := range rows.Rows {
		if row := rows.Row(i); row[Young] == 1 && young < rows.Rows*2/3 {
			row[CPU] = nan.Value()
		}
	}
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
