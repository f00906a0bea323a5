package replicas

import (
	"cmp"
	"context"
	"slices"

	"github.com/foreshock/foreshock/replicas/regress"
)

// Model is a workload's regressor.
type Model struct {
	Params    regress.Params
	Regressor regress.Model
	Low, High float32 // the range of what it was fitted to
	// When it was fitted, and when its hyperparameters were chosen, in minutes since 1970.
	Fitted, Searched int64
}

// predict stays within experience, which a perceptron would not.
func (m *Model) predict(x []float32) float32 {
	if y := m.Regressor.Predict(x); y > m.Low {
		return min(y, m.High)
	}
	return m.Low
}

// Training is the slow part of an advisor's work. Fit may run while the advisor is in use.
type Training struct {
	examples        func() regress.Data
	candidates      []regress.Params
	minute, settled int64
}

// fewestExamples is the least that a regressor is fitted to.
const fewestExamples = 30

// Due reports whether it is time for a Training: after three hours, and then
// ever more rarely, up to once a day. Stagger, from 0 to 1, delays that by up
// to half, so that workloads that began together do not learn together.
func (a *Advisor) Due(s *Settings, stagger float64) bool {
	first := 3 * hour
	switch s.Method {
	case Reactive:
		return false
	case Published:
		first = fewestExamples
	}
	minutes, slower := len(a.demand.Values), 1+stagger/2
	return float64(minutes) >= slower*float64(first) && float64(a.demand.End-a.trained) >= slower*float64(min(minutes/4, day))
}

// BeginTraining returns the fitting of a regressor to the last week, and starts the wait for the next.
func (a *Advisor) BeginTraining(s *Settings) *Training {
	demand, memory, ahead := a.demand.Minutes, a.memory.Minutes, s.ahead()
	t := &Training{
		examples:   func() regress.Data { return Examples(demand.Values, max(len(demand.Values)-week, 0), ahead) },
		candidates: regress.Grid(s.Regressor), minute: demand.End, settled: demand.End,
	}
	if s.Method == Published {
		t.examples = func() regress.Data { return coresByMemory(demand.last(week), memory.last(week)) }
		t.candidates = regress.Grid(cmp.Or(s.Regressor, regress.Boosting))
	}
	// A search costs ten fits, so its result stands until half of the demand is new.
	if m := a.model; m != nil && t.minute-m.Searched < int64(len(demand.Values)/2) && slices.Contains(t.candidates, m.Params) {
		t.candidates, t.settled = []regress.Params{m.Params}, m.Searched
	}
	a.trained = demand.End
	return t
}

// Fit returns the model, or nil if there is too little to learn from.
func (t *Training) Fit(ctx context.Context) (*Model, error) {
	d := t.examples()
	if len(d.Y) < fewestExamples {
		return nil, nil
	}
	params, err := regress.Search(ctx, t.candidates, d)
	if err != nil {
		return nil, err
	}
	fitted, err := params.Fit(ctx, d)
	if err != nil {
		return nil, err
	}
	return &Model{params, fitted, lowest(d.Y), highest(d.Y), t.minute, t.settled}, fitted.Validate(d.X.Cols)
}

// Install puts a training's model to use, unless that is nil.
func (a *Advisor) Install(m *Model) { a.model = cmp.Or(m, a.model) }
