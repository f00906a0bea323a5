package features

import (
	"cmp"
	"time"

	"github.com/foreshock/foreshock/internal/sample"
)

// An entity joins the sources that describe one JVM or container. One of them
// leads: its rounds are the entity's samples, and the others fill the gaps.
type entity struct {
	replica *replica
	kind    sample.Kind
	name    string
	role    string
	service string
	process string // tells apart the JVMs of one service in one container

	sources       []*source
	lead          *source
	time, started instant // of the latest sample
}

// fromContainer lists the features that a JVM takes from its container.
var fromContainer = []sample.Feature{
	sample.CPULimit, sample.CPURequest, sample.Throttled,
	sample.MemoryWorkingSet, sample.MemoryLimit, sample.MemoryRequest, sample.Restarts,
}

// sample returns the sample that a source's new report makes, if any.
func (e *entity) sample(src *source) (sample.Sample, bool) {
	r := &src.report
	if !src.proven || r.time <= e.time || !e.follows(src) {
		return sample.Sample{}, false
	}
	if r.started != 0 && (e.started == 0 || r.restarted || src != e.lead && r.started > e.time) {
		e.started = r.started
	}
	e.lead, e.time = src, r.time

	s := sample.Sample{
		Entity:  sample.Entity{Group: sample.Group{Workload: e.workload(), Kind: e.kind, Role: e.role}, Name: e.name},
		Replica: e.replica.name,
		Node:    e.replica.node,
		Time:    timeOf(e.time),
		Started: timeOf(e.started),
		Values:  r.values,
	}
	if src.dialect.ProblemKey != "" {
		s.Problem = cmp.Or(src.problem, "unreadable")
		return s, true
	}
	e.fill(&s.Values, e.time)
	if e.kind == sample.JVM {
		if container := e.partner(); container != nil {
			around := sample.NoValues()
			container.fill(&around, e.time)
			for _, f := range fromContainer {
				s.Values[f] = around[f]
			}
		}
	}
	return s, true
}

// follows reports whether src leads, or should take over.
func (e *entity) follows(src *source) bool {
	lead := e.lead
	switch {
	case lead == nil || lead == src:
		return true
	case lead.dialect.ProblemKey != "" && src.dialect.ProblemKey == "": // readable after all
		return true
	case src.report.started > lead.report.time: // a new process
		return true
	case lead.step == 0:
		return src.before > lead.report.time
	}
	return src.report.time-lead.report.time > lead.step*3/2
}

// fill sets the absent features from the sources that are current at the given
// time, leaving out those that were last heard before the process started.
func (e *entity) fill(values *sample.Values, at instant) {
	for _, src := range e.sources {
		r := &src.report
		age := (at - r.time).Abs()
		if r.time == 0 || age > src.shelfLife() || src.proven && r.time < e.started {
			continue
		}
		for f, v := range &r.values {
			if !values.Has(sample.Feature(f)) {
				values[f] = v
			}
		}
	}
}

// shelfLife is for how long the source's latest report stands.
func (s *source) shelfLife() time.Duration {
	const longestStep = 5 * time.Minute
	return max(3*cmp.Or(s.step, longestStep), 10*time.Second)
}

// partner returns a JVM's container or a container's JVM, if there is no doubt
// which that is.
func (e *entity) partner() *entity {
	var only *entity
	candidates := 0
	for _, other := range e.replica.entities {
		switch {
		case other.kind == e.kind:
		case other.role == e.role:
			return other
		case other.role == "" || e.role == "":
			only = other
			candidates++
		}
	}
	if candidates != 1 {
		return nil
	}
	return only
}

func (e *entity) workload() sample.Workload {
	r, service := e.replica, e.service
	if e.kind == sample.Container {
		if jvm := e.partner(); jvm != nil {
			service = cmp.Or(jvm.service, service)
		}
	}
	return sample.Workload{Namespace: r.namespace, Name: cmp.Or(r.owner, service, r.service, r.guess)}
}
