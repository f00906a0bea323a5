// Package glossary says in words what the causes and states mean. The status
// page and the generated docs both take their wording from here.
package glossary

import (
	"github.com/foreshock/foreshock/internal/result"
	"github.com/foreshock/foreshock/internal/verdict"
)

// Entry explains one label value.
type Entry struct {
	Meaning string `json:"meaning"`
	// Next is the first thing to do, with commands in backquotes. The runbook has the rest.
	Next string `json:"next,omitempty"`
}

// Causes explains the warnings.
var Causes = map[verdict.Cause]Entry{
	verdict.HeapLeak: {
		"What survives garbage collection keeps growing.",
		"Run `jcmd PID GC.class_histogram` twice, a minute apart, to see which classes grow. Then restart it.",
	},
	verdict.ClassLeak: {
		"Metaspace keeps growing.",
		"Run `jcmd PID VM.classloader_stats` to see which class loaders pile up. Then restart it.",
	},
	verdict.NativeLeak: {
		"Direct buffers, or memory outside the JVM's pools, keep growing.",
		"Run `jcmd PID VM.native_memory summary` if tracking is on, or else `pmap -x PID`. Then restart it.",
	},
	verdict.MemoryLeak: {
		"The memory of a container with no watched JVM keeps growing.",
		"Take a heap profile of the process that grows. Then restart it.",
	},
	verdict.MemoryLimit: {
		"A JVM's pools are outgrowing its container, with no leak.",
		"Compare `jcmd PID VM.flags` with the memory limit. Lower the heap's maximum or raise the limit.",
	},
	verdict.FileLeak: {
		"Open files keep growing.",
		"Run `ls -l /proc/PID/fd` to see which files or sockets pile up. Then restart it.",
	},
	verdict.ThreadLeak: {
		"Threads pile up, neither stuck nor busy.",
		"Run `jcmd PID Thread.print` to see which thread names repeat. Then restart it.",
	},
	verdict.CPUSpin: {
		"CPU is burnt beside the requests.",
		"Find the busy threads with `top -H -p PID`, and their stacks with `jcmd PID Thread.print`.",
	},
	verdict.Deadlock: {
		"Threads are stuck, whatever the lock.",
		"Save `jcmd PID Thread.print -l`, which shows who waits for what. Then restart it.",
	},
	verdict.Slowdown: {
		"Each request costs more CPU.",
		"Record a profile with `jcmd PID JFR.start duration=60s filename=/tmp/slow.jfr`.",
	},
	verdict.GCPressure: {
		"Time in garbage collection stays high.",
		"Watch `jstat -gcutil PID 1s`. If the old generation stays full, the heap is too small for what it holds.",
	},
	verdict.CrashLoop: {
		"It keeps restarting.",
		"Read the last run's log and exit code, and roll back if a release came just before.",
	},
	verdict.Unknown: {
		"An anomaly lasts, and fits no known fault.",
		"See which features are furthest from what was expected, and what changed when they left it.",
	},
}

// States explains the states. A key that ends in an underscore stands for all
// the states that begin with it.
var States = map[result.State]Entry{
	result.Scoring:       {Meaning: "It has scores."},
	result.Learning:      {Meaning: "Its workload has no model yet. Forecasts of exhaustion need none."},
	result.FillingWindow: {Meaning: "It is new, restarted or back from a gap. This takes at most 30 samples."},
	result.NoModel: {
		"There is no model, and learning is frozen.",
		"Train one with `foreshock train`, or turn `learning.frozen` off.",
	},
	result.NoFeatures: {
		"Its workload reports nothing that a model could watch.",
		"See what is recognised with `foreshock features`.",
	},
	"missing_": {
		"It lacks all that its model watches, such as the feature named.",
		"Compare its metrics with another replica's, using `foreshock features`.",
	},
	"down": {
		"Its scrape is failing. Its last warning stands.",
		"See whether it still runs, and read the scrape's error among Prometheus's targets.",
	},
	"unreadable_shared_identity": {
		"Several processes report under its name, and cannot be told apart.",
		"Give each its own `service.instance.id`, or scrape each replica directly and not through a load balancer.",
	},
	"unreadable_no_passwd_entry": {
		"Its user ID has no entry in /etc/passwd, so the JVM publishes no counters.",
		"Run it as a user that its image has, or add an entry, and restart it.",
	},
	"unreadable_": {
		"The JVM receiver cannot read it, for the reason named.",
		"Foreshock's log gives the fix.",
	},
}
