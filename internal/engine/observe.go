package engine

import (
	"cmp"
	"time"

	"github.com/foreshock/foreshock/detectors"
	"github.com/foreshock/foreshock/internal/prefetch"
	"github.com/foreshock/foreshock/internal/result"
	"github.com/foreshock/foreshock/internal/sample"
)

// Round is the entities of one group that were judged together, on one new sample each.
type Round struct {
	Group    *Group
	Entities []*Entity
	Events   []result.Event

	// GapSince is set if the whole group missed some steps before this round. It
	// is the time of the last sample before the gap.
	GapSince time.Time
	// HistoryEnded says that all of the group's earlier samples were history,
	// and that this round has one that is not.
	HistoryEnded bool
}

// Observe judges samples that arrived at now. It hands judged a round for each
// of their groups, which is valid during the call. Where an entity has several
// samples, judged is called for each in turn.
func (e *Engine) Observe(samples []sample.Sample, now time.Time, judged func([]*Round)) {
	var g *Group
	for i := range samples {
		s := &samples[i]
		if g == nil || g.ID != s.Entity.Group {
			g = e.Group(s.Entity.Group)
		}
		ent := g.byName[s.Entity.Name]
		if ent == nil {
			ent = &Entity{Result: result.Entity{ID: s.Entity}, Values: sample.NoValues()}
			g.byName[s.Entity.Name], g.Entities = ent, append(g.Entities, ent)
			e.entities++
		}
		if ent.waiting != nil {
			e.finishRounds(now, judged) // its previous sample comes first
		}
		if len(g.round.Entities) == 0 {
			e.rounds = append(e.rounds, &g.round)
		}
		ent.waiting, g.round.Entities = s, append(g.round.Entities, ent)
	}
	e.finishRounds(now, judged)
}

// finishRounds deals with the waiting samples a group at a time, so that the
// group is scored as one batch and while its state is in the processor's cache.
func (e *Engine) finishRounds(now time.Time, judged func([]*Round)) {
	for _, r := range e.rounds {
		related := e.workloads[r.Group.ID.Workload]
		for _, g := range related { // a container's verdict depends on its JVM
			e.takeSamples(&g.round, now)
		}
		scores, muted := e.score(r), isMuted(r.Group.ID, related)
		for _, ent := range r.Entities {
			var score *detectors.Score
			if ent.Result.State == result.Scoring {
				score, scores = &scores[0], scores[1:]
			}
			e.judge(r, ent, score, muted)
		}
	}
	judged(e.rounds)
	for _, r := range e.rounds {
		clear(r.Entities)
		*r = Round{Group: r.Group, Entities: r.Entities[:0]}
	}
	clear(e.rounds)
	e.rounds = e.rounds[:0]
}

// takeSamples gives a round's samples to their entities, unless that has been done.
func (e *Engine) takeSamples(r *Round, now time.Time) {
	g := r.Group
	before, step := g.Latest, g.Step
	for i, ent := range r.Entities {
		s := ent.waiting
		if s == nil {
			return
		}
		prefetchEntities(r.Entities[i+1:])
		ent.observe(s, g.Schema, e.config.Learning.WarmUp, &e.row)
		g.resume(ent)
		g.traceLineage(ent, s, e.config.Learning.MinLifetime)
		ent.Seen, ent.waiting = now, nil

		r.noteArrival(s, before, step)
		if !s.History {
			g.SeenLive = now
		}
		if s.Time.After(g.Latest) {
			g.Latest = s.Time
		}
		g.Seen, g.Step = now, cmp.Or(ent.Tracker.Pace.Step(), g.Step)
		g.IsService = g.IsService || ent.Tracker.Lived() >= e.config.Learning.MinLifetime
	}
}

// noteArrival notes whether a sample ends a gap or the group's history, given
// the group's latest time and its step before this round.
func (r *Round) noteArrival(s *sample.Sample, before time.Time, step time.Duration) {
	const missedSteps = 3
	if step > 0 && s.Time.Sub(before) > missedSteps*step {
		r.GapSince = before
	}
	if !s.History && r.Group.SeenLive.IsZero() && !before.IsZero() {
		r.HistoryEnded = true
	}
}

// prefetchEntities asks for the state of the entities that come next. Each
// follows pointers that the call before has fetched.
func prefetchEntities(next []*Entity) {
	if len(next) > 2 {
		prefetch.Value(next[2])
	}
	if len(next) > 1 {
		prefetch.Value(next[1].Tracker)
		prefetch.Value(next[1].waiting)
	}
	if len(next) > 0 && next[0].Tracker != nil {
		next[0].Tracker.Prefetch()
		prefetch.Slice(next[0].Window.values)
	}
}
