package input

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"time"

	"github.com/foreshock/foreshock/internal/features"
	"github.com/foreshock/foreshock/internal/input/promql"
)

// defaultHistory covers every day of the week.
const defaultHistory = 7 * 24 * time.Hour

// serverRecords reads a Prometheus server's history.
func serverRecords(ctx context.Context, address string, o *Options) (iter.Seq2[record, error], error) {
	transport, err := promql.Transport(o.HTTPConfigFile)
	if err != nil {
		return nil, err
	}
	client, err := promql.NewClient(address, o.Labels, transport, features.Recognizer(o.Features))
	if err != nil {
		return nil, err
	}
	now, err := client.Now(ctx)
	if err != nil {
		return nil, err
	}
	to := cmp.Or(o.Within.To, now)
	from := cmp.Or(o.Within.From, to.Add(-defaultHistory))
	if _, err := client.Probe(ctx, to); err != nil {
		return nil, explainPartial(err)
	}

	return func(yield func(record, error) bool) {
		for page, err := range client.Pages(ctx, from.Add(-time.Millisecond), to) {
			if err != nil {
				yield(record{}, explainPartial(err))
				return
			}
			for first, md := range page.Requests(promql.RequestSpan) {
				if !yield(record{time: first, metrics: md}, nil) {
					return
				}
			}
			if o.Progress != nil {
				o.Progress(float64(page.End.Sub(from)) / float64(to.Sub(from)))
			}
		}
	}, nil
}

func explainPartial(err error) error {
	if errors.Is(err, promql.ErrPartial) {
		return fmt.Errorf("%w; to go on without it, add ?partial_response=true to the address", err)
	}
	return err
}
