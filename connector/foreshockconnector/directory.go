package foreshockconnector

import (
	"context"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"go.opentelemetry.io/collector/connector"
	"go.uber.org/zap"

	modelstore "github.com/foreshock/foreshock/model-store"
)

// defaultDirectory follows systemd and then the XDG base directories. With no
// home it is relative to the working directory.
func defaultDirectory() string {
	if state := filepath.SplitList(os.Getenv("STATE_DIRECTORY")); len(state) > 0 {
		return filepath.Join(state[0], "models")
	}
	state := os.Getenv("XDG_STATE_HOME")
	if home, err := os.UserHomeDir(); state == "" && err == nil {
		state = filepath.Join(home, ".local", "state")
	}
	return filepath.Join(state, "foreshock", "models")
}

type directory struct{ modelstore.Directory }

func openDirectory(path string) directory {
	modelstore.Directory(path).Tidy(time.Now())
	return directory{modelstore.Directory(path)}
}

func (directory) Close(context.Context) error { return nil }

// openDefaultDirectory gives the default directory to the connector without a
// name. Others get one inside it, so that a volume mounted there holds theirs too.
func openDefaultDirectory(ctx context.Context, path string, owner connector.Settings) backend {
	if owner.ID.Name() == "" {
		return claimedDirectory{openDirectory(path)}
	}
	own := filepath.Join(path, "connector-"+url.QueryEscape(owner.ID.Name()))
	if err := inherit(ctx, own, path); !exists(own) {
		owner.Logger.Warn("Could not make this connector's own model directory, so it uses the default one", zap.Error(err))
		return openDirectory(path)
	}
	return openDirectory(own)
}

// Earlier releases kept every connector's files in the default directory. The
// connector without a name now leaves this empty file there before it first
// writes. What is older may belong to any connector, and what is newer is its own.
const claimFile = ".claimed"

// claimedDirectory is the default directory, as the connector without a name uses it.
type claimedDirectory struct{ directory }

func (d claimedDirectory) Set(ctx context.Context, name string, content []byte) error {
	if !exists(filepath.Join(string(d.Directory), claimFile)) {
		if err := d.Directory.Set(ctx, claimFile, nil); err != nil {
			return err
		}
	}
	return d.Directory.Set(ctx, name, content)
}

// inherit makes the directory own, unless it is there, with a copy of each unclaimed file in shared.
func inherit(ctx context.Context, own, shared string) error {
	if exists(own) {
		return nil
	}
	if err := os.MkdirAll(shared, 0o700); err != nil {
		return err
	}
	names, err := unclaimedFiles(shared)
	if err != nil {
		return err
	}
	// The directory appears whole or not at all, so that a crash only repeats the work.
	partial, err := os.MkdirTemp(shared, ".inheriting")
	if err != nil {
		return err
	}
	defer os.RemoveAll(partial)
	for _, name := range names {
		content, err := modelstore.ReadFile(filepath.Join(shared, name))
		if err == nil {
			err = modelstore.Directory(partial).Set(ctx, name, content)
		}
		if err != nil {
			return err
		}
	}
	return os.Rename(partial, own)
}

func unclaimedFiles(shared string) (names []string, err error) {
	claim, _ := os.Stat(filepath.Join(shared, claimFile)) // nil if there is none
	entries, err := os.ReadDir(shared)
	for _, entry := range entries {
		file, err := entry.Info()
		if err == nil && strings.HasSuffix(file.Name(), ".msgpack") && (claim == nil || file.ModTime().Before(claim.ModTime())) {
			names = append(names, file.Name())
		}
	}
	return names, err
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
