package sample

import (
	"math"
	"slices"
)

// Feature is a measurement that Foreshock understands. Memory is in bytes,
// CPU in cores, and a rate is the mean per second since the previous sample.
type Feature uint8

// The features. Models store their names, so the order is free to change.
const (
	CPU        Feature = iota
	CPULimit           // the container's quota
	CPURequest         // the container's request
	CPUCount           // processors that the JVM or the node has
	CPUShare           // the part of the processors in use, from producers that give no cores
	Throttled          // share of scheduler periods in which the quota was hit

	HeapUsed
	HeapLimit
	HeapCommitted
	HeapMapped // the part of that which is shared memory, and so outside a container's resident memory
	EdenUsed
	EdenCommitted
	SurvivorUsed
	OldUsed // the whole heap under a collector with one generation
	OldLimit
	OldAfterGC // absent until the old generation has been collected

	NonHeapUsed
	CodeCacheUsed
	CodeCacheLimit // of all its segments, since a full one spills into the others
	MetaspaceUsed
	MetaspaceCommitted
	MetaspaceLimit
	ClassSpaceUsed
	DirectUsed
	DirectLimit
	Classes
	Allocation  // bytes per second, where the producer measures it
	CompileTime // seconds spent compiling per second

	GCTime         // pause seconds per second
	YoungGCRate    // young and mixed collections
	FullGCRate     // collections that have reclaimed the old generation when they are counted
	MarkingRate    // G1's concurrent cycles, whose garbage later mixed collections reclaim
	CyclePauseRate // pauses of the concurrent cycles that collect the old generation

	Threads
	ThreadsRunnable
	ThreadsBlocked
	ThreadsWaiting // without a timeout
	ThreadsDeadlocked
	ThreadsLimit // the most tasks that the container may have
	OpenFiles
	OpenFilesLimit

	Requests    // HTTP and gRPC requests served, without probes and scrapes, plus Messages
	RequestTime // seconds spent in requests per second, which is their mean concurrency; messages take none
	Messages    // consumed from brokers
	Errors      // requests that failed through the server's fault
	Calls       // outgoing HTTP and gRPC calls
	CallTime    // seconds spent in them per second
	ConsumerLag // messages that wait in the partitions being consumed

	// Each three are of one pool: that of its kind which is nearest to exhaustion.
	ConnectionsUsed
	ConnectionsWaiting // threads that wait for one
	ConnectionsLimit
	WorkersBusy
	WorkersWaiting // tasks that wait for one
	WorkersLimit

	MemoryResident   // of a JVM, its resident set; of a container, its memory without page cache
	MemoryWorkingSet // of the container; of a node, its memory that is not available
	MemoryLimit      // the container's limit; of a node, its size
	MemoryRequest    // the container's request
	Restarts         // the container's restart count
	Up               // 1 if the latest scrape of the JVM succeeded, else 0
	OOMKills         // processes killed so far for want of memory, in the container or on the node

	// The share of the time in which some task of the container or node was stalled.
	CPUPressure
	MemoryPressure
	IOPressure

	// FeatureCount is the number of features.
	FeatureCount
)

var featureNames = [FeatureCount]string{
	CPU: "cpu", CPULimit: "cpu_limit", CPURequest: "cpu_request", CPUCount: "cpu_count",
	CPUShare: "cpu_utilization", Throttled: "cpu_throttled",

	HeapUsed: "heap_used", HeapLimit: "heap_limit", HeapCommitted: "heap_committed", HeapMapped: "heap_mapped",
	EdenUsed: "eden_used", EdenCommitted: "eden_committed", SurvivorUsed: "survivor_used",
	OldUsed: "old_used", OldLimit: "old_limit", OldAfterGC: "old_after_gc",

	NonHeapUsed: "nonheap_used", CodeCacheUsed: "code_cache_used", CodeCacheLimit: "code_cache_limit",
	MetaspaceUsed: "metaspace_used", MetaspaceCommitted: "metaspace_committed", MetaspaceLimit: "metaspace_limit", ClassSpaceUsed: "class_space_used",
	DirectUsed: "direct_used", DirectLimit: "direct_limit", Classes: "classes",
	Allocation: "allocation", CompileTime: "compile_time",

	GCTime: "gc_time", YoungGCRate: "gc_young_rate", FullGCRate: "gc_full_rate", MarkingRate: "gc_marking_rate", CyclePauseRate: "gc_cycle_pause_rate",

	Threads: "threads", ThreadsRunnable: "threads_runnable", ThreadsBlocked: "threads_blocked",
	ThreadsWaiting: "threads_waiting", ThreadsDeadlocked: "threads_deadlocked", ThreadsLimit: "threads_limit",
	OpenFiles: "open_files", OpenFilesLimit: "open_files_limit",

	Requests: "requests", RequestTime: "request_time", Messages: "messages", Errors: "errors",
	Calls: "calls", CallTime: "call_time", ConsumerLag: "consumer_lag",

	ConnectionsUsed: "connections_used", ConnectionsWaiting: "connections_waiting", ConnectionsLimit: "connections_limit",
	WorkersBusy: "workers_busy", WorkersWaiting: "workers_waiting", WorkersLimit: "workers_limit",

	MemoryResident: "memory_resident", MemoryWorkingSet: "memory_working_set", MemoryLimit: "memory_limit",
	MemoryRequest: "memory_request", Restarts: "restarts", Up: "up", OOMKills: "oom_kills",

	CPUPressure: "cpu_pressure", MemoryPressure: "memory_pressure", IOPressure: "io_pressure",
}

// FromContainer lists the features that a JVM takes from its container.
var FromContainer = []Feature{
	CPULimit, CPURequest, Throttled, MemoryWorkingSet, MemoryLimit, MemoryRequest, Restarts, ThreadsLimit,
	OOMKills, CPUPressure, MemoryPressure, IOPressure,
}

// unreserved lists the features whose names stored models and configs may have
// given to a user's own series.
var unreserved = []Feature{
	CodeCacheLimit, MetaspaceCommitted, Allocation, CompileTime, Messages, Errors, Calls, CallTime, ConsumerLag,
	ConnectionsUsed, ConnectionsWaiting, ConnectionsLimit, WorkersBusy, WorkersWaiting, WorkersLimit,
	Up, OOMKills, CPUPressure, MemoryPressure, IOPressure,
}

// FeatureNamed returns the feature of that name, if there is one.
func FeatureNamed(name string) (Feature, bool) {
	i := slices.Index(featureNames[:], name)
	return Feature(i), i >= 0
}

// IsReserved reports whether f's name can never be that of a user's own series too.
func (f Feature) IsReserved() bool { return !slices.Contains(unreserved, f) }

func (f Feature) String() string { return featureNames[f] }

// Values holds one number per feature: finite, or NaN where it is absent.
// Missing is not zero.
type Values [FeatureCount]float64

// NoValues returns Values with every feature absent.
func NoValues() Values {
	var v Values
	for f := range v {
		v[f] = math.NaN()
	}
	return v
}

// Has reports whether f is present.
func (v *Values) Has(f Feature) bool { return !math.IsNaN(v[f]) }

// First returns the first of the features that is present, or NaN.
func (v *Values) First(features ...Feature) float64 {
	for _, f := range features {
		if v.Has(f) {
			return v[f]
		}
	}
	return math.NaN()
}
