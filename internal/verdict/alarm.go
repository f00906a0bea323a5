package verdict

import "time"

// An alarm goes on once something has been evident for long enough, and off once
// it has been absent for as long. In between, one sample cancels another.
type alarm struct {
	held float32 // seconds, from zero up to the hold
	on   bool
	age  float32 // seconds for which it has been on
}

func (a *alarm) note(evident bool, step, hold float32) {
	if a.age += step; !a.on {
		a.age = 0
	}
	if !evident {
		step = -step
	}
	const jitter = 0.01 // of the hold, since steps are never quite even
	a.held = min(max(a.held+step, 0), hold)
	a.on = a.held >= (1-jitter)*hold || a.on && a.held > jitter*hold
}

// fewestSamples can show that something lasts. The papers ask for no more.
const fewestSamples = 3

// hold returns for how many seconds something must last, at the entity's step.
// Twenty samples are enough for a warning, though not for waking someone.
func (q *inquiry) hold(lasts time.Duration) float32 {
	enough := float32(20)
	if q.IsPublished {
		enough = fewestSamples
	}
	return min(q.holdToWake(lasts), enough*q.step())
}

func (q *inquiry) holdToWake(lasts time.Duration) float32 {
	if lasts == atOnce {
		return q.step()
	}
	return max(float32(lasts.Seconds()), fewestSamples*q.step())
}
