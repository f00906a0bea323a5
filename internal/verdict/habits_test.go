package verdict_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/internal/verdict"
)

func TestALeakThatRanOutIsNoHabit(t *testing.T) {
	p, leak := settledJVM(), grows(sample.OldUsed, 300*mb, 5*mb, 965*mb)
	p.run(3*time.Hour, until(140, leak)) // the thread that held it dies of OutOfMemoryError
	p.restart()
	p.run(time.Hour, healthy)
	assert.Equal(t, []verdict.Cause{verdict.HeapLeak}, p.run(140*time.Minute, leak).warnings())
}

func TestARhythmInRequestsReplacesOneInBytes(t *testing.T) {
	inBytes, inRequests := verdict.Habits{}, verdict.Habits{CountsRequests: true}
	inBytes.Rhythm.Load[0], inBytes.Rhythm.Seconds[0] = 1e8, 3600
	inRequests.Rhythm.Load[1], inRequests.Rhythm.Seconds[1] = 100, 60
	for _, pair := range [][2]verdict.Habits{{inBytes, inRequests}, {inRequests, inBytes}} {
		pair[0].Merge(&pair[1])
		assert.Equal(t, inRequests, pair[0])
	}
}
