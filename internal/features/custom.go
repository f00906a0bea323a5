package features

import (
	"github.com/foreshock/foreshock/config"
	"github.com/foreshock/foreshock/internal/features/dialect"
)

func customCatalog(cfg config.Input) dialect.Catalog {
	var series []dialect.CustomSeries
	for _, s := range cfg.Series {
		series = append(series, dialect.CustomSeries(s.WithDefaults()))
	}
	return dialect.NewCatalog(series)
}

// Recognizer returns a test for whether a Prometheus series of some name could be of use.
func Recognizer(cfg config.Input) func(name string) bool {
	custom := customCatalog(cfg)
	return func(name string) bool { return dialect.Lookup(name) != nil || custom.LookupUntyped(name) != nil }
}
