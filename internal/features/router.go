package features

import (
	"cmp"

	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/foreshock/foreshock/internal/features/dialect"
	"github.com/foreshock/foreshock/internal/features/identity"
	"github.com/foreshock/foreshock/topology"
)

// Router says which points of one resource must reach the same Extractor.
type Router struct {
	resource, subject identity.Identity
}

// NewRouter returns the router for a resource's points.
func NewRouter(resource pcommon.Map) *Router {
	r := &Router{}
	r.resource.Overlay(resource)
	return r
}

// Route names the subject's namespace, or else its service, or for a node's own
// metrics the node, each within its cluster. A workload would be finer, but cAdvisor
// does not know it.
func (r *Router) Route(metric string, point pcommon.Map) string {
	id, matches := &r.subject, dialect.Lookup(metric)
	for i := range matches {
		d := matches[i].Dialect
		if *id = r.resource; !matches[i].Accepts(point) || matches[i].Route(point) == nil || !id.See(matches[i].View(), point) {
			continue
		}
		switch {
		case d.Kind == topology.Node:
		case d.Kind == "" && id.Namespace() == "" && id.Node() != "": // a host's name goes with its metrics
			*id = r.resource
			id.See(identity.Target, point)
		default:
			return routeOf(id)
		}
		id.BecomeNode(func(uint64) string { return "" })
		return inCluster(id, "node/"+id.Node())
	}
	*id = r.resource
	id.Overlay(point)
	return routeOf(id)
}

func routeOf(id *identity.Identity) string {
	if namespace := id.Namespace(); namespace != "" {
		return inCluster(id, "namespace/"+namespace)
	}
	return inCluster(id, "service/"+cmp.Or(id.Service(), id.GuessedWorkload()))
}

func inCluster(id *identity.Identity, route string) string {
	if id.Cluster() == "" {
		return route
	}
	return "cluster/" + id.Cluster() + "/" + route
}
