package dialect

import (
	"slices"

	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/topology"
)

// queues is the places where work waits: pools of connections and of threads,
// and Kafka's partitions. Its libraries go with any of the JVM's.
var queues = Dialect{Kind: topology.JVM, lowerCase: true, rules: slices.Concat(
	connections("HikariCP", "pool").rules(figures{
		poolUsed:    {"hikaricp.connections.active", "hikaricp_active_connections"},
		poolWaiting: {"hikaricp.connections.pending", "hikaricp_pending_threads"},
		poolLimit:   {"hikaricp.connections.max", "hikaricp_max_connections"},
	}),
	(&poolKind{name: "JDBC", features: ConnectionPool, keys: []string{"name"}, facade: true}).rules(figures{
		poolUsed: {"jdbc.connections.active"}, poolLimit: {"jdbc.connections.max"},
	}),
	connections("R2DBC", "name").rules(figures{
		poolUsed: {"r2dbc.pool.acquired"}, poolWaiting: {"r2dbc.pool.pending"}, poolLimit: {"r2dbc.pool.max.allocated"},
	}),
	connections("Agroal", "datasource").rules(figures{
		poolUsed:    {"agroal.active.count", "vendor_agroal_active_count"},
		poolWaiting: {"agroal.awaiting.count", "vendor_agroal_awaiting_count"},
	}),
	connections("WildFly data source", "data_source").rules(figures{
		poolUsed: {"wildfly_datasources_pool_in_use_count"}, poolIdle: {"wildfly_datasources_pool_available_count"},
	}),
	agentConnections.rules(figures{
		poolWaiting: {"db.client.connection.pending_requests", "db.client.connections.pending_requests"},
		poolLimit:   {"db.client.connection.max", "db.client.connection.limit", "db.client.connections.max"},
	}),
	[]Rule{
		agentConnections.rule(poolUsed, conditions{"db.client.connection.state": "used"}, "db.client.connection.count"),
		agentConnections.rule(poolUsed, conditions{"state": "used"}, "db.client.connections.usage"),
	},

	workers("Tomcat", "tomcat.thread.pool.name", "name").rules(figures{
		poolUsed:  {"tomcat.threads.busy", "tomcat.thread.busy.count", "Catalina_ThreadPool_currentThreadsBusy"},
		poolLimit: {"tomcat.threads.config.max", "tomcat.thread.limit", "Catalina_ThreadPool_maxThreads"},
	}),
	// Jetty's acceptors and selectors are among the busy threads, but among the limit too.
	workers("Jetty").rules(figures{
		poolUsed:    {"jetty.threads.busy", "jetty.thread.busy.count"},
		poolWaiting: {"jetty.threads.jobs", "jetty.thread.queue.size", "jetty.queue.size"},
		poolLimit:   {"jetty.threads.config.max", "jetty.thread.limit"},
	}),
	workers("executor", "name").rules(figures{
		poolUsed: {"executor.active"}, poolWaiting: {"executor.queued"}, poolLimit: {"executor.pool.max"},
		poolCore: {"executor.pool.core", "executor.parallelism"}, poolQueueRoom: {"executor.queue.remaining"},
	}),
	workers("Quarkus", "pool.name").rules(figures{
		poolUsed: {"worker.pool.active"}, poolWaiting: {"worker.pool.queue.size"}, poolIdle: {"worker.pool.idle"},
	}),
	workers("WildFly worker", "worker").rules(figures{
		poolUsed: {"wildfly_io_busy_task_thread_count"}, poolWaiting: {"wildfly_io_queue_size"}, poolLimit: {"wildfly_io_max_pool_size"},
	}),
	workers("TeamCity", "port").rules(figures{
		poolUsed: {"executors_tomcatHttpThreadPool_activeTasks"}, poolLimit: {"executors_tomcatHttpThreadPool_poolSize"},
	}),

	[]Rule{
		lag("kafka.consumer.fetch.manager.records.lag", nil),
		lag("kafka.consumer.records_lag", nil),
		lag("kafka_consumer_consumer_fetch_manager_metrics_records_lag", nil),
		// Failing those, each partition's recent worst, or else each client's.
		lag("kafka.consumer.fetch.manager.records.lag.max", conditions{"partition": present}),
		lag("kafka.consumer.records_lag_max", conditions{"partition": present}),
		lag("kafka.consumer.fetch.manager.records.lag.max", conditions{"partition": absent}),
		lag("kafka.consumer.records_lag_max", conditions{"partition": absent}),
	},
)}

var agentConnections = connections("agent", "db.client.connection.pool.name", "pool.name")

func connections(name string, keys ...string) *poolKind {
	return &poolKind{name: name, features: ConnectionPool, keys: keys}
}

func workers(name string, keys ...string) *poolKind {
	return &poolKind{name: name, features: WorkerPool, keys: keys}
}

// figures gives the names under which a kind of pool has each slot.
type figures map[Slot][]string

func (k *poolKind) rules(names figures) (rules []Rule) {
	for slot := poolUsed; slot <= poolQueueRoom; slot++ {
		if names[slot] != nil {
			rules = append(rules, k.rule(slot, nil, names[slot]...))
		}
	}
	return rules
}

func (k *poolKind) rule(slot Slot, where conditions, names ...string) Rule {
	return Rule{name: names[0], or: names[1:], unit: things, where: where, Auxiliary: true, pool: k, per: attributes(k.keys...), terms: into(slot)}
}

func lag(name string, where conditions) Rule {
	return Rule{name: name, where: where, perTopic: true, Sporadic: true, Auxiliary: true, terms: into(sample.ConsumerLag)}
}
