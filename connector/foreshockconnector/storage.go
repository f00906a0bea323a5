package foreshockconnector

import (
	"context"
	"fmt"
	"time"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/extension/xextension/storage"

	modelstore "github.com/foreshock/foreshock/model-store"
)

// backend is a place for models that has to be closed.
type backend interface {
	modelstore.Backend
	Close(context.Context) error
}

type directory struct{ modelstore.Directory }

func (directory) Close(context.Context) error { return nil }

func (c ModelsConfig) open(ctx context.Context, host component.Host, owner component.ID) (backend, error) {
	if c.Storage == nil {
		modelstore.Directory(c.Directory).Tidy(time.Now())
		return directory{modelstore.Directory(c.Directory)}, nil
	}
	extension, ok := host.GetExtensions()[*c.Storage].(storage.Extension)
	if !ok {
		return nil, fmt.Errorf("models::storage is %q; it must name a storage extension that is listed under service::extensions", c.Storage)
	}
	return extension.GetClient(ctx, component.KindConnector, owner, "models")
}
