package learning

import (
	"cmp"
	"slices"

	"github.com/foreshock/foreshock/detectors/matrix"
	"github.com/foreshock/foreshock/internal/nan"
	"github.com/foreshock/foreshock/internal/signals"
)

// table lays the set out as rows, joining the episodes that follow each
// other. It also returns the median step, in seconds.
func (s *SetCopy) table() (t signals.Table, step float64) {
	episodes := slices.SortedStableFunc(s.Episodes(), func(a, b Episode) int {
		return cmp.Or(cmp.Compare(a.Entity, b.Entity), cmp.Compare(a.First, b.First))
	})
	t = signals.Table{Names: s.Names, Rows: matrix.Dense{Cols: len(s.Names)}}
	for _, e := range episodes {
		t.Rows.Rows += e.rows()
	}
	t.Rows.Data = slices.Repeat([]float32{nan.Value()}, t.Rows.Rows*t.Rows.Cols)
	var steps []float64
	for i, e := range episodes {
		step := (e.Last - e.First) / float64(e.rows()-1)
		steps = append(steps, step)
		if i == 0 || episodes[i-1].Entity != e.Entity || e.First-episodes[i-1].Last > 1.5*step {
			t.Runs = append(t.Runs, 0)
		}
		t.Runs[len(t.Runs)-1] += e.rows()
		for r := range e.rows() {
			row := t.Rows.Row(len(t.Times))
			t.Times = append(t.Times, e.First+float64(r)*step)
			for j, column := range e.Columns {
				row[column] = e.Values[r*len(e.Columns)+j]
			}
		}
	}
	slices.Sort(steps)
	return t, steps[len(steps)/2]
}
