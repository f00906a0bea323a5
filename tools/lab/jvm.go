package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"go.opentelemetry.io/collector/pdata/pmetric"
)

var (
	listening = regexp.MustCompile(`listening on (\S+)\n`)
	javaError = regexp.MustCompile(`java\.lang\.\w+Error.*`)
	// The JVMs are on loopback, so no proxy is asked.
	client = &http.Client{Timeout: 2 * time.Minute, Transport: &http.Transport{}}
)

// jvm is a running JVM that serves the example's /otlp and /fault.
type jvm struct {
	started time.Time
	exited  chan struct{}
	ended   time.Time // set before exited is closed

	driver *driver // nil if the JVM makes and times its own requests

	cmd     *exec.Cmd
	cancel  context.CancelFunc
	trouble chan error // from what runs alongside
	log     string
	url     string
}

// startJVM runs java in dir with the run's flags and then args, and returns once it listens.
func startJVM(ctx context.Context, jdk string, r run, dir string, args ...string) (*jvm, error) {
	j := &jvm{exited: make(chan struct{}), trouble: make(chan error, 1), log: filepath.Join(dir, "output")}
	output, err := os.Create(j.log)
	if err != nil {
		return nil, err
	}
	defer output.Close()

	ctx, j.cancel = context.WithCancel(ctx)
	j.cmd = exec.CommandContext(ctx, filepath.Join(jdk, "bin", "java"),
		"-Dservice.name="+r.service.Name,
		"-Dservice.instance.id="+r.instance(),
		"-Dotel.service.name="+sidecarName(r.service.Name),
		fmt.Sprint("-Dcpu.limit=", r.service.CPULimit),
		// As in a container with that limit.
		fmt.Sprintf("-XX:ActiveProcessorCount=%.0f", math.Ceil(r.service.CPULimit)))
	j.cmd.Args = slices.Concat(j.cmd.Args, strings.Fields(r.service.Flags), args)
	j.cmd.Dir, j.cmd.Stdout, j.cmd.Stderr = dir, output, output
	// A JVM that is asked to stop removes its hsperfdata file; a killed one cannot.
	j.cmd.Cancel = func() error { return j.cmd.Process.Signal(syscall.SIGTERM) }
	j.cmd.WaitDelay = 3 * time.Second
	j.cmd.SysProcAttr = confined()
	j.started = time.Now()
	if err := j.cmd.Start(); err != nil {
		j.cancel()
		return nil, err
	}
	go func() {
		_ = j.cmd.Wait() // any end that the lab did not ask for is a crash
		j.ended = time.Now()
		close(j.exited)
	}()
	address, err := j.await(listening)
	if err != nil {
		j.stop()
		return nil, err
	}
	j.url = "http://" + address
	return j, nil
}

// await waits for the JVM to print a match, and returns its first group.
func (j *jvm) await(pattern *regexp.Regexp) (string, error) {
	deadline := time.After(warmUp)
	for {
		if match := pattern.FindStringSubmatch(j.output()); match != nil {
			return match[1], nil
		}
		select {
		case <-j.exited:
			return "", fmt.Errorf("the JVM ended as it started:\n%s", j.output())
		case <-deadline:
			return "", fmt.Errorf("the JVM has not started after %s:\n%s", warmUp, j.output())
		case <-time.After(step / 4):
		}
	}
}

// alongside does some work for as long as the JVM runs.
func (j *jvm) alongside(work func(context.Context) error) {
	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		<-j.exited
		cancel()
	}()
	go func() {
		if err := work(ctx); err != nil {
			j.trouble <- err
		}
	}()
}

func (j *jvm) pid() int { return j.cmd.Process.Pid }

func (j *jvm) stop() {
	j.cancel()
	<-j.exited
}

func (j *jvm) output() string {
	text, _ := os.ReadFile(j.log)
	return string(text)
}

func (j *jvm) lastError() string {
	return cmp.Or(javaError.FindString(j.output()), j.cmd.ProcessState.String())
}

// begin starts a scenario, at its default rate if rate is 0.
func (j *jvm) begin(ctx context.Context, scenario string, rate float64) error {
	if scenario == "surge" && j.driver != nil {
		j.driver.surge()
		return nil
	}
	if rate == 0 {
		return j.post(ctx, "/fault/"+scenario)
	}
	return j.post(ctx, fmt.Sprintf("/fault/%s?rate=%.9f", scenario, rate))
}

func (j *jvm) post(ctx context.Context, path string) error {
	_, _, err := call(ctx, http.MethodPost, j.url+path, "")
	return err
}

// read returns the JVM's own readings as a line of OTLP/JSON, and the totals in them.
func (j *jvm) read(ctx context.Context) ([]byte, totals, error) {
	ctx, cancel := context.WithTimeout(ctx, window)
	defer cancel()
	line, header, err := call(ctx, http.MethodGet, j.url+"/otlp", "")
	if err != nil {
		return nil, totals{}, err
	}
	metrics, err := new(pmetric.JSONUnmarshaler).UnmarshalMetrics(line)
	if err != nil {
		return nil, totals{}, err
	}
	own := metrics.ResourceMetrics().At(0).ScopeMetrics().At(0).Metrics()
	t := totalsIn(own)
	if j.driver == nil {
		shed, err := strconv.ParseFloat(header.Get("Refused-Requests"), 64)
		t.refused += shed
		return line, t, err
	}
	t.requests = j.driver.sent()
	t.writeRequests(own.AppendEmpty())
	line, err = new(pmetric.JSONMarshaler).MarshalMetrics(metrics)
	return line, t, err
}

func call(ctx context.Context, method, url, body string) ([]byte, http.Header, error) {
	request, err := http.NewRequestWithContext(ctx, method, url, strings.NewReader(body))
	if err != nil {
		return nil, nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := client.Do(request)
	if err != nil {
		return nil, nil, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode >= http.StatusMultipleChoices {
		err = fmt.Errorf("%s %s: %s: %s", method, url, response.Status, answer)
	}
	return answer, response.Header, err
}
