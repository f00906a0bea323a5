package signals

import (
	"math"
	"time"
)

// Pace follows the step between an entity's samples, which may jitter or change.
type Pace struct {
	last  time.Time
	steps [3]time.Duration // newest first
	// Worked out from those.
	step   time.Duration
	window int
}

// advance notes a sample's time. It returns the seconds since the previous
// one, and whether samples went missing in between.
func (p *Pace) advance(at time.Time) (seconds float64, gap bool) {
	last := p.last
	p.last = at
	if last.IsZero() {
		p.window = longestWindow
		return 0, true
	}
	step := at.Sub(last)
	if p.steps[0] == 0 {
		p.steps[0], p.steps[1] = step, step
	}
	p.steps = [3]time.Duration{step, p.steps[0], p.steps[1]}
	a, b, c := step, p.steps[1], p.steps[2]
	p.step = max(min(a, b), min(max(a, b), c))
	p.window = p.Samples(30*time.Second, 3, longestWindow)
	const missedSteps = 4
	return step.Seconds(), step > missedSteps*p.Step()
}

// Step is the usual time between samples: the median of the last three, or
// zero before the second sample.
func (p *Pace) Step() time.Duration { return p.step }

// Samples returns how many samples it takes to cover d, kept between few and most.
func (p *Pace) Samples(d time.Duration, few, most int) int {
	if p.Step() == 0 {
		return most
	}
	return min(max(int(math.Round(float64(d)/float64(p.Step()))), few), most)
}

// Window is how many samples make up a signal.
func (p *Pace) Window() int { return p.window }
