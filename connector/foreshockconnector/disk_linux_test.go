package foreshockconnector_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/component/componentstatus"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"
)

func TestOnAFullOrReadOnlyDiskScoringGoesOnAndSavingResumes(t *testing.T) {
	if !mayMount(t) {
		return
	}
	for want, flags := range map[syscall.Errno]uintptr{syscall.ENOSPC: 0, syscall.EROFS: syscall.MS_RDONLY} {
		t.Run(want.Error(), func(t *testing.T) {
			disk := t.TempDir()
			require.NoError(t, syscall.Mount("tmpfs", disk, "tmpfs", 0, "size=4k"))
			t.Cleanup(func() { assert.NoError(t, syscall.Unmount(disk, 0)) })
			require.NoError(t, os.WriteFile(filepath.Join(disk, "filler"), make([]byte, 4096), 0o600))
			require.NoError(t, syscall.Mount("", disk, "", syscall.MS_REMOUNT|flags, ""))

			h, jvm := newHarness(t, settings{"models": settings{"directory": disk}}).start(), newRecorder()
			jvm.teach(h)
			jvm.Blocked = 10
			h.await("a warning, and failures", func(series map[string]float64) bool {
				jvm.play(h, 5)
				return series["foreshock.warning deadlock"] == 1 && h.failures() > 4
			})
			assert.Equal(t, componentstatus.StatusRecoverableError, h.status.Load().Status())
			assert.ErrorIs(t, h.status.Load().Err(), want)
			assert.LessOrEqual(t, h.logs.Len(), 3, "each trouble is logged once")

			require.NoError(t, syscall.Mount("", disk, "", syscall.MS_REMOUNT, "size=4m"))
			h.await("recovery", func(map[string]float64) bool {
				jvm.play(h, 5)
				return h.status.Load().Status() == componentstatus.StatusOK
			})
			h.stop()
			models, _ := filepath.Glob(filepath.Join(disk, "*.model.msgpack"))
			assert.Len(t, models, 1)
			litter, _ := filepath.Glob(filepath.Join(disk, ".*"))
			assert.Empty(t, litter)
		})
	}
}

func (h *harness) failures() (count uint64) {
	tasks, err := h.telemetry.GetMetric("otelcol_foreshock_task_duration")
	require.NoError(h.t, err)
	for _, point := range tasks.Data.(metricdata.Histogram[float64]).DataPoints {
		if outcome, _ := point.Attributes.Value("outcome"); outcome.AsString() == "failure" {
			count += point.Count
		}
	}
	return count
}

// mayMount is true in a process with mounts of its own, which end with it.
// Elsewhere it runs the test again in such a process.
func mayMount(t *testing.T) bool {
	const inside = "FORESHOCK_TEST_OWN_MOUNTS"
	if os.Getenv(inside) != "" {
		probe := t.TempDir()
		if err := syscall.Mount("tmpfs", probe, "tmpfs", 0, ""); err != nil {
			t.Skip("mounting is not permitted: ", err)
		}
		require.NoError(t, syscall.Unmount(probe, 0))
		return true
	}
	var output strings.Builder
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), inside+"=1"), &output, &output
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	if err := cmd.Start(); err != nil {
		t.Skip("user namespaces are not permitted: ", err)
	}
	err := cmd.Wait()
	require.NoError(t, err, output.String())
	if strings.Contains(output.String(), "--- SKIP") {
		t.Skip(output.String())
	}
	return false
}
