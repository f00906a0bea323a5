package foreshockjvmreceiver_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"go.uber.org/zap"
)

func TestJVMsComeAndGo(t *testing.T) {
	m := newMachine(t)
	receiver := start(t, m.config())
	assert.Empty(t, receiver.next())

	first, second := m.run(proc{pid: 100}), m.run(proc{pid: 200})
	assert.Equal(t, []any{"node-1:100", "node-1:200"}, attribute(receiver.await(2), "service.instance.id"))

	m.end(first)
	assert.Equal(t, []any{"node-1:200"}, attribute(receiver.next(), "service.instance.id"))
	second.state = "Z"
	m.become(second)
	assert.Empty(t, receiver.next())
}

func TestReusedPIDIsAnotherProcess(t *testing.T) {
	m := newMachine(t)
	m.run(proc{pid: 100, startSecond: 1})
	receiver := start(t, m.config())
	receiver.await(1)

	m.run(proc{pid: 100, startSecond: 2, command: "java -jar search.jar"})
	got := receiver.until(func(reports []report) bool {
		return len(reports) == 1 && reports[0].resource["service.name"] == "search"
	})
	assert.Equal(t, map[time.Time]bool{bootTime.Add(2 * time.Second): true}, got[0].starts)

	// The hsperfdata file is still there, but this is no JVM.
	m.run(proc{pid: 100, startSecond: 3, name: "postgres", mapped: []string{"/lib/libc.so.6"}})
	assert.Empty(t, receiver.next())
}

func TestScriptThatBecomesAJVMIsNoticedAtOnce(t *testing.T) {
	m := newMachine(t)
	m.run(proc{pid: 100, name: "entrypoint", executable: "/bin/bash", threads: 1, mapped: []string{}})
	config := m.config()
	config.Controller.CollectionInterval = 2 * config.DiscoveryInterval // so that every scrape discovers
	receiver := start(t, config)
	for range 10 {
		assert.Empty(t, receiver.next())
	}
	m.become(proc{pid: 100})
	assert.Len(t, receiver.next(), 1)
}

func TestStartingJVMIsNotCalledUnreadable(t *testing.T) {
	m := newMachine(t)
	m.run(proc{pid: 100, mapped: []string{"/jdk/libjli.so"}})
	receiver := start(t, m.config())
	assert.Empty(t, reportsOf(<-receiver.scrapes))
}

func TestFindsJVMs(t *testing.T) {
	const libjvm = "/jdk/lib/server/libjvm.so"
	for name, jvm := range map[string]proc{
		"in another pid namespace": {pid: 100, innerPID: 1},
		"under its own launcher":   {pid: 100, name: "billingd", command: "/opt/billing/bin/billingd"},
		"under chroot":             {pid: 100, mapped: []string{libjvm, "/srv/jail/tmp/hsperfdata_app/100"}},
		"that watches another":     {pid: 100, mapped: []string{libjvm, "/tmp/hsperfdata_app/7", "/tmp/hsperfdata_app/100"}},
		"beside a stale file":      {pid: 100, root: files{"tmp/hsperfdata_a/100": "stale", "tmp/hsperfdata_app/99": "stale"}},
	} {
		t.Run(name, func(t *testing.T) {
			assert.EqualValues(t, 18, only(t, nil, jvm).values["jvm.thread.count"])
		})
	}
}

func TestSkipsTools(t *testing.T) {
	m := newMachine(t)
	for i, command := range []string{
		"java -classpath /maven/boot/classworlds.jar org.codehaus.plexus.classworlds.launcher.Launcher verify",
		"java --add-opens java.base/java.util=ALL-UNNAMED -cp gradle.jar org.gradle.launcher.daemon.bootstrap.GradleDaemon 8.5",
		"java -jar /tmp/surefire/surefirebooter-20240101.jar",
		"java -m jdk.compiler/com.sun.tools.javac.Main Foo.java",
		"/jdk/bin/jstat -gc 100 1s",
	} {
		m.run(proc{pid: 200 + i, command: command, env: "OTEL_SERVICE_NAME=inherited"})
	}
	m.run(proc{pid: 100})
	receiver := start(t, m.config())
	assert.Equal(t, []any{"billing"}, attribute(receiver.next(), "service.name"))
}

func TestIncludeAndExclude(t *testing.T) {
	m := newMachine(t)
	for i, name := range []string{"shop-cart", "shop-canary", "search"} {
		m.run(proc{pid: 100 + i, env: "OTEL_SERVICE_NAME=" + name})
	}
	m.run(proc{pid: 200, env: "OTEL_SERVICE_NAME=broken", mapped: []string{}})
	config := m.config()
	config.Include, config.Exclude = []string{"shop-*"}, []string{"*-canary"}
	receiver := start(t, config)

	receiver.next()
	assert.Equal(t, []any{"shop-cart"}, attribute(receiver.next(), "service.name"))
	assert.Empty(t, receiver.logs.FilterLevelExact(zap.WarnLevel).All())
}
