package signals

import (
	"slices"

	"github.com/foreshock/foreshock/internal/trend"
	modelstore "github.com/foreshock/foreshock/model-store"
)

// nativeBaseline is stored as a trend of one point.
const nativeBaseline = "native_baseline"

// Named returns the signal that has a name.
func Named(name string) (Signal, bool) {
	at := slices.Index(names[:], name)
	return Signal(at), at >= 0
}

// Save writes to dst what would take long to see again: the trends and the live set.
func (t *Tracker) Save(dst *modelstore.Entity) {
	dst.Started, dst.Origin, dst.Latest, dst.LiveSet = t.started, t.first, t.Pace.last, t.live.bytes
	dst.Trends = append(dst.Trends, modelstore.Trend{Signal: nativeBaseline, Seconds: []float32{0}, Values: []float32{float32(t.native.baseline)}})
	for s := LiveSet; s.Accumulates(); s++ {
		saved := modelstore.Trend{Signal: s.String()}
		for _, p := range t.Trend(s).Points {
			saved.Seconds, saved.Values = append(saved.Seconds, p.At), append(saved.Values, p.Value)
		}
		if len(saved.Values) > 0 {
			dst.Trends = append(dst.Trends, saved)
		}
	}
}

// Resume takes up what Save wrote of the same process, before its latest sample.
func (t *Tracker) Resume(saved *modelstore.Entity) {
	t.first, t.trends, t.ceiling, t.seeded = saved.Origin, [len(t.trends)]trend.History{}, trend.History{}, false
	t.readClock()
	if !t.live.known && saved.LiveSet > 0 {
		t.live.complete(saved.LiveSet, 0)
	}
	for _, course := range saved.Trends {
		if course.Signal == nativeBaseline && len(course.Values) == 1 && course.Values[0] > 0 {
			t.native.baseline = float64(course.Values[0])
		}
		if s, ok := Named(course.Signal); ok && s.Accumulates() {
			for i, at := range course.Seconds {
				t.Trend(s).Add(trend.Point{At: at, Value: course.Values[i]})
			}
		}
	}
}
