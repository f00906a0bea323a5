// Package hsperftest builds hsperfdata files for tests.
package hsperftest

import (
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
)

// MiB is the unit of the sizes in G1.
const MiB = 1 << 20

// Counters maps a counter's name to an int or a string.
type Counters map[string]any

// Base returns the counters that every JVM has, with none about the heap.
func Base() Counters {
	return Counters{
		"sun.os.hrt.frequency": 1_000_000_000, "java.threads.live": 18,
		"java.cls.loadedClasses": 600, "java.cls.sharedLoadedClasses": 1000,
		"java.cls.unloadedClasses": 15, "java.cls.sharedUnloadedClasses": 5,
	}
}

// G1 returns the counters of a JVM after seven young collections.
func G1() Counters {
	const padding = 8
	return Base().With(Counters{"sun.gc.policy.name": "GarbageFirst"}).
		Space("generation.0.space.0", 4*MiB, 15*MiB+padding, 128*MiB+padding).
		Space("generation.0.space.1", 0, padding, padding).
		Space("generation.0.space.2", 1*MiB, 2*MiB+padding, 128*MiB+padding).
		Space("generation.1.space.0", 9*MiB, 18*MiB+padding, 128*MiB+padding).
		Space("metaspace", 3*MiB, 4*MiB, 1088*MiB).
		Space("compressedclassspace", 1*MiB, 2*MiB, 1024*MiB).
		Collector(0, "G1 young collection pauses", 7, 250).
		Collector(1, "G1 full collection pauses", 0, 0).
		Collector(2, "G1 concurrent cycle pauses", 0, 0)
}

// With returns a copy with these counters added or replaced.
func (c Counters) With(changes Counters) Counters {
	changed := maps.Clone(c)
	maps.Copy(changed, changes)
	return changed
}

// Space returns a copy with the sizes of sun.gc.NAME set.
func (c Counters) Space(name string, used, capacity, maxCapacity int) Counters {
	prefix := "sun.gc." + name
	return c.With(Counters{prefix + ".used": used, prefix + ".capacity": capacity, prefix + ".maxCapacity": maxCapacity})
}

// Collector returns a copy with a collector's totals set.
func (c Counters) Collector(index int, name string, count, milliseconds int64) Counters {
	prefix := fmt.Sprint("sun.gc.collector.", index)
	return c.With(Counters{
		prefix + ".name": name, prefix + ".invocations": int(count), prefix + ".time": int(milliseconds * 1e6),
		prefix + ".lastEntryTime": 0, prefix + ".lastExitTime": 0,
	})
}

// Bytes encodes the counters as a little-endian machine would.
func (c Counters) Bytes() []byte { return c.Encode(binary.LittleEndian) }

// Encode encodes the counters in the given byte order.
func (c Counters) Encode(order binary.AppendByteOrder) []byte {
	const prologueSize = 32
	var entries []byte
	for _, name := range slices.Sorted(maps.Keys(c)) {
		entries = appendEntry(entries, order, name, c[name])
	}
	littleEndian := order.AppendUint16(nil, 1)[0]
	file := []byte{0xca, 0xfe, 0xc0, 0xc0, littleEndian, 2, 0, 1}
	file = order.AppendUint32(file, uint32(prologueSize+len(entries)))
	file = append(file, make([]byte, 12)...) // overflow and time of modification
	file = order.AppendUint32(file, prologueSize)
	file = order.AppendUint32(file, uint32(len(c)))
	return append(file, entries...)
}

func appendEntry(file []byte, order binary.AppendByteOrder, name string, value any) []byte {
	const headerSize = 20
	var (
		data         []byte
		dataType     byte
		vectorLength int
	)
	if text, ok := value.(string); ok {
		data, dataType, vectorLength = terminated(text), 'B', len(text)+1
	} else {
		data, dataType = order.AppendUint64(nil, uint64(value.(int))), 'J'
	}
	dataOffset := headerSize + len(terminated(name))
	file = order.AppendUint32(file, uint32(dataOffset+len(data)))
	file = order.AppendUint32(file, headerSize)
	file = order.AppendUint32(file, uint32(vectorLength))
	file = append(file, dataType, 0, 0, 0)
	file = order.AppendUint32(file, uint32(dataOffset))
	return slices.Concat(file, terminated(name), data)
}

func terminated(text string) []byte { return append([]byte(text), 0) }
