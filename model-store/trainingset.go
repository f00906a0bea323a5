package modelstore

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/foreshock/foreshock/topology"
)

// TrainingSetSuffix ends the name of a file that holds a TrainingSet.
const TrainingSetSuffix = ".memory.msgpack"

// TrainingSet is the healthy samples from which a group's next model is trained.
type TrainingSet struct {
	Group    topology.Group
	Raw      bool     // the columns are raw features, and not signals derived from them
	Names    []string // of the columns
	Episodes []Episode
}

// Episode is a few consecutive rows of one entity.
type Episode struct {
	Entity      string
	First, Last float64   // the times of its rows, in seconds since 1970
	Columns     []uint16  // which of the set's columns it has
	Values      []float32 // row by row, NaN where absent
}

// LoadTrainingSet returns the group's training set, or nil if there is none.
func (s *Store) LoadTrainingSet(ctx context.Context, g topology.Group) (*TrainingSet, error) {
	return loadOrInherit(ctx, s.backend, g, TrainingSetSuffix, decodeTrainingSet)
}

// SaveTrainingSet stores set for its group.
func (s *Store) SaveTrainingSet(ctx context.Context, set *TrainingSet) error {
	return save(ctx, s.backend, set.Group, TrainingSetSuffix, set, encodeTrainingSet, decodeTrainingSet)
}

func encodeTrainingSet(set *TrainingSet) ([]byte, error) {
	w := wireTrainingSet{Key: encodeKey(set.Group), Raw: set.Raw, Names: set.Names}
	for _, e := range set.Episodes {
		w.Episodes = append(w.Episodes, wireEpisode(e))
	}
	return seal(trainingSetFormat, set.version(), &w)
}

func decodeTrainingSet(content []byte) (*TrainingSet, error) {
	var w wireTrainingSet
	version, err := unseal(content, trainingSetFormat, &w)
	if err != nil {
		return nil, err
	}
	set := &TrainingSet{Group: w.Key.decode(), Raw: w.Raw, Names: w.Names}
	for i, stored := range w.Episodes {
		e := Episode(stored)
		if !e.valid(len(set.Names)) {
			return nil, damaged(fmt.Errorf("episode %d is malformed", i))
		}
		set.Episodes = append(set.Episodes, e)
	}
	if version < set.version() {
		set.migrate()
	}
	return set, nil
}

func (e *Episode) valid(columns int) bool {
	const longest = 64 // rows, each of which training widens to all the columns
	infinite := func(x float32) bool { return math.IsInf(float64(x), 0) }
	return len(e.Columns) > 0 && int(slices.Max(e.Columns)) < columns &&
		len(e.Values)%len(e.Columns) == 0 && len(e.Values) > len(e.Columns) && len(e.Values) <= longest*len(e.Columns) && !slices.ContainsFunc(e.Values, infinite) &&
		e.First < e.Last && !math.IsInf(e.Last-e.First, 0)
}
