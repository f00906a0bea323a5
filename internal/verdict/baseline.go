package verdict

import (
	"math"
	"time"

	"github.com/foreshock/foreshock/internal/signals"
)

// baseline is what a process's own past says, where the model speaks for its whole group.
type baseline struct {
	// best is the lowest that each level of activity has been, over what was
	// expected; zero before the first. A warm-up fades and a costlier release
	// holds steady, so neither rises above its own best.
	best [signals.FirstStock - signals.FirstActivity]float32
	// busiest is the highest load at which best was taken. It is zero in a process
	// that was already old when first scored, and so may have been in mid-fault.
	busiest float32
	// lately is the mean of each signal of late, while nothing was wrong; zero before the first.
	lately signals.Levels
	// unusual is since when each level of activity, and last the custom series, has been suspect.
	unusual [signals.FirstStock - signals.FirstActivity + 1]float32
}

// bestOf returns nil unless the signal is a level of activity.
func (b *baseline) bestOf(s signals.Signal) *float32 {
	if s < signals.FirstActivity || s >= signals.FirstStock {
		return nil
	}
	return &b.best[s-signals.FirstActivity]
}

// noteLately takes a sample into the means of late.
func (q *inquiry) noteLately(troubled bool) {
	if troubled {
		return
	}
	if q.Tracker.WarmingUp() {
		q.baseline.lately = signals.Levels{}
	}
	weight := min(1, q.step()/float32(long.Seconds()))
	for s := signals.Requests; s < signals.Count; s++ {
		if lately := &q.baseline.lately[s]; q.now[s] > 0 && *lately == 0 {
			*lately = q.now[s]
		} else if q.now[s] >= 0 {
			*lately += weight * (q.now[s] - *lately)
		}
	}
}

// noteBest starts afresh at a load well above any that a process has met in its
// first day, since a cost per request hardly shows at night. Trouble that
// was there before the load rose is no such cost.
func (q *inquiry) noteBest() {
	const well = 1.25
	b, load, age := &q.baseline, q.Tracker.Load(), q.Tracker.Age()
	if q.Known == 0 || b.busiest == 0 && age > q.settings.Settle {
		return
	}
	afresh := b.busiest == 0 || load > well*b.busiest && age < day && !q.wasTroubled && q.hurt.held == 0
	if afresh {
		b.busiest = math.SmallestNonzeroFloat32
		if load > 0 {
			b.busiest = load
		}
	}
	for s := signals.FirstActivity; s < signals.FirstStock; s++ {
		f, best := &q.Findings[s], b.bestOf(s)
		if !f.Watched || s == signals.ErrorShare { // no release has a right to fail
			continue
		}
		if ratio := (q.now[s] + q.slack(s)) / (f.Expected + q.slack(s)); *best == 0 || ratio < *best || afresh {
			*best = ratio
		}
	}
}

// hasPiledUp reports whether a signal is well above what it was of late.
func (q *inquiry) hasPiledUp(s signals.Signal) bool {
	const well = 1.5
	lately := q.baseline.lately[s]
	return lately > 0 && q.Tracker.Age() > q.settings.Settle && q.now[s]-lately > q.ease*well*q.matters(s, lately)
}

func (q *inquiry) ownRatio(s signals.Signal) float32 {
	return max(1, *q.baseline.bestOf(s))
}

// withhold returns the levels of activity that are not to be learned yet, and
// whether the custom series are. The start of anything unusual is learned, since
// it may be a burst. If it goes on it may be a fault that is still growing, which
// would be learned a little at a time.
func (q *inquiry) withhold() (withheld signals.Set, custom bool) {
	isOnTrial := func(since *float32, unusual bool) bool {
		if *since += q.step(); !unusual {
			*since = 0
		}
		lasted := time.Duration(*since) * time.Second
		return lasted > q.settings.Settle && lasted < q.settings.AdoptAfter
	}
	isJob := q.isWorking() && q.Findings[signals.Latency].Score < stirring
	for s := signals.FirstActivity; s < signals.FirstStock; s++ {
		f := &q.Findings[s]
		unusual := f.Score > suspect && q.now[s] > q.ownRatio(s)*(f.Expected+q.slack(s)) && !isJob
		if isOnTrial(&q.baseline.unusual[s-signals.FirstActivity], unusual) {
			withheld.Add(s)
		}
	}
	return withheld, isOnTrial(&q.baseline.unusual[len(q.baseline.unusual)-1], q.CustomScore > suspect)
}

func (q *inquiry) customSeriesAreOff() bool {
	lasted := q.baseline.unusual[len(q.baseline.unusual)-1]
	const leeway = 1.5 // scores move with each model
	return q.CustomScore > q.ease*anomalous && float64(lasted) < q.settings.AdoptAfter.Seconds() &&
		(q.isOn || !q.isHabit(Bout{Signal: signals.CustomScore, Level: q.CustomScore / leeway, Seconds: q.customSpell.seconds}))
}
