package cgroup

import (
	"bytes"
	"os"
	"strconv"

	"github.com/foreshock/foreshock/receiver/foreshockjvmreceiver/internal/confine"
	"github.com/foreshock/foreshock/receiver/foreshockjvmreceiver/internal/process"
)

// Unknown stands for a figure that cannot be read, or a limit that is not set.
const Unknown = -1

// noMemoryLimit is below the number, just under 2^63, that v1 shows for no limit.
const noMemoryLimit = 1 << 62

// Usage is what a group has consumed. Any figure may be Unknown.
type Usage struct {
	CPUNanoseconds   int64
	WorkingSetBytes  int64 // memory less the page cache that is first to go, as the kubelet counts it
	ResidentBytes    int64 // memory that no file backs, so without any page cache
	Periods          int64
	ThrottledPeriods int64
}

// Limits are what a group may consume. Any may be Unknown.
type Limits struct {
	CPUs        float64
	MemoryBytes int64
	Tasks       int64 // processes and threads
}

// Group reads a process's cgroup. It keeps the files of Usage open, which
// spares every reading the walk to them.
type Group struct {
	cpu, memory, pids directory
	// These are nil where the controller is missing or not dedicated.
	cpuStat, cpuUsage, memoryUsage, memoryStat *os.File
	buffer                                     [8 << 10]byte
}

// Open finds the process's cgroup through its own mounts or else under the
// host's root. What it cannot find reads as Unknown.
func Open(p process.Details, host confine.Root) *Group {
	g := &Group{cpu: locate("cpu", p, host), memory: locate("memory", p, host), pids: locate("pids", p, host)}
	if g.cpu.dedicated {
		g.cpuStat = g.cpu.open("cpu.stat")
	}
	if accounting := locate("cpuacct", p, host); accounting.dedicated && !accounting.v2 {
		g.cpuUsage = accounting.open("cpuacct.usage")
	}
	if g.memory.dedicated {
		g.memoryUsage = g.memory.open(g.memory.either("memory.usage_in_bytes", "memory.current"))
		g.memoryStat = g.memory.open("memory.stat")
	}
	return g
}

// Close releases the group's files.
func (g *Group) Close() {
	for _, file := range []*os.File{g.cpuStat, g.cpuUsage, g.memoryUsage, g.memoryStat} {
		if file != nil {
			file.Close()
		}
	}
}

// Dedicated reports whether the group was made for a container or a service,
// and is not the root or a login session.
func (g *Group) Dedicated() bool { return g.cpu.dedicated || g.memory.dedicated || g.cpuUsage != nil }

// Usage returns what a dedicated group has consumed.
func (g *Group) Usage() Usage {
	stat := g.read(g.cpuStat)
	usage := Usage{Periods: field(stat, "nr_periods"), ThrottledPeriods: field(stat, "nr_throttled"), WorkingSetBytes: Unknown, ResidentBytes: Unknown}
	if microseconds := field(stat, "usage_usec"); microseconds != Unknown {
		usage.CPUNanoseconds = microseconds * 1000
	} else {
		usage.CPUNanoseconds = number(g.read(g.cpuUsage))
	}

	total := number(g.read(g.memoryUsage))
	stat = g.read(g.memoryStat)
	inactive := field(stat, g.memory.either("total_inactive_file", "inactive_file"))
	if total != Unknown && inactive != Unknown {
		usage.WorkingSetBytes = max(0, total-inactive)
	}
	if anonymous := field(stat, g.memory.either("total_rss", "anon")); anonymous != Unknown {
		// ZGC keeps its heap in shared memory.
		usage.ResidentBytes = anonymous + max(0, field(stat, g.memory.either("total_shmem", "shmem")))
	}
	return usage
}

// Limits returns the limits of a dedicated group.
func (g *Group) Limits() Limits {
	limits := Limits{CPUs: Unknown, MemoryBytes: Unknown, Tasks: Unknown}
	if g.pids.dedicated {
		limits.Tasks = number(g.readOnce(g.pids, "pids.max"))
	}
	if g.cpu.dedicated {
		limits.CPUs = g.CPUQuota()
	}
	if g.memory.dedicated {
		limit := number(g.readOnce(g.memory, g.memory.either("memory.limit_in_bytes", "memory.max")))
		if limit < noMemoryLimit {
			limits.MemoryBytes = limit
		}
	}
	return limits
}

// CPUQuota returns the group's quota in cores, whoever shares it, or Unknown.
func (g *Group) CPUQuota() float64 {
	var quota, period int64
	if g.cpu.v2 {
		first, second, _ := bytes.Cut(g.readOnce(g.cpu, "cpu.max"), []byte(" "))
		quota, period = number(first), number(second)
	} else {
		quota, period = number(g.readOnce(g.cpu, "cpu.cfs_quota_us")), number(g.readOnce(g.cpu, "cpu.cfs_period_us"))
	}
	if quota <= 0 || period <= 0 {
		return Unknown
	}
	return float64(quota) / float64(period)
}

func (d directory) either(v1, v2 string) string {
	if d.v2 {
		return v2
	}
	return v1
}

// read returns the file's text, valid until the next read, or nothing.
func (g *Group) read(file *os.File) []byte {
	if file == nil {
		return nil
	}
	n, _ := file.ReadAt(g.buffer[:], 0) // the file is shorter than the buffer, so there is always an error
	return g.buffer[:n]
}

func (g *Group) readOnce(d directory, name string) []byte {
	file := d.open(name)
	if file == nil {
		return nil
	}
	defer file.Close()
	return g.read(file)
}

// field returns the number after a key in a table of "key number" lines.
func field(table []byte, key string) int64 {
	for line := range bytes.Lines(table) {
		if name, value, _ := bytes.Cut(line, []byte(" ")); string(name) == key {
			return number(value)
		}
	}
	return Unknown
}

// number returns Unknown for "max", "-1" and anything else that is not a count.
func number(text []byte) int64 {
	n, err := strconv.ParseInt(string(bytes.TrimSpace(text)), 10, 64)
	if err != nil || n < 0 {
		return Unknown
	}
	return n
}
