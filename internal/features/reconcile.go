package features

import (
	"math"

	"github.com/foreshock/foreshock/internal/features/dialect"
	"github.com/foreshock/foreshock/internal/sample"
)

// reconcile mends the values for which it matters which source gave them.
func (e *entity) reconcile(values *sample.Values, at instant) {
	pools := make([]*sample.Values, 0, 2)
	for _, src := range e.sources {
		if src.dialect.HasPools() && e.isCurrent(src, at) {
			pools = append(pools, &src.report.values)
		}
	}
	if len(pools) > 1 {
		dialect.ConnectionPool.Choose(values, pools)
		dialect.WorkerPool.Choose(values, pools)
	}

	ownRequests := e.override(values, at)
	if values.Has(sample.Messages) && !ownRequests {
		values[sample.Requests] = e.served(at) + values[sample.Messages]
	}
}

// override sets the features that the user has mapped series onto, and reports
// whether the requests are among them.
func (e *entity) override(values *sample.Values, at instant) (requests bool) {
	for _, src := range e.sources {
		if !src.dialect.Overrides || !e.isCurrent(src, at) {
			continue
		}
		for f, v := range &src.report.values {
			if !math.IsNaN(v) {
				values[f] = v
			}
		}
		requests = requests || src.report.values.Has(sample.Requests)
	}
	return requests
}

// served returns the requests that are not messages, since one producer may
// count the one and another the other. It is NaN while a part is missing.
func (e *entity) served(at instant) (most float64) {
	for _, src := range e.sources {
		switch v := &src.report.values; {
		case src.dialect.Overrides || !e.isCurrent(src, at):
		case v.Has(sample.Messages):
			most = max(most, v[sample.Requests]-v[sample.Messages])
		case v.Has(sample.Requests):
			most = max(most, v[sample.Requests])
		}
	}
	return most
}
