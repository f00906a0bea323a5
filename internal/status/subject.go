package status

import (
	"cmp"
	"slices"
	"time"

	"github.com/foreshock/foreshock/internal/nan"
	"github.com/foreshock/foreshock/internal/series"
)

// mostWarnings bounds the warnings that are remembered of one entity.
const mostWarnings = 50

// identity names an entity or, with no Entity, a workload.
type identity struct {
	Cluster   string `json:"cluster,omitempty"`
	Namespace string `json:"namespace,omitempty"`
	Workload  string `json:"workload"`
	Entity    string `json:"entity,omitempty"`
	Kind      string `json:"kind,omitempty"`
	Node      string `json:"node,omitempty"`
}

func (id identity) workload() identity {
	return identity{Cluster: id.Cluster, Namespace: id.Namespace, Workload: id.Workload}
}

// A subject is what the series with one identity say.
type subject struct {
	identity
	timeline
	seen time.Time

	// Each is empty once its series has ended.
	state, cause, urgent, reason, unforecast string
	learning                                 bool // a workload's progress is being reported
	progress                                 float32

	warnings []warning // oldest first
}

// A warning is one unbroken run of a cause, in Unix seconds.
type warning struct {
	Cause string `json:"cause"`
	From  int64  `json:"from"`
	To    int64  `json:"to"`
}

func (s *subject) set(metric series.Metric, label string, at int64, value float32) {
	switch metric {
	case series.EntityState:
		s.state = label
	case series.ExhaustionState:
		s.unforecast = label
	case series.ReplicasReason:
		s.reason = label
	case series.LearningProgress:
		s.learning, s.progress = true, value
	case series.WarningUrgent:
		s.urgent = label
	case series.Warning:
		if s.cause != label || len(s.warnings) == 0 {
			s.warnings = append(s.warnings[max(0, len(s.warnings)-mostWarnings+1):], warning{Cause: label, From: at})
		}
		s.cause, s.warnings[len(s.warnings)-1].To = label, at
	default:
		s.record(metric, label, value)
	}
}

// end takes a series' last point, which may come after its successor's first.
func (s *subject) end(metric series.Metric, label string) {
	switch {
	case metric == series.EntityState && s.state == label:
		s.state = ""
	case metric == series.ReplicasReason && s.reason == label:
		s.reason = ""
	case metric == series.ExhaustionState && s.unforecast == label:
		s.unforecast = ""
	case metric == series.Warning && s.cause == label:
		s.cause = ""
	case metric == series.WarningUrgent && s.urgent == label:
		s.urgent = ""
	case metric == series.LearningProgress:
		s.learning = false
	default:
		if l := s.line(metric, label); l != nil {
			l.now = nan.Value()
		}
	}
}

func (s *subject) endAll() {
	s.state, s.cause, s.urgent, s.reason, s.unforecast, s.learning = "", "", "", "", "", false
	for i := range s.lines {
		s.lines[i].now = nan.Value()
	}
}

func (s *subject) ended() bool { return s.state == "" && s.cause == "" && !s.learning }

// advance moves on to the time of a new point, and forgets what is older than
// window seconds, unless that is zero.
func (s *subject) advance(at, window int64, columns int) {
	if !s.extend(at) {
		return
	}
	if window > 0 {
		s.forget(at - window)
		s.warnings = slices.DeleteFunc(s.warnings, func(w warning) bool { return w.To < at-window })
	}
	s.thin(columns)
}

// byWorthKeeping puts those that warned first, and then the latest.
func byWorthKeeping(a, b *subject) int {
	return cmp.Or(cmp.Compare(min(len(b.warnings), 1), min(len(a.warnings), 1)), b.seen.Compare(a.seen))
}
