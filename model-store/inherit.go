package modelstore

import (
	"context"

	"github.com/foreshock/foreshock/topology"
)

// heritable is content that a group can take over from its name without a cluster.
type heritable[T any] interface {
	*T
	passTo(heir topology.Group)
}

func (m *Model) passTo(heir topology.Group)         { m.Group = heir }
func (set *TrainingSet) passTo(heir topology.Group) { set.Group = heir }
func (s *State) passTo(heir topology.Group)         { s.Group = heir }
func (d *Demand) passTo(heir topology.Group)        { d.Workload, d.State.Shared = heir.Workload, true }

// loadOrInherit reads a group's file. Where it has none, it reads the one from
// before its cluster was known. That one is never written or removed on the
// group's behalf, since other clusters may have yet to inherit it.
func loadOrInherit[T any, P heritable[T]](ctx context.Context, b Backend, g topology.Group, suffix string, decode func([]byte) (*T, error)) (*T, error) {
	value, err := load(ctx, b, stem(g)+suffix, decode)
	if value != nil || err != nil || g.Workload.Cluster == "" {
		return value, err
	}
	former := g
	former.Workload = g.Workload.WithoutCluster()
	if value, err = load(ctx, b, stem(former)+suffix, decode); value != nil {
		P(value).passTo(g)
	}
	return value, err
}

func (s *Store) hasOwnModel(ctx context.Context, g topology.Group) (bool, error) {
	content, err := s.backend.Get(ctx, stem(g)+ModelSuffix)
	return content != nil, err
}
