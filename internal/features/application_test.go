package features_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/foreshock/foreshock/config"
	"github.com/foreshock/foreshock/internal/sample"
)

// steady returns the second sample of a JVM whose readings are given as they
// are after one second. Counters and timers go on at that rate.
func steady(f feed, readings ...reading) sample.Sample {
	f.t.Helper()
	f.one(jvm(0, after(1, readings)...))
	return f.one(jvm(10, after(11, readings)...))
}

func after(seconds uint64, readings []reading) []reading {
	readings = slices.Clone(readings)
	for i, r := range readings {
		if r.monotonic {
			readings[i].value, readings[i].count = r.value*float64(seconds), r.count*seconds
		}
	}
	return readings
}

var springHeap = gauge("jvm_memory_used_bytes", 5, "area=heap,id=G1 Old Gen")

func spring(t *testing.T, readings ...reading) sample.Sample {
	return steady(newFeed(t), append(readings, springHeap)...)
}

func TestProbesAreNoLoad(t *testing.T) {
	const probes = "/actuator/health/** /shop/actuator/prometheus /q/health/ready /app/q/metrics /healthz /readyz /livez /metrics " +
		"/manage/health /manage/health/** /health/live /api/v1/healthcheck /ready /ping /health/ /grpc.health.v1.Health/Check"
	const routes = "/api/health-records /patients/{id}/health /health/{id} /health/reports /metrics/export /orders/ready /q/search / /** root"
	for want, list := range []string{probes, routes} {
		for _, route := range strings.Fields(list) {
			t.Run(route, func(t *testing.T) {
				load := values{sample.Requests: float64(4 * want), sample.RequestTime: float64(2 * want), sample.Errors: float64(4 * want)}
				requireValues(t, load, spring(t, timer("http_server_requests_seconds", 2, 4, "method=GET,status=503,uri="+route)))
				requireValues(t, load, steady(newFeed(t), heap(1),
					timer("http.server.request.duration", 2, 4, "http.request.method=GET,http.response.status_code=503,http.route="+route)))
			})
		}
	}
	requireValues(t, values{sample.Requests: 4}, spring(t, timer("http_server_requests_seconds", 2, 4, "method=POST,uri=/metrics")))
}

func TestLoadIsAddedUpOnce(t *testing.T) {
	want := values{sample.Requests: 37, sample.Messages: 20, sample.RequestTime: 3, sample.Errors: 3, sample.Calls: 11, sample.CallTime: 1.5}
	agent := []reading{
		heap(1),
		timer("http.server.request.duration", 1, 8, "http.response.status_code=404"),
		timer("http.server.request.duration", 1, 2, "http.response.status_code=500"),
		timer("rpc.server.duration", 500, 6, "rpc.service=shop.Cart,rpc.grpc.status_code=5"),
		timer("rpc.server.duration", 500, 1, "rpc.service=shop.Cart,rpc.grpc.status_code=13"),
		timer("rpc.server.duration", 500, 9, "rpc.service=grpc.health.v1.Health,rpc.grpc.status_code=14"),
		timer("http.client.request.duration", 1, 10), timer("rpc.client.duration", 500, 1),
		counterOf("kafka.consumer.records_consumed_total", 20, "client-id=a"),
		counterOf("kafka.consumer.records_consumed_total", 20, "client-id=a,topic=orders"),
	}
	micrometer := []reading{
		springHeap,
		timer("http_server_requests_seconds", 1, 8, "status=404,uri=/a"), timer("http_server_requests_seconds", 1, 2, "status=500,uri=/a"),
		timer("http_server_requests_seconds", 1, 7, "status=200,uri=/shop.Cart/Get"),
		timer("grpc_server_processing_duration_seconds", 0.25, 2, "service=shop.Cart,method=Get,statusCode=OK"),
		timer("grpc_server_processing_duration_seconds", 0.25, 4, "service=shop.Stock,method=Get,statusCode=OK"),
		timer("grpc_server_processing_duration_seconds", 0.5, 1, "service=shop.Cart,method=Get,statusCode=INTERNAL"),
		timer("grpc_server_processing_duration_seconds", 0.5, 9, "service=grpc.health.v1.Health,method=Check,statusCode=OK"),
		timer("grpc_server_seconds", 1, 7, "rpc_service=shop.Cart"),
		timer("http_client_requests_seconds", 1, 10), timer("grpc_client_processing_duration_seconds", 0.5, 1, "service=bank.Pay"),
		counterOf("kafka_consumer_fetch_manager_records_consumed_total", 15, "topic=orders"), timer("spring_kafka_listener_seconds", 9, 15),
		timer("spring_rabbitmq_listener_seconds", 9, 5),
	}
	for name, readings := range map[string][]reading{"agent": agent, "Micrometer": micrometer, "both": slices.Concat(agent, micrometer)} {
		t.Run(name, func(t *testing.T) { requireValues(t, want, steady(newFeed(t), readings...)) })
	}
}

func TestMessagesFromAnotherProducerAreLoad(t *testing.T) {
	got := steady(newFeed(t), heap(1), timer("http.server.request.duration", 1, 8), counter("rabbitmq_consumed_total", 5))
	requireValues(t, values{sample.Requests: 13, sample.Messages: 5, sample.Errors: 0}, got)
}

func TestGRPCBesideTheTargetsServiceLabel(t *testing.T) {
	got := steady(newFeed(t), gauge("jvm_memory_used_bytes", 5, "area=heap,id=G1 Old Gen,service=shop"),
		timer("grpc_server_processing_duration_seconds", 1, 2, "service=shop,exported_service=shop.Cart"),
		timer("grpc_server_processing_duration_seconds", 1, 9, "service=shop,exported_service=grpc.health.v1.Health"))
	requireValues(t, values{sample.Requests: 2}, got)
}

func TestAScrapeThatBeginsWithGRPCStillNamesItsWorkload(t *testing.T) {
	got := configured(t, config.Input{WorkloadAttribute: "team"}).one(measured(shop+",team=store", booted, epoch,
		timer("grpc_server_processing_duration_seconds", 1, 2, "service=shop.Cart"), springHeap))
	assert.Equal(t, "store", got.Entity.Workload.Name)
}

func TestRequestsWithoutTimesGiveNoLatency(t *testing.T) {
	got := steady(newFeed(t), gauge("jvm_memory_bytes_used", 5, "area=heap"), timer("http_server_requests_seconds", 1, 1),
		counterOf("grpc_server_handled_total", 6, "grpc_service=shop.Cart,code=OK"), counterOf("grpc_server_handled_total", 2, "grpc_service=shop.Cart,code=UNAVAILABLE"))
	requireValues(t, values{sample.Requests: 9, sample.Errors: 2, sample.RequestTime: absent}, got)
}

func TestAPartOfTheLoadIsNotTakenForAll(t *testing.T) {
	f := newFeed(t)
	round := func(n float64, requests uint64) []reading {
		return jvm(10*n, heap(1), timer("http.server.request.duration", 0, requests), counter("kafka.consumer.records_consumed_total", 10*n))
	}
	f.one(round(1, 100))
	requireValues(t, values{sample.Requests: absent, sample.Messages: 1}, f.one(round(2, 5)))
}

func hikari(name string, used, waiting, limit float64) []reading {
	return []reading{
		gauge("hikaricp_connections_active", used, "pool="+name), gauge("hikaricp_connections_pending", waiting, "pool="+name),
		gauge("hikaricp_connections_max", limit, "pool="+name),
	}
}

func executor(name string, active, queued, core, limit, room float64) []reading {
	return []reading{
		gauge("executor_active_threads", active, "name="+name), gauge("executor_queued_tasks", queued, "name="+name),
		gauge("executor_pool_core_threads", core, "name="+name), gauge("executor_pool_max_threads", limit, "name="+name),
		gauge("executor_queue_remaining_tasks", room, "name="+name),
	}
}

func TestThePoolNearestToExhaustion(t *testing.T) {
	const most = math.MaxInt32
	tomcat := []reading{gauge("tomcat_threads_busy_threads", 20, "name=http"), gauge("tomcat_threads_config_max_threads", 200, "name=http")}
	jdbc := []reading{gauge("jdbc_connections_active", 4, "name=main"), gauge("jdbc_connections_max", 10, "name=main")}
	connections := func(used, waiting, limit float64) values {
		return values{sample.ConnectionsUsed: used, sample.ConnectionsWaiting: waiting, sample.ConnectionsLimit: limit, sample.WorkersBusy: absent}
	}
	workers := func(busy, waiting, limit float64) values {
		return values{sample.WorkersBusy: busy, sample.WorkersWaiting: waiting, sample.WorkersLimit: limit, sample.ConnectionsUsed: absent}
	}
	for name, test := range map[string]struct {
		readings []reading
		want     values
	}{
		"a small one beside a large one": {slices.Concat(hikari("a", 30, 0, 200), hikari("b", 10, 7, 10)), connections(10, 7, 10)},
		"HikariCP seen twice":            {slices.Concat(hikari("a", 3, 0, 10), jdbc), connections(3, 0, 10)},
		"another data source":            {slices.Concat(hikari("a", 3, 0, 50), jdbc), connections(4, absent, 10)},
		"Agroal": {[]reading{
			gauge("agroal_active_count", 30, "datasource=a"), gauge("agroal_awaiting_count", 0, "datasource=a"),
			gauge("agroal_active_count", 5, "datasource=b"), gauge("agroal_awaiting_count", 2, "datasource=b"),
		}, connections(5, 2, absent)},
		"the agent's": {[]reading{
			level("db.client.connections.usage", 9, "pool.name=a,state=used"), level("db.client.connections.usage", 11, "pool.name=a,state=idle"),
			level("db.client.connections.max", 20, "pool.name=a"), level("db.client.connections.pending_requests", 0, "pool.name=a"),
		}, connections(9, 0, 20)},
		"from two producers": {append(hikari("a", 1, 0, 20),
			level("db.client.connection.count", 9, "db.client.connection.pool.name=b,db.client.connection.state=used"),
			level("db.client.connection.max", 10, "db.client.connection.pool.name=b"),
		), connections(9, absent, 10)},
		"a scheduler's future tasks":    {slices.Concat(tomcat, executor("cron", 2, 12, 2, most, most)), workers(20, absent, 200)},
		"a busy single thread":          {slices.Concat(tomcat, executor("cron", 1, 0, 1, most, most)), workers(20, absent, 200)},
		"a backlog for a single thread": {slices.Concat(tomcat, executor("mail", 1, 9, 1, 1, 91)), workers(1, 9, 1)},
		"an unbounded queue":            {slices.Concat(tomcat, executor("tasks", 8, 40, 8, most, most-40)), workers(8, 40, 8)},
		"a queue that moved while read": {slices.Concat(tomcat, executor("tasks", 8, 40, 8, most, most-39)), workers(8, 40, 8)},
		"threads that loop for ever":    {slices.Concat(tomcat, executor("pollers", 3, 0, 3, 3, most)), workers(20, absent, 200)},
		"the same with no other pool":   {executor("pollers", 3, 0, 3, 3, most), workers(3, 0, 3)},
		"unbounded threads":             {slices.Concat(tomcat, executor("cached", 500, 0, 0, most, 0)), workers(20, absent, 200)},
		"Jetty": {
			[]reading{gauge("jetty_threads_busy", 200), gauge("jetty_threads_jobs", 31), gauge("jetty_threads_config_max", 200)}, workers(200, 31, 200),
		},
		"Quarkus": {[]reading{
			gauge("worker_pool_active", 15, "pool_name=a"), gauge("worker_pool_idle", 5, "pool_name=a"), gauge("worker_pool_queue_size", 0, "pool_name=a"),
			gauge("worker_pool_active", 0, "pool_name=b"), gauge("worker_pool_idle", 20, "pool_name=b"),
		}, workers(15, 0, 20)},
	} {
		t.Run(name, func(t *testing.T) { requireValues(t, test.want, spring(t, test.readings...)) })
	}
}

func TestConsumerLagFollowsARebalance(t *testing.T) {
	lag := func(partition string, n float64) reading {
		return gauge("kafka_consumer_fetch_manager_records_lag", n, "partition="+partition)
	}
	worst := gauge("kafka_consumer_fetch_manager_records_lag_max", 99, "partition=0")
	f := newFeed(t)
	requireValues(t, values{sample.ConsumerLag: 7}, f.one(jvm(0, springHeap, lag("0", 3), lag("1", 4), worst)))
	requireValues(t, values{sample.ConsumerLag: 5}, f.one(jvm(10, springHeap, lag("0", 5), worst)))
}

func TestATopicUnderTwoSpellingsCountsOnce(t *testing.T) {
	var readings []reading
	for _, labels := range []string{"client_id=a,topic=shop.orders", "client_id=a,topic=shop_orders", "client_id=b,topic=shop.orders", "client_id=a,topic=mail"} {
		readings = append(readings, counterOf("kafka_consumer_fetch_manager_records_consumed_total", 2, labels),
			gauge("kafka_consumer_fetch_manager_records_lag", 5, labels, "partition=0"))
	}
	requireValues(t, values{sample.Messages: 6, sample.ConsumerLag: 15}, spring(t, readings...))
}

func TestPoolsAloneAreNoJVM(t *testing.T) {
	f := newFeed(t)
	for i := range 3 {
		require.Empty(t, f.add(jvm(float64(10*i), append(hikari("a", 1, 0, 2), counter("grpc_server_handled_total", 5))...)))
	}
	assert.Empty(t, f.Flush().Samples)
}

func TestAllocationCompilationAndNetty(t *testing.T) {
	want := values{sample.Allocation: 300, sample.CompileTime: 0.25, sample.DirectUsed: 70}
	requireValues(t, want, spring(t, counter("jvm_gc_memory_allocated_bytes_total", 300), counter("jvm_compilation_time_ms_total", 250),
		gauge("jvm_buffer_memory_used_bytes", 8, "id=direct"),
		gauge("netty_allocator_memory_used", 70, "memory_type=direct"), gauge("netty_allocator_memory_used", 900, "memory_type=heap")))
	requireValues(t, want, steady(newFeed(t), counter("jvm_compilation_time_seconds_total", 0.25),
		counterOf("jvm_memory_pool_allocated_bytes_total", 300, "pool=G1 Eden Space"), counterOf("jvm_memory_pool_allocated_bytes_total", 9, "pool=G1 Old Gen"),
		gauge("jvm_buffer_pool_used_bytes", 70, "pool=direct"), gauge("jvm_memory_direct_bytes_used", 70)))
}

func TestPressureAndKills(t *testing.T) {
	const pod = "namespace=prod,pod=shop-1,container=app"
	stalls := func(prefix, labels string) []reading {
		return []reading{
			counterOf(prefix+"_pressure_cpu_waiting_seconds_total", 0.5, labels), counterOf(prefix+"_pressure_memory_waiting_seconds_total", 0.25, labels),
			counterOf(prefix+"_pressure_memory_stalled_seconds_total", 0.1, labels), counterOf(prefix+"_pressure_io_waiting_seconds_total", 0, labels),
		}
	}
	readings := slices.Concat(stalls("container", pod), stalls("node", ""), []reading{
		gauge("jvm_memory_bytes_used", 5, "area=heap", pod), gauge("container_memory_working_set_bytes", 9, pod, "id=/a"),
		gauge("container_oom_events_total", 2, pod, "id=/a"), gauge("node_memory_MemTotal_bytes", 99), gauge("node_vmstat_oom_kill", 2),
	})
	for i := range 4 {
		readings[i].attrs += ",id=/a"
	}
	f := newFeed(t)
	f.add(jvm(0, after(1, readings)...))
	got := f.add(jvm(10, after(11, readings)...))
	require.Len(t, got, 3, "the JVM, its container and the node")
	for _, s := range got {
		requireValues(t, values{sample.CPUPressure: 0.5, sample.MemoryPressure: 0.25, sample.IOPressure: 0, sample.OOMKills: 2}, s)
	}
}
