package identity

import (
	"cmp"
	"net"
	"strings"

	"go.opentelemetry.io/collector/pdata/pcommon"
)

// A View is given the identity of a producer that speaks for others, and turns
// it into that of one point's subject. It reports false if that is nothing to watch.
type View func(id *Identity, point pcommon.Map) bool

// See applies a view. With none, the point's attributes refine its resource's.
func (id *Identity) See(view View, point pcommon.Map) bool {
	if view == nil {
		id.Overlay(point)
		return true
	}
	id.read(point, server)
	return view(id, point)
}

// Label returns the first of the attributes that has a value.
func Label(attrs pcommon.Map, keys ...string) string {
	for _, key := range keys {
		if value, ok := attrs.Get(key); ok && value.AsString() != "" {
			return value.AsString()
		}
	}
	return ""
}

// When a scrape's labels clash with an exporter's, Prometheus renames the exporter's.
func namespaceOf(point pcommon.Map) string { return Label(point, "exported_namespace", "namespace") }
func podOf(point pcommon.Map) string       { return Label(point, "exported_pod", "pod", "pod_name") }
func containerOf(point pcommon.Map) string { return Label(point, "exported_container", "container") }
func nodeOf(point pcommon.Map) string      { return Label(point, "exported_node", "node") }

// Target is the view of an exporter that describes the machine it runs on.
func Target(id *Identity, point pcommon.Map) bool {
	f := &id.fields
	f[node] = cmp.Or(Label(point, "k8s_node_name", "node", "kubernetes_node", "kubernetes_io_hostname"), f[node])
	f[instance] = cmp.Or(Label(point, "instance"), f[instance])
	return true
}

// Cgroup is cAdvisor's view. Pod totals, sandboxes and system cgroups are no containers.
func Cgroup(id *Identity, point pcommon.Map) bool {
	if Label(point, "k8s_container_name") != "" { // kubeletstats, by way of Prometheus
		return false
	}
	Target(id, point)
	f := fields{
		namespace:   cmp.Or(namespaceOf(point), Label(point, "container_label_io_kubernetes_pod_namespace")),
		pod:         cmp.Or(podOf(point), Label(point, "container_label_io_kubernetes_pod_name")),
		container:   cmp.Or(containerOf(point), Label(point, "container_name", "container_label_io_kubernetes_container_name")),
		containerID: runtimeID(Label(point, "id", "name")),
		node:        id.fields[node],
		image:       Label(point, "image"),
	}
	if f[pod] != "" {
		id.replace(f)
		return f[container] != "" && f[container] != "POD"
	}
	id.replace(fields{
		containerName: Label(point, "name"), containerID: f[containerID], node: f[node], host: hostOf(id.fields[instance]), image: f[image],
		service: Label(point, "container_label_com_docker_compose_service", "container_label_com_docker_swarm_service_name"),
	})
	return id.fields[containerName] != ""
}

// runtimeID returns the container's ID from a cgroup path such as /system.slice/docker-ID.scope.
func runtimeID(path string) string {
	const length = 64
	if name := strings.TrimSuffix(path, ".scope"); len(name) > length && strings.IndexByte("/-:", name[len(name)-length-1]) >= 0 {
		return name[len(name)-length:]
	}
	return path
}

// NetdataCgroup is the view of Netdata's cgroup charts.
func NetdataCgroup(id *Identity, point pcommon.Map) bool {
	if name := Label(point, "k8s_pod_name"); name != "" {
		id.replace(fields{
			namespace: Label(point, "k8s_namespace"), pod: name, container: Label(point, "k8s_container_name"), node: Label(point, "k8s_node_name"),
		})
		if kind := Label(point, "k8s_controller_kind"); kind != "" {
			id.setController(kind, Label(point, "k8s_controller_name"))
		}
		return id.fields[container] != ""
	}
	chart := Label(point, "chart") // cgroup_NAME.cpu
	name := strings.TrimPrefix(chart[:max(strings.LastIndexByte(chart, '.'), 0)], "cgroup_")
	id.replace(fields{containerName: name, host: hostOf(cmp.Or(Label(point, "instance"), id.fields[instance]))})
	return name != ""
}

// KubeContainer is kube-state-metrics' view of a container.
func KubeContainer(id *Identity, point pcommon.Map) bool {
	id.replace(fields{namespace: namespaceOf(point), pod: podOf(point), container: containerOf(point)})
	return id.fields[pod] != "" && id.fields[container] != ""
}

// KubeExit is kube-state-metrics' view of why a container last ended.
func KubeExit(id *Identity, point pcommon.Map) bool {
	ok := KubeContainer(id, point)
	id.fields[lastExit] = Label(point, "reason")
	return ok
}

// KubePod is kube-state-metrics' view of a pod: its controller, its node and that node's address.
func KubePod(id *Identity, point pcommon.Map) bool {
	id.replace(fields{namespace: namespaceOf(point), pod: podOf(point)})
	if address := Label(point, "host_ip"); address != "" { // on other rows, a node is the exporter's own
		id.fields[node], id.fields[host] = nodeOf(point), address
	}
	if Label(point, "owner_is_controller") != "false" {
		id.setController(Label(point, "created_by_kind", "owner_kind"), Label(point, "created_by_name", "owner_name"))
	}
	return id.fields[pod] != ""
}

// KubeReplicaSet is kube-state-metrics' view of who owns a ReplicaSet.
func KubeReplicaSet(id *Identity, point pcommon.Map) bool {
	f := fields{namespace: namespaceOf(point), replicaSet: Label(point, "replicaset"), ownerKind: Label(point, "owner_kind"), owner: Label(point, "owner_name")}
	if f[owner] == "" || f[owner] == "<none>" {
		f[ownerKind], f[owner] = "ReplicaSet", f[replicaSet]
	}
	id.replace(f)
	return f[replicaSet] != "" && Label(point, "owner_is_controller") != "false"
}

// KubeNode is kube-state-metrics' view of a node.
func KubeNode(id *Identity, point pcommon.Map) bool {
	id.replace(fields{node: nodeOf(point)})
	return id.fields[node] != ""
}

// KubeController returns kube-state-metrics' view of a kind of controller, which label names.
func KubeController(kind, label string) View {
	return func(id *Identity, point pcommon.Map) bool {
		id.replace(fields{namespace: namespaceOf(point)})
		id.setController(kind, Label(point, label))
		return id.Controller().Name != ""
	}
}

// Elasticsearch is the view of its exporter, which may speak for a whole
// cluster. On Kubernetes a node is named after its pod.
func Elasticsearch(id *Identity, point pcommon.Map) bool {
	name := Label(point, "name")
	f := fields{namespace: cmp.Or(Label(point, "namespace"), id.fields[namespace]), service: Label(point, "exported_cluster", "cluster"), instance: name}
	if f[namespace] != "" {
		f[pod] = name
	}
	if Label(point, "exported_cluster") == "" { // the label is then Elasticsearch's own
		id.MoveTo(id.CertainCluster())
	}
	id.replace(f)
	return name != ""
}

// Uname is the view of node_uname_info and netdata_info, which name the machine behind a target.
func Uname(id *Identity, point pcommon.Map) bool {
	Target(id, point)
	id.replace(fields{node: Label(point, "nodename", "exported_instance"), instance: id.target()})
	return id.fields[node] != ""
}

func (id *Identity) target() string { return cmp.Or(id.fields[instance], id.fields[job]) }

func hostOf(address string) string {
	if !strings.Contains(address, ":") {
		return address
	}
	if host, _, err := net.SplitHostPort(address); err == nil {
		return host
	}
	return address
}

// AppendNodeKeys appends the keys under which BecomeNode will look for the node
// that id names, given what a KubePod or Uname view saw.
func (id *Identity) AppendNodeKeys(keys []uint64) []uint64 {
	switch f := &id.fields; {
	case f[node] == "":
		return keys
	case f[host] != "":
		return append(keys, hash("address", f[cluster], f[host]))
	default:
		return append(keys, hash("uname", f[cluster], f[instance]), hash("uname", f[cluster], hostOf(f[instance])))
	}
}

// BecomeNode turns id into the machine that it runs on, under the name that
// its pods know it by if nameOf has that.
func (id *Identity) BecomeNode(nameOf func(key uint64) string) {
	name, target := id.fields[node], id.target()
	if name == "" {
		address, in := hostOf(target), id.fields[cluster]
		name = cmp.Or(nameOf(hash("address", in, address)), id.fields[host],
			nameOf(hash("uname", in, target)), nameOf(hash("uname", in, address)), address, "host")
	}
	id.replace(fields{node: name, host: name, route: target})
}
