package hsperf

import (
	"errors"
	"fmt"
	"io"
)

// Reading is the state of a JVM at one moment.
type Reading struct {
	Pools         []Pool
	Collectors    []Collector // those that have run
	Threads       int64
	Classes       int64 // loaded now
	ClassesLoaded int64 // ever loaded
}

// Reader takes readings from one JVM's file.
type Reader struct {
	file     io.ReaderAt
	data     []byte
	prologue prologue
	counters counters
	heap     heapKind
	finished [len(collectorCounters)]int64
}

// NewReader checks the file and finds its counters.
func NewReader(file io.ReaderAt) (*Reader, error) {
	r := &Reader{file: file, data: make([]byte, prologueSize)}
	if err := r.refresh(); err != nil {
		return nil, err
	}
	return r, nil
}

// Read takes a reading, normally with one system call.
func (r *Reader) Read() (Reading, error) {
	if err := r.refresh(); err != nil {
		return Reading{}, err
	}
	c := r.counters
	loaded := c.number("java.cls.loadedClasses") + c.number("java.cls.sharedLoadedClasses")
	unloaded := c.number("java.cls.unloadedClasses") + c.number("java.cls.sharedUnloadedClasses")
	return Reading{
		Pools:         append(r.heap.pools(c), metaspacePools(c)...),
		Collectors:    r.collectors(),
		Threads:       c.number("java.threads.live"),
		Classes:       loaded - unloaded,
		ClassesLoaded: loaded,
	}, nil
}

// Command returns the JVM's options, and its main class or jar with the
// arguments. HotSpot cuts each at 1,024 bytes. They may hold secrets.
func (r *Reader) Command() (options, command string) {
	return r.counters.text("java.rt.vmArgs"), r.counters.text("sun.rt.javaCommand")
}

// refresh copies the file, and parses it again only if entries have been added.
func (r *Reader) refresh() error {
	if err := r.fill(r.data); err != nil {
		return err
	}
	p, err := parsePrologue(r.data)
	if err != nil || p == r.prologue {
		return err
	}

	data := make([]byte, p.used)
	if err := r.fill(data); err != nil {
		return err
	}
	c, err := parseCounters(p, data)
	if err != nil {
		return err
	}
	if !c.has("java.threads.live") || c.number("sun.os.hrt.frequency") == 0 {
		return fmt.Errorf("%w: basic counters are missing", ErrCorrupt)
	}
	r.data, r.prologue, r.counters, r.heap = data, p, c, recognizeHeap(c)
	return nil
}

func (r *Reader) fill(data []byte) error {
	n, err := r.file.ReadAt(data, 0)
	switch {
	case n == len(data):
		return nil
	case errors.Is(err, io.EOF):
		return fmt.Errorf("%w: truncated", ErrCorrupt)
	default:
		return err
	}
}
