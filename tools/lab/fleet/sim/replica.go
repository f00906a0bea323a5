package sim

import (
	"fmt"
	"math"
	"slices"
)

// A replica is a pod, or a service on a host. It outlives its processes.
type replica struct {
	name     string
	serial   int
	phase    float64 // by which its metrics follow the world's clock
	weight   float64 // with the load balancer
	noise    wander
	share    float64 // of the load, before the shares are made to add up
	release  *release
	outdated bool // it is to be replaced

	process    *process // yet to be born during a back-off
	affliction *affliction
	restarts   float64
	backOff    float64
	lastExit   string

	pages
}

func (r *replica) isUp(t float64) bool { return t > r.process.born }

func (r *replica) isReady(t float64) bool { return t > r.process.born+r.process.workload.startup }

// suffix spells a number as Kubernetes does the random parts of names.
func suffix(n uint64, length int) string {
	const letters = "bcdfghjklmnpqrstvwxz2456789"
	text := make([]byte, length)
	for i := range text {
		text[i], n = letters[n%uint64(len(letters))], n/uint64(len(letters))
	}
	return string(text)
}

func (w *Workload) replicaSet(r *release) string {
	return w.name + "-" + suffix(uint64(r.number+1)*0x9e3779b97f4a7c15, 10)
}

func (w *world) addReplica() {
	w.serial++
	r := &replica{serial: w.serial, release: w.release, phase: math.Floor(w.between(0, w.step/2)), weight: w.jitter(w.imbalance)}
	if r.name = w.replicaSet(r.release) + "-" + suffix(uint64(r.serial)*7654321, 5); w.onHosts {
		r.name = fmt.Sprintf("%s-host%d:8080", w.name, r.serial)
	}
	w.replicas = append(w.replicas, r)
	w.start(r, w.t)
}

func (w *world) start(r *replica, at float64) {
	r.process, r.pages = newProcess(w.dice, w.Workload, r.release, at), pages{}
	w.note("warm-up", r, at, at+15*minute)
	if w.cache > 0 {
		w.note("cache filling", r, at, at+3*w.cacheTime)
	}
	if w.arenas > 0 {
		w.note("malloc arenas growing", r, at, at+2*day)
	}
}

// crash restarts a replica's process after Kubernetes' back-off.
func (w *world) crash(r *replica, reason string) {
	switch {
	case r.affliction == nil:
		w.err = fmt.Errorf("%s: %s ran out of %s at %s without a fault", w.Workload, r.name, r.process.exhausted, w.timeAt(w.t))
	case w.fault.course == exhausts:
		w.fault.cure(r)
	}
	if r.process.age > 10*minute {
		r.backOff = 0
	}
	r.backOff, r.restarts, r.lastExit = clamp(2*r.backOff, 10, 5*minute), r.restarts+1, reason
	w.start(r, w.t+r.backOff)
}

// deploy begins to roll out a release.
func (w *world) deploy(next release) *release {
	what := "deploy"
	if change := next.cost / w.release.cost; change > 1.08 {
		what += fmt.Sprintf(" that costs %.0f%% more", 100*(change-1))
	}
	if next.heap != w.release.heap {
		what += fmt.Sprintf(" with %.2g times the heap", next.heap/w.release.heap)
	}
	w.note(what, nil, w.t, w.t+hour)
	next.number = w.release.number + 1
	w.release = &next
	for _, r := range w.replicas {
		r.outdated = true
	}
	return w.release
}

func isOutdated(r *replica) bool { return r.outdated }

func (w *world) isRolling() bool { return slices.ContainsFunc(w.replicas, isOutdated) }

// reconcile makes one move towards the wanted number of up-to-date replicas. A
// new pod is ready before an old one goes, while a host restarts in place.
func (w *world) reconcile() {
	if w.t < w.nextMove {
		return
	}
	outdated := slices.IndexFunc(w.replicas, isOutdated)
	retire := func(r *replica) {
		if r.affliction != nil {
			w.fault.cure(r)
		}
	}
	switch {
	case w.onHosts && outdated >= 0:
		r := w.replicas[outdated]
		retire(r)
		r.release, r.outdated = w.release, false
		w.start(r, w.t+5)
		w.nextMove = w.t + w.startup + minute
	case len(w.replicas) < w.wanted:
		w.addReplica()
	case len(w.replicas) == w.wanted && outdated >= 0:
		w.addReplica()
		w.nextMove = w.t + w.startup + 15
	case len(w.replicas) > w.wanted:
		if outdated < 0 {
			outdated = len(w.replicas) - 1 // the youngest
		}
		retire(w.replicas[outdated])
		w.replicas = slices.Delete(w.replicas, outdated, outdated+1)
	}
}

func (w *Workload) wantedFor(demand float64) int {
	return max(w.fewest, min(w.replicas, int(math.Ceil(demand*float64(w.replicas)))))
}

// autoscale adds replicas within a minute or two, and takes them away once they have long been spare.
func (w *world) autoscale(demand, dt float64) {
	w.smoothDemand += (demand - w.smoothDemand) * dt / (dt + 2*minute)
	wanted := w.wantedFor(w.smoothDemand)
	if w.wantedFor(1.1*w.smoothDemand) >= w.wanted {
		w.neededAt = w.t
	}
	if wanted > w.wanted || w.t-w.neededAt > 15*minute {
		w.note("autoscaling", nil, w.t, w.t)
		w.wanted, w.neededAt = wanted, w.t
	}
}
