package features

import (
	"cmp"
	"slices"

	"github.com/foreshock/foreshock/internal/features/identity"
	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/topology"
)

// counted is the controller whose replicas a source counts.
type counted struct {
	controller
	cluster, namespace string
	byOwner            bool // it is a ReplicaSet whose Deployment reports too
}

func (x *Extractor) emitScale(src *source) {
	c := src.counts
	c.owner = x.registry.directory.ownerOf(&c.controller)
	name := topology.Workload{Cluster: c.cluster, Namespace: c.namespace, Name: c.owner.Name}
	if w := x.workload(cmp.Or(x.registry.aliases[name], name), ""); w != nil {
		if w.addController(src); !c.byOwner {
			x.batch.Scales = append(x.batch.Scales, w.scale(src.report.time))
		}
	}
}

// addController takes in a new report of one of the workload's controllers. It
// replaces any other producer's view of the same.
func (w *workload) addController(src *source) {
	w.controllers = append(slices.DeleteFunc(w.controllers, func(other *source) bool {
		return other.subject == src.subject || src.report.time-other.report.time > other.validFor()
	}), src)
	src.counts.byOwner = false
	for _, other := range w.controllers {
		switch {
		case other.isReplicaSet() == src.isReplicaSet() || other.counts.owner != src.counts.owner:
		case src.isReplicaSet():
			src.counts.byOwner = true
		default:
			other.counts.byOwner = true
		}
	}
}

// scale adds up the workload's controllers. It is of the kind of the largest:
// a Rollout may keep an empty Deployment as its template.
func (w *workload) scale(now instant) sample.Scale {
	scale := sample.Scale{Workload: w.name, Time: timeOf(now)}
	add := func(sum *int, count int) {
		if *sum += count; count < 0 || *sum < count {
			*sum = -1
		}
	}
	largest := -1
	for _, c := range w.controllers {
		if c.counts.byOwner {
			continue
		}
		add(&scale.Desired, c.report.desired)
		add(&scale.Ready, c.report.ready)
		if c.report.desired >= largest {
			largest, scale.Controller = c.report.desired, c.counts.owner.Kind
		}
	}
	return scale
}

func (s *source) isReplicaSet() bool { return s.dialect.Controller == "ReplicaSet" }

// isRetired reports whether the source is one of the empty ReplicaSets that
// each release leaves behind.
func (s *source) isRetired() bool {
	return s.isReplicaSet() && s.report.time != 0 && s.report.desired <= 0 && s.report.ready <= 0
}

func newCounted(id *identity.Identity) *counted {
	own := id.Clone()
	return &counted{controller: controllerOf(&own), cluster: own.Cluster(), namespace: own.Namespace()}
}
