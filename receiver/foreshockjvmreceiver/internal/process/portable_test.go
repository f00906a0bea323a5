package process_test

import (
	"io"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/foreshock/foreshock/receiver/foreshockjvmreceiver/internal/process"
)

// writePerfData makes the test's own process pass for a JVM.
func writePerfData(t *testing.T, modified time.Time) (dir string) {
	dir = t.TempDir()
	file := filepath.Join(dir, "hsperfdata_app", strconv.Itoa(os.Getpid()))
	require.NoError(t, os.Mkdir(filepath.Dir(file), 0o755))
	require.NoError(t, os.WriteFile(file, []byte("counters"), 0o600))
	require.NoError(t, os.Chtimes(file, modified, modified))
	require.NoError(t, os.WriteFile(filepath.Join(filepath.Dir(file), "2000000000"), []byte("of a dead process"), 0o600))
	return dir
}

func TestTempFinderFindsTheWriterOfAFileOnce(t *testing.T) {
	finder := process.NewTempFinder(writePerfData(t, time.Now().Add(time.Hour)))
	found, err := finder.NewJVMs()
	require.NoError(t, err)
	require.Len(t, found, 1)

	jvm := found[0]
	assert.Equal(t, os.Getpid(), jvm.PID())
	assert.Equal(t, os.Args, jvm.Details().Args)
	usage, err := jvm.Usage()
	require.NoError(t, err)
	assert.Positive(t, usage.ResidentBytes)

	file, err := jvm.OpenPerfData()
	require.NoError(t, err)
	defer file.Close()
	content, err := io.ReadAll(file)
	require.NoError(t, err)
	assert.Equal(t, "counters", string(content))

	found, err = finder.NewJVMs()
	require.NoError(t, err)
	assert.Empty(t, found)
}

func TestTempFinderIgnoresAFileOlderThanTheProcess(t *testing.T) {
	found, err := process.NewTempFinder(writePerfData(t, time.Unix(1, 0))).NewJVMs()
	require.NoError(t, err)
	assert.Empty(t, found)
}
