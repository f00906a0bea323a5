//go:build e2e

package e2e

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/pmetric"

	"github.com/foreshock/foreshock/internal/input/scrape"
	"github.com/foreshock/foreshock/internal/testkit/fakejvm"
	"github.com/foreshock/foreshock/internal/testkit/soak"
)

// ring is a balancer and its scorers, beside a single collector that gets the same input.
type ring struct {
	t                *testing.T
	now              time.Time
	fleet            fakejvm.Fleet
	balancer, single *collector
	scorers          []*collector
}

const ringNamespaces, ringPods = 6, 3

func newRing(t *testing.T) *ring {
	r := &ring{t: t, now: playedFrom}
	for n := range ringNamespaces {
		for pod := range ringPods {
			j := fakejvm.New("checkout", fmt.Sprintf("checkout-7d9c6b5f4-x2k%d%c", n, "bcd"[pod]), r.now)
			j.Namespace, j.Load = fmt.Sprint("team", n), float64(250+10*n)
			r.fleet = append(r.fleet, j)
		}
	}
	var healthy strings.Builder
	for range 120 {
		line, err := new(pmetric.JSONMarshaler).MarshalMetrics(r.measure())
		require.NoError(t, err)
		healthy.Write(append(line, '\n'))
	}
	shared, own := t.TempDir(), t.TempDir()
	runToEnd(t, foreshock, "train", "--models", shared, writeText(t, "healthy.jsonl", healthy.String()))
	require.NoError(t, os.CopyFS(own, os.DirFS(shared)))

	r.single = launchScorer(t, []string{fullCollector}, own, "learning.frozen=true")
	for range 3 {
		r.scorers = append(r.scorers, launchScorer(t, []string{fullCollector}, shared, "learning.frozen=true"))
	}
	r.balance(r.scorers...)
	return r
}

func (r *ring) measure() pmetric.Metrics {
	r.now = r.now.Add(playedStep)
	md := r.fleet.Read(r.now)
	r.fleet.Cluster(md, r.now)
	for n := range ringNamespaces {
		fakejvm.Deployment(md, r.now, fmt.Sprint("team", n), "checkout", ringPods)
	}
	return md
}

// balance replaces the balancer by the shipped one with a list of scorers in place of their DNS name.
func (r *ring) balance(scorers ...*collector) {
	if r.balancer != nil {
		r.balancer.kill()
	}
	var addresses []string
	for _, c := range scorers {
		addresses = append(addresses, c.grpc)
	}
	before, rest, _ := strings.Cut(readText(r.t, "../../otelcol-config/scale-out-balancer.yaml"), "      dns:\n")
	_, after, _ := strings.Cut(rest, "    protocol:\n")
	config := before + "      static: {hostnames: [" + strings.Join(addresses, ", ") + "]}\n    protocol:\n" + after
	r.scorers = scorers
	r.balancer = launch(r.t, false, fullCollector, "--config", writeText(r.t, "balancer.yaml", config))
}

// play sends so many steps, and waits until all of it shows on every page.
func (r *ring) play(steps int, change func()) {
	received := func() (points float64) {
		for _, c := range r.scorers {
			points += c.count("receiver_accepted_metric_points")
		}
		return points
	}
	want := received()
	for range steps {
		change()
		md := r.measure()
		want += float64(md.DataPointCount())
		r.single.send(md)
		r.balancer.send(md)
	}
	r.single.until("the scorers to take in every point", func() bool { return received() == want })
	all := append([]*collector{r.single}, r.scorers...)
	for range 2 { // the first batch may have been built before
		var emitted []float64
		for _, c := range all {
			c.until("its tasks", func() bool { return c.count("foreshock_waiting_tasks") == 0 })
			emitted = append(emitted, c.count("foreshock_emitted_points"))
		}
		for i, c := range all {
			c.until("results", func() bool { return c.count("foreshock_emitted_points") > emitted[i] || len(c.page()) == 0 })
		}
	}
}

func (r *ring) page() (all scrape.Page) {
	for _, c := range r.scorers {
		all = append(all, c.page()...)
	}
	return all
}

func lines(page scrape.Page, names ...string) (all []string) {
	for _, s := range page {
		if slices.Contains(names, s.Name) {
			all = append(all, s.String())
		}
	}
	return slices.Sorted(slices.Values(all))
}

func TestThreeScorersMatchOneAndOutliveTheLossOfAny(t *testing.T) {
	t.Parallel()
	const warning, advice, state = "foreshock_warning", "foreshock_replicas_recommended", "foreshock_entity_state"
	r := newRing(t)
	agree := func(when string, names ...string) {
		t.Helper()
		require.Equal(t, lines(r.single.page(), names...), lines(r.page(), names...), when)
	}
	r.play(1, func() {})
	r.play(2*window, func() {})
	agree("while healthy", warning, advice, state, "foreshock_anomaly_score", "foreshock_replicas_reason")
	require.Len(t, r.page().Select(state, "state", "scoring"), 2*len(r.fleet), "JVMs and containers")
	require.Empty(t, r.page().Select(warning))

	// One pod of each workload gets a fault.
	faults := func() {
		for n := range ringNamespaces {
			if j := r.fleet[n*ringPods]; n%2 == 0 {
				j.Blocked = 20
			} else {
				j.Live += 2 * fakejvm.MiB // fast enough to be proved by a model of half an hour
			}
		}
	}
	for range 5 {
		r.play(window, faults)
		agree("as faults grow", warning, advice, state, "foreshock_anomaly_score", "foreshock_exhaustion_seconds")
	}
	before := r.page()
	require.Len(t, before.Select(warning, "cause", "deadlock"), ringNamespaces/2)
	require.Len(t, before.Select(warning, "cause", "heap_leak"), ringNamespaces/2)
	require.Len(t, before.Select(advice), ringNamespaces)

	slices.SortFunc(r.scorers, func(a, b *collector) int { return cmp.Compare(len(b.page()), len(a.page())) })
	r.scorers[0].kill()
	r.balance(r.scorers[1:]...)
	var advised, warned, scored int // the last step at which some workload was not
	for step := 1; step <= 2*window; step++ {
		r.play(1, faults)
		page, single := r.page(), r.single.page()
		for _, was := range before.Select(advice) {
			namespace := was.Labels["k8s_namespace_name"]
			now := page.Select(advice, "k8s_namespace_name", namespace)
			if len(now) == 0 {
				advised = step
				continue
			}
			require.Greater(t, was.Value, float64(ringPods), "holding the present count would be a drop")
			highest := slices.MaxFunc(now, func(a, b scrape.Series) int { return cmp.Compare(a.Value, b.Value) }).Value
			require.GreaterOrEqual(t, highest, min(was.Value, single.Value(advice, "k8s_namespace_name", namespace)), "%s at step %d", namespace, step)
		}
		if !slices.Equal(lines(single, warning), lines(page, warning)) {
			warned = step
		}
		if !slices.Equal(lines(single, state), lines(page, state)) {
			scored = step
		}
		if step > window && !soak.Choose(false, true) && max(advised, warned, scored) < step {
			break
		}
	}
	t.Logf("after the kill, steps without advice: %d; without a warning: %d; without scores: %d", advised, warned, scored)
	assert.LessOrEqual(t, max(advised, warned), 2)
	agree("after the kill", warning, advice, state)
	for _, c := range r.scorers {
		assert.Zero(t, c.count("foreshock_task_duration_count", "work", "train"))
		assert.Zero(t, c.count("foreshock_skipped_points", "reason", "late"), "the balancer keeps the order")
	}
}
