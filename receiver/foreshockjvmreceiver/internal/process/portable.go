package process

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"time"

	gopsutil "github.com/shirou/gopsutil/v4/process"

	"github.com/foreshock/foreshock/receiver/foreshockjvmreceiver/internal/confine"
)

// TempFinder finds JVMs by their hsperfdata files, for systems such as macOS
// that have no proc file system. It cannot see a JVM that has no such file.
type TempFinder struct {
	dir   string
	known map[run]bool
}

type run struct {
	pid           int32
	startedMillis int64
}

// NewTempFinder returns a finder for the JVMs whose temporary directory is dir.
func NewTempFinder(dir string) *TempFinder { return &TempFinder{dir: dir} }

// NewJVMs returns the JVMs that no earlier call has returned.
func (f *TempFinder) NewJVMs() ([]JVM, error) {
	files, err := fs.Glob(os.DirFS(f.dir), "hsperfdata_*/*")
	if err != nil {
		return nil, err
	}
	var found []JVM
	running := map[run]bool{}
	for _, file := range files {
		jvm, ok := f.writerOf(file)
		if !ok {
			continue
		}
		if !f.known[jvm.run] && !running[jvm.run] {
			found = append(found, jvm)
		}
		running[jvm.run] = true
	}
	f.known = running
	return found, nil
}

func (f *TempFinder) writerOf(file string) (*tempJVM, bool) {
	pid, err := strconv.ParseInt(filepath.Base(file), 10, 32)
	if err != nil {
		return nil, false
	}
	proc := &gopsutil.Process{Pid: int32(pid)}
	started, err := proc.CreateTime()
	if err != nil {
		return nil, false
	}
	// A file that is older than the process was left by an earlier holder of
	// the pid. The second is for file systems that round times down.
	info, err := os.Lstat(filepath.Join(f.dir, file))
	if err != nil || info.ModTime().Add(time.Second).Before(time.UnixMilli(started)) {
		return nil, false
	}
	return &tempJVM{run: run{proc.Pid, started}, proc: proc, dir: confine.Root(f.dir), file: file}, true
}

type tempJVM struct {
	run
	proc *gopsutil.Process
	dir  confine.Root
	file string
}

func (j *tempJVM) PID() int                        { return int(j.pid) }
func (j *tempJVM) Started() time.Time              { return time.UnixMilli(j.startedMillis) }
func (j *tempJVM) OpenPerfData() (*os.File, error) { return j.dir.Open(j.file) }
func (j *tempJVM) Limits() Limits                  { return Limits{CPUs: int64(runtime.NumCPU())} }

func (j *tempJVM) Usage() (Usage, error) {
	if running, _ := j.proc.IsRunning(); !running {
		return Usage{}, ErrGone
	}
	times, err := j.proc.Times()
	if err != nil {
		return Usage{}, err
	}
	usage := Usage{CPUSeconds: times.User + times.System}
	if memory, err := j.proc.MemoryInfo(); err == nil {
		usage.ResidentBytes = int64(memory.RSS)
	}
	if files, err := j.proc.NumFDs(); err == nil {
		usage.OpenFiles = int64(files)
	}
	return usage, nil
}

func (j *tempJVM) Details() Details {
	// Errors are dropped: whatever can be read helps to name the JVM.
	d := Details{Root: "/"}
	d.Args, _ = j.proc.CmdlineSlice()
	d.Dir, _ = j.proc.Cwd()
	environ, _ := j.proc.Environ()
	d.Env = parseEnviron(environ)
	return d
}
