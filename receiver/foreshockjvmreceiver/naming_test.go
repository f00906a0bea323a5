package foreshockjvmreceiver_test

import (
	"archive/zip"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/foreshock/foreshock/internal/testkit/hsperftest"
)

const podUID = "6bcf846c-5fe3-45cb-995f-5d34aa16e4c3"

var (
	inDocker = "0::/system.slice/docker-" + containerID + ".scope"
	inPod    = "0::/kubepods.slice/kubepods-burstable.slice/kubepods-burstable-pod" + strings.ReplaceAll(podUID, "-", "_") +
		".slice/cri-containerd-" + containerID + ".scope"
)

func inUnit(unit string) string { return "0::/system.slice/" + unit + ".service" }

func dockerRecord(json string) files {
	return files{"var/lib/docker/containers/" + containerID + "/config.v2.json": json}
}

func jar(t *testing.T, entries files) string {
	var archive strings.Builder
	writer := zip.NewWriter(&archive)
	for name, content := range entries {
		entry, err := writer.Create(name)
		require.NoError(t, err)
		_, err = io.WriteString(entry, content)
		require.NoError(t, err)
	}
	require.NoError(t, writer.Close())
	return archive.String()
}

func TestWorkloadNames(t *testing.T) {
	appJar := func(entries files) proc {
		return proc{command: "java -jar app.jar", dir: "/app", root: files{"app/app.jar": jar(t, entries)}}
	}
	recorded := func(options, command string) hsperftest.Counters {
		return hsperftest.G1().With(hsperftest.Counters{"java.rt.vmArgs": options, "sun.rt.javaCommand": command})
	}
	const digest = "-[0-9a-f]{6}"

	for name, test := range map[string]struct {
		jvm  proc
		host files
		want string // a regular expression
	}{
		"property before variable": {jvm: proc{command: "java -Dotel.service.name=cart -jar x.jar", env: "OTEL_SERVICE_NAME=no"}, want: "cart"},
		"variable before Spring":   {jvm: proc{env: "OTEL_SERVICE_NAME=cart SPRING_APPLICATION_NAME=no"}, want: "cart"},
		"resource attribute":       {jvm: proc{env: "OTEL_RESOURCE_ATTRIBUTES=a=b,service.name=my%20cart%0A"}, want: "my cart"},
		"tool options":             {jvm: proc{env: "JAVA_TOOL_OPTIONS=-Dotel.service.name=cart"}, want: "cart"},
		"the SDK's default":        {jvm: proc{env: "OTEL_SERVICE_NAME=unknown_service:java"}, want: "billing"},

		"Spring argument before unit": {jvm: proc{command: "java -jar x.jar --spring.application.name=cart", cgroup: inUnit("no")}, want: "cart"},
		"Spring properties":           {jvm: appJar(files{"BOOT-INF/classes/application.properties": "a=b\r\nspring.application.name = cart\r\n"}), want: "cart"},
		"Spring YAML":                 {jvm: appJar(files{"BOOT-INF/classes/application.yml": "spring:\n  application:\n    name: cart\n"}), want: "cart"},
		"Spring placeholder":          {jvm: proc{env: "SPRING_APPLICATION_NAME=${NAME}"}, want: "billing"},
		"Spring unpacked": {jvm: proc{
			command: "java org.springframework.boot.loader.launch.JarLauncher", dir: "/workspace",
			root: files{"workspace/BOOT-INF/classes/application.yaml": "spring.application.name: cart"},
		}, want: "cart"},

		"Deployment":  {jvm: proc{cgroup: inPod, env: "HOSTNAME=cart-api-7d9f8b6c5d-x2kqp"}, want: "cart-api"},
		"StatefulSet": {jvm: proc{cgroup: inPod, env: "HOSTNAME=kafka-12"}, want: "kafka"},
		"DaemonSet":   {jvm: proc{cgroup: inPod, env: "HOSTNAME=log-agent-x2kqp"}, want: "log-agent"},
		"CronJob":     {jvm: proc{cgroup: inPod, env: "HOSTNAME=report-28391040-x2kqp"}, want: "report"},
		"bare pod":    {jvm: proc{cgroup: inPod, env: "HOSTNAME=cart-store"}, want: "cart-store"},
		"pod on the host's network": {jvm: proc{
			cgroup: inPod, env: "HOSTNAME=node-1", root: files{"etc/hosts": "# Kubernetes-managed hosts file (host network).\n"},
		}, want: "billing"},
		"pod from the node's logs": {proc{cgroup: inPod}, files{"var/log/pods/shop_cart-0_" + podUID + "/app/0.log": ""}, "cart"},

		"Docker name":      {proc{cgroup: inDocker}, dockerRecord(`{"Name":"/cart-2"}`), "cart"},
		"Docker's own":     {proc{cgroup: inDocker}, dockerRecord(`{"Name":"/quirky_turing","Config":{"Image":"hub:5000/acme/cart:1.2"}}`), "cart"},
		"a runtime image":  {proc{cgroup: inDocker}, dockerRecord(`{"Name":"/quirky_turing","Config":{"Image":"eclipse-temurin:21"}}`), "billing"},
		"no Docker record": {jvm: proc{cgroup: inDocker, env: "HOSTNAME=ab12ab12ab12"}, want: "billing"},
		"Compose": {proc{cgroup: inDocker}, dockerRecord(
			`{"Name":"/x","Config":{"Labels":{"com.docker.compose.project":"shop","com.docker.compose.service":"web"}}}`), "shop-web"},

		"unit":           {jvm: proc{cgroup: inUnit("cart")}, want: "cart"},
		"numbered unit":  {jvm: proc{cgroup: inUnit("cart@2")}, want: "cart"},
		"unit instance":  {jvm: proc{cgroup: inUnit("tomcat@shop")}, want: "tomcat-shop"},
		"shared unit":    {jvm: proc{cgroup: inUnit("ssh")}, want: "billing"},
		"transient unit": {jvm: proc{cgroup: inUnit("run-u42")}, want: "billing"},

		"snapshot":     {jvm: proc{command: "java -jar /opt/cart-api-0.0.1-SNAPSHOT.jar"}, want: "cart-api"},
		"commit":       {jvm: proc{command: "java -jar cart-3f9a2c1.jar"}, want: "cart"},
		"build number": {jvm: proc{command: "java -jar s3-proxy-117-all.jar"}, want: "s3-proxy"},
		"main class":   {jvm: proc{command: "java -cp a.jar:b.jar --add-modules x kafka.Kafka server.properties"}, want: "Kafka"},
		"generic main": {jvm: proc{command: "java -p mods -m cart/com.acme.cart.Main"}, want: `com\.acme\.cart\.Main`},
		"source file":  {jvm: proc{command: "java --source 21 src/Cart.java"}, want: "Cart"},
		"manifest": {jvm: appJar(files{
			"META-INF/MANIFEST.MF": "Main-Class: org.springframework.boot.loader.JarLauncher\r\nStart-Class: com.acme.CartApp\r\n lication\r\n",
		}), want: "CartApplication"},
		"argument file":    {jvm: proc{command: "java @args hunter2", counters: recorded("", "com.acme.Cart hunter2")}, want: "Cart"},
		"name in the file": {jvm: proc{command: "java @args", counters: recorded("-Dotel.service.name=cart", "Main")}, want: "cart"},
		"own launcher":     {jvm: proc{name: "cartd", command: "/opt/bin/cartd hunter2"}, want: "cartd"},

		"generic jar": {jvm: proc{command: "java -jar /opt/cart/lib/app.jar"}, want: "cart" + digest},
		"damaged jar": {jvm: proc{command: "java -jar /app/app.jar", root: files{"app/app.jar": "PK"}}, want: "app" + digest},
		"Tomcat":      {jvm: proc{command: "java -Dcatalina.base=/srv/shop org.apache.catalina.startup.Bootstrap start"}, want: "shop" + digest},
	} {
		t.Run(name, func(t *testing.T) {
			test.jvm.pid = 100
			assert.Regexp(t, "^"+test.want+"$", only(t, test.host, test.jvm).resource["service.name"])
		})
	}
}

func TestGenericNamesPoolReplicasButNotStrangers(t *testing.T) {
	otherContainer := "0::/docker/" + strings.Repeat("cd34", 16)
	for name, test := range map[string]struct {
		a, b proc
		same bool
	}{
		"two releases":    {proc{dir: "/opt/cart/releases/20240101"}, proc{dir: "/opt/cart/releases/20240215"}, true},
		"two versions":    {proc{dir: "/opt/cart-1.2.0"}, proc{dir: "/opt/cart-1.3.0"}, true},
		"two directories": {proc{dir: "/srv/red/api"}, proc{dir: "/srv/blue/api"}, false},
		"two tenants":     {proc{dir: "/srv/red/cart"}, proc{dir: "/srv/blue/cart"}, false},
		"two containers":  {proc{dir: "/app", cgroup: inDocker}, proc{dir: "/app", cgroup: otherContainer}, false},
		"one service":     {proc{dir: "/opt/cart", cgroup: inUnit("shop")}, proc{dir: "/opt/mail", cgroup: inUnit("shop")}, false},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t)
			for i, p := range []proc{test.a, test.b} {
				p.pid, p.command = 100+i, "java -jar app.jar"
				m.run(p)
			}
			names := attribute(start(t, m.config()).await(2), "service.name")
			assert.Equal(t, test.same, names[0] == names[1], "%v", names)
		})
	}
}

func TestAUnitNamesOnlyTheJVMThatItIsFor(t *testing.T) {
	for parent, want := range map[string]string{"/bin/bash start.sh": "shop", "/usr/bin/python3 agent.py": "billing"} {
		got := only(t, nil,
			proc{pid: 50, name: "parent", threads: 1, command: parent, cgroup: inUnit("shop")},
			proc{pid: 100, parent: 50, cgroup: inUnit("shop")})
		assert.Equal(t, want, got.resource["service.name"], parent)
	}
}

func TestKubernetesIdentity(t *testing.T) {
	jvm := proc{
		pid: 100, innerPID: 1, cgroup: inPod,
		env:       "HOSTNAME=cart-7d9f8b6c5d-x2kqp NODE_NAME=pool-a-1 OTEL_RESOURCE_ATTRIBUTES=service.namespace=retail,k8s.cluster.name=prod",
		mountinfo: "76 63 8:1 /var/lib/kubelet/pods/" + podUID + "/containers/server/fc653337 /dev/termination-log rw - ext4 /dev/sda1 rw\n",
		root:      files{"run/secrets/kubernetes.io/serviceaccount/namespace": "shop"},
	}
	m := newMachine(t)
	m.run(jvm)
	receiver := start(t, m.config())
	assert.Equal(t, map[string]any{
		"service.name": "cart", "service.namespace": "retail", "service.instance.id": "cart-7d9f8b6c5d-x2kqp",
		"process.pid": int64(100), "host.name": "node-1", "container.id": containerID,
		"k8s.namespace.name": "shop", "k8s.pod.name": "cart-7d9f8b6c5d-x2kqp", "k8s.container.name": "server", "k8s.node.name": "pool-a-1",
		"k8s.cluster.name": "prod",
	}, receiver.await(1)[0].resource)

	m.end(jvm)
	for _, jvm.pid = range []int{200, 300} {
		m.run(jvm)
	}
	assert.Equal(t, []any{"cart-7d9f8b6c5d-x2kqp", "cart-7d9f8b6c5d-x2kqp:300"}, attribute(receiver.await(2), "service.instance.id"),
		"a restarted container keeps the pod's name, and a second JVM is told apart")
}

func TestSecretsStayOut(t *testing.T) {
	const secret = "hunter2"
	m := newMachine(t)
	for i, command := range []string{
		"java -Dpassword=hunter2 -jar app.jar --token hunter2",
		"java @args hunter2",
		"java -cp hunter2 Main hunter2",
	} {
		jvm := proc{pid: 100 + i, command: command, env: "KEY=hunter2 OTEL_RESOURCE_ATTRIBUTES=token=hunter2"}
		m.run(jvm)
		jvm.pid, jvm.mapped = 200+i, []string{"/jdk/libjvm.so"}
		m.run(jvm)
	}
	receiver := start(t, m.config())
	assert.NotContains(t, fmt.Sprint(receiver.await(6)), secret)
	assert.NotContains(t, fmt.Sprint(receiver.logs.All()), secret)
}
