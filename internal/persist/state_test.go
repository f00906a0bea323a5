package persist

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

// This plays random events, as far as a pipeline could send them, against a
// count of the tasks that are out and a record of whether a read is owed.
func TestOneTaskIsOutAtMostAndNothingIsWrittenBeforeARead(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	s, out, reading, owed, saves := behind, 0, false, true, 0
	for range 10_000 {
		e := event(rng.IntN(int(absence) + 1))
		if (e == finish || e == cancel) && out == 0 {
			continue
		}
		allowed := s.on(e)
		switch {
		case e == absence:
			owed, reading = true, false
		case e == finish, e == cancel:
			require.True(t, allowed)
			out, owed, reading = out-1, owed && (!reading || e == cancel), false
		case allowed:
			require.Equal(t, owed, e == load)
			out, reading = out+1, e == load
			if e == save {
				saves++
			}
		}
		require.LessOrEqual(t, out, 1)
		require.Equal(t, out == 1, s.HasTask())
		require.Equal(t, owed, s.IsBehind())
	}
	require.NotZero(t, saves)
}
