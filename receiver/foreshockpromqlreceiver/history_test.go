package foreshockpromqlreceiver_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/foreshock/foreshock/config"
	"github.com/foreshock/foreshock/internal/features"
	"github.com/foreshock/foreshock/internal/input/promql"
	"github.com/foreshock/foreshock/internal/testkit/promqltest"
)

func TestOnlyTheLastMinuteOfTheHistoryCountsAsThePresent(t *testing.T) {
	h := start(t, &promqltest.Server{Now: noon}, settings{"history": "1h"})
	h.readUpTo(noon)
	extractor, counts := features.NewExtractor(config.Input{}), map[bool]int{}
	for _, md := range h.sink.AllMetrics() {
		for _, s := range extractor.Add(md, time.Time{}).Samples {
			counts[s.History]++
			assert.Equal(t, noon.Sub(s.Time) > promql.Overlap, s.History, s.Time)
		}
	}
	assert.Len(t, counts, 2)
}
