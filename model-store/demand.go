package modelstore

import (
	"context"
	"encoding/binary"
	"errors"
	"math"
	"time"

	"github.com/foreshock/foreshock/replicas"
	"github.com/foreshock/foreshock/replicas/regress"
	"github.com/foreshock/foreshock/topology"
)

// DemandSuffix ends the name of a file that holds a Demand.
const DemandSuffix = ".demand.msgpack"

const demandFormat = "foreshock.demand"

// Demand is what a workload's replica advice rests on.
type Demand struct {
	Workload topology.Workload
	State    *replicas.State
}

// LoadDemand returns the workload's demand, or nil if there is none. An inherited one is Shared.
func (s *Store) LoadDemand(ctx context.Context, w topology.Workload) (*Demand, error) {
	return loadOrInherit(ctx, s.backend, demandGroup(w), DemandSuffix, DecodeDemand)
}

// SaveDemand stores d for its workload. A Shared state is passed over: it is
// stored already, and would come back as the workload's own.
func (s *Store) SaveDemand(ctx context.Context, d *Demand) error {
	if d.State.Shared {
		return nil
	}
	return save(ctx, s.backend, demandGroup(d.Workload), DemandSuffix, d, encodeDemand, DecodeDemand)
}

func encodeDemand(d *Demand) ([]byte, error) {
	s := d.State
	w := wireDemand{
		Kind: string(topology.Replicas), Cluster: d.Workload.Cluster, Namespace: d.Workload.Namespace, Workload: d.Workload.Name,
		Basis: s.Basis, Count: s.Count, Measured: s.Measured.UnixMilli(), Cost: s.Cost,
		Demand: encodeMinutes(s.Demand), Memory: encodeMinutes(s.Memory),
		ModelError: s.Errors.Model, NaiveError: s.Errors.Naive,
	}
	for _, misses := range s.Errors.Misses {
		w.Misses = append(w.Misses, misses[:]...)
	}
	if s.Model != nil {
		w.Regressor = encodeRegressor(s.Model)
	}
	// A file that could not be read again would never be replaced.
	if err := s.Validate(); err != nil {
		return nil, err
	}
	return seal(demandFormat, 1, &w)
}

// DecodeDemand reads the content of a demand file. What it returns is safe to restore.
func DecodeDemand(content []byte) (*Demand, error) {
	var w wireDemand
	if _, err := unseal(content, demandFormat, &w); err != nil {
		return nil, err
	}
	s := &replicas.State{
		Basis: w.Basis, Count: w.Count, Measured: time.UnixMilli(w.Measured).UTC(), Cost: w.Cost,
		Demand: w.Demand.decode(), Memory: w.Memory.decode(),
		Errors: replicas.Errors{Model: w.ModelError, Naive: w.NaiveError},
	}
	bins := len(s.Errors.Misses[0])
	if len(w.Misses) != len(s.Errors.Misses)*bins {
		return nil, damaged(errors.New("its record of misses has the wrong size"))
	}
	for i := range s.Errors.Misses {
		copy(s.Errors.Misses[i][:], w.Misses[i*bins:])
	}
	if w.Regressor != nil {
		s.Model = w.Regressor.decode()
	}
	if err := s.Validate(); err != nil {
		return nil, damaged(err)
	}
	return &Demand{topology.Workload{Cluster: w.Cluster, Namespace: w.Namespace, Name: w.Workload}, s}, nil
}

// encodeMinutes keeps the upper half of each float32, which is within 0.4%.
func encodeMinutes(h replicas.Minutes) wireMinutes {
	w := wireMinutes{h.End, make([]byte, 0, 2*len(h.Values))}
	for _, v := range h.Values {
		const half = 1 << 15 // to round to the nearest
		w.Values = binary.BigEndian.AppendUint16(w.Values, uint16((math.Float32bits(v)+half)>>16))
	}
	return w
}

func (w wireMinutes) decode() replicas.Minutes {
	h := replicas.Minutes{End: w.End, Values: make([]float32, len(w.Values)/2)}
	for i := range h.Values {
		h.Values[i] = math.Float32frombits(uint32(binary.BigEndian.Uint16(w.Values[2*i:])) << 16)
	}
	return h
}

func encodeRegressor(m *replicas.Model) *wireRegressor {
	p := m.Params
	w := &wireRegressor{
		Kind: string(p.Kind), Trees: p.Trees, Depth: p.Depth, Rate: p.Rate, Share: p.Share, Hidden: p.Hidden, Epochs: p.Epochs,
		Low: m.Low, High: m.High, Fitted: m.Fitted, Searched: m.Searched,
	}
	switch r := m.Regressor.(type) {
	case *regress.Network:
		w.Weights = r.Weights
	case *regress.Forest:
		w.Base, w.Roots = r.Base, r.Roots
		for _, n := range r.Nodes {
			w.Nodes = append(w.Nodes, wireNode(n))
		}
	}
	return w
}

func (w *wireRegressor) decode() *replicas.Model {
	m := &replicas.Model{
		Params: regress.Params{Kind: regress.Kind(w.Kind), Trees: w.Trees, Depth: w.Depth, Rate: w.Rate, Share: w.Share, Hidden: w.Hidden, Epochs: w.Epochs},
		Low:    w.Low, High: w.High, Fitted: w.Fitted, Searched: w.Searched,
	}
	if m.Params.Kind == regress.MLP {
		m.Regressor = &regress.Network{Hidden: w.Hidden, Weights: w.Weights}
		return m
	}
	forest := &regress.Forest{Base: w.Base, Roots: w.Roots, Nodes: make([]regress.Node, len(w.Nodes))}
	for i, n := range w.Nodes {
		forest.Nodes[i] = regress.Node(n)
	}
	m.Regressor = forest
	return m
}
