package verdict

import (
	"time"

	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/internal/signals"
)

// spells are the bouts of a high level that are in progress, and may become habits.
type spells struct {
	cpuSpell, memorySpell, customSpell spell

	// As the spell of CPU began: the mean load of late, and whether CPU jumped.
	loadBefore float32
	cpuJumped  bool
}

type spell struct {
	level, seconds, calm float32
	hurt                 bool
}

// longestJob bounds the spin that one which passed can excuse.
const longestJob = 4 * time.Hour

func (q *inquiry) followSpells() {
	cores, lately := q.now[signals.CPU], &q.baseline.lately
	if q.cpuSpell.seconds == 0 {
		q.loadBefore = lately[q.Tracker.LoadSignal()]
		q.cpuJumped = cores-lately[signals.CPU] > q.matters(signals.CPU, lately[signals.CPU])
	}
	q.cpuSpell.follow(q, signals.CPU, cores, q.extraCPU() > 0 || q.isSaturated())
	q.customSpell.follow(q, signals.CustomScore, q.CustomScore, q.CustomScore > anomalous)

	// Only a working set can be harmless at its limit, and it shows that by coming well back.
	share := q.share(signals.Memory)
	isHigh := share > nearlyFull || q.memorySpell.seconds > 0 && share > tight
	q.memorySpell.follow(q, signals.Memory, q.now[signals.Memory], isHigh && !q.Values.Has(sample.MemoryResident))
}

// follow remembers the spell once it has passed, unless it was a blip or hurt users.
func (sp *spell) follow(q *inquiry, s signals.Signal, level float32, goesOn bool) {
	switch {
	case goesOn:
		*sp = spell{level: max(sp.level, level), seconds: sp.seconds + q.step(), hurt: sp.hurt || q.hurt.on}
	case sp.seconds == 0:
	case sp.calm < q.hold(briefly):
		sp.calm += q.step()
	default:
		if !sp.hurt && sp.seconds > q.hold(long)/2 {
			q.Habits.add(Bout{Signal: s, Level: sp.level, Seconds: sp.seconds, Ended: q.Time})
		}
		*sp = spell{}
	}
}
