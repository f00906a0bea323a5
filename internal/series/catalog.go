package series

// Metric is one of the gauges that Foreshock emits.
type Metric uint8

// The metrics.
const (
	AnomalyScore Metric = iota
	DetectorScore
	Warning
	WarningUrgent
	FeatureScore
	FeatureObserved
	FeatureExpected
	Exhaustion
	ExhaustionState
	EntityState
	NodeOverutilized
	LearningProgress
	ReplicasRecommended
	ReplicasCurrent
	ReplicasReason
	metricCount
)

// Definition describes a metric.
type Definition struct {
	// Name and Unit are OpenTelemetry's. Scores have no unit, since "1" would
	// gain the suffix _ratio in Prometheus.
	Name, Unit string
	Label      string // its one attribute beside identity, if any
	Help       string
}

// Catalog defines each metric.
var Catalog = [metricCount]Definition{
	AnomalyScore:        {"foreshock.anomaly.score", "", "", "The detectors combined. Above 1 is anomalous."},
	DetectorScore:       {"foreshock.detector.score", "", "detector", "One detector's score. Above 1 is anomalous."},
	Warning:             {"foreshock.warning", "", "cause", "1 while a person should look, and otherwise absent."},
	WarningUrgent:       {"foreshock.warning.urgent", "", "cause", "1 while a person should be woken: users are hurt now, or will be within about an hour. Otherwise absent."},
	FeatureScore:        {"foreshock.feature.score", "", "feature", "The score of a feature behind a raised anomaly score."},
	FeatureObserved:     {"foreshock.feature.observed", "", "feature", "That feature's value, in its own unit."},
	FeatureExpected:     {"foreshock.feature.expected", "", "feature", "The value that the detectors expected of it."},
	Exhaustion:          {"foreshock.exhaustion", "s", "resource", "Forecast time until a limit is hit, while there is such a trend."},
	ExhaustionState:     {"foreshock.exhaustion.state", "", "state", "1 for no_heap_evidence until a JVM's old generation has been collected: before that, no heap forecast can be made."},
	EntityState:         {"foreshock.entity.state", "", "state", "1 for the state that an entity is in: scoring, or why it is not."},
	NodeOverutilized:    {"foreshock.node.overutilized", "", "resource", "1 while a node uses more than 73% of its cpu or memory, and otherwise 0."},
	LearningProgress:    {"foreshock.learning.progress", "1", "", "How close a workload is to having its models, from 0 to 1."},
	ReplicasRecommended: {"foreshock.replicas.recommended", "{replica}", "", "How many replicas the workload needs."},
	ReplicasCurrent:     {"foreshock.replicas.current", "{replica}", "", "How many replicas the workload has."},
	ReplicasReason:      {"foreshock.replicas.reason", "", "reason", "1 for the reason behind the recommendation, or behind the lack of one."},
}

// The attributes that carry identity. They go on the data points, because a
// resource's attributes do not survive every exporter.
const (
	KindKey      = "kind"
	WorkloadKey  = "workload"
	EntityKey    = "entity"
	ClusterKey   = "k8s.cluster.name"
	NamespaceKey = "k8s.namespace.name"
	NodeKey      = "k8s.node.name"
)
