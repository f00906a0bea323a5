package identity

import "github.com/zeebo/xxh3"

// Hash tells apart the processes that report. It leaves out the server, and what
// may be added on the way only once it has been looked up, such as a pod's owner and node.
func (id *Identity) Hash() uint64 {
	f := &id.fields
	name := f[service]
	if name == "" {
		name = f[job]
	}
	return id.hashWith(name) + hash(f[version], f[revision], f[lastExit])
}

// TargetHash is the Hash of the scrape target's own series, such as up, which
// lack the labels that the application adds.
func (id *Identity) TargetHash() uint64 { return id.hashWith(id.fields[job]) }

func (id *Identity) hashWith(name string) uint64 {
	f := &id.fields
	h := hash(f[cluster], f[namespace], f[pod], f[container], name, f[route], f[instance], f[containerID], f[birth]) + uint64(id.pid)
	if f[pod] == "" {
		h += hash(f[owner], f[batchJob], f[replicaSet], f[node], f[serviceNamespace], f[containerName], f[host])
	}
	return h
}

// ServerHash tells apart the copies of one series that several servers hold.
func (id *Identity) ServerHash() uint64 { return hash(id.fields[server]) }

// ProcessHash changes when a process is followed by one that calls itself something else.
func (id *Identity) ProcessHash() uint64 {
	return hash(id.fields[instance], id.fields[containerID]) + uint64(id.pid)
}

// PodKey is the first of the ReplicaKeys of a pod.
func (id *Identity) PodKey() uint64 { return id.NamesakeKey() + hash(id.fields[cluster]) }

// NamesakeKey is the same for the pods of one name in all clusters.
func (id *Identity) NamesakeKey() uint64 { return hash("pod", id.fields[namespace], id.fields[pod]) }

// ReplicaKeys returns the keys under which different producers' views of one
// replica meet, the surest first.
func (id *Identity) ReplicaKeys() []uint64 {
	f := &id.fields
	var keys []uint64
	switch {
	case f[pod] != "":
		keys = append(keys, id.PodKey())
	case f[instance] != "" || f[containerID] == "":
		owner := id.Controller().Owner().Name
		keys = append(keys, hash("process", f[cluster], id.Namespace(), owner, id.Service(), id.Name()))
		if f[instance] != "" && f[service] != "" { // not all of a target's metrics need name the service
			keys = append(keys, hash("process", f[cluster], id.Namespace(), owner, f[job], id.Name()))
		}
	}
	// Low process IDs are mostly in containers, where many processes have the same.
	if f[pod] == "" && f[containerID] == "" && f[host] != "" && id.pid >= 300 {
		keys = append(keys, hash("pid", f[cluster], f[host])+uint64(id.pid))
	}
	if f[containerID] != "" {
		keys = append(keys, hash("container", f[cluster], f[containerID]))
	}
	return keys
}

func hash(parts ...string) (h uint64) {
	for _, part := range parts {
		if h = 31*h + 1; part != "" { // most are empty
			h = xxh3.HashStringSeed(part, h)
		}
	}
	return h
}
