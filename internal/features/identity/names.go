package identity

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
)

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

// HasOwner reports, more cheaply than Owner, whether the controller is known.
func (id *Identity) HasOwner() bool {
	return id.fields[owner] != "" || id.fields[batchJob] != "" || id.fields[replicaSet] != ""
}

// Owner returns the name of the Kubernetes controller, if known.
func (id *Identity) Owner() string {
	if id.fields[owner] != "" {
		return id.fields[owner]
	}
	if id.fields[batchJob] != "" {
		return cronJobSuffix.ReplaceAllString(id.fields[batchJob], "")
	}
	return replicaSetSuffix.ReplaceAllString(id.fields[replicaSet], "")
}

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

// ContainerID returns the runtime's ID of the container, if known.
func (id *Identity) ContainerID() string { return id.fields[containerID] }

// PID returns the process ID, or 0.
func (id *Identity) PID() int64 { return id.pid }

// GuessedWorkload returns the workload's name for when neither its owner nor
// its service is known. Failing all else, the replica is a workload by itself.
func (id *Identity) GuessedWorkload() string {
	if id.fields[pod] != "" {
		return cmp.Or(podSuffix.ReplaceAllString(id.fields[pod], ""), id.fields[pod])
	}
	return cmp.Or(id.fields[containerName], id.Name())
}

// Name returns the most stable name that tells the replica from its peers.
func (id *Identity) Name() string {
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

// Kubernetes draws the generated parts of names from these characters, which
// cannot spell a word.
const generated = `[bcdfghjklmnpqrstvwxz2456789]`

var (
	replicaSetSuffix = regexp.MustCompile(`-` + generated + `{6,10}$`)
	cronJobSuffix    = regexp.MustCompile(`-\d{8,10}$`)
	// That of a Deployment's pod, a CronJob's, a DaemonSet's or Job's, or a StatefulSet's.
	podSuffix = regexp.MustCompile(`(-` + generated + `{6,10}|-\d{8,10})?-` + generated + `{5}$|-\d+$`)
)
