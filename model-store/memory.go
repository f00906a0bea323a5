package modelstore

import (
	"fmt"
	"math"
	"slices"
)

func encodeMemory(m *Memory) ([]byte, error) {
	w := wireMemory{Key: wireKey(m.Key), Published: m.Published, Names: m.Names}
	for _, e := range m.Episodes {
		w.Episodes = append(w.Episodes, wireEpisode(e))
	}
	return seal(memoryFormat, &w)
}

func decodeMemory(content []byte) (*Memory, error) {
	var w wireMemory
	if err := unseal(content, memoryFormat, &w); err != nil {
		return nil, err
	}
	m := &Memory{Key: Key(w.Key), Published: w.Published, Names: w.Names}
	for i, stored := range w.Episodes {
		e := Episode(stored)
		if !e.valid(len(m.Names)) {
			return nil, damaged(fmt.Errorf("episode %d is malformed", i))
		}
		m.Episodes = append(m.Episodes, e)
	}
	return m, nil
}

func (e *Episode) valid(columns int) bool {
	const longest = 64 // rows, each of which training widens to all the columns
	infinite := func(x float32) bool { return math.IsInf(float64(x), 0) }
	return len(e.Columns) > 0 && int(slices.Max(e.Columns)) < columns &&
		len(e.Values)%len(e.Columns) == 0 && e.Rows() > 1 && e.Rows() <= longest && !slices.ContainsFunc(e.Values, infinite) &&
		e.First < e.Last && !math.IsInf(e.Last-e.First, 0)
}
