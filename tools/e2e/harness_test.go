//go:build e2e

// Package e2e tests the built binaries against real JVMs and clients. Run it
// with `make e2e`, which builds them first.
package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/foreshock/foreshock/internal/input/scrape"
	"github.com/foreshock/foreshock/internal/testkit/ports"
)

const (
	foreshock     = "../../bin/foreshock"
	fullCollector = "../../bin/otelcol/foreshock-otelcol"
)

// start runs a program until stop is called or the test ends, and shows its
// output if the test fails.
func start(t *testing.T, program string, args ...string) (stop func()) {
	stop, _ = startKillable(t, program, args...)
	return stop
}

// startKillable is start for a program that may also be given no time to end.
func startKillable(t *testing.T, program string, args ...string) (stop, kill func()) {
	directory := t.TempDir()
	log, err := os.Create(filepath.Join(directory, "log"))
	require.NoError(t, err)
	cmd := exec.Command(program, args...)
	cmd.Stdout, cmd.Stderr, cmd.Env = log, log, append(os.Environ(), "XDG_STATE_HOME="+directory)
	require.NoError(t, cmd.Start())

	stop = func() {
		if cmd.ProcessState == nil {
			assert.NoError(t, cmd.Process.Signal(syscall.SIGTERM))
			assert.NoError(t, cmd.Wait(), "%s should end cleanly", program)
		}
	}
	t.Cleanup(func() {
		stop()
		log.Close()
		if output, _ := os.ReadFile(log.Name()); t.Failed() {
			t.Logf("%s said:\n%s", program, output)
		}
	})
	return stop, func() {
		assert.NoError(t, cmd.Process.Kill())
		_ = cmd.Wait() // it was killed
	}
}

// runToEnd runs a program that must succeed, and returns its standard output.
func runToEnd(t *testing.T, program string, args ...string) string {
	t.Helper()
	var problems strings.Builder
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Stderr = &problems
	output, err := cmd.Output()
	require.NoError(t, err, "%v\n%s%s", cmd, output, &problems)
	return string(output)
}

func readText(t *testing.T, path string) string {
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(content)
}

// writeText returns the path of a new file that lasts as long as the test.
func writeText(t *testing.T, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

// set turns key=value pairs into the Collector's --set flags.
func set(pairs ...string) (args []string) {
	for _, pair := range pairs {
		args = append(args, "--set", pair)
	}
	return args
}

// onFreePorts moves a config's servers off their usual ports.
func onFreePorts(t *testing.T) (args []string, otlp, metrics string) {
	otlp, metrics = ports.Free(t), ports.Free(t)
	return set(
		"receivers.otlp.protocols.grpc.endpoint="+otlp,
		"receivers.otlp.protocols.http.endpoint="+ports.Free(t),
		"exporters.foreshock_prometheus.endpoint="+metrics,
		"service.telemetry.metrics.level=none",
	), otlp, metrics
}

// await scrapes address until done accepts the page.
func await(t *testing.T, address, what string, done func(scrape.Page) bool) scrape.Page {
	t.Helper()
	var (
		page scrape.Page
		err  error
	)
	for deadline := time.Now().Add(3 * time.Minute); time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
		if page, err = scrape.Get(t.Context(), "http://"+address+"/metrics"); err == nil && done(page) {
			return page
		}
	}
	require.FailNow(t, "gave up waiting for "+what, "last error: %v\nlast page: %v", err, page)
	return nil
}
