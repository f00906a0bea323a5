package features

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/topology"
)

// An entity joins the sources that describe one JVM, container or node. One of them
// leads: its rounds are the entity's samples, and the others fill the gaps.
type entity struct {
	replica     *replica
	kind        topology.Kind
	name        string
	container   string // its name within the pod
	service     string
	process     string // tells apart the JVMs of one service in one container
	containerID string
	pid         int64
	counted     bool // it has given a sample

	sources       []*source
	lead          *source
	time, started instant // of the latest sample
}

// sample returns the sample that a source's new report makes, if any.
func (e *entity) sample(src *source) (sample.Sample, bool) {
	r := &src.report
	if !src.proven || r.time <= e.time || e.hasEnded(src) || !e.follows(src) {
		return sample.Sample{}, false
	}
	if r.started != 0 && (e.started == 0 || r.restarted || src != e.lead && r.started > e.time) {
		e.started = r.started
	}
	if src.dialect.Lingers {
		e.started = max(e.started, e.startOf(src.containerID))
	}
	e.lead, e.time = src, r.time

	s := sample.Sample{
		Entity:  topology.Entity{Group: topology.Group{Workload: e.workload(), Kind: e.kind, Container: e.container}, Name: e.name},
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
	s.Custom = e.customValues()
	if e.kind == topology.JVM {
		if container := e.partner(); container != nil {
			around := sample.NoValues()
			container.fill(&around, e.time)
			for _, f := range sample.FromContainer {
				s.Values[f] = around[f]
			}
		}
	}
	if v := &s.Values; !v.Has(sample.CPU) { // the share and the size may come from different producers
		if cores := v[sample.CPUShare] * v.First(sample.CPUCount, sample.CPULimit); !math.IsInf(cores, 0) {
			v[sample.CPU] = cores
		}
	}
	return s, e.kind != topology.Custom || len(s.Custom) > 0
}

// customValues returns the user's own series, in order of name.
func (e *entity) customValues() []sample.CustomValue {
	var values []sample.CustomValue
	for _, src := range e.sources {
		name, value := src.dialect.CustomFeature, src.report.custom
		if name == "" || !e.isCurrent(src, e.time) || math.IsNaN(value) || math.IsInf(value, 0) {
			continue
		}
		if i, found := slices.BinarySearchFunc(values, name, func(x sample.CustomValue, name string) int { return cmp.Compare(x.Name, name) }); !found {
			values = slices.Insert(values, i, sample.CustomValue{Name: name, Value: value})
		}
	}
	return values
}

// hasEnded reports whether src describes a container that is gone: one that
// holds no memory, or that a later one has replaced.
func (e *entity) hasEnded(src *source) bool {
	if !src.dialect.Lingers {
		return false
	}
	return src.report.values[sample.MemoryWorkingSet] == 0 || slices.ContainsFunc(e.sources, func(other *source) bool {
		if !other.dialect.Lingers || other.containerID == src.containerID {
			return false
		}
		if theirs, ours := e.startOf(other.containerID), e.startOf(src.containerID); theirs != 0 && ours != 0 {
			return theirs > ours
		}
		return other.dialect == src.dialect && other.born > src.born && other.report.values[sample.MemoryWorkingSet] > 0
	})
}

// startOf returns when the container with that ID started, or 0.
func (e *entity) startOf(containerID string) (started instant) {
	for _, src := range e.sources {
		if src.dialect.Lingers && src.containerID == containerID {
			started = max(started, src.report.started)
		}
	}
	return started
}

// follows reports whether src leads, or should take over.
func (e *entity) follows(src *source) bool {
	lead := e.lead
	switch {
	case lead == nil || lead == src || e.hasEnded(lead):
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

// fill sets the absent features from the sources that are current.
func (e *entity) fill(values *sample.Values, at instant) {
	for _, src := range e.sources {
		if !e.isCurrent(src, at) {
			continue
		}
		for f, v := range &src.report.values {
			if !values.Has(sample.Feature(f)) {
				values[f] = v
			}
		}
	}
}

// isCurrent reports whether the source's report stands at the given time. One
// from before the process started does not.
func (e *entity) isCurrent(src *source, at instant) bool {
	r := &src.report
	return r.time != 0 && (at-r.time).Abs() <= src.validFor() && (!src.proven || r.time >= e.started) && !e.hasEnded(src)
}

// validFor is for how long the source's latest report stands.
func (s *source) validFor() time.Duration {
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
		case other.kind == e.kind || other.kind == topology.Custom:
		case other.container == e.container:
			return other
		case other.container == "" || e.container == "":
			only = other
			candidates++
		}
	}
	if candidates != 1 {
		return nil
	}
	return only
}

// workloadIn is the one place where labels become a workload's key.
func workloadIn(namespace, name string) topology.Workload {
	return topology.Workload{Namespace: namespace, Name: name}
}

func (e *entity) workload() topology.Workload {
	r, service := e.replica, e.service
	if e.kind == topology.Container {
		if jvm := e.partner(); jvm != nil {
			service = cmp.Or(jvm.service, service)
		}
	}
	return workloadIn(r.namespace, cmp.Or(r.chosen, r.owner, service, r.service, r.guess))
}
