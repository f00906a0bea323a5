package main

import (
	"fmt"
	"strconv"

	"github.com/grafana/grafana-foundation-sdk/go/common"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"

	"github.com/foreshock/foreshock/internal/glossary"
)

// merged returns a function that selects one of Foreshock's series and merges
// its copies, so that two collectors never add up.
func merged(matchers, identity string) func(name, labels string, more ...string) string {
	return func(name, labels string, more ...string) string {
		operator, by, selector := "max", identity, matchers
		if name == "exhaustion_seconds" {
			operator = "min"
		}
		if labels != "" {
			by += ", " + labels
		}
		for _, matcher := range more {
			selector += ", " + matcher
		}
		return fmt.Sprintf("%s by (%s) (foreshock_%s{%s})", operator, by, name, selector)
	}
}

// What the variables select. The label cluster would be the one that Foreshock runs in.
const (
	inCluster   = `k8s_cluster_name=~"$cluster"`
	inNamespace = inCluster + `, k8s_namespace_name=~"$namespace"`
)

func clusters() *dashboard.QueryVariableBuilder {
	return anyOf("cluster", "foreshock_learning_progress_ratio", "k8s_cluster_name")
}

func namespaces() *dashboard.QueryVariableBuilder {
	return anyOf("namespace", "foreshock_learning_progress_ratio{"+inCluster+"}", "k8s_namespace_name")
}

func fleet() *boardBuilder {
	of := merged(inNamespace, "k8s_cluster_name, k8s_namespace_name, workload")
	const name = "{{k8s_cluster_name}} {{k8s_namespace_name}} {{workload}}"
	unscored := of("entity_state", "entity, state", `state!="scoring"`)
	return board("fleet", "Fleet", "What is heading for failure, and what is not being watched.").
		WithVariable(clusters()).
		WithVariable(namespaces()).
		WithPanel(tally("Urgent", "red", of("warning_urgent", "entity"))).
		WithPanel(tally("Warnings", "orange", of("warning", "entity"))).
		WithPanel(figure("Least time left", "s", "min("+of("exhaustion_seconds", "")+")")).
		WithPanel(figure("Entities scored", "none", "count("+of("entity_state", "entity", `state="scoring"`)+")")).
		WithPanel(figure("Entities not scored", "none", "count("+unscored+")")).
		WithPanel(workloadTable("Warnings by cause", "urgent", "bool_yes_no",
			"sort_desc("+of("warning_urgent", "entity, cause")+" or 0 * "+of("warning", "entity, cause")+")")).
		WithPanel(workloadTable("Running out", "time left", "s", "sort("+of("exhaustion_seconds", "entity, resource")+")")).
		WithPanel(scores("Highest anomaly scores", query{"topk(10, " + of("anomaly_score", "") + ")", name}).Span(24)).
		WithPanel(workloadTable("Replicas to add or remove", "change", "none",
			"sort_desc("+of("replicas_recommended", "")+" - "+of("replicas_current", "")+" != 0)")).
		WithPanel(graph("Overutilised nodes", "How many nodes are short of each resource.", "none",
			query{"sum by (resource) (" + merged(inCluster, "k8s_cluster_name")("node_overutilized", "entity, resource") + ")", "{{resource}}"}).Decimals(0)).
		WithPanel(workloadTable("Not scored, and why", "entities", "none", "count by (k8s_cluster_name, k8s_namespace_name, workload, state) ("+unscored+")")).
		WithPanel(workloadTable("Still learning", "progress", "percentunit", "sort("+of("learning_progress_ratio", "")+" < 1)"))
}

func workload() *boardBuilder {
	const matchers = inNamespace + `, workload="$workload"`
	whole, each := merged(matchers, "k8s_cluster_name, k8s_namespace_name"), merged(matchers+`, entity=~"$entity"`, "k8s_cluster_name, entity")
	const cluster, entity = "{{k8s_cluster_name}} ", "{{k8s_cluster_name}} {{entity}}"
	memory := strconv.Quote(featuresIn(glossary.Bytes))
	compared := func(matcher string) []query {
		return []query{
			{each("feature_observed", "feature", matcher), entity + " {{feature}}"},
			{each("feature_expected", "feature", matcher), entity + " {{feature}}, expected"},
		}
	}
	const whileRaised = "Features appear only while they raise a score."
	return board("workload", "Workload", "Which replica, why, and how long is left.").
		WithVariable(clusters()).
		WithVariable(namespaces()).
		WithVariable(oneOf("workload", "foreshock_learning_progress_ratio{"+inNamespace+"}", "workload")).
		WithVariable(anyOf("entity", "foreshock_entity_state{"+matchers+"}", "entity")).
		Annotation(dashboard.NewAnnotationQueryBuilder().Name("Warnings").Datasource(datasource).Enable(true).IconColor("red").
			Expr(each("warning", "cause")).TitleFormat("{{cause}}").TextFormat(entity)).
		WithPanel(tally("Urgent", "red", each("warning_urgent", ""))).
		WithPanel(tally("Warnings", "orange", each("warning", ""))).
		WithPanel(figure("Least time left", "s", "min("+each("exhaustion_seconds", "")+")")).
		WithPanel(figure("Highest score", "none", "max("+each("anomaly_score", "")+")").Decimals(2).Thresholds(colors("green", 1, "orange"))).
		WithPanel(figure("Learned", "percentunit", "min("+whole("learning_progress_ratio", "")+")")).
		WithPanel(timeline("Warnings by cause", "orange",
			query{each("warning", "cause"), entity + " {{cause}}"}, query{each("warning_urgent", "cause"), entity + " {{cause}}, urgent"}).
			OverrideByQuery("B", []dashboard.DynamicConfigValue{{Id: "color", Value: map[string]string{"mode": "fixed", "fixedColor": "red"}}})).
		WithPanel(timeline("Not scored, and why", "blue", query{each("entity_state", "state", `state!="scoring"`), entity + " {{state}}"})).
		WithPanel(scores("Anomaly score", query{each("anomaly_score", ""), entity})).
		WithPanel(graph("Time left", "Until a limit is hit, if the climb goes on.", "s", query{each("exhaustion_seconds", "resource"), entity + " {{resource}}"})).
		WithPanel(dashed(graph("Memory, observed and expected", whileRaised, "bytes", compared("feature=~"+memory)...))).
		WithPanel(inOwnUnits(dashed(graph("CPU, latency and the rest, observed and expected", whileRaised, "short", compared("feature!~"+memory)...)))).
		WithPanel(scores("Score by feature", query{each("feature_score", "feature"), entity + " {{feature}}"})).
		WithPanel(scores("Score by detector", query{"max by (k8s_cluster_name, detector) (" + each("detector_score", "detector") + ")", cluster + "{{detector}}"})).
		WithPanel(dashed(graph("Replicas", "A sidecar sees one replica, and so gives no advice.", "none",
			query{whole("replicas_recommended", ""), cluster + "recommended"}, query{whole("replicas_current", ""), cluster + "running"})).
			Decimals(0).LineInterpolation(common.LineInterpolationStepAfter)).
		WithPanel(timeline("Reason for the replica advice", "blue", query{whole("replicas_reason", "reason"), cluster + "{{reason}}"}).Height(8))
}

func health() *boardBuilder {
	const (
		instance = `{instance=~"$instance"}`
		// Other Collectors have the same process and receiver metrics.
		ours = " and on (job, instance) otelcol_foreshock_entities"
	)
	rate := func(name string) string { return "rate(otelcol_" + name + instance + "[$__rate_interval])" }
	gauge := func(name string) string { return "otelcol_" + name + instance }
	return board("health", "Health", "Whether Foreshock itself gets its input and keeps up.").
		WithVariable(anyOf("instance", "otelcol_foreshock_entities", "instance")).
		WithPanel(figure("Collectors", "none", "count("+gauge("foreshock_entities")+")")).
		WithPanel(figure("Entities", "short", "sum("+gauge("foreshock_entities")+")")).
		WithPanel(figure("Series served", "short", "sum("+gauge("foreshock_prometheus_series")+")")).
		WithPanel(figure("Models waiting", "short", "sum("+gauge("foreshock_waiting_tasks")+")")).
		WithPanel(graph("Points used", "Zero means that Foreshock is blind.", "cps", query{rate("foreshock_accepted_points"), "{{instance}}"})).
		WithPanel(graph("Points not used", "Some are normal, such as a pool's undefined limit. over_limit, future and refused are losses.", "cps",
			query{"sum by (reason) (" + rate("foreshock_skipped_points") + ")", "{{reason}}"},
			query{"sum(" + rate("receiver_refused_metric_points") + ours + ")", "refused"})).
		WithPanel(graph("Time to score a batch", "The 99th percentile.", "s",
			query{"histogram_quantile(0.99, sum by (instance, le) (" + rate("foreshock_ingest_duration_bucket") + "))", "{{instance}}"})).
		WithPanel(graph("Results handed on", "A failure is a refusal by the exporter.", "cps",
			query{"sum by (outcome) (" + rate("foreshock_emitted_points") + ")", "{{outcome}}"})).
		WithPanel(graph("Work on models", "Loading, training and saving, since each collector started.", "short",
			query{"sum by (work, outcome) (" + gauge("foreshock_task_duration_count") + ")", "{{work}} {{outcome}}"})).
		WithPanel(graph("Local JVMs", "Those that the JVM receiver has found.", "short",
			query{"sum by (state) (" + gauge("foreshock_jvm_processes") + ")", "{{state}}"}).Decimals(0)).
		WithPanel(graph("CPU", "In cores.", "short", query{rate("process_cpu_seconds") + ours, "{{instance}}"})).
		WithPanel(graph("Memory", "Resident.", "bytes", query{gauge("process_memory_rss") + ours, "{{instance}}"}))
}
