package sim

import "math"

const (
	stackSize      = 120 * 1024.0 // resident, of a thread
	compilerMemory = 40 * mib     // while it warms up
	classSize      = 5600.0
	requestMemory  = 100 * 1024.0 // of the heap, while one is in flight
)

// A process is one life of a replica's program.
type process struct {
	workload *Workload
	release  *release
	born     float64
	age      float64

	effects effects
	service service
	heap    heap
	readings

	compiling, healthyGC float64 // cores; the collector's are those of late, without a fault
	neighbours, backends float64 // factors on its CPU time, and on the time of what it calls
	neighbourNoise       wander
	recentLoad           float64 // as a share of the usual peak
	pool                 float64 // worker threads
	pageCache            float64
	quirk                float64 // no two processes hold quite the same
	codeFullFor          float64

	// exhausted names what has run out, if anything has.
	exhausted resource
}

type resource string

const (
	heapSpace   resource = "heap"
	metaspace   resource = "metaspace"
	directSpace resource = "direct memory"
	memory      resource = "memory"
	descriptors resource = "descriptors"
	tasks       resource = "threads"
	workerPool  resource = "workers"
	connPool    resource = "connections"
	codeCache   resource = "code cache"
)

// readings is what can be measured of a process, apart from its heap.
type readings struct {
	cpuSeconds, cpuShare, compileSeconds float64
	periods, throttledPeriods            float64
	succeeded, failed, probes, called    timer

	threads, runnable, blocked, waiting, timedWaiting, deadlocked float64
	busyWorkers, usedConnections, pendingConnections              float64

	files, metaspace, metaCommitted, classes, code, direct float64
	resident, workingSet                                   float64
}

func newProcess(d dice, w *Workload, r *release, born float64) *process {
	return &process{
		workload: w, release: r, born: born, quirk: d.jitter(0.015), pool: spareWorkers,
		heap: heap{collector: w.collector, size: r.heap, oldLimit: r.heap * w.collector.oldShare},
	}
}

// weather is what all of a workload's replicas have in common at one step.
type weather struct{ mix, backends float64 }

// step lives through the dt seconds up to t, under p.effects.
func (p *process) step(d dice, t, dt, offered float64, shared weather) {
	w, e := p.workload, &p.effects
	p.age, p.exhausted = t-p.born, ""
	dt = min(dt, p.age)
	p.neighbours, p.backends = p.neighbourNoise.next(d, dt, 2*hour, 0.04)*d.jitter(0.03), shared.backends*d.jitter(0.06)
	if w.isJVM() {
		p.compile(d, dt)
	}

	if !e.faulty {
		p.healthyGC += (p.heap.cpu - p.healthyGC) * dt / (dt + 5*minute)
	}
	// The fleet is sized for its load, so only a fault takes a replica beyond its capacity.
	capacity := max(headroom*w.cpus-w.idleCPU-e.cpu-p.healthyGC, 0.1*w.cpus) / (p.release.cost * shared.mix)
	p.serve(d.count(min(offered, capacity)*dt)/dt, shared.mix)
	p.recentLoad += (min(2, p.service.served/w.peakRate) - p.recentLoad) * dt / (dt + 20*minute)

	p.countWork(d, dt)
	p.countThreads(d, dt)
	p.holdMemory(d, dt, shared.mix)
}

func (p *process) compile(d dice, dt float64) {
	w := p.workload
	p.compiling = min(0.6*w.cpus, 1.2)*(1-settled(p.age, w.startup+30)) + 0.03*(1-settled(p.age, 30*minute)) + 0.0004*d.ExpFloat64()
	p.code = w.code*p.quirk*(0.25+0.45*settled(p.age, 4*minute)+0.2*settled(p.age, 2*hour)+0.1*settled(p.age, 1.5*day)) + p.effects.code
	if full := 0.985 * w.codeLimit; p.code >= full {
		// The compiler stops, and whatever is deoptimised from then on is interpreted.
		p.code, p.compiling, p.exhausted = full, 0, codeCache
		p.codeFullFor += dt
		p.effects.cost *= 1 + 1.5*settled(p.codeFullFor, 30*minute)
	}
	p.compileSeconds += p.compiling * dt
}

func (p *process) countWork(d dice, dt float64) {
	w, s := p.workload, &p.service
	done := math.Floor(s.served*dt + d.Float64())
	failed := min(done, d.count(done*(w.errorShare+p.effects.errors)))
	// The mean of a few requests is noisier than that of many.
	latency := s.latency * d.jitter(min(0.6, 1.2/math.Sqrt(done+1)))
	p.succeeded.add(done-failed, latency)
	p.failed.add(failed, latency/2)
	p.failed.add(math.Floor(s.timedOut*dt+d.Float64()), patience)
	p.called.add(math.Round(done*w.calls), s.callTime*latency/s.latency)
	p.probes.add(math.Ceil(dt/10), 0.002)

	p.cpuSeconds, p.cpuShare = p.cpuSeconds+s.cpu*dt, s.cpu/w.cpus
	p.periods += 10 * dt
	p.throttledPeriods += min(10*dt, d.count(10*dt*s.throttled(w.cpus)))
}

// countThreads takes the gauges, which see one instant and not the step's mean.
func (p *process) countThreads(d dice, dt float64) {
	w, e, s := p.workload, &p.effects, &p.service
	stuck := math.Floor(min(e.stuck(), w.workers))
	working := min(d.count(s.busy), w.workers-stuck)
	if s.served < s.offered {
		working = math.Round(s.busy)
	}
	part := func(mean float64) float64 { return math.Floor(working*mean/max(s.busy, 1e-9) + d.Float64()) }
	held := math.Floor(e.heldConnections)
	p.busyWorkers = min(w.workers, working+stuck)
	wanting := min(working, part(s.holding+s.waiting))
	p.usedConnections = min(w.connections, held+wanting)
	p.pendingConnections = min(wanting, held+wanting-p.usedConnections)

	// The pool grows to each burst, and lets idle threads go after a while.
	burst := stuck + s.busy + math.Sqrt(s.busy)*(3+d.ExpFloat64())
	p.pool = clamp(max(p.pool-(p.pool-spareWorkers)*dt/(dt+3*minute), burst, p.busyWorkers), spareWorkers, w.workers)
	idle, extra := math.Floor(p.pool)-p.busyWorkers, math.Floor(e.threads)
	stuckIn := func(state float64) float64 { return math.Round(stuck * state / max(e.stuck(), 1e-9)) }
	contended := min(working-p.pendingConnections, d.count(0.01*s.running))

	// A thread that reads from a socket counts as runnable.
	resting := math.Round(0.25 * w.threads)
	p.runnable = resting + working - p.pendingConnections - contended + stuckIn(e.reading) + e.spinning + math.Ceil(e.cpu)
	p.blocked = contended + stuckIn(e.blocked)
	p.waiting = w.threads - 2*resting + min(idle, spareWorkers) + stuckIn(e.parked) + extra
	p.timedWaiting = resting + max(0, idle-spareWorkers) + p.pendingConnections + d.count(0.5)
	p.threads = p.runnable + p.blocked + p.waiting + p.timedWaiting
	p.deadlocked = min(2, stuckIn(e.blocked+e.parked))

	// Clients keep connections alive, and those that queue for a worker have one each.
	sockets := d.count(min(s.offered, 300)*0.3) + p.busyWorkers + part(s.calling) + stuckIn(e.reading) + min(1000, (s.offered-s.served)*5)
	p.files = min(w.fileLimit, math.Floor(w.files+w.connections+sockets+e.files))

	switch {
	case p.files >= w.fileLimit:
		p.exhausted = descriptors
	case p.threads >= w.threadLimit:
		p.exhausted = tasks
	case stuck >= w.workers:
		p.exhausted = workerPool
	case w.queryTime > 0 && held >= w.connections:
		p.exhausted = connPool
	}
}

func (p *process) holdMemory(d dice, dt, mix float64) {
	w, e, r, s := p.workload, &p.effects, p.release, &p.service
	live := r.live*p.quirk*(0.5+0.4*settled(p.age, w.startup/2)+0.1*settled(p.age, 20*minute)) +
		w.cache*settled(p.age, w.cacheTime) + w.sessions*p.recentLoad/2 + p.busyWorkers*requestMemory + e.live
	native := w.native*p.quirk + w.arenas*settled(p.age, 14*hour) + e.native + p.threads*stackSize + d.between(0, 2*mib)
	if w.isJVM() {
		live = max(live*d.jitter(0.004), e.fill*p.heap.oldLimit)
		allocated := (s.served*r.cost*mix + e.cpu + w.idleCPU/5 + p.compiling/4) * w.allocation * dt * d.jitter(0.05)
		p.heap.step(d, r, w.cpus, demand{
			dt: dt, live: live, allocated: allocated + e.allocation*dt, promoted: allocated*r.promoted + e.allocation*dt/8,
			explicit: w.explicitGC && math.Mod(p.age, hour) < dt && p.age >= hour,
		})
		p.metaspace = w.metaspace*(0.55+0.35*settled(p.age, w.startup/2)+0.08*settled(p.age, 15*minute)+0.02*settled(p.age, day)) + e.metaspace
		p.metaCommitted, p.classes = p.metaspace*1.015+e.metaWaste, math.Floor(p.metaspace/classSize)
		p.direct = w.direct*(0.6+0.4*settled(p.age, hour)) + p.pool*8192 + e.direct
		p.resident = p.heap.touched*(1+gcOverhead) + p.metaCommitted + p.code + p.direct + native + compilerMemory*(1-settled(p.age, 10*minute))
	} else { // some other runtime, which gives garbage back soon
		p.resident = live*d.between(1.05, 1.15) + native
	}
	// The kernel gives up page cache before it kills.
	p.pageCache = clamp(p.pageCache+w.pageCache*dt*(0.3+p.recentLoad), 0, min(r.heap/2, max(0, 0.985*r.memoryLimit-p.resident)))
	p.workingSet = min(r.memoryLimit, p.resident+p.pageCache+4*mib)

	switch {
	case p.resident >= r.memoryLimit:
		p.exhausted = memory
	case !w.isJVM():
	case live >= 0.98*p.heap.oldLimit, e.fill == 0 && live > 0.9*p.heap.oldLimit && p.heap.stopped > 0.5:
		p.exhausted = heapSpace
	case w.metaLimit > 0 && p.metaCommitted >= w.metaLimit:
		p.exhausted, p.metaCommitted = metaspace, w.metaLimit
	case p.direct >= r.heap: // the default of MaxDirectMemorySize
		p.exhausted = directSpace
	}
}
