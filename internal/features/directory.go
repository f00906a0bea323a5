package features

import (
	"cmp"
	"maps"
	"strings"
	"time"

	"github.com/foreshock/foreshock/internal/features/identity"
)

// directoryIdle is for how long a name is remembered after it was last heard.
const directoryIdle = 15 * time.Minute

// A directory holds what one producer has said about names that others use:
// a pod's controller and node, a ReplicaSet's owner, and the node behind an address.
type directory map[uint64]listing

type listing struct {
	controller controller
	node       string
	seen       instant
}

func (d directory) node(key uint64) string { return d[key].node }

func (d directory) forget(cutoff instant) {
	maps.DeleteFunc(d, func(_ uint64, l listing) bool { return l.seen < cutoff })
}

// A controller is one that has been named, with what its name suggests.
type controller struct {
	key      uint64 // in the directory
	owner    identity.Controller
	revision string
}

func controllerOf(id *identity.Identity) controller {
	c := id.Controller().Clone()
	return controller{id.ControllerKey(c), c.Owner(), c.Revision()}
}

// ownerOf returns the controller that gives c's workload its name and kind.
func (d directory) ownerOf(c *controller) identity.Controller {
	if l, ok := d[c.key]; ok {
		return l.controller.owner
	}
	return c.owner
}

// note enters in the directory what a point says about id.
func (r *registry) note(id *identity.Identity, flaw Reason) Reason {
	switch {
	case flaw != usable:
		return flaw
	case id.TooLong():
		return OverLimit
	}
	if set := id.ReplicaSet(); id.Pod() == "" && set.Name != "" {
		return r.noteReplicaSet(id, set)
	}
	keys := id.AppendNodeKeys(make([]uint64, 0, 3))
	if id.Pod() != "" {
		keys = append(keys, id.PodKey())
	}
	for _, key := range keys {
		l, known := r.directory[key]
		if !known && !r.hasRoom(len(r.directory)) {
			return OverLimit
		}
		if l.controller.owner.Name == "" && key == id.PodKey() && id.Controller() != l.controller.owner {
			l.controller = controllerOf(id)
		}
		if node := cmp.Or(id.Node(), l.node); node != l.node {
			l.node = strings.Clone(node)
		}
		l.seen = r.clock
		r.directory[key] = l
	}
	return usable
}

// noteReplicaSet keeps only an owner that the name does not give away, since
// every Deployment leaves old ReplicaSets behind.
func (r *registry) noteReplicaSet(id *identity.Identity, set identity.Controller) Reason {
	key, owner := id.ControllerKey(set), id.Controller()
	l, known := r.directory[key]
	switch {
	case known:
	case owner == set.Owner():
		return usable
	case !r.hasRoom(len(r.directory)):
		return OverLimit
	}
	if l.seen = r.clock; l.controller.owner != owner {
		l.controller.owner = owner.Clone()
	}
	r.directory[key] = l
	return usable
}
