package verdict_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/internal/verdict"
)

func TestResumingDoesNotPage(t *testing.T) {
	p, rest := settledJVM(), grows(sample.ConnectionsUsed, 21, 0.15, 50)
	assert.Equal(t, verdict.PoolExhaustion, p.run(2*time.Hour, poolLeak).last().Warning)
	p.handOver(rest)
	assert.Zero(t, p.run(10*time.Minute, rest).pages())
}

func TestResumingKeepsAPage(t *testing.T) {
	p := settledJVM()
	p.run(30*time.Minute, slowCalls)
	p.handOver(slowCalls)
	assert.True(t, p.run(time.Minute, slowCalls).last().Urgent)
}
