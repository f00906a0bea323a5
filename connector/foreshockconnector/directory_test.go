package foreshockconnector_test

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var defaultDirectory = settings{"models": settings{}}

// storedModels lists the directories under state that hold a model.
func storedModels(t *testing.T, state string) (directories []string) {
	for _, pattern := range []string{"*/*.model.msgpack", "*/*/*.model.msgpack"} {
		paths, err := fs.Glob(os.DirFS(state), pattern)
		require.NoError(t, err)
		for _, found := range paths {
			directories = append(directories, path.Dir(found))
		}
	}
	return directories
}

func teach(t *testing.T, name string, s settings) {
	h := newNamedHarness(t, name, s).start()
	newRecorder().teach(h)
	h.stop()
}

// awaitStoredModel starts a connector that cannot train, and waits for it to use a model.
func awaitStoredModel(t *testing.T, name string) {
	h := newNamedHarness(t, name, settings{"models": settings{}, "learning": settings{"frozen": true}}).start()
	newRecorder().play(h, 1)
	h.await("the stored model", func(series map[string]float64) bool { return series["foreshock.learning.progress"] == 1 })
	h.stop()
}

// storeAsBefore returns a state directory in which an earlier release has stored a model.
func storeAsBefore(t *testing.T) (state string) {
	state = t.TempDir()
	t.Setenv("STATE_DIRECTORY", state)
	teach(t, "prod", settings{"models": settings{"directory": filepath.Join(state, "models")}})
	require.Equal(t, []string{"models"}, storedModels(t, state), "a directory that is written out is used as it is")
	files, err := filepath.Glob(filepath.Join(state, "models", "*"))
	require.NoError(t, err)
	for _, file := range files { // whatever the disk's resolution of time
		require.NoError(t, os.Chtimes(file, time.Time{}, time.Now().Add(-time.Minute)))
	}
	return state
}

func TestEachConnectorHasADefaultDirectoryOfItsOwn(t *testing.T) {
	state := t.TempDir()
	t.Setenv("STATE_DIRECTORY", state)
	teach(t, "", defaultDirectory)
	newNamedHarness(t, "../staging", defaultDirectory).start().stop()
	assert.Equal(t, []string{"models"}, storedModels(t, state), "it takes nothing from the other")
	teach(t, "../staging", defaultDirectory)
	assert.Equal(t, []string{"models", "models/connector-..%2Fstaging"}, storedModels(t, state))
}

func TestEveryConnectorKeepsWhatItStoredInTheSharedDirectory(t *testing.T) {
	state := storeAsBefore(t)
	awaitStoredModel(t, "")
	awaitStoredModel(t, "prod")
	assert.Equal(t, []string{"models", "models/connector-prod"}, storedModels(t, state))
}

func TestAConnectorThatCannotMakeItsDirectoryUsesTheSharedOne(t *testing.T) {
	state := storeAsBefore(t)
	awaitStoredModel(t, strings.Repeat("long", 100)) // too long for a file's name, which stops root too
	assert.Equal(t, []string{"models"}, storedModels(t, state))
}
