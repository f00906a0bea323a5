// Package sim simulates weeks in the life of a fleet of JVM workloads, as the
// metrics that they would send and labels of what happened. It knows nothing of
// how faults are detected. docs/fleet.md describes the model.
package sim

import (
	"fmt"
	"math"
	"time"
)

type dialect string

const (
	micrometer dialect = "micrometer" // scraped
	agent      dialect = "otel"       // pushed
	jmx        dialect = "jmx"        // scraped, and without load
	noJVM      dialect = "container"  // only cAdvisor sees it
)

// The dialects take turns, so that a small fleet has them all.
var dialects = []dialect{micrometer, agent, jmx, noJVM, micrometer, agent, micrometer, jmx, agent, micrometer, micrometer}

// Workload is one service, with all that is decided before it runs.
type Workload struct {
	seed  uint64
	index int
	name  string

	install      time.Time
	length, step float64 // of the watch
	age          float64 // of the processes at install

	view
	program
	first release

	onHosts    bool // and not in pods, so that a replica keeps its name
	replicas   int  // the most, if it autoscales
	fewest     int
	imbalance  float64
	deployGap  float64 // on average
	traces     []Trace
	faultPlans []faultPlan
}

// view is what is exported of a workload.
type view struct {
	dialect dialect
	cluster bool // cAdvisor and kube-state-metrics

	showsFiles, showsBuffers, showsCalls, showsConnections, showsWorkers bool
}

func (v *view) isJVM() bool     { return v.dialect != noJVM }
func (v *view) showsLoad() bool { return v.dialect == micrometer || v.dialect == agent }

// program is what stays the same from release to release.
type program struct {
	collector *collector
	jdk       int
	cpus      float64 // that it can use
	cpuQuota  bool    // cpus is its container's limit
	startup   float64

	peakRate, idleCPU    float64 // requests a second on one replica, at the usual peak
	mixDeviation         float64
	queryTime            float64 // for which a request holds a connection; 0 without a database
	calls, callTime      float64 // outgoing calls per request, and the length of each
	errorShare           float64
	workers, connections float64
	threads, files       float64 // at rest
	threadLimit          float64
	fileLimit            float64
	allocation           float64 // bytes per second of CPU
	cache, cacheTime     float64 // of the heap, filled after each start
	sessions             float64 // of the heap at the usual peak
	jobMemory            float64 // the most that a job holds
	leaderShare          float64 // of cpus, used by the leader alone
	explicitGC           bool    // every hour, as RMI does
	metaspace, metaLimit float64 // 0 for no limit
	code, codeLimit      float64
	direct, native       float64
	arenas               float64 // native memory that malloc comes to keep over the first days
	pageCache            float64 // bytes a second that become active page cache
	limitMargin          float64
	unlimited            bool // it has no memory limit, but for its node's
}

// release is what a deploy may change.
type release struct {
	number      int
	cost        float64 // CPU seconds per request
	live        float64 // of the heap, without caches and sessions
	heap        float64
	edenShare   float64
	markAt      float64 // the share of the heap at which G1 starts to mark
	promoted    float64 // the share of what is allocated that dies in the old generation
	pretouch    bool
	memoryLimit float64
}

// Fleet draws the first n workloads of a seed. A workload is the same whatever n is.
// Without traces, load has made-up shapes.
func Fleet(seed uint64, n int, traces []Trace) []*Workload {
	// Few workloads can outgrow their container, so the first that can does.
	fleet, dealt := make([]*Workload, n), map[string]float64{"memory_limit": -0.5}
	for i := range fleet {
		fleet[i] = drawWorkload(seed, i)
		fleet[i].traces = traces
		fleet[i].planFaults(dealt)
	}
	return fleet
}

// Shorten ends the watch after at most so many days, without the faults that would not fit.
func (w *Workload) Shorten(days float64) { w.length = min(w.length, days*day) }

// Name is unique within a seed.
func (w *Workload) Name() string { return w.name }

func (w *Workload) String() string {
	seen, place := string(w.dialect), "pods"
	if w.isJVM() {
		if w.cluster {
			seen += "+cadvisor"
		}
		seen += " " + w.collector.name
	}
	if w.onHosts {
		place = "hosts"
	}
	return fmt.Sprintf("seed %d workload %d %s, %d %s, %.0fs", w.seed, w.index, seen, w.replicas, place, w.step)
}

// monday is the start of the week in which every watch begins.
var monday = time.Date(2026, time.June, 1, 0, 0, 0, 0, time.UTC)

func (w *Workload) timeAt(t float64) time.Time {
	return w.install.Add(time.Duration(math.Round(t*1000)) * time.Millisecond)
}

// intoWeek is the time from Monday's midnight to install.
func (w *Workload) intoWeek() float64 { return w.install.Sub(monday).Seconds() }

func drawWorkload(seed uint64, index int) *Workload {
	d := newDice(seed, index, specStream)
	w := &Workload{
		seed: seed, index: index, name: fmt.Sprintf("app%d", index),
		install: monday.Add(time.Duration(d.IntN(7*24*60)) * time.Minute),
		length:  float64(7+d.IntN(22)) * day, step: pick(d, 15.0, 30, 30, 60, 60), age: d.spread(6*hour, 20*day),
		replicas: pick(d, 1, 1, 2, 2, 3, 3, 3, 4, 4, 5, 6, 8), imbalance: d.spread(0.02, 0.2), deployGap: d.spread(1.5*day, 10*day),
	}
	w.dialect = dialects[index%len(dialects)]
	w.cluster = !w.isJVM() || d.chance(0.6)
	w.onHosts = !w.cluster && d.chance(0.5)
	if w.fewest = w.replicas; !w.onHosts && w.replicas > 2 && d.chance(0.4) {
		w.fewest = max(2, w.replicas/3)
	}
	w.drawProgram(d)

	optIn := d.chance(0.35)
	w.showsFiles = w.isJVM() && (w.dialect != agent || optIn)
	w.showsBuffers = w.showsFiles
	w.showsWorkers = w.showsLoad() && d.chance(0.35)
	w.showsCalls = w.showsLoad() && w.calls > 0 && d.chance(0.8)
	w.showsConnections = w.showsLoad() && w.queryTime > 0 && d.chance(0.8)
	return w
}

func (w *Workload) drawProgram(d dice) {
	p, r := &w.program, &w.first
	p.collector, p.jdk = pick(d, &g1, &g1, &g1, &g1, &parallel, &parallel, &serial, &zgc), pick(d, 17, 21)
	p.cpus, p.cpuQuota, p.startup = pick(d, 1.0, 2, 2, 4), !w.onHosts && d.chance(0.7), d.between(15, 70)
	if p.collector == &serial {
		p.cpus = 1
	}

	r.cost = d.spread(0.002, 0.05)
	p.peakRate, p.idleCPU, p.mixDeviation = d.spread(0.08, 0.4)*p.cpus/r.cost, d.spread(0.005, 0.05), d.between(0.03, 0.15)
	p.queryTime = d.sometimes(0.75, 0.002, 0.025)
	p.calls, p.callTime = d.sometimes(0.7, 0.3, 2), d.spread(0.005, 0.06)
	p.errorShare = pick(d, 0, d.spread(1e-5, 1e-3), d.spread(1e-3, 0.01))
	most := p.cpus / r.cost
	p.connections = max(pick(d, 10.0, 10, 20, 50), 10*math.Ceil(most*p.queryTime/6))
	p.workers = max(pick(d, 100.0, 200, 200), 100*math.Ceil(most*(p.queryTime+p.calls*p.callTime+r.cost)/50))
	p.threads, p.threadLimit = math.Round(d.spread(20, 150)), pick(d, 2048.0, 4096, 32768)
	p.files, p.fileLimit = math.Round(d.spread(40, 500)), pick(d, 4096.0, 8192, 65536, 65536, 1<<20)
	p.leaderShare = d.sometimes(0.25, 0.05, 0.15)

	r.heap = p.cpus * pick(d, 256*mib, 512*mib, 512*mib, gib, 2*gib)
	old := r.heap * p.collector.oldShare
	r.live, r.pretouch = old*d.between(0.1, 0.42), d.chance(0.25)
	r.edenShare, r.markAt, r.promoted = d.between(0.2, 0.55), d.between(0.45, 0.7), d.spread(0.0002, 0.01)
	p.allocation, p.explicitGC = d.spread(50*mib, 300*mib), d.chance(0.1)
	p.cache, p.cacheTime = old*d.sometimes(0.5, 0.04, 0.22), d.spread(10*minute, 8*hour)
	p.sessions, p.jobMemory = old*d.between(0, 0.05), old*d.between(0.02, 0.1)

	p.metaspace, p.codeLimit = d.between(60, 200)*mib, pick(d, 128*mib, 240*mib, 240*mib)
	p.metaLimit = 64 * mib * math.Ceil(p.metaspace*d.sometimes(0.5, 1.5, 4)/(64*mib))
	p.code, p.direct, p.native = d.between(30, 85)*mib, d.spread(1, 64)*mib, d.between(50, 140)*mib
	p.arenas, p.pageCache = d.sometimes(0.4, 20, 120)*mib, d.sometimes(0.5, 0.2, 8)*1024
	p.limitMargin, p.unlimited = d.between(1.05, 1.5), w.onHosts || d.chance(0.15)
	r.memoryLimit = p.memoryFor(r.heap)
}

// memoryFor returns the memory that holds a full heap and all the rest. Where
// there is no limit, it is what the node can spare.
func (p *program) memoryFor(heap float64) float64 {
	need := heap*(1+gcOverhead) + 1.1*p.metaspace + p.code + 1.5*p.direct + p.native + p.arenas + compilerMemory + (p.threads+p.workers+50)*stackSize
	if p.unlimited {
		need *= 2.5
	}
	return 64 * mib * math.Ceil(need*p.limitMargin/(64*mib))
}

// nextRelease is a healthy one: most are like the last, some cost more or less, and some have another heap.
func (w *Workload) nextRelease(d dice, r release) release {
	change := d.jitter(0.02)
	if d.chance(0.25) {
		change = d.between(0.85, 1.3)
	}
	r.cost = clamp(r.cost*change, 0.75*w.first.cost, 1.45*w.first.cost)
	r.live = clamp(r.live*d.jitter(0.04), 0.85*w.first.live, 1.15*w.first.live)
	if d.chance(0.15) {
		r.heap = w.first.heap * pick(d, 0.75, 1, 1.5, 2)
	}
	// Whoever sizes the heap leaves room for the worst that is normal.
	if worst := r.live + w.cache + w.sessions + w.jobMemory; worst > 0.82*r.heap*w.collector.oldShare {
		r.heap = max(r.heap, w.first.heap)
	}
	r.memoryLimit = w.memoryFor(r.heap)
	return r
}
