package engine

import (
	"cmp"
	"slices"
	"time"

	"github.com/foreshock/foreshock/detectors"
	"github.com/foreshock/foreshock/internal/nan"
	"github.com/foreshock/foreshock/internal/result"
	"github.com/foreshock/foreshock/internal/verdict"
	"github.com/foreshock/foreshock/topology"
)

// isMuted reports whether a group gets no warnings, given all the groups of its
// workload. A node's trouble shows in its workloads, and a JVM that can be read
// knows its container best.
func isMuted(id topology.Group, related []*Group) bool {
	if id.Kind != topology.Container {
		return id.Kind == topology.Node
	}
	return slices.ContainsFunc(related, func(g *Group) bool {
		if g.ID.Kind != topology.JVM || len(g.Entities) == 0 {
			return false
		}
		jvm := g.Entities[len(g.Entities)-1] // the newest, which is the least likely to be gone
		runsIn := cmp.Or(jvm.runsIn, g.ID.Container)
		return (runsIn == id.Container || runsIn == "") && jvm.problem == ""
	})
}

// judge completes the entity's result and health. The score is nil where there is none.
func (e *Engine) judge(round *Round, ent *Entity, score *detectors.Score, muted bool) {
	g, r := round.Group, &ent.Result
	e.evidence = verdict.Evidence{
		Kind: g.ID.Kind, Time: r.Time, Values: &ent.Values, Tracker: ent.Tracker, Looping: ent.restarts.Looping(r.Time), Muted: muted,
		Habits: &g.habits, Peers: g.peersOf(ent, e.judging.Settle), Resuming: r.State == result.FillingWindow,
	}
	if g.Schema.IsRaw() { // the papers know nothing of signals
		e.evidence.Kind, e.evidence.Peers, e.evidence.IsPublished = topology.Custom, nil, true
	}
	r.Score, r.Detectors, r.Features = 0, [detectors.AlgorithmCount]float32{}, r.Features[:0]
	if score != nil {
		r.Score, r.Detectors = score.Combined, score.ByAlgorithm
		g.addFindings(&e.evidence, ent, score)
	}
	var v verdict.Verdict
	if ent.isDown {
		v = ent.judge.Unanswered(r.Time)
	} else if v = ent.judge.Decide(&e.judging, &e.evidence); e.AssumeHealthy {
		v.Healthy, v.Withheld, v.Onset = true, 0, time.Time{}
	}
	ent.assess(&v)
	if ent.Health.Healthy && g.ID.Kind != topology.Custom && ent.Tracker.Age() > e.judging.Settle {
		g.habits.NoteLoad(r.Time, ent.Tracker, len(g.Entities))
	}

	if v.Warning != ent.announced {
		round.Events = append(round.Events, result.Event{Entity: r.ID, Time: r.Time, From: ent.announced, To: v.Warning})
		ent.announced = v.Warning
	}
	r.Warning, r.Urgent, r.Forecasts = v.Warning, v.Urgent, v.Forecasts
	r.NoHeapEvidence = g.ID.Kind == topology.JVM && e.judging.Forecasts && ent.Tracker.AwaitsCollection()
	if score != nil && (r.Score > 1 || r.Warning != verdict.None) {
		r.Features = g.explain(r.Features, ent, score)
	}
	if g.ID.Kind == topology.Node {
		e.judgeNode(ent)
	}
}

// addFindings adds the detector's view to the evidence.
func (g *Group) addFindings(evidence *verdict.Evidence, ent *Entity, score *detectors.Score) {
	parts, row := g.detector.Structure(), ent.Window.Row(0)
	if evidence.Known = g.known; g.Schema.AllCustom() {
		evidence.CustomScore = score.Combined
		return
	}
	for j, in := range parts.Inputs {
		signal, ok := g.Schema.Signal(g.columns[j])
		if !ok {
			evidence.CustomScore = max(evidence.CustomScore, score.Inputs[j])
			continue
		}
		if in.Harm != detectors.Harmless && !nan.Is(cell(row, g.columns[j])) {
			evidence.Findings[signal] = verdict.Finding{Watched: true, Score: score.Inputs[j], Expected: score.Expected[j], Peak: parts.Scales[j].High}
		}
	}
}

// explain appends the few inputs that make up most of a score, highest first.
func (g *Group) explain(dst []result.Feature, ent *Entity, score *detectors.Score) []result.Feature {
	const few, minor = 3, 0.25
	highest := slices.Max(score.Inputs)
	for j, in := range g.detector.Structure().Inputs {
		observed := cell(ent.Window.Row(0), g.columns[j])
		if score.Inputs[j] > minor*highest && in.Harm != detectors.Harmless && !nan.Is(observed) {
			dst = append(dst, result.Feature{Name: in.Name, Score: score.Inputs[j], Observed: observed, Expected: score.Expected[j]})
		}
	}
	slices.SortStableFunc(dst, func(a, b result.Feature) int { return cmp.Compare(b.Score, a.Score) })
	return dst[:min(len(dst), few)]
}
