package foreshockjvmreceiver

import (
	"errors"
	"io/fs"

	"github.com/foreshock/foreshock/receiver/foreshockjvmreceiver/internal/confine"
	"github.com/foreshock/foreshock/receiver/foreshockjvmreceiver/internal/hsperf"
	"github.com/foreshock/foreshock/receiver/foreshockjvmreceiver/internal/process"
)

// problem is why a JVM cannot be read, and what a person can do about it.
type problem struct{ reason, advice string }

func problemOf(err error) problem {
	switch {
	case errors.Is(err, fs.ErrPermission):
		return problem{"permission_denied", "run the collector as the JVM's user and group, or give it CAP_SYS_PTRACE and CAP_DAC_READ_SEARCH"}
	case errors.Is(err, process.ErrNotHotSpot):
		return problem{"not_hotspot", "only HotSpot has hsperfdata; send this JVM's metrics with the OpenTelemetry Java agent"}
	case errors.Is(err, process.ErrNoPasswdEntry):
		return problem{"no_passwd_entry", "its user ID has no entry in /etc/passwd; add one, or run it as a user that has one, such as nobody (65534), and restart it"}
	case errors.Is(err, process.ErrNoPerfData):
		return problem{"perf_data_disabled", "start the JVM with a writable /tmp and without -XX:-UsePerfData and -XX:+PerfDisableSharedMem"}
	case errors.Is(err, process.ErrPerfDataDeleted):
		return problem{"perf_data_deleted", "keep whatever cleans /tmp away from /tmp/hsperfdata_*, and restart the JVM"}
	case errors.Is(err, hsperf.ErrStarting):
		return problem{"starting", "wait: it will be read as soon as it has started"}
	case errors.Is(err, hsperf.ErrCorrupt), errors.Is(err, confine.ErrNotRegular):
		return problem{"corrupt_perf_data", "find what else writes to the JVM's /tmp/hsperfdata_* directory, and restart the JVM"}
	default:
		return problem{"perf_data_unreachable", "check that the JVM's /tmp/hsperfdata_* file exists and is not a link that leaves its root"}
	}
}
