package pipeline_test

import (
	"context"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/pmetric"

	"github.com/foreshock/foreshock/config"
	"github.com/foreshock/foreshock/internal/testkit/fakejvm"
	modelstore "github.com/foreshock/foreshock/model-store"
)

// FuzzResume checks that whatever state the store lets through is safe to go on from.
func FuzzResume(f *testing.F) {
	f.Add("live_set", "heap_leak", int64(-3600), int64(-15), float32(0), float32(600), float32(1e8), float32(3e8), 3e8)
	f.Add("threads", "", int64(math.MinInt32), int64(0), float32(-1e38), float32(1e38), float32(3e38), float32(-3e38), 0.0)
	f.Fuzz(func(t *testing.T, signal, warning string, origin, latest int64, first, last, from, to float32, liveSet float64) {
		store := modelstore.New(inMemory{})
		p := newConnector(t, config.Input{}, store)
		at := func(seconds int64) time.Time { return time.Unix(p.now.Unix()+seconds, 0) }
		trend := modelstore.Trend{Signal: signal}
		for i := range 20 {
			share := float32(i) / 19
			trend.Seconds, trend.Values = append(trend.Seconds, first*(1-share)+last*share), append(trend.Values, from*(1-share)+to*share)
		}
		if store.SaveState(t.Context(), &modelstore.State{Group: shop, Entities: []modelstore.Entity{{
			Name: "pod", Origin: at(origin), Latest: at(latest), Since: at(origin),
			Trends: []modelstore.Trend{trend}, LiveSet: liveSet, Warning: warning,
		}}}) != nil {
			return
		}
		fleet := fakejvm.Fleet{fakejvm.New("shop", "pod", at(-7200))}
		for range 20 {
			p.now = p.now.Add(15 * time.Second)
			p.consume(fleet.Read(p.now))
		}
		require.True(t, p.values("entity")["pod"])
		eachNumber(joined(p.builder.Build(p.pipeline.Snapshot(p.now))), func(metric string, point pmetric.NumberDataPoint) {
			require.GreaterOrEqual(t, point.DoubleValue(), 0.0, metric)
		})
	})
}

type inMemory map[string][]byte

func (m inMemory) Get(_ context.Context, name string) ([]byte, error) { return m[name], nil }

func (m inMemory) Set(_ context.Context, name string, content []byte) error {
	m[name] = content
	return nil
}
