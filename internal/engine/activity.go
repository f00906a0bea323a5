package engine

import (
	"time"

	"github.com/foreshock/foreshock/internal/result"
)

// Results returns the results of the entities that are reporting at now, apart
// from those whose samples are history. They are valid until the next Observe.
func (e *Engine) Results(now time.Time) []*result.Entity {
	results := make([]*result.Entity, 0, e.entities)
	for _, groups := range e.workloads {
		for _, g := range groups {
			for _, ent := range g.Entities {
				if e.isReporting(g, ent, now) && !ent.isHistory {
					results = append(results, &ent.Result)
				}
			}
		}
	}
	return results
}

// Activity says what a group's entities are reporting. A higher one outranks a lower.
type Activity int

// The activities.
const (
	Silent         Activity = iota
	PlayingHistory          // some report, but only history
	Live                    // some report the present
)

// Activity returns a group's activity at now.
func (e *Engine) Activity(g *Group, now time.Time) Activity {
	activity := Silent
	for _, ent := range g.Entities {
		if !e.isReporting(g, ent, now) {
			continue
		}
		if !ent.isHistory {
			return Live
		}
		activity = PlayingHistory
	}
	return activity
}

// isReporting says whether an entity's latest sample arrived lately enough to stand.
func (e *Engine) isReporting(g *Group, ent *Entity, now time.Time) bool {
	const missedSteps, shortest, longestStep = 4, 5 * time.Second, 5 * time.Minute
	silence := now.Sub(ent.Seen)
	switch step := max(ent.Tracker.Pace.Step(), g.Step); {
	case e.config.ExpireAfter > 0:
		return silence <= e.config.ExpireAfter
	case step > 0:
		return silence <= max(missedSteps*step, shortest)
	default: // its second sample has yet to tell the step
		return silence <= longestStep+shortest
	}
}
