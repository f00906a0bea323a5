package distribution_test

import (
	"context"
	"runtime"
	"runtime/debug"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/foreshock/foreshock/cmd/foreshock/internal/distribution"
)

func TestALargerHeapGetsLessRoomForGarbage(t *testing.T) {
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	percentWith := func(bytes int) int {
		held := make([]byte, bytes)
		runtime.GC()
		before := debug.SetGCPercent(77)
		distribution.PaceGarbageCollection(ended)
		runtime.KeepAlive(held)
		return debug.SetGCPercent(before)
	}
	assert.Equal(t, 50, percentWith(0))
	assert.InDelta(t, 25, percentWith(128<<20), 2)
	assert.Equal(t, 10, percentWith(1<<30))
}
