package foreshockconnector_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/extension/xextension/storage"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/pmetric"
	"go.uber.org/zap"

	"github.com/foreshock/foreshock/internal/testkit/fakejvm"
)

// FuzzInput sends a request again and again, later each time, to a connector
// that has a model for the seeds' workload. A panic would come back as an error.
func FuzzInput(f *testing.F) {
	r := newRecorder()
	r.Namespace = "prod"
	for _, cluster := range []bool{false, true} {
		r.now = r.now.Add(time.Hour)
		md := fakejvm.Fleet{r.JVM}.Read(r.now)
		if cluster {
			fakejvm.Fleet{r.JVM}.Cluster(md, r.now)
			fakejvm.Deployment(md, r.now, "prod", "shop", 3)
		}
		request, err := new(pmetric.ProtoMarshaler).MarshalMetrics(md)
		require.NoError(f, err)
		f.Add(request, int64(15*time.Second), 1.01)
	}

	var models files
	f.Fuzz(func(t *testing.T, request []byte, step int64, growth float64) {
		md, err := new(pmetric.ProtoUnmarshaler).UnmarshalMetrics(request)
		if err != nil {
			return
		}
		if models == nil {
			trained := t.TempDir()
			teacher, pupil := newHarness(t, settings{"models": settings{"directory": trained}}).start(), newRecorder()
			pupil.Namespace = "prod"
			pupil.teach(teacher)
			teacher.stop()
			models = readAll(t, trained)
		}
		h := newHarness(t, settings{"models": settings{"storage": "memory"}, "replicas": settings{"sees_all": true}, "learning": settings{"warm_up": "0s"}})
		h.extensions = models.extensions()
		h.start()
		for range 40 {
			require.NoError(t, h.connector.ConsumeMetrics(t.Context(), md))
			advance(md, pcommon.Timestamp(step), growth)
			runtime.Gosched() // for the loading of the model
		}
		h.stop()
		require.Empty(t, h.logs.FilterLevelExact(zap.ErrorLevel).All())
		for _, entry := range h.logs.All() {
			require.NotContains(t, fmt.Sprint(entry.ContextMap()["error"]), "panic")
		}
	})
}

// files is the content of a directory.
type files map[string][]byte

func readAll(t *testing.T, directory string) files {
	entries, err := os.ReadDir(directory)
	require.NoError(t, err)
	all := files{}
	for _, entry := range entries {
		all[entry.Name()], err = os.ReadFile(filepath.Join(directory, entry.Name()))
		require.NoError(t, err)
	}
	return all
}

// extensions returns a storage extension named memory, with a copy of the files.
func (f files) extensions() map[component.ID]component.Component {
	memory := &memoryStorage{Client: storage.NewNopClient()}
	for name, content := range f {
		memory.values.Store(name, content)
	}
	return map[component.ID]component.Component{component.MustNewID("memory"): memory}
}

func advance(md pmetric.Metrics, step pcommon.Timestamp, growth float64) {
	numbers := func(points pmetric.NumberDataPointSlice) {
		for _, p := range points.All() {
			p.SetTimestamp(p.Timestamp() + step)
			if p.ValueType() == pmetric.NumberDataPointValueTypeDouble {
				p.SetDoubleValue(p.DoubleValue() * growth)
			}
		}
	}
	for _, rm := range md.ResourceMetrics().All() {
		for _, sm := range rm.ScopeMetrics().All() {
			for _, m := range sm.Metrics().All() {
				switch m.Type() {
				case pmetric.MetricTypeGauge:
					numbers(m.Gauge().DataPoints())
				case pmetric.MetricTypeSum:
					numbers(m.Sum().DataPoints())
				case pmetric.MetricTypeHistogram:
					for _, p := range m.Histogram().DataPoints().All() {
						p.SetTimestamp(p.Timestamp() + step)
						p.SetSum(p.Sum() * growth)
						p.SetCount(p.Count() + 1)
					}
				}
			}
		}
	}
}
