// Package status draws Foreshock's series for people: as a live page, and as a
// report in one file. It knows nothing but the emitted series, so it shows
// what an alert would see, and works behind any number of collectors.
package status

import (
	"maps"
	"math"
	"slices"
	"sync"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/pmetric"

	"github.com/foreshock/foreshock/internal/series"
)

const (
	// valueBudget is how many plotted values are kept, of four bytes each. The
	// more series share it, the coarser their plots, from mostColumns down.
	valueBudget                = 6 << 20
	mostColumns, fewestColumns = 720, 16
	// mostEnded bounds the subjects that are kept after their series have ended.
	mostEnded = 2000
)

// Board holds the present and a thinned past of every entity and workload. It
// is safe for concurrent use.
type Board struct {
	window      time.Duration // zero in a report, which forgets nothing for its age
	expireAfter time.Duration
	mostColumns int

	mu       sync.Mutex
	subjects map[identity]*subject
	columns  int   // that each subject may have
	from, to int64 // of all data, in Unix seconds
	tidied   time.Time
}

// NewBoard returns a board whose plots go back by window, and which takes a
// series that has been silent for expireAfter to have ended.
func NewBoard(window, expireAfter time.Duration) *Board {
	return &Board{window: window, expireAfter: expireAfter, mostColumns: mostColumns, subjects: map[identity]*subject{}, columns: mostColumns}
}

var metricsByName = func() map[string]series.Metric {
	byName := map[string]series.Metric{}
	for metric, definition := range series.Catalog {
		byName[definition.Name] = series.Metric(metric)
	}
	return byName
}()

// Update takes in gauges that arrived at now, and passes over any that are not Foreshock's.
func (b *Board) Update(md pmetric.Metrics, now time.Time) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, resource := range md.ResourceMetrics().All() {
		for _, scope := range resource.ScopeMetrics().All() {
			for _, m := range scope.Metrics().All() {
				if metric, ok := metricsByName[m.Name()]; ok && m.Type() == pmetric.MetricTypeGauge {
					for _, point := range m.Gauge().DataPoints().All() {
						b.take(metric, point, now)
					}
				}
			}
		}
	}
	b.tidy(now)
}

func (b *Board) take(metric series.Metric, point pmetric.NumberDataPoint, now time.Time) {
	id, label := identify(point.Attributes(), series.Catalog[metric].Label)
	s := b.subjects[id]
	value := point.DoubleValue() + float64(point.IntValue()) // one of the two is zero
	if point.Flags().NoRecordedValue() || !(math.Abs(value) <= math.MaxFloat32) {
		if s != nil {
			s.end(metric, label)
		}
		return
	}
	if s == nil {
		s = &subject{identity: id}
		b.subjects[id] = s
	}
	at := point.Timestamp().AsTime().Unix()
	if point.Timestamp() == 0 {
		at = now.Unix()
	}
	if b.to == 0 {
		b.from = at
	}
	b.to, s.seen = max(b.to, at), now
	s.advance(at, int64(b.window.Seconds()), b.columns)
	s.set(metric, label, at, float32(value))
}

func identify(attributes pcommon.Map, labelKey string) (id identity, label string) {
	for key, value := range attributes.All() {
		switch key {
		case series.ClusterKey:
			id.Cluster = value.Str()
		case series.NamespaceKey:
			id.Namespace = value.Str()
		case series.WorkloadKey:
			id.Workload = value.Str()
		case series.EntityKey:
			id.Entity = value.Str()
		case series.KindKey:
			id.Kind = value.Str()
		case series.NodeKey:
			id.Node = value.Str()
		case labelKey:
			label = value.Str()
		}
	}
	return id, label
}

// tidy forgets what has ended, and shares the budget among the rest.
func (b *Board) tidy(now time.Time) {
	if now.Sub(b.tidied).Abs() < time.Second {
		return
	}
	b.tidied = now
	expires := b.window > 0 // a report keeps everything
	var ended []*subject
	maps.DeleteFunc(b.subjects, func(_ identity, s *subject) bool {
		if expires && now.Sub(s.seen) > b.expireAfter {
			s.endAll()
		}
		if !s.ended() {
			return false
		}
		// A pod that warned and died in the night is worth seeing in the morning.
		if expires && (len(s.warnings) == 0 || now.Sub(s.seen) > b.window) {
			return true
		}
		ended = append(ended, s)
		return false
	})
	if len(ended) > mostEnded {
		slices.SortFunc(ended, byWorthKeeping)
		for _, s := range ended[mostEnded:] {
			delete(b.subjects, s.identity)
		}
	}

	width := 1
	for _, s := range b.subjects {
		width += s.width()
	}
	b.columns = min(max(valueBudget/width, fewestColumns), b.mostColumns)
	for _, s := range b.subjects {
		s.thin(b.columns)
	}
}
