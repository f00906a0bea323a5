package engine

import (
	"cmp"
	"time"

	"github.com/foreshock/foreshock/internal/sample"
)

// Outside a pod, a JVM that restarts may come back under another process ID or
// instance ID, and so as another entity. Its lineage links the two, so that the
// restart counts.
type lineage struct {
	host        string
	firstSample time.Time
	// past says what came before it on its host. It is unknown until that is found.
	past      past
	succeeded bool
}

type past uint8

const (
	unknownPast past = iota
	ofService
	ofJob // short runs, which are meant to end
)

const (
	// longestBackOff is a little more than supervisors wait before a restart.
	longestBackOff = 6 * time.Minute
	// longestJob is how long a process must live to be taken for a service, though it followed a job.
	longestJob = time.Hour
)

// traceLineage looks for the JVM whose place a new one has taken. It goes on for
// a while, since only time tells a JVM that has ended from one between two samples.
func (g *Group) traceLineage(ent *Entity, s *sample.Sample, minLifetime time.Duration) {
	l := &ent.lineage
	l.host, l.succeeded, l.firstSample = s.Host, false, cmp.Or(l.firstSample, s.Time)
	const steps = 4
	if l.host == "" || l.past != unknownPast || g.Step == 0 || s.Time.Sub(l.firstSample) > max(steps*g.Step, time.Minute) {
		return
	}
	var before *Entity
	for _, other := range g.Entities {
		if !other.endedBefore(ent, g.Step) {
			continue
		}
		if before == nil || cmp.Or(cmp.Compare(before.nature(minLifetime), other.nature(minLifetime)), other.Result.Time.Compare(before.Result.Time)) > 0 {
			before = other
		}
	}
	if before == nil {
		return
	}
	before.lineage.succeeded, l.past = true, before.nature(minLifetime)
	if ent.restarts = before.restarts; l.past == ofService && !isOnSchedule(before.Started, ent.Started) {
		ent.restarts.Add(s.Time)
	}
}

// isOnSchedule reports whether two starts are whole minutes apart, as cron's are.
func isOnSchedule(first, second time.Time) bool {
	const jitter = 2 * time.Second
	apart := second.Sub(first)
	return !first.IsZero() && apart > jitter && (apart-apart.Round(time.Minute)).Abs() < jitter
}

// endedBefore reports whether ent fell silent on the newcomer's host shortly before that began.
func (ent *Entity) endedBefore(newcomer *Entity, step time.Duration) bool {
	if ent.lineage.host != newcomer.lineage.host || ent.lineage.succeeded || ent.waiting != nil {
		return false
	}
	last := ent.answered
	pause := cmp.Or(newcomer.Started, newcomer.lineage.firstSample).Sub(last)
	return pause > 0 && pause < longestBackOff+step && newcomer.Result.Time.Sub(last) > step*3/2
}

// nature says whether a process that has ended was a service's or a job's.
func (ent *Entity) nature(minLifetime time.Duration) past {
	lived := ent.Tracker.Lived()
	if ent.lineage.past == ofService || lived >= longestJob || ent.lineage.past == unknownPast && lived >= minLifetime {
		return ofService
	}
	return ofJob
}
