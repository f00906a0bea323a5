package javatest

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"regexp"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/pmetric"
)

// patience bounds waits that take a second or two on an idle machine.
const patience = time.Minute

var listening = regexp.MustCompile(`listening on (\S+)\n`)

// Service is a running JVM.
type Service struct {
	PID int
	URL string // such as http://127.0.0.1:40123

	t      testing.TB
	cmd    *exec.Cmd
	output lockedBuffer
	exited chan struct{}
}

// Start compiles the service with the JDK on PATH and starts it.
func Start(t testing.TB, name string, flags ...string) *Service {
	t.Helper()
	return OnPath.Compile(t).Start(t, name, flags...)
}

// Start runs the service under the given service name and JVM flags, and
// returns once it listens. The JVM ends with the test.
func (p Program) Start(t testing.TB, name string, flags ...string) *Service {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), p.jdk.tool("java"), "-Dotel.service.name="+name, "-Dservice.name="+name)
	cmd.Args = append(cmd.Args, flags...)
	cmd.Args = append(cmd.Args, "-cp", p.classes, "FaultyService", "0")
	// A JVM that is asked to stop removes its hsperfdata file; a killed one cannot.
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = 5 * time.Second
	cmd.SysProcAttr = dieWithParent()

	s := &Service{t: t, cmd: cmd, exited: make(chan struct{})}
	cmd.Stdout, cmd.Stderr = &s.output, &s.output
	require.NoError(t, cmd.Start())
	s.PID = cmd.Process.Pid
	go func() {
		defer close(s.exited)
		_ = cmd.Wait() // Service.Wait reports how it ended
	}()
	t.Cleanup(func() { <-s.exited })

	s.URL = "http://" + s.awaitAddress()
	return s
}

func (s *Service) awaitAddress() string {
	s.t.Helper()
	deadline := time.After(patience)
	for {
		if match := listening.FindStringSubmatch(s.Output()); match != nil {
			return match[1]
		}
		select {
		case <-s.exited:
			s.t.Fatalf("the JVM ended before it listened:\n%s", s.Output())
		case <-deadline:
			s.t.Fatalf("the JVM does not listen:\n%s", s.Output())
		case <-time.After(10 * time.Millisecond):
		}
	}
}

// Fault switches a fault on. The service's README gives each rate's unit.
func (s *Service) Fault(name string, rate float64) {
	s.t.Helper()
	s.call(http.MethodPost, fmt.Sprintf("/fault/%s?rate=%f", name, rate))
}

// OTLP returns what the JVM's own MXBeans say now.
func (s *Service) OTLP() pmetric.Metrics {
	s.t.Helper()
	metrics, err := new(pmetric.JSONUnmarshaler).UnmarshalMetrics(s.call(http.MethodGet, "/otlp"))
	require.NoError(s.t, err)
	return metrics
}

// Exited is closed when the JVM has ended.
func (s *Service) Exited() <-chan struct{} { return s.exited }

// Wait waits for the JVM to end and returns its exit code. It fails the test
// if that takes longer than the timeout.
func (s *Service) Wait(timeout time.Duration) int {
	s.t.Helper()
	select {
	case <-s.exited:
	case <-time.After(timeout):
		s.t.Fatalf("the JVM still runs after %s:\n%s", timeout, s.Output())
	}
	return s.cmd.ProcessState.ExitCode()
}

// Output returns what the JVM has printed so far, on either stream.
func (s *Service) Output() string { return s.output.String() }

func (s *Service) call(method, path string) []byte {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.URL+path, http.NoBody)
	require.NoError(s.t, err)
	request.Close = true // an idle connection would count as a leaked goroutine

	response, err := (&http.Client{Timeout: patience}).Do(request)
	require.NoError(s.t, err, s.Output())
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(s.t, err)
	require.Equal(s.t, http.StatusOK, response.StatusCode, "%s", body)
	return body
}

type lockedBuffer struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.Write(p)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.String()
}
