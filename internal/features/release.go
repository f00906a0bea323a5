package features

import (
	"cmp"
	"slices"
	"time"

	"github.com/foreshock/foreshock/internal/features/identity"
	"github.com/foreshock/foreshock/topology"
)

// describe returns what the entity's current sources say of its release and of
// how it last ended. The newest source counts first. e may be nil.
func (e *entity) describe(at instant) (release identity.Release, lastExit string) {
	if e == nil {
		return release, ""
	}
	var exitReported instant
	for _, src := range slices.Backward(e.sources) {
		if src.labels == nil || !e.isCurrent(src, at) {
			continue
		}
		if release = release.Or(src.labels.release); src.labels.lastExit != "" && src.report.time > exitReported {
			lastExit, exitReported = src.labels.lastExit, src.report.time
		}
	}
	return release, lastExit
}

// An elder is the oldest living process of a group. Its start names the release
// where nothing else does.
type elder struct {
	kind      topology.Kind
	container string

	started, seen instant
	name          string
	next          instant // the oldest start among those that have reported since it became overdue
}

// oldestStart names the release of an entity that has just given a sample, or returns "".
// Once the elder is overdue, the others have a round to show which is the oldest now.
func (w *workload) oldestStart(e *entity) string {
	if e.started == 0 || e.lead == nil {
		return ""
	}
	i := slices.IndexFunc(w.elders, func(old elder) bool { return old.kind == e.kind && old.container == e.container })
	if i < 0 {
		i, w.elders = len(w.elders), append(w.elders, elder{kind: e.kind, container: e.container})
	}
	old := &w.elders[i]
	switch silence := e.time - old.seen; {
	case e.started <= old.started:
		old.next = e.started
	case silence <= e.lead.validFor()/2:
		return old.name
	case silence <= e.lead.validFor():
		old.next = min(cmp.Or(old.next, e.started), e.started)
		return old.name
	}
	if old.next = cmp.Or(old.next, e.started); old.next != old.started {
		old.name = timeOf(old.next).Format(time.RFC3339)
	}
	old.started, old.seen, old.next = old.next, e.time, 0
	return old.name
}
