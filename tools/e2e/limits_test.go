//go:build e2e && linux

package e2e

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/pmetric"

	"github.com/foreshock/foreshock/internal/testkit/fakejvm"
	"github.com/foreshock/foreshock/internal/testkit/soak"
	modelstore "github.com/foreshock/foreshock/model-store"
	"github.com/foreshock/foreshock/topology"
)

// capped is a command line for foreshock, which the kernel ends past so much memory or CPU time.
func capped(mebibytes, seconds int) []string {
	return []string{"sh", "-c", fmt.Sprintf(`ulimit -d %d && ulimit -t %d && exec "$@"`, mebibytes<<10, seconds), "sh", foreshock}
}

func logCost(t *testing.T, p *os.ProcessState) {
	t.Logf("%d MiB resident at most, %.1f CPU seconds", p.SysUsage().(*syscall.Rusage).Maxrss>>10, (p.UserTime() + p.SystemTime()).Seconds())
}

// bomb is gzip that unpacks to head and then so many mebibytes of filler.
func bomb(t *testing.T, head, filler string, mebibytes int) []byte {
	pack := func(text string) []byte {
		var packed bytes.Buffer
		w := gzip.NewWriter(&packed)
		_, err := w.Write([]byte(text))
		require.NoError(t, err)
		require.NoError(t, w.Close())
		return packed.Bytes()
	}
	return append(pack(head), bytes.Repeat(pack(strings.Repeat(filler, 1<<20/len(filler))), mebibytes)...)
}

// flood sends one point for each of n resources, whose attributes and whose
// points' attributes are given by number.
func flood(c *collector, n int, metric string, attributes func(i int) (resource, point map[string]any)) {
	const batch = 5000
	for from := 0; from < n; from += batch {
		md := pmetric.NewMetrics()
		for i := from; i < min(n, from+batch); i++ {
			resource, labels := attributes(i)
			rm := md.ResourceMetrics().AppendEmpty()
			m := rm.ScopeMetrics().AppendEmpty().Metrics().AppendEmpty()
			m.SetName(metric)
			point := m.SetEmptyGauge().DataPoints().AppendEmpty()
			point.SetTimestamp(pcommon.NewTimestampFromTime(playedFrom))
			point.SetDoubleValue(1)
			require.NoError(c.t, rm.Resource().Attributes().FromRaw(resource))
			require.NoError(c.t, point.Attributes().FromRaw(labels))
		}
		c.send(md)
	}
}

// trainedBystander returns a directory with the model of a fleet of one.
func trainedBystander(t *testing.T) (models string) {
	var healthy strings.Builder
	fleet := fakejvm.NewFleet(1, 1, playedFrom)
	for i := range 200 {
		line, err := new(pmetric.JSONMarshaler).MarshalMetrics(fleet.Read(playedFrom.Add(time.Duration(i+1) * playedStep)))
		require.NoError(t, err)
		healthy.Write(append(line, '\n'))
	}
	models = t.TempDir()
	runToEnd(t, foreshock, "train", "--models", models, writeText(t, "healthy.jsonl", healthy.String()))
	return models
}

func TestPastALimitInputIsRefusedAndTheRestIsStillScored(t *testing.T) {
	t.Parallel()
	type labels = map[string]any
	const classes = "jvm.class.count"
	sources, workloads := soak.Choose(2000, 500_000), soak.Choose(200, 20_000) // the latter are the defaults
	refuses := func(c *collector, least int) {
		c.until("the refusals to be counted", func() bool { return c.count("foreshock_skipped_points", "reason", "over_limit") >= float64(least) })
	}
	// A state is stored first, to learn the hash in the names of the files.
	refusesFile := func(suffix string, spoil func(path string) error) func(*collector, string) {
		return func(c *collector, models string) {
			group := topology.Group{Workload: topology.Workload{Name: "spoilt"}, Kind: topology.JVM}
			require.NoError(c.t, modelstore.New(modelstore.Directory(models)).SaveState(c.t.Context(), &modelstore.State{Group: group}))
			paths, _ := filepath.Glob(filepath.Join(models, "jvm.spoilt.*"))
			require.NoError(c.t, spoil(strings.TrimSuffix(paths[0], modelstore.StateSuffix)+suffix))
			c.send(fakejvm.Fleet{fakejvm.New("spoilt", "pod", playedFrom)}.Read(playedFrom.Add(playedStep)))
			c.until("the refusal to be counted", func() bool { return c.count("foreshock_task_duration_count", "work", "load", "outcome", "failure") > 0 })
		}
	}
	trained := trainedBystander(t)

	for name, test := range map[string]struct {
		mebibytes int
		exceed    func(c *collector, models string)
	}{
		"sources": {soak.Choose(512, 8192), func(c *collector, _ string) {
			flood(c, sources*6/5, classes, func(i int) (labels, labels) {
				return labels{"service.name": fmt.Sprint("s", i%100), "service.instance.id": fmt.Sprint(i)}, nil
			})
			refuses(c, 1) // from then on, those that have been silent for a minute give way
			assert.LessOrEqual(c.t, c.count("foreshock_entities"), float64(sources))
		}},
		"workloads": {soak.Choose(512, 1024), func(c *collector, _ string) {
			flood(c, 2*workloads, classes, func(i int) (labels, labels) { return labels{"service.name": fmt.Sprint("s", i)}, nil })
			refuses(c, workloads)
		}},
		"entities of a pod": {512, func(c *collector, _ string) {
			flood(c, 1000, classes, func(i int) (labels, labels) {
				return labels{"k8s.pod.name": "p", "k8s.container.name": fmt.Sprint(i)}, nil
			})
			refuses(c, 1000-256)
		}},
		"sources of an entity": {512, func(c *collector, _ string) {
			flood(c, 1500, classes, func(i int) (labels, labels) {
				return labels{"k8s.pod.name": "p", "k8s.container.name": "app", "service.name": "s", "service.instance.id": fmt.Sprint(i)}, nil
			})
			refuses(c, 1500-1024)
		}},
		"series of a source": {512, func(c *collector, _ string) {
			flood(c, 50_000, "jvm.thread.count", func(i int) (labels, labels) { return labels{"service.name": "s"}, labels{"thread": fmt.Sprint(i)} })
			refuses(c, 40_000)
		}},
		"length of a name": {512, func(c *collector, _ string) {
			for n := range 60 { // more than the cap, if they were kept
				flood(c, 1, classes, func(int) (labels, labels) {
					return labels{"service.name": fmt.Sprint(n, strings.Repeat("x", 10<<20))}, nil
				})
			}
			refuses(c, 60)
		}},
		"unpacked size of a request": {512, func(c *collector, _ string) {
			assert.Equal(c.t, http.StatusBadRequest, c.post(bomb(c.t, "", "\x00", 128), "gzip"))
		}},
		"size of a model": {512, refusesFile(modelstore.ModelSuffix, func(path string) error {
			return errors.Join(os.WriteFile(path, nil, 0o600), os.Truncate(path, 4<<30))
		})},
	} {
		t.Run(name, func(t *testing.T) {
			models, now := t.TempDir(), playedFrom
			require.NoError(t, os.CopyFS(models, os.DirFS(trained)))
			c := launchScorer(t, capped(test.mebibytes, soak.Choose(20, 300)), models,
				fmt.Sprint("input.max_sources=", sources), fmt.Sprint("input.max_workloads=", workloads), "emit_interval="+soak.Choose("200ms", "15s"))
			bystander := fakejvm.NewFleet(1, 1, now)
			play := func(steps int) {
				for range steps {
					now = now.Add(playedStep)
					c.send(bystander.Read(now))
				}
			}
			play(2)
			test.exceed(c, models)
			c.until("the bystander's score", func() bool {
				play(window)
				return len(c.page().Select("foreshock_anomaly_score", "workload", "service-0")) == 1
			})
			c.kill()
			logCost(t, c.cmd.ProcessState)
		})
	}
}

func TestPastALimitAFileIsRefusedByName(t *testing.T) {
	t.Parallel()
	const request = `{"resourceMetrics":[]}`
	file := func(head, filler string) string { return writeText(t, "huge.gz", string(bomb(t, head, filler, 4096))) }
	answer := bomb(t, `{"status":"success","data":`, " ", 4096)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		_, _ = w.Write(answer) // the client hangs up
	}))
	t.Cleanup(server.Close)

	for name, test := range map[string]struct {
		input, want string
		mebibytes   int
		slow        bool
	}{
		"a line of OTLP":        {file(request+"\n"+request, " "), "limit of 64 MiB", 768, false},
		"pretty-printed OTLP":   {file("{\n\"resourceMetrics\": [\n", strings.Repeat(" ", 1023)+"\n"), "limit of 256 MiB", 1536, true},
		"a line of text":        {file("jvm_threads_current 1\njvm_threads_current{a=\"", "x"), "limit of 1 MiB", 512, false},
		"samples of text":       {file("", "jvm_threads_current 1 1700000000000\n"), "limit of 256 MiB", 1536, true},
		"a line of a table":     {file("time,a\n1700000000,1\n", "1"), "limit of 1 MiB", 512, false},
		"a table":               {file("time,a\n", "1700000000,1\n"), "limit of 256 MiB", 1536, true},
		"a Prometheus's answer": {server.URL, "too large", 1536, true},
	} {
		if test.slow && !soak.Choose(false, true) {
			continue
		}
		t.Run(name, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
			defer cancel()
			command := append(capped(test.mebibytes, 60), "features", test.input)
			cmd := exec.CommandContext(ctx, command[0], command[1:]...)
			said, _ := cmd.CombinedOutput()
			said = said[:min(len(said), 1000)]
			assert.Equal(t, 1, cmd.ProcessState.ExitCode(), "%s", said)
			assert.Contains(t, string(said), test.want)
			logCost(t, cmd.ProcessState)
		})
	}
}

func TestTheCapIsReal(t *testing.T) {
	t.Parallel()
	command := append(capped(8, 60), "--version")
	assert.Error(t, exec.Command(command[0], command[1:]...).Run())
	command = append(capped(512, 60), "--version")
	runToEnd(t, command[0], command[1:]...)
}
