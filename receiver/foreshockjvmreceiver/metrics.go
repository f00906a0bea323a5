package foreshockjvmreceiver

import (
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/pmetric"

	"github.com/foreshock/foreshock/receiver/foreshockjvmreceiver/internal/cgroup"
	"github.com/foreshock/foreshock/receiver/foreshockjvmreceiver/internal/hsperf"
	"github.com/foreshock/foreshock/receiver/foreshockjvmreceiver/internal/metadata"
)

func newResource(t *target, hostname string) pcommon.Resource {
	resource := pcommon.NewResource()
	id := t.identity
	for _, attribute := range [][2]string{
		{"service.name", id.Workload},
		{"service.namespace", id.Namespace},
		{"service.instance.id", t.instance},
		{"host.name", hostname},
		{"container.id", id.ContainerID},
		{"k8s.cluster.name", id.Pod.Cluster},
		{"k8s.namespace.name", id.Pod.Namespace},
		{"k8s.pod.name", id.Pod.Name},
		{"k8s.container.name", id.Pod.Container},
		{"k8s.node.name", id.Pod.Node},
	} {
		if key, value := attribute[0], attribute[1]; value != "" {
			resource.Attributes().PutStr(key, value)
		}
	}
	resource.Attributes().PutInt("process.pid", int64(t.process.PID()))
	return resource
}

// writer writes one JVM's metrics for one moment.
type writer struct {
	metrics    pmetric.MetricSlice
	start, now pcommon.Timestamp
}

func newWriter(metrics pmetric.Metrics, t *target, now time.Time) writer {
	resource := metrics.ResourceMetrics().AppendEmpty()
	t.resource.CopyTo(resource.Resource())
	scope := resource.ScopeMetrics().AppendEmpty()
	scope.Scope().SetName(metadata.ScopeName)
	return writer{scope.Metrics(), pcommon.NewTimestampFromTime(t.process.Started()), pcommon.NewTimestampFromTime(now)}
}

func (w writer) unreadable(reason string) {
	point := w.point(w.gauge("foreshock.jvm.unreadable", ""))
	point.SetIntValue(1)
	point.Attributes().PutStr("reason", reason)
}

func (w writer) reading(r reading) {
	w.pools("jvm.memory.used", r.jvm.Pools, func(p hsperf.Pool) int64 { return p.Used })
	w.pools("jvm.memory.committed", r.jvm.Pools, func(p hsperf.Pool) int64 { return p.Committed })
	w.pools("jvm.memory.limit", r.jvm.Pools, func(p hsperf.Pool) int64 { return p.LimitWithin(r.limits.metaspace) })
	w.collectors(r.jvm.Collectors)
	w.point(w.sum("jvm.class.loaded", "{class}", true)).SetIntValue(r.jvm.ClassesLoaded)
	w.point(w.sum("jvm.cpu.time", "s", true)).SetDoubleValue(r.process.CPUSeconds)
	w.level("jvm.class.count", "{class}", r.jvm.Classes)
	w.level("jvm.thread.count", "{thread}", r.jvm.Threads)
	w.level("jvm.cpu.count", "{cpu}", r.limits.processors)
	w.level("jvm.file_descriptor.count", "{file_descriptor}", r.process.OpenFiles)
	w.level("jvm.file_descriptor.limit", "{file_descriptor}", r.limits.openFiles)
	w.level("foreshock.jvm.direct.limit", "By", r.limits.direct)
	w.level("process.memory.usage", "By", r.process.ResidentBytes)
	if r.container != nil {
		w.container(*r.container, r.limits.container)
	}
}

func (w writer) pools(name string, pools []hsperf.Pool, size func(hsperf.Pool) int64) {
	var points pmetric.NumberDataPointSlice
	for _, pool := range pools {
		bytes := size(pool)
		if bytes < 0 {
			continue
		}
		if points == (pmetric.NumberDataPointSlice{}) {
			points = w.sum(name, "By", false)
		}
		memoryType := "non_heap"
		if pool.Heap {
			memoryType = "heap"
		}
		point := w.point(points)
		point.SetIntValue(bytes)
		point.Attributes().EnsureCapacity(2)
		point.Attributes().PutStr("jvm.memory.type", memoryType)
		point.Attributes().PutStr("jvm.memory.pool.name", pool.Name)
	}
}

func (w writer) collectors(collectors []hsperf.Collector) {
	if len(collectors) == 0 {
		return
	}
	histogram := w.metric("jvm.gc.duration", "s").SetEmptyHistogram()
	histogram.SetAggregationTemporality(pmetric.AggregationTemporalityCumulative)
	for _, collector := range collectors {
		point := histogram.DataPoints().AppendEmpty()
		point.SetStartTimestamp(w.start)
		point.SetTimestamp(w.now)
		point.SetCount(uint64(collector.Count))
		point.SetSum(collector.Seconds)
		point.Attributes().PutStr("jvm.gc.name", collector.Name)
		if collector.Name == "ConcurrentMarkSweep" { // under which name an agent counts the whole concurrent cycle
			point.Attributes().PutStr("jvm.gc.action", "end of GC pause")
		}
	}
}

func (w writer) container(usage cgroup.Usage, limits cgroup.Limits) {
	if usage.CPUNanoseconds != cgroup.Unknown {
		w.point(w.sum("container.cpu.time", "s", true)).SetDoubleValue(float64(usage.CPUNanoseconds) / 1e9)
	}
	if usage.WorkingSetBytes != cgroup.Unknown {
		w.point(w.gauge("container.memory.working_set", "By")).SetIntValue(usage.WorkingSetBytes)
	}
	if usage.ResidentBytes != cgroup.Unknown {
		w.point(w.gauge("container.memory.rss", "By")).SetIntValue(usage.ResidentBytes)
	}
	w.level("container.pids.limit", "{pids}", limits.Tasks)
	if limits.MemoryBytes != cgroup.Unknown {
		w.point(w.gauge("k8s.container.memory_limit", "By")).SetIntValue(limits.MemoryBytes)
	}
	if limits.CPUs == cgroup.Unknown {
		return // without a quota, the kernel counts no periods
	}
	w.point(w.gauge("k8s.container.cpu_limit", "{cpu}")).SetDoubleValue(limits.CPUs)
	if usage.Periods != cgroup.Unknown && usage.ThrottledPeriods != cgroup.Unknown {
		w.point(w.sum("container.cpu.throttling_data.periods", "{period}", true)).SetIntValue(usage.Periods)
		w.point(w.sum("container.cpu.throttling_data.throttled_periods", "{period}", true)).SetIntValue(usage.ThrottledPeriods)
	}
}

// level writes a figure that is never 0 in a running JVM, and so is unknown if it is.
func (w writer) level(name, unit string, value int64) {
	if value > 0 {
		w.point(w.sum(name, unit, false)).SetIntValue(value)
	}
}

func (w writer) sum(name, unit string, monotonic bool) pmetric.NumberDataPointSlice {
	sum := w.metric(name, unit).SetEmptySum()
	sum.SetAggregationTemporality(pmetric.AggregationTemporalityCumulative)
	sum.SetIsMonotonic(monotonic)
	return sum.DataPoints()
}

func (w writer) gauge(name, unit string) pmetric.NumberDataPointSlice {
	return w.metric(name, unit).SetEmptyGauge().DataPoints()
}

func (w writer) metric(name, unit string) pmetric.Metric {
	metric := w.metrics.AppendEmpty()
	metric.SetName(name)
	metric.SetUnit(unit)
	return metric
}

func (w writer) point(points pmetric.NumberDataPointSlice) pmetric.NumberDataPoint {
	point := points.AppendEmpty()
	point.SetStartTimestamp(w.start)
	point.SetTimestamp(w.now)
	return point
}
