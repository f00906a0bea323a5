// Package topology names what Foreshock watches. The same names identify a
// group in the pipeline, in the store and in the emitted series.
package topology

import "cmp"

// Workload names the replicas of one service, such as a Deployment's pods.
type Workload struct {
	Cluster   string // empty where unknown
	Namespace string // empty where unknown
	Name      string
}

// String is "cluster/namespace/name", without the leading parts that are unknown.
func (w Workload) String() string {
	switch {
	case w.Cluster != "":
		return w.Cluster + "/" + w.Namespace + "/" + w.Name
	case w.Namespace != "":
		return w.Namespace + "/" + w.Name
	default:
		return w.Name
	}
}

// WithoutCluster is the workload as it is named where its cluster is unknown,
// and in a setting that holds for every cluster.
func (w Workload) WithoutCluster() Workload { return Workload{Namespace: w.Namespace, Name: w.Name} }

// Compare orders workloads by cluster, namespace and name.
func (w Workload) Compare(other Workload) int {
	return cmp.Or(cmp.Compare(w.Cluster, other.Cluster), cmp.Compare(w.Namespace, other.Namespace), cmp.Compare(w.Name, other.Name))
}

// Kind says what an entity is.
type Kind string

// The kinds of entity.
const (
	JVM       Kind = "jvm"
	Container Kind = "container"
	Node      Kind = "node"
	Custom    Kind = "custom" // a set of the user's own series
)

// Replicas is not a kind of entity. It stands in the Group of what concerns a
// workload's replica advice.
const Replicas Kind = "replicas"

// Group is the entities of a workload that behave alike, and so share a model.
type Group struct {
	Workload Workload
	Kind     Kind
	// Container is the container's name within its pod, where known: a proxy
	// does not behave like the application beside it.
	Container string
}

// String reads like "jvm prod/shop (app)".
func (g Group) String() string {
	text := string(g.Kind) + " " + g.Workload.String()
	if g.Container != "" {
		text += " (" + g.Container + ")"
	}
	return text
}

// Entity is one JVM, container, node or set of custom series.
type Entity struct {
	Group
	Name string // unique within the workload, across kinds
}

// String reads like "shop-0 of jvm prod/shop (app)".
func (e Entity) String() string { return e.Name + " of " + e.Group.String() }
