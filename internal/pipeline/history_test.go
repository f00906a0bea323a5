package pipeline_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/pmetric"

	"github.com/foreshock/foreshock/config"
	"github.com/foreshock/foreshock/internal/features"
	"github.com/foreshock/foreshock/internal/testkit/fakejvm"
	"github.com/foreshock/foreshock/internal/verdict"
)

func TestHistoryIsLearnedFromAndNotReported(t *testing.T) {
	t.Parallel()
	const step = 15 * time.Second
	p := newConnector(t, config.Input{}, nil)
	at := p.now.Add(-3 * time.Hour)
	fleet := append(fakejvm.NewFleet(1, 3, at), fakejvm.New("retired", "gone", at))
	play := func(d time.Duration, history bool) {
		for range d / step {
			at, p.now = at.Add(step), p.now.Add(time.Millisecond)
			md := fleet.Read(at)
			fakejvm.Deployment(md, at, "", fleet[0].Workload, 3)
			if history {
				features.MarkHistory(md)
			}
			if p.consume(md); history {
				require.Equal(t, map[string]bool{"foreshock.learning.progress": true}, p.values(""))
			}
		}
	}
	play(2*time.Hour, true)
	fleet[1].Blocked, fleet[2].Blocked = 20, 20
	play(30*time.Minute, true)
	fleet = fleet[:2] // one of the two was replaced
	play(29*time.Minute, true)

	play(step, false)
	assert.Equal(t, map[string]bool{fleet[0].Instance: true, fleet[1].Instance: true}, p.values("entity"))
	assert.Equal(t, map[string]bool{"scoring": true}, p.values("state"))
	assert.Equal(t, map[string]bool{"deadlock": true}, p.values("cause"), "what still lasts shows at once")
	assert.Contains(t, p.values(""), "foreshock.replicas.recommended")
}

func TestHistoryAfterARestartKeepsWhatIsOlderStill(t *testing.T) {
	w := newWorld(t, time.Minute, storedIn(t.TempDir()))
	j := w.start("pod")
	w.learn()
	leak := w.grow(&j.Live, 500*mib, day)
	w.run(14*time.Hour, leak)

	var history []pmetric.Metrics
	for range 20 {
		leak()
		md := w.measure()
		w.deliver(md)
		features.MarkHistory(md)
		history = append(history, md)
	}
	w.shutDown()
	w.restart()
	w.deliver(history...)
	after := w.run(3*w.step, leak).last()
	assert.Equal(t, verdict.HeapLeak, after.Warning)
	assert.NotEmpty(t, after.Forecasts)
	for _, job := range w.tasks {
		assert.NoError(t, job.Err)
	}
}
