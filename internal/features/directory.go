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
// a pod's controller and node, and the node behind an address.
type directory map[uint64]listing

type listing struct {
	owner, node string
	seen        instant
}

func (d directory) node(key uint64) string { return d[key].node }

func (d directory) forget(cutoff instant) {
	maps.DeleteFunc(d, func(_ uint64, l listing) bool { return l.seen < cutoff })
}

// note enters in the directory what a point says about id.
func (r *registry) note(id *identity.Identity, flaw Reason) Reason {
	switch {
	case flaw != usable:
		return flaw
	case id.TooLong():
		return OverLimit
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
		if l.owner == "" && id.HasOwner() && key == id.PodKey() {
			l.owner = strings.Clone(id.Owner())
		}
		if node := cmp.Or(id.Node(), l.node); node != l.node {
			l.node = strings.Clone(node)
		}
		l.seen = r.clock
		r.directory[key] = l
	}
	return usable
}
