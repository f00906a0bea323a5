package engine

import (
	"slices"
	"time"

	"github.com/foreshock/foreshock/internal/nan"
	"github.com/foreshock/foreshock/internal/signals"
)

// peers is the median activity of the settled replicas of one release.
type peers struct {
	release float32
	at      time.Time
	count   int
	levels  signals.Levels
}

// peersOf returns what an entity's peers are doing, itself included, or nil if it has none.
// That is worked out about once a step.
func (g *Group) peersOf(ent *Entity, settle time.Duration) *signals.Levels {
	if len(g.Entities) < 2 || g.Schema.AllCustom() {
		return nil
	}
	now, release := ent.Result.Time, ent.Tracker.Now[signals.Release]
	g.peers = slices.DeleteFunc(g.peers, func(p *peers) bool { return now.Sub(p.at).Abs() > g.Step*3/4 })
	i := slices.IndexFunc(g.peers, func(p *peers) bool { return p.release == release })
	if i < 0 {
		i, g.peers = len(g.peers), append(g.peers, g.surveyPeers(release, now, settle))
	}
	if g.peers[i].count < 2 {
		return nil
	}
	return &g.peers[i].levels
}

func (g *Group) surveyPeers(release float32, now time.Time, settle time.Duration) *peers {
	const usual = 64 // replicas, for which the buffers stay off the heap
	members, values := make([]*signals.Levels, 0, usual), make([]float32, 0, usual)
	for _, ent := range g.Entities {
		if t := ent.Tracker; t != nil && t.Now[signals.Release] == release && t.Age() > settle && now.Sub(ent.answered) < 2*g.Step {
			members = append(members, &t.Now)
		}
	}
	p := &peers{release: release, at: now, count: len(members)}
	for s := signals.Requests; s < signals.FirstStock; s++ {
		values = values[:0]
		for _, levels := range members {
			if !nan.Is(levels[s]) {
				values = append(values, levels[s])
			}
		}
		if p.levels[s] = nan.Value(); len(values) > 0 {
			slices.Sort(values)
			p.levels[s] = values[(len(values)-1)/2] // of two, the better is the healthy one
		}
	}
	return p
}
