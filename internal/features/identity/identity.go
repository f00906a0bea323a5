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
	cluster field = iota
	server        // which of several that scrape the same targets, as an HA pair does
	namespace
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
	sdk // any value says that an application sent the metrics
	version
	revision
	image
	imageTag
	lastExit

	// No attribute gives these as they are.
	ownerKind
	certainCluster // the cluster, unless its label is one that applications use too
	birth          // the start time, of a process that nothing else tells from its peers
	fieldCount

	processID = fieldCount // which is kept as a number
)

// keys lists the attributes that give each field, the most trusted first. Each
// is also read with underscores, unless an earlier field has that spelling: after
// a scrape service.name is the job, and service_name what the service calls itself.
var keys = [...][]string{
	cluster:          {"k8s.cluster.name", "k8s_cluster", "kubernetes_cluster", "cluster"},
	server:           {"prometheus_replica", "__replica__", "replica", "agent_replica", "vmagent_replica", "receive_replica", "prometheus"},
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
	sdk:              {"telemetry.sdk.language", "telemetry.sdk.name"},
	version:          {"service.version", "app.kubernetes.io/version", "app_kubernetes_io_version"},
	revision:         {"rollouts_pod_template_hash", "pod_template_hash", "controller_revision_hash"},
	image:            {"container.image.name"},
	imageTag:         {"container.image.tag", "container.image.tags"},
	lastExit:         {"k8s.container.status.last_terminated_reason"},
	processID:        {"process.pid"},
}

// ownerKinds gives the kind of controller that each of the owner's attributes names.
var ownerKinds = map[string]string{
	"k8s.deployment.name": "Deployment", "k8s.statefulset.name": "StatefulSet", "k8s.daemonset.name": "DaemonSet", "k8s.cronjob.name": "Job",
}

type meaning struct {
	field field
	trust uint8
	name  string // as keys has it
}

// meanings is keyed by the xxh3 hash of an attribute's name, which the caller of IsKey has anyway.
var meanings = func() map[uint64]meaning {
	m := map[uint64]meaning{}
	for f, names := range keys {
		for i, name := range names {
			trust := uint8(2 * (len(names) - i))
			m[xxh3.HashString(name)] = meaning{field(f), trust, name}
			if translated := xxh3.HashString(strings.ReplaceAll(name, ".", "_")); m[translated].trust == 0 {
				m[translated] = meaning{field(f), trust + 1, name}
			}
		}
	}
	return m
}()

// mayMean is true at the low bits of each of the meanings' keys. Most attributes
// have no meaning, and this says so for much less than a look-up in the map.
var mayMean = func() (table [1 << 12]bool) {
	for hash := range meanings {
		table[hash%uint64(len(table))] = true
	}
	return table
}()

type fields = [fieldCount]string

// Identity is what attributes say about their subject. Its strings are the
// attributes' own until Clone is called.
type Identity struct {
	fields fields
	pid    int64
	// Scraped says that the metric is named the Prometheus way.
	Scraped bool
}

// Overlay replaces the fields that attrs give. Applying a resource's attributes
// and then a point's lets the point win.
func (id *Identity) Overlay(attrs pcommon.Map) {
	var own Identity
	own.read(attrs, processID)
	if theirs, ours := own.fields[pod], id.fields[pod]; theirs != "" && ours != "" && theirs != ours {
		id.replace(fields{}) // it described an exporter, which speaks for other pods
	}
	for f, value := range &own.fields {
		id.fields[f] = cmp.Or(value, id.fields[f])
	}
	id.pid = cmp.Or(own.pid, id.pid)
}

// read sets the fields, up to last, that attrs give.
func (id *Identity) read(attrs pcommon.Map, last field) {
	var trust [fieldCount]uint8
	for key, value := range attrs.All() {
		switch m := meanings[xxh3.HashString(key)]; {
		case m.field > last:
		case m.field == processID:
			id.pid = integer(value)
		case m.trust > trust[m.field] && text(value) != "":
			id.fields[m.field], trust[m.field] = text(value), m.trust
			if m.field == owner {
				id.fields[ownerKind] = ownerKinds[m.name]
			} else if m.field == cluster && m.name != "cluster" {
				id.fields[certainCluster] = id.fields[cluster]
			}
		}
	}
}

// replace makes id that of another subject, in the same cluster and from the same server.
func (id *Identity) replace(f fields) {
	f[cluster], f[certainCluster], f[server] = id.fields[cluster], id.fields[certainCluster], id.fields[server]
	id.fields, id.pid = f, 0
}

func text(v pcommon.Value) string {
	if v.Type() == pcommon.ValueTypeSlice && v.Slice().Len() > 0 {
		v = v.Slice().At(0)
	}
	return v.AsString()
}

// IsKey reports whether Overlay reads the attribute whose name has this xxh3 hash.
func IsKey(hash uint64) bool { return mayMean[hash%uint64(len(mayMean))] && meanings[hash].trust > 0 }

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

// MaxLength is the longest value that may name a subject. Kubernetes allows 253.
const MaxLength = 1024

// TooLong reports whether a field is longer than MaxLength.
func (id *Identity) TooLong() bool {
	return slices.ContainsFunc(id.fields[:], func(value string) bool { return len(value) > MaxLength })
}
