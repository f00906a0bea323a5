package persist

import (
	"github.com/foreshock/foreshock/internal/engine"
	"github.com/foreshock/foreshock/internal/learning"
	"github.com/foreshock/foreshock/internal/signals"
	"github.com/foreshock/foreshock/internal/trend"
	"github.com/foreshock/foreshock/internal/verdict"
	modelstore "github.com/foreshock/foreshock/model-store"
	"github.com/foreshock/foreshock/topology"
)

// The two types of model have the same fields, which these conversions make the compiler check.
func toStoredModel(m *learning.Model) *modelstore.Model   { return (*modelstore.Model)(m) }
func fromStoredModel(m *modelstore.Model) *learning.Model { return (*learning.Model)(m) }

// same reports whether two models, either of which may be nil, came from the same training.
func same(a, b *learning.Model) bool { return toStoredModel(a).Same(toStoredModel(b)) }

func toStoredSet(g *engine.Group, set *learning.SetCopy) *modelstore.TrainingSet {
	stored := &modelstore.TrainingSet{Group: g.ID, Raw: g.Schema.IsRaw(), Names: set.Names}
	for e := range set.Episodes() {
		stored.Episodes = append(stored.Episodes, modelstore.Episode(e))
	}
	return stored
}

func fromStoredEpisodes(stored *modelstore.TrainingSet) []learning.Episode {
	episodes := make([]learning.Episode, len(stored.Episodes))
	for i, e := range stored.Episodes {
		episodes[i] = learning.Episode(e)
	}
	return episodes
}

// nativeBaseline is stored among the trends, as one of a single point.
const nativeBaseline = "native_baseline"

func toStoredState(id topology.Group, states []engine.EntityState) *modelstore.State {
	stored := &modelstore.State{Group: id}
	for i := range states {
		s, v := &states[i].Signals, &states[i].Verdict
		e := modelstore.Entity{
			Name: states[i].Name, Restarts: states[i].Restarts.Latest[:],
			Started: s.Started, Origin: s.Origin, Latest: s.Latest, LiveSet: s.LiveSet,
			Trends:  []modelstore.Trend{{Signal: nativeBaseline, Seconds: []float32{0}, Values: []float32{float32(s.NativeBaseline)}}},
			Warning: string(v.Warning), Since: v.Since, Alarmed: v.Alarmed, Usual: v.Usual, Mature: v.Mature,
		}
		for _, course := range s.Trends {
			t := modelstore.Trend{Signal: course.Signal.String()}
			for _, p := range course.Points {
				t.Seconds, t.Values = append(t.Seconds, p.At), append(t.Values, p.Value)
			}
			e.Trends = append(e.Trends, t)
		}
		for _, signal := range v.Normal {
			e.Normal = append(e.Normal, signal.String())
		}
		stored.Entities = append(stored.Entities, e)
	}
	return stored
}

// fromStoredState passes over signals that this release does not know.
func fromStoredState(stored *modelstore.State) []engine.EntityState {
	states := make([]engine.EntityState, len(stored.Entities))
	for i, e := range stored.Entities {
		s := signals.State{Started: e.Started, Origin: e.Origin, Latest: e.Latest, LiveSet: e.LiveSet}
		for _, t := range e.Trends {
			if t.Signal == nativeBaseline && len(t.Values) == 1 {
				s.NativeBaseline = float64(t.Values[0])
			}
			if signal, ok := signals.Named(t.Signal); ok && signal.Accumulates() {
				course := signals.SignalTrend{Signal: signal}
				for j, at := range t.Seconds {
					course.Points = append(course.Points, trend.Point{At: at, Value: t.Values[j]})
				}
				s.Trends = append(s.Trends, course)
			}
		}
		v := verdict.State{Warning: verdict.Cause(e.Warning), Since: e.Since, Alarmed: e.Alarmed, Usual: e.Usual, Mature: e.Mature}
		for _, name := range e.Normal {
			if signal, ok := signals.Named(name); ok {
				v.Normal = append(v.Normal, signal)
			}
		}
		states[i] = engine.EntityState{Name: e.Name, Signals: s, Verdict: v}
		copy(states[i].Restarts.Latest[:], e.Restarts)
	}
	return states
}
