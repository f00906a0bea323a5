// Package modelstore keeps what Foreshock has learned. For each group of
// entities that is a Model, the TrainingSet for the next one and the entities'
// State, and for each workload its Demand. docs/model-format.md specifies the bytes.
package modelstore

import (
	"context"
	"fmt"

	"github.com/foreshock/foreshock/topology"
)

// Backend holds named files, and is safe for concurrent use. A Collector storage client is one.
type Backend interface {
	// Get returns nil and no error for a name that was never set.
	Get(ctx context.Context, name string) ([]byte, error)
	// Set replaces the content, wholly or not at all.
	Set(ctx context.Context, name string, content []byte) error
}

// Store reads and writes models on a backend. It never replaces a file that it
// cannot read: that may be a newer release's, or all that is left of a model.
//
// A group with a cluster inherits each file that it lacks from the same group
// without one, and writes only files of its own.
type Store struct {
	backend    Backend
	migrations migrations
}

// New returns a store on the backend.
func New(backend Backend) *Store { return &Store{backend: backend} }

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

// save yields to a later file, also an inherited one, which its own would hide.
func save[T any, P heritable[T]](ctx context.Context, b Backend, g topology.Group, suffix string, value *T, encode func(*T) ([]byte, error), decode func([]byte) (*T, error)) error {
	stored, err := loadOrInherit[T, P](ctx, b, g, suffix, decode)
	if err != nil {
		return err
	}
	if supersedes(stored, value) {
		return ErrSuperseded
	}
	return write(ctx, b, stem(g)+suffix, value, encode, decode)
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
