package features

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/foreshock/foreshock/internal/features/identity"
	"github.com/foreshock/foreshock/internal/sample"
)

// A replica is a pod or, outside Kubernetes, a process with its container. It
// pools what its sources know, so that its entities agree on their workload.
type replica struct {
	name, namespace, node string
	owner, service, guess string // names for the workload, the best first
	entities              []*entity
	keys                  []uint64 // under which the registry holds it
}

// learn takes from id what the replica does not know yet.
func (r *replica) learn(id *identity.Identity) {
	if r.name == "" {
		r.name, r.guess = id.Name(), id.GuessedWorkload()
	}
	if r.owner == "" {
		r.owner = id.Owner()
	}
	r.namespace = cmp.Or(r.namespace, id.Namespace())
	r.node = cmp.Or(r.node, id.Node())
	r.service = cmp.Or(r.service, id.Service())
}

// entity returns the entity of the given kind that id describes, which may be new.
func (r *replica) entity(kind sample.Kind, id *identity.Identity) *entity {
	e := &entity{replica: r, kind: kind, role: id.Role(), service: id.Service()}
	if id.Pod() == "" {
		e.process = id.Name()
	}
	if i := slices.IndexFunc(r.entities, e.isSame); i >= 0 {
		return r.entities[i]
	}
	e.name = r.freeName(e, id)
	r.entities = append(r.entities, e)
	return e
}

func (e *entity) isSame(other *entity) bool {
	if e.kind != other.kind {
		return false
	}
	if e.kind == sample.Container {
		return e.role == other.role
	}
	agree := func(a, b string) bool { return a == b || a == "" || b == "" }
	return agree(e.role, other.role) && agree(e.service, other.service) && agree(e.process, other.process)
}

// freeName returns a name for e that no other entity of the replica has. A JVM
// has the replica's own name, and its container adds its role.
func (r *replica) freeName(e *entity, id *identity.Identity) string {
	name := id.Name()
	if e.kind == sample.Container {
		name += "/" + cmp.Or(e.role, "container")
	}
	taken := func(other *entity) bool { return other.name == name }
	if !slices.ContainsFunc(r.entities, taken) {
		return name
	}
	stem := name + "/" + cmp.Or(e.role, e.service, "other") + "/" + string(e.kind)
	name = stem
	for n := 2; slices.ContainsFunc(r.entities, taken); n++ {
		name = stem + strconv.Itoa(n)
	}
	return name
}
