// Package confine opens files that another user controls.
package confine

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"syscall"
)

// ErrNotRegular means that a path leads to a FIFO, a device or a directory.
var ErrNotRegular = errors.New("not a regular file")

// maxSmallFile bounds ReadFile, which is for settings and kernel tables.
const maxSmallFile = 1 << 20

// Root is the directory that a process sees as "/", such as /proc/PID/root.
type Root string

// Open opens the regular file that the process calls name. It follows no
// symbolic link out of the root and does not wait for a FIFO's writer.
func (r Root) Open(name string) (*os.File, error) {
	root, err := os.OpenRoot(string(r))
	if err != nil {
		return nil, err
	}
	defer root.Close()
	name = "." + path.Clean("/"+name)

	// Look before opening, which a device would notice, and again afterwards,
	// because the file may have been swapped in between.
	if err := regular(root.Stat(name)); err != nil {
		return nil, err
	}
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK|syscall.O_NOCTTY, 0)
	if err != nil {
		return nil, err
	}
	if err := regular(file.Stat()); err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}

// ReadFile returns up to the first megabyte of a file that Open accepts.
func (r Root) ReadFile(name string) ([]byte, error) {
	file, err := r.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, maxSmallFile))
}

func regular(info fs.FileInfo, err error) error {
	if err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s: %w", info.Name(), ErrNotRegular)
	}
	return err
}
