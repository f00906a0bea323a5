package verdict

import (
	"time"

	"github.com/foreshock/foreshock/internal/signals"
)

// past is how normal a process has been.
type past struct {
	lastUsual time.Time // when its score was last low, or first known
	mature    bool      // that was well past its youth
	// normal counts the samples in which a signal was as expected. What was
	// never normal in this process is how a new release behaves, not a fault.
	normal [signals.Count]int32
	// leanest is the lowest that its CPU has been against what was expected; zero where unknown.
	leanest float32
	// overload is the highest Evidence.Overload of late: sessions and pools outlast their load.
	overload   float32
	overloaded time.Time
	latency    float32 // seconds per request, in usual times; zero where unknown
}

func (p *past) note(s *Settings, e *Evidence) {
	if !e.Scored {
		return
	}
	t := e.Tracker
	// A process that is old when scoring begins may be in mid-fault, so it is
	// taken to have been normal until then.
	if e.Score <= recovered || p.lastUsual.IsZero() {
		const youth = 3 // times Settle
		p.lastUsual, p.mature = e.Time, p.mature || t.Age() > youth*s.Settle
	}
	if e.Overload >= p.overload || e.Time.Sub(p.overloaded) > s.Settle {
		p.overload, p.overloaded = e.Overload, e.Time
	}
	for signal := range signals.Count {
		f := &e.Findings[signal]
		// The live set may not have been read yet, but it is no more than the old generation holds.
		bounded := signal == signals.LiveSet && t.Now[signals.OldUsed] <= f.Peak+f.Slack
		usual := f.Watched && f.Score <= suspect
		if signal == signals.CPU && f.Watched {
			// The allowance for compilation would make any young JVM look normal.
			usual = usual && t.GrossCPU <= f.Expected+f.Slack
			if ratio := cpuRatio(t.GrossCPU, f); p.leanest == 0 || ratio < p.leanest {
				p.leanest = ratio
			}
		}
		if (usual || bounded) && !t.WarmingUp() {
			p.normal[signal] = min(p.normal[signal]+1, int32(t.Pace.Window()))
		}
	}
	if latency := t.Now[signals.RequestTime] / t.Now[signals.Requests]; t.Now[signals.Requests] > 0 && latency >= 0 && e.Score < suspect/2 {
		if p.latency == 0 || latency < p.latency {
			p.latency = latency // falls at once, since a JVM starts out slow
		}
		p.latency += (latency - p.latency) / 100
	}
}

func (p *past) wasNormal(e *Evidence, signal signals.Signal) bool {
	return p.mature || int(p.normal[signal]) >= e.Tracker.Pace.Window()/2
}

// cpuHasGrown reports whether CPU is well above the process's own best. Warm-up
// fades and a costlier release holds steady, so neither does that.
func (p *past) cpuHasGrown(e *Evidence) bool {
	const well = 1.75
	return p.leanest > 0 && cpuRatio(e.Tracker.Now[signals.CPU], &e.Findings[signals.CPU]) > well*p.leanest
}

func cpuRatio(cores float32, f *Finding) float32 { return (cores + f.Slack) / (f.Expected + f.Slack) }

// outlived reports whether an anomaly has lasted long enough to be the new normal.
func (p *past) outlived(s *Settings, e *Evidence) bool {
	patience := s.Settle
	if p.mature {
		patience = s.AdoptAfter
	}
	return e.Time.Sub(p.lastUsual) > patience
}
