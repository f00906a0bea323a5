package main

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"go.opentelemetry.io/collector/pdata/pmetric"
)

func TestServerErrorsCountAsRefusals(t *testing.T) {
	metrics := pmetric.NewMetricSlice()
	durations := metrics.AppendEmpty()
	durations.SetName(requestDuration)
	points := durations.SetEmptyHistogram().DataPoints()
	for status, count := range map[int64]uint64{200: 40, 404: 2, 500: 7, 503: 1} {
		point := points.AppendEmpty()
		point.Attributes().PutInt("http.response.status_code", status)
		point.SetCount(count)
		point.SetSum(float64(count) / 2)
	}
	assert.Equal(t, requests{served: 42, refused: 8, seconds: 21}, totalsIn(metrics).requests)
}

func TestADriversRequestsAreWrittenAsTheJVMs(t *testing.T) {
	driven := totals{started: start, at: start.Add(time.Minute), requests: requests{served: 30, seconds: 1.5}}
	metrics := pmetric.NewMetricSlice()
	driven.writeRequests(metrics.AppendEmpty())
	assert.Equal(t, driven.requests, totalsIn(metrics).requests)
	assert.WithinDuration(t, driven.at, metrics.At(0).Histogram().DataPoints().At(0).Timestamp().AsTime(), 0)
}
