package features

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/foreshock/foreshock/internal/features/identity"
	"github.com/foreshock/foreshock/topology"
)

// A replica is a node, a pod or, outside Kubernetes, a process with its container. It
// pools what its sources know, so that its entities agree on their workload.
type replica struct {
	name, cluster, namespace, node string
	// shownCluster is the name that its JVM has for the cluster, where Kubernetes' own metrics have none.
	shownCluster string
	controller   controller
	// Names for the workload, the best first.
	chosen         string
	owner          identity.Controller
	service, guess string

	hasGuests   bool   // some source has named another cluster
	namesakeKey uint64 // of a pod
	entities    []*entity
	keys        []uint64 // under which the registry holds it
}

// learn takes from id what the replica does not know yet.
func (r *replica) learn(id *identity.Identity) {
	if r.name == "" {
		r.name, r.guess = id.Name(), id.GuessedWorkload()
	}
	if r.owner.Name == "" && id.Controller().Name != "" {
		r.controller = controllerOf(id)
		r.owner = r.controller.owner
	}
	if r.cluster == "" {
		r.shownCluster = cmp.Or(r.shownCluster, id.CertainCluster())
	}
	r.namespace = cmp.Or(r.namespace, id.Namespace())
	r.node = cmp.Or(id.Node(), r.node)
	r.service = cmp.Or(r.service, id.Service())
}

// workload is the one place where labels become a workload's key. service is the
// name that one of the replica's entities has for it, if any.
func (r *replica) workload(service string) topology.Workload {
	return topology.Workload{
		Cluster: cmp.Or(r.cluster, r.shownCluster), Namespace: r.namespace, Name: cmp.Or(r.chosen, r.owner.Name, service, r.service, r.guess),
	}
}

// entity returns the entity that src describes. It may be new, or nil if there
// is no room for it.
func (r *replica) entity(src *source, id *identity.Identity) *entity {
	e := &entity{replica: r, kind: src.dialect.Kind, container: id.Container(), service: id.Service(), containerID: id.ContainerID(), pid: id.PID()}
	if id.Pod() == "" {
		e.process = id.Name()
	}
	if e.kind == topology.JVM {
		e.host, e.scraped = id.Host(), id.Scraped
	}
	i := slices.IndexFunc(r.entities, e.isSame)
	if i < 0 {
		i = slices.IndexFunc(r.entities, func(other *entity) bool { return e.isRenamed(other, src.channel) })
	}
	switch {
	case i >= 0:
		known := r.entities[i]
		known.containerID, known.pid = cmp.Or(e.containerID, known.containerID), cmp.Or(e.pid, known.pid)
		return known
	case len(r.entities) >= maxReplicaEntities:
		return nil
	}
	e.name = r.freeName(e, id)
	r.entities = append(r.entities, e)
	return e
}

func (e *entity) isSame(other *entity) bool {
	if e.kind != other.kind {
		return false
	}
	if e.kind == topology.Container {
		return e.container == other.container
	}
	return agree(e.container, other.container) && agree(e.service, other.service) && agree(e.process, other.process)
}

// isRenamed reports whether e is the other JVM under the name that a second
// producer has for it. Two names from one producer are two JVMs, unless they
// come with one process ID.
func (e *entity) isRenamed(other *entity, channel uint64) bool {
	if e.kind != topology.JVM || other.kind != topology.JVM || !agree(e.container, other.container) || !agree(e.containerID, other.containerID) {
		return false
	}
	if e.pid > 1 && e.pid == other.pid {
		return true
	}
	return agree(e.process, other.process) && !slices.ContainsFunc(other.sources, func(src *source) bool { return src.channel == channel })
}

func agree(a, b string) bool { return a == b || a == "" || b == "" }

// freeName returns a name for e that no other entity of the replica has. A JVM
// has the replica's own name, and its container adds the container's.
func (r *replica) freeName(e *entity, id *identity.Identity) string {
	name := id.Name()
	if e.kind == topology.Container {
		name += "/" + cmp.Or(e.container, "container")
	}
	taken := func(other *entity) bool { return other.name == name }
	if !slices.ContainsFunc(r.entities, taken) {
		return name
	}
	stem := name + "/" + cmp.Or(e.container, e.service, "other") + "/" + string(e.kind)
	name = stem
	for n := 2; slices.ContainsFunc(r.entities, taken); n++ {
		name = stem + strconv.Itoa(n)
	}
	return name
}
