package process

import (
	"errors"
	"io/fs"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/prometheus/procfs"

	"github.com/foreshock/foreshock/receiver/foreshockjvmreceiver/internal/confine"
)

const (
	// tick is the unit of times in /proc, on every architecture that Go supports.
	tick = 10 * time.Millisecond
	// filesPerReading spreads the cost of counting many open files, which
	// before Linux 6.2 means listing them, over several readings.
	filesPerReading = 1000
	maxAncestors    = 8
)

// procJVM is a JVM seen through a proc file system.
type procJVM struct {
	fs         procfs.FS
	proc       procfs.Proc
	root       confine.Root
	startTicks uint64
	started    time.Time
	onlineCPUs int

	openFiles    int
	untilRecount int
}

func (f *ProcFinder) newJVM(proc procfs.Proc, stat procfs.ProcStat) (*procJVM, error) {
	machine, err := f.fs.Stat()
	if err != nil {
		return nil, err
	}
	return &procJVM{
		fs:         f.fs,
		proc:       proc,
		root:       confine.Root(filepath.Join(f.dir, strconv.Itoa(proc.PID), "root")),
		startTicks: stat.Starttime,
		started:    time.Unix(int64(machine.BootTime), 0).Add(time.Duration(stat.Starttime) * tick),
		onlineCPUs: len(machine.CPU),
	}, nil
}

func (j *procJVM) PID() int           { return j.proc.PID }
func (j *procJVM) Started() time.Time { return j.started }

func (j *procJVM) Usage() (Usage, error) {
	stat, err := j.proc.Stat()
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ESRCH):
		return Usage{}, ErrGone
	case err != nil:
		return Usage{}, err
	case stat.Starttime != j.startTicks, stat.State == "Z":
		return Usage{}, ErrGone
	}
	if j.untilRecount--; j.untilRecount < 0 {
		j.openFiles, _ = j.proc.FileDescriptorsLen() // 0 is unknown
		j.untilRecount = j.openFiles / filesPerReading
	}
	usage := Usage{CPUSeconds: stat.CPUTime(), ResidentBytes: int64(stat.ResidentMemory()), OpenFiles: int64(j.openFiles)}
	// Mapped files, such as a search index, are page cache, and would pass for a leak.
	if status, err := j.proc.NewStatus(); err == nil {
		usage.ResidentBytes = max(0, usage.ResidentBytes-int64(status.RssFile))
	}
	return usage, nil
}

func (j *procJVM) Limits() Limits {
	var limits Limits
	if status, err := j.proc.NewStatus(); err == nil {
		// The affinity mask also covers processors that could be plugged in.
		limits.CPUs = int64(min(len(status.CpusAllowedList), j.onlineCPUs))
	}
	if rlimits, err := j.proc.Limits(); err == nil && rlimits.OpenFiles <= math.MaxInt64 {
		limits.OpenFiles = int64(rlimits.OpenFiles)
	}
	return limits
}

func (j *procJVM) Details() Details {
	// Errors are dropped: whatever can be read helps to name the JVM.
	d := Details{Root: j.root}
	d.Args, _ = j.proc.CmdLine()
	d.Dir, _ = j.proc.Cwd()
	d.Cgroups, _ = j.proc.Cgroups()
	d.Mounts, _ = j.proc.MountInfo()
	environ, _ := j.proc.Environ()
	d.Env = parseEnviron(environ)
	d.Ancestors = j.ancestorsIn(d.Cgroups)
	return d
}

func (j *procJVM) ancestorsIn(cgroups []procfs.Cgroup) [][]string {
	var ancestors [][]string
	for proc := j.proc; len(ancestors) < maxAncestors; {
		stat, err := proc.Stat()
		if err != nil {
			break
		}
		if proc, err = j.fs.Proc(stat.PPID); err != nil {
			break
		}
		theirs, _ := proc.Cgroups()
		if !slices.EqualFunc(cgroups, theirs, func(a, b procfs.Cgroup) bool { return a.Path == b.Path }) {
			break
		}
		args, _ := proc.CmdLine()
		ancestors = append(ancestors, args)
	}
	return ancestors
}

func parseEnviron(environ []string) map[string]string {
	env := make(map[string]string, len(environ))
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		env[name] = value
	}
	return env
}
