package verdict

import (
	"github.com/foreshock/foreshock/internal/nan"
	"github.com/foreshock/foreshock/internal/signals"
)

const (
	anomalous = 1
	// suspect is the score from which a sample is unusual, though not yet anomalous.
	suspect = 0.6
	// stirring is the score from which a signal has left its usual level at all.
	stirring = 0.3
	// eased is the part of any threshold that keeps a warning going, so that it does not flap.
	eased = 0.7
)

// An inquiry is what the faults ask their questions of.
type inquiry struct {
	*Evidence
	*Judge
	settings *Settings
	now      *signals.Levels
	// isOn says that the alarm of the fault that asks is on. Then ease, which
	// multiplies thresholds, is eased and not 1.
	isOn bool
	ease float32
}

// ask makes the next questions those of an alarm.
func (q *inquiry) ask(a alarm) {
	if q.isOn, q.ease = a.on, 1; a.on {
		q.ease = eased
	}
}

func (q *inquiry) step() float32 {
	if step := q.Tracker.Pace.Step(); step > 0 {
		return float32(step.Seconds())
	}
	return 1
}

func (q *inquiry) slack(s signals.Signal) float32 { return s.Input(q.now).Slack }

// matters is the smallest rise from a level that is of any concern.
func (q *inquiry) matters(s signals.Signal, level float32) float32 {
	in := s.Input(q.now)
	return in.Matters(level)
}

// share is how much of its limit a stock has taken, or NaN.
func (q *inquiry) share(s signals.Signal) float32 { return q.now[s] / q.Tracker.Limits.Of(s) }

// usual returns what a level of activity should be, where it is clearly above
// that, and otherwise the level itself. The model speaks, unless this process has
// always been so. On CPU and errors its peers speak too, which needs no model and
// no healthy past. In all else, healthy replicas may differ for good.
func (q *inquiry) usual(s signals.Signal) float32 {
	usual := q.now[s]
	if f := &q.Findings[s]; f.Score > q.ease*anomalous {
		usual = min(usual, q.ownRatio(s)*(f.Expected+q.slack(s))-q.slack(s))
	}
	if s != signals.CPU && s != signals.ErrorShare || q.Peers == nil || q.Tracker.Age() < q.settings.Settle {
		return usual
	}
	theirs := q.byPeers(s)
	const unalike = 3 // times the rise that matters, since replicas are never quite alike
	if q.now[s]-theirs > q.ease*unalike*q.matters(s, theirs) {
		return min(usual, theirs)
	}
	return usual
}

// byPeers returns what the peers would have of a signal if they had this entity's load.
func (q *inquiry) byPeers(s signals.Signal) float32 {
	if load := q.Tracker.LoadSignal(); s != load && s.Input(q.now).FollowsLoad && q.now[load] > q.Peers[load] {
		return q.Peers[s] * q.now[load] / q.Peers[load]
	}
	return q.Peers[s]
}

// ratio is a level of activity over what is usual. It is 1 unless that is clearly raised.
func (q *inquiry) ratio(s signals.Signal) float32 {
	usual := q.usual(s)
	if nan.Is(usual) || usual == q.now[s] {
		return 1
	}
	return (q.now[s] + q.slack(s)) / (usual + q.slack(s))
}

// raised reports whether a level of activity is at least so many times what is usual.
func (q *inquiry) raised(s signals.Signal, times float32) bool {
	return q.ratio(s) > 1+q.ease*(times-1)
}

// unheardOf reports whether a signal is well above all that the model has seen.
func (q *inquiry) unheardOf(s signals.Signal) bool {
	f := &q.Findings[s]
	return f.Watched && q.now[s] > f.Peak+q.ease*q.matters(s, f.Peak)
}
