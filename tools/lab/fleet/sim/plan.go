package sim

import (
	"cmp"
	"slices"
)

// A faultPlan is a fault as it is drawn. When service really ends is up to the physics.
type faultPlan struct {
	*faultKind
	onset, length float64
	severity      float64 // from 0 to 1
	onAll         bool
	withRelease   bool
	perRequest    bool // it grows with the work done, and not with time
}

const (
	// calm is the least time before a workload's first fault, and between two.
	calm = 6 * hour
	// mostFaulty is the share of a watch that faults may take.
	mostFaulty = 0.7
)

// planFaults gives the workload faults of the causes that the fleet has had least of so far.
func (w *Workload) planFaults(dealt map[string]float64) {
	d := newDice(w.seed, w.index, faultStream)
	if w.index%7 == 6 { // some stay healthy throughout
		return
	}
	count := 3
	if !w.isJVM() {
		count = 2
	}
	budget := mostFaulty * w.length
	for range count {
		kinds := slices.DeleteFunc(slices.Clone(faultKinds), func(k *faultKind) bool { return !k.shows(w) })
		d.Shuffle(len(kinds), func(i, j int) { kinds[i], kinds[j] = kinds[j], kinds[i] })
		kind := slices.MinFunc(kinds, func(a, b *faultKind) int { return cmp.Compare(dealt[a.cause], dealt[b.cause]) })
		if !w.isJVM() && len(w.faultPlans) == 0 { // no other workload can have this one
			kind = kinds[slices.IndexFunc(kinds, func(k *faultKind) bool { return k.cause == "memory_leak" })]
		}
		dealt[kind.cause] += 1 / cmp.Or(causeWeights[kind.cause], 1)
		plan := drawFault(d, kind, max(budget, hour))
		w.faultPlans, budget = append(w.faultPlans, plan), budget-plan.length
	}
	d.Shuffle(count, func(i, j int) { w.faultPlans[i], w.faultPlans[j] = w.faultPlans[j], w.faultPlans[i] })

	// The healthy time is cut at random.
	healthy := budget + (1-mostFaulty)*w.length - float64(count+1)*calm
	cuts := make([]float64, count)
	for i := range cuts {
		cuts[i] = d.between(0, healthy)
	}
	slices.Sort(cuts)
	taken := 0.0
	for i := range w.faultPlans {
		plan := &w.faultPlans[i]
		plan.onset = cuts[i] + taken + calm
		taken += plan.length + calm
	}
	if first := &w.faultPlans[0]; first.course == exhausts && first.length > 4*hour && first.rebuild == nil && d.chance(0.3) {
		first.onset, first.withRelease = -first.length*d.between(0.2, 0.6), false
		w.age = max(w.age, hour-first.onset)
	}
}

func drawFault(d dice, kind *faultKind, longest float64) faultPlan {
	speed := [2]float64{kind.shortest, kind.longest}
	for speed[0] == 0 || kind.shortest == 0 && speed[0] > longest {
		speed = pick(d, leakSpeeds...)
	}
	where := d.Float64()
	return faultPlan{
		faultKind: kind, length: d.spread(speed[0], max(speed[0], min(speed[1], longest))), severity: d.between(0.01, 1),
		withRelease: where < kind.spread.release, onAll: where < kind.spread.release+kind.spread.all,
		perRequest: kind.course == exhausts && kind.rebuild == nil && d.chance(0.6),
	}
}
