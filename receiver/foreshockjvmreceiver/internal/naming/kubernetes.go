package naming

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/foreshock/foreshock/receiver/foreshockjvmreceiver/internal/cgroup"
	"github.com/foreshock/foreshock/receiver/foreshockjvmreceiver/internal/confine"
	"github.com/foreshock/foreshock/receiver/foreshockjvmreceiver/internal/process"
)

// generated is the alphabet of Kubernetes' random suffixes. Having no vowels, they are seldom words.
const generated = `[bcdfghjklmnpqrstvwxz2456789]`

var (
	// What a Deployment, a CronJob, a DaemonSet or Job, and a StatefulSet add to their name.
	podSuffix = regexp.MustCompile(`(-` + generated + `{6,10}|-\d{8,})?-` + generated + `{5}$|-\d+$`)
	// The kubelet mounts this file into every container as its termination log.
	terminationLog = regexp.MustCompile(`/([0-9a-f-]{32,36})/containers/([^/]+)/[0-9a-f]+$`)
)

// Pod is a JVM's place in Kubernetes. Any part may be unknown.
type Pod struct {
	Cluster, Namespace, Name, Container, Node string
}

// findPod pieces the pod together without asking the API server.
func findPod(declared map[string]string, owner cgroup.Owner, p process.Details, host confine.Root) Pod {
	var found Pod
	uid := owner.PodUID
	for _, mount := range p.Mounts {
		// Its mount point tells it from the same file seen on the node.
		if match := terminationLog.FindStringSubmatch(mount.Root); match != nil && !strings.Contains(mount.MountPoint, match[1]) {
			uid, found.Container = match[1], match[2]
		}
	}
	if uid != "" || p.Env["KUBERNETES_SERVICE_HOST"] != "" {
		namespace, name := podInNodeLogs(uid, host)
		found.Namespace = cmp.Or(namespace, p.Env["POD_NAMESPACE"], serviceAccountNamespace(p.Root))
		found.Name = cmp.Or(name, p.Env["POD_NAME"], podHostname(p))
		found.Node = cmp.Or(p.Env["K8S_NODE_NAME"], p.Env["NODE_NAME"], os.Getenv("K8S_NODE_NAME"))
	}
	return Pod{
		Cluster:   clean(declared["k8s.cluster.name"]),
		Namespace: clean(cmp.Or(declared["k8s.namespace.name"], found.Namespace)),
		Name:      clean(cmp.Or(declared["k8s.pod.name"], found.Name)),
		Container: clean(cmp.Or(declared["k8s.container.name"], found.Container)),
		Node:      clean(cmp.Or(declared["k8s.node.name"], found.Node)),
	}
}

// podInNodeLogs finds the pod's log directory, which is named NAMESPACE_NAME_UID.
func podInNodeLogs(uid string, host confine.Root) (namespace, name string) {
	dirs, _ := os.ReadDir(filepath.Join(string(host), "var/log/pods")) // a sidecar has none
	for _, dir := range dirs {
		if parts := strings.Split(dir.Name(), "_"); len(parts) == 3 && parts[2] == uid {
			return parts[0], parts[1]
		}
	}
	return "", ""
}

func serviceAccountNamespace(root confine.Root) string {
	// In most images /var/run is an absolute link to /run, which is not followed.
	for _, dir := range []string{"run", "var/run"} {
		if namespace, err := root.ReadFile(dir + "/secrets/kubernetes.io/serviceaccount/namespace"); err == nil {
			return string(namespace)
		}
	}
	return ""
}

// podHostname returns the pod's name, unless the pod goes by its node's.
func podHostname(p process.Details) string {
	if hosts, _ := p.Root.ReadFile("etc/hosts"); bytes.Contains(hosts, []byte("(host network)")) {
		return ""
	}
	return p.Env["HOSTNAME"]
}

func podWorkload(declared map[string]string, pod string) string {
	return cmp.Or(
		declared["k8s.deployment.name"], declared["k8s.statefulset.name"], declared["k8s.daemonset.name"],
		declared["k8s.cronjob.name"], podSuffix.ReplaceAllString(pod, ""),
	)
}
