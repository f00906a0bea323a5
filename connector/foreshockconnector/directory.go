package foreshockconnector

import (
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"go.opentelemetry.io/collector/component"
)

// defaultDirectory is where a connector keeps its models unless it is told
// otherwise. It follows systemd and then the XDG base directories. With no home
// it is relative to the working directory.
func defaultDirectory(id component.ID) string {
	name := "models"
	if id.Name() != "" {
		name += "-" + url.QueryEscape(id.Name())
	}
	if state := filepath.SplitList(os.Getenv("STATE_DIRECTORY")); len(state) > 0 {
		return filepath.Join(state[0], name)
	}
	state := os.Getenv("XDG_STATE_HOME")
	if home, err := os.UserHomeDir(); state == "" && err == nil {
		state = filepath.Join(home, ".local", "state")
	}
	return filepath.Join(state, "foreshock", name)
}

// inheritSharedFiles moves a named connector on from the releases in which all
// connectors used the unnamed one's directory. If it has no directory yet, it
// gets links to the files that were written there before the upgrade. A mark
// beside the directories, left by the first connector to start, says when that was.
func inheritSharedFiles(id component.ID) error {
	own, shared := defaultDirectory(id), defaultDirectory(component.NewID(id.Type()))
	files, _ := os.ReadDir(shared) // there may be none
	upgraded, markErr := leaveMark(filepath.Join(filepath.Dir(shared), ".one-directory-per-connector"))
	if _, err := os.Stat(own); !errors.Is(err, fs.ErrNotExist) || len(files) == 0 {
		return nil
	}
	if markErr != nil {
		return markErr
	}

	// The directory appears whole or not at all, so that a crash only repeats the work.
	partial, err := os.MkdirTemp(filepath.Dir(own), ".inheriting")
	if err != nil {
		return err
	}
	defer os.RemoveAll(partial)
	for _, file := range files {
		info, err := file.Info()
		if err != nil || !strings.HasSuffix(file.Name(), ".msgpack") || info.ModTime().After(upgraded.ModTime()) {
			continue
		}
		// Stored files are replaced and never changed, so the two links part at the next save.
		if err := os.Link(filepath.Join(shared, file.Name()), filepath.Join(partial, file.Name())); err != nil {
			return err
		}
	}
	return os.Rename(partial, own)
}

// leaveMark makes an empty file, unless there is one, and describes it.
func leaveMark(path string) (fs.FileInfo, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	mark, err := os.OpenFile(path, os.O_CREATE|os.O_RDONLY, 0o600)
	if err != nil {
		return nil, err
	}
	defer mark.Close()
	return mark.Stat()
}
