package features

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/foreshock/foreshock/internal/features/identity"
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
	answered      instant // the time of the latest in which it was not down

	// Of a JVM.
	host       string
	scraped    bool
	runsIn     *entity // nil where in doubt
	candidates []candidate
}

// longestDown is for how long after its last answer a JVM is reported as down, and not as gone.
const longestDown = time.Hour

// sample returns the sample that a source's new report makes, if any.
func (e *entity) sample(src *source) (sample.Sample, bool) {
	r := &src.report
	switch {
	case r.time <= e.time:
		return sample.Sample{}, false
	case e.isDown(src):
		e.time = r.time
		s := e.newSample(sample.NoValues())
		s.Values[sample.Up] = 0
		e.addContainer(&s)
		return s, !e.isEcho()
	case !src.proven || e.hasEnded(src) || !e.follows(src):
		return sample.Sample{}, false
	}
	e.takeLead(src)

	if problem := src.whyUnreadable(); problem != "" {
		s := e.newSample(sample.NoValues())
		s.Problem = problem
		return s, true
	}
	s := e.newSample(r.values)
	e.fill(&s.Values, e.time)
	s.Custom = e.customValues()
	if s.Values.Has(sample.Up) { // whatever an earlier scrape, or another server's, said
		s.Values[sample.Up] = 1
	}
	if e.kind == topology.JVM {
		e.pair(&s.Values)
	}
	e.addContainer(&s)
	if v := &s.Values; !v.Has(sample.CPU) { // the share and the size may come from different producers
		if cores := v[sample.CPUShare] * v.First(sample.CPUCount, sample.CPULimit); !math.IsInf(cores, 0) {
			v[sample.CPU] = cores
		}
	}
	return s, (e.kind != topology.Custom || len(s.Custom) > 0) && !e.isEcho()
}

// takeLead makes a source's new report the entity's latest.
func (e *entity) takeLead(src *source) {
	r := &src.report
	switch started := e.startOfSuccessor(src); {
	case started != 0:
		e.started = started
	case r.started != 0 && (e.started == 0 || r.restarted || src != e.lead && r.started > e.answered):
		e.started = r.started
	}
	if src.dialect.Lingers {
		e.started = max(e.started, e.startOf(src.containerID))
	}
	e.lead, e.time, e.answered = src, r.time, r.time
}

func (e *entity) newSample(values sample.Values) sample.Sample {
	return sample.Sample{
		Entity:  topology.Entity{Group: topology.Group{Workload: e.workload(), Kind: e.kind, Container: e.container}, Name: e.name},
		Replica: e.replica.name, Node: e.replica.node, Controller: e.replica.owner.Kind, Host: e.host,
		Time: timeOf(e.time), Started: timeOf(e.started), Values: values,
	}
}

// addContainer adds what a JVM and its container know of each other.
func (e *entity) addContainer(s *sample.Sample) {
	release, lastExit := e.describe(e.time)
	theirs, theirExit := e.partner().describe(e.time)
	s.Release = release.Or(theirs).Or(identity.Release{Revision: e.replica.controller.revision}).String()
	s.LastExit = cmp.Or(lastExit, theirExit)
	if e.runsIn == nil {
		return
	}
	s.RunsIn = e.runsIn.container
	around := sample.NoValues()
	e.runsIn.fill(&around, e.time)
	for _, f := range sample.FromContainer {
		s.Values[f] = around[f]
	}
	// Failing this, the working set would stand in, and page cache would look like a leak.
	if !s.Values.Has(sample.MemoryResident) {
		s.Values[sample.MemoryResident] = around[sample.MemoryResident]
		if s.Values.Has(sample.HeapMapped) {
			s.Values[sample.MemoryResident] = min(around[sample.MemoryResident]+s.Values[sample.HeapMapped], around.First(sample.MemoryWorkingSet, sample.MemoryLimit))
		}
	}
	e.override(&s.Values, e.time)
}

// isDown reports whether src says that the JVM cannot be scraped, and no other source has heard from it.
func (e *entity) isDown(src *source) bool {
	if src.report.values[sample.Up] != 0 {
		return false
	}
	silence := src.report.time - e.answered
	for _, other := range e.sources {
		if other.proven {
			silence = min(silence, src.report.time-other.report.time)
		}
	}
	return silence > src.step*3/2 && silence < longestDown && src.report.time-e.time > src.step/2
}

// whyUnreadable returns the problem that keeps the source's report from being used, or "".
func (s *source) whyUnreadable() string {
	switch {
	case s.dialect.ProblemKey != "":
		return cmp.Or(s.problem, "unreadable")
	case s.mixture.holds(s.report.time):
		return "shared_identity"
	}
	return ""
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
	case e.startOfSuccessor(src) != 0:
		return true
	case lead.step == 0:
		return src.before > lead.report.time
	}
	return src.report.time-lead.report.time > lead.step*3/2
}

// startOfSuccessor returns when the process of a new source began, if that was
// after the lead's last report. One that gives no start time shows it by a new ID.
func (e *entity) startOfSuccessor(src *source) instant {
	lead := e.lead
	if lead == nil || lead == src || src.born <= lead.report.time {
		return 0
	}
	started := src.report.started
	if started == 0 && e.kind == topology.JVM && src.channel == lead.channel && src.process != lead.process && lead.step != 0 && src.report.time-lead.report.time > lead.step {
		started = src.born
	}
	if started <= lead.report.time {
		return 0
	}
	return started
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
	e.reconcile(values, at)
}

// isCurrent reports whether the source's report stands at the given time. One
// from before the process started does not, unless it is of what outlasts a
// process, as a container's limits do.
func (e *entity) isCurrent(src *source, at instant) bool {
	r := &src.report
	outlasts := !src.proven && e.kind != topology.JVM
	return r.time != 0 && (at-r.time).Abs() <= src.validFor() && (outlasts || r.time >= e.started) && !e.hasEnded(src)
}

// validFor is for how long the source's latest report stands.
func (s *source) validFor() time.Duration {
	const longestStep = 5 * time.Minute
	return max(3*cmp.Or(s.step, longestStep), 10*time.Second)
}

func (e *entity) workload() topology.Workload {
	if jvm := e.partner(); jvm != nil && e.kind == topology.Container {
		return e.replica.workload(cmp.Or(jvm.service, e.service))
	}
	return e.replica.workload(e.service)
}
