package modelstore

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/foreshock/foreshock/topology"
)

func encodeKey(g topology.Group) wireKey {
	return wireKey{Cluster: g.Workload.Cluster, Namespace: g.Workload.Namespace, Workload: g.Workload.Name, Kind: string(g.Kind), Container: g.Container}
}

func (k wireKey) decode() topology.Group {
	return topology.Group{Workload: topology.Workload{Cluster: k.Cluster, Namespace: k.Namespace, Name: k.Workload}, Kind: topology.Kind(k.Kind), Container: k.Container}
}

var unsafeInName = regexp.MustCompile(`[^A-Za-z0-9_-]+`)

// stem is the start of the names of a group's files. Names come from metrics,
// so only harmless characters pass, and a hash keeps apart what then looks
// alike. The result is also a valid ConfigMap key.
func stem(g topology.Group) string {
	const longestPart = 48
	parts := []string{string(g.Kind), g.Workload.Namespace, g.Workload.Name, g.Container}
	if g.Workload.Cluster != "" { // an empty part would change the hash of files that users have
		parts = slices.Insert(parts, 1, g.Workload.Cluster)
	}
	hash := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" })
	for i, part := range parts {
		part = unsafeInName.ReplaceAllString(part, "_")
		parts[i] = part[:min(len(part), longestPart)]
	}
	return fmt.Sprintf("%s.%x", strings.Join(parts, "."), hash[:8])
}

func demandGroup(w topology.Workload) topology.Group {
	return topology.Group{Workload: w, Kind: topology.Replicas}
}
