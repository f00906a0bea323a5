package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestReplayShowsEachClustersAdvice(t *testing.T) {
	var text strings.Builder
	pods := func(cluster, name, owner string, count int, cores float64) {
		for step := range 60 {
			for pod := range count {
				for server := range 2 {
					row := func(metric, labels string, value float64) {
						fmt.Fprintf(&text, `%s{cluster=%q,prometheus_replica="%d",namespace="shop",pod="%s-%d",%s} %v %d`+"\n",
							metric, cluster, server, name, pod, labels, value, 1000*(1_800_000_000+30*step+7*server))
					}
					row("kube_pod_info", fmt.Sprintf(`created_by_kind=%q,created_by_name=%q`, owner, name), 1)
					row("kube_pod_container_resource_requests", `container="app",resource="cpu"`, 1)
					row("container_cpu_usage_seconds_total", `container="app",id="/`+fmt.Sprint(name, pod)+`"`, cores*float64(30*step+7*server))
				}
			}
		}
	}
	pods("prod", "web", "ReplicaSet", 4, 1)
	pods("staging", "web", "ReplicaSet", 2, 0.5)
	pods("prod", "kafka", "StrimziPodSet", 2, 1)

	last, steps := map[string]string{}, 0
	for _, row := range rows(t, "replay", "--show", "advice", write(t, "thanos.prom", text.String())) {
		last[row["cluster"]+"/"+row["namespace"]+"/"+row["workload"]] = row["current"] + " " + row["recommended"] + " " + row["reason"]
		steps++
	}
	assert.Equal(t, map[string]string{"prod/shop/web": "4 6 cpu_request", "staging/shop/web": "2 2 cpu_request", "prod/shop/kafka": "2  not_enabled"}, last)
	assert.InDelta(t, 3*60, steps, 6)

	_, err := run(t, "replay", "--show", "everything", recording)
	assert.ErrorContains(t, err, `must be one of ["advice" "scores"]`)
}
