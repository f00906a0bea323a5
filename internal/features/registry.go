package features

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/foreshock/foreshock/config"
	"github.com/foreshock/foreshock/internal/features/dialect"
	"github.com/foreshock/foreshock/internal/features/identity"
	"github.com/foreshock/foreshock/internal/prefetch"
	"github.com/foreshock/foreshock/topology"
)

const (
	minIdle    = 5 * time.Minute // of silence, before a source is forgotten
	seriesIdle = time.Hour       // the same for one series of a source that goes on

	// maxReplicaKeys stops a crash loop's container IDs from piling up.
	maxReplicaKeys = 32

	maxReplicaEntities = 256  // JVMs and containers of one pod
	maxEntitySources   = 1024 // a user's series are one each
	maxLingering       = 16   // of those, cAdvisor's: two for each run of a container
)

// A registry finds the source, entity and replica behind an identity, and
// forgets them when they fall silent.
type registry struct {
	maxSources int
	sources    map[sourceKey]*source
	replicas   map[uint64]*replica
	pods       map[uint64]namesakes
	jvms       map[uint64]*source // those that have shown a JVM, by their subject and by their target
	claims     claims
	directory  directory
	// aliases maps a pod's controller, known or guessed, to the workload that
	// the pod is in, where its service's name or the user made that another.
	aliases  map[topology.Workload]topology.Workload
	entities int // that have given a sample

	clock   instant // the time of arrival; offline, the data's time
	crowded bool    // a source has been refused since the last sweep
}

type sourceKey struct{ subject, server, channel uint64 }

func newRegistry(cfg config.Input) *registry {
	return &registry{
		maxSources: cmp.Or(cfg.MaxSources, config.DefaultMaxSources),
		sources:    map[sourceKey]*source{},
		replicas:   map[uint64]*replica{},
		pods:       map[uint64]namesakes{},
		jvms:       map[uint64]*source{},
		claims:     newClaims(),
		directory:  directory{},
		aliases:    map[topology.Workload]topology.Workload{},
	}
}

// source returns the subject's source for a point, or nil if there is none and
// either the point is of no use or there is no room.
func (r *registry) source(of *subject, match *dialect.Match, p *point) *source {
	d := match.Dialect
	key := sourceKey{of.hash, of.ServerHash(), match.Channel}
	if d.Controller != "" {
		key.subject = of.ControllerKey(of.Controller())
	}
	src, known := r.sources[key]
	prefetch.Value(src)
	if !known {
		if d.Controller == "ReplicaSet" && p.value == 0 { // most have long been retired
			p.flaw = Undefined
		}
		if p.flaw != usable || of.TooLong() || !r.hasRoom(len(r.sources)) {
			return nil
		}
		src = &source{dialect: d, sourceKey: key, seen: r.clock, cluster: strings.Clone(of.Cluster()), target: of.TargetHash(), process: of.ProcessHash()}
		src.namesService = of.NamesService()
		if d.Controller != "" {
			src.counts = newCounted(&of.Identity)
		}
	}

	switch {
	case src.entity != nil:
		if rep := src.entity.replica; rep.owner.Name == "" && of.Controller().Name != "" && !of.TooLong() {
			id := of.Clone()
			id.MoveTo(rep.cluster)
			rep.learn(&id)
		}
	case d.Kind == "", p.flaw != usable, needsProof(d) && p.route.Auxiliary:
	case !r.attach(src, of, match):
		return nil
	}
	if !known {
		r.sources[key] = src
	}
	return src
}

func (r *registry) hasRoom(held int) bool {
	r.crowded = r.crowded || held >= r.maxSources
	return held < r.maxSources
}

// attach gives a source its entity, if there is room.
func (r *registry) attach(src *source, of *subject, match *dialect.Match) bool {
	id := of.Clone()
	id.Scraped = match.Scraped
	if id.Pod() != "" {
		id.MoveTo(r.pods[id.NamesakeKey()].clusterOf(src))
	}
	rep := r.replica(&id)
	e := rep.entity(src, &id)
	if e == nil || len(e.sources) >= maxEntitySources {
		return false
	}
	src.entity, src.containerID, e.sources = e, id.ContainerID(), append(e.sources, src)
	if l := (labels{id.Release(), id.LastExit()}); l != (labels{}) {
		src.labels = &l
	}
	if needsProof(src.dialect) {
		r.jvms[src.subject], r.jvms[src.target] = src, src
	}
	rep.hasGuests = rep.hasGuests || src.cluster != rep.cluster

	// A crash loop leaves sources behind faster than they fall silent.
	lingering := slices.DeleteFunc(slices.Clone(e.sources), func(other *source) bool { return other == src || !other.dialect.Lingers })
	if len(lingering) >= maxLingering {
		oldest := slices.MinFunc(lingering, func(a, b *source) int { return cmp.Compare(a.report.time, b.report.time) })
		r.detach(oldest)
	}
	r.resettle(r.pods[rep.namesakeKey])
	return true
}

// accompany gives a source that has sent only auxiliary metrics to the JVM that
// the same process has shown in another dialect, if it has.
func (r *registry) accompany(src *source) {
	jvm := r.jvms[src.subject]
	if jvm == nil || jvm.entity == nil {
		// One target may serve many services, as a Collector's exporter does.
		if jvm = r.jvms[src.target]; jvm != nil && jvm.namesService && src.namesService {
			return
		}
	}
	if jvm != nil && jvm.entity != nil && len(jvm.entity.sources) < maxEntitySources {
		src.entity, jvm.entity.sources = jvm.entity, append(jvm.entity.sources, src)
	}
}

func (r *registry) replica(id *identity.Identity) *replica {
	keys := id.ReplicaKeys()
	var found *replica
	for _, key := range keys {
		found = cmp.Or(found, r.replicas[key])
	}
	if found == nil {
		found = &replica{cluster: id.Cluster()}
		if id.Pod() != "" {
			found.namesakeKey = id.NamesakeKey()
			r.pods[found.namesakeKey] = append(r.pods[found.namesakeKey], found)
		}
	}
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

// inform tells a replica what the cluster has said about it.
func (r *registry) inform(rep *replica) {
	if len(r.directory) == 0 {
		return
	}
	if known, ok := r.directory[rep.keys[0]]; ok {
		rep.node = cmp.Or(known.node, rep.node)
		if rep.controller.owner.Name == "" {
			rep.controller = known.controller
		}
	}
	if owner := r.directory.ownerOf(&rep.controller); owner != rep.owner {
		rep.owner = owner
		r.noteAlias(rep)
	}
}

func (r *registry) noteAlias(rep *replica) {
	controller := topology.Workload{Cluster: rep.cluster, Namespace: rep.namespace, Name: cmp.Or(rep.owner.Name, rep.guess)}
	switch workload := rep.workload(""); {
	case controller != workload && controller.Name != rep.name:
		r.aliases[controller] = workload
	case rep.service != "": // a pod whose JVM has yet to report must not undo what its peers have shown
		delete(r.aliases, controller)
	}
}

// sweep forgets the sources and series that have fallen silent, sooner if new
// sources are waiting for room.
func (r *registry) sweep() {
	for key, src := range r.sources {
		idle := max(src.validFor(), minIdle)
		if r.crowded {
			idle = min(src.validFor(), max(2*src.step, time.Minute))
		}
		if (r.clock-src.seen > idle || src.isRetired()) && !src.round.isOpen() {
			delete(r.sources, key)
			r.detach(src)
		} else {
			src.forgetSeries(src.report.time - seriesIdle)
		}
	}
	r.directory.forget(r.clock - directoryIdle)
	r.claims.forget(r.clock - directoryIdle)
	maps.DeleteFunc(r.jvms, func(_ uint64, src *source) bool { return src.entity == nil })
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
	if src.entity, e.sources = nil, without(e.sources, src); len(e.sources) > 0 {
		return
	}
	if e.counted {
		r.entities--
	}
	rep := e.replica
	if rep.entities = without(rep.entities, e); len(rep.entities) > 0 {
		return
	}
	for _, key := range rep.keys {
		delete(r.replicas, key)
	}
	if r.pods[rep.namesakeKey] = without(r.pods[rep.namesakeKey], rep); len(r.pods[rep.namesakeKey]) == 0 {
		delete(r.pods, rep.namesakeKey)
	}
}

func without[T comparable](list []T, item T) []T {
	return slices.DeleteFunc(list, func(other T) bool { return other == item })
}
