package process

import (
	"path"
	"slices"

	"github.com/prometheus/procfs"
)

const (
	// maxRest is the most searches for which a process is left alone.
	maxRest = 32
	// loadingLooks is how many looks a program gets in which to load a JVM.
	loadingLooks = 4
	// minJVMThreads is fewer threads than any running JVM has.
	minJVMThreads = 6
)

// shells often turn into a JVM late in life, as an entry-point script does that
// waits for a database. They are looked at in every search.
var shells = []string{"sh", "bash", "dash", "ash", "busybox"}

// ProcFinder searches a Linux proc file system. A search costs little more
// than listing it, because it looks at old acquaintances less and less often.
type ProcFinder struct {
	fs     procfs.FS
	dir    string
	search int
	known  map[int]*acquaintance
}

type acquaintance struct {
	startTicks uint64
	name       string
	isShell    bool
	isJVM      bool
	looks      int
	nextLook   int // the search at which it is due
	lastListed int
}

// NewProcFinder returns a finder for the proc file system mounted at dir.
func NewProcFinder(dir string) (*ProcFinder, error) {
	fs, err := procfs.NewFS(dir)
	if err != nil {
		return nil, err
	}
	return &ProcFinder{fs: fs, dir: dir, known: map[int]*acquaintance{}}, nil
}

// NewJVMs returns the JVMs that no earlier call has returned.
func (f *ProcFinder) NewJVMs() ([]JVM, error) {
	procs, err := f.fs.AllProcs()
	if err != nil {
		return nil, err
	}
	f.search++
	var found []JVM
	for _, proc := range procs {
		a := f.known[proc.PID]
		if a == nil {
			a = &acquaintance{}
			f.known[proc.PID] = a
		}
		a.lastListed = f.search
		if a.nextLook > f.search {
			continue
		}
		if jvm := f.look(proc, a); jvm != nil {
			found = append(found, jvm)
		}
	}
	for pid, a := range f.known {
		if a.lastListed != f.search {
			delete(f.known, pid)
		}
	}
	return found, nil
}

// look returns the process if it has become a JVM since the last look.
func (f *ProcFinder) look(proc procfs.Proc, a *acquaintance) JVM {
	stat, err := proc.Stat()
	if err != nil {
		return nil
	}
	if stat.Starttime != a.startTicks || (stat.Comm != a.name && !a.isJVM) {
		*a = acquaintance{startTicks: stat.Starttime, name: stat.Comm, isShell: isShell(proc), lastListed: f.search}
	}
	if a.isJVM {
		return nil
	}

	a.looks++
	// A "java" with one thread is a script of that name. Other names may be
	// launchers of their own, as jsvc and jpackage are.
	if (stat.Comm == "java" && stat.NumThreads > 1) ||
		(stat.NumThreads >= minJVMThreads && a.looks <= loadingLooks && hasLoadedJVM(proc)) {
		jvm, err := f.newJVM(proc, stat)
		if err != nil {
			return nil
		}
		a.isJVM = true
		return jvm
	}
	if !a.isShell {
		a.nextLook = f.search + min(a.looks*a.looks, maxRest)
	}
	return nil
}

// isShell goes by the executable, because a script's process has the script's name.
func isShell(proc procfs.Proc) bool {
	executable, err := proc.Executable()
	return err == nil && slices.Contains(shells, path.Base(executable))
}

func hasLoadedJVM(proc procfs.Proc) bool {
	mappings, err := proc.ProcMaps()
	return err == nil && hasLibrary(mappings, "libjvm.so")
}
