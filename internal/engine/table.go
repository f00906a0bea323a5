package engine

import (
	"cmp"
	"math"
	"slices"

	"github.com/foreshock/foreshock/internal/kernel"
	"github.com/foreshock/foreshock/internal/signals"
	modelstore "github.com/foreshock/foreshock/model-store"
)

// table lays a snapshot out as rows, joining the episodes that follow each
// other. It also returns the median step, in seconds.
func table(snapshot *modelstore.Memory) (t signals.Table, step float64) {
	episodes := slices.SortedStableFunc(slices.Values(snapshot.Episodes), func(a, b modelstore.Episode) int {
		return cmp.Or(cmp.Compare(a.Entity, b.Entity), cmp.Compare(a.First, b.First))
	})
	t = signals.Table{Names: snapshot.Names, Rows: kernel.Matrix{Cols: len(snapshot.Names)}}
	for _, e := range episodes {
		t.Rows.Rows += e.Rows()
	}
	t.Rows.Data = slices.Repeat([]float32{float32(math.NaN())}, t.Rows.Rows*t.Rows.Cols)
	var steps []float64
	for i, e := range episodes {
		step := (e.Last - e.First) / float64(e.Rows()-1)
		steps = append(steps, step)
		if i == 0 || episodes[i-1].Entity != e.Entity || e.First-episodes[i-1].Last > 1.5*step {
			t.Runs = append(t.Runs, 0)
		}
		t.Runs[len(t.Runs)-1] += e.Rows()
		for r := range e.Rows() {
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
