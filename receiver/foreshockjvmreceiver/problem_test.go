//go:build unix

package foreshockjvmreceiver_test

import (
	"os"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/zap"

	"github.com/foreshock/foreshock/internal/testkit/hsperftest"
)

func unreadable(reason string) map[string]float64 {
	return map[string]float64{"foreshock.jvm.unreadable{" + reason + "}": 1}
}

func TestUnreadableJVMsAreReportedWithTheReason(t *testing.T) {
	const libjvm = "/jdk/lib/server/libjvm.so"
	replace := func(create func(path string) error) func(string) error {
		return func(path string) error {
			if err := os.Rename(path, path+".moved"); err != nil {
				return err
			}
			return create(path)
		}
	}
	starting := hsperftest.G1().Bytes()
	starting[7] = 0

	for name, test := range map[string]struct {
		mapped []string
		damage func(path string) error
		reason string
	}{
		"no file of its own": {mapped: []string{libjvm}, reason: "perf_data_disabled"},
		"OpenJ9":             {mapped: []string{libjvm, "/jdk/lib/default/libj9vm29.so"}, reason: "not_hotspot"},
		"cleaned away":       {mapped: []string{libjvm, "/tmp/hsperfdata_app/100 (deleted)"}, reason: "perf_data_deleted"},
		"not filled in":      {damage: func(path string) error { return os.WriteFile(path, starting, 0) }, reason: "starting"},
		"truncated":          {damage: func(path string) error { return os.Truncate(path, 100) }, reason: "corrupt_perf_data"},
		"another user's":     {damage: func(path string) error { return os.Chmod(path, 0) }, reason: "permission_denied"},
		"a FIFO":             {damage: replace(func(path string) error { return syscall.Mkfifo(path, 0o600) }), reason: "corrupt_perf_data"},
		"a link out of its root": {
			damage: replace(func(path string) error { return os.Symlink(path+".moved", path) }),
			reason: "perf_data_unreachable",
		},
	} {
		t.Run(name, func(t *testing.T) {
			if test.reason == "permission_denied" && os.Geteuid() == 0 {
				t.Skip("root may read any file")
			}
			m := newMachine(t)
			jvm := m.run(proc{pid: 100, mapped: test.mapped})
			if test.damage != nil {
				require.NoError(t, test.damage(m.path(jvm.inRoot(jvm.perfPath()))))
			}
			receiver := start(t, m.config())
			receiver.await(1)
			for range 3 {
				got := receiver.next()[0]
				assert.Equal(t, unreadable(test.reason), got.values)
				assert.Equal(t, "billing", got.resource["service.name"])
			}
			warnings := receiver.logs.FilterLevelExact(zap.WarnLevel).All()
			require.Len(t, warnings, 1)
			assert.Equal(t, test.reason, warnings[0].ContextMap()["reason"])
		})
	}
}

func TestAUserWithoutANameIsGivenAsTheCause(t *testing.T) {
	const rootless = "0 1000 1\n1 100000 65536\n"
	for name, test := range map[string]struct {
		proc
		reason string
	}{
		"no entry":                  {proc{uid: 65532}, "no_passwd_entry"},
		"an entry":                  {proc{uid: 1000}, "perf_data_disabled"},
		"turned off by a flag":      {proc{uid: 65532, command: "java -XX:-UsePerfData -jar a.jar"}, "perf_data_disabled"},
		"turned off by a variable":  {proc{uid: 65532, env: "JAVA_TOOL_OPTIONS=-XX:+PerfDisableSharedMem"}, "perf_data_disabled"},
		"rootless, with an entry":   {proc{uid: 100999, uidMap: rootless}, "perf_data_disabled"},
		"rootless, without any one": {proc{uid: 101000, uidMap: rootless}, "no_passwd_entry"},
	} {
		t.Run(name, func(t *testing.T) {
			test.pid, test.mapped = 100, []string{"/jdk/lib/server/libjvm.so"}
			assert.Equal(t, unreadable(test.reason), only(t, nil, test.proc).values)
		})
	}
}

func TestSurvivesTruncationAndRecovers(t *testing.T) {
	m := newMachine(t)
	jvm := m.run(proc{pid: 100})
	receiver := start(t, m.config())
	healthy := receiver.await(1)[0]

	require.NoError(t, os.Truncate(m.path(jvm.inRoot(jvm.perfPath())), 0))
	assert.Equal(t, unreadable("corrupt_perf_data"), receiver.next()[0].values)

	m.overwrite(jvm, hsperftest.G1())
	recovered := receiver.until(func(reports []report) bool { return len(reports[0].values) > 1 })[0]
	assert.Equal(t, healthy.values, recovered.values)
	assert.Equal(t, healthy.resource, recovered.resource)
	assert.Equal(t, healthy.starts, recovered.starts)
}
