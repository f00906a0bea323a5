package process

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var perfDataOff = regexp.MustCompile(`-XX:(-UsePerfData|\+PerfDisableSharedMem)`)

// whyNoPerfData explains a JVM that maps no hsperfdata file. HotSpot names the
// file's directory after its user, and silently does without if that has no name.
func (j *procJVM) whyNoPerfData() error {
	args, _ := j.proc.CmdLine()
	environ, _ := j.proc.Environ()
	uid, known := j.uidInOwnNamespace()
	if !known || slices.ContainsFunc(slices.Concat(args, environ), perfDataOff.MatchString) {
		return ErrNoPerfData
	}
	passwd, err := j.root.ReadFile("/etc/passwd")
	if (err != nil && !errors.Is(err, fs.ErrNotExist)) || hasEntry(passwd, uid) {
		return ErrNoPerfData
	}
	return fmt.Errorf("user ID %d: %w", uid, ErrNoPasswdEntry)
}

func hasEntry(passwd []byte, uid uint64) bool {
	for line := range strings.Lines(string(passwd)) {
		if fields := strings.Split(line, ":"); len(fields) > 2 && fields[2] == fmt.Sprint(uid) {
			return true
		}
	}
	return false
}

// uidInOwnNamespace returns the effective user ID that the JVM believes it has,
// which in a rootless container is not the one that others see.
func (j *procJVM) uidInOwnNamespace() (uid uint64, known bool) {
	status, err := j.proc.NewStatus()
	if err != nil {
		return 0, false
	}
	uid = status.UIDs[1]
	theirs, err := os.ReadFile(filepath.Join(filepath.Dir(string(j.root)), "uid_map"))
	// Read from within the same namespace, the map is relative to the parent's.
	if ours, _ := os.ReadFile("/proc/self/uid_map"); err != nil || bytes.Equal(ours, theirs) {
		return uid, true
	}
	for line := range strings.Lines(string(theirs)) {
		var inside, outside, count uint64
		if _, err := fmt.Sscan(line, &inside, &outside, &count); err == nil && outside <= uid && uid-outside < count {
			return inside + uid - outside, true
		}
	}
	return 0, false
}
