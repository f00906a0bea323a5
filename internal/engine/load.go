package engine

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/foreshock/foreshock/internal/sample"
	modelstore "github.com/foreshock/foreshock/model-store"
)

// shelf is how a group stands to its files, which other collectors may write too.
type shelf struct {
	stored  *modelstore.Model // as last read from the store or written to it
	unsaved bool              // the model in use has yet to be written
	polled  time.Time         // when the store was last asked for another

	saved  float64 // the end of memory, as last written
	unread bool    // the stored memory has yet to be read, and must not be replaced

	recalled     map[string]*modelstore.Entity // stored states that await their entities
	checkpointed time.Time                     // by the data's clock
	urgent       bool                          // a warning has begun or ended since
	parted       bool                          // it has been saved since its last sample

	// behind says that the store may know more than the group, which is new or
	// was away: another collector may have had it since left.
	behind bool
	left   time.Time

	// Whether a poll is out, and a save or a catching up. A training may queue
	// for long, and none of these waits for it or holds it up.
	polling, syncing bool
}

// noteAbsence looks for a gap before a group's next sample, or the end of its history.
func (g *group) noteAbsence(next *sample.Sample) {
	const missedSteps = 3
	gap := g.step > 0 && next.Time.Sub(g.latest) > missedSteps*g.step
	if gap && !g.behind {
		g.behind, g.left = true, g.latest
	}
	if gap || (g.live.IsZero() && !g.latest.IsZero() && !next.History) {
		g.workload.recalled = false
	}
}

// poll now and then looks for a model that someone else has stored. In a large
// fleet it looks less often, or there would be time for nothing else.
func (e *Engine) poll(g *group, now time.Time) {
	every := max(20*time.Second, time.Duration(len(e.workloads))*50*time.Millisecond)
	if g.polled.IsZero() {
		g.polled = now
	}
	if !g.polling && !g.behind && now.Sub(g.polled) >= every && now.Sub(g.seen) < entityPatience {
		g.polled = now
		e.queue.push(e.loadTask(g, &g.polling))
	}
}

// loading reads a group's model, and what goes with it if the group is behind
// or someone else has replaced that model.
type loading struct {
	*Task
	e      *Engine
	g      *group
	before shelf
	inUse  *modelstore.Model

	found      *modelstore.Model
	memory     *modelstore.Memory
	memoryRead bool
	state      *modelstore.State
}

func (e *Engine) loadTask(g *group, busy *bool) *Task {
	l := &loading{Task: g.task(Load, busy), e: e, g: g}
	l.Task.prepare, l.Task.run, l.Task.finish = l.prepare, l.run, l.finish
	return l.Task
}

func (l *loading) prepare() { l.before, l.inUse = l.g.shelf, l.g.model }

func (l *loading) run(ctx context.Context) error {
	var errs [3]error
	store, key := l.e.store, l.g.key()
	if l.g.rolledBack {
		l.found, errs[0] = store.LoadPreviousModel(ctx, key)
	}
	if l.found == nil && errs[0] == nil {
		l.found, errs[0] = store.LoadModel(ctx, key)
	}
	if !l.found.Same(l.before.stored) && !l.found.Same(l.inUse) {
		l.Model = l.found
	}
	if !l.g.frozen && (l.before.behind || l.before.unread || l.Model != nil) {
		l.memory, errs[1] = store.LoadMemory(ctx, key)
		l.memoryRead = errs[1] == nil
	}
	if l.e.live && l.before.behind {
		l.state, errs[2] = store.LoadState(ctx, key)
	}
	return errors.Join(errs[:]...)
}

func (l *loading) finish() {
	g, preset := l.g, l.e.settings.Preset
	if l.found != nil {
		g.stored = l.found
	}
	if l.Model != nil && PresetOf(l.Model) == preset {
		g.install(l.Model)
		g.attempted, g.unsaved = l.Model.To, false
	}
	if l.memory != nil && l.memory.Published == (preset == Published) {
		switch {
		case g.unread:
		case l.Model != nil: // whose memory it is
			g.memory.remove(func(episode) bool { return true })
		default:
			l.memory.Episodes = slices.DeleteFunc(l.memory.Episodes, func(e modelstore.Episode) bool { return e.Last <= seconds(g.left) })
		}
		g.recall(l.memory)
	}
	if l.state != nil {
		g.recallState(l.state)
	}
	g.unread, g.behind = g.unread && !l.memoryRead, g.behind && !l.before.behind
}

// recall adds stored episodes to memory, under the schema's own columns.
func (g *group) recall(stored *modelstore.Memory) {
	var p packer
	for _, e := range stored.Episodes {
		fits := true
		for j, column := range e.Columns {
			place := g.schema.Column(stored.Names[column])
			e.Columns[j], fits = uint16(place), fits && place >= 0
		}
		if fits {
			g.memory.add(p.fromStored(&e))
			g.saved = max(g.saved, e.Last)
		}
	}
	g.lasting = true
}
