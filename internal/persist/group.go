package persist

import (
	"slices"
	"time"

	"github.com/foreshock/foreshock/internal/engine"
	"github.com/foreshock/foreshock/internal/learning"
	"github.com/foreshock/foreshock/internal/task"
	"github.com/foreshock/foreshock/internal/verdict"
)

// Group looks after one group's files: its model, its training set and the
// state of its entities, which also holds its habits.
type Group struct {
	state
	settings *Settings
	group    *engine.Group
	learner  *learning.Learner

	// absentSince is when the latest absence began, by the data's clock. What
	// was stored before that is known already. It is zero at first.
	absentSince time.Time

	storedModel  *learning.Model // as last read or written
	unsavedModel *learning.Model // trained here and not yet written
	justTrained  bool            // no write of that has been tried
	polled       time.Time       // when the store was last asked for a model

	// setMerged says that the stored training set has been read. Until then it
	// must not be replaced, even if reading keeps failing.
	setMerged       bool
	savedSetVersion int // of the training set that the store has

	// habitsMerged says the same of the stored habits. Until then each save reads them first.
	habitsMerged bool

	savedAt         time.Time // the group's Latest at the last save
	seenAtFinalSave time.Time // its Seen at the last save for falling silent
	nextSave        urgency
}

// urgency is how soon a group is to be saved.
type urgency uint8

const (
	routine urgency = iota
	soon            // a warning has begun, changed or ended
	atOnce          // and with its training set
)

// NewGroup queues the reading of a new group's files.
func NewGroup(settings *Settings, g *engine.Group, learner *learning.Learner) *Group {
	p := &Group{state: settings.initialState(), settings: settings, group: g, learner: learner}
	p.advance()
	return p
}

// AfterRound queues what one of the group's rounds has made due.
func (p *Group) AfterRound(r *engine.Round) {
	if !r.GapSince.IsZero() && p.try(gapSeen) {
		p.absentSince = r.GapSince
	}
	if len(r.Events) > 0 {
		p.nextSave = max(p.nextSave, soon)
	}
	p.advance()
}

// AfterTraining saves a training's model, which may be nil. Even a training that
// was refused is a good time to save the samples behind it.
func (p *Group) AfterTraining(m *learning.Model) {
	if m != nil {
		p.unsavedModel, p.justTrained = m, true
	}
	p.saveAtOnce()
}

// SaveFinal saves what a group that has stopped reporting knew last, before it is forgotten.
func (p *Group) SaveFinal() {
	if !p.seenAtFinalSave.Equal(p.group.Seen) {
		p.seenAtFinalSave = p.group.Seen
		p.saveAtOnce()
	}
}

// Flush saves all that has changed, before a shutdown. A group that is behind
// has to be read first, and only a new model is worth that time.
func (p *Group) Flush() {
	if !p.IsBehind() || p.unsavedModel != nil {
		p.saveAtOnce()
	}
}

func (p *Group) saveAtOnce() {
	p.nextSave = atOnce
	p.advance()
}

// Poll looks for a model that someone else has stored, if the last look was at least every ago.
func (p *Group) Poll(now time.Time, every time.Duration) {
	if p.polled.IsZero() {
		p.polled = now
	}
	if now.Sub(p.polled) >= every && now.Sub(p.group.Seen) < engine.KeepEntityFor && p.try(queuePoll) {
		p.polled = now
		p.settings.Tasks.Add(task.Load, p.group.ID, &groupLoad{owner: p})
	}
}

// advance queues the load or the save that is due, if any.
func (p *Group) advance() {
	if p.try(queueLoad) {
		p.settings.Tasks.Add(task.Load, p.group.ID, &groupLoad{owner: p, catchUp: true})
	} else if p.state == current && p.saveIsDue() && p.try(queueSave) {
		p.settings.Tasks.Add(task.Save, p.group.ID, &groupSave{owner: p})
	}
}

// saveIsDue goes by the data's clock. It saves each minute while there is a
// warning, a forecast or an unsaved model, and otherwise every 5 to 10 minutes.
func (p *Group) saveIsDue() bool {
	const soonest, troubled, calm = 5 * time.Second, time.Minute, 5 * time.Minute
	switch since := p.group.Latest.Sub(p.savedAt); {
	case !p.group.IsService:
		return false
	case p.nextSave == atOnce, p.nextSave == soon && since >= soonest:
		return true
	case since < troubled:
		return false
	default:
		return p.unsavedModel != nil || slices.ContainsFunc(p.group.Entities, inTrouble) ||
			since.Seconds() > (1+task.Stagger(p.group.ID.Workload))*calm.Seconds()
	}
}

func inTrouble(ent *engine.Entity) bool {
	return ent.Result.Warning != verdict.None || len(ent.Result.Forecasts) > 0
}
