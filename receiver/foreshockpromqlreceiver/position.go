package foreshockpromqlreceiver

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/extension/xextension/storage"
	"go.uber.org/zap"

	"github.com/foreshock/foreshock/internal/input/promql"
	modelstore "github.com/foreshock/foreshock/model-store"
)

// position is how far a server has been read.
type position struct {
	Settled time.Time     `json:"settled"`
	Delay   time.Duration `json:"delay_ns"`
	// Stopped says that it was saved at a shutdown, when the connector saves all that it has too.
	Stopped bool `json:"stopped"`
}

// resumeAt returns the time up to which the connector must have saved what it was sent.
func (p position) resumeAt() time.Time {
	const unsaved = 90 * time.Minute // of demand, which is saved least often
	if p.Stopped {
		return p.Settled
	}
	return p.Settled.Add(-unsaved)
}

// positionFile keeps a position. Without one the history is merely read again,
// so trouble with it is logged and stops nothing.
type positionFile struct {
	backend modelstore.Backend // nil keeps nothing
	name    string
	logger  *zap.Logger

	busy    sync.Mutex // while the backend is at work
	failing bool
}

func openPositionFile(ctx context.Context, c *Config, host component.Host, id component.ID, logger *zap.Logger) (*positionFile, error) {
	// Whatever changes what is read starts afresh.
	key := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q %d", id, promql.Redacted(c.Client.Endpoint), c.Labels, c.CustomMetrics, c.History))
	f := &positionFile{name: fmt.Sprintf("position.%x.json", key[:8]), logger: logger}
	var err error
	switch {
	case c.Storage != nil:
		extension, ok := host.GetExtensions()[*c.Storage].(storage.Extension)
		if !ok {
			return nil, fmt.Errorf("storage is %q; it must name a storage extension that is listed under service::extensions", c.Storage)
		}
		f.backend, err = extension.GetClient(ctx, component.KindReceiver, id, "position")
	case c.Directory != "":
		f.backend = modelstore.Directory(c.Directory)
	}
	return f, err
}

// load is false if there is no position.
func (f *positionFile) load(ctx context.Context) (position, bool) {
	var p position
	if !f.try(ctx, func() error {
		content, err := f.backend.Get(ctx, f.name)
		if content == nil {
			return err
		}
		return errors.Join(err, json.Unmarshal(content, &p))
	}) {
		return position{}, false
	}
	return p, !p.Settled.IsZero()
}

func (f *positionFile) save(ctx context.Context, p position) {
	f.try(ctx, func() error {
		content, err := json.Marshal(p)
		if err != nil {
			return err
		}
		return f.backend.Set(ctx, f.name, content)
	})
}

// try reports whether work succeeded. It does not wait for a disk that hangs.
func (f *positionFile) try(ctx context.Context, work func() error) bool {
	const patience = 5 * time.Second
	if f.backend == nil || !f.busy.TryLock() {
		return false
	}
	done := make(chan error, 1)
	go func() {
		err := work()
		f.busy.Unlock()
		done <- err
	}()
	var err error
	select {
	case err = <-done:
	case <-time.After(patience):
		err = errors.New("the storage does not answer")
	}
	if err != nil && !f.failing && ctx.Err() == nil {
		f.logger.Warn("Cannot keep the reading position, so a start reads the history again", zap.String("file", f.name), zap.Error(err))
	}
	f.failing = err != nil
	return err == nil
}

func (f *positionFile) close(ctx context.Context) error {
	if client, ok := f.backend.(storage.Client); ok {
		return client.Close(ctx)
	}
	return nil
}
