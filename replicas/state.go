package replicas

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/foreshock/foreshock/internal/kernel"
)

// State is what an advisor has learned, and its last count.
type State struct {
	// Basis says what Demand measures. Under other settings it is of no use.
	Basis    string
	Count    int
	Measured time.Time
	Cost     float64 // cores per unit of load, zero where unknown
	Demand   Minutes // the square root of demand; for the published method, a replica's cores
	Memory   Minutes // the published method's
	Errors   Errors
	Model    *Model // nil until there is one
	// Shared says that it may have been learned from this workload and others
	// together, such as its namesakes in other clusters.
	Shared bool
}

func (s *Settings) basis() string {
	switch {
	case s.Method == Published:
		return string(Published)
	case s.PerReplica > 0:
		return fmt.Sprintf("%s/%v", s.Signal, s.PerReplica)
	default:
		return "cores by " + s.Signal
	}
}

// State returns a snapshot, which stays as it is while the advisor is in use.
// Until a Shared state has been taken up, it is that one.
func (a *Advisor) State(s *Settings) *State {
	if a.shared != nil {
		return a.shared
	}
	kept := func(h *recorder) Minutes { return Minutes{h.End, h.last(mostMinutes)} }
	return &State{s.basis(), a.count, a.measured, a.meter.cost, kept(&a.demand), kept(&a.memory), a.forecaster.errors, a.model, false}
}

// Restore takes up a valid state from before a restart, at now by the data's
// clock. The advisor may already have been in use.
func (a *Advisor) Restore(s *Settings, from *State, now time.Time) {
	switch {
	case from.Basis != s.basis() || from.Measured.After(now):
		return
	case from.Shared && s.Method != Published: // whose record is of one replica, not of their sum
		a.shared = from
		a.takeShare(s)
		return
	case !from.Shared && now.Sub(from.Measured) <= StaleFor:
		a.count = max(a.count, from.Count)
		if a.measured.IsZero() {
			a.measured = from.Measured
		}
	}
	a.shared = nil
	a.restore(s, from)
}

// restore takes up what was learned.
func (a *Advisor) restore(s *Settings, from *State) {
	a.demand.prepend(from.Demand)
	a.memory.prepend(from.Memory)
	if a.meter.cost == 0 {
		a.meter.cost = from.Cost
	}
	if a.model = from.Model; a.model != nil {
		a.trained = a.model.Fitted
	}
	if s.Method == "" || s.Method == Forecasting {
		a.forecaster = forecaster{errors: from.Errors}
		a.forecaster.turn(&a.demand.Minutes, s.ahead())
	}
}

// Validate reports why a state that was read from a file is not safe to restore.
func (st *State) Validate() error {
	const most = 1e9 // of anything; so that no sum or square overflows
	wild := func(x float32) bool { return x < 0 || x > most }
	for _, h := range []Minutes{st.Demand, st.Memory} {
		if len(h.Values) > mostMinutes || slices.ContainsFunc(h.Values, wild) {
			return errors.New("its record of demand is malformed")
		}
	}
	numbers := []float32{st.Errors.Model, st.Errors.Naive, float32(st.Cost), float32(st.Count)}
	for _, misses := range st.Errors.Misses {
		numbers = append(numbers, misses[:]...)
	}
	if !kernel.Finite(numbers) || slices.Min(numbers) < 0 {
		return errors.New("its count, cost or errors are malformed")
	}
	if st.Model == nil {
		return nil
	}
	if m := st.Model; !(m.Low <= m.High) || math.IsInf(float64(m.High-m.Low), 0) {
		return errors.New("its regressor's range is malformed")
	}
	if st.Basis == string(Published) {
		return st.Model.Regressor.Validate(1)
	}
	return st.Model.Regressor.Validate(outlookInputs)
}
