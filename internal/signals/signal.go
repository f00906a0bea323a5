// Package signals holds what Foreshock knows about JVMs. It turns an entity's
// raw samples into steadier signals, such as the live set instead of the heap's
// sawtooth, and says which of them the detectors should watch and how closely.
package signals

import (
	"slices"

	"github.com/foreshock/foreshock/detectors"
)

// Signal is a quantity that every JVM, container and node has, present or not.
type Signal uint8

// The signals. Models store their names, so the order is free to change within
// each part. Those of the clock come first: they are all that a custom entity has.
const (
	DaySine Signal = iota
	DayCosine
	WeekSine
	WeekCosine

	// What else the detectors' inputs depend on.
	Age     // seconds, up to the end of any warm-up
	Release // a hash of its name
	OldUsed
	CPUCapacity
	OldLimit
	MemoryLimit
	Requests

	// Levels of activity.
	Allocation // bytes per second, which stands in for load where requests are not counted
	CPU
	GCTime
	Latency // seconds per request
	CallLatency
	ErrorShare
	Blocked
	Workers
	Backlog

	// Stocks.
	LiveSet // what the old generation held after it was last collected
	Threads
	Waiting
	Metaspace
	Direct
	OpenFiles
	Connections
	Native // growth of resident memory beyond the heap and the non-heap pools
	Memory // what counts against a memory limit

	// These are no columns of a row.
	Served // requests without messages
	Calls
	CustomScore // has no level here, and names the habits of custom series

	// Count is the number of signals.
	Count
	clockCount  = WeekCosine + 1
	columnCount = Memory + 1

	// FirstActivity and FirstStock begin those two parts, and StockCount is the size of the latter.
	FirstActivity = Allocation
	FirstStock    = LiveSet
	StockCount    = Memory + 1 - FirstStock
)

// Levels holds a value for each signal, NaN where absent.
type Levels [Count]float32

// Set is a set of signals.
type Set uint32

// Has reports whether the signal in a column is in the set.
func (set Set) Has(column int) bool { return column < int(Count) && set>>column&1 == 1 }

// Add puts s in the set.
func (set *Set) Add(s Signal) { *set |= 1 << s }

// A definition says how a signal is made, and how the detectors treat it.
type definition struct {
	name    string
	summary summary
	// per is the signal that it is divided by, if any.
	per Signal
	// followsLoad says that more load may rightly raise it.
	followsLoad bool
	// slack is the smallest rise from zero that matters, given an entity's sizes.
	// A signal that has none is not watched.
	slack func(sizes *Levels) float32
}

const mebibyte = 1 << 20

var definitions = [Count]definition{
	DaySine: {name: "time_of_day_sine"}, DayCosine: {name: "time_of_day_cosine"},
	WeekSine: {name: "time_of_week_sine"}, WeekCosine: {name: "time_of_week_cosine"},
	Age: {name: "process_age"}, Release: {name: "release_hash"}, OldUsed: {name: "old_used"},
	CPUCapacity: {name: "cpu_capacity"}, OldLimit: {name: "old_limit"}, MemoryLimit: {name: "memory_limit"},
	Requests: {name: "requests", summary: mean}, CustomScore: {name: "custom_score"},

	Allocation: {name: "allocation", summary: mean, followsLoad: true, slack: fixed(mebibyte / 4)},
	CPU: {name: "cpu", summary: sustained, followsLoad: true, slack: func(sizes *Levels) float32 {
		const partOfABusyThread = 0.2
		if share := 0.06 * sizes[CPUCapacity]; share > 0 && share < partOfABusyThread {
			return share
		}
		return partOfABusyThread
	}},
	GCTime:      {name: "gc_time", summary: sustained, followsLoad: true, slack: fixed(0.03)},
	Latency:     {name: "request_latency", summary: mean, per: Served, slack: fixed(0.01)},
	CallLatency: {name: "call_latency", summary: mean, per: Calls, slack: fixed(0.01)},
	ErrorShare:  {name: "error_share", summary: mean, per: Served, slack: fixed(0.02)},
	Blocked:     {name: "threads_blocked", summary: floor, slack: fixed(1.2)},
	Workers:     {name: "busy_workers", summary: floor, followsLoad: true, slack: fixed(4)},
	Backlog:     {name: "message_backlog", summary: floor, followsLoad: true, slack: fixed(100)},

	LiveSet:     {name: "live_set", summary: floor, followsLoad: true, slack: partOf(OldLimit, 0.05, 4*mebibyte)},
	Threads:     {name: "threads", summary: floor, followsLoad: true, slack: fixed(3)},
	Waiting:     {name: "threads_waiting", summary: floor, slack: fixed(4)},
	Metaspace:   {name: "metaspace_used", summary: floor, slack: fixed(2 * mebibyte)},
	Direct:      {name: "direct_used", summary: floor, followsLoad: true, slack: partOf(OldLimit, 0.05, 8*mebibyte)},
	OpenFiles:   {name: "open_files", summary: floor, followsLoad: true, slack: fixed(60)},
	Connections: {name: "held_connections", summary: floor, followsLoad: true, slack: fixed(2)},
	Native: {name: "native_growth", summary: floor, slack: func(sizes *Levels) float32 {
		return max(partOf(MemoryLimit, 0.05, 0)(sizes), partOf(Memory, 0.1, 32*mebibyte)(sizes))
	}},
	Memory: {name: "memory_used", summary: floor, slack: partOf(MemoryLimit, 0.05, 16*mebibyte)},

	Served: {name: "served", summary: mean}, Calls: {name: "calls", summary: mean},
}

func fixed(slack float32) func(*Levels) float32 { return func(*Levels) float32 { return slack } }

// partOf is a share of a size, and at least so much.
func partOf(size Signal, share, least float32) func(*Levels) float32 {
	return func(sizes *Levels) float32 {
		if sizes[size] > 0 {
			return max(share*sizes[size], least)
		}
		return least
	}
}

func (s Signal) String() string { return definitions[s].name }

// Named returns the signal that has a name.
func Named(name string) (Signal, bool) {
	at := slices.IndexFunc(definitions[:], func(d definition) bool { return d.name == name })
	return Signal(at), at >= 0
}

// Accumulates reports whether s is a stock of something that can leak, as
// opposed to a level of activity.
func (s Signal) Accumulates() bool { return s >= FirstStock && s < FirstStock+StockCount }

// Input returns how the detectors watch a level of activity or a stock, in an entity of these sizes.
func (s Signal) Input(sizes *Levels) detectors.Input {
	d := &definitions[s]
	return detectors.Input{Name: d.name, Harm: detectors.Rise, Slack: d.slack(sizes), FollowsLoad: d.followsLoad}
}

const (
	day  = 24 * 60 * 60 // seconds
	week = 7 * day
)

// cycles pairs each sine, and the cosine after it, with its period.
var cycles = [...]struct {
	sine   Signal
	period int64
}{{DaySine, day}, {WeekSine, week}}
