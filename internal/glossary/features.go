package glossary

// Unit is what a feature is measured in.
type Unit string

// The units.
const (
	Bytes          Unit = "bytes"
	BytesPerSecond Unit = "bytes per second"
	Cores          Unit = "cores"
	Seconds        Unit = "seconds"
	Ratio          Unit = "ratio"
	Count          Unit = "count"
)

// Feature explains one value of the label feature.
type Feature struct {
	Name    string `json:"name"`
	Unit    Unit   `json:"unit"`
	Meaning string `json:"meaning"`
}

// Features explains all that can be behind a score, apart from users' own series.
var Features = []Feature{
	{"cpu", Cores, "CPU in use."},
	{"allocation", BytesPerSecond, "How fast objects are allocated."},
	{"gc_time", Ratio, "The share of the time spent in garbage collection's pauses."},
	{"request_latency", Seconds, "The mean time that a request takes."},
	{"call_latency", Seconds, "The mean time that a call to another service takes."},
	{"error_share", Ratio, "The share of requests that fail through the server's fault."},
	{"message_backlog", Count, "Messages that wait to be consumed."},
	{"busy_workers", Count, "Busy threads in the pool of workers that is nearest to exhaustion."},
	{"held_connections", Count, "Connections in use in the pool that is nearest to exhaustion."},
	{"threads", Count, "Live threads."},
	{"threads_blocked", Count, "Threads that wait to enter a monitor."},
	{"threads_waiting", Count, "Threads that wait without a timeout."},
	{"open_files", Count, "Open files and sockets."},
	{"live_set", Bytes, "What the old generation held after it was last collected."},
	{"metaspace_used", Bytes, "What class metadata takes up."},
	{"direct_used", Bytes, "Direct buffers."},
	{"native_growth", Bytes, "Growth of resident memory beyond the heap and the other pools."},
	{"memory_used", Bytes, "What counts against the memory limit of a container or node."},

	{"heap_used", Bytes, "The heap in use" + ifPublished},
	{"eden_used", Bytes, "Eden in use" + ifPublished},
	{"survivor_used", Bytes, "Survivor space in use" + ifPublished},
	{"old_used", Bytes, "The old generation in use" + ifPublished},
	{"nonheap_used", Bytes, "The pools outside the heap" + ifPublished},
	{"code_cache_used", Bytes, "Compiled code" + ifPublished},
	{"class_space_used", Bytes, "Compressed class space in use" + ifPublished},
	{"classes", Count, "Loaded classes" + ifPublished},
	{"memory_working_set", Bytes, "The container's working set" + ifPublished},
}

const ifPublished = ", under the published preset."
