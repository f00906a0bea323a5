package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"time"
)

// The level of load, as a multiple of the mean, moves as the example service's does.
const (
	trough, peak = 0.5, 1.5
	surgeLevel   = 1.5 * peak
	levelPeriod  = 30 * time.Second
	surgeLength  = time.Minute
)

const (
	documents  = 3000 // writes replace one of these, so the index keeps its size
	vocabulary = 2000
	writeShare = 0.25
)

const indexSettings = `{
  "settings": {"number_of_replicas": 0, "refresh_interval": "5s", "translog.durability": "async"},
  "mappings": {"properties": {"text": {"type": "text"}, "brand": {"type": "keyword"}, "price": {"type": "integer"}}}
}`

// driver searches and writes to an OpenSearch node, and times the requests as its client.
type driver struct {
	meanRate float64
	random   *rand.Rand

	mu        sync.Mutex
	requests  requests
	surgeEnds time.Time
}

func newDriver(r run) *driver {
	return &driver{meanRate: r.service.Load, random: rand.New(rand.NewPCG(uint64(r.loadSeed), 0))}
}

// drive fills an index and then sends requests until ctx ends. They keep to
// their schedule however slow the node is, as real clients do.
func (d *driver) drive(ctx context.Context, node string) error {
	index := node + "/products"
	if err := d.fill(ctx, index); err != nil {
		return err
	}
	var inFlight sync.WaitGroup
	defer inFlight.Wait()
	level, target := 1.0, 1.0
	for ctx.Err() == nil {
		gap := d.random.ExpFloat64() / (d.meanRate * d.unlessSurging(level))
		periods := gap / levelPeriod.Seconds()
		if d.random.Float64() < periods {
			target = trough + (peak-trough)*d.random.Float64()
		}
		level += (target - level) * min(1, 3*periods)
		pause(ctx, time.Duration(gap*float64(time.Second)))

		path, body := d.nextRequest()
		inFlight.Go(func() { d.send(ctx, index+path, body) })
	}
	return nil
}

func (d *driver) fill(ctx context.Context, index string) error {
	if _, _, err := call(ctx, http.MethodPut, index+"?cluster_manager_timeout=1m", indexSettings); err != nil {
		return err
	}
	var bulk strings.Builder
	for id := range documents {
		fmt.Fprintf(&bulk, "{\"index\":{\"_id\":\"%d\"}}\n%s\n", id, d.document())
	}
	_, _, err := call(ctx, http.MethodPost, index+"/_bulk?refresh=true&filter_path=errors", bulk.String())
	return err
}

func (d *driver) nextRequest() (path, body string) {
	if d.random.Float64() < writeShare {
		return fmt.Sprint("/_doc/", d.random.IntN(documents)), d.document()
	}
	return "/_search", fmt.Sprintf(`{
	  "query": {"bool": {"must": {"match": {"text": %q}}, "filter": {"range": {"price": {"lte": %d}}}}},
	  "aggs": {"brands": {"terms": {"field": "brand"}}}
	}`, d.words(2), 100+d.random.IntN(900))
}

func (d *driver) document() string {
	return fmt.Sprintf(`{"text":%q,"brand":%q,"price":%d}`, d.words(30), d.words(1), d.random.IntN(1000))
}

// words draws some words far more often than others, as a language does.
func (d *driver) words(count int) string {
	words := make([]string, count)
	for i := range words {
		words[i] = fmt.Sprint("w", d.random.IntN(1+d.random.IntN(vocabulary)))
	}
	return strings.Join(words, " ")
}

func (d *driver) send(ctx context.Context, url, body string) {
	ctx, cancel := context.WithTimeout(ctx, window)
	defer cancel()
	began := time.Now()
	_, _, err := call(ctx, http.MethodPost, url, body)
	d.mu.Lock()
	defer d.mu.Unlock()
	if err != nil {
		d.requests.refused++
		return
	}
	d.requests.served++
	d.requests.seconds += time.Since(began).Seconds()
}

func (d *driver) surge() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.surgeEnds = time.Now().Add(surgeLength)
}

func (d *driver) unlessSurging(level float64) float64 {
	d.mu.Lock()
	defer d.mu.Unlock()
	if time.Now().Before(d.surgeEnds) {
		return surgeLevel
	}
	return level
}

func (d *driver) sent() requests {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.requests
}
