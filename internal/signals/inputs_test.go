package signals

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/foreshock/foreshock/detectors/matrix"
	"github.com/foreshock/foreshock/topology"
)

func TestLoadIsAllocationWhereThereAreNeverRequests(t *testing.T) {
	for requests, want := range []Signal{Allocation, Requests} {
		s := NewSchema(topology.JVM)
		table := Table{Names: s.Names(), Rows: matrix.New(2, len(s.Names())), Times: []float64{0, 30}, Runs: []int{2}}
		row := table.Rows.Row(1)
		row[Requests], row[Allocation] = float32(requests), 100
		assert.Equal(t, want.String(), s.Data(table).Load)
	}
}
