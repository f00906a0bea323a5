package engine

import (
	"time"

	"github.com/foreshock/foreshock/detectors"
	"github.com/foreshock/foreshock/internal/prefetch"
	"github.com/foreshock/foreshock/internal/sample"
)

// Observe takes in a batch that arrived at now; offline, that is the time of
// its data. Unless it is nil, each is called with every sample's result, which
// is valid during the call.
func (e *Engine) Observe(batch sample.Batch, now time.Time, each func(*Result)) {
	for _, scale := range batch.Scales {
		w := e.workload(scale.Workload)
		w.scale, w.scaleSeen = scale, now
	}
	var g *group
	for i := range batch.Samples {
		s := &batch.Samples[i]
		if g == nil || g.id != s.Entity.Group {
			g = e.group(s.Entity.Group)
		}
		ent := g.byName[s.Entity.Name]
		if ent == nil {
			ent = g.add(s.Entity)
			e.entities++
		}
		if ent.pending != nil {
			e.judgePending(now, each) // its previous sample comes first
		}
		if len(g.pending) == 0 {
			e.touched = append(e.touched, g)
		}
		ent.pending, g.pending = s, append(g.pending, ent)
	}
	e.judgePending(now, each)
	e.sweep(now)
}

// take gives a group's waiting samples to their entities.
func (e *Engine) take(g *group, now time.Time) {
	for i, ent := range g.pending {
		s := ent.pending
		if s == nil {
			return // they have been taken
		}
		prepare(g.pending[i+1:])
		if e.live {
			g.noteAbsence(s)
		}
		ent.observe(s, g.schema, e.settings.Learning.WarmUp, &e.row)
		g.resume(ent)
		ent.seen, ent.pending, g.seen, g.parted = now, nil, now, false
		if !s.History {
			g.live = now
		}
	}
}

// prepare asks for the state of the entities that come next, a link at a time.
func prepare(next []*entity) {
	if len(next) > 2 {
		prefetch.Value(next[2])
	}
	if len(next) > 1 {
		prefetch.Value(next[1].tracker)
		prefetch.Value(next[1].pending)
	}
	if len(next) > 0 && next[0].tracker != nil {
		next[0].tracker.Prefetch()
		prefetch.Slice(next[0].history.values)
	}
}

// judgePending deals with the waiting samples a group at a time, so that the
// group is scored as one batch and while its state is in the processor's cache.
func (e *Engine) judgePending(now time.Time, each func(*Result)) {
	for _, g := range e.touched {
		for _, related := range g.workload.groups { // a container's verdict depends on its JVM
			e.take(related, now)
		}
		scores := e.score(g)
		for _, ent := range g.pending {
			var score *detectors.Score
			if ent.result.State == Scoring {
				score, scores = &scores[0], scores[1:]
			}
			e.learn(g, ent, e.judge(g, ent, score))
			g.workload.notice(ent)
			if each != nil {
				each(&ent.result)
			}
		}
		clear(g.pending)
		g.pending = g.pending[:0]
		e.schedule(g)
		e.sync(g)
	}
	for _, g := range e.touched {
		before := g.workload.advice.Recommended
		e.advise(g.workload)
		e.saveUnmetAdvice(g.workload, before)
	}
	clear(e.touched)
	e.touched = e.touched[:0]
}
