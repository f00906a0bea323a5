// Package process finds the JVMs among a machine's processes and says what the
// operating system knows about them.
package process

import (
	"errors"
	"os"
	"time"

	"github.com/prometheus/procfs"

	"github.com/foreshock/foreshock/receiver/foreshockjvmreceiver/internal/confine"
)

var (
	// ErrGone means that the process has ended, even if its pid is in use again.
	ErrGone = errors.New("the process has ended")
	// ErrNotHotSpot means that the process runs another kind of JVM.
	ErrNotHotSpot = errors.New("the process has not loaded HotSpot")
	// ErrNoPerfData means that the JVM keeps no hsperfdata file.
	ErrNoPerfData = errors.New("the JVM has no hsperfdata file")
	// ErrNoPasswdEntry means that it keeps none because its user ID has no name.
	ErrNoPasswdEntry = errors.New("the JVM's /etc/passwd has no entry for it, so it writes no hsperfdata file")
	// ErrPerfDataDeleted means that the file was removed while the JVM ran.
	ErrPerfDataDeleted = errors.New("the JVM's hsperfdata file was deleted")
)

// Finder looks for JVMs.
type Finder interface {
	// NewJVMs returns the JVMs that no earlier call has returned.
	NewJVMs() ([]JVM, error)
}

// JVM is one run of one process.
type JVM interface {
	PID() int
	Started() time.Time
	// OpenPerfData opens this run's hsperfdata file, never one that an earlier
	// holder of the pid left behind.
	OpenPerfData() (*os.File, error)
	// Usage is cheap enough for every reading. It returns ErrGone in the end.
	Usage() (Usage, error)
	Limits() Limits
	Details() Details
}

// Usage is what a process consumes. Zero means unknown, except for CPU time.
type Usage struct {
	CPUSeconds    float64
	ResidentBytes int64
	OpenFiles     int64
}

// Limits are what a process may consume, cgroups aside. Zero means unknown or unlimited.
type Limits struct {
	CPUs      int64
	OpenFiles int64
}

// Details say how and where a process was started. What may not be read is
// empty. Arguments and environment may hold secrets.
type Details struct {
	Args    []string
	Env     map[string]string
	Dir     string // the working directory, within Root
	Root    confine.Root
	Cgroups []procfs.Cgroup
	Mounts  []*procfs.MountInfo
	// Ancestors are the command lines of its parent, grandparent and so on, as
	// far as they share its cgroup.
	Ancestors [][]string
}
