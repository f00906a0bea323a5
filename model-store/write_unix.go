//go:build !windows

package modelstore

import (
	"path/filepath"

	"github.com/google/renameio/v2"
)

func writeAtomically(path string, content []byte) error {
	return renameio.WriteFile(path, content, 0o600, renameio.WithTempDir(filepath.Dir(path)))
}
