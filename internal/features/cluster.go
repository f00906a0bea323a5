package features

import (
	"slices"

	"github.com/foreshock/foreshock/topology"
)

// namesakes are the pods of one namespace and name, each in another cluster.
//
// They need not be different pods. An agent may leave out the cluster, and Pulsar
// puts its own in the label. So a process is in the cluster where Kubernetes' own
// metrics have its pod, unless that is in doubt.
type namesakes []*replica

// clusterOf returns the cluster that a source of one of these pods is in.
func (pods namesakes) clusterOf(src *source) string {
	if src.dialect.Kind == topology.Container {
		return src.cluster
	}
	found, count := src.cluster, 0
	for _, pod := range pods {
		for _, e := range pod.entities {
			// One producer that names two clusters means two processes.
			if slices.ContainsFunc(e.sources, func(other *source) bool { return other.channel == src.channel && other.cluster != src.cluster }) {
				return src.cluster
			}
		}
		if slices.ContainsFunc(pod.entities, func(e *entity) bool { return e.kind == topology.Container }) {
			found, count = pod.cluster, count+1
		}
	}
	if count > 1 {
		return src.cluster
	}
	return found
}

// resettle lets go of the sources that a newcomer has shown to be in the wrong
// pod. Each finds the right one with its next point.
func (r *registry) resettle(pods namesakes) {
	if len(pods) == 0 || len(pods) == 1 && !pods[0].hasGuests {
		return
	}
	var misplaced []*source
	for _, pod := range pods {
		for _, e := range pod.entities {
			first := e.sources[0]
			if pods.clusterOf(first) == pod.cluster {
				continue
			}
			pod.shownCluster = ""
			for _, src := range e.sources {
				if src.cluster == first.cluster {
					misplaced = append(misplaced, src)
				}
			}
		}
	}
	for _, src := range misplaced {
		r.detach(src)
	}
}
