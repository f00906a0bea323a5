package foreshockconnector_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var defaultDirectory = settings{"models": settings{}}

func storedModels(t *testing.T, state string) (directories []string) {
	paths, err := filepath.Glob(filepath.Join(state, "*", "*.model.msgpack"))
	require.NoError(t, err)
	for _, path := range paths {
		directories = append(directories, filepath.Base(filepath.Dir(path)))
	}
	return directories
}

func TestEachConnectorHasADefaultDirectoryOfItsOwn(t *testing.T) {
	state := t.TempDir()
	t.Setenv("STATE_DIRECTORY", state)
	unnamed := newNamedHarness(t, "", defaultDirectory).start()
	mark, err := filepath.Glob(filepath.Join(state, ".*"))
	require.NoError(t, err)
	require.NoError(t, os.Chtimes(mark[0], time.Time{}, time.Now().Add(-time.Minute))) // whatever the disk's resolution of time
	newRecorder().teach(unnamed)
	unnamed.stop()

	named := newNamedHarness(t, "../staging", defaultDirectory).start()
	assert.Equal(t, []string{"models"}, storedModels(t, state), "it takes nothing from the other")
	newRecorder().teach(named)
	named.stop()
	assert.Equal(t, []string{"models", "models-..%2Fstaging"}, storedModels(t, state))
}

func TestANamedConnectorKeepsWhatItStoredInTheSharedDirectory(t *testing.T) {
	state, jvm := t.TempDir(), newRecorder()
	t.Setenv("STATE_DIRECTORY", state)
	before := newNamedHarness(t, "prod", settings{"models": settings{"directory": filepath.Join(state, "models")}}).start()
	jvm.teach(before)
	before.stop()

	after := newNamedHarness(t, "prod", settings{"models": settings{}, "learning": settings{"frozen": true}}).start()
	jvm.play(after, 1)
	after.await("the stored model", func(series map[string]float64) bool { return series["foreshock.learning.progress"] == 1 })
	assert.Equal(t, []string{"models", "models-prod"}, storedModels(t, state))
}
