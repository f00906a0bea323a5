package cgroup

import (
	"os"
	"path"
	"slices"
	"strings"

	"github.com/prometheus/procfs"

	"github.com/foreshock/foreshock/receiver/foreshockjvmreceiver/internal/confine"
	"github.com/foreshock/foreshock/receiver/foreshockjvmreceiver/internal/process"
)

// directory is one controller's directory for a process.
type directory struct {
	root confine.Root
	path string
	v2   bool
	// dedicated is true if it was made for the process's container or service.
	dedicated bool
}

// open returns nil if the file cannot be opened.
func (d directory) open(name string) *os.File {
	if d.root == "" {
		return nil
	}
	file, _ := d.root.Open(path.Join(d.path, name))
	return file
}

func (d directory) has(name string) bool {
	file := d.open(name)
	if file != nil {
		file.Close()
	}
	return file != nil
}

// locate finds a controller's directory, first among the process's own mounts.
// Those work from any cgroup namespace, so a sidecar needs no mount of the host.
func locate(controller string, p process.Details, host confine.Root) directory {
	cgroup, ok := entryFor(controller, p.Cgroups)
	if !ok {
		return directory{}
	}
	v2 := cgroup.HierarchyID == 0
	var candidates []directory
	for _, mount := range p.Mounts {
		_, mounted := mount.SuperOptions[controller]
		if (v2 && mount.FSType == "cgroup2") || (!v2 && mount.FSType == "cgroup" && mounted) {
			if rest, ok := below(mount.Root, cgroup.Path); ok {
				candidates = append(candidates, directory{root: p.Root, path: path.Join(mount.MountPoint, rest), v2: v2})
			}
		}
	}
	if rest, ok := below("/", cgroup.Path); ok {
		hierarchy := strings.Join(cgroup.Controllers, ",")
		candidates = append(candidates, directory{root: host, path: path.Join("sys/fs/cgroup", hierarchy, rest), v2: v2})
	}

	for _, d := range candidates {
		if d.has("cgroup.procs") {
			// A container that shares our cgroup namespace appears as "/".
			d.dedicated = ownerOfPath(cgroup.Path) != Owner{} || (cgroup.Path == "/" && p.Root == d.root && !d.isTrueRoot())
			return d
		}
	}
	return directory{}
}

// isTrueRoot tells the machine's root from a namespace's by files that the
// kernel puts only in the one, or only in the other.
func (d directory) isTrueRoot() bool {
	if d.v2 {
		return !d.has("cgroup.type")
	}
	return d.has("release_agent")
}

// entryFor prefers v1, because on a hybrid system the v2 tree has no controllers.
func entryFor(controller string, cgroups []procfs.Cgroup) (procfs.Cgroup, bool) {
	i := slices.IndexFunc(cgroups, func(c procfs.Cgroup) bool { return slices.Contains(c.Controllers, controller) })
	if i < 0 {
		i = slices.IndexFunc(cgroups, func(c procfs.Cgroup) bool { return c.HierarchyID == 0 })
	}
	if i < 0 {
		return procfs.Cgroup{}, false
	}
	return cgroups[i], true
}

// below returns the rest of a cgroup's path under a mount's root. Both begin
// with "/.." when they lie outside our namespace, so neither may be cleaned.
func below(mountRoot, cgroupPath string) (string, bool) {
	rest, ok := strings.CutPrefix(cgroupPath+"/", strings.TrimSuffix(mountRoot, "/")+"/")
	return rest, ok && !strings.HasPrefix(rest, "../")
}
