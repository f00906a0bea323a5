package process

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/prometheus/procfs"
)

var perfDataPath = regexp.MustCompile(`^(.*/(hsperfdata_[^/]*/(\d+)))( \(deleted\))?$`)

// OpenPerfData takes the file's name from the JVM's memory map. That needs no
// guess at its user's name, and rules out files that earlier JVMs left behind.
func (j *procJVM) OpenPerfData() (*os.File, error) {
	mappings, err := j.proc.ProcMaps()
	if err != nil {
		return nil, err
	}
	if !hasLibrary(mappings, "libjvm.so") || hasLibrary(mappings, "libj9vm") {
		return nil, ErrNotHotSpot // OpenJ9 ships a libjvm.so too
	}
	ownPID := j.pidInOwnNamespace()
	for _, mapping := range mappings {
		match := perfDataPath.FindStringSubmatch(mapping.Pathname)
		// A monitoring tool also maps the files of the JVMs that it watches.
		if match == nil || !mapping.Perms.Write || (ownPID != "" && match[3] != ownPID) {
			continue
		}
		mapped, withinTmp, deleted := match[1], match[2], match[4] != ""
		if deleted {
			return nil, ErrPerfDataDeleted
		}
		file, err := j.root.Open(mapped)
		if errors.Is(err, fs.ErrNotExist) {
			// Under chroot and some overlay mounts, the map has the host's path.
			return j.root.Open(path.Join("tmp", withinTmp))
		}
		return file, err
	}
	return nil, j.whyNoPerfData()
}

// pidInOwnNamespace returns the pid that the JVM believes it has, or "" before Linux 4.1.
func (j *procJVM) pidInOwnNamespace() string {
	status, err := j.proc.NewStatus()
	if err != nil || len(status.NSpids) == 0 {
		return ""
	}
	return strconv.FormatUint(status.NSpids[len(status.NSpids)-1], 10)
}

func hasLibrary(mappings []*procfs.ProcMap, prefix string) bool {
	return slices.ContainsFunc(mappings, func(m *procfs.ProcMap) bool {
		return strings.HasPrefix(path.Base(m.Pathname), prefix)
	})
}
