package verdict

import "slices"

// Cause is what a warning is about.
type Cause string

// None is the cause where there is no warning.
const None Cause = ""

// The causes, each with what it means and the first thing to do. docs/runbook.md
// needs an entry for each, since alerts and the status page link to that.
var (
	HeapLeak = declare("heap_leak",
		"What survives garbage collection keeps growing.",
		"Run `jcmd PID GC.class_histogram` twice, a minute apart, to see which classes grow. Then restart it.")
	ClassLeak = declare("class_leak",
		"Metaspace keeps growing.",
		"Run `jcmd PID VM.classloader_stats` to see which class loaders pile up. Then restart it.")
	NativeLeak = declare("native_leak",
		"Direct buffers, or memory outside the JVM's pools, keep growing.",
		"Run `jcmd PID VM.native_memory summary` if tracking is on, or else `pmap -x PID`. Then restart it.")
	MemoryLeak = declare("memory_leak",
		"The memory of a container with no watched JVM keeps growing.",
		"Take a heap profile of the process that grows. Then restart it.")
	MemoryLimit = declare("memory_limit",
		"A container's memory is held at its limit, or a JVM's pools are outgrowing that with no leak.",
		"Raise the limit, or lower what the process may take. For a JVM, compare `jcmd PID VM.flags` with the limit.")
	GCPressure = declare("gc_pressure",
		"Time in garbage collection stays high, or several collections in a row leave the heap nearly full.",
		"Watch `jstat -gcutil PID 1s`. If the old generation stays full, the heap is too small for what it holds.")
	CodeCacheFull = declare("code_cache_full",
		"The JIT compiler has no room left, so new code stays interpreted.",
		"Confirm it with `jcmd PID Compiler.codecache`. Then restart it with a larger `-XX:ReservedCodeCacheSize`.")
	FileLeak = declare("file_leak",
		"Open files keep growing.",
		"Run `ls -l /proc/PID/fd` to see which files or sockets pile up. Then restart it.")
	ThreadLeak = declare("thread_leak",
		"Threads keep growing, neither stuck nor busy.",
		"Run `jcmd PID Thread.print` to see which thread names repeat. Then restart it.")
	Deadlock = declare("deadlock",
		"Threads are stuck: the JVM reports a deadlock, or they stay blocked or wait without a timeout.",
		"Save `jcmd PID Thread.print -l`, which shows who waits for what. Then restart it.")
	PoolExhaustion = declare("pool_exhaustion",
		"A pool of connections or workers is running out, or has.",
		"Run `jcmd PID Thread.print` to see what the pool's users are doing. If none holds the connections, they have leaked: restart it.")
	SlowDependency = declare("slow_dependency",
		"Requests wait longer on something else, with no more CPU.",
		"Run `jcmd PID Thread.print` to see which call the threads wait in, and look at that service. Restarting this one will not help.")
	Stalled = declare("stalled",
		"Work arrives and little or none is finished, or the process stopped answering while it was in trouble.",
		"Save `jcmd PID Thread.print -l`, or `kill -3 PID` if that hangs. Unless it waits for another service, restart it.")
	Errors = declare("errors",
		"It fails far more of its requests than it, or its peers, normally do.",
		"Read its log for the exception. If all replicas fail, look at the last release and at what they call.")
	CPUSpin = declare("cpu_spin",
		"CPU is burnt beside the requests.",
		"Find the busy threads with `top -H -p PID`, and their stacks with `jcmd PID Thread.print`.")
	Slowdown = declare("slowdown",
		"Each request costs more CPU.",
		"Record a profile with `jcmd PID JFR.start duration=60s filename=/tmp/slow.jfr`.")
	CPUSaturation = declare("cpu_saturation",
		"It is held at its CPU limit, which is not normal for it.",
		"If its load has grown, add replicas or raise the limit. If not, find what is busy with `top -H`.")
	CrashLoop = declare("crash_loop",
		"It keeps restarting.",
		"Read the last run's log and exit code, and roll back if a release came just before.")
	Unknown = declare("unknown",
		"An anomaly lasts and fits no known fault, or threads pile up in a JVM that does not report their states.",
		"See which features are furthest from what was expected. If those are threads, run `jcmd PID Thread.print -l`.")
)

// Description is a cause in words.
type Description struct {
	Cause   Cause
	Meaning string
	// Next is the first thing to do, with commands in backquotes. The runbook has the rest.
	Next string
}

var descriptions []Description

func declare(c Cause, meaning, next string) Cause {
	descriptions = append(descriptions, Description{c, meaning, next})
	return c
}

// Causes describes every cause, in the order above.
func Causes() []Description { return slices.Clone(descriptions) }
