package dialect

import (
	"cmp"
	"math"

	"github.com/foreshock/foreshock/internal/sample"
)

// PoolFeatures are the three features that describe one pool together.
type PoolFeatures struct{ Used, Waiting, Limit sample.Feature }

// The two sorts of pool.
var (
	ConnectionPool = PoolFeatures{sample.ConnectionsUsed, sample.ConnectionsWaiting, sample.ConnectionsLimit}
	WorkerPool     = PoolFeatures{sample.WorkersBusy, sample.WorkersWaiting, sample.WorkersLimit}
)

// HasPools reports whether d's reports may describe pools.
func (d *Dialect) HasPools() bool { return d == &queues }

// Choose gives v the pool that is nearest to exhaustion among the reports'.
func (p PoolFeatures) Choose(v *sample.Values, reports []*sample.Values) {
	worst := noUsage
	for _, report := range reports {
		worst.offer(usage{used: report[p.Used], waiting: report[p.Waiting], limit: report[p.Limit]})
	}
	p.set(v, worst)
}

func (p PoolFeatures) set(v *sample.Values, u usage) {
	v[p.Used], v[p.Waiting], v[p.Limit] = u.used, u.waiting, u.limit
}

// A poolKind is one library's pools.
type poolKind struct {
	name     string
	features PoolFeatures
	keys     []string // that may hold a pool's name
	// facade marks a library that reports, in less detail and under another
	// name, pools that their own library may report too.
	facade bool
}

// usage is a pool's state. Its waiting and its limit may be NaN.
type usage struct {
	used, waiting, limit float64
	// keepsUp marks an executor whose queue could hold tasks and has none. Its
	// threads may be busy for ever, as those that poll are.
	keepsUp bool
}

var noUsage = usage{used: math.NaN(), waiting: math.NaN(), limit: math.NaN()}

// offer replaces u by other, if that is nearer to exhaustion.
func (u *usage) offer(other usage) {
	switch {
	case math.IsNaN(other.used):
	case math.IsNaN(u.used), u.keepsUp && !other.keepsUp, u.keepsUp == other.keepsUp && other.compare(*u) > 0:
		*u = other
	}
}

// demand is what is asked of the pool over what it has.
func (u usage) demand() float64 {
	switch {
	case u.limit > 0 && u.waiting > 0:
		return (u.used + u.waiting) / u.limit
	case u.limit > 0:
		return u.used / u.limit
	case u.waiting > 0: // so its limit is what it has in use
		return 1 + u.waiting/max(u.used, 1)
	}
	return 0
}

// compare orders pools by demand. Ties go to a known limit, then the smaller
// one, so that the same pool stands for an idle JVM every time.
func (u usage) compare(other usage) int {
	return cmp.Or(
		cmp.Compare(u.demand(), other.demand()), cmp.Compare(-u.limit, -other.limit),
		cmp.Compare(u.waiting, other.waiting), cmp.Compare(u.used, other.used),
	)
}

// A poolReading gathers the series of one pool.
type poolReading struct {
	kind    *poolKind
	figures [poolQueueRoom - poolUsed + 1]float64
}

func newPoolReading(kind *poolKind) poolReading {
	r := poolReading{kind: kind}
	for i := range r.figures {
		r.figures[i] = math.NaN()
	}
	return r
}

// unbounded is a size above which a pool or queue has Integer.MAX_VALUE, or near it.
const unbounded = 1 << 30

// usage returns the pool's state, unless it can say nothing about exhaustion.
func (r *poolReading) usage() (u usage, ok bool) {
	figure := func(slot Slot) float64 { return r.figures[slot-poolUsed] }
	room := figure(poolQueueRoom)
	u = usage{used: figure(poolUsed), waiting: figure(poolWaiting), limit: figure(poolLimit)}
	u.keepsUp = room > 0 && u.waiting == 0
	switch {
	case room >= math.MaxInt32 && u.waiting > 0:
		// Only a scheduler's queue has as much room with tasks as without. They are not due yet.
		return u, false
	case room > unbounded, math.IsNaN(u.limit) && figure(poolCore) > 0:
		u.limit = max(figure(poolCore), 1) // an executor grows only when its queue is full
	case math.IsNaN(u.limit):
		u.limit = u.used + figure(poolIdle)
	}
	if u.limit > unbounded || u.limit == 0 {
		u.limit = math.NaN()
	}
	// A single thread is there to be busy.
	single := r.kind.features == WorkerPool && u.limit == 1 && !(u.waiting > 0)
	return u, !single && !math.IsNaN(u.used)
}

// choosePools sets each sort of pool's features from the one nearest to exhaustion.
func choosePools(pools map[uint32]poolReading, v *sample.Values) {
	connections, workers := noUsage, noUsage
	connectionLimits := map[float64]bool{}
	for _, facades := range []bool{false, true} {
		for _, r := range pools {
			u, ok := r.usage()
			if !ok || r.kind.facade != facades || facades && connectionLimits[u.limit] {
				continue
			}
			if r.kind.features == WorkerPool {
				workers.offer(u)
				continue
			}
			connections.offer(u)
			connectionLimits[u.limit] = !facades
		}
	}
	ConnectionPool.set(v, connections)
	WorkerPool.set(v, workers)
}
