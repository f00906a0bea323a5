//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/foreshock/foreshock/internal/javatest"
	"github.com/foreshock/foreshock/internal/scrape"
)

// The sidecar runs on its built-in config, at five times the usual pace.
func TestTheSidecarWarnsOfALeakInARealJVM(t *testing.T) {
	workload := fmt.Sprint("leaky-", os.Getpid())
	jvm := javatest.Start(t, workload, "-Xmx128m", "-XX:+UseG1GC")
	args, _, metrics := onFreePorts(t)
	args = append(args, "--models", t.TempDir())
	args = append(args, set(
		"receivers.foreshock_jvm.include=["+workload+"]",
		"receivers.foreshock_jvm.collection_interval=200ms",
		"connectors.foreshock.emit_interval=200ms",
		"connectors.foreshock.learning.min_samples=160",
		"connectors.foreshock.learning.min_span=35s",
		"connectors.foreshock.learning.warm_up=10s",
	)...)
	quietlyScoring := func(page scrape.Page) bool {
		require.Empty(t, page.Select("foreshock_warning"), "a warning before the leak")
		return page.Value("foreshock_entity_state", "kind", "jvm", "workload", workload, "state", "scoring") == 1
	}

	stop := start(t, foreshock, args...)
	page := await(t, metrics, "the first model", quietlyScoring)
	assert.Equal(t, 1.0, page.Value("foreshock_replicas_reason", "reason", "partial_view"))

	// With learning frozen, only the stored model can bring scoring back.
	stop()
	start(t, foreshock, append(args, set("connectors.foreshock.learning.frozen=true")...)...)
	healthyUntil := time.Now().Add(15 * time.Second)
	await(t, metrics, "scoring after a restart", func(page scrape.Page) bool {
		return quietlyScoring(page) && time.Now().After(healthyUntil)
	})

	leaking := time.Now()
	jvm.Fault("leak", 2)
	page = await(t, metrics, "a warning", func(page scrape.Page) bool {
		require.NotContains(t, jvm.Output(), "OutOfMemoryError", "the JVM failed unannounced")
		return len(page.Select("foreshock_warning")) > 0
	})
	warned := time.Since(leaking)
	assert.Equal(t, 1.0, page.Value("foreshock_warning", "workload", workload, "cause", "heap_leak"))

	jvm.Wait(3 * time.Minute)
	assert.Contains(t, jvm.Output(), "OutOfMemoryError")
	t.Logf("warned after %v, failed after %v", warned.Round(time.Second), time.Since(leaking).Round(time.Second))
	await(t, metrics, "the dead JVM's series to go", func(page scrape.Page) bool { return len(page) == 0 })
}
