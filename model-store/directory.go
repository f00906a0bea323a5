package modelstore

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"time"
)

// MaxFileSize is the largest file that is read, several times what the widest
// group's training set comes to.
const MaxFileSize = 64 << 20

// Directory is a Backend that keeps each file in the directory at this path,
// private to its owner. The directory is made when it is first needed.
type Directory string

// Get reads a file.
func (d Directory) Get(_ context.Context, name string) ([]byte, error) {
	content, err := ReadFile(filepath.Join(string(d), name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return content, err
}

// Set writes a temporary file, syncs it and renames it, so that a crash leaves
// either the old content or the new.
func (d Directory) Set(_ context.Context, name string, content []byte) error {
	if err := os.MkdirAll(string(d), 0o700); err != nil {
		return err
	}
	return writeAtomically(filepath.Join(string(d), name), content)
}

// Tidy removes the temporary files that a crash left behind. Recent ones may
// belong to another collector that shares the directory.
func (d Directory) Tidy(now time.Time) {
	entries, _ := os.ReadDir(string(d)) // whatever is wrong will show when a model is saved
	for _, entry := range entries {
		if !temporaryName.MatchString(entry.Name()) {
			continue
		}
		if info, err := entry.Info(); err == nil && now.Sub(info.ModTime()) > time.Hour {
			_ = os.Remove(filepath.Join(string(d), entry.Name()))
		}
	}
}

var temporaryName = regexp.MustCompile(`^\..+\.msgpack\d+$`)

// ReadFile reads a stored file of at most MaxFileSize.
func ReadFile(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	if info.Size() > MaxFileSize {
		return nil, fmt.Errorf("%s is refused and left in place: %w", path, ErrTooLarge)
	}
	// A pipe has no size, and is cut where decoding will refuse it.
	content := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	_, err = content.ReadFrom(io.LimitReader(f, MaxFileSize+1))
	return content.Bytes(), err
}
