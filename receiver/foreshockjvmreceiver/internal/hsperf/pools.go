package hsperf

// Unknown stands for a size that the file does not give, or a limit that is not set.
const Unknown = -1

// Pool is a memory pool as MemoryPoolMXBean would describe it, in bytes.
type Pool struct {
	Name                   string
	Heap                   bool
	Used, Committed, Limit int64
}

// LimitWithin returns the pool's limit under -XX:MaxMetaspaceSize, which the
// counters do not show and which covers the class space too. 0 means not set.
func (p Pool) LimitWithin(maxMetaspace int64) int64 {
	if !p.Heap && maxMetaspace > 0 && (p.Limit == Unknown || p.Limit > maxMetaspace) {
		return maxMetaspace
	}
	return p.Limit
}

// space names the counters of one area of memory.
type space struct{ used, capacity, maxCapacity string }

var (
	youngGeneration = spaceAt("sun.gc.generation.0")
	edenSpace       = spaceAt("sun.gc.generation.0.space.0")
	survivorSpace0  = spaceAt("sun.gc.generation.0.space.1")
	survivorSpace1  = spaceAt("sun.gc.generation.0.space.2")
	oldGeneration   = spaceAt("sun.gc.generation.1")
	oldSpace        = spaceAt("sun.gc.generation.1.space.0")
	metaspace       = spaceAt("sun.gc.metaspace")
	classSpace      = spaceAt("sun.gc.compressedclassspace")
)

func spaceAt(prefix string) space {
	return space{prefix + ".used", prefix + ".capacity", prefix + ".maxCapacity"}
}

func (c counters) heapPool(name string, s space) Pool {
	return Pool{Name: name, Heap: true, Used: c.number(s.used), Committed: c.capacity(s.capacity), Limit: c.capacity(s.maxCapacity)}
}

// capacity drops the few bytes that G1 adds to spare jstat a division by zero.
func (c counters) capacity(name string) int64 { return c.number(name) &^ 0xff }

func g1Pools(c counters) []Pool {
	eden, survivor := c.heapPool("G1 Eden Space", edenSpace), c.heapPool("G1 Survivor Space", survivorSpace1)
	eden.Limit, survivor.Limit = Unknown, Unknown
	return []Pool{eden, survivor, c.heapPool("G1 Old Gen", oldSpace)}
}

// copyingPools describes a young generation with two survivor spaces, of which
// the MXBean shows the one in use.
func copyingPools(youngPrefix, oldName string) func(counters) []Pool {
	edenName, survivorName := youngPrefix+"Eden Space", youngPrefix+"Survivor Space"
	return func(c counters) []Pool {
		eden := c.heapPool(edenName, edenSpace)
		// JDK 25 dropped the thread that sampled eden along with this clock.
		// What is left is eden just after a collection: always empty.
		if !c.has("sun.os.hrt.ticks") {
			eden.Used = Unknown
		}
		inUse := survivorSpace0
		if c.number(survivorSpace1.used) > c.number(survivorSpace0.used) {
			inUse = survivorSpace1
		}
		return []Pool{eden, c.heapPool(survivorName, inUse), c.heapPool(oldName, oldSpace)}
	}
}

var parallelSpaces = copyingPools("PS ", "PS Old Gen")

// parallelPools has limits that move, as the survivor spaces are resized at eden's expense.
func parallelPools(c counters) []Pool {
	pools := parallelSpaces(c)
	eden, survivor := &pools[0], &pools[1]
	eden.Limit = c.number(youngGeneration.maxCapacity) - c.number(survivorSpace0.capacity) - c.number(survivorSpace1.capacity)
	survivor.Limit = survivor.Committed
	return pools
}

func generationalZPools(c counters) []Pool {
	return []Pool{c.heapPool("ZGC Young Generation", edenSpace), c.heapPool("ZGC Old Generation", oldSpace)}
}

func onePool(name string) func(counters) []Pool {
	return func(c counters) []Pool {
		pool := c.heapPool(name, oldSpace)
		pool.Committed = c.number(oldGeneration.capacity) // Shenandoah's space claims the whole heap
		return []Pool{pool}
	}
}

// metaspacePools returns nothing before the first collection, which is when
// HotSpot first updates these counters.
func metaspacePools(c counters) []Pool {
	if !c.hasCollected() {
		return nil
	}
	pools := make([]Pool, 0, 2)
	if used := c.number(metaspace.used); used > 0 {
		// Its maxCapacity is reserved address space, which grows on demand.
		pools = append(pools, Pool{Name: "Metaspace", Used: used, Committed: c.number(metaspace.capacity), Limit: Unknown})
	}
	if used := c.number(classSpace.used); used > 0 {
		pools = append(pools, Pool{
			Name: "Compressed Class Space", Used: used,
			Committed: c.number(classSpace.capacity), Limit: c.number(classSpace.maxCapacity),
		})
	}
	return pools
}
