package foreshockconnector

import (
	"context"
	"fmt"
	"time"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/connector"
	"go.opentelemetry.io/collector/extension/xextension/storage"
	"go.uber.org/zap"

	modelstore "github.com/foreshock/foreshock/model-store"
)

// backend is a place for models that has to be closed.
type backend interface {
	modelstore.Backend
	Close(context.Context) error
}

type directory struct{ modelstore.Directory }

func (directory) Close(context.Context) error { return nil }

func (c ModelsConfig) open(ctx context.Context, host component.Host, owner connector.Settings) (backend, error) {
	if c.Storage == nil {
		return c.openDirectory(owner), nil
	}
	extension, ok := host.GetExtensions()[*c.Storage].(storage.Extension)
	if !ok {
		return nil, fmt.Errorf("models::storage is %q; it must name a storage extension that is listed under service::extensions", c.Storage)
	}
	return extension.GetClient(ctx, component.KindConnector, owner.ID, "models")
}

func (c ModelsConfig) openDirectory(owner connector.Settings) directory {
	if c.Directory == "" {
		c.Directory = defaultDirectory(owner.ID)
		if err := inheritSharedFiles(owner.ID); err != nil {
			owner.Logger.Warn("Could not take over the models in the directory that all connectors once shared; name it in models::directory to use them", zap.Error(err))
		}
	}
	modelstore.Directory(c.Directory).Tidy(time.Now())
	return directory{modelstore.Directory(c.Directory)}
}
