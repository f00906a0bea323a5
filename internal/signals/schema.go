package signals

import (
	"slices"

	"github.com/foreshock/foreshock/internal/sample"
)

// MaxColumns bounds a schema. Further series are left out.
const MaxColumns = 512

// PapersFeatures are the raw inputs of the published form: the LSTM paper's
// twelve, and the memory that ADApt watches beside CPU.
var PapersFeatures = []sample.Feature{
	sample.CPU, sample.HeapUsed, sample.NonHeapUsed, sample.EdenUsed, sample.SurvivorUsed, sample.OldUsed,
	sample.CodeCacheUsed, sample.MetaspaceUsed, sample.ClassSpaceUsed, sample.Threads, sample.Classes, sample.GCTime,
	sample.MemoryWorkingSet,
}

// Schema names the columns of one group's rows: first those built in, then the
// user's own series as they appear. A column keeps its place for good.
type Schema struct {
	kind      sample.Kind
	published bool
	builtIn   int
	names     []string
	places    map[string]int
}

// NewSchema returns the schema for a kind of entity. The published form reads
// raw features instead of signals.
func NewSchema(kind sample.Kind, published bool) *Schema {
	s := &Schema{kind: kind, published: published, places: map[string]int{}}
	switch {
	case published && kind == sample.Custom:
	case published:
		for _, f := range PapersFeatures {
			s.Column(f.String())
		}
	case kind == sample.Custom:
		s.add(names[:clockCount])
	default:
		s.add(names[:])
	}
	s.builtIn = len(s.names)
	return s
}

func (s *Schema) add(names []string) {
	for _, name := range names {
		s.Column(name)
	}
}

// Column returns the place of a name, adding it if it is new. It is -1 if the
// schema is full.
func (s *Schema) Column(name string) int {
	place, ok := s.places[name]
	if !ok {
		if len(s.names) == MaxColumns {
			return -1
		}
		place = len(s.names)
		s.places[name], s.names = place, append(s.names, name)
	}
	return place
}

// Names returns the columns so far. The result never changes.
func (s *Schema) Names() []string { return slices.Clip(s.names) }

// Signal returns the signal in a column, if it holds one.
func (s *Schema) Signal(column int) (Signal, bool) {
	return Signal(column), !s.published && column >= 0 && column < s.builtIn
}

// Row writes over dst the row for a sample that t has just observed.
func (s *Schema) Row(dst []float32, t *Tracker, from *sample.Sample) []float32 {
	dst = dst[:0]
	if s.published {
		for _, f := range PapersFeatures[:s.builtIn] {
			dst = append(dst, narrow(from.Values[f]))
		}
	} else {
		dst = append(dst, t.Now[:s.builtIn]...)
	}
	for _, extra := range from.Extra {
		column := s.Column(extra.Name)
		for len(dst) <= column {
			dst = append(dst, absent)
		}
		if column >= s.builtIn {
			dst[column] = narrow(extra.Value)
		}
	}
	return dst
}

// narrow converts to float32 with room to spare for arithmetic.
func narrow(x float64) float32 {
	const largest = 1e30
	return float32(max(-largest, min(x, largest)))
}
