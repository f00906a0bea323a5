//go:build e2e

package javatest_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"go.opentelemetry.io/collector/pdata/pmetric"

	"github.com/foreshock/foreshock/internal/testkit/javatest"
)

func TestLeaksEndInOutOfMemoryError(t *testing.T) {
	program := javatest.OnPath.Compile(t)
	for _, test := range []struct {
		fault string
		rate  float64
		limit string
	}{
		{"leak", 50, "-Xmx48m"},
		{"classleak", 5000, "-XX:MaxMetaspaceSize=16m"},
		{"directleak", 50, "-XX:MaxDirectMemorySize=8m"},
	} {
		t.Run(test.fault, func(t *testing.T) {
			service := program.Start(t, "javatest-"+test.fault, test.limit)
			service.Fault(test.fault, test.rate)
			assert.Equal(t, 1, service.Wait(time.Minute))
			assert.Contains(t, service.Output(), "java.lang.OutOfMemoryError")
		})
	}
}

func TestDeadlockShowsAsBlockedThreads(t *testing.T) {
	service := javatest.Start(t, "javatest-deadlock", "-Xmx64m")
	service.Fault("deadlock", 10)
	// The test's deadline bounds the wait.
	for blockedThreads(service.OTLP()) < 10 {
		time.Sleep(100 * time.Millisecond)
	}
	service.Fault("deadlock", 0)
	assert.GreaterOrEqual(t, blockedThreads(service.OTLP()), int64(10))
}

func blockedThreads(metrics pmetric.Metrics) (count int64) {
	for _, metric := range metrics.ResourceMetrics().At(0).ScopeMetrics().At(0).Metrics().All() {
		if metric.Name() != "jvm.thread.count" {
			continue
		}
		for _, point := range metric.Sum().DataPoints().All() {
			if state, _ := point.Attributes().Get("jvm.thread.state"); state.Str() == "blocked" {
				count += point.IntValue()
			}
		}
	}
	return count
}
