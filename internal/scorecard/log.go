package scorecard

import (
	"math"
	"slices"
	"time"

	"github.com/foreshock/foreshock/detectors"
	"github.com/foreshock/foreshock/internal/result"
	"github.com/foreshock/foreshock/topology"
)

// scoreCount is the combined score and each detector's.
const scoreCount = 1 + int(detectors.AlgorithmCount)

// longestStep tells a step from a gap, which is not time watched.
const longestStep = 5 * time.Minute

// Log keeps what a pipeline said of one workload until the labels are known.
// Its zero value is ready.
type Log struct {
	tracks   []*track // in order of appearance
	byEntity map[topology.Entity]*track
	causes   []string
}

// A track is one entity's results, in time order.
type track struct {
	entity  topology.Entity
	moments []moment
}

// A moment is kept small, since a workload has millions.
type moment struct {
	nanos    int64
	scores   [scoreCount]float32 // 0 while it is not scored
	forecast float32             // seconds left, or NaN
	cause    uint8               // from 1 in Log.causes; 0 without a warning
	pages    bool
}

func (m *moment) time() time.Time { return time.Unix(0, m.nanos).UTC() }

// Add takes in the next result.
func (l *Log) Add(r *result.Entity) {
	t := l.byEntity[r.ID]
	if t == nil {
		if l.byEntity == nil {
			l.byEntity = map[topology.Entity]*track{}
		}
		t = &track{entity: r.ID}
		l.byEntity[r.ID], l.tracks = t, append(l.tracks, t)
	}
	m := moment{nanos: r.Time.UnixNano(), forecast: float32(math.NaN())}
	if r.State == result.Scoring {
		m.scores[0] = r.Score
		copy(m.scores[1:], r.Detectors[:])
	}
	if cause := string(r.Warning); cause != "" {
		if !slices.Contains(l.causes, cause) {
			l.causes = append(l.causes, cause)
		}
		m.cause, m.pages = uint8(slices.Index(l.causes, cause)+1), r.Urgent
		if seconds, ok := r.Soonest(); ok {
			m.forecast = float32(seconds)
		}
	}
	t.moments = append(t.moments, m)
}

// step returns the time that the i-th moment stands for.
func (t *track) step(i int) time.Duration {
	if i == 0 {
		return 0
	}
	if step := time.Duration(t.moments[i].nanos - t.moments[i-1].nanos); step <= longestStep {
		return step
	}
	return 0
}
