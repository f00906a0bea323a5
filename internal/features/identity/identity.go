// Package identity reads from attributes whom a point describes, and derives
// names from that. It looks only at the attributes listed here: the others
// may hold secrets.
package identity

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"
	"go.opentelemetry.io/collector/pdata/pcommon"
)

type field uint8

const (
	namespace field = iota
	owner
	batchJob
	replicaSet
	pod
	container
	node
	serviceNamespace
	service
	job   // the service's name if it was pushed, and the scrape job's if it was scraped
	route // tells apart two scrapes of one target by one job
	instance
	containerID
	containerName // the runtime's name, as opposed to the name within a pod
	host
	fieldCount

	processID = fieldCount // which is kept as a number
)

// keys lists the attributes that give each field, the most trusted first. Each
// is also read with underscores, unless an earlier field has that spelling: after
// a scrape service.name is the job, and service_name what the service calls itself.
var keys = [...][]string{
	namespace:        {"k8s.namespace.name", "namespace", "kubernetes_namespace"},
	owner:            {"k8s.deployment.name", "k8s.statefulset.name", "k8s.daemonset.name", "k8s.cronjob.name"},
	batchJob:         {"k8s.job.name"},
	replicaSet:       {"k8s.replicaset.name"},
	pod:              {"k8s.pod.name", "pod", "kubernetes_pod_name"},
	container:        {"k8s.container.name", "container"},
	node:             {"k8s.node.name", "node", "kubernetes_node"},
	serviceNamespace: {"service.namespace"},
	service:          {"service_name", "application"},
	job:              {"service.name", "job"},
	route:            {"service"},
	instance:         {"service.instance.id", "instance"},
	containerID:      {"container.id"},
	containerName:    {"container.name"},
	host:             {"host.name"},
	processID:        {"process.pid"},
}

type meaning struct {
	field field
	trust uint8
}

// meanings is keyed by the xxh3 hash of an attribute's name, which the caller of IsKey has anyway.
var meanings = func() map[uint64]meaning {
	m := map[uint64]meaning{}
	for f, names := range keys {
		for i, name := range names {
			trust := uint8(2 * (len(names) - i))
			m[xxh3.HashString(name)] = meaning{field(f), trust}
			if translated := xxh3.HashString(strings.ReplaceAll(name, ".", "_")); m[translated].trust == 0 {
				m[translated] = meaning{field(f), trust + 1}
			}
		}
	}
	return m
}()

// Identity is what attributes say about their subject. Its strings are the
// attributes' own until Clone is called.
type Identity struct {
	fields [fieldCount]string
	pid    int64
	// Scraped says that the metric is named the Prometheus way.
	Scraped bool
}

// Overlay replaces the fields that attrs give. Applying a resource's attributes
// and then a point's lets the point win.
func (id *Identity) Overlay(attrs pcommon.Map) {
	var own Identity
	var trust [fieldCount]uint8
	for key, value := range attrs.All() {
		switch m := meanings[xxh3.HashString(key)]; {
		case m.field == processID:
			own.pid = integer(value)
		case m.trust > trust[m.field]:
			if text := value.AsString(); text != "" {
				own.fields[m.field], trust[m.field] = text, m.trust
			}
		}
	}
	if theirs, ours := own.fields[pod], id.fields[pod]; theirs != "" && ours != "" && theirs != ours {
		*id = Identity{} // it described an exporter, which speaks for other pods
	}
	for f, value := range &own.fields {
		id.fields[f] = cmp.Or(value, id.fields[f])
	}
	id.pid = cmp.Or(own.pid, id.pid)
}

// IsKey reports whether Overlay reads the attribute whose name has this xxh3 hash.
func IsKey(hash uint64) bool { return meanings[hash].trust > 0 }

func integer(v pcommon.Value) int64 {
	if v.Type() == pcommon.ValueTypeInt {
		return v.Int()
	}
	n, _ := strconv.ParseInt(v.Str(), 10, 64) // anything else is no process ID
	return n
}

// Clone returns a copy that keeps no request's memory alive.
func (id Identity) Clone() Identity {
	for f := range id.fields {
		id.fields[f] = strings.Clone(id.fields[f])
	}
	return id
}

// Hash tells apart the processes that report. It leaves out what may be added
// on the way only once it has been looked up, such as a pod's owner and node.
func (id *Identity) Hash() uint64 {
	f := id.fields
	if f[service] != "" {
		f[job] = ""
	}
	if f[pod] == "" {
		return hash(f[:]...) + uint64(id.pid)
	}
	return hash(f[namespace], f[pod], f[container], f[service], f[job], f[route], f[instance], f[containerID]) + uint64(id.pid)
}

// OwnerHash tells apart the controllers that are reported on.
func (id *Identity) OwnerHash() uint64 {
	return hash(id.fields[namespace], id.fields[owner], id.fields[batchJob])
}

// MaxLength is the longest value that may name a subject. Kubernetes allows 253.
const MaxLength = 1024

// TooLong reports whether a field is longer than MaxLength.
func (id *Identity) TooLong() bool {
	return slices.ContainsFunc(id.fields[:], func(value string) bool { return len(value) > MaxLength })
}

// PodKey is the first of the ReplicaKeys of a pod.
func (id *Identity) PodKey() uint64 { return hash("pod", id.fields[namespace], id.fields[pod]) }

// ReplicaKeys returns the keys under which different producers' views of one
// replica meet, the surest first.
func (id *Identity) ReplicaKeys() []uint64 {
	f := &id.fields
	var keys []uint64
	switch {
	case f[pod] != "":
		keys = append(keys, id.PodKey())
	case f[instance] != "" || f[containerID] == "":
		keys = append(keys, hash("process", id.Namespace(), id.Owner(), id.Service(), id.Name()))
		if f[instance] != "" && f[service] != "" { // not all of a target's metrics need name the service
			keys = append(keys, hash("process", id.Namespace(), id.Owner(), f[job], id.Name()))
		}
	}
	// Low process IDs are mostly in containers, where many processes have the same.
	if f[pod] == "" && f[containerID] == "" && f[host] != "" && id.pid >= 300 {
		keys = append(keys, hash("pid", f[host])+uint64(id.pid))
	}
	if f[containerID] != "" {
		keys = append(keys, hash("container", f[containerID]))
	}
	return keys
}

func hash(parts ...string) (h uint64) {
	for _, part := range parts {
		h = xxh3.HashStringSeed(part, h)
	}
	return h
}
