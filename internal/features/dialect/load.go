package dialect

import (
	"github.com/foreshock/foreshock/internal/features/identity"
	"github.com/foreshock/foreshock/internal/sample"
)

// The rules for the work that a JVM is given and passes on. Those for gRPC come
// before those for HTTP, which may see the same requests.

var agentLoad = []Rule{
	timer("rpc.server.call.duration", seconds, byClass(rpcOutcome, rpcServed)),
	timer("rpc.server.duration", milliseconds, byClass(rpcOutcome, rpcServed)),
	timer("http.server.request.duration", seconds, byClass(httpOutcome, httpServed)),
	timer("http.server.duration", milliseconds, byClass(httpOutcome, httpServed)),
	calls("rpc.client.call.duration", seconds, rpcCalls, rpcCallTime),
	calls("rpc.client.duration", milliseconds, rpcCalls, rpcCallTime),
	calls("http.client.request.duration", seconds, httpCalls, httpCallTime),
	calls("http.client.duration", milliseconds, httpCalls, httpCallTime),
	consumed("kafka.consumer.records_consumed_total", absent),
	consumed("kafka.consumer.records_consumed_total", present),
}

// micrometerLoad also has the libraries that commonly share a scrape with Micrometer.
var micrometerLoad = []Rule{
	withServiceLabel(timer("grpc.server.processing.duration", seconds, byClass(rpcOutcome, rpcServed))),
	timer("grpc.server", seconds, byClass(rpcOutcome, rpcServed)),
	timer("grpc.server.call.duration", seconds, byClass(rpcOutcome, rpcServed)),
	{name: "grpc_server_handled", Form: Counter, Sporadic: true, Auxiliary: true, by: byClass(rpcOutcome, cases{
		probe: {{Slot: rpcRequests}, {Slot: rpcErrors}}, served: {{Slot: rpcRequests, Value: 1}, {Slot: rpcErrors}}, failed: into(rpcRequests, rpcErrors),
	})},
	{
		name: "grpc_server_handled_latency", or: []string{"grpc_server_handling"}, unit: seconds, Form: Timer, Sporadic: true, Auxiliary: true,
		by: byClass(rpcOutcome, cases{probe: {{Slot: rpcTime}}}), terms: into(rpcTime),
	},
	timer("http.server.requests", seconds, byClass(httpOutcome, httpServed)),

	withServiceLabel(calls("grpc.client.processing.duration", seconds, rpcCalls, rpcCallTime)),
	calls("grpc.client", seconds, rpcCalls, rpcCallTime),
	calls("grpc.client.attempt.duration", seconds, rpcCalls, rpcCallTime),
	calls("http.client.requests", seconds, httpCalls, httpCallTime),

	consumed("kafka.consumer.fetch.manager.records.consumed.total", absent),
	consumed("kafka.consumer.fetch.manager.records.consumed.total", present),
	listener("spring.kafka.listener", kafkaMessages),
	{name: "rabbitmq.consumed", Form: Counter, Sporadic: true, Auxiliary: true, terms: into(rabbitMessages)},
	listener("spring.rabbit.listener", rabbitMessages),
	listener("spring.rabbitmq.listener", rabbitMessages),
	listener("jms.message.process", jmsMessages),
}

// undertowLoad is WildFly's listeners, which its management port is not among.
// Its servlets count the same requests again.
var undertowLoad = []Rule{
	{name: "wildfly_undertow_request_count", where: conditions{"server": present}, Form: Counter, Auxiliary: true, terms: into(httpRequests)},
	{name: "wildfly_undertow_error_count", where: conditions{"server": present}, Form: Counter, Auxiliary: true, terms: into(httpErrors)},
	{name: "wildfly_undertow_processing_time_total", unit: seconds, where: conditions{"server": present}, Form: Counter, Auxiliary: true, terms: into(httpTime)},
}

// sums lists the features that are added up from parts.
var sums = []struct {
	feature sample.Feature
	parts   []Slot
}{
	{sample.Requests, []Slot{httpRequests, rpcRequests, kafkaMessages, rabbitMessages, jmsMessages}},
	{sample.RequestTime, []Slot{httpTime, rpcTime}},
	{sample.Errors, []Slot{httpErrors, rpcErrors}},
	{sample.Messages, []Slot{kafkaMessages, rabbitMessages, jmsMessages}},
	{sample.Calls, []Slot{httpCalls, rpcCalls}},
	{sample.CallTime, []Slot{httpCallTime, rpcCallTime}},
}

// untypedRequests is for a producer that does not say how a request ended.
var untypedRequests = []Term{{Slot: httpRequests, Count: 1}, {Slot: httpTime, Value: 1}}

var (
	rpcServed  = outcomes(rpcRequests, rpcTime, rpcErrors)
	httpServed = func() cases {
		c := outcomes(httpRequests, httpTime, httpErrors)
		c[servedRPC], c[failedRPC] = rpcServed[served], rpcServed[failed]
		return c
	}()
)

// outcomes gives a probe terms too, so that a JVM with nothing else has a load of zero.
func outcomes(requests, time, errors Slot) cases {
	terms := func(load, failure float64) []Term {
		return []Term{{Slot: requests, Count: load}, {Slot: time, Value: load}, {Slot: errors, Count: failure}}
	}
	return cases{probe: terms(0, 0), served: terms(1, 0), failed: terms(1, 1)}
}

func timer(name string, u unit, by []selector) Rule {
	return Rule{name: name, unit: u, Form: Timer, Sporadic: true, Auxiliary: true, by: by}
}

func calls(name string, u unit, count, time Slot) Rule {
	r := timer(name, u, nil)
	r.terms = []Term{{Slot: count, Count: 1}, {Slot: time, Value: 1}}
	return r
}

func listener(name string, messages Slot) Rule {
	r := timer(name, seconds, nil)
	r.terms = []Term{{Slot: messages, Count: 1}}
	return r
}

// consumed reads a Kafka client's count, which it has both in all and by topic.
func consumed(name, topic string) Rule {
	return Rule{name: name, where: conditions{"topic": topic}, perTopic: true, Form: Counter, Sporadic: true, Auxiliary: true, terms: into(kafkaMessages)}
}

// withServiceLabel is for a metric that has the gRPC service in the label that
// is otherwise the Kubernetes service's.
func withServiceLabel(r Rule) Rule {
	r.view, r.per = identity.OwnServiceLabel, attributes("exported_service", "service")
	return r
}
