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

func TestResumingKeepsAStall(t *testing.T) {
	p, stall := settledJVM(), steady(features{sample.Requests: 0, sample.Threads: 260, sample.OpenFiles: 900})
	p.run(20*time.Minute, stall)
	p.handOver(stall)
	last := p.run(30*time.Minute, stall).last()
	assert.Equal(t, verdict.Stalled, last.Warning)
	assert.True(t, last.Urgent)
}

func TestResumingRemembersThatAReleaseAlwaysCostMore(t *testing.T) {
	p := settledJVM()
	p.restart()
	p.run(time.Hour, spin)
	p.handOver(spin)
	assert.Empty(t, p.run(time.Hour, spin).warnings())
}
