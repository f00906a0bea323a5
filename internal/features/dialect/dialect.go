// Package dialect knows what producers call their metrics and what those
// metrics mean. A producer is a table of rules, and one matcher reads them all.
package dialect

import (
	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/foreshock/foreshock/internal/features/identity"
	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/topology"
)

// all lists every dialect that is recognised.
var all = []*Dialect{
	&semconvJVM, &unreadableJVM, &micrometer, &clientJava, &mbeans, &elasticsearch,
	&jmxExporter, &microProfile, &microProfile5, &helidon, &flinkJobManager, &flinkTaskManager, &sparkExecutors, &queues,
	&semconvContainer, &cadvisor, &cadvisorSpec, &netdataCgroup,
	&hostmetrics, &kubeletNode, &cadvisorNode, &cadvisorMachine, &nodeExporter, &hostNames, &netdataCPU, &netdataMemory,
	&containerSpec, &nodeSpec, &deployment, &statefulSet, &daemonSet, &job,
	&kubeContainer, &kubePod, &kubeNode, &kubeDeployment, &kubeStatefulSet, &kubeDaemonSet, &kubeJob,
	&replicaSet, &kubeReplicaSet, &kubeReplicaSetOwner, &kubeInitContainer, &kubeExit, &kubeInitExit, &scrape,
}

// Dialect is the metrics that one producer reports together about one subject.
// With neither Kind nor Controller, its points only say how names relate.
type Dialect struct {
	// Kind is the kind of entity described.
	Kind topology.Kind
	// Controller is the Kubernetes kind whose replicas the dialect counts.
	Controller string
	// CustomFeature is the name of the feature, in a dialect made for a user's own series.
	CustomFeature string
	// Overrides marks a user's series that stands for a built-in feature.
	Overrides bool
	// ProblemKey is the attribute that says why the entity could not be read.
	ProblemKey string

	// View finds the subject of a producer that speaks for others.
	View identity.View
	// SeriesKeys, unless nil, are the only attributes that tell a subject's
	// series apart. The rest may differ between two scrapes of the same thing.
	SeriesKeys []string
	// Lingers marks a producer that goes on reporting containers that have ended.
	Lingers bool
	// InitContainer marks a view of containers that may have run only at the pod's start.
	InitContainer bool

	where     conditions // that all its points meet
	lowerCase bool       // its names may also come in lower case
	rules     []Rule     // where two give the same slot, the earlier one wins
}

// conditions maps attributes to the values that they must have.
type conditions map[string]string

// The values in conditions that stand for no particular text.
const (
	absent  = ""
	present = "*"
)

// Rule says how to read one metric.
type Rule struct {
	Form Form
	// Sporadic marks series that exist only once, or only while, there is
	// something to count. One that is missing is zero.
	Sporadic bool
	// Auxiliary marks a metric that adds to an entity but is no evidence of
	// one: any server has requests, and a stopped container has limits.
	Auxiliary bool

	// name has dots where the producer has, and none of the suffixes that
	// Prometheus adds. A * stands for each value of the first selector, and a
	// leading anyPrefix for any words or none.
	name  string
	also  []string // other names, whose series are added to those of name
	or    []string // other names for the same series
	count string   // the name of a timer's count, where name is only its sum
	unit  unit     // assumed when neither the metric nor its name states one
	where conditions
	by    []selector
	terms []Term // for points that no selector claims

	// view replaces the dialect's, for a metric whose labels would be mistaken
	// for its subject's.
	view identity.View
	// per lists the attributes that may name the pool or service that a series is of.
	per  []attribute
	pool *poolKind
	// perTopic marks a Kafka client's metric. Some report a topic with a dot in
	// its name a second time, with an underscore there.
	perTopic bool
}

const anyPrefix = "…"

// Form says how a metric's values are to be understood.
type Form uint8

// The forms.
const (
	Level   Form = iota // read as it is; negative means unknown
	Nonzero             // a level for which zero means unknown too, such as a limit
	Counter             // read as a rate
	Timer               // a histogram or summary, whose sum and count are read as rates
)

// IsRate reports whether the form is read as a rate.
func (f Form) IsRate() bool { return f >= Counter }

// A selector picks the terms by the value of one attribute, or else by the
// class that a function puts the point in.
type selector struct {
	key   string
	class func(pcommon.Map) string
	terms map[string][]Term
}

// Term adds a series' value and, for a timer, its count to a slot, each with a
// weight. With both weights zero it says that the slot is at least present.
type Term struct {
	Slot         Slot
	Value, Count float64
	Tally        bool // add 1 instead, so that the slot counts series
	// Reclaimed takes a level as the old generation's latest collection left it.
	Reclaimed bool
}

// into returns the terms that add a series' value to each of the slots.
func into[S Slot | sample.Feature](slots ...S) []Term {
	terms := make([]Term, len(slots))
	for i, slot := range slots {
		terms[i] = Term{Slot: Slot(slot), Value: 1}
	}
	return terms
}

func scaled[S Slot | sample.Feature](slot S, factor float64) []Term {
	return []Term{{Slot: Slot(slot), Value: factor}}
}

func tally(f sample.Feature) []Term { return []Term{{Slot: Slot(f), Tally: true}} }

type cases = map[string][]Term

func by(key string, terms cases) []selector { return []selector{{key: key, terms: terms}} }

func byClass(class func(pcommon.Map) string, terms cases) []selector {
	return []selector{{class: class, terms: terms}}
}

// anyOf gives several values of an attribute the same terms.
func anyOf(terms []Term, values ...string) cases {
	c := cases{}
	for _, value := range values {
		c[value] = terms
	}
	return c
}
