package foreshockconnector

import (
	"context"
	"fmt"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/connector"
	"go.opentelemetry.io/collector/extension/xextension/storage"

	modelstore "github.com/foreshock/foreshock/model-store"
)

// backend is a place for models that has to be closed.
type backend interface {
	modelstore.Backend
	Close(context.Context) error
}

func (c ModelsConfig) open(ctx context.Context, host component.Host, owner connector.Settings) (backend, error) {
	switch {
	case c.Storage == nil && !c.directoryIsSet && c.Directory == defaultDirectory():
		return openDefaultDirectory(ctx, c.Directory, owner), nil
	case c.Storage == nil:
		return openDirectory(c.Directory), nil
	}
	extension, ok := host.GetExtensions()[*c.Storage].(storage.Extension)
	if !ok {
		return nil, fmt.Errorf("models::storage is %q; it must name a storage extension that is listed under service::extensions", c.Storage)
	}
	return extension.GetClient(ctx, component.KindConnector, owner.ID, "models")
}
