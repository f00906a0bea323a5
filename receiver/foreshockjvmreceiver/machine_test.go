package foreshockjvmreceiver_test

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/foreshock/foreshock/internal/testkit/hsperftest"
	"github.com/foreshock/foreshock/receiver/foreshockjvmreceiver"
)

const mib = hsperftest.MiB

var bootTime = time.Unix(1_700_000_000, 0).UTC()

// files maps paths to contents.
type files map[string]string

// machine is a host's file system, with its /proc and /sys, in a directory.
type machine struct {
	t    testing.TB
	root string
}

func newMachine(t testing.TB) machine {
	m := machine{t, t.TempDir()}
	cpus := ""
	for cpu := range 8 {
		cpus += fmt.Sprintf("cpu%d 0 0 0 0 0 0 0 0 0 0\n", cpu)
	}
	m.write("", files{"etc/hostname": "node-1\n", "proc/stat": fmt.Sprintf("%sbtime %d\n", cpus, bootTime.Unix())})
	return m
}

func (m machine) config() *foreshockjvmreceiver.Config {
	config := fastConfig()
	config.RootPath = m.root
	return config
}

func (m machine) path(name string) string { return filepath.Join(m.root, name) }

func (m machine) write(dir string, contents files) {
	m.t.Helper()
	for name, content := range contents {
		path := m.path(filepath.Join(dir, name))
		require.NoError(m.t, os.MkdirAll(filepath.Dir(path), 0o755))
		require.NoError(m.t, os.WriteFile(path, []byte(content), 0o644))
	}
}

// proc describes a process. Its zero values make a healthy JVM on the host.
type proc struct {
	fileBytes int // of its resident set

	pid, innerPID, parent int
	uid                   int    // as the collector sees it
	uidMap                string // of its user namespace, if it has its own
	name, state           string
	threads               int
	startSecond           int // after boot
	executable            string
	command, env          string // words, separated by spaces
	dir                   string
	cgroup, mountinfo     string
	mapped                []string // files in its memory map
	counters              hsperftest.Counters
	root                  files
}

func (p proc) ownPID() int { return cmp.Or(p.innerPID, p.pid) }

// perfPath is the hsperfdata file, as the process sees it.
func (p proc) perfPath() string { return "/tmp/hsperfdata_app/" + strconv.Itoa(p.ownPID()) }

// inRoot returns the machine's name for one of the process's files.
func (p proc) inRoot(name string) string { return fmt.Sprintf("proc/%d/root%s", p.pid, name) }

func (p proc) tables() files {
	if p.mapped == nil {
		p.mapped = []string{"/jdk/lib/server/libjvm.so", p.perfPath()}
	}
	memoryMap := ""
	for _, file := range p.mapped {
		memoryMap += "7f0000000000-7f0000008000 rw-s 00000000 08:01 42 " + file + "\n"
	}
	words := func(text string) string { return strings.Join(strings.Fields(text), "\x00") + "\x00" }
	return files{
		// 12 s of user time, 0.5 s of system time and 200 MiB resident.
		"stat": fmt.Sprintf("%d (%s) %s %d 0 0 0 0 0 0 0 0 0 1200 50 0 0 20 0 %d 0 %d 0 %d%s\n",
			p.pid, cmp.Or(p.name, "java"), cmp.Or(p.state, "S"), p.parent, cmp.Or(p.threads, 30),
			100*p.startSecond, 200*mib/os.Getpagesize(), strings.Repeat(" 0", 28)),
		"status":    fmt.Sprintf("NSpid:\t%d\t%d\nCpus_allowed_list:\t0-127\nRssFile:\t%d kB\nUid:\t%[4]d\t%[4]d\t%[4]d\t%[4]d\n", p.pid, p.ownPID(), p.fileBytes>>10, p.uid),
		"limits":    "Limit  Soft Limit  Hard Limit  Units\nMax open files            4096                 8192                 files\n",
		"cmdline":   words(cmp.Or(p.command, "java -jar billing-1.4.2.jar")),
		"environ":   words(p.env),
		"cgroup":    cmp.Or(p.cgroup, "0::/user.slice/user-1000.slice/session-3.scope") + "\n",
		"mountinfo": p.mountinfo,
		"maps":      memoryMap,
		"fd/0":      "", "fd/1": "", "fd/2": "",
	}
}

// run makes a process appear at once, in place of any other with its pid.
func (m machine) run(p proc) proc {
	m.t.Helper()
	if p.counters == nil {
		p.counters = hsperftest.G1()
	}
	root := files{p.perfPath(): string(p.counters.Bytes()), "etc/passwd": "root:x:0:0::/root:/bin/sh\napp:x:1000:65532::/:\n"}
	maps.Copy(root, p.root)
	m.write("staging", p.tables())
	m.write("staging/root", root)
	if p.uidMap != "" {
		m.write("staging", files{"uid_map": p.uidMap})
	}
	require.NoError(m.t, os.Symlink(cmp.Or(p.dir, "/"), m.path("staging/cwd")))
	require.NoError(m.t, os.Symlink(cmp.Or(p.executable, "/jdk/bin/java"), m.path("staging/exe")))
	m.end(p)
	require.NoError(m.t, os.Rename(m.path("staging"), m.path(fmt.Sprint("proc/", p.pid))))
	return p
}

func (m machine) end(p proc) {
	m.t.Helper()
	require.NoError(m.t, os.RemoveAll(m.path("ended")))
	if err := os.Rename(m.path(fmt.Sprint("proc/", p.pid)), m.path("ended")); !os.IsNotExist(err) {
		require.NoError(m.t, err)
	}
}

// become changes a process's tables one at a time, its stat last.
func (m machine) become(p proc) {
	m.t.Helper()
	m.write("staging", p.tables())
	for _, name := range []string{"cmdline", "maps", "stat"} {
		require.NoError(m.t, os.Rename(m.path("staging/"+name), m.path(fmt.Sprintf("proc/%d/%s", p.pid, name))))
	}
	require.NoError(m.t, os.RemoveAll(m.path("staging")))
}

// overwrite changes a JVM's file in place, as the JVM does.
func (m machine) overwrite(p proc, counters hsperftest.Counters) {
	m.t.Helper()
	file, err := os.OpenFile(m.path(p.inRoot(p.perfPath())), os.O_WRONLY, 0)
	require.NoError(m.t, err)
	defer file.Close()
	_, err = file.Write(counters.Bytes())
	require.NoError(m.t, err)
}

// only returns what the receiver says about a machine's one JVM.
func only(t *testing.T, hostFiles files, procs ...proc) report {
	t.Helper()
	m := newMachine(t)
	m.write("", hostFiles)
	for _, p := range procs {
		m.run(p)
	}
	return start(t, m.config()).await(1)[0]
}

func attribute(reports []report, key string) []any {
	var values []any
	for _, r := range reports {
		values = append(values, r.resource[key])
	}
	return values
}
