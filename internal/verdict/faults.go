package verdict

import (
	"time"

	"github.com/foreshock/foreshock/internal/signals"
)

// A fault is one way in which a cause shows.
type fault struct {
	cause Cause
	// evident says whether this sample shows it. A leak has a stock instead.
	evident func(*inquiry) bool
	stock   *stock
	// lasts is for how long it must be evident before it is warned of, and absent
	// before that ends. See inquiry.hold for what the step makes of it.
	lasts time.Duration

	pages   bool // it is urgent even where nothing shows that users are hurt
	symptom bool // other faults bring it about, so it gives way to any above it
}

const (
	atOnce  = 0
	briefly = time.Minute
	// aWhile outlasts a failover or a retry storm, which pass before anyone could act.
	aWhile = 4 * time.Minute
	// long outlasts a burst of work as well.
	long = 10 * time.Minute
)

// faultCount must be the length of faults, which cannot say so itself: its questions are asked of a Judge.
const faultCount = 29

// faults is in order of rank. Faults spill over: stuck threads hold memory, and
// a leak burns CPU in the collector. So the likeliest root comes first.
var faults = [faultCount]fault{
	{cause: CrashLoop, evident: (*inquiry).keepsRestarting, lasts: atOnce, pages: true},
	{cause: Deadlock, evident: (*inquiry).reportsDeadlock, lasts: atOnce, pages: true},
	{cause: SlowDependency, evident: (*inquiry).callsAreSlow, lasts: aWhile},
	{cause: PoolExhaustion, evident: (*inquiry).connectionsAreUsedUp, lasts: briefly, pages: true},
	{cause: Deadlock, evident: (*inquiry).threadsAreBlocked, lasts: aWhile, pages: true},
	{cause: CodeCacheFull, evident: (*inquiry).codeCacheIsFull, lasts: aWhile},
	{cause: ClassLeak, stock: &stock{signal: signals.Metaspace, resource: "metaspace", isResident: true}},
	{cause: HeapLeak, stock: &stock{signal: signals.LiveSet, resource: "heap", reserve: 0.03}},
	{cause: GCPressure, evident: (*inquiry).heapStaysFull, lasts: briefly, symptom: true},
	{cause: GCPressure, evident: (*inquiry).collectorLabours, lasts: long, symptom: true},
	{cause: Deadlock, evident: (*inquiry).threadsGetStuck, lasts: aWhile, pages: true},
	{cause: Slowdown, evident: (*inquiry).requestsCostMore, lasts: long},
	{cause: CPUSpin, evident: (*inquiry).cpuIsBurnt, lasts: long},
	{cause: PoolExhaustion, stock: &stock{signal: signals.Connections, resource: "connections"}},
	{cause: Unknown, evident: (*inquiry).threadsPileUp, lasts: briefly, symptom: true},
	{cause: ThreadLeak, stock: &stock{signal: signals.Threads, resource: "threads"}},
	{cause: FileLeak, stock: &stock{signal: signals.OpenFiles, resource: "file_descriptors"}},
	{cause: NativeLeak, stock: &stock{signal: signals.Direct, resource: "direct_memory", isResident: true}},
	{cause: NativeLeak, stock: &stock{signal: signals.Native, resource: "container_memory", isResident: true}},
	{cause: MemoryLeak, stock: &stock{signal: signals.Memory, resource: "container_memory", ofContainer: true}},
	{cause: MemoryLimit, stock: &stock{signal: signals.Memory, resource: "container_memory"}, symptom: true},
	{cause: MemoryLimit, evident: (*inquiry).memoryIsAtItsLimit, lasts: briefly, symptom: true},
	{cause: CPUSaturation, evident: (*inquiry).cpuIsAtItsLimit, lasts: long, symptom: true},
	{cause: Stalled, evident: (*inquiry).workIsNotFinished, lasts: aWhile, pages: true, symptom: true},
	{cause: Stalled, evident: (*inquiry).workSeemsToStop, lasts: aWhile, symptom: true},
	{cause: SlowDependency, evident: (*inquiry).requestsWait, lasts: aWhile, symptom: true},
	{cause: PoolExhaustion, evident: (*inquiry).workersAreUsedUp, lasts: aWhile, pages: true, symptom: true},
	{cause: Errors, evident: (*inquiry).requestsFail, lasts: long, symptom: true},
	{cause: Unknown, evident: (*inquiry).customSeriesAreOff, lasts: briefly, symptom: true},
}
