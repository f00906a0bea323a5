// Package dialect knows what producers call their metrics and what those
// metrics mean. A producer is a table of rules, and one matcher reads them all.
package dialect

import "github.com/foreshock/foreshock/internal/sample"

// Dialect is the metrics that one producer reports together about one subject.
type Dialect struct {
	// Kind is the kind of entity described. It is empty if Controller is set.
	Kind sample.Kind
	// Controller is the Kubernetes kind whose replicas the dialect counts.
	Controller string
	// ProblemKey is the attribute that says why the entity could not be read.
	ProblemKey string

	unless string // points with this attribute are another producer's, under the same name
	rules  []Rule // where two give the same slot, the earlier one wins
}

// Rule says how to read one metric.
type Rule struct {
	Form Form
	// Sporadic marks series that exist only once, or only while, there is
	// something to count. One that is missing is zero.
	Sporadic bool
	// Auxiliary marks a metric that adds to an entity but is no evidence of
	// one: any server has requests, and a stopped container has limits.
	Auxiliary bool

	name  string // with dots, and without the suffixes that Prometheus adds
	unit  unit   // assumed when neither the metric nor its name states one
	by    []selector
	terms []Term // for points that no selector claims
}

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

// A selector picks the terms by the value of one attribute.
type selector struct {
	key   string
	terms map[string][]Term
}

// Term adds a series' value and, for a timer, its count to a slot, each with a
// weight. With both weights zero it says that the slot is at least present.
type Term struct {
	Slot         Slot
	Value, Count float64
}

// into returns the terms that add a series' value to each of the slots.
func into[S Slot | sample.Feature](slots ...S) []Term {
	terms := make([]Term, len(slots))
	for i, slot := range slots {
		terms[i] = Term{Slot: Slot(slot), Value: 1}
	}
	return terms
}
