package features

import (
	"cmp"
	"slices"
	"time"

	"github.com/foreshock/foreshock/internal/features/dialect"
	"github.com/foreshock/foreshock/internal/features/identity"
	"github.com/foreshock/foreshock/internal/sample"
)

const (
	minIdle    = 5 * time.Minute // of silence, before a source is forgotten
	seriesIdle = time.Hour       // the same for one series of a source that goes on

	// maxReplicaKeys stops a crash loop's container IDs from piling up.
	maxReplicaKeys = 32
)

// A registry finds the source, entity and replica behind an identity, and
// forgets them when they fall silent.
type registry struct {
	maxSources int
	sources    map[sourceKey]*source
	replicas   map[uint64]*replica
	// aliases maps the controller that a pod's name suggests to the workload
	// that the pod is in, where its service's name made that another.
	aliases  map[sample.Workload]sample.Workload
	entities int // that have given a sample

	clock   instant // the time of arrival; offline, the data's time
	crowded bool    // a source has been refused since the last sweep
}

type sourceKey struct{ subject, channel uint64 }

func newRegistry(cfg Config) *registry {
	return &registry{
		maxSources: cmp.Or(cfg.MaxSources, defaultMaxSources),
		sources:    map[sourceKey]*source{},
		replicas:   map[uint64]*replica{},
		aliases:    map[sample.Workload]sample.Workload{},
	}
}

// source returns the subject's source for a match. It makes one if asked to and
// there is room, and otherwise returns nil.
func (r *registry) source(of *subject, match *dialect.Match, create bool) *source {
	key := sourceKey{of.hash, match.Channel}
	if match.Dialect.Controller != "" {
		key.subject = of.OwnerHash()
	}
	if src, ok := r.sources[key]; ok {
		if src.entity != nil && src.entity.replica.owner == "" && of.HasOwner() {
			id := of.Clone()
			src.entity.replica.learn(&id)
		}
		return src
	}
	if !create {
		return nil
	}
	if len(r.sources) >= r.maxSources {
		r.crowded = true
		return nil
	}

	id := of.Clone()
	src := &source{dialect: match.Dialect, seen: r.clock}
	if kind := match.Dialect.Kind; kind != "" {
		src.entity = r.replica(&id).entity(kind, &id)
		src.entity.sources = append(src.entity.sources, src)
	} else {
		src.controller = sample.Workload{Namespace: id.Namespace(), Name: id.Owner()}
	}
	r.sources[key] = src
	return src
}

func (r *registry) replica(id *identity.Identity) *replica {
	keys := id.ReplicaKeys()
	var found *replica
	for _, key := range keys {
		found = cmp.Or(found, r.replicas[key])
	}
	found = cmp.Or(found, &replica{})
	for _, key := range keys {
		if r.replicas[key] == nil {
			r.replicas[key] = found
			found.keys = append(found.keys, key)
		}
	}
	if len(found.keys) > maxReplicaKeys { // the first is the pod's own
		delete(r.replicas, found.keys[1])
		found.keys = slices.Delete(found.keys, 1, 2)
	}
	found.learn(id)
	r.noteAlias(found)
	return found
}

func (r *registry) noteAlias(rep *replica) {
	if rep.owner == "" && rep.service != "" && rep.guess != rep.name {
		r.aliases[sample.Workload{Namespace: rep.namespace, Name: rep.guess}] = sample.Workload{Namespace: rep.namespace, Name: rep.service}
	}
}

// scale returns what a controller's latest report says.
func (r *registry) scale(src *source) sample.Scale {
	return sample.Scale{
		Workload:   cmp.Or(r.aliases[src.controller], src.controller),
		Time:       timeOf(src.report.time),
		Controller: src.dialect.Controller,
		Desired:    src.report.desired,
		Ready:      src.report.ready,
	}
}

// sweep forgets the sources and series that have fallen silent, sooner if new
// sources are waiting for room.
func (r *registry) sweep() {
	for key, src := range r.sources {
		idle := max(src.shelfLife(), minIdle)
		if r.crowded {
			idle = min(src.shelfLife(), max(2*src.step, time.Minute))
		}
		if r.clock-src.seen > idle && !src.round.isOpen() {
			delete(r.sources, key)
			r.detach(src)
		} else {
			src.forgetSeries(src.report.time - seriesIdle)
		}
	}
	r.crowded = false

	clear(r.aliases)
	for _, rep := range r.replicas {
		r.noteAlias(rep)
	}
}

func (r *registry) detach(src *source) {
	e := src.entity
	if e == nil {
		return
	}
	if e.lead == src {
		e.lead = nil
	}
	if e.sources = without(e.sources, src); len(e.sources) > 0 {
		return
	}
	if e.time != 0 {
		r.entities--
	}
	if e.replica.entities = without(e.replica.entities, e); len(e.replica.entities) == 0 {
		for _, key := range e.replica.keys {
			delete(r.replicas, key)
		}
	}
}

func without[T comparable](list []T, item T) []T {
	return slices.DeleteFunc(list, func(other T) bool { return other == item })
}
