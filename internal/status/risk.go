package status

import (
	"cmp"
	"math"
	"strings"

	"github.com/foreshock/foreshock/internal/result"
	"github.com/foreshock/foreshock/internal/series"
)

// A level is how much an entity needs a person, the most first.
type level uint8

const (
	levelUrgent level = iota
	levelWarning
	levelAnomalous
	levelWarned
	levelUnscored
	levelLearning
	levelHealthy
	levelEnded
)

func (l level) MarshalText() ([]byte, error) {
	return []byte([...]string{"urgent", "warning", "anomalous", "warned", "unscored", "learning", "healthy", "ended"}[l]), nil
}

// A standing is an entity with what ranks it.
type standing struct {
	*subject
	level    level
	score    float32
	left     float32 // seconds until the first resource runs out
	resource string
	// overutilized is a resource that a node is short of.
	overutilized string
}

func (s *subject) standing() standing {
	st := standing{subject: s, score: s.now(series.AnomalyScore), left: float32(math.Inf(1))}
	for _, l := range s.lines {
		if l.metric == series.Exhaustion && l.now < st.left {
			st.left, st.resource = l.now, l.label
		}
		if l.metric == series.NodeOverutilized && l.now == 1 {
			st.overutilized = l.label
		}
	}
	switch state := result.State(s.state); {
	case s.cause != "" && s.urgent != "":
		st.level = levelUrgent
	case s.cause != "":
		st.level = levelWarning
	case st.score > 1, st.overutilized != "":
		st.level = levelAnomalous
	case len(s.warnings) > 0:
		st.level = levelWarned
	case s.ended():
		st.level = levelEnded
	case state == result.Scoring:
		st.level = levelHealthy
	case state == result.Learning, state == result.FillingWindow:
		st.level = levelLearning
	default:
		st.level = levelUnscored
	}
	return st
}

// byRisk puts the most urgent first. The quiet ones go by name, so that they
// hold still while the page refreshes.
func byRisk(a, b standing) int {
	if a.level != b.level {
		return cmp.Compare(a.level, b.level)
	}
	order := 0
	switch a.level {
	case levelUrgent, levelWarning, levelAnomalous:
		order = cmp.Or(cmp.Compare(a.left, b.left), cmp.Compare(b.score, a.score))
	case levelWarned:
		order = cmp.Compare(b.warnings[len(b.warnings)-1].To, a.warnings[len(a.warnings)-1].To)
	}
	return cmp.Or(order, strings.Compare(a.Workload, b.Workload), strings.Compare(a.Namespace, b.Namespace),
		strings.Compare(a.Cluster, b.Cluster), strings.Compare(a.Entity, b.Entity))
}

// matches reports whether any of the names holds a search text, given in lower case.
func (id identity) matches(search string) bool {
	for _, name := range [...]string{id.Workload, id.Entity, id.Namespace, id.Cluster, id.Node} {
		if strings.Contains(strings.ToLower(name), search) {
			return true
		}
	}
	return false
}
