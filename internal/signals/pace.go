package signals

import "time"

// windowSpan is for how long a signal is summarized. At a longer step each sample is one already.
const windowSpan = 30 * time.Second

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
	p.window = min(max(int(windowSpan/max(p.step, 1)), 1), longestWindow)
	const missedSteps = 4
	return step.Seconds(), step > missedSteps*p.Step()
}

// Step is the usual time between samples: the median of the last three, or
// zero before the second sample.
func (p *Pace) Step() time.Duration { return p.step }

// Window is how many samples make up a signal.
func (p *Pace) Window() int { return p.window }
