// Package signals holds what Foreshock knows about JVMs. It turns an entity's
// raw samples into steadier signals, such as the live set instead of the heap's
// sawtooth, and says which of them the detectors should watch and how closely.
package signals

import "slices"

// Signal is a column that every JVM, container and node has, present or not.
type Signal uint8

// The signals. Models store their names, so the order is free to change, as
// long as those of the clock come first: they are all that a custom entity has.
const (
	DaySine Signal = iota
	DayCosine
	WeekSine
	WeekCosine

	Requests
	Allocation // bytes per second, which stands in for load where requests are not counted
	RequestTime
	Compiling // cores that the JIT compiler is estimated to use
	CPU
	GCTime
	Blocked

	LiveSet // what the old generation held after it was last collected
	Threads
	Waiting
	Metaspace
	Direct
	OpenFiles
	Native // growth of resident memory beyond the heap and the non-heap pools
	Memory // what counts against a memory limit

	Young // 1 while CPU may still hold warm-up
	OldUsed
	CPUCapacity
	OldLimit
	MemoryLimit

	// Count is the number of signals.
	Count
	clockCount = WeekCosine + 1
)

var names = [Count]string{
	DaySine: "time_of_day_sine", DayCosine: "time_of_day_cosine", WeekSine: "time_of_week_sine", WeekCosine: "time_of_week_cosine",
	Requests: "requests", Allocation: "allocation", RequestTime: "request_time", Compiling: "compiling", Young: "young",
	CPU: "cpu", GCTime: "gc_time", Blocked: "threads_blocked",
	LiveSet: "live_set", Threads: "threads", Waiting: "threads_waiting", Metaspace: "metaspace_used",
	Direct: "direct_used", OpenFiles: "open_files", Native: "native_growth", Memory: "memory_used",
	OldUsed: "old_used", CPUCapacity: "cpu_capacity", OldLimit: "old_limit", MemoryLimit: "memory_limit",
}

func (s Signal) String() string { return names[s] }

// Named returns the signal that has a name.
func Named(name string) (Signal, bool) {
	at := slices.Index(names[:], name)
	return Signal(at), at >= 0
}

// Accumulates reports whether s is a stock of something that can leak, as
// opposed to a level of activity.
func (s Signal) Accumulates() bool { return s >= LiveSet && s <= Memory }

const (
	day  = 24 * 60 * 60 // seconds
	week = 7 * day
)

// cycles pairs each sine, and the cosine after it, with its period.
var cycles = [...]struct {
	sine   Signal
	period int64
}{{DaySine, day}, {WeekSine, week}}
