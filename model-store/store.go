// Package modelstore keeps what Foreshock has learned: for each group of
// entities a model, and the healthy samples from which the next one will be
// trained. docs/model-format.md specifies the bytes.
package modelstore

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/foreshock/foreshock/detectors"
)

// Key names the entities that share a model.
type Key struct {
	Kind, Namespace, Workload, Role string
}

// Model is a set of detectors and where it came from.
type Model struct {
	Key       Key
	Detectors *detectors.Model
	Step      time.Duration // between the samples that it was trained on
	From, To  time.Time     // the first and the last of them
	Samples   int
}

// Same reports whether two models, either of which may be nil, came from the same training.
func (m *Model) Same(other *Model) bool {
	if m == nil || other == nil {
		return m == other
	}
	return m.From.Equal(other.From) && m.To.Equal(other.To) && m.Samples == other.Samples &&
		slices.Equal(m.Detectors.LSTM.Weights, other.Detectors.LSTM.Weights)
}

// Memory is the healthy samples that a group has kept.
type Memory struct {
	Key       Key
	Published bool     // whether the columns are the published form's
	Names     []string // of the columns
	Episodes  []Episode
}

// Episode is a few consecutive rows of one entity.
type Episode struct {
	Entity      string
	First, Last float64   // the times of its rows, in seconds since 1970
	Columns     []uint16  // which of the memory's columns it has
	Values      []float32 // row by row, NaN where absent
}

// Rows is the length of the episode.
func (e *Episode) Rows() int { return len(e.Values) / len(e.Columns) }

// Backend holds named files, and is safe for concurrent use. A Collector storage client is one.
type Backend interface {
	// Get returns nil and no error for a name that was never set.
	Get(ctx context.Context, name string) ([]byte, error)
	// Set replaces the content, wholly or not at all.
	Set(ctx context.Context, name string, content []byte) error
}

// Store reads and writes models on a backend. It never replaces a file that it
// cannot read: that may be a newer release's, or all that is left of a model.
type Store struct{ backend Backend }

// New returns a store on the backend.
func New(backend Backend) *Store { return &Store{backend} }

// The endings of file names.
const (
	ModelSuffix  = ".model.msgpack"
	MemorySuffix = ".memory.msgpack"
	StateSuffix  = ".state.msgpack"
	// PreviousSuffix ends the model that the latest one replaced.
	PreviousSuffix = ".previous.msgpack"
)

// LoadModel returns the key's model, or nil if there is none.
func (s *Store) LoadModel(ctx context.Context, key Key) (*Model, error) {
	return load(ctx, s.backend, key.stem()+ModelSuffix, DecodeModel)
}

// LoadPreviousModel returns the model that the key's latest one replaced, or
// nil if there is none.
func (s *Store) LoadPreviousModel(ctx context.Context, key Key) (*Model, error) {
	return load(ctx, s.backend, key.stem()+PreviousSuffix, DecodeModel)
}

// SaveModel stores m under its key, and keeps the model that it replaces.
func (s *Store) SaveModel(ctx context.Context, m *Model) error {
	previous, err := s.LoadModel(ctx, m.Key)
	if err != nil || previous.Same(m) {
		return err
	}
	// In this order a crash loses neither, and trouble with the old one does not hold up the new.
	if previous != nil {
		err = save(ctx, s.backend, m.Key.stem()+PreviousSuffix, previous, EncodeModel, DecodeModel)
	}
	return errors.Join(err, write(ctx, s.backend, m.Key.stem()+ModelSuffix, m, EncodeModel, DecodeModel))
}

// LoadMemory returns the key's memory, or nil if there is none.
func (s *Store) LoadMemory(ctx context.Context, key Key) (*Memory, error) {
	return load(ctx, s.backend, key.stem()+MemorySuffix, decodeMemory)
}

// SaveMemory stores m under its key.
func (s *Store) SaveMemory(ctx context.Context, m *Memory) error {
	return save(ctx, s.backend, m.Key.stem()+MemorySuffix, m, encodeMemory, decodeMemory)
}

func load[T any](ctx context.Context, b Backend, name string, decode func([]byte) (*T, error)) (*T, error) {
	content, err := b.Get(ctx, name)
	if err != nil || content == nil {
		return nil, err
	}
	value, err := decode(content)
	if err != nil {
		return nil, fmt.Errorf("%s is refused and left in place: %w", name, err)
	}
	return value, nil
}

func save[T any](ctx context.Context, b Backend, name string, value *T, encode func(*T) ([]byte, error), decode func([]byte) (*T, error)) error {
	stored, err := load(ctx, b, name, decode)
	if err != nil {
		return err
	}
	if supersedes(stored, value) {
		return ErrSuperseded
	}
	return write(ctx, b, name, value, encode, decode)
}

// write refuses what could not be read again, since that would never be replaced.
func write[T any](ctx context.Context, b Backend, name string, value *T, encode func(*T) ([]byte, error), decode func([]byte) (*T, error)) error {
	content, err := encode(value)
	if err == nil {
		_, err = decode(content)
	}
	if err != nil {
		return fmt.Errorf("%s is not written, since it could not be read again: %w", name, err)
	}
	return b.Set(ctx, name, content)
}

var unsafeInName = regexp.MustCompile(`[^A-Za-z0-9_-]+`)

// stem is the key as the start of a file name. Names come from metrics, so
// only harmless characters pass, and a hash keeps apart what then looks alike.
// The result is also a valid ConfigMap key.
func (k Key) stem() string {
	const longestPart = 48
	parts := []string{k.Kind, k.Namespace, k.Workload, k.Role}
	hash := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" })
	for i, part := range parts {
		part = unsafeInName.ReplaceAllString(part, "_")
		parts[i] = part[:min(len(part), longestPart)]
	}
	return fmt.Sprintf("%s.%x", strings.Join(parts, "."), hash[:8])
}
