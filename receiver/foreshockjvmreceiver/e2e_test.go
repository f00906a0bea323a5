//go:build e2e

package foreshockjvmreceiver_test

import (
	"fmt"
	"maps"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/foreshock/foreshock/internal/testkit/javatest"
)

var (
	// unobtainable matches what MXBeans have and hsperfdata has not.
	unobtainable = regexp.MustCompile(`Code ?(Heap|Cache)|after_last_gc|jvm\.buffer|^(http|executor)\.| Cycles}`)
	// JDK 25 no longer samples eden under Serial and Parallel.
	unsampledEden = regexp.MustCompile(`^jvm\.memory\.used{heap,(PS )?Eden Space}`)
	// ZGC updates its counters at collections only, while its MXBeans move on.
	lagging = regexp.MustCompile(`^jvm\.memory\.(used|committed){heap,(ZHeap|ZGC Young Generation)}`)
)

func TestAgreesWithMXBeans(t *testing.T) {
	for _, jdk := range javatest.JDKs() {
		t.Run(jdk.String(), func(t *testing.T) {
			program := jdk.Compile(t)
			for _, collector := range []string{"G1", "Parallel", "Serial", "Z"} {
				t.Run(collector, func(t *testing.T) {
					flag := "-XX:+Use" + collector + "GC"
					if collector == "Z" && !jdk.Accepts(flag) {
						t.Skip("this JDK has no ZGC")
					}
					name := workloadName()
					service := program.Start(t, name, flag, "-Xms32m", "-Xmx96m", "-XX:MaxMetaspaceSize=64m")
					compareWithMXBeans(t, service, watch(t, name))
				})
			}
		})
	}
}

// reference returns what the JVM says of itself. Its resident set includes
// mapped files, which on Linux the receiver leaves out.
func reference(t *testing.T, service *javatest.Service) report {
	r := reportsOf(service.OTLP())[0]
	if runtime.GOOS == "linux" {
		status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", service.PID))
		require.NoError(t, err)
		_, line, _ := strings.Cut(string(status), "RssFile:")
		var kibibytes float64
		_, err = fmt.Sscan(line, &kibibytes)
		require.NoError(t, err)
		r.values["process.memory.usage"] -= 1024 * kibibytes
	}
	return r
}

func compareWithMXBeans(t *testing.T, service *javatest.Service, receiver *running) {
	receiver.until(func(reports []report) bool { return len(reports) == 1 && collections(reports[0]) >= 3 })
	service.OTLP() // loads the classes that it needs, before the collection that measures them
	collected := collections(receiver.next()[0])
	service.Fault("fullgc", 1)
	receiver.until(func(reports []report) bool { return collections(reports[0]) >= collected+2 })

	// The JVM does not stand still. Each figure must lie between two readings of
	// the MXBeans, which a collection in between can upset, so try again.
	var before, got report
	var disagreements []string
	for range 50 {
		before = reference(t, service)
		got = receiver.next()[0]
		if disagreements = disagree(before, got, reference(t, service)); len(disagreements) == 0 {
			break
		}
	}
	assert.Empty(t, disagreements)
	assert.EqualValues(t, service.PID, got.resource["process.pid"])
	for name, kind := range got.kinds {
		if !strings.Contains(name, "container.") {
			assert.Equal(t, before.kinds[name], kind, name)
		}
	}
	require.Len(t, got.starts, 1)
	processStart, jvmStart := slices.Collect(maps.Keys(got.starts))[0], slices.Collect(maps.Keys(before.starts))[0]
	assert.WithinDuration(t, jvmStart, processStart, patience)
}

func disagree(before, got, after report) []string {
	var disagreements []string
	for key, first := range before.values {
		value, ok := got.values[key]
		low, high := min(first, after.values[key])-tolerance(key), max(first, after.values[key])+tolerance(key)
		switch {
		case unobtainable.MatchString(key), !ok && unsampledEden.MatchString(key) && before.resource["process.runtime.version"].(string) >= "25":
		case !ok && runtime.GOOS != "linux" && strings.HasPrefix(key, "jvm.file_descriptor."):
		case !ok:
			disagreements = append(disagreements, key+" is missing")
		case !lagging.MatchString(key) && (value < low || value > high):
			disagreements = append(disagreements, fmt.Sprintf("%s is %.3f, not %.3f to %.3f", key, value, low, high))
		}
	}
	for key := range got.values {
		// Older JDKs count G1's remark and cleanup pauses but have no MXBean for them.
		_, ok := after.values[key]
		if !ok && strings.HasPrefix(key, "jvm.") && !strings.Contains(key, "G1 Concurrent GC") {
			disagreements = append(disagreements, key+" is not among the MXBeans")
		}
	}
	return disagreements
}

func tolerance(key string) float64 {
	switch {
	case strings.HasPrefix(key, "jvm.gc.duration.sum"):
		return 0.02 // MXBeans give whole milliseconds, and start their clock elsewhere
	case key == "jvm.memory.limit{non_heap,Compressed Class Space}":
		return 8 * mib // JDK 8 keeps this much of a capped metaspace for itself
	case key == "jvm.cpu.time":
		return 0.02
	case key == "jvm.file_descriptor.count":
		return 3 // the request's socket, and what it opens to count them
	case key == "process.memory.usage":
		return 4 * mib // the kernel's quick count is approximate
	case strings.HasPrefix(key, "jvm.memory.used") && strings.Contains(key, "Eden"):
		return 2 * mib // G1 counts whole regions, and the others are sampled every 50 ms
	case strings.Contains(key, "non_heap") && !strings.HasPrefix(key, "jvm.memory.limit"):
		return mib / 4 // as of the last collection
	default:
		return 0
	}
}

func collections(r report) (count float64) {
	for key, value := range r.values {
		if strings.HasPrefix(key, "jvm.gc.duration.count") {
			count += value
		}
	}
	return count
}

func TestReportsARealJVMWithoutPerfData(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only on Linux is a JVM found without its file")
	}
	program := javatest.OnPath.Compile(t)
	for _, flag := range []string{"-XX:-UsePerfData", "-XX:+PerfDisableSharedMem"} {
		t.Run(flag, func(t *testing.T) {
			name := workloadName()
			program.Start(t, name, flag, "-Xmx64m", "-Dload.rate=0")
			assert.Equal(t, map[string]float64{"foreshock.jvm.unreadable{perf_data_disabled}": 1}, watch(t, name).await(1)[0].values)
		})
	}
}

func TestFollowsARealJVMFromStartToCrash(t *testing.T) {
	name := workloadName()
	receiver := watch(t, name)
	assert.Empty(t, receiver.next())

	service := javatest.Start(t, name, "-Xmx48m", "-XX:+UseG1GC")
	receiver.until(func(reports []report) bool { return len(reports) == 1 && reports[0].values["jvm.thread.count"] > 0 })
	service.Fault("leak", 50)
	assert.Equal(t, 1, service.Wait(patience))
	assert.Empty(t, receiver.next())
}

// workloadName returns a name that no other JVM on the machine has.
func workloadName() string { return fmt.Sprintf("e2e-%d-%d", os.Getpid(), time.Now().UnixNano()) }

func watch(t *testing.T, workload string) *running {
	config := fastConfig()
	config.Controller.CollectionInterval = 100 * time.Millisecond
	config.Include = []string{workload}
	return start(t, config)
}
