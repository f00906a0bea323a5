package persist

import (
	"github.com/foreshock/foreshock/internal/engine"
	"github.com/foreshock/foreshock/internal/learning"
	modelstore "github.com/foreshock/foreshock/model-store"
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
