// Package hsperf reads the performance counters that HotSpot keeps in its
// hsperfdata file, and translates them to the names of its MXBeans.
//
// The file belongs to another process, which may rewrite or truncate it at any
// moment. So it is copied rather than mapped, and every offset is checked.
package hsperf

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
)

var (
	// ErrCorrupt means that the file is not, or is no longer, valid.
	ErrCorrupt = errors.New("corrupt hsperfdata")
	// ErrStarting means that the JVM has not yet filled the file in.
	ErrStarting = errors.New("the JVM is still starting")
)

// The file is a prologue and then entries. Only the magic is always big-endian.
//
//	prologue: magic u32, little_endian u8, major u8, minor u8, accessible u8,
//	          used u32, overflow u32, modified u64, first_entry u32, entries u32
//	entry:    length u32, name_offset u32, vector_length u32, type u8, flags u8,
//	          units u8, variability u8, data_offset u32, name, data
const (
	magic           = 0xcafec0c0
	majorVersion    = 2
	prologueSize    = 32
	entryHeaderSize = 20
	// maxSize is the largest -XX:PerfDataMemorySize that HotSpot accepts.
	maxSize = 2 << 20
)

type prologue struct {
	order      binary.ByteOrder
	used       int // bytes of the file that hold entries
	firstEntry int
	entries    int
}

func parsePrologue(data []byte) (prologue, error) {
	if len(data) < prologueSize {
		return prologue{}, fmt.Errorf("%w: no prologue", ErrCorrupt)
	}
	switch found := binary.BigEndian.Uint32(data); {
	case found != magic:
		return prologue{}, fmt.Errorf("%w: wrong magic number", ErrCorrupt)
	case data[5] != majorVersion:
		return prologue{}, fmt.Errorf("%w: format version %d", ErrCorrupt, data[5])
	case data[7] == 0:
		return prologue{}, ErrStarting
	}

	var order binary.ByteOrder = binary.BigEndian
	if data[4] == 1 {
		order = binary.LittleEndian
	}
	p := prologue{order, size(order, data[8:]), size(order, data[24:]), size(order, data[28:])}
	if p.firstEntry < prologueSize || p.firstEntry > p.used || p.used > maxSize {
		return prologue{}, fmt.Errorf("%w: impossible size", ErrCorrupt)
	}
	return p, nil
}

// size decodes an offset or length. Capping it keeps sums of sizes from overflowing.
func size(order binary.ByteOrder, data []byte) int {
	return int(min(order.Uint32(data), maxSize+1))
}

// counters holds views of each counter's bytes, so reading the file into the
// same buffer again refreshes them all with no parsing.
type counters struct {
	order   binary.ByteOrder
	numbers map[string][]byte
	texts   map[string][]byte
}

func parseCounters(p prologue, data []byte) (counters, error) {
	c := counters{order: p.order, numbers: map[string][]byte{}, texts: map[string][]byte{}}
	rest := data[p.firstEntry:]
	for i := range p.entries {
		if len(rest) < entryHeaderSize {
			return counters{}, fmt.Errorf("%w: entry %d is missing", ErrCorrupt, i)
		}
		length, nameAt, dataAt := size(p.order, rest), size(p.order, rest[4:]), size(p.order, rest[16:])
		if nameAt < entryHeaderSize || nameAt > dataAt || dataAt > length || length > len(rest) {
			return counters{}, fmt.Errorf("%w: entry %d is out of bounds", ErrCorrupt, i)
		}
		name, value := cString(rest[nameAt:dataAt]), rest[dataAt:length]
		switch dataType := rest[12]; {
		case dataType == 'J' && len(value) >= 8:
			c.numbers[name] = value
		case dataType == 'B':
			c.texts[name] = value
		}
		rest = rest[length:]
	}
	return c, nil
}

func (c counters) has(name string) bool { return c.numbers[name] != nil }

// number returns 0 for a counter that is absent or, as none should be, negative.
func (c counters) number(name string) int64 {
	if value := c.numbers[name]; value != nil {
		return max(0, int64(c.order.Uint64(value)))
	}
	return 0
}

func (c counters) text(name string) string { return cString(c.texts[name]) }

func cString(data []byte) string {
	text, _, _ := bytes.Cut(data, []byte{0})
	return string(text)
}
