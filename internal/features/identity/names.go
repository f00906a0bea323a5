package identity

import (
	"cmp"
	"strconv"
	"strings"
	"time"
)

// Cluster returns the cluster's name, if known.
func (id *Identity) Cluster() string { return id.fields[cluster] }

// CertainCluster returns the name only if it is surely a Kubernetes cluster's.
// Pulsar and others put their own in the label "cluster".
func (id *Identity) CertainCluster() string { return id.fields[certainCluster] }

// MoveTo puts the subject in another cluster.
func (id *Identity) MoveTo(name string) { id.fields[cluster] = name }

// Namespace returns the Kubernetes namespace, or else the service's.
func (id *Identity) Namespace() string {
	return cmp.Or(id.fields[namespace], id.fields[serviceNamespace])
}

// Pod returns the pod's name, if known.
func (id *Identity) Pod() string { return id.fields[pod] }

// Container returns the container's name within its pod, if known.
func (id *Identity) Container() string { return id.fields[container] }

// Node returns the Kubernetes node's name, if known.
func (id *Identity) Node() string { return id.fields[node] }

// Service returns the service's name, unless it is an SDK's placeholder, which
// unrelated services share. So do the pods of one scrape job.
func (id *Identity) Service() string {
	name := id.fields[service]
	if !id.Scraped || id.fields[pod] == "" {
		name = cmp.Or(name, id.fields[job])
	}
	if strings.HasPrefix(name, "unknown_service") {
		return ""
	}
	return name
}

// NamesService reports whether a label of the application's own names its service.
func (id *Identity) NamesService() bool { return id.fields[service] != "" }

// ContainerID returns the runtime's ID of the container, if known.
func (id *Identity) ContainerID() string { return id.fields[containerID] }

// LastExit returns why the container last ended, such as "OOMKilled", if known.
func (id *Identity) LastExit() string { return id.fields[lastExit] }

// PID returns the process ID, or 0.
func (id *Identity) PID() int64 { return id.pid }

// GuessedWorkload returns the workload's name for when neither its owner nor
// its service is known. Failing all else, the replica is a workload by itself.
func (id *Identity) GuessedWorkload() string {
	if id.fields[pod] != "" {
		return cmp.Or(podSuffix.ReplaceAllString(id.fields[pod], ""), id.fields[pod])
	}
	return cmp.Or(id.fields[containerName], id.sharedName())
}

// Name returns the most stable name that tells the replica from its peers.
func (id *Identity) Name() string { return id.sharedName() + id.fields[birth] }

func (id *Identity) sharedName() string {
	f := &id.fields
	if name := cmp.Or(f[pod], f[instance]); name != "" {
		return name
	}
	const shortID = 12 // as container runtimes show it
	local := cmp.Or(f[containerName], f[containerID][:min(len(f[containerID]), shortID)])
	if local == "" && id.pid != 0 {
		local = strconv.FormatInt(id.pid, 10)
	}
	if f[host] != "" && local != "" {
		return f[host] + "/" + local
	}
	return cmp.Or(local, f[host], f[service], f[job], "unknown")
}

// Host returns the machine on which a process that follows this one would turn
// up. It is "" for a pod, whose name stays, and "unknown" if nothing says.
func (id *Identity) Host() string {
	switch f := &id.fields; {
	case f[pod] != "":
		return ""
	case f[host] != "":
		return f[host]
	case hostOf(f[instance]) != f[instance]:
		return hostOf(f[instance])
	}
	return "unknown"
}

// MayBeShared reports whether several processes could well have this identity.
func (id *Identity) MayBeShared() bool {
	return id.fields[pod] == "" && id.fields[containerID] == "" && id.pid == 0
}

// SetBirth tells the subject from others of its identity, by when it started.
func (id *Identity) SetBirth(started time.Time) {
	id.fields[birth] = started.Format("@2006-01-02T15:04:05.000Z")
}

// IsApplication reports whether the metrics come from a service's own
// instrumentation, given the name of their scope. Some SDKs report on their
// machine too, under the names that the Collector's receivers use.
func (id *Identity) IsApplication(scope string) bool {
	return id.fields[sdk] != "" || !id.Scraped && id.fields[job] != "" && !strings.Contains(scope, "receiver")
}
