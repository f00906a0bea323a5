package modelstore

import "github.com/moby/sys/atomicwriter"

// This library would do on Unix too, but it refuses to replace a symbolic link,
// which is how Kubernetes mounts files.
func writeAtomically(path string, content []byte) error {
	return atomicwriter.WriteFile(path, content, 0o600)
}
