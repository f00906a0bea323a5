package identity

import (
	"cmp"
	"strings"

	"go.opentelemetry.io/collector/pdata/pcommon"
)

// OwnServiceLabel is the view of a metric that has a service label of its own,
// which Prometheus renames if the target has one too.
func OwnServiceLabel(id *Identity, point pcommon.Map) bool {
	target := id.fields[route]
	id.Overlay(point)
	if Label(point, "exported_service") == "" {
		id.fields[route] = target
	}
	return true
}

// SparkExecutor is the view of a Spark driver, which speaks for its executors.
func SparkExecutor(id *Identity, point pcommon.Map) bool {
	id.Overlay(point)
	if executor := Label(point, "executor_id"); executor != "" && executor != "driver" {
		application := cmp.Or(Label(point, "application_name"), "spark")
		id.becomeRemote(application+"-executor", cmp.Or(Label(point, "application_id"), application)+"/"+executor)
	}
	return true
}

// Flink returns the view of Flink's job managers or task managers, which may be
// scraped themselves or through a push gateway.
func Flink(role string) View {
	return func(id *Identity, point pcommon.Map) bool {
		id.Overlay(point)
		f := &id.fields
		process, pushedAs := Label(point, "tm_id", "host"), Label(point, "exported_job")
		name := cmp.Or(pushedAs, f[service], f[job], "flink")
		workload := withoutRandomSuffix(name)
		gateway := pushedAs != "" || workload != name || f[instance] == "" && f[pod] == "" ||
			strings.HasSuffix(f[instance], ":9091") || strings.Contains(f[pod], "pushgateway")
		if !strings.Contains(workload, role) { // the two roles are different programs
			workload += "-" + role
		}
		switch {
		case gateway && process != "":
			id.becomeRemote(workload, process)
		case f[pod] == "":
			f[service] = workload
		}
		return true
	}
}

// withoutRandomSuffix removes the ID that each of Flink's processes adds to the job that it pushes as.
func withoutRandomSuffix(job string) string {
	const length = 32
	if n := len(job) - length; n >= 0 && strings.Trim(job[n:], "0123456789abcdef") == "" {
		return cmp.Or(strings.TrimRight(job[:n], "-_"), "flink")
	}
	return job
}

// becomeRemote turns the identity of a process into that of another which it
// speaks for, in the same namespace.
func (id *Identity) becomeRemote(workload, name string) {
	for _, f := range []field{owner, batchJob, replicaSet, pod, container, node, job, route, containerID, containerName, host} {
		id.fields[f] = ""
	}
	id.fields[service], id.fields[instance], id.pid = workload, name, 0
}
