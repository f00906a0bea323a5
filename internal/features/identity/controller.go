package identity

import (
	"regexp"
	"strings"
)

// Controller is a Kubernetes object that runs pods.
type Controller struct {
	Kind string // "Pod", with no name, for a pod that is known to have none
	Name string
}

// Controller returns the subject's controller, or the subject if it is one.
func (id *Identity) Controller() Controller {
	switch f := &id.fields; {
	case f[owner] != "":
		return Controller{f[ownerKind], f[owner]}
	case f[batchJob] != "":
		return Controller{"Job", f[batchJob]}
	case f[replicaSet] != "":
		return id.ReplicaSet()
	default:
		return Controller{Kind: f[ownerKind]}
	}
}

// ReplicaSet returns the subject's ReplicaSet, which has no name if that is unknown.
func (id *Identity) ReplicaSet() Controller { return Controller{"ReplicaSet", id.fields[replicaSet]} }

// ControllerKey is the same wherever the subject's cluster and namespace name c.
func (id *Identity) ControllerKey(c Controller) uint64 {
	return hash("controller", id.fields[cluster], id.fields[namespace], c.Kind, c.Name)
}

// Owner returns the controller that a name like c's usually stands for, and
// which outlasts a release or a run. That may be c itself.
func (c Controller) Owner() Controller {
	switch c.Kind {
	case "ReplicaSet":
		return Controller{"Deployment", replicaSetSuffix.ReplaceAllString(c.Name, "")}
	case "Job":
		c.Name = cronJobSuffix.ReplaceAllString(c.Name, "")
	case "ReplicationController": // OpenShift numbers them
		c.Name = serialNumber.ReplaceAllString(c.Name, "")
	}
	return c
}

// Revision returns the hash of the pod template in a ReplicaSet's name, or "".
func (c Controller) Revision() string {
	if c.Kind != "ReplicaSet" {
		return ""
	}
	return c.Name[strings.LastIndexByte(c.Name, '-')+1:]
}

// Clone returns a copy that keeps no request's memory alive.
func (c Controller) Clone() Controller {
	return Controller{strings.Clone(c.Kind), strings.Clone(c.Name)}
}

func (id *Identity) setController(kind, name string) {
	switch f := &id.fields; kind {
	case "", "<none>":
		f[ownerKind] = "Pod"
	case "ReplicaSet":
		f[replicaSet] = name
	case "Job":
		f[batchJob] = name
	case "Node": // a static pod, named after its node
		f[ownerKind], f[owner] = kind, strings.TrimSuffix(f[pod], "-"+name)
	default:
		f[ownerKind], f[owner] = kind, name
	}
}

// Kubernetes draws the generated parts of names from these characters, which
// cannot spell a word.
const generated = `[bcdfghjklmnpqrstvwxz2456789]`

var (
	replicaSetSuffix = regexp.MustCompile(`-` + generated + `{6,10}$`)
	cronJobSuffix    = regexp.MustCompile(`-\d{8,10}$`)
	serialNumber     = regexp.MustCompile(`-\d+$`)
	// That of a Deployment's pod, a CronJob's, a DaemonSet's or Job's, or a StatefulSet's.
	podSuffix = regexp.MustCompile(`(?:-(` + generated + `{6,10})|-\d{8,10})?-` + generated + `{5}$|-\d+$`)
)
