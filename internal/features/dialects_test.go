package features_test

import (
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/foreshock/foreshock/internal/sample"
)

// A state is what a JVM's MXBeans say at one moment. The functions below write
// it as each producer would; none of it is captured from a real one.
type state struct {
	time                       time.Time
	cpu, share                 float64
	pools                      []poolState
	collectors                 []collectorState
	runnable, blocked, waiting float64
	classes, direct, files     float64
	requests, requestTime      float64
}

type poolState struct {
	name                          string
	heap                          bool
	used, committed, max, afterGC float64
}

type collectorState struct {
	name, action   string
	seconds, count float64
}

func (s *state) threads() float64 { return s.runnable + s.blocked + s.waiting }

func (s *state) area(heap bool) (sum poolState) {
	for _, p := range s.pools {
		if p.heap == heap {
			sum.used, sum.committed, sum.max = sum.used+p.used, sum.committed+p.committed, sum.max+max(p.max, 0)
		}
	}
	return sum
}

func (p poolState) area(nonHeap string) string {
	if p.heap {
		return "heap"
	}
	return nonHeap
}

func states(rng *rand.Rand) (all []state) {
	names := [][5]string{
		{"G1 Eden Space", "G1 Survivor Space", "G1 Old Gen", "G1 Young Generation", "G1 Old Generation"},
		{"PS Eden Space", "PS Survivor Space", "PS Old Gen", "PS Scavenge", "PS MarkSweep"},
		{"Eden Space", "Survivor Space", "Tenured Gen", "Copy", "MarkSweepCompact"},
	}[rng.IntN(3)]
	youngMax := 500.0
	if strings.HasPrefix(names[0], "G1") {
		youngMax = -1
	}
	step := []float64{1, 15, 60}[rng.IntN(3)]
	some := func(n int) float64 { return float64(1 + rng.IntN(n)) }
	s := state{time: epoch, collectors: []collectorState{{name: names[3], action: "end of minor GC"}, {name: names[4], action: "end of major GC"}}}
	for range 12 {
		elapsed := step * (0.9 + rng.Float64()/5)
		s.time, s.share = s.time.Add(time.Duration(elapsed*1e9)), rng.Float64()
		s.cpu += 4 * s.share * elapsed
		s.pools = []poolState{
			{names[0], true, some(300), 400, youngMax, 0},
			{names[1], true, some(30), 40, youngMax, some(30)},
			{names[2], true, some(900), 1000, 2000, some(500)},
			{"Metaspace", false, some(90), 100, 256, 0},
			{"Compressed Class Space", false, some(9), 10, 1024, 0},
			{"CodeHeap 'non-nmethods'", false, some(5), 6, 8, 0},
			{"CodeHeap 'profiled nmethods'", false, some(50), 60, 120, 0},
		}
		s.collectors = slices.Clone(s.collectors)
		for i := range s.collectors {
			s.collectors[i].seconds += some(99) / 1000
			s.collectors[i].count += some(3)
		}
		s.runnable, s.blocked, s.waiting, s.classes, s.direct, s.files = some(9), some(9), some(9), some(9000), some(99), some(99)
		s.requests, s.requestTime = s.requests+some(100), s.requestTime+rng.Float64()
		all = append(all, s)
	}
	return all
}

func in(unit string, r reading) reading { r.unit = unit; return r }

func counterOf(name string, value float64, attrs ...string) reading {
	r := counter(name, value)
	r.attrs = strings.Join(attrs, ",")
	return r
}

func agent(s *state) []reading {
	out := []reading{
		cpu(s.cpu), level("jvm.cpu.count", 4), level("jvm.class.count", s.classes), level("jvm.file_descriptor.count", s.files),
		threads("runnable", s.runnable), threads("blocked", s.blocked), threads("waiting", s.waiting),
		level("jvm.buffer.memory.used", s.direct, "jvm.buffer.pool.name=direct"), counter("jvm.class.loaded", 1e6),
		timer("http.server.request.duration", s.requestTime, uint64(s.requests)),
	}
	for _, p := range s.pools {
		out = append(out, pool("used", p.name, p.used), pool("committed", p.name, p.committed), pool("limit", p.name, p.max), pool("used_after_last_gc", p.name, p.afterGC))
	}
	for _, c := range s.collectors {
		out = append(out, gc(c.name, c.seconds, uint64(c.count)))
	}
	return out
}

func oldAgent(s *state) []reading {
	const prefix = "process.runtime.jvm."
	out := []reading{
		level(prefix+"classes.current_loaded", s.classes), level(prefix+"buffer.usage", s.direct, "pool=direct"),
		level(prefix+"threads.count", s.threads()-1, "daemon=true"), level(prefix+"threads.count", 1, "daemon=false"),
		in("ms", timer("http.server.duration", 1000*s.requestTime, uint64(s.requests))),
	}
	for _, p := range s.pools {
		for name, value := range map[string]float64{"usage": p.used, "committed": p.committed, "limit": p.max, "usage_after_last_gc": p.afterGC} {
			out = append(out, level(prefix+"memory."+name, value, "pool="+p.name, "type="+p.area("non_heap")))
		}
	}
	for _, c := range s.collectors {
		out = append(out, in("ms", timer(prefix+"gc.duration", 1000*c.seconds, uint64(c.count), "gc="+c.name)))
	}
	return out
}

func micrometerOTLP(s *state) []reading {
	out := []reading{
		gauge("process.cpu.usage", s.share), gauge("system.cpu.count", 4), gauge("jvm.classes.loaded", s.classes), gauge("process.files.open", s.files),
		gauge("jvm.threads.live", s.threads()), gauge("jvm.threads.states", s.runnable, "state=runnable"),
		gauge("jvm.threads.states", s.blocked, "state=blocked"), gauge("jvm.threads.states", s.waiting, "state=waiting"),
		gauge("jvm.buffer.memory.used", s.direct, "id=direct"), gauge("jvm.gc.live.data.size", s.pools[2].afterGC),
		in("milliseconds", timer("http.server.requests", 1000*s.requestTime, uint64(s.requests), "uri=/")),
	}
	for _, p := range s.pools {
		for name, value := range map[string]float64{"used": p.used, "committed": p.committed, "max": p.max} {
			out = append(out, in("bytes", gauge("jvm.memory."+name, value, "id="+p.name, "area="+p.area("nonheap"))))
		}
	}
	for _, c := range s.collectors {
		out = append(out, in("milliseconds", timer("jvm.gc.pause", 1000*c.seconds, uint64(c.count), "gc="+c.name, "action="+c.action)))
	}
	return out
}

// micrometerPrometheus is as a Prometheus server returns it: untyped, with quantiles.
func micrometerPrometheus(s *state) []reading {
	out := []reading{
		counter("process_cpu_time_ns_total", 1e9*s.cpu), gauge("system_cpu_count", 4), gauge("jvm_classes_loaded_classes", s.classes),
		gauge("process_files_open_files", s.files), gauge("jvm_threads_live_threads", s.threads()),
		gauge("jvm_threads_states_threads", s.runnable, "state=runnable"), gauge("jvm_threads_states_threads", s.blocked, "state=blocked"),
		gauge("jvm_threads_states_threads", s.waiting, "state=waiting"),
		gauge("jvm_buffer_memory_used_bytes", s.direct, "id=direct"), gauge("jvm_gc_live_data_size_bytes", s.pools[2].afterGC),
		gauge("http_server_requests_seconds_sum", s.requestTime), gauge("http_server_requests_seconds_count", s.requests),
		gauge("http_server_requests_seconds", s.share, "quantile=0.5"),
	}
	for _, p := range s.pools {
		for name, value := range map[string]float64{"used": p.used, "committed": p.committed, "max": p.max} {
			out = append(out, gauge("jvm_memory_"+name+"_bytes", value, "id="+p.name, "area="+p.area("nonheap")))
		}
	}
	for _, c := range s.collectors {
		out = append(out, gauge("jvm_gc_pause_seconds_sum", c.seconds, "action="+c.action), gauge("jvm_gc_pause_seconds_count", c.count, "action="+c.action))
	}
	return out
}

// clientJava takes the form of a name, which 1.x changed.
func clientJava(form string) func(*state) []reading {
	return func(s *state) []reading {
		out := []reading{
			counter("process_cpu_seconds_total", s.cpu), gauge("process_open_fds", s.files), gauge("jvm_threads_current", s.threads()),
			gauge("jvm_classes_currently_loaded", s.classes), counter("jvm_classes_loaded_total", 1e6),
			gauge("jvm_threads_state", s.runnable, "state=RUNNABLE"), gauge("jvm_threads_state", s.blocked, "state=BLOCKED"),
			gauge("jvm_threads_state", s.waiting, "state=WAITING"), gauge("jvm_buffer_pool_used_bytes", s.direct, "pool=direct"),
		}
		sizes := func(stem, attr string, p poolState) {
			for name, value := range map[string]float64{"used": p.used, "committed": p.committed, "max": p.max} {
				out = append(out, gauge(stem+strings.Replace(form, "*", name, 1), value, attr))
			}
		}
		sizes("jvm_memory_", "area=heap", s.area(true))
		sizes("jvm_memory_", "area=nonheap", s.area(false))
		for _, p := range s.pools {
			sizes("jvm_memory_pool_", "pool="+p.name, p)
			out = append(out, gauge("jvm_memory_pool_collection_used_bytes", p.afterGC, "pool="+p.name))
		}
		for _, c := range s.collectors {
			out = append(out, timer("jvm_gc_collection_seconds", c.seconds, uint64(c.count), "gc="+c.name))
		}
		return out
	}
}

func legacyJMX(s *state) []reading {
	out := []reading{gauge("jvm.threads.count", s.threads()), gauge("jvm.classes.loaded", s.classes)}
	sizes := func(stem string, p poolState, attrs ...string) {
		out = append(out, gauge(stem+".used", p.used, attrs...), gauge(stem+".committed", p.committed, attrs...), gauge(stem+".max", p.max, attrs...))
	}
	sizes("jvm.memory.heap", s.area(true))
	sizes("jvm.memory.nonheap", s.area(false))
	for _, p := range s.pools {
		sizes("jvm.memory.pool", p, "name="+p.name)
	}
	for _, c := range s.collectors {
		out = append(out, counterOf("jvm.gc.collections.elapsed", 1000*c.seconds, "name="+c.name), counterOf("jvm.gc.collections.count", c.count, "name="+c.name))
	}
	return out
}

func dropwizard(s *state) []reading {
	out := []reading{
		gauge("vm_count", s.threads()), gauge("vm_class_loaded", s.classes),
		gauge("vm_runnable_count", s.runnable), gauge("vm_blocked_count", s.blocked), gauge("vm_waiting_count", s.waiting),
	}
	sanitised := func(name string) string { return regexp.MustCompile(`\W`).ReplaceAllString(name, "_") }
	sizes := func(stem string, p poolState) {
		out = append(out, gauge(stem+"_used", p.used), gauge(stem+"_committed", p.committed), gauge(stem+"_max", p.max), gauge(stem+"_used_after_gc", p.afterGC))
	}
	sizes("vm_memory_heap", s.area(true))
	sizes("vm_memory_non_heap", s.area(false))
	for _, p := range s.pools {
		sizes("vm_memory_pools_"+sanitised(p.name), p)
	}
	for _, c := range s.collectors {
		out = append(out, gauge("vm_gc_"+sanitised(c.name)+"_time", 1000*c.seconds), gauge("vm_gc_"+sanitised(c.name)+"_count", c.count))
	}
	return out
}

func elasticsearch(s *state) []reading {
	const node = "cluster=shop,name=shop-1"
	out := []reading{
		counterOf("elasticsearch_process_cpu_seconds_total", s.cpu, node), gauge("elasticsearch_process_open_files_count", s.files, node),
		gauge("elasticsearch_jvm_memory_used_bytes", s.area(true).used, node, "area=heap"),
		gauge("elasticsearch_jvm_memory_used_bytes", s.area(false).used, node, "area=non-heap"),
		gauge("elasticsearch_jvm_memory_committed_bytes", s.area(true).committed, node, "area=heap"),
		gauge("elasticsearch_jvm_memory_max_bytes", s.area(true).max, node, "area=heap"),
		gauge("elasticsearch_jvm_buffer_pool_used_bytes", 1, node, "type=mapped"),
		gauge("elasticsearch_jvm_buffer_pool_used_bytes", s.direct, node, "type=direct"),
		counterOf("elasticsearch_indices_search_query_total", s.requests, node),
		counterOf("elasticsearch_indices_search_query_time_seconds", s.requestTime, node),
	}
	for i, name := range []string{"young", "survivor", "old"} {
		out = append(out, gauge("elasticsearch_jvm_memory_pool_used_bytes", s.pools[i].used, node, "pool="+name),
			gauge("elasticsearch_jvm_memory_pool_max_bytes", max(s.pools[i].max, 0), node, "pool="+name))
	}
	for i, name := range []string{"young", "old"} {
		out = append(out, counterOf("elasticsearch_jvm_gc_collection_seconds_sum", s.collectors[i].seconds, node, "gc="+name),
			counterOf("elasticsearch_jvm_gc_collection_seconds_count", s.collectors[i].count, node, "gc="+name))
	}
	return out
}

func TestEveryJVMDialectGivesTheSameFeatures(t *testing.T) {
	const threadStates, requests = " threads_runnable threads_blocked threads_waiting", " requests request_time errors"
	for name, dialect := range map[string]struct {
		write func(*state) []reading
		lacks string
	}{
		"agent":                 {agent, ""},
		"agent by Prometheus":   {func(s *state) []reading { return translated(agent(s)) }, ""},
		"agent 1.x":             {oldAgent, "cpu cpu_count open_files" + threadStates},
		"Micrometer OTLP":       {micrometerOTLP, ""},
		"Micrometer Prometheus": {micrometerPrometheus, ""},
		"client_java 1.x":       {clientJava("*_bytes"), "cpu_count" + requests},
		"client_java 0.x":       {clientJava("bytes_*"), "cpu_count" + requests},
		"JMX scraper, legacy":   {legacyJMX, "cpu cpu_count open_files old_after_gc direct_used" + threadStates + requests},
		"Dropwizard":            {dropwizard, "cpu cpu_count open_files direct_used" + requests},
		"Elasticsearch": {elasticsearch, "cpu_count eden_committed old_after_gc code_cache_used metaspace_used metaspace_limit " +
			"class_space_used classes threads code_cache_limit metaspace_committed errors" + threadStates},
	} {
		t.Run(name, func(t *testing.T) {
			for seed := range uint64(6) {
				rng := rand.New(rand.NewPCG(seed, 1))
				var original, rewritten [][]reading
				for _, s := range states(rng) {
					original = append(original, measured(shop, offline, s.time, agent(&s)...))
					rewritten = append(rewritten, measured(shop, offline, s.time, dialect.write(&s)...))
				}
				want := extract(t, original)
				for i := range want {
					for f := range sample.FeatureCount {
						if slices.Contains(strings.Fields(dialect.lacks), f.String()) {
							want[i].Values[f] = math.NaN()
						}
					}
				}
				require.True(t, want[5].Values.Has(sample.GCTime) && want[5].Values.Has(sample.OldLimit))

				// The first sample has no rates, and when split holds only its first part.
				for _, form := range [][][]reading{rewritten, asDeltas(rewritten), split(rng, rewritten), split(rng, asDeltas(rewritten))} {
					got := extract(t, form)
					requireSameSamples(t, want[1:], got[1:])
					require.Equal(t, want[1].Entity, got[1].Entity)
				}
			}
		})
	}
}

func split(rng *rand.Rand, rounds [][]reading) (requests [][]reading) {
	for _, round := range rounds {
		requests = slices.AppendSeq(requests, slices.Chunk(shuffled(rng, round), 1+rng.IntN(20)))
	}
	return requests
}
