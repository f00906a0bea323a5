package learning

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestPackingAnEpisodeKeepsEveryBit(t *testing.T) {
	byColumn := func(e Episode) map[uint16][]uint32 {
		bits := map[uint16][]uint32{}
		for i, x := range e.Values {
			column := e.Columns[i%len(e.Columns)]
			bits[column] = append(bits[column], math.Float32bits(x))
		}
		return bits
	}
	rng, values := rand.New(rand.NewPCG(1, 1)), []float32{0, float32(math.Copysign(0, -1)), float32(math.NaN()), 1.5}
	for range 1000 {
		stored := Episode{Entity: "pod", First: 1, Last: 2}
		for _, column := range rng.Perm(30)[:1+rng.IntN(8)] {
			stored.Columns = append(stored.Columns, uint16(column))
		}
		for i := range (2 + rng.IntN(63)) * len(stored.Columns) {
			if before := i - len(stored.Columns); before >= 0 && rng.IntN(30) > 0 {
				stored.Values = append(stored.Values, stored.Values[before])
			} else {
				stored.Values = append(stored.Values, values[rng.IntN(len(values))])
			}
		}
		packed := stored.pack()
		require.Equal(t, byColumn(stored), byColumn(packed.unpack()))
	}
}
