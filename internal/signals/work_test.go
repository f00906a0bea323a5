package signals_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/internal/signals"
)

func TestTheFirstRequestIsNotLostAmongBytes(t *testing.T) {
	f := newFeed(0)
	f.repeat(60, time.Minute, reading{sample.Allocation: 2e8})
	f.repeat(1, time.Minute, reading{sample.Allocation: 2e8, sample.Requests: 1})
	before := f.Present(signals.Threads).Work
	f.repeat(10, time.Minute, reading{sample.Allocation: 2e8, sample.Requests: 1})
	assert.InDelta(t, 600, f.Present(signals.Threads).Work-before, 1)
}
