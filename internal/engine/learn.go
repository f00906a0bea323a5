package engine

import (
	"time"

	"github.com/foreshock/foreshock/internal/verdict"
)

// learn keeps the entity's newest row if it is healthy.
func (e *Engine) learn(g *group, ent *entity, v verdict.Verdict) {
	if ent.result.Time.After(g.latest) {
		g.latest = ent.result.Time
	}
	if step := ent.tracker.Pace.Step(); step > 0 {
		g.step = step
	}
	g.lasting = g.lasting || ent.tracker.Lived() >= e.settings.Learning.MinSpan
	if g.frozen {
		return
	}

	if !v.Onset.IsZero() && !e.trusting {
		g.unlearn(ent.result.Entity.Name, v.Onset)
	}
	if ent.history.length == 0 || (!v.Healthy && !e.trusting) {
		ent.unlearned = 0
		return
	}
	ent.unlearned, ent.novel = ent.unlearned+1, ent.novel || v.Novel
	g.adopted = g.adopted || ent.result.Score > 1
	if ent.unlearned == episodeRows {
		g.memory.add(e.packer.fromHistory(ent.result.Entity.Name, &ent.history))
		g.outdated = g.outdated || ent.novel
		ent.unlearned, ent.novel = 0, false
	}
}

// unlearn drops what an entity contributed from the onset of its fault. A
// fault is only recognised once it is under way.
func (g *group) unlearn(entity string, onset time.Time) {
	g.memory.remove(func(e episode) bool {
		tainted := e.entity == entity && e.last >= seconds(onset)
		g.outdated = g.outdated || (tainted && e.first <= seconds(g.attempted))
		return tainted
	})
}

// progress is how much of what a first model needs is in memory, from 0 to 1.
func (g *group) progress(l *Learning) float64 {
	return min(1, float64(g.memory.rows())/float64(l.MinSamples), g.memory.span()/l.MinSpan.Seconds())
}

// schedule queues whatever slow work the group is due for.
func (e *Engine) schedule(g *group) {
	l := &e.settings.Learning
	switch {
	case g.busy || !g.lasting || e.trusting:
	case !g.frozen && g.progress(l) == 1 && g.dueForTraining(l):
		e.queue.push(e.trainTask(g))
	case e.store != nil && g.dueForCheckpoint():
		e.queue.push(e.saveTask(g, g.model == nil))
	}
}

// dueForTraining spaces models by how much the last one knew, so that a young
// model is replaced within minutes and a seasoned one every few hours.
func (g *group) dueForTraining(l *Learning) bool {
	wait := l.MinSpan
	if m := g.model; m != nil {
		known := m.To.Sub(m.From)
		switch {
		case !g.adopted && g.memory.span() < min(known.Seconds(), week)/2:
			return false // a mounted model that knows far more than we have seen
		case g.outdated || g.step > 2*m.Step || g.step < m.Step/2:
			wait = min(max(known/20, l.MinSpan/2), l.RetrainEvery/6)
		case g.memory.last > seconds(m.To):
			wait = min(max(known, l.MinSpan), l.RetrainEvery)
		default:
			return false
		}
	}
	return g.latest.Sub(g.attempted) >= wait
}
