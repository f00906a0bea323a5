package engine

import (
	"cmp"

	"github.com/foreshock/foreshock/detectors"
	"github.com/foreshock/foreshock/internal/nan"
	"github.com/foreshock/foreshock/internal/result"
)

// score sets the state of a round's entities and returns, in their order, the
// scores of those that are Scoring.
func (e *Engine) score(r *Round) []detectors.Score {
	g := r.Group
	e.subjects, e.rows.Data = e.subjects[:0], e.rows.Data[:0]
	for _, ent := range r.Entities {
		if ent.Result.State = g.stateOf(ent); ent.Result.State != result.Scoring {
			continue
		}
		for age := g.detector.Lookback(); age >= 0; age-- {
			row := ent.Window.Row(age)
			for _, column := range g.columns {
				e.rows.Data = append(e.rows.Data, cell(row, column))
			}
		}
		e.subjects = append(e.subjects, detectors.Subject{Time: ent.Window.Time(0), Smoother: &ent.smoother})
	}
	if len(e.subjects) == 0 {
		return nil
	}
	e.rows.Rows, e.rows.Cols = len(e.rows.Data)/len(g.columns), len(g.columns)
	return g.detector.Score(&e.scratch, e.rows, e.subjects, e.vote)
}

// stateOf says that the entity's newest row can be scored, or why not.
func (g *Group) stateOf(ent *Entity) result.State {
	switch {
	case ent.isDown:
		return result.Down
	case ent.problem != "":
		return result.State("unreadable_" + ent.problem)
	case g.detector == nil && g.Frozen:
		return result.NoModel
	case g.detector == nil && g.noFeatures:
		return result.NoFeatures
	case g.detector == nil:
		return result.Learning
	case ent.Window.length <= g.detector.Lookback():
		return result.FillingWindow
	}
	missing := ""
	for j, in := range g.detector.Structure().Inputs {
		if in.Harm == detectors.Harmless {
			continue
		}
		if !nan.Is(cell(ent.Window.Row(0), g.columns[j])) {
			return result.Scoring
		}
		missing = cmp.Or(missing, in.Name)
	}
	if ent.Tracker.WarmingUp() {
		return result.FillingWindow
	}
	return result.State("missing_" + missing)
}
