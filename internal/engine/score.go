package engine

import (
	"cmp"
	"slices"

	"github.com/foreshock/foreshock/detectors"
	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/internal/verdict"
)

// score sets the state of g's pending entities and returns, in their order,
// the scores of those that are Scoring.
func (e *Engine) score(g *group) []detectors.Score {
	e.subjects, e.rows.Data = e.subjects[:0], e.rows.Data[:0]
	for _, ent := range g.pending {
		if ent.result.State = e.state(g, ent); ent.result.State != Scoring {
			continue
		}
		for age := g.model.Detectors.History(); age >= 0; age-- {
			row := ent.history.row(age)
			for _, column := range g.columns {
				e.rows.Data = append(e.rows.Data, row.at(column))
			}
		}
		e.subjects = append(e.subjects, detectors.Subject{Time: seconds(ent.result.Time), Echo: &ent.echo})
	}
	if len(e.subjects) == 0 {
		return nil
	}
	e.rows.Rows, e.rows.Cols = len(e.rows.Data)/len(g.columns), len(g.columns)
	return g.model.Detectors.Score(&e.scratch, e.rows, e.subjects, e.vote)
}

func (e *Engine) state(g *group, ent *entity) State {
	switch {
	case ent.problem != "":
		return State("unreadable_" + ent.problem)
	case g.model == nil && g.frozen:
		return NoModel
	case g.model == nil && g.unusable:
		return NoFeatures
	case g.model == nil:
		return Learn
	case ent.history.length <= g.model.Detectors.History():
		return FillingWindow
	}
	missing := ""
	for j, in := range g.model.Detectors.Inputs {
		if in.Harm == detectors.Harmless {
			continue
		}
		if !absent(ent.history.row(0).at(g.columns[j])) {
			return Scoring
		}
		missing = cmp.Or(missing, in.Name)
	}
	if ent.tracker.WarmingUp() {
		return FillingWindow
	}
	return State("missing_" + missing)
}

// judge completes the entity's result. The score is nil where there is none.
func (e *Engine) judge(g *group, ent *entity, score *detectors.Score) verdict.Verdict {
	r := &ent.result
	e.evidence = verdict.Evidence{
		Time: r.Time, Kind: g.id.Kind, Tracker: ent.tracker, Habits: &g.memory.habits, Blind: r.State == FillingWindow, Deadlocked: ent.values[sample.ThreadsDeadlocked] > 0,
		// A node's trouble shows in its workloads, and a JVM knows its container best.
		Silent: g.id.Kind == sample.Node || g.workload.runsJVM(g.id),
	}
	r.Score, r.Detectors, r.Features = 0, [detectors.Count]float32{}, r.Features[:0]
	if score != nil {
		r.Score, r.Detectors = score.Combined, score.Detectors
		g.weigh(&e.evidence, ent, score)
	}
	v := ent.judge.Decide(&e.judging, &e.evidence)
	if v.Warning == verdict.None && ent.restarts.Looping(r.Time) {
		v.Warning, v.Healthy = verdict.CrashLoop, false
	}
	if g.id.Kind == sample.Node {
		e.judgeNode(ent)
	}
	g.urgent = g.urgent || v.Warning != r.Warning
	r.NoHeapEvidence = g.id.Kind == sample.JVM && e.judging.Forecasts && ent.tracker.AwaitsCollection()
	r.Warning, r.Forecasts = v.Warning, v.Forecasts
	if score != nil && (r.Score > 1 || r.Warning != verdict.None) {
		r.Features = g.explain(r.Features, ent, score)
	}
	return v
}

// weigh adds the model's view to the evidence.
func (g *group) weigh(evidence *verdict.Evidence, ent *entity, score *detectors.Score) {
	m, row := g.model.Detectors, ent.history.row(0)
	evidence.Scored, evidence.Score, evidence.LoadKnown = true, score.Combined, m.Load != nil
	evidence.PlainInputs = g.id.Kind == sample.Custom || m.Published != nil
	if m.Load != nil {
		evidence.Overload = row.at(g.columns[m.Load.Input]) / m.Load.Peak
	}
	for j, in := range m.Inputs {
		signal, ok := g.schema.Signal(g.columns[j])
		if !ok {
			evidence.Plain = max(evidence.Plain, score.Inputs[j])
			continue
		}
		evidence.Findings[signal] = verdict.Finding{
			Watched: !absent(row.at(g.columns[j])),
			Score:   score.Inputs[j], Expected: score.Expected[j], Slack: in.Slack, Peak: m.Scales[j].High,
		}
	}
}

// explain appends the few inputs that make up most of a score, highest first.
func (g *group) explain(dst []Feature, ent *entity, score *detectors.Score) []Feature {
	const few, minor = 3, 0.25
	highest := slices.Max(score.Inputs)
	for j, in := range g.model.Detectors.Inputs {
		if observed := ent.history.row(0).at(g.columns[j]); score.Inputs[j] > minor*highest && in.Harm != detectors.Harmless && !absent(observed) {
			dst = append(dst, Feature{in.Name, score.Inputs[j], observed, score.Expected[j]})
		}
	}
	slices.SortStableFunc(dst, func(a, b Feature) int { return cmp.Compare(b.Score, a.Score) })
	return dst[:min(len(dst), few)]
}
