package foreshockjvmreceiver_test

import (
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"

	"github.com/foreshock/foreshock/internal/testkit/hsperftest"
)

func TestReadingOfAJVMOnTheHost(t *testing.T) {
	got := only(t, nil, proc{pid: 100, startSecond: 60})

	assert.Equal(t, map[string]any{
		"service.name": "billing", "service.instance.id": "node-1:100", "process.pid": int64(100), "host.name": "node-1",
	}, got.resource)
	assert.Equal(t, map[string]float64{
		"jvm.memory.used{heap,G1 Eden Space}":                   4 * mib,
		"jvm.memory.used{heap,G1 Survivor Space}":               1 * mib,
		"jvm.memory.used{heap,G1 Old Gen}":                      9 * mib,
		"jvm.memory.used{non_heap,Metaspace}":                   3 * mib,
		"jvm.memory.used{non_heap,Compressed Class Space}":      1 * mib,
		"jvm.memory.committed{heap,G1 Eden Space}":              15 * mib,
		"jvm.memory.committed{heap,G1 Survivor Space}":          2 * mib,
		"jvm.memory.committed{heap,G1 Old Gen}":                 18 * mib,
		"jvm.memory.committed{non_heap,Metaspace}":              4 * mib,
		"jvm.memory.committed{non_heap,Compressed Class Space}": 2 * mib,
		"jvm.memory.limit{heap,G1 Old Gen}":                     128 * mib,
		"jvm.memory.limit{non_heap,Compressed Class Space}":     1024 * mib,
		"jvm.gc.duration.count{G1 Young Generation}":            7,
		"jvm.gc.duration.sum{G1 Young Generation}":              0.25,

		"jvm.thread.count": 18, "jvm.class.count": 1580, "jvm.class.loaded": 1600, "jvm.cpu.time": 12.5, "jvm.cpu.count": 8,
		"jvm.file_descriptor.count": 3, "jvm.file_descriptor.limit": 4096, "process.memory.usage": 200 * mib,
	}, got.values)
	assert.Equal(t, map[string]string{
		"jvm.memory.used":           "Cumulative level By",
		"jvm.memory.committed":      "Cumulative level By",
		"jvm.memory.limit":          "Cumulative level By",
		"jvm.gc.duration":           "Cumulative histogram s",
		"jvm.thread.count":          "Cumulative level {thread}",
		"jvm.class.count":           "Cumulative level {class}",
		"jvm.class.loaded":          "Cumulative counter {class}",
		"jvm.cpu.time":              "Cumulative counter s",
		"jvm.cpu.count":             "Cumulative level {cpu}",
		"jvm.file_descriptor.count": "Cumulative level {file_descriptor}",
		"jvm.file_descriptor.limit": "Cumulative level {file_descriptor}",
		"process.memory.usage":      "Cumulative level By",
	}, got.kinds)
	assert.Equal(t, map[time.Time]bool{bootTime.Add(time.Minute): true}, got.starts)
	assert.Len(t, got.times, 1)
}

func TestFollowsTheCounters(t *testing.T) {
	m := newMachine(t)
	jvm := m.run(proc{pid: 100, counters: hsperftest.G1().Collector(0, "G1 young collection pauses", 0, 0)})
	receiver := start(t, m.config())

	young := receiver.await(1)[0]
	assert.NotContains(t, young.kinds, "jvm.gc.duration")
	assert.NotContains(t, young.values, "jvm.memory.used{non_heap,Metaspace}", "it is not measured before the first collection")

	m.overwrite(jvm, hsperftest.G1())
	collected := receiver.next()[0]
	assert.EqualValues(t, 7, collected.values["jvm.gc.duration.count{G1 Young Generation}"])
	assert.EqualValues(t, 3*mib, collected.values["jvm.memory.used{non_heap,Metaspace}"])
}

func TestLimitsFromOptions(t *testing.T) {
	got := only(t, nil, proc{
		pid:     100,
		env:     "JAVA_TOOL_OPTIONS=-XX:MaxMetaspaceSize=1g _JAVA_OPTIONS=-XX:ActiveProcessorCount=3",
		command: "java -XX:MaxMetaspaceSize=64M -XX:MaxDirectMemorySize=8m -XX:ActiveProcessorCount=5 -jar billing.jar -XX:MaxMetaspaceSize=1m",
	})
	assert.EqualValues(t, 64*mib, got.values["jvm.memory.limit{non_heap,Metaspace}"])
	assert.EqualValues(t, 64*mib, got.values["jvm.memory.limit{non_heap,Compressed Class Space}"])
	assert.EqualValues(t, 3, got.values["jvm.cpu.count"])
	assert.EqualValues(t, 8*mib, got.values["foreshock.jvm.direct.limit"])
}

func TestMemoryWithoutPageCacheAndTheLimitOnThreads(t *testing.T) {
	const service = "/system.slice/broker.service"
	got := only(t, under("sys/fs/cgroup"+service, files{
		"cgroup.procs": "", "cgroup.type": "domain\n", "pids.max": "512\n",
		"memory.current": "9000\n", "memory.stat": "anon 700\nfile 8300\nshmem 300\ninactive_file 1000\n",
	}), proc{pid: 100, fileBytes: 150 * mib, cgroup: "0::" + service})
	assert.EqualValues(t, 50*mib, got.values["process.memory.usage"])
	assert.EqualValues(t, 1000, got.values["container.memory.rss"])
	assert.EqualValues(t, 512, got.values["container.pids.limit"])
}

var containerID = strings.Repeat("ab12", 16)

func under(dir string, contents files) files {
	moved := files{}
	for name, content := range contents {
		moved[dir+"/"+name] = content
	}
	return moved
}

func merged(all ...files) files {
	result := files{}
	for _, contents := range all {
		maps.Copy(result, contents)
	}
	return result
}

func TestContainerMetrics(t *testing.T) {
	v2 := files{
		"cgroup.procs": "", "cgroup.type": "domain\n",
		"cpu.stat":       "usage_usec 2500000\nuser_usec 1\nnr_periods 40\nnr_throttled 4\n",
		"cpu.max":        "150000 100000\n",
		"memory.current": "3000\n", "memory.stat": "active_file 7\ninactive_file 1000\n", "memory.max": "8000\n",
	}
	v1CPU := files{
		"cgroup.procs": "", "cpuacct.usage": "2500000000\n", "cpu.stat": "nr_periods 40\nnr_throttled 4\n",
		"cpu.cfs_quota_us": "150000\n", "cpu.cfs_period_us": "100000\n",
	}
	v1Memory := files{
		"cgroup.procs": "", "memory.usage_in_bytes": "3000\n", "memory.limit_in_bytes": "8000\n",
		"memory.stat": "inactive_file 5\ntotal_inactive_file 1000\n",
	}
	v1 := func(path string) files {
		return merged(under("sys/fs/cgroup/cpu,cpuacct"+path, v1CPU), under("sys/fs/cgroup/memory"+path, v1Memory))
	}
	v1Entries := func(path string) string { return "4:memory:" + path + "\n2:cpu,cpuacct:" + path + "\n0::/" }
	v1Mounts := func(root string) string {
		return "31 20 0:30 " + root + " /sys/fs/cgroup/cpu,cpuacct ro - cgroup cgroup rw,cpu,cpuacct\n" +
			"32 20 0:31 " + root + " /sys/fs/cgroup/memory ro - cgroup cgroup rw,memory\n"
	}
	v2Mount := func(root string) string { return "31 20 0:30 " + root + " /sys/fs/cgroup ro - cgroup2 cgroup rw\n" }

	const (
		service = "/system.slice/billing.service"
		session = "/user.slice/user-1000.slice/session-3.scope"
	)
	docker, sibling := "/docker/"+containerID, "/../cri-containerd-"+containerID+".scope"
	limited := map[string]float64{
		"container.cpu.time": 2.5, "container.memory.working_set": 2000, "k8s.container.cpu_limit": 1.5, "k8s.container.memory_limit": 8000,
		"container.cpu.throttling_data.periods": 40, "container.cpu.throttling_data.throttled_periods": 4, "jvm.cpu.count": 2,
	}
	unlimited := map[string]float64{"container.cpu.time": 2.5, "container.memory.working_set": 2000, "jvm.cpu.count": 8}
	onlyItsQuota := map[string]float64{"jvm.cpu.count": 2}

	for name, test := range map[string]struct {
		host files
		jvm  proc
		want map[string]float64
	}{
		"v2 service":              {under("sys/fs/cgroup"+service, v2), proc{cgroup: "0::" + service}, limited},
		"v1 container":            {v1(docker), proc{cgroup: v1Entries(docker)}, limited},
		"v1 through its mounts":   {nil, proc{cgroup: v1Entries(docker), mountinfo: v1Mounts(docker), root: v1("")}, limited},
		"v2 from a pod's sidecar": {nil, proc{cgroup: "0::" + sibling, mountinfo: v2Mount(sibling), root: under("sys/fs/cgroup", v2)}, limited},
		"v2 from inside":          {nil, proc{cgroup: "0::/", mountinfo: v2Mount("/"), root: under("sys/fs/cgroup", v2)}, limited},
		"v2 without limits": {
			under("sys/fs/cgroup"+service, merged(v2, files{"cpu.max": "max 100000\n", "memory.max": "max\n"})),
			proc{cgroup: "0::" + service},
			unlimited,
		},
		"v1 without limits": {
			merged(v1(docker), files{
				"sys/fs/cgroup/cpu,cpuacct" + docker + "/cpu.cfs_quota_us": "-1\n",
				"sys/fs/cgroup/memory" + docker + "/memory.limit_in_bytes": "9223372036854771712\n",
			}),
			proc{cgroup: v1Entries(docker)},
			unlimited,
		},
		"v1 service without CPU accounting": {
			merged(v1("/system.slice"), v1(service)),
			proc{cgroup: "4:memory:" + service + "\n2:cpu,cpuacct:/system.slice"},
			map[string]float64{"container.memory.working_set": 2000, "k8s.container.memory_limit": 8000, "jvm.cpu.count": 2},
		},
		"login session": {under("sys/fs/cgroup"+session, v2), proc{cgroup: "0::" + session}, onlyItsQuota},
		"cron's job":    {under("sys/fs/cgroup/system.slice/cron.service", v2), proc{cgroup: "0::/system.slice/cron.service"}, onlyItsQuota},
		"v1 root": {
			nil,
			proc{cgroup: v1Entries("/"), mountinfo: v1Mounts("/"), root: merged(v1(""), files{
				"sys/fs/cgroup/cpu,cpuacct/release_agent": "", "sys/fs/cgroup/memory/release_agent": "",
			})},
			onlyItsQuota,
		},
		"v2 root": {
			nil,
			proc{cgroup: "0::/", mountinfo: v2Mount("/"), root: under("sys/fs/cgroup", files{"cgroup.procs": "", "cpu.stat": "usage_usec 1\n"})},
			map[string]float64{"jvm.cpu.count": 8},
		},
		"out of sight": {under("sys/fs/cgroup", v2), proc{cgroup: "0::" + sibling}, map[string]float64{"jvm.cpu.count": 8}},
	} {
		t.Run(name, func(t *testing.T) {
			test.jvm.pid = 100
			got := only(t, test.host, test.jvm).values
			maps.DeleteFunc(got, func(key string, _ float64) bool {
				return !strings.Contains(key, "container.") && key != "jvm.cpu.count"
			})
			assert.Equal(t, test.want, got)
		})
	}
}

func TestOwnTelemetry(t *testing.T) {
	m := newMachine(t)
	m.run(proc{pid: 100})
	m.run(proc{pid: 101})
	m.run(proc{pid: 102, mapped: []string{"/jdk/libjvm.so"}})
	receiver := start(t, m.config())
	receiver.await(3)

	processes, err := receiver.telemetry.GetMetric("otelcol_foreshock_jvm_processes")
	require.NoError(t, err)
	byState := map[string]int64{}
	for _, point := range processes.Data.(metricdata.Gauge[int64]).DataPoints {
		state, _ := point.Attributes.Value("state")
		byState[state.AsString()] = point.Value
	}
	assert.Equal(t, map[string]int64{"read": 2, "unreadable": 1}, byState)

	failures, err := receiver.telemetry.GetMetric("otelcol_foreshock_jvm_read_failures")
	require.NoError(t, err)
	reason, _ := failures.Data.(metricdata.Sum[int64]).DataPoints[0].Attributes.Value("reason")
	assert.Equal(t, "perf_data_disabled", reason.AsString())
}
