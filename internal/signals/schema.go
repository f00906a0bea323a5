package signals

import (
	"slices"

	"github.com/foreshock/foreshock/internal/nan"
	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/topology"
)

// MaxColumns bounds a schema. Further series are left out.
const MaxColumns = 512

// Schema names the columns of one group's rows: first those built in, then the
// custom series as they appear. A column keeps its place for good.
type Schema struct {
	kind topology.Kind // empty in a raw schema
	// The built-in columns are so many signals, or else these raw features.
	signals int
	raw     []sample.Feature

	names  []string
	places map[string]int
}

// NewSchema returns the schema of the signals that a kind of entity has.
func NewSchema(kind topology.Kind) *Schema {
	s := &Schema{kind: kind, signals: int(columnCount), places: map[string]int{}}
	if kind == topology.Custom {
		s.signals = int(clockCount)
	}
	for _, d := range definitions[:s.signals] {
		s.Column(d.name)
	}
	return s
}

// NewRawSchema returns a schema without signals. It takes the features as they
// are measured, and treats them as it does custom series.
func NewRawSchema(features ...sample.Feature) *Schema {
	s := &Schema{raw: features, places: map[string]int{}}
	for _, f := range features {
		s.Column(f.String())
	}
	return s
}

// IsRaw reports whether the schema came from NewRawSchema.
func (s *Schema) IsRaw() bool { return s.signals == 0 }

// AllCustom reports whether nothing is known of what any watched column means.
func (s *Schema) AllCustom() bool { return s.signals <= int(clockCount) }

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
	return Signal(column), column >= 0 && column < s.signals
}

// Row writes over dst the row for a sample that t has just observed.
func (s *Schema) Row(dst []float32, t *Tracker, from *sample.Sample) []float32 {
	dst = append(dst[:0], t.Now[:s.signals]...)
	for _, f := range s.raw {
		dst = append(dst, narrow(from.Values[f]))
	}
	builtIn := len(dst)
	for _, custom := range from.Custom {
		name := custom.Name
		if !s.IsRaw() {
			name = CustomColumn(s.kind, name)
		}
		column := s.Column(name)
		for len(dst) <= column {
			dst = append(dst, nan.Value())
		}
		if column >= builtIn {
			dst[column] = narrow(custom.Value)
		}
	}
	return dst
}

// narrow converts to float32 with room to spare for arithmetic.
func narrow(x float64) float32 {
	const largest = 1e30
	return float32(max(-largest, min(x, largest)))
}
