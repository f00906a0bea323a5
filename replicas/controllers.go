package replicas

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var (
	// scalableKinds run interchangeable pods, whose count an autoscaler may set.
	scalableKinds = []string{"Deployment", "Rollout", "ReplicaSet", "ReplicationController", "CloneSet"}
	// commonKinds are those whose misspellings are recognised.
	commonKinds = slices.Concat(scalableKinds, []string{"StatefulSet", "DaemonSet", "Job", "CronJob", "StrimziPodSet", "Node", "Pod"})

	kindPattern = regexp.MustCompile(`^[A-Z][A-Za-z0-9]*$`)
)

// checkController accepts any kind, since an operator may bring its own, but
// not the lower-case and plural forms that kubectl takes: those would match nothing.
func checkController(kind string) error {
	for _, common := range commonKinds {
		if kind != common && (strings.EqualFold(kind, common) || strings.EqualFold(kind, common+"s")) {
			return fmt.Errorf("controllers has %q; that kind is written %q", kind, common)
		}
	}
	if !kindPattern.MatchString(kind) {
		return fmt.Errorf("controllers has %q; each must be a Kubernetes kind as its manifest writes it, such as StatefulSet", kind)
	}
	return nil
}
