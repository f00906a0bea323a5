package engine

import (
	"time"

	"github.com/foreshock/foreshock/detectors"
	"github.com/foreshock/foreshock/internal/signals"
	"github.com/foreshock/foreshock/internal/verdict"
	"github.com/foreshock/foreshock/topology"
)

// Group is the entities that share a detector.
type Group struct {
	ID       topology.Group
	Schema   *signals.Schema // names the columns of its entities' rows
	Entities []*Entity
	Frozen   bool // by the settings, it gets no detector but a stored one
	// IsService says that one of its processes has run for learning.min_lifetime.
	// Until then it may be a job or a tool, which is not worth a model or a file.
	IsService bool

	Latest time.Time     // the time of its latest sample
	Step   time.Duration // between two samples of the entity that reported last
	// When its latest sample arrived, and the latest that was not history.
	Seen, SeenLive time.Time

	detector   detectors.Detector // nil until there is one
	columns    []int              // where the schema has each of the detector's inputs
	noFeatures bool               // its samples hold nothing that a detector could watch
	known      time.Duration      // how much time the detector has learned from
	habits     verdict.Habits
	peers      []*peers

	byName   map[string]*Entity
	round    Round
	toResume map[string]*EntityState // for the entities that have yet to report
}

// SetDetector puts a detector that has learned from so much time to use, from the next sample on.
func (g *Group) SetDetector(d detectors.Detector, known time.Duration) {
	g.detector, g.known, g.columns = d, known, nil
	for _, in := range d.Structure().Inputs {
		g.columns = append(g.columns, g.Schema.Column(in.Name))
	}
}

// SetNoFeatures says whether the latest training found nothing to learn from.
func (g *Group) SetNoFeatures(none bool) { g.noFeatures = none }

// MarkService is for a group that an earlier run found to be a service.
func (g *Group) MarkService() { g.IsService = true }
