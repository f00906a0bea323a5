package status_test

import (
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"runtime"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/foreshock/foreshock/internal/series"
	"github.com/foreshock/foreshock/internal/status"
	"github.com/foreshock/foreshock/internal/testkit/seriestest"
)

// view has the fields of all the page's views.
type view struct {
	Workload, Entity, Level, State string
	Count, Matches                 int
	Left, Recommended              *float64
	Levels, Unscored               map[string]int
	Worst                          *view
	Workloads, Entities, Alarms    []view
	Warnings                       []struct {
		Cause    string
		From, To int64
	}
	Plot struct {
		Times []int64
		Lines []struct {
			Metric string
			Values []float64
		}
	}
}

type page struct {
	testing.TB
	board *status.Board
	mux   *http.ServeMux
}

func newPage(t testing.TB) page {
	p := page{t, status.NewBoard(3*time.Hour, 5*time.Minute), http.NewServeMux()}
	p.board.Handle(p.mux, true)
	return p
}

// onPage runs a test on a clock that sleeping moves at once.
func onPage(t *testing.T, test func(*testing.T, page)) {
	synctest.Test(t, func(t *testing.T) { test(t, newPage(t)) })
}

// emit sends one batch, and lets a step pass.
func (p page) emit(step time.Duration, fill func(*seriestest.Batch)) {
	batch := seriestest.NewBatch(time.Now())
	fill(batch)
	p.board.Update(batch.Metrics, time.Now())
	time.Sleep(step)
}

func (p page) get(path string) (v *view) {
	response := httptest.NewRecorder()
	p.mux.ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/api/"+path, http.NoBody))
	require.NoError(p, json.Unmarshal(response.Body.Bytes(), &v))
	return v
}

func pod(workload string, n int) seriestest.Subject {
	return seriestest.Subject{Workload: workload, Entity: fmt.Sprint(workload, "-", n), Kind: "jvm"}
}

func TestWorkloadsAreListedByRisk(t *testing.T) {
	onPage(t, func(t *testing.T, p page) {
		p.emit(0, func(b *seriestest.Batch) {
			b.Scored(pod("calm", 0), 0.2)
			b.Add(pod("new", 0), series.EntityState, "learning", 1)
			b.Add(pod("locked", 0), series.EntityState, "unreadable_permission_denied", 1)
			b.Scored(pod("odd", 0), 9)
			for workload, left := range map[string]float64{"slow": 9000, "soon": 60} {
				b.Scored(pod(workload, 0), 0.1)
				b.Scored(pod(workload, 1), left)
				b.Add(pod(workload, 1), series.Warning, "heap_leak", 1)
				b.Add(pod(workload, 1), series.Exhaustion, "heap", left)
			}
			b.Add(pod("calm", 0), series.Exhaustion, "heap", math.Inf(1))
		})
		o := p.get("overview")
		var order []string
		for _, w := range o.Workloads {
			order = append(order, w.Worst.Entity+" "+w.Worst.Level)
		}
		assert.Equal(t, []string{"soon-1 warning", "slow-1 warning", "odd-0 anomalous", "locked-0 unscored", "new-0 learning", "calm-0 healthy"}, order)
		assert.Equal(t, map[string]int{"learning": 1, "unreadable_permission_denied": 1}, o.Unscored)
		assert.Equal(t, 3, o.Levels["healthy"])
		assert.Len(t, o.Alarms, 2)

		found := p.get("overview?search=SOON-0").Workloads
		require.Len(t, found, 1)
		assert.Equal(t, "soon-0", found[0].Worst.Entity)
		assert.Equal(t, 2, found[0].Count)
		assert.Nil(t, p.get("workload?workload=none"))
		assert.Nil(t, p.get("entity?workload=soon&entity=calm-0"))
	})
}

func TestAnUrgentWarningComesFirstForAsLongAsItsSeriesLasts(t *testing.T) {
	onPage(t, func(t *testing.T, p page) {
		leaking, hurt := pod("leaking", 0), pod("hurt", 0)
		first := func() string {
			row := p.get("overview").Alarms[0]
			return row.Entity + " " + row.Level
		}
		p.emit(time.Second, func(b *seriestest.Batch) {
			b.Scored(leaking, 9).Add(leaking, series.Warning, "heap_leak", 1).Add(leaking, series.Exhaustion, "heap", 60)
			b.Add(hurt, series.Warning, "errors", 1).Add(hurt, series.WarningUrgent, "errors", 1)
		})
		assert.Equal(t, "hurt-0 urgent", first())
		p.emit(time.Second, func(b *seriestest.Batch) {
			b.Add(hurt, series.Warning, "stalled", 1).Add(hurt, series.WarningUrgent, "stalled", 1)
			b.End(hurt, series.WarningUrgent, "errors")
		})
		assert.Equal(t, map[string]int{"urgent": 1, "warning": 1}, p.get("overview").Levels)
		p.emit(time.Second, func(b *seriestest.Batch) { b.End(hurt, series.WarningUrgent, "stalled") })
		assert.Equal(t, "leaking-0 warning", first())
	})
}

func TestAPodThatWarnedOutlivesItsSeriesAndOthersDoNot(t *testing.T) {
	onPage(t, func(t *testing.T, p page) {
		sick, well, silent := pod("shop", 0), pod("shop", 1), pod("shop", 2)
		for _, causes := range [][2]string{{"heap_leak", ""}, {"heap_leak", ""}, {"deadlock", "heap_leak"}, {"deadlock", ""}} {
			p.emit(time.Minute, func(b *seriestest.Batch) {
				b.Scored(well, 0.1)
				b.Scored(silent, 0.1)
				b.Add(sick, series.Warning, causes[0], 1)
				b.End(sick, series.Warning, causes[1])
			})
		}
		p.emit(time.Minute, func(b *seriestest.Batch) {
			b.End(sick, series.Warning, "deadlock")
			b.End(well, series.EntityState, "scoring")
		})
		assert.Equal(t, map[string]int{"warned": 1, "healthy": 1}, p.get("overview").Levels)

		time.Sleep(time.Hour)
		assert.Equal(t, map[string]int{"warned": 1}, p.get("overview").Levels)
		warnings := p.get("entity?workload=shop&entity=shop-0").Warnings
		require.Len(t, warnings, 2)
		assert.Equal(t, "deadlock", warnings[1].Cause)
		assert.EqualValues(t, 60, warnings[1].To-warnings[1].From)

		time.Sleep(3 * time.Hour)
		assert.Empty(t, p.get("overview").Levels)
	})
}

func TestAPlotKeepsItsSpikeAndItsWindow(t *testing.T) {
	onPage(t, func(t *testing.T, p page) {
		const steps = 5 * 720
		for i := range steps {
			score := map[int]float64{100: 50, steps - 1000: 7}[i]
			p.emit(5*time.Second, func(b *seriestest.Batch) {
				b.Add(pod("shop", 0), series.EntityState, "scoring", 1).Add(pod("shop", 0), series.AnomalyScore, "", score)
			})
		}
		plot := p.get("entity?workload=shop&entity=shop-0").Plot
		assert.InDelta(t, 3*3600, plot.Times[len(plot.Times)-1]-plot.Times[0], 60)
		assert.InDelta(t, 540, len(plot.Times), 180)
		assert.Len(t, plot.Lines[0].Values, len(plot.Times))
		assert.Equal(t, 7.0, slices.Max(plot.Lines[0].Values))
	})
}

func TestAFeatureIsPlottedAtItsWorstMoment(t *testing.T) {
	onPage(t, func(t *testing.T, p page) {
		for i := range 2000 {
			observed := 50.0
			if i == 100 || i == 1900 { // one is thinned later, and one lands in a wide column
				observed = -float64(i)
			}
			p.emit(time.Second, func(b *seriestest.Batch) {
				b.Add(pod("queue", 0), series.EntityState, "scoring", 1).
					Add(pod("queue", 0), series.FeatureScore, "depth", 51-observed).Add(pod("queue", 0), series.FeatureObserved, "depth", observed)
			})
		}
		assert.Subset(t, p.get("entity?workload=queue&entity=queue-0").Plot.Lines[1].Values, []float64{-100, -1900, 50})
	})
}

func TestChurnAndCrowdsStayBounded(t *testing.T) {
	onPage(t, func(t *testing.T, p page) {
		for round := range 10 {
			p.emit(6*time.Minute, func(b *seriestest.Batch) {
				for i := range 500 {
					b.Add(pod(fmt.Sprint("job-", round, "-", i), 0), series.Warning, "crash_loop", 1)
				}
			})
		}
		o := p.get("overview")
		assert.Equal(t, 2000, o.Matches)
		assert.Len(t, o.Workloads, 100)
		assert.Contains(t, o.Workloads[0].Workload, "job-9-")
	})
}

// BenchmarkFullBoard measures boards whose plots have been filling for longer than their window.
func BenchmarkFullBoard(b *testing.B) {
	heap := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc) / (1 << 20)
	}
	for _, entities := range []int{100, 10_000, 50_000} {
		b.Run(fmt.Sprint(entities), func(b *testing.B) {
			p, batch := newPage(b), seriestest.Fleet(entities)
			before := heap()
			for ago := 4 * time.Hour; ago >= 0; ago -= time.Minute / 2 {
				batch.SetTime(time.Now().Add(-ago))
				p.board.Update(batch.Metrics, time.Now().Add(-ago))
			}
			used := heap() - before
			for b.Loop() {
				require.NotEmpty(b, p.get("overview").Workloads)
			}
			b.ReportMetric(used, "MiB")
			runtime.KeepAlive(batch)
		})
	}
}
