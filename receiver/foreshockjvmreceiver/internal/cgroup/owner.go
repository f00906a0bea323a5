// Package cgroup says whose control group a process is in, and reads the
// group's usage and limits under cgroups v1 and v2.
package cgroup

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/prometheus/procfs"
)

var (
	// Runtimes differ: ID, docker-ID.scope, cri-containerd-ID.scope, SLICE:crio:ID.
	// Fargate's IDs are a task and a number.
	containerSegment = regexp.MustCompile(`(?:^|[-:])([0-9a-f]{64}|[0-9a-f]{32}-\d+)(?:\.scope)?$`)
	podSegment       = regexp.MustCompile(`pod([0-9a-f]{8}(?:[-_][0-9a-f]{4}){3}[-_][0-9a-f]{12})`)
)

// Owner is what a cgroup was made for. It is zero for the root, a login
// session and anything else that is not recognised.
type Owner struct {
	ContainerID string
	PodUID      string
	Unit        string // a systemd service, without ".service"
}

// OwnerOf reads the owner from the entries of /proc/PID/cgroup.
func OwnerOf(cgroups []procfs.Cgroup) Owner {
	// Under v1 the hierarchies may disagree: systemd puts a service in a
	// controller's tree only if it has accounting on.
	var owner Owner
	for _, cgroup := range cgroups {
		owner = cmp.Or(owner, ownerOfPath(cgroup.Path))
	}
	return owner
}

func ownerOfPath(cgroupPath string) Owner {
	var owner Owner
	for _, segment := range slices.Backward(strings.Split(cgroupPath, "/")) { // containers nest
		if match := containerSegment.FindStringSubmatch(segment); match != nil && !strings.Contains(segment, "conmon") {
			owner.ContainerID = match[1]
			break
		}
	}
	if match := podSegment.FindStringSubmatch(cgroupPath); match != nil {
		owner.PodUID = strings.ReplaceAll(match[1], "_", "-")
	}
	if unit, ok := strings.CutSuffix(path.Base(cgroupPath), ".service"); ok {
		owner.Unit = unit
	}
	return owner
}
