package progress_test

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/foreshock/foreshock/internal/input/progress"
)

func TestTheBarFollowsReadingAndIsWiped(t *testing.T) {
	path := filepath.Join(t.TempDir(), "input")
	require.NoError(t, os.WriteFile(path, make([]byte, 1000), 0o600))
	synctest.Test(t, func(t *testing.T) {
		var screen strings.Builder
		ctx, end := progress.Start(t.Context(), &screen, []string{path})
		grown := progress.Count(ctx, strings.NewReader(strings.Repeat("x", 1500)))
		time.Sleep(time.Second)
		_, err := io.CopyN(io.Discard, grown, 400)
		require.NoError(t, err)
		assert.Contains(t, screen.String(), "40%")

		rest, err := io.ReadAll(grown)
		require.NoError(t, err)
		assert.Len(t, rest, 1100)
		end()
		assert.Regexp(t, `\r +\r$`, screen.String())
	})
}
