package sim

import "math"

// A faultKind is one way of going wrong.
type faultKind struct {
	cause, what string
	// shows reports whether a workload can have it, and its metrics could show it.
	shows func(w *Workload) bool
	// alike returns the other causes that are right, given what the workload shows.
	alike func(w *Workload) []string

	course            course
	shortest, longest float64 // seconds to failure or to the fix; a leak's are drawn from leakSpeeds
	spread            spread
	// rebuild, unless nil, makes the release that brings it.
	rebuild func(f *fault, r *release)
	apply   func(f *fault, a *affliction, p *process, e *effects)
}

type course int

const (
	passes   course = iota // it ends by itself, or is mended elsewhere
	persists               // until the process is replaced
	exhausts               // until something runs out
)

// spread is the chance that a fault is on all replicas from mid-life, and that it comes with a release.
// Otherwise it is on one.
type spread struct{ all, release float64 }

var (
	likeLeaks = spread{all: 0.3, release: 0.35}
	onAll     = spread{all: 1}
	mostlyOne = spread{all: 0.15}
	byRelease = spread{release: 1}
)

var leakSpeeds = [][2]float64{{20 * minute, 2 * hour}, {2 * hour, day}, {day, 6 * day}, {6 * day, 20 * day}}

// causeWeights makes some causes more common than the rest, which have 1.
var causeWeights = map[string]float64{"heap_leak": 3, "native_leak": 1.3, "pool_exhaustion": 1.3, "slow_dependency": 1.3}

func anyJVM(w *Workload) bool   { return w.isJVM() }
func withLoad(w *Workload) bool { return w.showsLoad() }

func when(is bool, causes ...string) []string {
	if is {
		return causes
	}
	return nil
}

func spareMemory(p *process) float64 { return p.release.memoryLimit - p.resident }

var faultKinds = []*faultKind{
	{
		cause: "heap_leak", what: "objects pile up", shows: anyJVM, course: exhausts, spread: likeLeaks,
		apply: func(_ *fault, a *affliction, p *process, e *effects) {
			e.live += a.leaked(0.98*p.heap.oldLimit - p.release.live - p.workload.cache)
		},
	},
	{
		cause: "class_leak", what: "class loaders pile up", course: exhausts, spread: likeLeaks,
		shows: func(w *Workload) bool { return w.isJVM() && (w.metaLimit > 0 || w.cluster && !w.unlimited) },
		apply: func(f *fault, a *affliction, p *process, e *effects) {
			room := spareMemory(p)
			if w := p.workload; w.metaLimit > 0 {
				room = min(room, w.metaLimit-w.metaspace)
			}
			// Small loaders leave up to half of their chunks unused.
			leaked, waste := a.leaked(room), 0.5*f.severity
			e.metaspace, e.metaWaste = leaked*(1-waste), leaked*waste
		},
	},
	{
		cause: "native_leak", what: "native code leaks", course: exhausts, spread: likeLeaks,
		shows: func(w *Workload) bool { return w.isJVM() && w.cluster || w.dialect == jmx },
		alike: func(w *Workload) []string { return when(w.cluster, "memory_leak") },
		apply: func(_ *fault, a *affliction, p *process, e *effects) { e.native += a.leaked(spareMemory(p)) },
	},
	{
		cause: "native_leak", what: "direct buffers pile up", course: exhausts, spread: likeLeaks,
		shows: func(w *Workload) bool { return w.showsBuffers },
		alike: func(w *Workload) []string { return when(w.cluster, "memory_leak") },
		apply: func(_ *fault, a *affliction, p *process, e *effects) {
			e.direct += a.leaked(min(spareMemory(p), p.release.heap))
		},
	},
	{
		cause: "memory_leak", what: "the container's memory grows", course: exhausts, spread: likeLeaks,
		shows: func(w *Workload) bool { return !w.isJVM() },
		apply: func(_ *fault, a *affliction, p *process, e *effects) { e.native += a.leaked(spareMemory(p)) },
	},
	{
		cause: "memory_limit", what: "the heap is larger than the container", course: exhausts, shortest: hour, longest: 2 * day, spread: byRelease,
		shows: func(w *Workload) bool {
			return w.isJVM() && w.cluster && !w.unlimited && w.collector != &zgc && !w.explicitGC
		},
		// Nothing leaks: garbage gathers in an old generation that sees no need to collect.
		rebuild: func(f *fault, r *release) {
			w := f.world
			eden, heap := min(r.edenShare, 0.25)*r.heap, r.memoryLimit*(1.3+0.3*f.severity)
			allocation := (f.rate*r.cost + w.idleCPU/5) * w.allocation
			room := r.memoryLimit - w.metaspace - w.code - w.native - r.live - w.cache - eden
			r.promoted = min(0.2, room/(allocation*f.length))
			r.heap, r.edenShare, r.markAt, r.pretouch = heap, eden/heap, 0.8, false
		},
		apply: func(*fault, *affliction, *process, *effects) {},
	},
	{
		cause: "file_leak", what: "descriptors are not closed", course: exhausts, spread: likeLeaks,
		shows: func(w *Workload) bool { return w.showsFiles && w.fileLimit <= 65536 },
		apply: func(_ *fault, a *affliction, p *process, e *effects) {
			e.files += a.leaked(p.workload.fileLimit - p.files)
		},
	},
	{
		cause: "thread_leak", what: "executors are not shut down", shows: anyJVM, course: exhausts, spread: likeLeaks,
		apply: func(_ *fault, a *affliction, p *process, e *effects) {
			e.threads += a.leaked(min(p.workload.threadLimit-p.threads, spareMemory(p)/stackSize))
		},
	},
	{
		cause: "code_cache_full", what: "generated code fills the cache", shows: anyJVM, course: exhausts, shortest: hour, longest: 3 * day, spread: likeLeaks,
		apply: func(_ *fault, a *affliction, p *process, e *effects) {
			e.code += a.leaked(p.workload.codeLimit - p.workload.code)
		},
	},
	{
		cause: "pool_exhaustion", what: "connections are not returned", course: exhausts, shortest: 20 * minute, longest: 2 * day, spread: likeLeaks,
		shows: func(w *Workload) bool { return w.showsConnections },
		apply: func(_ *fault, a *affliction, p *process, e *effects) {
			e.heldConnections += a.leaked(p.workload.connections)
		},
	},
	{
		cause: "pool_exhaustion", what: "long transactions hold every connection", shortest: 15 * minute, longest: 2 * hour, spread: spread{all: 0.6},
		shows: func(w *Workload) bool { return w.isJVM() && w.queryTime > 0 },
		alike: func(w *Workload) []string {
			return append(when(!w.showsConnections, "stalled", "slow_dependency"), when(!w.showsConnections && w.showsLoad(), "errors")...)
		},
		apply: func(_ *fault, _ *affliction, p *process, e *effects) { e.heldConnections += p.workload.connections },
	},
	{
		cause: "deadlock", what: "workers block on monitors, one by one", shows: anyJVM, course: exhausts, shortest: 15 * minute, longest: 12 * hour, spread: mostlyOne,
		apply: func(_ *fault, a *affliction, p *process, e *effects) { e.blocked += 2 + a.leaked(p.workload.workers) },
	},
	{
		cause: "deadlock", what: "workers park on locks, one by one", shows: anyJVM, course: exhausts, shortest: 15 * minute, longest: 12 * hour, spread: mostlyOne,
		// Only the JMX exporter counts deadlocked threads, and a parked one looks idle unless its pool says that it is busy.
		alike: func(w *Workload) []string {
			return append(when(w.showsWorkers, "pool_exhaustion"), when(w.dialect != jmx && !w.showsWorkers, "thread_leak", "stalled")...)
		},
		apply: func(_ *fault, a *affliction, p *process, e *effects) { e.parked += 2 + a.leaked(p.workload.workers) },
	},
	{
		cause: "stalled", what: "workers hang on a socket without a timeout", shows: anyJVM, course: persists, shortest: 15 * minute, longest: 3 * hour, spread: spread{all: 0.3},
		alike: func(w *Workload) []string {
			return append(when(w.showsWorkers, "pool_exhaustion"), when(!w.showsLoad(), "slow_dependency", "pool_exhaustion", "deadlock")...)
		},
		apply: func(f *fault, a *affliction, p *process, e *effects) {
			e.reading += min(p.workload.workers, a.requests)
			e.silent = f.severity > 0.6 && p.workload.dialect == micrometer && a.age > 6*minute
		},
	},
	{
		cause: "cpu_spin", what: "threads loop for ever", course: persists, shortest: 30 * minute, longest: 2 * day, spread: mostlyOne,
		shows: func(*Workload) bool { return true },
		alike: func(w *Workload) []string {
			return append(when(!w.showsLoad(), "slowdown"), when(w.cpus == 1 || !w.isJVM(), "cpu_saturation")...)
		},
		apply: func(f *fault, _ *affliction, p *process, e *effects) {
			e.spinning += math.Ceil(f.severity * p.workload.cpus / 2)
		},
	},
	{
		cause: "slowdown", what: "each request costs more and more CPU", shows: withLoad, course: persists, shortest: 40 * minute, longest: day, spread: likeLeaks,
		apply: func(f *fault, a *affliction, _ *process, e *effects) {
			e.cost *= 1 + (1.5+3*f.severity)*min(1, 2*a.age/f.length)
		},
	},
	{
		cause: "gc_pressure", what: "a runaway task keeps the heap nearly full", shows: anyJVM, shortest: 20 * minute, longest: 4 * hour, spread: spread{all: 0.3},
		apply: func(f *fault, _ *affliction, p *process, e *effects) {
			e.fill, e.allocation = 0.92+0.04*f.severity, min(p.heap.size*0.06, 80*mib)
		},
	},
	{
		cause: "crash_loop", what: "it exits soon after each start", course: persists, shortest: 30 * minute, longest: 4 * hour, spread: spread{release: 0.6},
		shows: func(*Workload) bool { return true },
		apply: func(f *fault, _ *affliction, p *process, e *effects) {
			e.crashAfter = p.workload.startup + p.workload.step + 3*minute*f.severity
		},
	},
	{
		cause: "slow_dependency", what: "a service that it calls is slow", shortest: 15 * minute, longest: 4 * hour, spread: spread{all: 0.85},
		shows: func(w *Workload) bool { return w.showsLoad() && w.calls > 0 },
		apply: func(f *fault, a *affliction, _ *process, e *effects) {
			e.callDelay += (0.6 + 4*f.severity) * min(1, a.age/(3*minute))
		},
	},
	{
		cause: "slow_dependency", what: "its database is slow", shortest: 15 * minute, longest: 4 * hour, spread: onAll,
		shows: func(w *Workload) bool { return w.showsLoad() && w.queryTime > 0 },
		alike: func(w *Workload) []string { return when(w.showsConnections, "pool_exhaustion") },
		apply: func(f *fault, a *affliction, p *process, e *effects) {
			e.queryTime += (0.25 + 0.75*f.severity) / p.workload.queryTime * min(1, a.age/(3*minute))
		},
	},
	{
		cause: "errors", what: "many requests fail", shows: withLoad, shortest: 15 * minute, longest: 4 * hour, spread: spread{all: 0.2, release: 0.3},
		apply: func(f *fault, _ *affliction, _ *process, e *effects) { e.errors += 0.1 + 0.6*f.severity },
	},
	{
		cause: "cpu_saturation", what: "more load than its CPU limit allows", shortest: 20 * minute, longest: 4 * hour, spread: spread{all: 0.7},
		shows: func(w *Workload) bool { return w.cluster && w.cpuQuota },
		alike: func(w *Workload) []string { return when(!w.showsLoad(), "cpu_spin", "slowdown") },
		apply: func(f *fault, _ *affliction, _ *process, e *effects) { e.overload = 1.05 + 0.5*f.severity },
	},
}
