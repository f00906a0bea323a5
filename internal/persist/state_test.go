package persist

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

// This plays random triggers, as far as a pipeline could send them, against a
// count of the tasks that are out and a record of whether a read is owed.
func TestOneTaskIsOutAtMostAndNothingIsWrittenBeforeARead(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	s, out, reading, owed, saves := behind, 0, false, true, 0
	for range 10_000 {
		e := trigger(rng.IntN(int(gapSeen) + 1))
		if (e == taskDone || e == taskCancelled) && out == 0 {
			continue
		}
		allowed := s.try(e)
		switch {
		case e == gapSeen:
			owed = true
		case e == taskDone, e == taskCancelled:
			require.True(t, allowed)
			out, owed, reading = out-1, owed && (!reading || e == taskCancelled), false
		case allowed:
			require.Equal(t, owed, e == queueLoad)
			out, reading = out+1, e == queueLoad
			if e == queueSave {
				saves++
			}
		}
		require.LessOrEqual(t, out, 1)
		require.Equal(t, out == 1, s.HasTask())
		require.Equal(t, owed, s.IsBehind())
	}
	require.NotZero(t, saves)
}
